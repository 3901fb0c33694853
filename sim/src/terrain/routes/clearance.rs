//! Where a body fits, and which straight legs it can walk. Touching is allowed, as it is in a step.

use glam::{DVec2, IVec2};

use crate::{
    Body, Obstacle, Solids, Walls,
    terrain::{Operation, Work},
};

/// An end of a route is moved by at most this many radii, which reaches out of a wedge of 30 degrees...
const SHIFT_RADII_MAX: i32 = 4;
/// ...and by up to this much more if it is in a barrier, which it may have to leave by an end.
const SHIFT_IN_BARRIER_CM_MAX: i32 = 2_000;
/// The directions in which a place that fits is sought, in each quarter of the compass.
const DIRECTIONS_PER_QUARTER: i32 = 8;

/// One body among walls and barriers.
#[derive(Clone, Copy)]
pub(super) struct Clearance<'a> {
    pub walls: &'a Walls,
    pub barriers: &'a [Obstacle],
    pub body: Body,
    pub work: &'a Work,
}

impl Clearance<'_> {
    pub fn radius_cm(&self) -> i32 {
        self.body.radius_cm.into()
    }

    pub fn has_room(&self, at_cm: IVec2) -> bool {
        self.work.add(Operation::TraceLeg, 1);
        self.work.add(Operation::TestObstacle, self.barriers.len());
        self.barriers.has_room(at_cm, self.body) && !self.walls.overlap(at_cm, self.body, self.work)
    }

    pub fn is_clear(&self, from_cm: IVec2, to_cm: IVec2) -> bool {
        self.clears_barriers(from_cm, to_cm) && self.clears_walls(from_cm, to_cm)
    }

    pub fn clears_walls(&self, from_cm: IVec2, to_cm: IVec2) -> bool {
        let leg = Leg::new(from_cm, to_cm, self.body);
        self.work.add(Operation::TraceLeg, 1);
        !self.walls.any_along(from_cm, to_cm, self.radius_cm(), |wall| {
            self.work.add(Operation::TestObstacle, 1);
            leg.meets(&wall)
        })
    }

    #[inline]
    pub fn clears_barriers(&self, from_cm: IVec2, to_cm: IVec2) -> bool {
        self.barriers.is_empty() || self.barriers_met(from_cm, to_cm).next().is_none()
    }

    /// The indexes of the barriers in the way.
    pub fn barriers_met(&self, from_cm: IVec2, to_cm: IVec2) -> impl Iterator<Item = usize> {
        let leg = Leg::new(from_cm, to_cm, self.body);
        self.work.add(Operation::TestObstacle, self.barriers.len());
        self.barriers.iter().enumerate().filter(move |(_, barrier)| leg.meets(barrier)).map(|(index, _)| index)
    }

    /// The nearest place with room that the body can walk to from where it stands.
    pub fn way_out(&self, from_cm: IVec2) -> Option<IVec2> {
        self.nearest_room(from_cm, |to_cm| self.is_clear(from_cm, to_cm))
    }

    /// The nearest place with room that is on the same side of every wall and barrier.
    pub fn room_beside(&self, wanted_cm: IVec2) -> Option<IVec2> {
        let thin = Clearance { body: Body { radius_cm: 1 }, ..*self };
        self.nearest_room(wanted_cm, |to_cm| thin.is_clear(wanted_cm, to_cm) && !self.is_on_wall(wanted_cm))
    }

    /// A point on a face is on neither side of it.
    fn is_on_wall(&self, at_cm: IVec2) -> bool {
        self.walls.any_along(at_cm, at_cm, 0, |wall| wall.may_be_within(at_cm, 0) && side_of(&wall, at_cm) == 0)
    }

    fn nearest_room(&self, centre_cm: IVec2, is_allowed: impl Fn(IVec2) -> bool) -> Option<IVec2> {
        if self.has_room(centre_cm) {
            return Some(centre_cm);
        }
        let holding = self.barriers.iter().filter(|it| it.overlaps(centre_cm, self.body));
        let in_barrier_cm = holding.map(|it| it.radius_cm + (it.to_cm - it.from_cm).abs().element_sum()).max();
        let reach_cm = SHIFT_RADII_MAX * self.radius_cm() + in_barrier_cm.unwrap_or(0).min(SHIFT_IN_BARRIER_CM_MAX);
        let mut nearby = Vec::new();
        (self.walls, self.barriers).near(centre_cm, reach_cm + self.radius_cm(), |obstacle| nearby.push(obstacle));
        // How far the body is inside whatever it is deepest in, and the way out of that.
        let overlap = |at_cm: IVec2| {
            self.work.add(Operation::TestObstacle, nearby.len() + 2);
            let overlaps = nearby.iter().filter(|it| it.overlaps(at_cm, self.body)).map(|it| {
                let offset_cm = it.offset_of(at_cm.as_dvec2());
                (f64::from(it.radius_cm + self.radius_cm()) - offset_cm.length(), offset_cm)
            });
            overlaps.max_by(|a, b| a.0.total_cmp(&b.0))
        };

        let (least_cm, outwards) = overlap(centre_cm)?;
        let outwards = outwards.normalize_or(DVec2::X);
        let mut best = None;
        let mut best_cm = f64::from(reach_cm);
        for direction in [outwards, outwards.perp(), -outwards.perp()].into_iter().chain(compass()) {
            let mut shift_cm = least_cm;
            while shift_cm < best_cm && !self.work.is_exhausted() {
                let at_cm = centre_cm + (direction * shift_cm).round().as_ivec2();
                match overlap(at_cm) {
                    // No place nearer than that depth can be free.
                    Some((depth_cm, _)) => shift_cm += depth_cm.max(1.0),
                    None if is_allowed(at_cm) => (best, best_cm) = (Some(at_cm), shift_cm),
                    None => break,
                }
            }
        }
        best
    }
}

/// Directions all round, among them the axes and the diagonals.
fn compass() -> impl Iterator<Item = DVec2> {
    (0..DIRECTIONS_PER_QUARTER).flat_map(|step| {
        let direction = IVec2::new(DIRECTIONS_PER_QUARTER - step, step).as_dvec2().normalize();
        [direction, direction.perp(), -direction, -direction.perp()]
    })
}

/// The ground that a body covers on a straight walk.
pub(super) struct Leg {
    swept: Obstacle,
    body: Body,
    length_cm: f64,
}

impl Leg {
    pub fn new(from_cm: IVec2, to_cm: IVec2, body: Body) -> Self {
        Self { swept: Obstacle::wall([from_cm, to_cm]), body, length_cm: (to_cm - from_cm).as_dvec2().length() }
    }

    /// Whether the obstacle stops the walk. One that the body starts in does so only if the body goes deeper.
    #[inline]
    pub fn meets(&self, obstacle: &Obstacle) -> bool {
        let aside = [obstacle.from_cm, obstacle.to_cm].map(|end_cm| side_of(&self.swept, end_cm));
        let apart_cm = obstacle.radius_cm + i32::from(self.body.radius_cm);
        let far = (f64::from(apart_cm) * self.length_cm) as i64;
        aside[0].min(aside[1]) <= far && aside[0].max(aside[1]) >= -far && self.meets_nearby(obstacle, aside)
    }

    fn meets_nearby(&self, obstacle: &Obstacle, aside: [i64; 2]) -> bool {
        let Obstacle { from_cm, to_cm, .. } = self.swept;
        if obstacle.overlaps(from_cm, self.body) {
            return obstacle.offset_of(from_cm.as_dvec2()).dot((to_cm - from_cm).as_dvec2()) < 0.0;
        }
        let are_opposite = |[a, b]: [i64; 2]| a.signum() * b.signum() < 0;
        let swept = Obstacle { radius_cm: obstacle.radius_cm, ..self.swept };
        are_opposite(aside) && are_opposite([from_cm, to_cm].map(|end_cm| side_of(obstacle, end_cm)))
            || obstacle.overlaps(to_cm, self.body)
            || swept.overlaps(obstacle.from_cm, self.body)
            || swept.overlaps(obstacle.to_cm, self.body)
    }
}

/// The signed distance of a point from a segment's line, times the segment's length.
#[inline]
fn side_of(segment: &Obstacle, point_cm: IVec2) -> i64 {
    (segment.to_cm - segment.from_cm).as_i64vec2().perp_dot((point_cm - segment.from_cm).as_i64vec2())
}
