//! Reads the `buffs` table.

use super::Scope;
use super::cells::{
    added_values, attribute_values, check_attribute_columns, client_texts, period_ms, speed_permille, tags,
};
use super::formula::{AMOUNT_RANGE, Formulas, WholeOrFormula, check_variables};
use super::ids::check_distinct;
use super::keywords::{CONTROLS, ENDS_ON, RESIST};
use crate::files::names::quoted;
use crate::files::problem::Errors;
use crate::files::sheet::{Cell, OpenTable, Row, Schema};
use crate::{BuffRow, Controls, DURATION_MS_MAX, GRACE_MS_MAX, STACKS_RANGE, SkillId, Variable};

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
        "on_start",
        "on_death",
        "on_kill",
        "ends_on",
        "tags",
    ],
    families: &["attr", "times", RESIST, "client"],
};

pub fn read(table: &OpenTable, scope: &Scope<'_>, errors: &mut Errors) -> Vec<BuffRow> {
    for family in ["attr", "times"] {
        check_attribute_columns(table, family, &scope.attributes, errors);
    }
    let mut formulas = Formulas::new(scope);
    table.read(errors, |id, row| {
        let group = |cell: Cell<'_>| scope.groups.read(cell);
        let duration = row.get("duration_ms", |cell| duration(cell, &mut formulas));
        let buff = BuffRow {
            id: id.to_owned(),
            duration_ms: duration.as_ref().map(|duration| duration.whole),
            duration_formula: duration.and_then(|duration| duration.formula),
            tags: tags(row, None, scope),
            ends_on: row.get("ends_on", |cell| cell.list(|item| item.keyword(ENDS_ON))).unwrap_or_default(),
            controls: row.get("control", controls).unwrap_or_default(),
            speed_permille: speed_permille(row),
            stacks: row.get("stacks", |cell| cell.whole(STACKS_RANGE)).unwrap_or(1),
            shield: row.get("shield", |cell| formulas.read(cell, AMOUNT_RANGE)),
            grace_ms: row.get("grace_ms", |cell| cell.whole(0..=GRACE_MS_MAX)),
            adds: added_values(row, scope),
            times: attribute_values(row, "times", &scope.attributes),
            swaps: row.get("swaps", |cell| swaps(cell, scope)).unwrap_or_default(),
            every_ms: period_ms(row),
            on_tick: row.get("on_tick", group),
            on_end: row.get("on_end", group),
            on_cast: row.get("on_cast", group),
            on_hit: row.get("on_hit", group),
            on_hurt: row.get("on_hurt", group),
            on_start: row.get("on_start", group),
            on_death: row.get("on_death", group),
            on_kill: row.get("on_kill", group),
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

fn duration(cell: Cell<'_>, formulas: &mut Formulas<'_>) -> Result<WholeOrFormula, String> {
    let duration = formulas.read_whole(cell, 1..=DURATION_MS_MAX);
    let duration = duration.map_err(|message| format!("{message}; an empty cell means for ever"))?;
    let check = |formula| check_variables(formula, |it| it != Variable::Hits, "has a value only in `effects`");
    duration.formula.as_ref().map_or(Ok(()), check).map(|()| duration)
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
