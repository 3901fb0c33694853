//! What the console can do to a running game: its pace, its players, gates, groups and bots.

use axum::{Json, Router, extract::State, routing::post};
use serde::Deserialize;
use serde_json::json;
use tickwright_net::wire::{Channel, Notice};
use tickwright_server::{Action, GroupChange, PACE_MIN, Server, ZoneId, text::chat_line};
use tickwright_sim::Command;

use super::{
    reply::{Outcome, done, not_found, require},
    world::open_zone,
};
use crate::{
    console::state::Console,
    http::{error::HttpError, extract::JsonBody},
};

const HOUSE_BOTS_MAX: u16 = 5000;

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/pace", post(pace))
        .route("/api/step", post(step))
        .route("/api/kick", post(kick))
        .route("/api/gate", post(gate))
        .route("/api/groups", post(groups))
        .route("/api/bots", post(bots))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PaceBody {
    pace: f32,
}

async fn pace(State(console): State<Console>, JsonBody(PaceBody { pace }): JsonBody<PaceBody>) -> Outcome {
    require(pace == 0.0 || (PACE_MIN..=1.0).contains(&pace), format!("pace: must be 0, or from {PACE_MIN} to 1"))?;
    change_pace(&console, move |server| server.set_pace(pace)).await
}

async fn step(State(console): State<Console>) -> Outcome {
    change_pace(&console, Server::step).await
}

/// The status has the new pace by the time that this answers.
async fn change_pace(console: &Console, change: impl FnOnce(&mut Server) + Send + 'static) -> Outcome {
    let tick_status = console.tick_status.clone();
    let changed = console.ask(move |server| {
        change(server);
        tick_status.set_pace(server.pace());
        Ok(done())
    });
    changed.await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GateBody {
    space_id: ZoneId,
    name: String,
    open: bool,
}

async fn gate(
    State(console): State<Console>,
    JsonBody(GateBody { space_id, name, open }): JsonBody<GateBody>,
) -> Outcome {
    let changed = console.ask(move |server| {
        open_zone(server, space_id)?;
        server.apply(Action::Command(space_id, Command::Gate { name, is_open: open })).map_err(HttpError::bad_request)
    });
    changed.await.map(|_| done())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GroupBody {
    #[serde(rename = "do")]
    action: GroupAction,
    group: String,
    name: Option<String>,
    text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum GroupAction {
    Create,
    Delete,
    Join,
    Leave,
    Say,
}

async fn groups(State(console): State<Console>, JsonBody(body): JsonBody<GroupBody>) -> Outcome {
    let changed = console.ask(move |server| {
        let group = body.group.clone();
        act_on_group(server, body).map_err(HttpError::bad_request)?;
        Ok(Json(json!({ "members": server.group(&group).collect::<Vec<_>>() })))
    });
    changed.await
}

fn act_on_group(server: &mut Server, GroupBody { action, group, name, text }: GroupBody) -> Result<(), String> {
    match (action, name, text) {
        (GroupAction::Create, None, None) => server.change_group(GroupChange::Create { group }),
        (GroupAction::Delete, None, None) => server.change_group(GroupChange::Delete { group }),
        (GroupAction::Join, Some(name), None) => server.change_group(GroupChange::Join { group, name }),
        (GroupAction::Leave, Some(name), None) => server.change_group(GroupChange::Leave { group, name }),
        (GroupAction::Say, None, Some(text)) => {
            let channel = Channel::Group(group.clone());
            server.broadcast(&group, &Notice::Chat { channel, from: String::new(), text: chat_line(&text)? })
        }
        (GroupAction::Create | GroupAction::Delete, ..) => Err("`create` and `delete` take only `group`".into()),
        (GroupAction::Join | GroupAction::Leave, ..) => Err("`join` and `leave` take `group` and `name`".into()),
        (GroupAction::Say, ..) => Err("`say` takes `group` and `text`".into()),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KickBody {
    name: String,
}

async fn kick(State(console): State<Console>, JsonBody(KickBody { name }): JsonBody<KickBody>) -> Outcome {
    let was_there = console.ask(move |server| Ok(server.kick(&name, "you were removed by an operator"))).await?;
    was_there.then(done).ok_or_else(|| not_found("name: nobody of that name is playing"))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BotsBody {
    count: Option<i64>,
    add: Option<i64>,
}

async fn bots(State(Console { bots, .. }): State<Console>, JsonBody(body): JsonBody<BotsBody>) -> Outcome {
    require(body.count.is_some() != body.add.is_some(), "give either `count` or `add`")?;
    let change = move |present: u16| {
        let wanted = body.count.unwrap_or(present.into()).saturating_add(body.add.unwrap_or(0));
        u16::try_from(wanted).ok().filter(|&count| count <= HOUSE_BOTS_MAX)
    };
    let count = tokio::task::spawn_blocking(move || bots.change_count(change)).await;
    let count = count.expect("starting bots does not panic");
    let count = count.ok_or_else(|| HttpError::bad_request(format!("count: must be from 0 to {HOUSE_BOTS_MAX}")))?;
    Ok(Json(json!({ "count": count })))
}
