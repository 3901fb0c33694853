//! Reads the `units` table, whose header also defines the attributes.

use super::cells::{added_values, client_texts, level};
use super::ids::Ids;
use super::{Scope, keywords};
use crate::files::names::{meaning, quoted};
use crate::files::problem::Errors;
use crate::files::sheet::{Cell, OpenTable, Row, Schema};
use crate::{
    ATTRIBUTES_MAX, Attribute, BIRTH_BUFFS_MAX, DURATION_MS_MAX, RADIUS_CM_RANGE, ResourceId, SPEED_CM_PER_S_MAX,
    Table, UNIT_SKILLS_MAX, UnitRow,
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
        "solid",
        "on_spawn",
        "on_death",
        "on_reset",
        "on_touch",
        "touched_by",
        "on_use",
    ],
    families: &["attr", keywords::RESIST, keywords::RESOURCE, "client"],
};

/// `resisted_tags` are those with a column `resist.TAG`, here or in `buffs`.
pub fn attribute_ids<'a>(
    table: &OpenTable,
    resisted_tags: &[String],
    previous: &'a Table<Attribute>,
    errors: &mut Errors,
) -> Ids<'a, Attribute> {
    let names = table.members("attr");
    for name in names.iter().flatten() {
        if meaning(keywords::STATS, name).is_some() || name.split('.').next() == Some(keywords::STACKS) {
            let message = format!("{} already has a meaning in formulas; choose another name", quoted(name));
            table.report(&format!("attr.{name}"), message, errors);
        }
    }
    let resistances = resisted_tags.iter().map(|tag| format!("{}.{tag}", keywords::RESIST));
    let ids = Ids::new("attribute", names.map(|names| names.into_iter().chain(resistances).collect()), previous);
    if let Err(message) = ids.check_count(ATTRIBUTES_MAX) {
        table.report("attr.NAME", message, errors);
    }
    ids
}

/// The rows in the order of the file.
pub fn read(table: &OpenTable, scope: &Scope<'_>, errors: &mut Errors) -> Vec<UnitRow> {
    table.read(errors, |id, row| {
        let default = UnitRow::new(id);
        let group = |cell: Cell<'_>| scope.groups.read(cell);
        let unit = UnitRow {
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
            is_solid: row.get("solid", |cell| cell.yes_or_no()).unwrap_or(default.is_solid),
            on_spawn: row.get("on_spawn", group),
            on_death: row.get("on_death", group),
            on_reset: row.get("on_reset", group),
            on_touch: row.get("on_touch", group),
            on_use: row.get("on_use", group),
            touched_by: row.get("touched_by", |cell| cell.keyword(keywords::TOUCHED_BY)).unwrap_or_default(),
            resources: resources(row, scope),
            attributes: added_values(row, scope),
            client: client_texts(row),
            id: default.id,
        };
        if unit.touched_by != default.touched_by && unit.on_touch.is_none() {
            row.report_missing("on_touch", "`touched_by` needs a group to run");
        }
        unit
    })
}

fn resources(row: &mut Row<'_>, scope: &Scope<'_>) -> Vec<(ResourceId, u32)> {
    let most = |name: &str, cell: Cell<'_>| Ok(scope.resources.get(name).zip(Some(cell.whole(0..=u32::MAX)?)));
    row.family(keywords::RESOURCE, most).flatten().filter(|&(_, points)| points > 0).collect()
}
