//! Adding, moving and removing units by hand.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::{Extension, Json, Router, extract::State, routing::post};
use glam::{IVec2, Vec2};
use serde::Deserialize;
use serde_json::json;
use tickwright_data::{Camp, UnitRow};
use tickwright_net::check_name;
use tickwright_server::{Action, ZoneId};
use tickwright_sim::{Command, NewUnit, Space, Steering, UnitId};

use super::{
    players::{controller_of, is_character},
    reply::{Outcome, done, require},
    world::open_zone,
};
use crate::{
    console::state::Console,
    http::{error::HttpError, extract::JsonBody},
};

/// All units of a request are spawned between two ticks, so their number is limited.
const SPAWNS_MAX: u32 = 1000;

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/spawn", post(spawn))
        .route("/api/teleport", post(teleport))
        .route("/api/remove", post(remove))
        .route("/api/remove-spawned", post(remove_spawned))
        .layer(Extension(Spawned::default()))
}

/// The units that `/api/spawn` has added to each open zone.
#[derive(Clone, Default)]
struct Spawned(Arc<Mutex<BTreeMap<ZoneId, Vec<UnitId>>>>);

impl Spawned {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<ZoneId, Vec<UnitId>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Spawned monsters are allies of each other and of the map's, as those of a camp are.
pub(super) fn default_team(row: &UnitRow) -> Option<&'static str> {
    row.ai.map(|_| Camp::DEFAULT_TEAM)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SpawnBody {
    space_id: ZoneId,
    unit: String,
    at: Option<Vec2>,
    team: Option<String>,
    count: Option<u32>,
}

async fn spawn(
    State(console): State<Console>,
    Extension(spawned): Extension<Spawned>,
    JsonBody(SpawnBody { space_id, unit: kind, at, team, count }): JsonBody<SpawnBody>,
) -> Outcome {
    let count = count.unwrap_or(1);
    require((1..=SPAWNS_MAX).contains(&count), format!("count: must be from 1 to {SPAWNS_MAX}"))?;
    team.iter().try_for_each(|team| check_name("team", team)).map_err(HttpError::bad_request)?;
    let rows = &console.live_content.game().tables.units;
    let team = team.or_else(|| default_team(&rows[rows.find(&kind)?]).map(String::from));
    let spawn = Command::Spawn(Box::new(NewUnit { kind, team, near_cm: at.map(centimetres), ..NewUnit::default() }));
    let units = console.ask(move |server| {
        open_zone(server, space_id)?;
        let mut units = vec![server.apply(Action::Command(space_id, spawn.clone())).map_err(HttpError::bad_request)?];
        units.extend((1..count).map_while(|_| server.apply(Action::Command(space_id, spawn.clone())).ok()));
        let mut spawned = spawned.lock();
        spawned.retain(|&zone, _| server.zones().get(zone).is_some());
        let in_zone = spawned.entry(space_id).or_default();
        in_zone.retain(|&unit| server.zones()[space_id].space.entity(unit).is_ok());
        in_zone.extend(&units);
        Ok(units)
    });
    Ok(Json(json!({ "units": units.await? })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TeleportBody {
    space_id: ZoneId,
    unit: UnitId,
    at: Vec2,
}

async fn teleport(
    State(console): State<Console>,
    JsonBody(TeleportBody { space_id, unit, at }): JsonBody<TeleportBody>,
) -> Outcome {
    let moved = console.ask(move |server| {
        let pair = rider_and_mount(&open_zone(server, space_id)?.space, unit);
        let units = pair.map_or(vec![unit], Vec::from);
        let mut outcomes =
            units.iter().map(|&unit| server.apply(Action::Command(space_id, Command::Teleport(unit, centimetres(at)))));
        let first = outcomes.next().expect("there is at least one").map_err(HttpError::bad_request)?;
        // A mount may be too large for the place.
        Ok([first].into_iter().chain(outcomes.flatten()).collect::<Vec<_>>())
    });
    Ok(Json(json!({ "units": moved.await? })))
}

/// The rider and the mount, if `unit` is either of them.
fn rider_and_mount(space: &Space, unit: UnitId) -> Option<[UnitId; 2]> {
    let unit = space.world().entity(space.entity(unit).ok()?);
    let rider = controller_of(space, unit).unwrap_or(unit);
    let steering = rider.get::<Steering>().filter(|steering| steering.is_carried)?;
    Some([*rider.get()?, steering.unit])
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RemoveBody {
    space_id: ZoneId,
    unit: UnitId,
}

async fn remove(
    State(console): State<Console>,
    JsonBody(RemoveBody { space_id, unit }): JsonBody<RemoveBody>,
) -> Outcome {
    let removed = console.ask(move |server| {
        let space = &open_zone(server, space_id)?.space;
        let entity = space.entity(unit).map_err(HttpError::bad_request)?;
        require(!is_character(space.world().entity(entity)), "that is a player's character: kick the player instead")?;
        server.apply(Action::Command(space_id, Command::Remove(unit))).map_err(HttpError::bad_request)
    });
    removed.await.map(|_| done())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SpaceBody {
    space_id: ZoneId,
}

async fn remove_spawned(
    State(console): State<Console>,
    Extension(spawned): Extension<Spawned>,
    JsonBody(SpaceBody { space_id }): JsonBody<SpaceBody>,
) -> Outcome {
    let removed = console.ask(move |server| {
        open_zone(server, space_id)?;
        let mut units = spawned.lock().remove(&space_id).unwrap_or_default();
        units.retain(|&unit| server.apply(Action::Command(space_id, Command::Remove(unit))).is_ok());
        Ok(units)
    });
    Ok(Json(json!({ "units": removed.await? })))
}

fn centimetres(at_m: Vec2) -> IVec2 {
    (at_m * 100.0).round().as_ivec2()
}
