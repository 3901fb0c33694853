//! What the console can do to a running game.

use axum::{Json, Router, body::Bytes, extract::State, http::StatusCode, routing::post};
use glam::{IVec2, Vec2};
use serde::Deserialize;
use serde_json::{Value, json};
use tickwright_net::{
    check_name,
    wire::{Channel, Notice},
};
use tickwright_sim::{Command, NewUnit, UnitId};

use super::{Console, Refused, not_found, parse_json, world::open_zone};
use crate::{
    GroupChange, Server,
    server::{PACE_MIN, ZoneId, check_chat},
};

/// They all appear between two ticks.
const SPAWNS_MAX: u32 = 1000;
const HOUSE_BOTS_MAX: u16 = 5000;

type Outcome = Result<Json<Value>, Refused>;

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/pace", post(pace))
        .route("/api/step", post(step))
        .route("/api/spawn", post(spawn))
        .route("/api/teleport", post(teleport))
        .route("/api/kick", post(kick))
        .route("/api/gate", post(gate))
        .route("/api/groups", post(groups))
        .route("/api/bots", post(bots))
}

async fn pace(State(console): State<Console>, body: Bytes) -> Outcome {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        pace: f32,
    }
    let Body { pace } = parse_json(&body)?;
    require(pace == 0.0 || (PACE_MIN..=1.0).contains(&pace), format!("pace: must be 0, or from {PACE_MIN} to 1"))?;
    act(&console, move |server| server.set_pace(pace)).await
}

async fn step(State(console): State<Console>) -> Outcome {
    act(&console, Server::step).await
}

async fn spawn(State(console): State<Console>, body: Bytes) -> Outcome {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        space_id: ZoneId,
        unit: String,
        at: Option<Vec2>,
        team: Option<String>,
        count: Option<u32>,
    }
    let Body { space_id, unit: kind, at, team, count } = parse_json(&body)?;
    let count = count.unwrap_or(1);
    require((1..=SPAWNS_MAX).contains(&count), format!("count: must be from 1 to {SPAWNS_MAX}"))?;
    team.iter().try_for_each(|team| check_name("team", team)).map_err(bad_request)?;
    let spawn = Command::Spawn(Box::new(NewUnit { kind, team, near_cm: at.map(centimetres), ..NewUnit::default() }));
    let units = console.ask(move |server| {
        open_zone(server, space_id)?;
        let first = server.command(space_id, &spawn).map_err(bad_request)?;
        let others = (1..count).map_while(|_| server.command(space_id, &spawn).ok());
        Ok([first].into_iter().chain(others).collect::<Vec<_>>())
    });
    Ok(Json(json!({ "units": units.await? })))
}

async fn teleport(State(console): State<Console>, body: Bytes) -> Outcome {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        space_id: ZoneId,
        unit: UnitId,
        at: Vec2,
    }
    let Body { space_id, unit, at } = parse_json(&body)?;
    command(&console, space_id, Command::Teleport(unit, centimetres(at))).await
}

async fn gate(State(console): State<Console>, body: Bytes) -> Outcome {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        space_id: ZoneId,
        name: String,
        open: bool,
    }
    let Body { space_id, name, open } = parse_json(&body)?;
    command(&console, space_id, Command::Gate { name, is_open: open }).await
}

async fn groups(State(console): State<Console>, body: Bytes) -> Outcome {
    #[derive(Deserialize)]
    #[serde(tag = "do", rename_all = "lowercase", deny_unknown_fields)]
    enum Body {
        Create { group: String },
        Delete { group: String },
        Join { group: String, name: String },
        Leave { group: String, name: String },
        Say { group: String, text: String },
    }
    let body = parse_json(&body)?;
    let run = move |server: &mut Server| {
        let (Body::Create { group }
        | Body::Delete { group }
        | Body::Join { group, .. }
        | Body::Leave { group, .. }
        | Body::Say { group, .. }) = &body;
        let named = group.clone();
        match body {
            Body::Create { group } => server.change_group(GroupChange::Create { group }),
            Body::Delete { group } => server.change_group(GroupChange::Delete { group }),
            Body::Join { group, name } => server.change_group(GroupChange::Join { group, name }),
            Body::Leave { group, name } => server.change_group(GroupChange::Leave { group, name }),
            Body::Say { group, text } => {
                let (channel, text) = (Channel::Group(group), check_chat(&text)?.into());
                server.broadcast(&named, &Notice::Chat { channel, from: String::new(), text })
            }
        }?;
        Ok::<_, String>(Json(json!({ "members": server.group(&named).collect::<Vec<_>>() })))
    };
    console.ask(|server| run(server).map_err(bad_request)).await
}

async fn kick(State(console): State<Console>, body: Bytes) -> Outcome {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        name: String,
    }
    let Body { name } = parse_json(&body)?;
    let was_there = console.ask(move |server| Ok(server.kick(&name, "you were removed by an operator"))).await?;
    was_there.then(done).ok_or_else(|| not_found("nobody of that name is playing"))
}

async fn bots(State(Console { bots, .. }): State<Console>, body: Bytes) -> Outcome {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        count: u16,
    }
    let Body { count } = parse_json(&body)?;
    require(count <= HOUSE_BOTS_MAX, format!("count: must be at most {HOUSE_BOTS_MAX}"))?;
    tokio::task::spawn_blocking(move || bots.set_count(count)).await.expect("starting bots does not panic");
    Ok(done())
}

async fn act(console: &Console, action: impl FnOnce(&mut Server) + Send + 'static) -> Outcome {
    console
        .ask(|server| {
            action(server);
            Ok(done())
        })
        .await
}

async fn command(console: &Console, zone: ZoneId, command: Command) -> Outcome {
    console
        .ask(move |server| {
            open_zone(server, zone)?;
            server.command(zone, &command).map(|_| done()).map_err(bad_request)
        })
        .await
}

fn done() -> Json<Value> {
    Json(json!({}))
}

fn require(is_valid: bool, otherwise: String) -> Result<(), Refused> {
    if is_valid { Ok(()) } else { Err(bad_request(otherwise)) }
}

fn bad_request(why: impl ToString) -> Refused {
    Refused::new(StatusCode::BAD_REQUEST, why)
}

fn centimetres(at_m: Vec2) -> IVec2 {
    (at_m * 100.0).round().as_ivec2()
}
