//! What each word of the `do` column does.

use tickwright_data::{Action, Area, Controls, EffectRow, Formula, KindId, SkillId, Who};

use super::{
    Cause, Combat, Effect, Fighter, UnitRef, buffs, cause,
    effects::{duration_ms, run_group, run_then},
    evasion, flights,
    healing::{self, Heal},
    hit_lists, life, mana, projectiles, relations, resistance, respawn, stats, stealth, summons, unit_triggers,
};
use crate::{
    Actor, Body, Heading, Kind, Obstacle, Performed, Steering,
    actor::{Change, CooldownCut},
    gates, mind, movement, release_control,
    scripting::emit,
    take_control,
};

/// How long a taunt holds, if its row does not say.
const TAUNT_MS: u32 = 3000;

/// Runs a row's action once. Returns `dealt`, or 0 if it reached no unit.
pub(super) fn run(
    combat: &mut Combat,
    cause: &mut Cause,
    row: &EffectRow,
    effect: Effect,
    unit: Option<UnitRef>,
) -> u32 {
    match row.action {
        Action::Projectile { .. } => projectiles::shoot(combat, cause, row, effect),
        Action::Charge { .. } | Action::Dash { .. } | Action::Blink { .. } => flights::leap(combat, cause, row, effect),
        Action::Wall { length_cm, width_cm } | Action::Screen { length_cm, width_cm } => {
            raise_line(combat, cause, row, effect, length_cm, width_cm)
        }
        Action::Summon { unit: kind } => (0..row.count).for_each(|_| summons::summon(combat, cause, row, effect, kind)),
        Action::Open { ref gate } | Action::Close { ref gate } => {
            // A group can run in any space, and most have no such gate.
            if gates::set_gate(combat.world, gate, matches!(row.action, Action::Open { .. })).is_ok() {
                finish_at_place(combat, cause, row, effect);
            }
        }
        Action::Custom { .. } if cause.target.is_none() && row.who == Who::Target => {
            emit_custom_action(combat, cause, row, None);
            finish_at_place(combat, cause, row, effect);
        }
        Action::Run if cause.target.is_none() && row.who == Who::Target => {
            run_then(combat, cause, row.then, None, cause.place_cm);
        }
        _ => {
            if let Some(unit) = unit.filter(|&unit| relations::can_affect(combat, cause, row, unit))
                && !evasion::evades(combat, cause, row, unit)
                && affect(combat, cause, row, effect, unit)
            {
                return cause.dealt;
            }
        }
    }
    0
}

fn finish_at_place(combat: &mut Combat, cause: &Cause, row: &EffectRow, effect: Effect) {
    combat.tell(cause.source.caster, cause.place_cm, Effect { place_cm: Some(cause.place_cm), ..effect });
    run_then(combat, cause, row.then, None, cause.place_cm);
}

/// Does a row's action to a unit, and runs its `then`. Returns false if the unit is immune.
fn affect(combat: &mut Combat, cause: &mut Cause, row: &EffectRow, effect: Effect, unit: UnitRef) -> bool {
    let is_dispel = matches!(row.action, Action::Dispel { .. });
    let share = if is_dispel { 1.0 } else { resistance::share_taken(combat, unit, &row.tags.resistances) };
    if share == 0.0 || provokes(&row.action) {
        life::provoke(combat, cause, unit, 1);
    }
    let amount = row.action.amount().filter(|_| !matches!(row.action, Action::Custom { .. }));
    let amount = amount.map(|formula: &Formula| (stats::amount(combat, formula, cause) * share).round() as i64);
    if row.who != Who::Caster {
        hit_lists::add(combat, cause.hit_list, unit.id);
    }
    if share == 0.0 {
        return false;
    }
    if let Some(effect) = apply(combat, cause, row, Effect { target: Some(unit.id), ..effect }, unit, (amount, share)) {
        if row.area.is_none() && !matches!(row.action, Action::Damage { .. } | Action::Heal { .. } | Action::Run) {
            combat.tell(unit.id, unit.at_cm, effect);
        }
        run_then(combat, cause, row.then, Some(unit.id), unit.at_cm);
    }
    true
}

/// Whether an action counts as an attack on an enemy, without bringing threat of its own.
fn provokes(action: &Action) -> bool {
    use Action::{Consume, Damage, Heal, Mount, Possess, Revive, Run, Threat, Use};
    !matches!(
        action,
        Damage { .. } | Heal { .. } | Possess | Mount | Revive { .. } | Threat { .. } | Use | Consume | Run
    )
}

/// Returns the event to send, if the row's `then` is to run now. `share` is what resistances have left.
fn apply(
    combat: &mut Combat,
    cause: &mut Cause,
    row: &EffectRow,
    mut effect: Effect,
    unit: UnitRef,
    (amount, share): (Option<i64>, f64),
) -> Option<Effect> {
    let given = amount.map(|amount| amount.clamp(0, u32::MAX.into()) as u32);
    let points = given.unwrap_or(0);
    match row.action {
        Action::Damage { .. } => cause.dealt = life::damage(combat, cause, effect.table_group(), unit, points),
        Action::Kill => life::kill(combat, cause, effect.table_group(), unit),
        Action::Heal { .. } => {
            let heal = Heal { source: cause.source, group: effect.table_group(), unit: unit.id, points };
            healing::heal_by_row(combat, heal, effect.row);
        }
        Action::Mana { resource, .. } => _ = mana::add(combat, unit, resource, points.into()),
        Action::DrainMana { resource, .. } => cause.dealt = mana::add(combat, unit, resource, -i64::from(points)),
        Action::Buff { buff } => effect.duration_ms = buffs::give(combat, cause, unit, buff, share)?.duration_ms,
        Action::Dispel { buff } => buffs::dispel(combat, cause, unit, buff, &row.tags),
        Action::Interrupt => interrupt(combat, unit),
        Action::Cooldown { skill, .. } => cut_cooldown(combat, cause, unit, skill, given),
        Action::Threat { .. } if combat.is_enemy(cause.source, unit) => {
            mind::change_threat(combat.world, unit.entity, evasion::attacker_of(combat, cause.source), amount?);
        }
        Action::Taunt { .. } if combat.is_enemy(cause.source, unit) => {
            let written_ms = Some(duration_ms(combat, cause, row)).filter(|&ms| ms > 0).unwrap_or(TAUNT_MS);
            let duration_ms = *effect.duration_ms.insert((f64::from(written_ms) * share) as u32);
            let until = combat.clock.tick + combat.clock.ticks_in(duration_ms);
            mind::taunt(combat.world, unit.entity, evasion::attacker_of(combat, cause.source), points, until);
        }
        Action::Consume => combat.fighter(unit).is_consumed = true,
        Action::Run => {}
        Action::Use => unit_triggers::on_use(combat, unit, cause.source.caster),
        Action::Custom { .. } => emit_custom_action(combat, cause, row, Some(unit)),
        Action::Possess | Action::Mount => effect.duration_ms = steer(combat, cause, row, unit)?.duration_ms,
        Action::Teleport { unit: beacon } => {
            let to_cm = teleport(combat, cause, unit, beacon)?;
            if row.area.is_none() {
                combat.tell(unit.id, unit.at_cm, Effect { end_cm: Some(to_cm), ..effect });
            }
            // The unit has not moved yet, because its player has to hear of it first.
            let there = cause::follow_up(combat, *cause, Some(unit.id), to_cm);
            let origin_cm = if unit.id == cause.source.caster { to_cm } else { there.origin_cm };
            run_group(combat, Cause { origin_cm, ..there }, row.then?);
            return None;
        }
        Action::Revive { .. } => {
            respawn::revive(combat, cause, row, effect, unit, given);
            return None;
        }
        Action::Knockback { .. } | Action::Pull { .. } => {
            flights::push_or_pull(combat, cause, row, effect, unit, share);
            return None;
        }
        _ => return None,
    }
    Some(effect)
}

/// An effect that has begun, and lasts for a time or for ever.
pub(super) struct Lasting {
    pub duration_ms: Option<u32>,
}

fn steer(combat: &mut Combat, cause: &Cause, row: &EffectRow, unit: UnitRef) -> Option<Lasting> {
    let steering = Steering { unit: unit.id, is_carried: row.action == Action::Mount };
    let duration_ms = Some(duration_ms(combat, cause, row)).filter(|&ms| ms > 0);
    let until = duration_ms.map(|ms| combat.clock.tick + combat.clock.ticks_in(ms));
    let is_hostile = !steering.is_carried && combat.is_enemy(cause.source, unit);
    if !take_control(combat.world, cause.source.caster, steering, until) {
        return None;
    }
    if is_hostile {
        mind::note_possession(combat.world, unit.entity, cause.source.caster);
    }
    Some(Lasting { duration_ms })
}

/// Cooldowns are on the unit's own timeline, so the change is announced.
fn cut_cooldown(combat: &mut Combat, cause: &Cause, unit: UnitRef, skill: Option<SkillId>, by_ms: Option<u32>) {
    let steps = by_ms.and_then(|ms| combat.clock.ticks_in(ms).try_into().ok()).unwrap_or(u32::MAX);
    let except = cause.source.skill;
    let cut = skill.map_or(CooldownCut::OfAll { except, steps }, |skill| CooldownCut::Of { skill, steps });
    combat.announce(unit, Change::Cooldown(cut), None);
}

/// Moves the caster to the place, or another unit to the caster, or either to a summon. Returns where to.
fn teleport(combat: &mut Combat, cause: &Cause, unit: UnitRef, beacon: Option<KindId>) -> Option<glam::IVec2> {
    if combat.controls(unit).has_any(Controls::UNSTOPPABLE) && combat.is_enemy(cause.source, unit) {
        return None;
    }
    let wanted_cm = match beacon {
        Some(kind) => {
            let summons = combat.world.get::<Fighter>(combat.entity(cause.source.credit)?)?.summons();
            let is_beacon = |summon: &UnitRef| combat.world.get(summon.entity) == Some(&Kind(kind));
            summons.filter_map(|summon| combat.living(summon)).filter(is_beacon).last()?.at_cm
        }
        None if unit.id == cause.source.caster => cause.place_cm,
        None => cause.origin_cm,
    };
    // Other bodies are left to the landing, because they may be about to move too, as in a swap.
    let body = *combat.world.get::<Body>(unit.entity)?;
    let to_cm = movement::free_place(combat.world, wanted_cm, body, false)?;
    if combat.world.get::<Steering>(unit.entity).is_some_and(|steering| steering.is_carried) {
        release_control(combat.world, unit.id);
    }
    combat.announce(unit, Change::Place(to_cm), None);
    Some(to_cm)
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
    if combat.world.get::<Actor>(unit.entity).is_some_and(|actor| actor.cast().is_some()) {
        combat.announce(unit, Change::Interrupt, None);
    }
}

/// Raises a wall or a screen, centred on the place and across the aim.
fn raise_line(combat: &mut Combat, cause: &Cause, row: &EffectRow, effect: Effect, length_cm: u32, width_cm: u32) {
    let &Cause { place_cm, heading, .. } = cause;
    // The length includes the round ends.
    let half_cm = (heading.direction().perp() * f64::from(length_cm.saturating_sub(width_cm)) / 2.0).as_ivec2();
    let line = Obstacle { from_cm: place_cm - half_cm, to_cm: place_cm + half_cm, radius_cm: width_cm as i32 / 2 };
    let duration_ms = duration_ms(combat, cause, row);
    let area = Some(Area::Line { length_cm, width_cm });
    let effect = Effect { area, duration_ms: Some(duration_ms), ..effect };
    if matches!(row.action, Action::Screen { .. }) {
        projectiles::screens::raise(combat, cause, line, duration_ms);
        // A screen is no unit, so clients are sent it as they are any area: from one end, along its length.
        let along = heading.turned(1 << (Heading::BITS - 2));
        let start_cm = along.ahead(place_cm, -f64::from(length_cm) / 2.0);
        stealth::send_event(
            combat,
            [None; 2],
            place_cm,
            Effect { place_cm: Some(start_cm), heading: Some(along), ..effect },
        );
    } else if let Ok(wall) = movement::raise(combat.world, line, combat.clock.tick, Some(duration_ms)) {
        combat.tell(
            wall,
            place_cm,
            Effect { target: Some(wall), place_cm: Some(place_cm), heading: Some(heading), ..effect },
        );
    } else {
        return;
    }
    run_then(combat, cause, row.then, None, place_cm);
}
