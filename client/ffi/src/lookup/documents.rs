//! Rows and the like as JSON trees. Each is made when first asked for, so that a column can be read in every frame.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use tickwright_client::{
    Client, Content, Event,
    data::{OwnTable, SpaceDef},
};
use tickwright_net::ContentHash;

use crate::{TwOf, result::Result};

#[derive(Default)]
pub(crate) struct Documents {
    /// How many versions of the content there have been.
    pub edition: u32,
    hash: Option<ContentHash>,
    made: FxHashMap<(TwOf, u64), Value>,
}

impl Documents {
    /// Forgets those that an update has outdated.
    pub fn follow(&mut self, client: &Client) {
        let hash = client.content().map(|content| content.hash);
        if hash != self.hash {
            *self = Self { edition: self.edition + 1, hash, made: FxHashMap::default() };
        } else if client.events().iter().any(|event| matches!(event, Event::ChangedSpace)) {
            self.made.remove(&(TwOf::Space, 0));
        }
    }

    pub(super) fn get(&mut self, of: TwOf, id: u64, make: impl FnOnce() -> Result<Value>) -> Result<&Value> {
        Ok(match self.made.entry((of, id)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(make()?),
        })
    }
}

/// The step of a path that names a field which the document can never have, and so is a mistake.
///
/// The designer's `client.NAME` columns and the keys of rows are not among those, since a reload may add any.
pub(super) fn misspelt_step<'a>(document: &Value, path: &'a str) -> Option<&'a str> {
    let lacks = |object: &Value, field: &str| object.is_object() && object.get(field).is_none();
    let mut steps = path.split('.');
    match [(); 5].map(|()| steps.next().unwrap_or_default()) {
        [field, ..] if lacks(document, field) => Some(field),
        ["settings", field, ..] if lacks(&document["settings"], field) => Some(field),
        ["rows", _, field, ..] if lacks(&document["rows"][0], field) => Some(field),
        ["tables", table, ..] if lacks(&document["tables"], table) => Some(table),
        ["tables", table, key, column, ""] if document["tables"][table].get(key).is_some() => {
            document["tables"][table].as_object()?.values().all(|row| lacks(row, column)).then_some(column)
        }
        _ => None,
    }
}

/// All but the tiles, of which there may be millions.
pub(super) fn of_space(SpaceDef { name, map, view, is_instanced, is_pvp }: &SpaceDef) -> Value {
    json!({
        "name": name,
        "view": view,
        "is_instanced": is_instanced,
        "is_pvp": is_pvp,
        "shapes": map.shapes(),
        "starts": map.starts,
        "camps": map.camps,
        "portals": map.portals,
        "gates": map.gates,
        "marks": map.marks,
    })
}

pub(super) fn of_game(Content { game, schema, .. }: &Content) -> Value {
    let rows_by_key = |table: &OwnTable| -> Value {
        table.json_rows().map(|(key, row)| (key, serde_json::from_str::<Value>(row).unwrap_or_default())).collect()
    };
    json!({
        "tables": game.tables.own.iter().map(|(name, table)| (name, rows_by_key(table))).collect::<Value>(),
        "settings": game.settings,
        "levels": game.tables.levels,
        "point_values": game.tables.point_values,
        "schema": **schema,
    })
}
