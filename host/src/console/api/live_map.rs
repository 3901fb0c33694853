//! What the page draws a space from, several times a second: its units, their sides, and its barriers.

use std::{cmp::Reverse, hash::BuildHasher};

use axum::{Json, Router, extract::State, routing::get};
use bevy_ecs::prelude::{Entity, Has};
use bevy_ecs::query::{QueryData, QueryState};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::{Value, json};
use tickwright_server::ZoneId;
use tickwright_sim::{
    Asleep, Barrier, Body, Health, Hidden, Kind, MaxHealth, Position, Progress, Roster, Side, Space, Summoner, Team,
    UnitId,
};

use super::{
    reply::metres,
    world::{name_of, open_zone},
};
use crate::{
    console::state::Console,
    http::{error::HttpError, extract::PathParams},
};

const UNIT_BYTES: usize = 20;
/// More colours than this cannot be told apart.
const SIDES_LISTED_MAX: usize = 24;
/// Set in the number of a side that is a team.
const TEAM_BIT: u16 = 1 << 15;
const NUMBER_TRIES_MAX: u16 = 16;

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/spaces/{id}/units", get(packed_units))
        .route("/api/spaces/{id}/sides", get(sides))
        .route("/api/spaces/{id}/barriers", get(barriers))
}

/// Gives sides numbers of 16 bits. A team's is a hash of its name, or the next one that no other team has.
#[derive(Default)]
struct SideNumbers {
    of_teams: FxHashMap<Side, u16>,
    taken: FxHashSet<u16>,
}

impl SideNumbers {
    fn number(&mut self, unit: UnitId, team: Option<&Team>, summoner: Option<&Summoner>) -> u16 {
        let Some(Team(name)) = team else {
            return summoner.map_or(unit, |summoner| summoner.0).0 as u16 & !TEAM_BIT;
        };
        *self.of_teams.entry(Side::of_team(name)).or_insert_with(|| {
            let hash = FxBuildHasher.hash_one(name) as u16;
            let mut numbers = (0..NUMBER_TRIES_MAX).map(|step| hash.wrapping_add(step) | TEAM_BIT);
            numbers.find(|&number| self.taken.insert(number)).unwrap_or(hash | TEAM_BIT)
        })
    }
}

/// A query includes sleeping units only if it mentions `Asleep`.
type SideData<'a> = (&'a UnitId, Option<&'a Team>, Option<&'a Summoner>, &'a Kind, Has<Asleep>);

async fn packed_units(
    State(console): State<Console>,
    PathParams(id): PathParams<ZoneId>,
) -> Result<Vec<u8>, HttpError> {
    console.ask(move |server| Ok(pack_units(&open_zone(server, id)?.space))).await
}

/// docs/console.md has the layout.
fn pack_units(space: &Space) -> Vec<u8> {
    type DrawData<'a> = (&'a Position, &'a Body, &'a Health, &'a MaxHealth, Has<Progress>, Has<Hidden>);
    let mut units = query::<(SideData, DrawData)>(space);
    let mut bytes = Vec::with_capacity(UNIT_BYTES * space.world().resource::<Roster>().iter().len());
    let mut sides = SideNumbers::default();
    units.iter(space.world()).for_each(|((&id, team, summoner, Kind(kind), is_asleep), draw_data)| {
        let (position, body, &Health(health), &MaxHealth(full), is_player, is_hidden) = draw_data;
        let health_share = (255 * u64::from(health)).div_ceil(full.max(1).into()).min(255) as u32;
        let flags =
            u32::from(is_player) | u32::from(health == 0) << 1 | u32::from(is_hidden) << 2 | u32::from(is_asleep) << 3;
        let side = u32::from(sides.number(id, team, summoner));
        let [x, y] = position.cm().to_array().map(i32::cast_unsigned);
        let words = [
            id.0 as u32,
            x,
            y,
            kind.0 & 0xffff | u32::from(body.radius_cm) << 16,
            health_share | flags << 8 | side << 16,
        ];
        bytes.extend_from_slice(words.map(u32::to_le_bytes).as_flattened());
    });
    bytes
}

async fn sides(State(console): State<Console>, PathParams(id): PathParams<ZoneId>) -> Result<Json<Value>, HttpError> {
    console.ask(move |server| Ok(Json(list_sides(&open_zone(server, id)?.space)))).await
}

/// Teams first, the largest first. Any other side is one unit with its summons, and goes by that unit's name.
fn list_sides(space: &Space) -> Value {
    let mut units = query::<(Entity, SideData)>(space);
    let mut numbers = SideNumbers::default();
    let mut members = FxHashMap::<u16, (usize, Entity)>::default();
    for (entity, (&id, team, summoner, ..)) in units.iter(space.world()) {
        let (count, example) = members.entry(numbers.number(id, team, summoner)).or_insert((0, entity));
        *count += 1;
        if summoner.is_none() {
            *example = entity;
        }
    }
    let mut sides: Vec<_> = members.into_iter().collect();
    sides.sort_unstable_by_key(|&(number, (count, _))| (number & TEAM_BIT == 0, Reverse(count), number));
    let describe = |&(number, (count, example)): &(u16, (usize, Entity))| {
        let unit = space.world().entity(example);
        let team = unit.get::<Team>().map(|team| &*team.0);
        json!({ "side": number, "name": team.or_else(|| name_of(space, unit)), "is_team": team.is_some(), "units": count })
    };
    json!({ "total": sides.len(), "sides": sides.iter().take(SIDES_LISTED_MAX).map(describe).collect::<Value>() })
}

async fn barriers(
    State(console): State<Console>,
    PathParams(id): PathParams<ZoneId>,
) -> Result<Json<Value>, HttpError> {
    let standing = console.ask(move |server| {
        let tick = server.last_tick();
        let space = &open_zone(server, id)?.space;
        let mut barriers = query::<(&UnitId, &Barrier)>(space);
        let standing = barriers.iter(space.world()).filter(|(_, barrier)| barrier.stands_at(tick));
        Ok(standing.map(|(id, barrier)| (id.0, barrier.obstacle)).collect::<Vec<_>>())
    });
    let rows = standing.await?.into_iter().map(|(id, it)| {
        json!({ "id": id, "from": metres(it.from_cm), "to": metres(it.to_cm), "radius_m": f64::from(it.radius_cm) / 100.0 })
    });
    Ok(Json(rows.collect()))
}

fn query<D: QueryData>(space: &Space) -> QueryState<D> {
    space.world().try_query().expect("every space registers the built-in components")
}
