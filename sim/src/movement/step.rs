//! The one rule of movement, which the server runs and the client predicts with.
//!
//! It uses integers, and of floating point only the operations that IEEE 754 defines exactly, so every machine
//! gets the same bits.

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    obstacle::GRAZE,
    rounding::{Rounding, whole_cm},
};
use crate::{Body, Clock, FINE_PER_CM, Heading, Obstacle, Position, Solids, Speed, Tick, Walk, Walls};

/// The contacts that a move may have: enough to slide along one surface, meet a second and settle in the corner.
const SLIDE: usize = 3;
/// The first contact ends the move.
const STOP: usize = 1;
/// Rounding moves a body by under this much.
const ROUNDING_CM: i32 = 3;
/// A slide that gains this much on its goal is taken, even if rounding loses it again.
const PROGRESS_CM_MIN: f64 = 0.25;
/// Further from its goal than this, a unit does not look for a claim on it.
const CLAIM_SIGHT_CM: f64 = 500.0;
/// A unit that passes another body lets its heading be up to 25 degrees wrong.
const COURSE_COSINE_MIN: f64 = 0.906;

/// All that a step needs to know about a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

impl Motion {
    /// A body that covers all that the unit could touch in two steps.
    #[inline]
    pub(crate) fn reach(&self, tick_hz: u32) -> Body {
        let two_steps_cm = 2 * u32::from(self.speed.cm_per_s) / tick_hz;
        Body { radius_cm: self.body.radius_cm + two_steps_cm as u16 + ROUNDING_CM as u16 }
    }
}

/// Takes the step numbered `clock.tick`. A body that starts clear of `walls` and `others` ends clear of them, and passes
/// through none.
#[inline]
pub fn step(motion: Motion, walk: Walk, clock: Clock, walls: &Walls, others: &(impl Solids + ?Sized)) -> Motion {
    match walk {
        Walk::Stay => Motion { heading: None, ..motion },
        Walk::Along(heading) => {
            let stride_fine = heading.stride_fine(motion.speed, clock.hz);
            let to_cm = advance(motion.position.cm(), (stride_fine, clock.tick), motion.body, SLIDE, walls, others).cm;
            Motion { position: Position::at(to_cm), heading: Some(heading), ..motion }
        }
        Walk::To(goal_cm) => step_towards(motion, goal_cm, clock, walls, others),
    }
}

#[inline(never)]
fn step_towards(
    motion: Motion,
    goal_cm: IVec2,
    clock: Clock,
    walls: &Walls,
    others: &(impl Solids + ?Sized),
) -> Motion {
    let from_cm = motion.position.cm();
    let to_goal_cm = |at_cm: IVec2| goal_cm.as_dvec2() - at_cm.as_dvec2();
    let left_cm = to_goal_cm(from_cm);
    let Some(heading) = steer(motion.heading, left_cm) else { return Motion { heading: None, ..motion } };
    let holds = |heading| holds_course(&motion, heading, left_cm, clock, others);
    let heading = motion.heading.filter(|&it| it != heading && holds(it)).unwrap_or(heading);
    let left_fine = left_cm * f64::from(FINE_PER_CM);
    let stride_fine = heading.stride_fine(motion.speed, clock.hz);
    let arrives = left_fine.length_squared() <= stride_fine.as_dvec2().length_squared();
    let by_fine = if arrives { left_fine.as_ivec2() } else { stride_fine };
    let mut claims = SmallVec::<[Obstacle; 2]>::new();
    if left_cm.length() <= CLAIM_SIGHT_CM {
        others.claims(goal_cm, motion.body, |claim| claims.push(claim));
        // A unit that is also within touching distance of the goal ignores the claim.
        claims.retain(|claim| !claim.overlaps(from_cm, motion.body));
    }
    // A unit that is stuck tries the same step each time, or lucky rounding would let it creep.
    let step = if motion.heading.is_some() { clock.tick } else { 1 };
    let end = advance(from_cm, (by_fine, step), motion.body, SLIDE, walls, &(others, &claims[..]));
    // A step must bring the unit closer, so a unit that cannot reach its goal stops instead of jittering.
    let is_taken = to_goal_cm(end.cm).length_squared() < left_cm.length_squared()
        || end.cm != from_cm && end.exact_cm.distance(goal_cm.as_dvec2()) < left_cm.length() - PROGRESS_CM_MIN
        || !end.is_stopped && holds(heading);
    if is_taken {
        return Motion { position: Position::at(end.cm), heading: Some(heading), ..motion };
    }
    // A very slow unit has steps in which it covers no whole centimetre.
    let is_between_moves = by_fine != IVec2::ZERO && whole_cm(by_fine, step) == IVec2::ZERO;
    let is_unblocked = || (walls, others).has_room(heading.ahead(from_cm, 1.0), motion.body);
    Motion { heading: (is_between_moves && is_unblocked()).then_some(heading), ..motion }
}

/// Keeps the current heading while it is nearly right. Flipping between two adjacent headings would be resent every
/// tick.
fn steer(present: Option<Heading>, to_goal_cm: DVec2) -> Option<Heading> {
    let nearly_right = |heading: &Heading| {
        let direction = heading.direction();
        let ahead_cm = direction.dot(to_goal_cm);
        // Rounding moves a unit up to a centimetre aside.
        ahead_cm > 1.0 && direction.perp_dot(to_goal_cm).abs() < ahead_cm * Heading::RADIANS_APART + 1.0
    };
    present.filter(nearly_right).or_else(|| Heading::of(to_goal_cm))
}

/// Whether a unit keeps to a heading until it has passed another body, even if that leads it slightly wrong.
///
/// Others are not told of a goal that is far away. They predict the unit by its heading, so a turn would surprise them.
/// It holds on for a while after they are told, because that news takes time to reach them.
fn holds_course(
    motion: &Motion,
    heading: Heading,
    to_goal_cm: DVec2,
    clock: Clock,
    others: &(impl Solids + ?Sized),
) -> bool {
    let distance_cm = to_goal_cm.length();
    if distance_cm <= motion.goal_sight_cm() / 2.0
        || heading.direction().dot(to_goal_cm) < distance_cm * COURSE_COSINE_MIN
    {
        return false;
    }
    let reach = motion.reach(clock.hz);
    let (at_cm, mut is_passing) = (motion.position.cm(), false);
    others.near(at_cm, reach.radius_cm.into(), |it| is_passing |= it.from_cm == it.to_cm && it.overlaps(at_cm, reach));
    is_passing
}

/// Goes straight for a place, and stops at the first thing in the way.
pub(crate) fn travel(
    from_cm: IVec2,
    to_cm: IVec2,
    body: Body,
    walls: &Walls,
    others: &(impl Solids + ?Sized),
) -> IVec2 {
    advance(from_cm, ((to_cm - from_cm) * FINE_PER_CM, 0), body, STOP, walls, others).cm
}

/// Makes any move in a step, sliding along what is in the way.
pub(crate) fn glide(
    from_cm: IVec2,
    (by_fine, step): (IVec2, Tick),
    body: Body,
    walls: &Walls,
    others: &(impl Solids + ?Sized),
) -> IVec2 {
    advance(from_cm, (by_fine, step), body, SLIDE, walls, others).cm
}

/// Where a move ends, and where it would without rounding.
struct End {
    cm: IVec2,
    exact_cm: DVec2,
    /// A contact has left nothing of the move to slide with.
    is_stopped: bool,
}

#[inline]
fn advance(
    from_cm: IVec2,
    (stride_fine, step): (IVec2, Tick),
    body: Body,
    contacts_max: usize,
    walls: &Walls,
    others: &(impl Solids + ?Sized),
) -> End {
    let reach_cm = i32::from(body.radius_cm) + stride_fine.abs().element_sum() / FINE_PER_CM + ROUNDING_CM;
    let mut obstacles = SmallVec::<[Obstacle; 16]>::new();
    walls.near(from_cm, reach_cm, |wall| obstacles.push(wall));
    others.near(from_cm, reach_cm, |other| obstacles.push(other));
    if obstacles.is_empty() {
        let cm = from_cm + whole_cm(stride_fine, step);
        return End { cm, exact_cm: cm.as_dvec2(), is_stopped: false };
    }
    // Server and client find neighbours in different orders, and must break ties alike.
    obstacles.sort_unstable_by_key(|it| (it.from_cm.to_array(), it.to_cm.to_array()));
    let move_cm = stride_fine.as_dvec2() / f64::from(FINE_PER_CM);
    let (path_cm, is_stopped) = slide(from_cm.as_dvec2(), move_cm, body, contacts_max, &obstacles);
    // The tip of a narrow wedge may hold no whole centimetre; an earlier corner of the path will.
    let rounding = if is_stopped { Rounding::Nearest } else { Rounding::of_slide(stride_fine, step) };
    let settled = path_cm.iter().rev().find_map(|&exact_cm| {
        Some(End { cm: rounding.settle(from_cm, exact_cm, body, &obstacles)?, exact_cm, is_stopped })
    });
    settled.unwrap_or(End { cm: from_cm, exact_cm: from_cm.as_dvec2(), is_stopped: true })
}

/// The corners of the path that a body takes, giving up at each contact the part of its move that goes inwards.
/// Also says whether a contact has stopped it.
fn slide(
    mut at_cm: DVec2,
    move_cm: DVec2,
    body: Body,
    contacts_max: usize,
    obstacles: &[Obstacle],
) -> (SmallVec<[DVec2; 4]>, bool) {
    let mut path_cm = SmallVec::new();
    let mut left_cm = move_cm;
    let mut last_normal = DVec2::ZERO;
    for _ in 0..contacts_max {
        let contacts = obstacles.iter().filter_map(|obstacle| obstacle.sweep(at_cm, left_cm, body));
        let Some(contact) = contacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction)) else {
            path_cm.push(at_cm + left_cm);
            return (path_cm, false);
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
    (path_cm, true)
}
