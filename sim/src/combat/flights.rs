//! Effects that move a unit, and what follows when it lands.

use tickwright_data::{Action, AimKind, Controls, DISTANCE_CM_MAX, EffectRow, GroupId, Origin};

use super::{Cause, Combat, Effect, UnitRef, cause, effects, relations};
use crate::{
    Actor, Aim, FlightEnd, Heading,
    actor::{Change, Course, Launch, OWN_LEAP},
};

/// A new flight ends the previous one, so only a few groups ever wait for a landing.
const AFTER_LANDING_MAX: usize = 8;

/// Runs a charge, dash or blink. It is announced unless the caster's own step has already started it.
pub(super) fn leap(combat: &mut Combat, cause: &mut Cause, row: &EffectRow, effect: Effect) {
    let Some(caster) = combat.present(cause.source.caster) else { return };
    let is_charge = matches!(row.action, Action::Charge { .. });
    let target = cause.target.filter(|&target| is_charge && target != caster.id);
    let mut effect = Effect { target, place_cm: Some(cause.origin_cm), heading: Some(cause.heading), ..effect };
    let ticket = if cause.leapt_row == Some(effect.row) {
        let flight_end = combat.world.get::<Actor>(caster.entity).and_then(Actor::flight_end);
        let (end_cm, lands_at) = flight_end.unwrap_or((caster.at_cm, combat.clock.tick));
        effect.end_cm = Some(end_cm);
        effect.duration_ms = Some(combat.clock.ms_in((lands_at + 1).saturating_sub(combat.clock.tick)) as u32);
        cause.origin_cm = caster.at_cm;
        OWN_LEAP
    } else {
        let target = target.and_then(|target| combat.present(target));
        let aim = match target {
            Some(target) => Aim::Unit(target.id, target.at_cm),
            None if is_charge || cause.aim == Some(AimKind::Point) => Aim::Point(cause.place_cm),
            None => Aim::Direction(cause.heading),
        };
        let touching_cm = combat.radius_cm(caster) + target.map_or(0, |target| combat.radius_cm(target));
        let range_cm = if is_charge { DISTANCE_CM_MAX } else { cause.range_cm };
        let Some(launch) = Launch::leap(&row.action, aim, cause.heading, range_cm, touching_cm) else { return };
        announce_launch(combat, caster, launch)
    };
    combat.tell(caster.id, caster.at_cm, effect);
    await_landing(combat, caster, ticket, Cause { target, ..*cause }, row.then);
}

/// A knockback or a pull. `share` is what resistances leave of its distance.
pub(super) fn push_or_pull(
    combat: &mut Combat,
    cause: &Cause,
    row: &EffectRow,
    effect: Effect,
    unit: UnitRef,
    share: f64,
) {
    if combat.controls(unit).has_any(Controls::UNSTOPPABLE) {
        return;
    }
    let caster = combat.present(cause.source.caster);
    let caster_cm = caster.map_or(cause.origin_cm, |caster| caster.at_cm);
    let scaled = |distance_cm: u32| ((f64::from(distance_cm) * share) as u32).min(DISTANCE_CM_MAX);
    let (course, speed_cm_per_s, heading) = match row.action {
        Action::Knockback { speed_cm_per_s, distance_cm } => {
            let is_on_place =
                unit.at_cm.as_dvec2().distance(cause.place_cm.as_dvec2()) <= combat.radius_cm(unit).into();
            let from_cm = if is_on_place || row.from == Some(Origin::Caster) { caster_cm } else { cause.place_cm };
            let heading = Heading::between(from_cm, unit.at_cm);
            let course = Course::Along { heading: heading.unwrap_or(cause.heading), distance_cm: scaled(distance_cm) };
            (course, speed_cm_per_s, heading)
        }
        Action::Pull { speed_cm_per_s, distance_cm } => {
            let touching_cm = combat.radius_cm(unit) + caster.map_or(0, |caster| combat.radius_cm(caster)) + 1;
            let (place_cm, short_cm) =
                if row.from == Some(Origin::Place) { (cause.place_cm, 0) } else { (caster_cm, touching_cm) };
            let distance_cm = distance_cm.map_or(DISTANCE_CM_MAX, scaled);
            (
                Course::Towards { place_cm, short_cm, distance_cm },
                speed_cm_per_s,
                Heading::between(unit.at_cm, place_cm),
            )
        }
        _ => return,
    };
    let ticket = announce_launch(
        combat,
        unit,
        Launch { course, speed_cm_per_s: Some(speed_cm_per_s), is_forced: true, ticket: 0 },
    );
    if row.area.is_none() {
        combat.tell(unit.id, unit.at_cm, Effect { heading, ..effect });
    }
    await_landing(combat, unit, ticket, Cause { target: Some(unit.id), ..*cause }, row.then);
}

pub(super) fn land(combat: &mut Combat, unit: UnitRef, ticket: u32, end: FlightEnd) {
    let after_landing = &mut combat.fighter(unit).into_inner().after_landing;
    let Some(found) = after_landing.iter().position(|waiting| waiting.0 == ticket) else { return };
    let (_, cause, then) = after_landing.remove(found);
    let target = relations::reachable(combat, &cause, cause.target);
    if end != FlightEnd::Void {
        let cause = Cause { has_hit_wall: end == FlightEnd::HitWall, ..cause };
        effects::trigger(combat, cause::follow_up(combat, cause, target.map(|target| target.id), unit.at_cm), then);
    }
}

/// Announces a flight and returns its new ticket.
fn announce_launch(combat: &mut Combat, unit: UnitRef, launch: Launch) -> u32 {
    let ticket = combat.fighter(unit).new_key();
    combat.announce(unit, Change::Launch(Launch { ticket, ..launch }), None);
    ticket
}

pub(super) fn await_landing(combat: &mut Combat, unit: UnitRef, ticket: u32, cause: Cause, then: Option<GroupId>) {
    let after_landing = &mut combat.fighter(unit).into_inner().after_landing;
    after_landing.retain(|waiting| waiting.0 != ticket);
    after_landing.extend(then.map(|then| (ticket, cause, then)));
    after_landing.drain(..after_landing.len().saturating_sub(AFTER_LANDING_MAX));
}
