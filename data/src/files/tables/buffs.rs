//! Reads the `buffs` table.

use super::Scope;
use super::cells::{attribute_values, check_attribute_columns, client_texts, period_ms, speed_permille};
use super::formula::{AMOUNT_RANGE, Formulas};
use super::ids::check_distinct;
use super::keywords::CONTROLS;
use crate::files::names::quoted;
use crate::files::problem::Errors;
use crate::files::sheet::{Cell, OpenTable, Row, Schema};
use crate::{BuffRow, Controls, DURATION_MS_MAX, GRACE_MS_MAX, STACKS_RANGE, SkillId};

pub const SCHEMA: Schema = Schema {
    name: "buffs",
    key: "id",
    unique_keys: true,
    required: false,
    columns: &[
        "duration_ms",
        "control",
        "speed",
        "stacks",
        "shield",
        "grace_ms",
        "swaps",
        "every_ms",
        "on_tick",
        "on_end",
        "on_cast",
        "on_hit",
        "on_hurt",
    ],
    families: &["attr", "times", "client"],
};

pub fn read(table: &OpenTable, scope: &Scope<'_>, errors: &mut Errors) -> Vec<BuffRow> {
    for family in ["attr", "times"] {
        check_attribute_columns(table, family, &scope.attributes, errors);
    }
    let mut formulas = Formulas::new(scope);
    table.read(errors, |id, row| {
        let group = |cell: Cell<'_>| scope.groups.read(cell);
        let buff = BuffRow {
            id: id.to_owned(),
            duration_ms: row.get("duration_ms", duration_ms),
            controls: row.get("control", controls).unwrap_or_default(),
            speed_permille: speed_permille(row),
            stacks: row.get("stacks", |cell| cell.whole(STACKS_RANGE)).unwrap_or(1),
            shield: row.get("shield", |cell| formulas.read(cell, AMOUNT_RANGE)),
            grace_ms: row.get("grace_ms", |cell| cell.whole(0..=GRACE_MS_MAX)),
            adds: attribute_values(row, "attr", &scope.attributes),
            times: attribute_values(row, "times", &scope.attributes),
            swaps: row.get("swaps", |cell| swaps(cell, scope)).unwrap_or_default(),
            every_ms: period_ms(row),
            on_tick: row.get("on_tick", group),
            on_end: row.get("on_end", group),
            on_cast: row.get("on_cast", group),
            on_hit: row.get("on_hit", group),
            on_hurt: row.get("on_hurt", group),
            client: client_texts(row),
        };
        check_on_tick(&buff, row);
        buff
    })
}

fn check_on_tick(buff: &BuffRow, row: &mut Row<'_>) {
    match (buff.every_ms > 0, row.is_filled("on_tick")) {
        (true, false) => row.report_missing("on_tick", "`every_ms` needs a group to run"),
        (false, true) => row.report_missing("every_ms", "`on_tick` needs a period"),
        _ => {}
    }
}

fn duration_ms(cell: Cell<'_>) -> Result<u32, String> {
    cell.whole(1..=DURATION_MS_MAX).map_err(|message| format!("{message}; an empty cell means for ever"))
}

fn controls(cell: Cell<'_>) -> Result<Controls, String> {
    Ok(cell.list(|item| item.keyword(CONTROLS))?.into_iter().fold(Controls::NONE, Controls::with))
}

fn swaps(cell: Cell<'_>, scope: &Scope<'_>) -> Result<Vec<(SkillId, SkillId)>, String> {
    let swap = |item: Cell<'_>| {
        let text = item.text()?;
        let (from, to) = text.split_once('>').ok_or_else(|| format!("{} is not like `slash>slash2`", quoted(&text)))?;
        Ok((from.to_owned(), (scope.skills.resolve(from)?, scope.skills.resolve(to)?)))
    };
    // Spaces around the arrow do not split the list.
    let tight: String = cell.text()?.split(['>', '＞']).flat_map(|part| [">", part.trim()]).skip(1).collect();
    let swaps = cell.part(&tight, |cell| cell.list(swap))?;
    check_distinct(swaps.iter().map(|(from, _)| from))?;
    Ok(swaps.into_iter().map(|(_, ids)| ids).collect())
}
