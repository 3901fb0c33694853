//! Runs a group's rows in order. A row runs now or after a delay, on one unit or an area, if it passes its chance.

use glam::IVec2;
use tickwright_data::{Action, Area, Controls, EffectRow, GroupId, Who};

use super::{
    Cause, Combat, Effect, UnitRef, areas, buffs, cause, chance, evasion, flights,
    healing::{self, Heal},
    life, projectiles, reset,
    scheduler::{self, DelayedEffect},
    stats, stealth, summons,
};
use crate::{
    Obstacle, Performed, Steering, Tick, UnitId, actor::Change, mind, movement, scripting::emit, take_control,
};

/// Deeper than the tables allow. Only buffs whose `on_end` groups apply each other can reach it.
const GROUP_DEPTH_MAX: u32 = 32;

/// A row of the effects table: its group, and its place there.
pub(super) type RowId = (GroupId, u8);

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
    for (index, row) in (0..).zip(&tables.groups[group].rows) {
        if !combat.spend(1) {
            break;
        }
        if row.area.is_some() {
            send_area_event(combat, &cause, (group, index), row);
        }
        if row.delay_ms + row.every_ms == 0 {
            run_row(combat, &mut cause, (group, index), row);
        } else {
            let later = Cause { leapt_row: None, rewind_quarters: 0, ..cause };
            defer_row(combat, later, (group, index), row, 1, combat.clock.tick);
        }
    }
    combat.depth -= 1;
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

pub(super) fn repeat_row(combat: &mut Combat, mut cause: Cause, id: RowId, run: u32, reached_at: Tick) {
    if reset::is_cancelled(combat, &cause, reached_at) {
        return;
    }
    let tables = combat.tables(cause.source.edition);
    let row = &tables.groups[id.0].rows[usize::from(id.1)];
    if row.every_ms > 0 && (run + 1) * row.every_ms <= row.duration_ms {
        defer_row(combat, cause, id, row, run + 1, reached_at);
    }
    run_row(combat, &mut cause, id, row);
}

/// Runs are counted from the start, so their number is the same at any tick rate.
fn defer_row(combat: &mut Combat, cause: Cause, (group, index): RowId, row: &EffectRow, run: u32, reached_at: Tick) {
    let due = reached_at + combat.clock.ticks_in(row.delay_ms + run * row.every_ms);
    scheduler::defer(combat, due, cause, DelayedEffect::Row { group, row: index, run, reached_at });
}

fn run_row(combat: &mut Combat, cause: &mut Cause, id: RowId, row: &EffectRow) {
    let dealt = run_on_targets(combat, cause, id, row);
    if matches!(row.action, Action::Damage { .. }) {
        cause.dealt = dealt;
    }
}

/// Returns the total damage that the row dealt.
fn run_on_targets(combat: &mut Combat, cause: &mut Cause, id: RowId, row: &EffectRow) -> u32 {
    let Some(area) = row.area else {
        let unit = if row.who == Who::Caster { Some(cause.source.caster) } else { cause.target };
        let unit = unit.and_then(|unit| combat.living(unit));
        return attempt(combat, cause, id, row, unit);
    };
    let mut dealt = 0u32;
    for unit in areas::units_in(combat, area, cause, row.who) {
        // The `on_hurt` of an earlier target may have killed or removed this one.
        let Some(unit) = combat.living(unit).filter(|_| combat.spend(1)) else { continue };
        let mut on_unit = Cause { target: Some(unit.id), ..*cause };
        dealt = dealt.saturating_add(attempt(combat, &mut on_unit, id, row, Some(unit)));
    }
    dealt
}

/// Runs a row's action if it passes its chance. Returns `dealt`, or 0 if it reached no unit.
fn attempt(combat: &mut Combat, cause: &mut Cause, id: RowId, row: &EffectRow, unit: Option<UnitRef>) -> u32 {
    if !chance::passes(combat, cause, id, row) {
        return 0;
    }
    let effect = effect_of(cause, id, row);
    match row.action {
        Action::Projectile { speed_cm_per_s, distance_cm } => {
            projectiles::shoot(combat, cause, row, effect, speed_cm_per_s, distance_cm);
        }
        Action::Charge { .. } | Action::Dash { .. } | Action::Blink { .. } => flights::leap(combat, cause, row, effect),
        Action::Wall { length_cm, width_cm } => raise_wall(combat, cause, row, effect, length_cm, width_cm),
        Action::Summon { unit: kind } => summons::summon(combat, cause, row, effect, kind),
        Action::Custom { .. } if cause.target.is_none() && row.who == Who::Target => {
            emit_custom_action(combat, cause, row, None);
            combat.tell(cause.source.caster, cause.place_cm, Effect { place_cm: Some(cause.place_cm), ..effect });
            run_then(combat, cause, row.then, None, cause.place_cm);
        }
        _ => {
            if let Some(unit) =
                unit.filter(|&unit| can_reach(combat, cause, unit) && !evasion::evades(combat, cause, row, unit))
            {
                affect(combat, cause, row, effect, unit);
                return cause.dealt;
            }
        }
    }
    0
}

/// Invulnerability is checked when the hit lands, not when it is cast.
fn can_reach(combat: &Combat, cause: &Cause, unit: UnitRef) -> bool {
    !combat.controls(unit).has_any(Controls::INVULNERABLE) || combat.side(unit) == cause.source.side
}

/// The unit that a projectile or flight ends at, unless it has died, left or become invulnerable.
pub(super) fn reachable(combat: &Combat, cause: &Cause, unit: Option<UnitId>) -> Option<UnitRef> {
    combat.living(unit?).filter(|&unit| can_reach(combat, cause, unit))
}

fn affect(combat: &mut Combat, cause: &mut Cause, row: &EffectRow, effect: Effect, unit: UnitRef) {
    let mut effect = Effect { target: Some(unit.id), ..effect };
    if !matches!(row.action, Action::Damage { .. } | Action::Heal { .. } | Action::Possess | Action::Mount) {
        life::provoke(combat, cause, unit, 1);
    }
    match &row.action {
        Action::Damage { amount } => {
            let points = stats::points(combat, amount, cause);
            cause.dealt = life::damage(combat, cause, Some(effect.group), unit, points);
        }
        Action::Heal { amount } => {
            let points = stats::points(combat, amount, cause);
            let heal = Heal { source: cause.source, group: Some(effect.group), unit: unit.id, points };
            healing::heal_by_row(combat, heal, (effect.group, effect.row));
        }
        &Action::Buff { buff } => effect.duration_ms = buffs::apply(combat, cause, unit, buff, false),
        &Action::Dispel { buff } => buffs::dispel(combat, cause, unit, buff),
        Action::Interrupt => interrupt(combat, unit),
        Action::Custom { .. } => emit_custom_action(combat, cause, row, Some(unit)),
        Action::Possess | Action::Mount => {
            let steering = Steering { unit: unit.id, is_carried: matches!(row.action, Action::Mount) };
            effect.duration_ms = Some(row.duration_ms).filter(|&ms| ms > 0);
            let until = effect.duration_ms.map(|ms| combat.clock.tick + combat.clock.ticks_in(ms));
            let is_hostile = !steering.is_carried && combat.side(unit) != cause.source.side;
            if !take_control(combat.world, cause.source.caster, steering, until) {
                return;
            }
            if is_hostile {
                mind::note_possession(combat.world, unit.entity, cause.source.caster);
            }
        }
        _ => return flights::push_or_pull(combat, cause, row, effect, unit),
    }
    if row.area.is_none() && !matches!(row.action, Action::Damage { .. } | Action::Heal { .. }) {
        combat.tell(unit.id, unit.at_cm, effect);
    }
    run_then(combat, cause, row.then, Some(unit.id), unit.at_cm);
}

/// Emits a custom `do` action. The game's handler runs after all of this tick's effects.
fn emit_custom_action(combat: &mut Combat, cause: &Cause, row: &EffectRow, target: Option<UnitRef>) {
    let Action::Custom { ref verb, ref amount, buff, unit, distance_cm } = row.action else { return };
    let performed = Performed {
        caster: cause.source.caster,
        target: target.map(|target| target.id),
        place_cm: target.map_or(cause.place_cm, |target| target.at_cm),
        heading: cause.heading,
        skill: cause.source.skill,
        amount: amount.as_ref().map_or(0.0, |amount| stats::amount(combat, amount, cause)),
        buff,
        unit,
        distance_cm,
    };
    emit(combat.world, verb, || performed);
}

pub(super) fn interrupt(combat: &mut Combat, unit: UnitRef) {
    if combat.world.get::<crate::Actor>(unit.entity).is_some_and(|actor| actor.cast().is_some()) {
        combat.announce(unit, Change::Interrupt, None);
    }
}

fn raise_wall(combat: &mut Combat, cause: &Cause, row: &EffectRow, effect: Effect, length_cm: u32, width_cm: u32) {
    // The wall's length includes its round ends.
    let half_cm = (cause.heading.direction().perp() * f64::from(length_cm.saturating_sub(width_cm)) / 2.0).as_ivec2();
    let from_cm = cause.place_cm - half_cm;
    let to_cm = cause.place_cm + half_cm;
    let obstacle = Obstacle { from_cm, to_cm, radius_cm: width_cm as i32 / 2 };
    if let Ok(wall) = movement::raise(combat.world, obstacle, combat.clock.tick, Some(row.duration_ms)) {
        let effect = Effect {
            target: Some(wall),
            place_cm: Some(cause.place_cm),
            heading: Some(cause.heading),
            area: Some(Area::Line { length_cm, width_cm }),
            duration_ms: Some(row.duration_ms),
            ..effect
        };
        combat.tell(wall, cause.place_cm, effect);
        run_then(combat, cause, row.then, None, cause.place_cm);
    }
}

/// Clients hear of an area once, before any delay, so that they can show a warning.
fn send_area_event(combat: &mut Combat, cause: &Cause, id: RowId, row: &EffectRow) {
    let is_circle = matches!(row.area, Some(Area::Circle { .. }));
    let place_cm = if is_circle { cause.place_cm } else { cause.origin_cm };
    let effect = Effect {
        place_cm: Some(place_cm),
        heading: (!is_circle).then_some(cause.heading),
        area: row.area,
        delay_ms: Some(row.delay_ms).filter(|&ms| ms > 0),
        duration_ms: Some(row.duration_ms).filter(|_| row.every_ms > 0),
        ..effect_of(cause, id, row)
    };
    // The event reveals the position of the unit that the area starts at.
    let caster = Some(cause.source.caster).filter(|_| place_cm == cause.origin_cm);
    stealth::send_event(combat, [caster, cause.target.filter(|_| is_circle)], place_cm, effect);
}

fn effect_of(cause: &Cause, (group, index): RowId, row: &EffectRow) -> Effect {
    let kind = (&row.action).into();
    let caster = cause.source.caster;
    Effect {
        kind,
        group,
        row: index,
        caster,
        target: None,
        place_cm: None,
        heading: None,
        area: None,
        end_cm: None,
        delay_ms: None,
        duration_ms: None,
        shot: None,
    }
}
