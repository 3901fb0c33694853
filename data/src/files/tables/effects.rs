//! Reads the `effects` table, and gathers its rows into groups.

use std::collections::BTreeMap;

use super::Scope;
use super::action::{self, ParsedAction};
use super::cells::{check_pulses, client_texts, period_ms, time_ms};
use super::formula::{CHANCE_RANGE, Formulas};
use super::keywords::{VERBS, WHO};
use super::nesting::{self, Link};
use crate::files::names::{quoted, word};
use crate::files::problem::Errors;
use crate::files::sheet::{OpenTable, Row, Schema};
use crate::{Action, Chance, EffectKind, EffectRow, GROUP_ROWS_MAX, Group, GroupId, Variable, Who};

pub const SCHEMA: Schema = Schema {
    name: "effects",
    key: "group",
    unique_keys: false,
    required: false,
    columns: &[
        "do",
        "who",
        "area",
        "amount",
        "chance",
        "even",
        "else",
        "buff",
        "unit",
        "distance_m",
        "speed_mps",
        "delay_ms",
        "every_ms",
        "duration_ms",
        "then",
    ],
    families: &["client"],
};

pub fn read(table: &OpenTable, scope: &Scope<'_>, errors: &mut Errors) -> Vec<Group> {
    let mut reader = Reader { scope, formulas: Formulas::new(scope), links: Vec::new() };
    // A row that is wrong keeps its place, so that it counts towards the limit.
    let mut groups: BTreeMap<String, Vec<Option<EffectRow>>> = BTreeMap::new();
    table.read(errors, |group, row| {
        let rows = groups.entry(group.to_owned()).or_default();
        let effect = reader.effect(group, row);
        effect.iter().for_each(|effect| check_dealt(effect, rows, row));
        rows.push(effect);
        if rows.len() == GROUP_ROWS_MAX + 1 && !group.is_empty() {
            row.report("group", format!("{} is over the limit of {GROUP_ROWS_MAX} rows", quoted(group)));
        }
    });
    nesting::check(&reader.links, scope.groups.count(), errors);
    groups.into_iter().map(|(id, rows)| Group { id, rows: rows.into_iter().flatten().collect() }).collect()
}

/// An unused group is no error, since a designer may save the effects before the skill that runs them.
pub fn warn_of_unused(table: &OpenTable, scope: &Scope<'_>, errors: &mut Errors) {
    table.warn_of_keys(errors, |group| {
        let is_used = scope.groups.is_referenced(group);
        (!is_used).then(|| format!("no skill, buff, `then` or `else` runs the group {}", quoted(group)))
    });
}

struct Reader<'a> {
    scope: &'a Scope<'a>,
    formulas: Formulas<'a>,
    links: Vec<Link>,
}

impl Reader<'_> {
    fn effect(&mut self, group: &str, row: &mut Row<'_>) -> Option<EffectRow> {
        let verb = row.get("do", |cell| cell.keyword(&self.scope.verbs));
        if verb.is_none() {
            row.report_missing("do", "every row needs one");
        }
        let plan = action::read(verb, row, self.scope, &mut self.formulas);
        let verb = verb.map(|verb| verb.kind);
        let who = who(verb, row);
        let chance = self.chance(group, row);
        let delay_ms = time_ms(row, "delay_ms");
        let every_ms = period_ms(row);
        let duration_ms = time_ms(row, "duration_ms");
        check_duration(verb, every_ms, duration_ms, row);
        let then = self.link(group, "then", row);
        let client = client_texts(row);

        let ParsedAction { action, area } = plan?;
        Some(EffectRow { action, who: who?, area, chance, delay_ms, every_ms, duration_ms, then, client })
    }

    fn chance(&mut self, group: &str, row: &mut Row<'_>) -> Option<Chance> {
        let share = row.get("chance", |cell| self.formulas.read(cell, CHANCE_RANGE));
        let is_even = row.get("even", |cell| cell.yes_or_no()).unwrap_or(false);
        let otherwise = self.link(group, "else", row);
        for (column, is_set) in [("even", is_even), ("else", otherwise.is_some())] {
            if is_set && share.is_none() && !row.is_in_doubt("chance") {
                row.report(column, "has no meaning without a `chance`");
            }
        }
        Some(Chance { share: share?, is_even, otherwise })
    }

    fn link(&mut self, group: &str, column: &'static str, row: &mut Row<'_>) -> Option<GroupId> {
        let to = row.get(column, |cell| self.scope.groups.read(cell))?;
        if let Some(from) = self.scope.groups.get(group) {
            self.links.push(Link { from, from_name: group.to_owned(), to, row: row.place(), column });
        }
        Some(to)
    }
}

/// A row that waits runs by itself, so what it deals reaches no later row.
fn check_dealt(effect: &EffectRow, earlier: &[Option<EffectRow>], row: &mut Row<'_>) {
    let last_hit = earlier.iter().flatten().rfind(|it| matches!(it.action, Action::Damage { .. }));
    if let Action::Damage { amount } | Action::Heal { amount } | Action::Custom { amount: Some(amount), .. } =
        &effect.action
        && last_hit.is_some_and(|hit| hit.delay_ms + hit.every_ms > 0)
        && amount.reads(Variable::Dealt)
    {
        row.report("amount", "`dealt` cannot follow damage that waits or repeats; put this row in that one's `then`");
    }
}

fn who(verb: Option<EffectKind>, row: &mut Row<'_>) -> Option<Who> {
    let written = row.get("who", |cell| cell.keyword(WHO));
    let verb = verb?;
    let has_area = row.is_filled("area");
    if row.is_in_doubt("area") && written.is_some() {
        return None;
    }
    if takes_control(verb) {
        if written.is_some_and(|who| who != Who::Target) {
            row.report("who", format!("must be `target` for `{}`", word(VERBS, verb)));
        }
        return Some(Who::Target);
    }
    let is_for_many = verb == EffectKind::Projectile || has_area && verb != EffectKind::Wall;
    let message = match (written, is_for_many) {
        // In a buff's group, such a projectile homes on the bearer, and one for `enemies` does not.
        (None | Some(Who::Target), true) if !has_area => return Some(Who::Target),
        (None, true) => return Some(Who::Enemies),
        (None, false) => return Some(Who::Target),
        (Some(Who::Target | Who::Caster), false) | (Some(Who::Enemies | Who::Allies | Who::All), true) => {
            return written;
        }
        (Some(_), true) => "must be `enemies`, `allies` or `all` for an area or a projectile",
        (Some(_), false) => "must be `target` or `self`, since this row has no area to find units in",
    };
    row.report("who", message);
    None
}

fn takes_control(verb: EffectKind) -> bool {
    matches!(verb, EffectKind::Possess | EffectKind::Mount)
}

fn check_duration(verb: Option<EffectKind>, every_ms: u32, duration_ms: u32, row: &mut Row<'_>) {
    if let Some(verb) = verb.filter(|&verb| takes_control(verb)) {
        if every_ms > 0 {
            row.report("every_ms", format!("is not used by `{}`, which cannot repeat", word(VERBS, verb)));
        }
        return;
    }
    check_pulses(row, every_ms, "duration_ms", duration_ms);
    match verb {
        Some(EffectKind::Wall) if duration_ms == 0 => row.report_missing("duration_ms", "a wall needs a life"),
        Some(EffectKind::Wall | EffectKind::Summon) | None => {}
        Some(_) if duration_ms > 0 && every_ms == 0 && !row.is_in_doubt("every_ms") => {
            row.report("duration_ms", "is not used without `every_ms`; a buff's duration goes in `buffs`");
        }
        Some(_) => {}
    }
}
