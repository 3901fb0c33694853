//! Who is in an area. A body counts if any of it is inside, and no wall is between it and where the area starts.

use glam::{DVec2, IVec2};
use smallvec::SmallVec;
use tickwright_data::{Area, Who};

use super::{Cause, Combat, LOOKS_PER_EFFECT};
use crate::{
    Body, Health, Side, Stage, UnitId,
    movement::{Barriers, Bodies, Trail},
};

/// How fast a unit is taken to have gone, at most, since a caster saw it. It bounds the search, not the judgement.
const REWIND_SPEED_CM_PER_S: u64 = 1500;

impl Combat<'_> {
    /// Calls `each` with the living units that `who` allows near a place, where the caster saw them.
    pub(super) fn look_around(
        &mut self,
        (at_cm, reach_cm): (IVec2, i32),
        cause: &Cause,
        who: Who,
        mut each: impl FnMut(UnitId, IVec2, Body),
    ) {
        let rewind_ms = self.clock.ms_in(cause.rewind_quarters.into()) / crate::QUARTERS_PER_TICK;
        let (bodies, mut looks) = (self.world.resource::<Bodies>(), 0);
        bodies.units_near(at_cm, reach_cm + (REWIND_SPEED_CM_PER_S * rewind_ms / 1000) as i32, |unit, entity| {
            looks += 1;
            let found = self.world.entity(entity);
            let is_ally = || Side::of_entity(found) == Some(cause.source.side);
            if found.get::<Health>().is_some_and(|health| health.0 > 0)
                && (who == Who::All || (who == Who::Allies) == is_ally())
                && let Some(trail) = found.get::<Trail>()
            {
                let (now_cm, body) = bodies.of(entity);
                each(unit, trail.seen_cm(now_cm, cause.origin_cm, self.clock.tick, cause.rewind_quarters), body);
            }
        });
        self.tick_fuel = self.tick_fuel.saturating_sub(looks / LOOKS_PER_EFFECT);
        // However many stand there, a cause can still act on some of them.
        self.cause_fuel -= (looks / LOOKS_PER_EFFECT).min(self.cause_fuel / 2);
    }

    /// The nearest first.
    pub(super) fn units_in(&mut self, area: Area, cause: &Cause, who: Who) -> impl Iterator<Item = UnitId> + use<> {
        let (start_cm, reach_cm) = match area {
            Area::Circle { radius_cm } => (cause.place_cm, radius_cm),
            Area::Cone { radius_cm, .. } => (cause.origin_cm, radius_cm),
            Area::Line { length_cm, width_cm } => (cause.origin_cm, length_cm + width_cm / 2),
        };
        let forward = cause.heading.direction();
        let mut found = SmallVec::<[(i64, UnitId, IVec2); 16]>::new();
        self.look_around((start_cm, reach_cm as i32), cause, who, |unit, at_cm, body| {
            let offset_cm = (at_cm - start_cm).as_dvec2();
            let ahead_and_aside_cm = DVec2::new(forward.dot(offset_cm), forward.perp_dot(offset_cm).abs());
            if gap_cm(area, ahead_and_aside_cm) <= body.radius_cm.into() {
                found.push((offset_cm.length_squared() as i64, unit, at_cm));
            }
        });
        found.sort_unstable_by_key(|&(distance, unit, _)| (distance, unit));
        found.truncate(self.cause_fuel as usize);
        let walls = self.world.resource::<Stage>().terrain.walls();
        let barriers = self.world.resource::<Barriers>().standing(self.clock.tick);
        found.retain(|&mut (.., at_cm)| walls.is_in_sight(start_cm, at_cm, &barriers));
        found.into_iter().map(|(_, unit, _)| unit)
    }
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
        let (cone, wide) = (Area::Cone { radius_cm: 300, degrees: 90 }, Area::Cone { radius_cm: 300, degrees: 270 });
        assert_eq!([gap(cone, 200.0, 190.0), gap(cone, 350.0, 0.0), gap(cone, 0.0, 200.0)], [0.0, 50.0, 141.0]);
        assert_eq!([gap(cone, -80.0, 0.0), gap(wide, -100.0, 110.0), gap(wide, -200.0, 0.0)], [80.0, 0.0, 141.0]);
        let line = Area::Line { length_cm: 500, width_cm: 100 };
        assert_eq!([gap(line, 250.0, 50.0), gap(line, 530.0, 90.0), gap(line, -20.0, 0.0)], [0.0, 50.0, 20.0]);
    }
}
