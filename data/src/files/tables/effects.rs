//! Reads the `effects` table, and gathers its rows into groups.

use std::collections::{BTreeMap, HashMap};

use super::Scope;
use super::action::{self, ParsedAction};
use super::cells::{check_pulses, client_texts, period_ms, tags, time_ms};
use super::formula::{CHANCE_RANGE, Formulas, WholeOrFormula};
use super::keywords::{DAMAGE_TAG, VERBS};
use super::nesting::{self, Link};
use super::targeting::{self, takes_control};
use crate::files::names::{quoted, word};
use crate::files::problem::Errors;
use crate::files::sheet::{OpenTable, Row, Schema};
use crate::{
    COUNT_RANGE, Chance, DURATION_MS_MAX, EffectKind, EffectRow, GROUP_ROWS_MAX, Group, GroupId, ProjectileShape,
    SUMMON_COUNT_RANGE, Variable,
};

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
        "max_targets",
        "once",
        "from",
        "count",
        "pierce",
        "spread_deg",
        "width_m",
        "returns",
        "tags",
        "skill",
        "resource",
        "gate",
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
    let group = |(id, rows): (_, Vec<_>)| Group { id, rows: rows.into_iter().flatten().collect(), counts_hits: false };
    let mut groups: Vec<Group> = groups.into_iter().map(group).collect();
    mark_those_that_count_hits(&mut groups, scope);
    groups
}

/// Marks the groups with a row that needs the cast's hits, and every group that leads to one of them.
fn mark_those_that_count_hits(groups: &mut [Group], scope: &Scope<'_>) {
    let mut callers = HashMap::<GroupId, Vec<usize>>::new();
    let mut pending = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        group
            .rows
            .iter()
            .flat_map(EffectRow::next_groups)
            .for_each(|next| callers.entry(next).or_default().push(index));
        pending.extend(group.rows.iter().any(EffectRow::counts_hits).then_some(index));
    }
    while let Some(index) = pending.pop() {
        groups[index].counts_hits = true;
        pending.extend(scope.groups.get(&groups[index].id).and_then(|id| callers.remove(&id)).unwrap_or_default());
    }
}

/// An unused group is no error, since a designer may save the effects before the skill that runs them.
pub fn warn_of_unused(table: &OpenTable, scope: &Scope<'_>, errors: &mut Errors) {
    table.warn_of_keys(errors, |group| {
        let is_used = scope.groups.is_referenced(group);
        (!is_used).then(|| format!("no skill, buff, unit, `then` or `else` runs the group {}", quoted(group)))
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
        let kind = verb.map(|verb| verb.kind);
        let who = targeting::who(kind, row);
        let max_targets = targeting::max_targets(row);
        let is_once = targeting::is_once(verb, who, row);
        let from = targeting::origin(verb, row);
        let counts = if kind == Some(EffectKind::Summon) { SUMMON_COUNT_RANGE } else { COUNT_RANGE };
        let count = row.get("count", |cell| cell.whole(counts)).unwrap_or(1);
        let shape = targeting::projectile_shape(verb, count, row);
        let tags = tags(row, (kind == Some(EffectKind::Damage)).then_some(DAMAGE_TAG), self.scope);
        let chance = self.chance(group, row);
        let delay_ms = time_ms(row, "delay_ms");
        let every_ms = period_ms(row);
        let duration = row.get("duration_ms", |cell| self.formulas.read_whole(cell, 0..=DURATION_MS_MAX));
        let WholeOrFormula { whole: duration_ms, formula: duration_formula } = duration.unwrap_or_default();
        check_duration(kind, every_ms, if duration_formula.is_some() { DURATION_MS_MAX } else { duration_ms }, row);
        // Such a row runs its `then` only for a new unit, so a loop through it ends.
        let may_loop = is_once
            && match kind {
                // One that does not home runs its `then` when it misses too.
                Some(EffectKind::Projectile) => row.is_filled("area") && shape == ProjectileShape::default(),
                Some(EffectKind::Custom | EffectKind::Run) => row.is_filled("area"),
                _ => true,
            };
        let then =
            if may_loop { row.get("then", |cell| self.scope.groups.read(cell)) } else { self.link(group, "then", row) };
        let client = client_texts(row);

        let ParsedAction { action, area } = plan?;
        Some(EffectRow {
            action,
            who: who?,
            area,
            chance,
            delay_ms,
            every_ms,
            duration_ms,
            duration_formula,
            max_targets,
            is_once,
            from,
            count,
            shape,
            tags,
            then,
            client,
        })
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
    let last_hit = earlier.iter().flatten().rfind(|it| it.action.deals());
    if let Some(amount) = effect.action.amount()
        && last_hit.is_some_and(|hit| hit.delay_ms + hit.every_ms > 0)
        && amount.reads(Variable::Dealt)
    {
        row.report("amount", "`dealt` cannot follow damage that waits or repeats; put this row in that one's `then`");
    }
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
        Some(verb) if verb.raises_line() && duration_ms == 0 => {
            row.report_missing("duration_ms", format!("a {} needs a life", word(VERBS, verb)));
        }
        Some(EffectKind::Wall | EffectKind::Screen | EffectKind::Summon | EffectKind::Taunt) | None => {}
        Some(_) if duration_ms > 0 && every_ms == 0 && !row.is_in_doubt("every_ms") => {
            row.report("duration_ms", "is not used without `every_ms`; a buff's duration goes in `buffs`");
        }
        Some(_) => {}
    }
}
