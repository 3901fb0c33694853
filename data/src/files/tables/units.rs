//! Reads the `units` table, whose header also defines the attributes.

use super::cells::{attribute_values, client_texts, level};
use super::ids::Ids;
use super::{Scope, keywords};
use crate::files::names::{meaning, quoted};
use crate::files::problem::Errors;
use crate::files::sheet::{OpenTable, Schema};
use crate::{
    ATTRIBUTES_MAX, Attribute, BIRTH_BUFFS_MAX, DURATION_MS_MAX, RADIUS_CM_RANGE, SPEED_CM_PER_S_MAX, Table,
    UNIT_SKILLS_MAX, UnitRow,
};

pub const SCHEMA: Schema = Schema {
    name: "units",
    key: "id",
    unique_keys: true,
    required: true,
    columns: &[
        "health",
        "mana",
        "mana_per_s",
        "speed_mps",
        "radius_m",
        "skills",
        "buffs",
        "ai",
        "level",
        "experience",
        "respawn_ms",
    ],
    families: &["attr", "client"],
};

pub fn attribute_ids<'a>(table: &OpenTable, previous: &'a Table<Attribute>, errors: &mut Errors) -> Ids<'a, Attribute> {
    let names = table.members("attr");
    for name in names.iter().flatten() {
        if meaning(keywords::STATS, name).is_some() || name.split('.').next() == Some(keywords::STACKS) {
            let message = format!("{} already has a meaning in formulas; choose another name", quoted(name));
            table.report(&format!("attr.{name}"), message, errors);
        }
    }
    let ids = Ids::new("attribute", names, previous);
    if let Err(message) = ids.check_count(ATTRIBUTES_MAX) {
        table.report("attr.NAME", message, errors);
    }
    ids
}

/// The rows in the order of the file.
pub fn read(table: &OpenTable, scope: &Scope<'_>, errors: &mut Errors) -> Vec<UnitRow> {
    table.read(errors, |id, row| {
        let default = UnitRow::new(id);
        UnitRow {
            health: row.get("health", |cell| cell.whole(1..=u32::MAX)).unwrap_or(default.health),
            mana: row.get("mana", |cell| cell.whole(0..=u32::MAX)).unwrap_or(default.mana),
            mana_per_s: row.get("mana_per_s", |cell| cell.whole(0..=u32::MAX)).unwrap_or(default.mana_per_s),
            speed_cm_per_s: row
                .get("speed_mps", |cell| cell.hundredths(0..=SPEED_CM_PER_S_MAX))
                .unwrap_or(default.speed_cm_per_s),
            radius_cm: row.get("radius_m", |cell| cell.hundredths(RADIUS_CM_RANGE)).unwrap_or(default.radius_cm),
            skills: row.get("skills", |cell| scope.skills.read_list(cell, UNIT_SKILLS_MAX)).unwrap_or_default(),
            buffs: row.get("buffs", |cell| scope.buffs.read_list(cell, BIRTH_BUFFS_MAX)).unwrap_or_default(),
            ai: row.get("ai", |cell| scope.ais.read(cell)),
            level: level(row),
            experience: row.get("experience", |cell| cell.whole(0..=u32::MAX)).unwrap_or(default.experience),
            respawn_ms: row.get("respawn_ms", |cell| cell.whole(0..=DURATION_MS_MAX)),
            attributes: attribute_values(row, "attr", &scope.attributes),
            client: client_texts(row),
            id: default.id,
        }
    })
}
