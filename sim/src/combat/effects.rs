//! Runs a group's rows in order. A row runs now or after a delay, on one unit or an area, if it passes its chance.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{Area, DURATION_MS_MAX, EffectRow, GroupId, Who};

use super::{
    Cause, Combat, Effect, UnitRef, actions, areas, cause, chance, hit_lists, life, reset,
    scheduler::{self, DelayedEffect},
    stats, stealth,
};
use crate::{Tick, UnitId};

/// Deeper than the tables allow, unless groups lead back to themselves through a buff or a row with `once`.
const GROUP_DEPTH_MAX: u32 = 32;

/// A row of the effects table: its group, and its place there.
pub(super) type RowId = (GroupId, u8);

/// Stands for a row that a command has brought, and that no table has.
pub(super) const COMMAND_ROW: RowId = (GroupId::new(u32::MAX), 0);

/// A delayed or repeating row that is waiting.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Repetition {
    row: RowId,
    /// Counts its runs from 1.
    run: u32,
    /// The tick at which its group ran.
    reached_at: Tick,
    duration_ms: u32,
}

/// Runs a group. Inside another group it shares that budget. Otherwise it gets a new budget, or waits for the next tick
/// if this tick's budget is spent.
pub(super) fn trigger(combat: &mut Combat, cause: Cause, group: GroupId) {
    if combat.depth > 0 {
        run_group(combat, cause, group);
    } else if combat.tick_budget > 0 {
        combat.with_new_budget(|combat| run_group(combat, cause, group));
    } else {
        scheduler::defer(combat, combat.clock.tick + 1, cause, DelayedEffect::Group(group));
    }
}

pub(super) fn run_group(combat: &mut Combat, mut cause: Cause, group: GroupId) {
    if combat.depth >= GROUP_DEPTH_MAX {
        return;
    }
    combat.depth += 1;
    let tables = combat.tables(cause.source.edition);
    if tables.groups[group].counts_hits && cause.hit_list.is_none() {
        cause.hit_list = Some(hit_lists::begin(combat));
    }
    for (index, row) in (0..).zip(&tables.groups[group].rows) {
        if !combat.spend(1) {
            break;
        }
        start_row(combat, &mut cause, (group, index), row);
    }
    combat.depth -= 1;
}

/// Runs a row now, or schedules its first run.
pub(super) fn start_row(combat: &mut Combat, cause: &mut Cause, id: RowId, row: &EffectRow) {
    let duration_ms = if row.every_ms > 0 { duration_ms(combat, cause, row) } else { 0 };
    if row.area.is_some() {
        send_area_event(combat, cause, id, row, duration_ms);
    }
    if row.delay_ms + row.every_ms == 0 {
        run_row(combat, cause, id, row);
    } else {
        let later = Cause { leapt_row: None, rewind_quarters: 0, ..*cause };
        defer_row(combat, later, row, Repetition { row: id, run: 1, reached_at: combat.clock.tick, duration_ms });
    }
}

/// A row's `duration_ms`. A formula gives at least 1, because 0 would mean for ever.
pub(super) fn duration_ms(combat: &mut Combat, cause: &Cause, row: &EffectRow) -> u32 {
    let rolled = |formula| (stats::value(combat, formula, cause).round() as u32).clamp(1, DURATION_MS_MAX);
    row.duration_formula.as_ref().map_or(row.duration_ms, rolled)
}

/// Runs a row's `then`, if it has one, where the row took effect.
pub(super) fn run_then(
    combat: &mut Combat,
    cause: &Cause,
    then: Option<GroupId>,
    target: Option<UnitId>,
    place_cm: IVec2,
) {
    if let Some(then) = then {
        run_group(combat, cause::follow_up(combat, *cause, target, place_cm), then);
    }
}

pub(super) fn repeat_row(combat: &mut Combat, mut cause: Cause, repetition: Repetition) {
    if reset::is_cancelled(combat, &cause, repetition.reached_at) {
        return;
    }
    let tables = combat.tables(cause.source.edition);
    let (group, index) = repetition.row;
    let row = &tables.groups[group].rows[usize::from(index)];
    if row.every_ms > 0 {
        defer_row(combat, cause, row, Repetition { run: repetition.run + 1, ..repetition });
    }
    run_row(combat, &mut cause, repetition.row, row);
}

/// Runs are counted from the start, so their number is the same at any tick rate.
fn defer_row(combat: &mut Combat, cause: Cause, row: &EffectRow, repetition: Repetition) {
    let Repetition { run, reached_at, duration_ms, .. } = repetition;
    if run * row.every_ms <= duration_ms {
        let due = reached_at + combat.clock.ticks_in(row.delay_ms + run * row.every_ms);
        scheduler::defer(combat, due, cause, DelayedEffect::Row(repetition));
    }
}

fn run_row(combat: &mut Combat, cause: &mut Cause, id: RowId, row: &EffectRow) {
    let dealt = run_on_targets(combat, cause, id, row);
    if row.action.deals() {
        cause.dealt = dealt;
    }
}

/// Returns the total that the row dealt.
fn run_on_targets(combat: &mut Combat, cause: &mut Cause, id: RowId, row: &EffectRow) -> u32 {
    let Some(area) = row.area else {
        let unit = if row.who == Who::Caster { Some(cause.source.caster) } else { cause.target };
        let unit = unit.and_then(|unit| find(combat, cause, row, unit));
        return attempt(combat, cause, id, row, unit);
    };
    let mut dealt = 0u32;
    for unit in areas::units_in(combat, area, cause, row) {
        // What an earlier target has set off may have killed, removed or hit this one.
        let Some(unit) = find(combat, cause, row, unit).filter(|_| combat.spend(1)) else { continue };
        let mut on_unit = Cause { target: Some(unit.id), ..*cause };
        dealt = dealt.saturating_add(attempt(combat, &mut on_unit, id, row, Some(unit)));
    }
    dealt
}

/// A unit, if it is in a state for the row: dead for `revive` and `consume`, alive otherwise, and not yet hit for `once`.
fn find(combat: &Combat, cause: &Cause, row: &EffectRow, unit: UnitId) -> Option<UnitRef> {
    let found = match row.action.is_for_dead() {
        true => combat.present(unit).filter(|&unit| life::is_usable_corpse(combat, unit)),
        false => combat.living(unit),
    };
    found.filter(|_| !hit_lists::skips(combat, cause, row, unit))
}

/// Runs a row's action if it passes its chance. Returns `dealt`, or 0 if it reached no unit.
fn attempt(combat: &mut Combat, cause: &mut Cause, id: RowId, row: &EffectRow, unit: Option<UnitRef>) -> u32 {
    if !chance::passes(combat, cause, id, row) {
        return 0;
    }
    actions::run(combat, cause, row, Effect::new((&row.action).into(), cause.source.caster, id), unit)
}

/// Clients hear of an area once, before any delay, so that they can show a warning.
fn send_area_event(combat: &mut Combat, cause: &Cause, id: RowId, row: &EffectRow, duration_ms: u32) {
    let place_cm = areas::start_cm(cause, row);
    let effect = Effect {
        place_cm: Some(place_cm),
        heading: (!matches!(row.area, Some(Area::Circle { .. }))).then_some(cause.heading),
        area: row.area,
        delay_ms: Some(row.delay_ms).filter(|&ms| ms > 0),
        duration_ms: Some(duration_ms).filter(|&ms| ms > 0),
        ..Effect::new((&row.action).into(), cause.source.caster, id)
    };
    // The event reveals the position of the unit that the area starts at.
    let caster = Some(cause.source.caster).filter(|_| place_cm == cause.origin_cm);
    stealth::send_event(combat, [caster, cause.target.filter(|_| place_cm == cause.place_cm)], place_cm, effect);
}
