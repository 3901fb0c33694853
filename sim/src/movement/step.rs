//! The one rule of movement, which the server runs and the client predicts with.
//!
//! It uses integers, and of floating point only the operations that IEEE 754 defines exactly, so every machine
//! gets the same bits.

use glam::{DVec2, IVec2};
use smallvec::SmallVec;

use super::obstacle::GRAZE;
use crate::{Body, FINE_PER_CM, Heading, Obstacle, Position, Solids, Speed, Walk, Walls};

/// The contacts that a move may have: enough to slide along one surface, meet a second and settle in the corner.
const SLIDE: usize = 3;
/// The first contact ends the move.
const STOP: usize = 1;
/// Rounding moves a body by under this much.
const ROUNDING_CM: i32 = 3;
/// Further from its goal than this, a unit does not look for a claim on it.
const CLAIM_SIGHT_CM: f64 = 500.0;

/// All that a step needs to know about a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motion {
    /// Where it is.
    pub position: Position,
    /// The way that it tried to go in its last step.
    pub heading: Option<Heading>,
    /// How fast it walks.
    pub speed: Speed,
    /// How large it is.
    pub body: Body,
}

/// Takes one step. A body that starts clear of `walls` and `others` ends clear of them, and passes through none.
#[inline]
pub fn step(motion: Motion, walk: Walk, tick_hz: u32, walls: &Walls, others: &(impl Solids + ?Sized)) -> Motion {
    match walk {
        Walk::Stay => Motion { heading: None, ..motion },
        Walk::Along(heading) => {
            let position =
                glide(motion.position, heading.stride_fine(motion.speed, tick_hz), motion.body, walls, others);
            Motion { position, heading: Some(heading), ..motion }
        }
        Walk::To(goal_cm) => {
            let to_goal = |from: Position| goal_cm.as_dvec2() * f64::from(FINE_PER_CM) - from.fine().as_dvec2();
            let left_fine = to_goal(motion.position);
            let Some(heading) = steer(motion.heading, left_fine) else { return Motion { heading: None, ..motion } };
            let stride_fine = heading.stride_fine(motion.speed, tick_hz);
            let arrives = left_fine.length_squared() <= stride_fine.as_dvec2().length_squared();
            let by_fine = if arrives { left_fine.as_ivec2() } else { stride_fine };
            let mut claims = SmallVec::<[Obstacle; 2]>::new();
            if left_fine.length() <= CLAIM_SIGHT_CM * f64::from(FINE_PER_CM) {
                others.claims(goal_cm, motion.body, |claim| claims.push(claim));
                // A unit that is also within touching distance of the goal ignores the claim.
                claims.retain(|claim| !claim.overlaps(motion.position.cm(), motion.body));
            }
            let position = glide(motion.position, by_fine, motion.body, walls, &(others, &claims[..]));
            // A step must bring the unit closer, so a unit that cannot reach its goal stops instead of jittering.
            if to_goal(position).length_squared() < left_fine.length_squared() {
                Motion { position, heading: Some(heading), ..motion }
            } else {
                Motion { heading: None, ..motion }
            }
        }
    }
}

/// Keeps the current heading while it is nearly right. Flipping between two adjacent headings would be resent every
/// tick.
fn steer(present: Option<Heading>, to_goal: DVec2) -> Option<Heading> {
    let nearly_right = |heading: &Heading| {
        let direction = heading.direction();
        direction.perp_dot(to_goal).abs() < direction.dot(to_goal) * Heading::RADIANS_APART
    };
    present.filter(nearly_right).or_else(|| Heading::of(to_goal))
}

/// Goes straight for a place, and stops at the first thing in the way.
pub(crate) fn travel(
    from_cm: IVec2,
    to_cm: IVec2,
    body: Body,
    walls: &Walls,
    others: &(impl Solids + ?Sized),
) -> IVec2 {
    advance(Position::at(from_cm), (to_cm - from_cm) * FINE_PER_CM, body, STOP, walls, others).cm()
}

/// Makes any move, sliding along what is in the way.
#[inline]
pub(crate) fn glide(
    from: Position,
    by_fine: IVec2,
    body: Body,
    walls: &Walls,
    others: &(impl Solids + ?Sized),
) -> Position {
    advance(from, by_fine, body, SLIDE, walls, others)
}

#[inline]
fn advance(
    from: Position,
    stride_fine: IVec2,
    body: Body,
    contacts_max: usize,
    walls: &Walls,
    others: &(impl Solids + ?Sized),
) -> Position {
    let move_fine = from.carry_fine() + stride_fine;
    let reach_cm = i32::from(body.radius_cm) + move_fine.abs().element_sum() / FINE_PER_CM + ROUNDING_CM;
    let mut obstacles = SmallVec::<[Obstacle; 16]>::new();
    walls.near(from.cm(), reach_cm, |wall| obstacles.push(wall));
    others.near(from.cm(), reach_cm, |other| obstacles.push(other));
    if obstacles.is_empty() {
        return Position::rounded(from.cm(), move_fine);
    }
    // Server and client find neighbours in different orders, and must break ties alike.
    obstacles.sort_unstable_by_key(|it| (it.from_cm.to_array(), it.to_cm.to_array()));
    let path_cm =
        slide(from.cm().as_dvec2(), move_fine.as_dvec2() / f64::from(FINE_PER_CM), body, contacts_max, &obstacles);
    // The tip of a narrow wedge may hold no whole centimetre; an earlier corner of the path will.
    let settled = path_cm.iter().rev().find_map(|&end_cm| settle(from.cm(), end_cm, body, &obstacles));
    settled.unwrap_or(Position::at(from.cm()))
}

/// The corners of the path that a body takes, giving up at each contact the part of its move that goes inwards.
fn slide(
    mut at_cm: DVec2,
    move_cm: DVec2,
    body: Body,
    contacts_max: usize,
    obstacles: &[Obstacle],
) -> SmallVec<[DVec2; 4]> {
    let mut path_cm = SmallVec::new();
    let mut left_cm = move_cm;
    let mut last_normal = DVec2::ZERO;
    for _ in 0..contacts_max {
        let contacts = obstacles.iter().filter_map(|obstacle| obstacle.sweep(at_cm, left_cm, body));
        let Some(contact) = contacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction)) else {
            path_cm.push(at_cm + left_cm);
            break;
        };
        at_cm += left_cm * contact.fraction;
        path_cm.push(at_cm);
        left_cm = (left_cm * (1.0 - contact.fraction)).reject_from_normalized(contact.normal);
        let is_cornered = left_cm.dot(last_normal) < -GRAZE || left_cm.dot(move_cm) <= GRAZE;
        if is_cornered {
            break;
        }
        last_normal = contact.normal;
    }
    path_cm
}

/// Rounds `end_cm` to the nearest whole centimetre that overlaps nothing.
fn settle(from_cm: IVec2, end_cm: DVec2, body: Body, obstacles: &[Obstacle]) -> Option<Position> {
    let offset_fine = (end_cm - from_cm.as_dvec2()) * f64::from(FINE_PER_CM);
    let nearest = Position::rounded(from_cm, (offset_fine + offset_fine.signum() * 0.5).as_ivec2());
    // A client's guess at a neighbour can overlap it from the start. It may then leave, but go no deeper.
    let gap = |obstacle: &Obstacle, at_cm: IVec2| obstacle.offset_of(at_cm.as_dvec2()).length_squared();
    let is_allowed = |position: &Position| {
        obstacles.iter().all(|it| {
            !it.overlaps(position.cm(), body)
                || it.overlaps(from_cm, body) && gap(it, position.cm()) >= gap(it, from_cm)
        })
    };
    if is_allowed(&nearest) {
        return Some(nearest);
    }
    let neighbours = (0..9).map(|index| nearest.nudged(IVec2::new(index % 3 - 1, index / 3 - 1)));
    neighbours.filter(is_allowed).min_by_key(|position| position.carry_fine().length_squared())
}
