//! The flight of a projectile that does not home: out along a line and, if it returns, back to its caster.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Missile,
    path::{NO_BARRIERS, Path, SHOT_BODY},
};
use crate::{
    Body, Heading, Obstacle, Parts, Solids, Stage, UnitId,
    combat::{
        Cause, Combat, Effect, Impact, areas, effects,
        hit_lists::{self, HitList},
        relations,
        scheduler::{self, DelayedEffect, Scheduler},
        stealth,
    },
    movement::{Barriers, travel},
};

/// Shots are numbered up to this, and then from 0 again.
const NUMBERS: u16 = 1 << 14;

/// One leg of a projectile's flight. It starts at its cause's origin.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::combat) struct Shot {
    missile: Missile,
    number: u16,
    at_cm: IVec2,
    /// The end of its range, the first wall of the map, or its caster if it is returning.
    end_cm: IVec2,
    flown_ticks: u32,
    ticks: u32,
    is_returning: bool,
    /// The unit that it starts from. It cannot hit that unit or its caster.
    spared: Option<UnitId>,
    pierces_left: u16,
    /// The units that it has passed through.
    pub pierced: Option<HitList>,
}

/// Starts the outward leg, and returns its event.
pub(super) fn launch(combat: &mut Combat, cause: &Cause, missile: Missile, path: Path) -> Effect {
    let end_cm = path.end_cm(&missile, combat.world.resource::<Stage>().terrain.walls());
    let effect = start_leg(combat, cause, missile, (end_cm, false), path.spared);
    Effect { heading: Some(path.heading), end_cm: Some(end_cm), ..effect }
}

pub(super) fn new_number(combat: &mut Combat) -> u16 {
    let scheduler = combat.world.part_mut::<Scheduler>();
    scheduler.last_shot = (scheduler.last_shot + 1) % NUMBERS;
    scheduler.last_shot
}

fn start_leg(
    combat: &mut Combat,
    cause: &Cause,
    missile: Missile,
    (end_cm, is_returning): (IVec2, bool),
    spared: Option<UnitId>,
) -> Effect {
    let (number, at_cm) = (new_number(combat), cause.origin_cm);
    let ticks = missile.flight_ticks(at_cm, end_cm, combat.clock) as u32;
    let pierces_left = missile.shape.pierce;
    let pierced = (pierces_left > 0).then(|| hit_lists::begin(combat));
    let shot =
        Shot { missile, number, at_cm, end_cm, flown_ticks: 0, ticks, is_returning, spared, pierces_left, pierced };
    scheduler::defer(combat, combat.clock.tick + 1, *cause, DelayedEffect::Shot(shot));
    Effect { shot: Some(number), ..missile.effect(cause.source.caster, at_cm, end_cm, combat.clock) }
}

pub(in crate::combat) fn advance(combat: &mut Combat, cause: Cause, mut shot: Shot) {
    if let Some(caster) = shot.is_returning.then(|| combat.present(cause.source.caster)).flatten() {
        shot.end_cm = caster.at_cm;
    }
    shot.flown_ticks += 1;
    let flown_cm = (shot.end_cm - cause.origin_cm).as_dvec2() * f64::from(shot.flown_ticks) / f64::from(shot.ticks);
    let unhindered_cm = cause.origin_cm + flown_cm.as_ivec2();
    let to_cm = stop_at_obstacle(combat, &shot, unhindered_cm);
    let screened_cm = super::screens::stop_cm(combat, &cause, shot.at_cm, to_cm);
    let to_cm = screened_cm.unwrap_or(to_cm);

    for (victim, met_cm) in units_met(combat, &cause, &shot, to_cm) {
        // The hit was tested at the victim's rewound position, but `then` runs at its current one.
        let Some(victim) = combat.living(victim) else { continue };
        let is_reflected = super::reflects(combat, &cause, victim);
        let is_stopped = is_reflected || shot.pierces_left == 0;
        if is_stopped {
            stealth::send_event(
                combat,
                [Some(victim.id), None],
                cause.origin_cm,
                Impact { shot: shot.number, at_cm: met_cm },
            );
        }
        if is_reflected {
            return super::reflect(combat, &cause, shot.missile, victim, false);
        }
        let hit = relations::reachable(combat, &cause, Some(victim.id));
        hit.into_iter().for_each(|victim| super::hit(combat, &cause, shot.missile, victim));
        if is_stopped {
            return finish(combat, &cause, &shot, met_cm, Some(victim.id), hit.is_some());
        }
        shot.pierces_left -= 1;
        hit_lists::add(combat, shot.pierced, victim.id);
    }
    if to_cm != unhindered_cm || screened_cm.is_some() {
        stealth::send_event(combat, [None; 2], cause.origin_cm, Impact { shot: shot.number, at_cm: to_cm });
    } else if shot.flown_ticks < shot.ticks {
        return scheduler::defer(
            combat,
            combat.clock.tick + 1,
            cause,
            DelayedEffect::Shot(Shot { at_cm: to_cm, ..shot }),
        );
    }
    if screened_cm.is_none() {
        finish(combat, &cause, &shot, to_cm, None, false);
    }
}

/// Ends a leg. The projectile turns back, or else runs its `then` without a target, unless it has just run it on one.
fn finish(combat: &mut Combat, cause: &Cause, shot: &Shot, at_cm: IVec2, stopped_by: Option<UnitId>, has_hit: bool) {
    let turns_back = shot.missile.shape.returns && !shot.is_returning;
    if let Some(caster) = turns_back.then(|| combat.present(cause.source.caster)).flatten() {
        let heading = Heading::between(at_cm, caster.at_cm).unwrap_or(cause.heading.reversed());
        let back = Cause { origin_cm: at_cm, heading, ..*cause };
        let effect = start_leg(combat, &back, shot.missile, (caster.at_cm, true), stopped_by);
        stealth::send_event(combat, [Some(caster.id), stopped_by], at_cm, Effect { target: Some(caster.id), ..effect });
    } else if !has_hit {
        effects::run_then(combat, cause, shot.missile.then, None, at_cm);
    }
}

/// The outward leg was cut to the map's walls at launch, so only barriers can stop it.
fn stop_at_obstacle(combat: &Combat, shot: &Shot, to_cm: IVec2) -> IVec2 {
    let barriers = combat.world.part::<Barriers>().standing(combat.clock.tick);
    let walls = || combat.world.resource::<Stage>().terrain.walls();
    let is_blocked = barriers.is_between(shot.at_cm, to_cm)
        || shot.is_returning && !walls().is_in_sight(shot.at_cm, to_cm, NO_BARRIERS);
    if is_blocked { travel(shot.at_cm, to_cm, SHOT_BODY, walls(), &barriers) } else { to_cm }
}

/// The units that the projectile meets on its way to a place, in order, and where it meets each.
fn units_met(combat: &mut Combat, cause: &Cause, shot: &Shot, to_cm: IVec2) -> SmallVec<[(UnitId, IVec2); 2]> {
    let Missile { who, shape, is_once, .. } = shot.missile;
    let own_body = shape.width_cm.map_or(SHOT_BODY, |width_cm| Body { radius_cm: width_cm / 2 });
    let from_cm = shot.at_cm;
    let (start_cm, move_cm) = (from_cm.as_dvec2(), (to_cm - from_cm).as_dvec2());
    let reach_cm = (to_cm - from_cm).abs().max_element() / 2 + i32::from(own_body.radius_cm) + 1;
    let mut met = SmallVec::<[(f64, UnitId, IVec2); 2]>::new();
    areas::for_each_near(combat, ((from_cm + to_cm) / 2, reach_cm), cause, false, |combat, unit, seen_cm, body| {
        let body = Obstacle::body(seen_cm, body);
        // A unit that has walked into the projectile since the last tick is hit at once.
        let inside = body.overlaps(from_cm, own_body).then_some(0.0);
        if let Some(fraction) = inside.or_else(|| Some(body.sweep(start_cm, move_cm, own_body)?.fraction))
            && ![Some(cause.source.caster), shot.spared].contains(&Some(unit.id))
            && relations::is_found_by(combat, cause.source, who, unit)
            && !hit_lists::contains(combat, shot.pierced, unit.id)
            && !hit_lists::contains(combat, cause.hit_list.filter(|_| is_once), unit.id)
        {
            met.push((fraction, unit.id, seen_cm));
        }
    });
    met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let met =
        met.into_iter().map(|(fraction, unit, seen_cm)| (unit, (start_cm + move_cm * fraction).as_ivec2(), seen_cm));
    // A wide projectile reaches past a thin wall beside it.
    let is_in_sight = |&(_, met_cm, seen_cm): &(UnitId, IVec2, IVec2)| {
        let barriers = combat.world.part::<Barriers>().standing(combat.clock.tick);
        combat.world.resource::<Stage>().terrain.walls().is_in_sight(met_cm, seen_cm, &barriers)
    };
    met.filter(|it| shape.width_cm.is_none() || is_in_sight(it)).map(|(unit, met_cm, _)| (unit, met_cm)).collect()
}
