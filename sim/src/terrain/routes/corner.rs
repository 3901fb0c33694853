//! The places where a route may bend.
//!
//! A body that hugs the tip of a wall moves on an arc. Routes follow a polygon round that arc instead: one corner
//! for each quarter turn, or more where something else stands too close for that.

use glam::{DVec2, IVec2};

use super::clearance::Clearance;

/// An arc is not split once its corner is this near to it, as a share of its radius or in centimetres.
const BULGE_SHARE_MIN: f64 = 0.01;
const BULGE_CM_MIN: f64 = 0.5;
/// Rounding to whole centimetres moves a point by less than this.
const ROUNDING_CM: f64 = 0.75;

/// Part of a circle round the tip of a wall or the end of a barrier.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub pivot_cm: IVec2,
    pub radius_cm: i32,
    /// The directions from the pivot to the arc's ends, the second at most half a turn on from the first.
    pub normals: [DVec2; 2],
}

impl Bend {
    /// The arc round a point from which faces leave in the directions `spokes`, if they leave a tip to go round.
    pub fn round_tip(pivot_cm: IVec2, radius_cm: i32, spokes: &[IVec2]) -> Option<Self> {
        let turn = |a: IVec2, b: IVec2| a.as_i64vec2().perp_dot(b.as_i64vec2());
        let first = spokes.iter().copied().reduce(|a, b| if turn(a, b) < 0 { b } else { a })?;
        let last = spokes.iter().copied().reduce(|a, b| if turn(a, b) > 0 { b } else { a })?;
        let follows = |a: IVec2, b: IVec2| turn(a, b) > 0 || turn(a, b) == 0 && a.signum() == b.signum();
        let is_tip = spokes.iter().all(|&spoke| follows(first, spoke) && follows(spoke, last));
        is_tip.then(|| {
            let normals = [last.perp(), -first.perp()].map(|normal| normal.as_dvec2().normalize());
            Self { pivot_cm, radius_cm, normals }
        })
    }

    /// Adds the corners that lead round as much of the arc as has room.
    pub fn add_corners(self, clearance: Clearance, corners: &mut Vec<Corner>) {
        let [first, last] = self.normals;
        // A little over a quarter turn still makes do with one corner.
        if first.dot(last) > -0.1 {
            let radius_cm = f64::from(self.radius_cm);
            let outwards = (first + last) / (1.0 + first.dot(last));
            // Square corners need no rounding, so a body fits a corridor of just its own width.
            let is_square = self.normals.iter().all(|normal| normal.element_product() == 0.0);
            let out_cm = radius_cm + if is_square { 0.0 } else { ROUNDING_CM };
            let place = |direction: DVec2| self.pivot_cm + (direction * out_cm).round().as_ivec2();
            let at_cm = place(outwards);
            let has_room = clearance.has_room(at_cm);
            let is_fine = (outwards.length() - 1.0) * radius_cm <= BULGE_CM_MIN.max(BULGE_SHARE_MIN * radius_cm);
            if has_room && (is_fine || self.normals.iter().all(|&normal| clearance.is_clear(at_cm, place(normal)))) {
                return corners.push(Corner { at_cm, bend: self });
            } else if is_fine {
                return;
            }
        }
        let middle = (first - last).perp().normalize();
        for normals in [[first, middle], [middle, last]] {
            Self { normals, ..self }.add_corners(clearance, corners);
        }
    }
}

/// A place to turn, where the tangents at the ends of an arc meet.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub at_cm: IVec2,
    pub bend: Bend,
}

impl Corner {
    /// Whether a shortest route might go from here to `other_cm`: only if that leg grazes the obstacle.
    #[inline]
    pub fn leads_to(&self, other_cm: IVec2) -> bool {
        let leg_cm = (other_cm - self.at_cm).as_dvec2();
        let [a, b] = self.bend.normals.map(|normal| normal.dot(leg_cm));
        let slack_cm = 4.0 * ROUNDING_CM;
        // Close by, the other place may be inside the polygon, where no tangent leads.
        let close_cm = 1.5 * f64::from(self.bend.radius_cm) + slack_cm;
        a.min(b) <= slack_cm && a.max(b) >= -slack_cm || leg_cm.length_squared() <= close_cm * close_cm
    }
}
