//! What the console does to a running game.

use serde_json::{Value, json};
use tickwright::{Host, client::Connection};

use crate::rig::*;

fn post(host: &Host, action: &str, body: Value) -> (u16, Value) {
    request(host.console, &format!("/api/{action}"), &[], Some(&body.to_string()))
}

#[test]
fn it_spawns_teleports_inspects_and_kicks() {
    let host = start(&on_free_ports());
    let mut ada = Connection::guest(&host.listen.to_string(), "ada", SECRET).unwrap();
    let (space_id, own) = (get(host.console, "/api/spaces")[0]["id"].clone(), ada.own().unwrap().id().0);
    let (status, spawned) =
        post(&host, "spawn", json!({ "space_id": space_id, "unit": "healer", "at": [64, 60], "count": 3 }));
    assert_eq!((status, spawned["units"].as_array().unwrap().len()), (200, 3));
    let healer = get(host.console, &format!("/api/spaces/{space_id}/units/{}", spawned["units"][0]));
    assert_eq!((&healer["buffs"][0]["id"], &healer["components"]["max_health"]), (&json!("aura"), &json!(900)));

    assert_eq!(post(&host, "teleport", json!({ "space_id": space_id, "unit": own, "at": healer["at"] })).0, 200);
    let healer_m = serde_json::from_value(healer["at"].clone()).unwrap();
    eventually("ada is among the healers", || {
        ada.update().unwrap();
        (ada.own().unwrap().at_m.distance(healer_m) < 3.0 && ada.units().count() == 4).then_some(())
    });

    assert_eq!(post(&host, "remove", json!({ "space_id": space_id, "unit": own })).0, 400);
    assert_eq!(post(&host, "kick", json!({ "name": "ada" })).0, 200);
    assert_eq!(eventually("ada is told", || ada.update().err()).to_string(), "you were removed by an operator");
    host.stop().unwrap();
}

#[test]
fn it_pauses_steps_and_sets_the_bots() {
    let host = start(&on_free_ports());
    let status = |key: &str| get(host.console, "/api/status")[key].as_f64().unwrap();
    for count in [5, 2, 0] {
        assert_eq!(post(&host, "bots", json!({ "count": count })).0, 200);
        eventually("the bots have come or gone", || (status("players") == count as f64).then_some(()));
    }
    post(&host, "pace", json!({ "pace": 0 }));
    eventually("it has paused", || (status("pace") == 0.0).then_some(()));
    let tick = status("tick");
    post(&host, "step", json!({}));
    eventually("it has stepped", || (status("tick") > tick).then_some(()));
    get(host.console, "/api/units");
    assert_eq!(status("tick"), tick + 1.0);
    host.stop().unwrap();
}

#[test]
fn what_cannot_be_done_is_refused_with_the_cause() {
    let host = start(&on_free_ports());
    for (action, body, expected, cause) in [
        ("pace", json!({ "pace": 2 }), 400, "pace: must be"),
        ("spawn", json!({ "space_id": 1, "unit": "dodo" }), 400, "no `dodo`"),
        ("spawn", json!({ "space_id": 1, "unit": "mage", "count": 1001 }), 400, "count: must be"),
        ("spawn", json!({ "space_id": 99, "unit": "mage" }), 404, "no such space"),
        ("teleport", json!({ "space_id": 1, "unit": 9999, "at": [1e30, 0] }), 400, "no unit 9999"),
        ("remove", json!({ "space_id": 1, "unit": 9999 }), 400, "no unit 9999"),
        ("kick", json!({ "name": "nobody" }), 404, "nobody of that name"),
        ("bots", json!({ "number": 1 }), 400, "unknown field"),
    ] {
        let (status, answer) = post(&host, action, body);
        assert!(status == expected && answer["error"].as_str().unwrap().contains(cause), "{action}: {answer}");
    }
    host.stop().unwrap();
}

#[test]
fn a_backend_calls_an_endpoint_of_the_game() {
    use tickwright::prelude::*;
    let count = |In(call): In<BackendCall<Option<Vec<String>>>>| match call.body {
        Some(words) => Ok(json!({ "count": words.len() })),
        None => Err("send some words".to_owned()),
    };
    let app = App::default().realm(|realm| realm.endpoint("count", count));
    let host = Host::start(&app, app.game().unwrap(), &on_free_ports()).unwrap();
    assert_eq!(post(&host, "call/count", json!(vec!["word"; 5000])), (200, json!({ "count": 5000 })));
    assert_eq!(request(host.console, "/api/call/count", &[], Some("")), (400, json!({ "error": "send some words" })));
    let statuses = [("count", json!(7)), ("sum", json!([])), ("count", json!(vec!["word"; 10_000]))];
    assert_eq!(statuses.map(|(name, body)| post(&host, &format!("call/{name}"), body).0), [400, 404, 413]);
    assert_eq!(request(host.listen, "/api/call/count", &[], Some("[]")).0, 404);
    host.stop().unwrap();
}
