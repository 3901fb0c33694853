//! Reads the `units` table.

use super::problem::Errors;
use super::sheet::{Row, Schema, Sheets};
use crate::{RADIUS_CM_RANGE, SPEED_CM_PER_S_MAX, UnitRow};

const SCHEMA: Schema = Schema {
    name: "units",
    key: "id",
    unique_keys: true,
    required: true,
    columns: &["health", "mana", "speed_mps", "radius_m", "skills", "buffs", "ai", "respawn_ms"],
    families: &["attr", "client"],
};

/// The rows in the order of the file.
pub fn read(sheets: &mut Sheets<'_>, errors: &mut Errors) -> Vec<UnitRow> {
    sheets.read(&SCHEMA, errors, unit)
}

fn unit(id: &str, row: &mut Row<'_>) -> UnitRow {
    let default = UnitRow::new(id);
    UnitRow {
        health: row.get("health", |cell| cell.whole(1..=u32::MAX)).unwrap_or(default.health),
        mana: row.get("mana", |cell| cell.whole(0..=u32::MAX)).unwrap_or(default.mana),
        speed_cm_per_s: row
            .get("speed_mps", |cell| cell.hundredths(0..=SPEED_CM_PER_S_MAX))
            .unwrap_or(default.speed_cm_per_s),
        radius_cm: row.get("radius_m", |cell| cell.hundredths(RADIUS_CM_RANGE)).unwrap_or(default.radius_cm),
        skills: row.get("skills", |cell| cell.ids()).unwrap_or_default(),
        buffs: row.get("buffs", |cell| cell.ids()).unwrap_or_default(),
        ai: row.get("ai", |cell| cell.id()),
        respawn_ms: row.get("respawn_ms", |cell| cell.whole(0..=u32::MAX)),
        attributes: row.family("attr", |cell| cell.real()).map(|(name, value)| (name, value.unwrap_or(0.0))).collect(),
        client: row.family("client", |cell| cell.text()).filter_map(|(name, text)| Some((name, text?))).collect(),
        id: default.id,
    }
}
