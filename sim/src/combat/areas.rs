//! Who is in an area. A body counts if any of it is inside, and no wall is between it and where the area starts.

use glam::{DVec2, IVec2};
use smallvec::SmallVec;
use tickwright_data::{Action, Area, EffectRow, Origin};

use super::{Cause, Combat, UNIT_CHECKS_PER_EFFECT, UnitRef, cause::ShotOrigin, hit_lists, life, relations};
use crate::{
    Body, Health, Parts, Stage, UnitId,
    movement::{Barriers, Bodies, Trail},
};

/// The assumed top speed of a unit since the caster saw it. It only widens the search; the hit test is exact.
const REWIND_SPEED_CM_PER_S: u64 = 1500;

/// Calls `each` with the living units near a place, or else the dead ones, and where the caster saw them.
pub(super) fn for_each_near(
    combat: &mut Combat,
    (at_cm, reach_cm): (IVec2, i32),
    cause: &Cause,
    wants_dead: bool,
    mut each: impl FnMut(&Combat, UnitRef, IVec2, Body),
) {
    let rewind_ms = combat.clock.ms_in(cause.rewind_quarters.into()) / crate::QUARTERS_PER_TICK;
    let bodies = combat.world.part::<Bodies>();
    let mut unit_checks = 0;
    bodies.units_near(at_cm, reach_cm + (REWIND_SPEED_CM_PER_S * rewind_ms / 1000) as i32, |id, entity| {
        unit_checks += 1;
        let found = combat.world.entity(entity);
        if found.get::<Health>().is_some_and(|health| (health.0 == 0) == wants_dead)
            && let Some(trail) = found.get::<Trail>()
        {
            let (at_cm, body) = bodies.of(entity);
            let seen_cm = trail.seen_cm(at_cm, cause.origin_cm, combat.clock.tick, cause.rewind_quarters);
            each(combat, UnitRef { id, entity, at_cm }, seen_cm, body);
        }
    });
    combat.tick_budget = combat.tick_budget.saturating_sub(unit_checks / UNIT_CHECKS_PER_EFFECT);
    // At most half is charged, so that a cause can still hit some units in any crowd.
    combat.cause_budget -= (unit_checks / UNIT_CHECKS_PER_EFFECT).min(combat.cause_budget / 2);
}

/// The centre of a row's circle, or the start of its cone or line.
pub(super) fn start_cm(cause: &Cause, row: &EffectRow) -> IVec2 {
    if row.is_area_at_place() { cause.place_cm } else { cause.origin_cm }
}

/// The units that a row takes from its area, nearest first.
pub(super) fn units_in(
    combat: &mut Combat,
    area: Area,
    cause: &Cause,
    row: &EffectRow,
) -> impl Iterator<Item = UnitId> + use<> {
    let start_cm = start_cm(cause, row);
    let reach_cm = match area {
        Area::Circle { radius_cm } | Area::Cone { radius_cm, .. } => radius_cm,
        Area::Line { length_cm, width_cm } => length_cm + width_cm / 2,
    };
    // A projectile never flies at the unit that it starts from, so that unit must not use up `max_targets`.
    let spared = match (&row.action, cause.shot_origin) {
        (Action::Projectile { .. }, ShotOrigin::Impact(spared)) if row.from != Some(Origin::Caster) => spared,
        _ => None,
    };
    let wants_dead = row.action.is_for_dead();
    let forward = cause.heading.direction();
    let mut found = SmallVec::<[(i64, UnitId, IVec2); 16]>::new();
    for_each_near(combat, (start_cm, reach_cm as i32), cause, wants_dead, |combat, unit, seen_cm, body| {
        let offset_cm = (seen_cm - start_cm).as_dvec2();
        let ahead_and_aside_cm = DVec2::new(forward.dot(offset_cm), forward.perp_dot(offset_cm).abs());
        if gap_cm(area, ahead_and_aside_cm) <= body.radius_cm.into()
            && Some(unit.id) != spared
            && (!wants_dead || life::is_usable_corpse(combat, unit))
            && relations::is_found_by(combat, cause.source, row.who, unit)
            && !hit_lists::skips(combat, cause, row, unit.id)
        {
            found.push((offset_cm.length_squared() as i64, unit.id, seen_cm));
        }
    });
    found.sort_unstable_by_key(|&(distance, unit, _)| (distance, unit));
    found.truncate(combat.cause_budget as usize);
    let walls = combat.world.resource::<Stage>().terrain.walls();
    let barriers = combat.world.part::<Barriers>().standing(combat.clock.tick);
    let in_sight = found.into_iter().filter(|&(.., at_cm)| walls.is_in_sight(start_cm, at_cm, &barriers));
    let taken = in_sight.take(row.max_targets.map_or(usize::MAX, |most| most as usize));
    taken.map(|(_, unit, _)| unit).collect::<SmallVec<[UnitId; 16]>>().into_iter()
}

/// How far outside an area a point is. The area points along +x, and the point is on its +y side.
fn gap_cm(area: Area, point_cm: DVec2) -> f64 {
    match area {
        Area::Circle { radius_cm } => point_cm.length() - f64::from(radius_cm),
        Area::Line { length_cm, width_cm } => {
            point_cm.distance(point_cm.clamp(DVec2::ZERO, DVec2::new(length_cm.into(), f64::from(width_cm) / 2.0)))
        }
        Area::Cone { radius_cm, degrees } => {
            let (sin, cos) = libm::sincos(f64::from(degrees).to_radians() / 2.0);
            let edge = DVec2::new(cos, sin);
            if point_cm.x >= point_cm.length() * cos {
                point_cm.length() - f64::from(radius_cm)
            } else {
                point_cm.distance(edge * edge.dot(point_cm).clamp(0.0, radius_cm.into()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_to_the_nearest_edge() {
        let gap = |area, x, y| gap_cm(area, DVec2::new(x, y)).max(0.0).round();
        let cone = Area::Cone { radius_cm: 300, degrees: 90 };
        let wide = Area::Cone { radius_cm: 300, degrees: 270 };
        assert_eq!([gap(cone, 200.0, 190.0), gap(cone, 350.0, 0.0), gap(cone, 0.0, 200.0)], [0.0, 50.0, 141.0]);
        assert_eq!([gap(cone, -80.0, 0.0), gap(wide, -100.0, 110.0), gap(wide, -200.0, 0.0)], [80.0, 0.0, 141.0]);
        let line = Area::Line { length_cm: 500, width_cm: 100 };
        assert_eq!([gap(line, 250.0, 50.0), gap(line, 530.0, 90.0), gap(line, -20.0, 0.0)], [0.0, 50.0, 20.0]);
    }
}
