//! The one shape that blocks a body. A wall is a capsule with no radius, and another body one with no length.

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};
use tickwright_data::Bounds;

use crate::Body;

/// An approach slower than this is rounding noise in a slide along the surface.
pub(super) const GRAZE: f64 = 1e-6;

/// Everything within a radius of a line segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obstacle {
    /// One end.
    pub from_cm: IVec2,
    /// The other end.
    pub to_cm: IVec2,
    /// Half the thickness.
    pub radius_cm: i32,
}

/// A source of obstacles.
pub trait Solids {
    /// Calls `each`, in any order, with every obstacle whose surface is within `reach_cm`, and perhaps some others.
    fn near(&self, at_cm: IVec2, reach_cm: i32, each: impl FnMut(Obstacle));

    /// Calls `each`, in any order, with the bodies that have claimed a goal ahead of `rival`, as if they stood on it.
    fn claims(&self, _goal_cm: IVec2, _rival: Body, _each: impl FnMut(Obstacle)) {}

    /// Whether a body could stand here. Touching is allowed.
    fn has_room(&self, at_cm: IVec2, body: Body) -> bool {
        let mut room = true;
        self.near(at_cm, body.radius_cm.into(), |obstacle| room &= !obstacle.overlaps(at_cm, body));
        room
    }

    /// Whether any of them is between two places. One that holds the first place is not.
    fn is_between(&self, from_cm: IVec2, to_cm: IVec2) -> bool {
        const POINT: Body = Body { radius_cm: 0 };
        let line_cm = to_cm - from_cm;
        let mut is_between = false;
        self.near(from_cm + line_cm / 2, line_cm.abs().max_element() / 2 + 1, |it| {
            is_between |=
                !it.overlaps(from_cm, POINT) && it.sweep(from_cm.as_dvec2(), line_cm.as_dvec2(), POINT).is_some();
        });
        is_between
    }
}

impl Solids for [Obstacle] {
    fn near(&self, at_cm: IVec2, reach_cm: i32, each: impl FnMut(Obstacle)) {
        self.iter().copied().filter(|obstacle| obstacle.may_be_within(at_cm, reach_cm)).for_each(each);
    }
}

impl<A: Solids + ?Sized, B: Solids + ?Sized> Solids for (&A, &B) {
    #[inline]
    fn near(&self, at_cm: IVec2, reach_cm: i32, mut each: impl FnMut(Obstacle)) {
        self.0.near(at_cm, reach_cm, &mut each);
        self.1.near(at_cm, reach_cm, each);
    }

    fn claims(&self, goal_cm: IVec2, rival: Body, mut each: impl FnMut(Obstacle)) {
        self.0.claims(goal_cm, rival, &mut each);
        self.1.claims(goal_cm, rival, each);
    }
}

impl<S: Solids + ?Sized> Solids for Option<&S> {
    #[inline]
    fn near(&self, at_cm: IVec2, reach_cm: i32, each: impl FnMut(Obstacle)) {
        if let Some(solids) = self {
            solids.near(at_cm, reach_cm, each);
        }
    }

    fn claims(&self, goal_cm: IVec2, rival: Body, each: impl FnMut(Obstacle)) {
        if let Some(solids) = self {
            solids.claims(goal_cm, rival, each);
        }
    }
}

/// Where a moving body first touches an obstacle.
pub(crate) struct Contact {
    /// How much of the move comes before it.
    pub fraction: f64,
    /// Points out of the obstacle, with length one.
    pub normal: DVec2,
}

impl Obstacle {
    /// A body standing at a place.
    pub fn body(at_cm: IVec2, body: Body) -> Self {
        Self { from_cm: at_cm, to_cm: at_cm, radius_cm: body.radius_cm.into() }
    }

    /// A wall's face.
    pub fn wall([from_cm, to_cm]: [IVec2; 2]) -> Self {
        Self { from_cm, to_cm, radius_cm: 0 }
    }

    /// The largest one that a rectangle holds.
    pub(crate) fn within(bounds: Bounds) -> Self {
        let radius_cm = bounds.size_cm().min_element() / 2;
        Self { from_cm: bounds.min_cm + radius_cm, to_cm: bounds.max_cm - radius_cm, radius_cm }
    }

    /// Whether a body at `at_cm` is inside the obstacle. Whole numbers make the answer exact.
    pub fn overlaps(&self, at_cm: IVec2, body: Body) -> bool {
        let apart_squared = i64::from(self.radius_cm + i32::from(body.radius_cm)).pow(2);
        let line = (self.to_cm - self.from_cm).as_i64vec2();
        let offset = (at_cm - self.from_cm).as_i64vec2();
        let along = line.dot(offset);
        if along <= 0 {
            offset.length_squared() < apart_squared
        } else if along >= line.length_squared() {
            (offset - line).length_squared() < apart_squared
        } else {
            i128::from(line.perp_dot(offset)).pow(2) < i128::from(apart_squared) * i128::from(line.length_squared())
        }
    }

    /// A quick test by bounding box.
    #[inline]
    pub(crate) fn may_be_within(&self, at_cm: IVec2, reach_cm: i32) -> bool {
        let nearest = at_cm.max(self.from_cm.min(self.to_cm)).min(self.from_cm.max(self.to_cm));
        (at_cm - nearest).abs().max_element() <= reach_cm + self.radius_cm
    }

    /// The vector to `point_cm` from the nearest point of the segment.
    pub(crate) fn offset_of(&self, point_cm: DVec2) -> DVec2 {
        let offset = point_cm - self.from_cm.as_dvec2();
        if self.from_cm == self.to_cm {
            return offset;
        }
        let line = (self.to_cm - self.from_cm).as_dvec2();
        offset - line * (offset.dot(line) / line.length_squared()).clamp(0.0, 1.0)
    }

    /// The first contact of a body that moves from `start_cm` by `move_cm`, however far that is.
    pub(crate) fn sweep(&self, start_cm: DVec2, move_cm: DVec2, body: Body) -> Option<Contact> {
        let apart_cm = f64::from(self.radius_cm) + f64::from(body.radius_cm);
        let offset = self.offset_of(start_cm);
        // The shape is convex, so a body that is not closing on it now never will.
        if offset.dot(move_cm) > -GRAZE {
            return None;
        }
        if offset.length_squared() <= apart_cm * apart_cm + GRAZE {
            return Some(Contact { fraction: 0.0, normal: offset.normalize() });
        }
        let against_end = |end_cm: IVec2| sweep_disc(start_cm - end_cm.as_dvec2(), move_cm, apart_cm);
        if self.from_cm == self.to_cm {
            return against_end(self.from_cm);
        }

        let line = (self.to_cm - self.from_cm).as_dvec2();
        let offset = start_cm - self.from_cm.as_dvec2();
        let normal = line.perp().normalize() * line.perp_dot(offset).signum();
        let gap_cm = offset.dot(normal) - apart_cm;
        let closing_cm = -move_cm.dot(normal);
        if gap_cm > closing_cm.max(0.0) {
            return None;
        }
        // Where it reaches the side's line, or already stands, says whether the side or an end is met.
        let fraction = if gap_cm > 0.0 { gap_cm / closing_cm } else { 0.0 };
        match (offset + move_cm * fraction).dot(line) {
            along if along < 0.0 => against_end(self.from_cm),
            along if along > line.length_squared() => against_end(self.to_cm),
            _ => Some(Contact { fraction, normal }),
        }
    }
}

/// The contact of a point that starts at `offset_cm` from a disc's centre.
fn sweep_disc(offset_cm: DVec2, move_cm: DVec2, radius_cm: f64) -> Option<Contact> {
    let closing = -offset_cm.dot(move_cm);
    let length_squared = move_cm.length_squared();
    let discriminant = closing * closing - length_squared * (offset_cm.length_squared() - radius_cm * radius_cm);
    if closing <= 0.0 || discriminant <= 0.0 {
        return None;
    }
    let fraction = ((closing - discriminant.sqrt()) / length_squared).max(0.0);
    (fraction <= 1.0).then(|| Contact { fraction, normal: (offset_cm + move_cm * fraction).normalize() })
}
