//! Who is where.

use axum::{
    Json, Router,
    extract::{Path, State},
    routing::get,
};
use bevy_ecs::prelude::{EntityRef, Has};
use serde::Serialize;
use serde_json::{Value, json};
use tickwright_sim::{
    Asleep, Barrier, Body, Buffs, Editions, Health, Hidden, Kind, MaxHealth, Name, Pilot, Position, Roster, Side,
    Space, Summoner, Team, UnitId,
};

use super::{Console, Refused, metres, not_found};
use crate::{
    Server,
    server::{Zone, ZoneId},
};

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/units", get(all_units))
        .route("/api/spaces", get(spaces))
        .route("/api/spaces/{id}/units", get(packed_units))
        .route("/api/spaces/{id}/units/{unit}", get(unit))
        .route("/api/spaces/{id}/barriers", get(barriers))
}

pub(super) fn open_zone(server: &mut Server, id: ZoneId) -> Result<&mut Zone, Refused> {
    server.zones.get(id).ok_or_else(|| not_found("no such space is open"))?;
    Ok(&mut server.zones[id])
}

#[derive(Serialize)]
struct UnitReport {
    id: u64,
    /// A unit without a name of its own goes by its row's id.
    name: String,
    unit: String,
    team: Option<String>,
    space: String,
    instance: Option<String>,
    space_id: ZoneId,
    /// In metres.
    at: [f64; 2],
    health: u32,
    is_player: bool,
}

impl UnitReport {
    fn new(zone: &Zone, unit: EntityRef) -> Option<Self> {
        let row = zone.space.world().resource::<Editions>().tables().units.get(unit.get::<Kind>()?.0)?;
        Some(Self {
            id: unit.get::<UnitId>()?.0,
            name: unit.get::<Name>().map_or(&row.id, |name| &name.0).clone(),
            unit: row.id.clone(),
            team: unit.get::<Team>().map(|team| team.0.clone()),
            space: zone.address.space.to_string(),
            instance: zone.address.instance.clone(),
            space_id: zone.id,
            at: metres(unit.get::<Position>()?.cm()),
            health: unit.get::<Health>()?.0,
            is_player: unit.contains::<Pilot>(),
        })
    }
}

async fn all_units(State(console): State<Console>) -> Result<Json<Vec<UnitReport>>, Refused> {
    fn of_zone(zone: &Zone) -> impl Iterator<Item = UnitReport> {
        let world = zone.space.world();
        world.resource::<Roster>().iter().filter_map(|(_, entity)| UnitReport::new(zone, world.entity(entity)))
    }
    console.ask(|server| Ok(Json(server.zones.iter().flat_map(of_zone).collect()))).await
}

async fn spaces(State(console): State<Console>) -> Result<Json<Value>, Refused> {
    let count = |zone: &Zone| (zone.id, zone.address.clone(), zone.plays.len(), zone.unit_count());
    let zones: Vec<_> = console.ask(move |server| Ok(server.zones.iter().map(count).collect())).await?;
    let rows = zones.into_iter().map(|(id, address, players, units)| {
        json!({ "id": id, "name": address.space, "instance": address.instance, "players": players, "units": units })
    });
    Ok(Json(rows.collect()))
}

async fn packed_units(State(console): State<Console>, Path(id): Path<ZoneId>) -> Result<Vec<u8>, Refused> {
    console.ask(move |server| Ok(pack_units(&mut open_zone(server, id)?.space))).await
}

/// Twenty bytes a unit, since a page asks for all of them five times a second. docs/console.md has the layout.
fn pack_units(space: &mut Space) -> Vec<u8> {
    type Looks<'a> = (&'a UnitId, &'a Position, &'a Kind, &'a Body, &'a Health, &'a MaxHealth);
    type Standing<'a> = (Option<&'a Team>, Option<&'a Summoner>, Has<Pilot>, Has<Hidden>, Has<Asleep>);
    let mut units = space.world_mut().query::<(Looks, Standing)>();
    let mut bytes = Vec::with_capacity(20 * space.world().resource::<Roster>().iter().len());
    units.iter(space.world()).for_each(|(looks, (team, summoner, is_player, is_hidden, is_asleep))| {
        let (&id, position, Kind(kind), body, &Health(health), &MaxHealth(full)) = looks;
        let health_share = (255 * u64::from(health)).div_ceil(full.max(1).into()).min(255) as u32;
        let flags =
            u32::from(is_player) | u32::from(health == 0) << 1 | u32::from(is_hidden) << 2 | u32::from(is_asleep) << 3;
        let side = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, Side::of(id, team, summoner)) as u32;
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

async fn unit(State(console): State<Console>, Path((id, unit)): Path<(ZoneId, u64)>) -> Result<Json<Value>, Refused> {
    let describe = move |zone: &Zone| {
        let (space, entity) = (&zone.space, zone.space.entity(UnitId(unit)).ok()?);
        let (unit, tables, clock) =
            (space.world().entity(entity), space.world().resource::<Editions>().tables(), space.clock());
        let mut report = json!(UnitReport::new(zone, unit)?);
        let buffs = unit.get::<Buffs>()?.0.iter().map(|held| {
            let left_ms = held.ticks_left(clock.tick).map(|ticks| clock.ms_in(ticks));
            json!({ "id": tables.buffs[held.buff].id, "stacks": held.stacks, "left_ms": left_ms })
        });
        (report["buffs"], report["components"]) = (buffs.collect(), space.describe(entity).into());
        Some(Json(report))
    };
    console.ask(move |server| describe(open_zone(server, id)?).ok_or_else(|| not_found("there is no such unit"))).await
}

async fn barriers(State(console): State<Console>, Path(id): Path<ZoneId>) -> Result<Json<Value>, Refused> {
    let standing = console.ask(move |server| {
        let (tick, world) = (server.last_tick(), open_zone(server, id)?.space.world_mut());
        let mut barriers = world.query::<(&UnitId, &Barrier)>();
        let standing = barriers.iter(world).filter(|(_, barrier)| barrier.stands_at(tick));
        Ok(standing.map(|(id, barrier)| (id.0, barrier.obstacle)).collect::<Vec<_>>())
    });
    let rows = standing.await?.into_iter().map(|(id, it)| {
        json!({ "id": id, "from": metres(it.from_cm), "to": metres(it.to_cm), "radius_m": f64::from(it.radius_cm) / 100.0 })
    });
    Ok(Json(rows.collect()))
}
