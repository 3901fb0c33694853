//! Lists of the open spaces and their units.

use axum::{Json, Router, extract::State, routing::get};
use bevy_ecs::prelude::EntityRef;
use serde::Serialize;
use serde_json::{Value, json};
use tickwright_server::{Server, Zone, ZoneId};
use tickwright_sim::{Editions, Health, Kind, Name, Position, Roster, Space, Team, UnitId};

use super::{
    players::is_character,
    reply::{metres, not_found},
};
use crate::{console::state::Console, http::error::HttpError};

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/api/units", get(all_units)).route("/api/spaces", get(spaces))
}

pub(super) fn open_zone(server: &Server, id: ZoneId) -> Result<&Zone, HttpError> {
    server.zones().get(id).ok_or_else(|| not_found("space_id: no such space is open"))
}

/// A unit's own name, or else the id of its row.
pub(super) fn name_of<'a>(space: &'a Space, unit: EntityRef<'a>) -> Option<&'a str> {
    unit.get::<Name>().map(|name| &*name.0).or_else(|| row_id_of(space, unit))
}

fn row_id_of<'a>(space: &'a Space, unit: EntityRef) -> Option<&'a str> {
    Some(&space.world().resource::<Editions>().tables().units.get(unit.get::<Kind>()?.0)?.id)
}

#[derive(Serialize)]
pub(super) struct UnitReport {
    id: u64,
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
    pub fn new(zone: &Zone, unit: EntityRef) -> Option<Self> {
        Some(Self {
            id: unit.get::<UnitId>()?.0,
            name: name_of(&zone.space, unit)?.into(),
            unit: row_id_of(&zone.space, unit)?.into(),
            team: unit.get::<Team>().map(|team| team.0.clone()),
            space: zone.address.space.to_string(),
            instance: zone.address.instance.clone(),
            space_id: zone.id,
            at: metres(unit.get::<Position>()?.cm()),
            health: unit.get::<Health>()?.0,
            is_player: is_character(unit),
        })
    }
}

async fn all_units(State(console): State<Console>) -> Result<Json<Vec<UnitReport>>, HttpError> {
    fn of_zone(zone: &Zone) -> impl Iterator<Item = UnitReport> {
        let world = zone.space.world();
        world.resource::<Roster>().iter().filter_map(|(_, entity)| UnitReport::new(zone, world.entity(entity)))
    }
    console.ask(|server| Ok(Json(server.zones().iter().flat_map(of_zone).collect()))).await
}

async fn spaces(State(console): State<Console>) -> Result<Json<Value>, HttpError> {
    let count = |zone: &Zone| (zone.id, zone.address.clone(), zone.plays.len(), zone.unit_count());
    let zones: Vec<_> = console.ask(move |server| Ok(server.zones().iter().map(count).collect())).await?;
    let rows = zones.into_iter().map(|(id, address, players, units)| {
        json!({ "id": id, "name": address.space, "instance": address.instance, "players": players, "units": units })
    });
    Ok(Json(rows.collect()))
}
