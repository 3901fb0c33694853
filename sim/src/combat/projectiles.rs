//! A projectile is an event and a timer, not an entity. A homing one has its flight time fixed at launch. An aimed
//! one is swept along its line, tick by tick, and so passes through nothing.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{EffectRow, GroupId, Who};

use super::{
    Cause, Combat, Effect, Impact, areas,
    cause::{self, ShotOrigin},
    effects,
    scheduler::{self, DelayedEffect, Scheduler},
    stealth,
};
use crate::{
    Body, Heading, Obstacle, Solids, Stage, UnitId,
    movement::{Barriers, travel},
};

const SHOT_BODY: Body = Body { radius_cm: 5 };
/// How far an aimed projectile flies if its row has no distance and it has no skill with a range, as in a buff.
const DEFAULT_DISTANCE_CM: u32 = 2000;
const NO_BARRIERS: &[Obstacle] = &[];

/// An aimed projectile in flight.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Shot {
    number: u16,
    /// To the end of its range, or to the first wall of the map.
    end_cm: IVec2,
    flown_ticks: u32,
    ticks: u32,
    who: Who,
    /// The unit that it starts from. It cannot hit that unit or its caster.
    spared: Option<UnitId>,
    then: Option<GroupId>,
}

/// Where a projectile starts, and where it is going.
struct Path {
    from_cm: IVec2,
    heading: Heading,
    homes_on: Option<UnitId>,
    spared: Option<UnitId>,
}

pub(super) fn shoot(
    combat: &mut Combat,
    cause: &Cause,
    row: &EffectRow,
    effect: Effect,
    speed: u32,
    distance_cm: Option<u32>,
) {
    let Path { from_cm, heading, homes_on, spared } = path_of(combat, cause, row);
    let cause = &Cause { origin_cm: from_cm, heading, shot_origin: ShotOrigin::Impact(None), ..*cause };
    let ticks_to = |to_cm: IVec2| combat.clock.ticks_to_cover(from_cm.as_dvec2().distance(to_cm.as_dvec2()), speed);
    let effect = Effect { place_cm: Some(from_cm), ..effect };
    let (ticks, effect) = if let Some(target) = homes_on {
        let Some(target) = combat.living(target).filter(|_| Some(target) != spared) else { return };
        let ticks = ticks_to(target.at_cm);
        if let Some(then) = row.then {
            scheduler::defer(combat, combat.clock.tick + ticks, *cause, DelayedEffect::Arrival { then });
        }
        (ticks, Effect { target: Some(target.id), ..effect })
    } else {
        let walls = combat.world.resource::<Stage>().terrain.walls();
        let range_cm = if cause.range_cm > 0 { cause.range_cm } else { DEFAULT_DISTANCE_CM };
        let range_end_cm = heading.ahead(from_cm, distance_cm.unwrap_or(range_cm).into());
        let end_cm = travel(from_cm, range_end_cm, SHOT_BODY, walls, NO_BARRIERS);
        let ticks = ticks_to(end_cm);
        let scheduler = combat.world.resource_mut::<Scheduler>().into_inner();
        scheduler.last_shot = (scheduler.last_shot + 1) % (1 << 14);
        let number = scheduler.last_shot;
        let who = if row.who == Who::Target { Who::Enemies } else { row.who };
        let shot = Shot { number, end_cm, flown_ticks: 0, ticks: ticks as u32, who, spared, then: row.then };
        scheduler::defer(combat, combat.clock.tick + 1, *cause, DelayedEffect::Shot(shot));
        (ticks, Effect { heading: Some(heading), end_cm: Some(end_cm), shot: Some(number), ..effect })
    };
    let duration_ms = Some(combat.clock.ms_in(ticks) as u32);
    let launcher = spared.unwrap_or(cause.source.caster);
    stealth::send_event(combat, [Some(launcher), effect.target], from_cm, Effect { duration_ms, ..effect });
}

fn path_of(combat: &Combat, cause: &Cause, row: &EffectRow) -> Path {
    let aimed = Path { from_cm: cause.origin_cm, heading: cause.heading, homes_on: None, spared: None };
    let is_on_caster = cause.target == Some(cause.source.caster);
    match cause.shot_origin {
        ShotOrigin::Impact(spared) => {
            let onward = Path { from_cm: cause.place_cm, spared, ..aimed };
            if row.area.is_some() { homing(combat, onward, cause.target) } else { onward }
        }
        _ if row.area.is_some() => homing(combat, aimed, cause.target),
        ShotOrigin::Bearer(bearer) if row.who != Who::Target || is_on_caster => {
            let heading = combat.present(bearer).map_or(cause.heading, |bearer| combat.facing(bearer).into());
            Path { from_cm: cause.place_cm, heading, homes_on: None, spared: Some(bearer) }
        }
        _ if cause.aim.map_or(!is_on_caster, |aim| aim.is_at_unit()) => Path { homes_on: cause.target, ..aimed },
        _ => aimed,
    }
}

/// Turns a path to a target, so that what follows the impact points the way that the projectile came.
fn homing(combat: &Combat, path: Path, target: Option<UnitId>) -> Path {
    let target_cm = target.and_then(|target| combat.present(target)).map_or(path.from_cm, |target| target.at_cm);
    Path { heading: Heading::between(path.from_cm, target_cm).unwrap_or(path.heading), homes_on: target, ..path }
}

/// Runs a homing projectile's `then`, unless its target has died or left.
pub(super) fn arrive(combat: &mut Combat, cause: Cause, then: GroupId) {
    if let Some(target) = effects::reachable(combat, &cause, cause.target) {
        effects::run_group(combat, cause::follow_up(combat, cause, Some(target.id), target.at_cm), then);
    }
}

pub(super) fn advance(combat: &mut Combat, cause: Cause, shot: Shot) {
    let line_cm = (shot.end_cm - cause.origin_cm).as_dvec2();
    let place_after = |ticks: u32| cause.origin_cm + (line_cm * f64::from(ticks) / f64::from(shot.ticks)).as_ivec2();
    let from_cm = place_after(shot.flown_ticks);
    let unhindered_cm = place_after(shot.flown_ticks + 1);
    let to_cm = stop_at_barrier(combat, from_cm, unhindered_cm);
    let victim = first_unit_hit(combat, &cause, &shot, from_cm, to_cm);

    let is_cut_short = victim.is_some() || to_cm != unhindered_cm;
    if !is_cut_short && shot.flown_ticks + 1 < shot.ticks {
        let shot = Shot { flown_ticks: shot.flown_ticks + 1, ..shot };
        return scheduler::defer(combat, combat.clock.tick + 1, cause, DelayedEffect::Shot(shot));
    }
    let impact_cm = victim.map_or(to_cm, |(_, at_cm)| at_cm);
    if is_cut_short {
        let impact = Impact { shot: shot.number, at_cm: impact_cm };
        stealth::send_event(combat, [victim.map(|(unit, _)| unit), None], cause.origin_cm, impact);
    }
    // The hit was tested at the victim's rewound position, but `then` runs at its current one.
    let victim = effects::reachable(combat, &cause, victim.map(|(unit, _)| unit));
    effects::run_then(combat, &cause, shot.then, victim.map(|it| it.id), victim.map_or(impact_cm, |it| it.at_cm));
}

fn stop_at_barrier(combat: &Combat, from_cm: IVec2, to_cm: IVec2) -> IVec2 {
    let barriers = combat.world.resource::<Barriers>().standing(combat.clock.tick);
    if barriers.is_between(from_cm, to_cm) {
        travel(from_cm, to_cm, SHOT_BODY, combat.world.resource::<Stage>().terrain.walls(), &barriers)
    } else {
        to_cm
    }
}

fn first_unit_hit(
    combat: &mut Combat,
    cause: &Cause,
    shot: &Shot,
    from_cm: IVec2,
    to_cm: IVec2,
) -> Option<(UnitId, IVec2)> {
    let start_cm = from_cm.as_dvec2();
    let move_cm = (to_cm - from_cm).as_dvec2();
    let reach_cm = (to_cm - from_cm).abs().max_element() / 2 + i32::from(SHOT_BODY.radius_cm) + 1;
    let mut first: Option<(f64, UnitId)> = None;
    areas::for_each_near(combat, ((from_cm + to_cm) / 2, reach_cm), cause, shot.who, |unit, at_cm, body| {
        let body = Obstacle::body(at_cm, body);
        // A unit that has walked into the projectile since the last tick is hit at once.
        let inside = body.overlaps(from_cm, SHOT_BODY).then_some(0.0);
        let met = inside.or_else(|| body.sweep(start_cm, move_cm, SHOT_BODY).map(|contact| contact.fraction));
        let met =
            met.filter(|_| unit != cause.source.caster && Some(unit) != shot.spared).map(|fraction| (fraction, unit));
        if met.is_some() && (first.is_none() || met < first) {
            first = met;
        }
    });
    first.map(|(fraction, unit)| (unit, (start_cm + move_cm * fraction).as_ivec2()))
}
