//! Every refusal on either port is JSON, in a person's words.

use crate::rig::*;

#[test]
fn every_refusal_is_json_and_names_its_field() {
    let server = Serving::start("");
    let (players, console, long) = (server.listen, server.console, "x".repeat(5000));
    let cases = [
        (players, "/nowhere", None, 404, "there is nothing at this path"),
        (console, "/api/nowhere", None, 404, "there is nothing at this path"),
        (players, "/login", None, 405, "this path takes POST, not GET"),
        (console, "/api/status", Some(""), 405, "this path takes GET or HEAD, not POST"),
        (console, "/healthz", Some(""), 405, "this path takes GET or HEAD, not POST"),
        (players, "/play", None, 400, "this path is for a WebSocket"),
        (console, "/api/playtest", None, 400, "upgrade"),
        (players, "/content/%FF", None, 400, "the path: must be UTF-8 text"),
        (players, "/resume", Some(&*long), 413, "the body: must be at most 4096 bytes"),
        (console, "/api/tokens", Some(&*long), 413, "the body: must be at most 4096 bytes"),
        (players, "/login", Some(""), 400, "the body: must be a JSON object"),
        (players, "/login", Some(r#"["ada", "a long secret"]"#), 400, "the body: must be a JSON object"),
        (players, "/login", Some("name=ada"), 400, "the body: is not JSON: there is a mistake at line 1 column 2"),
        (players, "/login", Some(r#"{"name": "ada"}"#), 400, "secret: is missing"),
        (players, "/login", Some(r#"{"name": 7}"#), 400, "name: must be text in quotes, not 7"),
        (console, "/api/tokens", Some(r#"{"buffs": "stun"}"#), 400, r#"buffs: must be a list, not "stun""#),
        (
            console,
            "/api/tokens",
            Some(r#"{"skills": ["a", null]}"#),
            400,
            "skills[1]: must be text in quotes, not null",
        ),
    ];
    let wrong = cases.iter().filter_map(|&(port, path, body, status, reason)| {
        let answer = request(port, path, &[], body);
        let is_right = answer.0 == status && answer.1["error"].as_str().is_some_and(|it| it.contains(reason));
        (!is_right).then(|| format!("{path}: expected {status} {reason}, got {answer:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
