//! Finding players' characters by name. A name lasts through portals and restarts, which a unit's id does not.

use axum::{Json, Router, extract::State, routing::get};
use bevy_ecs::world::EntityRef;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use tickwright_server::{Server, ZoneId};
use tickwright_sim::{Progress, Space, Steering, Summoner, UnitId};

use crate::{
    console::state::Console,
    http::{error::HttpError, extract::Params},
};

const PLAYERS_LISTED_MAX: usize = 50;

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/api/players", get(players))
}

/// A filter on players' names.
#[derive(Deserialize)]
pub(super) struct Search {
    /// A whole name.
    name: Option<String>,
    /// A part of a name, in any case.
    #[serde(default, deserialize_with = "lowercase")]
    search: String,
}

impl Search {
    pub fn is_for_anyone(&self) -> bool {
        self.name.is_none() && self.search.is_empty()
    }

    pub fn matches(&self, name: &str) -> bool {
        self.name.as_ref().is_none_or(|wanted| wanted == name)
            && (self.search.is_empty() || name.to_lowercase().contains(&self.search))
    }
}

fn lowercase<'de, D: Deserializer<'de>>(text: D) -> Result<String, D::Error> {
    Ok(String::deserialize(text)?.to_lowercase())
}

#[derive(Serialize)]
struct Player {
    name: String,
    space: String,
    instance: Option<String>,
    space_id: ZoneId,
    unit: UnitId,
}

async fn players(State(console): State<Console>, Params(search): Params<Search>) -> Result<Json<Value>, HttpError> {
    let (total, players) = console.ask(move |server| Ok(find(server, &search))).await?;
    Ok(Json(json!({ "total": total, "players": players })))
}

/// Returns the number of matches, and those with the shortest names, so that an exact match is always listed.
fn find(server: &Server, search: &Search) -> (usize, Vec<Player>) {
    let mut found: Vec<_> = server.characters().filter(|(name, ..)| search.matches(name)).collect();
    found.sort_by_key(|(name, ..)| name.len());
    let describe = |&(name, space_id, unit): &(&str, ZoneId, UnitId)| {
        let address = &server.zones().get(space_id)?.address;
        let space = address.space.to_string();
        Some(Player { name: name.into(), space, instance: address.instance.clone(), space_id, unit })
    };
    (found.len(), found.iter().take(PLAYERS_LISTED_MAX).filter_map(describe).collect())
}

/// Whether a unit is a player's own character, whichever unit that player is steering.
pub(super) fn is_character(unit: EntityRef) -> bool {
    unit.contains::<Progress>()
}

/// The character whose player rides or possesses a unit.
pub(super) fn controller_of<'a>(space: &'a Space, unit: EntityRef) -> Option<EntityRef<'a>> {
    let holder = space.world().entity(space.entity(unit.get::<Summoner>()?.0).ok()?);
    (Some(&holder.get::<Steering>()?.unit) == unit.get::<UnitId>()).then_some(holder)
}
