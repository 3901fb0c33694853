//! Walking to a goal: straight if possible, by a route round walls if not, and sideways round other bodies.

use std::borrow::Cow;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::Thinker;
use crate::{Gait, Heading, Obstacle, Stage, Tick, Walk};

/// A route is kept while its goal has moved by less than this, or by less than a fifth of the distance.
const GOAL_SLACK_CM: f64 = 100.0;
/// After a failed search, a monster waits this long before the next.
const NO_ROUTE_MS: u32 = 1000;
/// How far off a heading may be before the monster turns: 15 degrees in the open, and 1 towards a corner.
const OPEN_SLACK_PARTS: u16 = 170;
const CORNER_SLACK_PARTS: u16 = 11;
/// What it costs to check one leg of a route, in the units of a search's work.
const LEG_WORK: i64 = 4;
const SIDESTEP_MS: u32 = 200;
/// A little over a right angle.
const SIDESTEP_PARTS: i32 = 1100;
/// After this many sidesteps in one direction without progress, the monster tries the other.
const SIDESTEPS_PER_DIRECTION: u8 = 6;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct PathFollower {
    goal_cm: IVec2,
    /// What is left of the route, the next corner last.
    corners_cm: Vec<IVec2>,
    /// The corner of the route that was dropped last.
    passed_cm: Option<IVec2>,
    no_route_until: Tick,
    is_awaiting_route: bool,
    /// Where and when the current leg began, and its length.
    leg: Option<(IVec2, Tick, u32)>,
    sidestep_count: u8,
    is_sidestepping: bool,
    /// The bodies that routes avoid as they do walls.
    pub fixed_bodies: Vec<Obstacle>,
}

impl PathFollower {
    pub fn is_awaiting_route(&self) -> bool {
        self.is_awaiting_route
    }

    /// Whether the route stops before the goal, because the body does not fit there.
    pub fn ends_short(&self) -> bool {
        self.corners_cm.first().is_some_and(|&end_cm| end_cm != self.goal_cm)
    }

    /// Whether the route was planned for a goal close enough to this one.
    fn leads_to(&self, goal_cm: IVec2, from_cm: IVec2) -> bool {
        let distance_cm = |other_cm: IVec2| other_cm.as_dvec2().distance(goal_cm.as_dvec2());
        distance_cm(self.goal_cm) <= GOAL_SLACK_CM.max(distance_cm(from_cm) / 5.0)
    }

    pub fn begin_thought(&mut self) {
        self.is_awaiting_route = false;
    }
}

/// Walks towards a goal. Returns false if there is no route.
pub(super) fn go_to(thinker: &mut Thinker, goal_cm: IVec2) -> bool {
    let Some(to_cm) = next_corner(thinker, goal_cm) else {
        stand(thinker);
        return false;
    };
    if is_blocked(thinker) {
        sidestep(thinker, to_cm);
    } else {
        walk_straight(thinker, to_cm);
    }
    true
}

/// Walks straight at a place, and schedules a thought for the arrival.
pub(super) fn walk_straight(thinker: &mut Thinker, to_cm: IVec2) {
    let distance_cm = thinker.distance_cm(to_cm);
    if thinker.mind.path.leg.is_some() {
        thinker.mind.path.sidestep_count = 0;
    }
    thinker.mind.path.is_sidestepping = false;
    thinker.mind.path.leg = Some((thinker.own.at_cm, thinker.clock.tick, distance_cm as u32));
    let ticks = thinker.clock.ticks_to_cover(distance_cm, thinker.speed_cm_per_s);
    let heading = heading_for(thinker, to_cm);
    // A moving goal would be replicated after each thought, while a steady heading costs nothing.
    let is_last_leg = thinker.clock.tick + ticks <= thinker.decision.next_thought + 1;
    thinker.decision.input.walk = if is_last_leg { Walk::To(to_cm) } else { Walk::Along(heading) };
    thinker.decision.input.facing = heading.into();
    thinker.think_again_in(ticks);
}

/// Keeps the current heading if that is close enough.
fn heading_for(thinker: &Thinker, to_cm: IVec2) -> Heading {
    let exact = Heading::between(thinker.own.at_cm, to_cm).unwrap_or_default();
    let slack_parts = if thinker.mind.path.corners_cm.is_empty() { OPEN_SLACK_PARTS } else { CORNER_SLACK_PARTS };
    let is_near = |present: &Heading| {
        Heading::new(present.parts().wrapping_sub(exact.parts()).wrapping_add(slack_parts)).parts() <= 2 * slack_parts
    };
    thinker.own.entity.get().and_then(|&Gait(present)| present).filter(is_near).unwrap_or(exact)
}

pub(super) fn stand(thinker: &mut Thinker) {
    thinker.mind.path.leg = None;
    thinker.mind.path.is_sidestepping = false;
    thinker.decision.input.walk = Walk::Stay;
}

pub(super) fn is_way_clear(thinker: &Thinker, to_cm: IVec2) -> bool {
    is_leg_clear(thinker, thinker.own.at_cm, to_cm)
}

fn is_leg_clear(thinker: &Thinker, from_cm: IVec2, to_cm: IVec2) -> bool {
    let obstacles = obstacles(thinker, &thinker.mind.path.fixed_bodies);
    thinker.terrain.is_way_clear(from_cm, to_cm, thinker.own.body, &obstacles)
}

/// Finds the corners of a way round the walls, the barriers and some bodies, and counts the work.
pub(super) fn find_route(thinker: &mut Thinker, goal_cm: IVec2, bodies: &[Obstacle]) -> Option<Vec<IVec2>> {
    let stage = thinker.world.resource::<Stage>();
    let search = stage.route(thinker.own.at_cm, goal_cm, thinker.own.body, &obstacles(thinker, bodies));
    thinker.shared.route_work -= i64::from(search.work);
    search.corners_cm
}

/// The rest of the route that the monster is walking, extended to a goal, if no wall or barrier blocks it.
///
/// Checking each leg costs far less than a new search.
pub(super) fn current_route_to(thinker: &mut Thinker, goal_cm: IVec2) -> Option<Vec<IVec2>> {
    let path = &thinker.mind.path;
    if path.corners_cm.is_empty() || !path.fixed_bodies.is_empty() || !path.leads_to(goal_cm, thinker.own.at_cm) {
        return None;
    }
    let mut corners_cm: Vec<IVec2> = path.corners_cm.iter().rev().copied().chain([goal_cm]).collect();
    corners_cm.dedup();
    thinker.shared.route_work -= LEG_WORK * corners_cm.len() as i64;
    let is_open = legs(thinker.own.at_cm, &corners_cm).all(|(from_cm, to_cm)| is_leg_clear(thinker, from_cm, to_cm));
    is_open.then_some(corners_cm)
}

fn obstacles<'t>(thinker: &'t Thinker, bodies: &[Obstacle]) -> Cow<'t, [Obstacle]> {
    if bodies.is_empty() { thinker.barriers().into() } else { [thinker.barriers(), bodies].concat().into() }
}

/// Whether the monster has tried to walk since its last thought, and no effect holds it.
pub(super) fn is_walking(thinker: &Thinker) -> bool {
    (thinker.mind.path.leg.is_some() || thinker.mind.path.is_sidestepping) && !thinker.actor.is_pinned()
}

/// Whether the monster has been blocked by bodies, or stepping round them, since its last thought.
pub(super) fn is_held_up(thinker: &Thinker) -> bool {
    thinker.mind.path.is_sidestepping || is_blocked(thinker)
}

/// Whether the monster has covered under a third of the expected distance, although no effect holds it.
pub(super) fn is_blocked(thinker: &Thinker) -> bool {
    thinker.mind.path.leg.filter(|_| !thinker.actor.is_pinned()).is_some_and(|(from_cm, since, length_cm)| {
        let expected_cm = thinker.clock.ms_in(thinker.clock.tick - since) * u64::from(thinker.speed_cm_per_s) / 1000;
        3.0 * thinker.distance_cm(from_cm) < expected_cm.min(length_cm.into()) as f64
    })
}

/// 1 or -1: the direction that the monster prefers to turn. Half prefer each, so a pack spreads out.
pub(super) fn turn_direction(thinker: &Thinker) -> i32 {
    if (thinker.own.id.0 + u64::from(thinker.mind.path.sidestep_count / SIDESTEPS_PER_DIRECTION)).is_multiple_of(2) {
        1
    } else {
        -1
    }
}

pub(super) fn sidestep(thinker: &mut Thinker, to_cm: IVec2) {
    let ahead = Heading::between(thinker.own.at_cm, to_cm).unwrap_or_default();
    let aside = Heading::new(ahead.parts().wrapping_add((SIDESTEP_PARTS * turn_direction(thinker)) as u16));
    thinker.mind.path.sidestep_count = thinker.mind.path.sidestep_count.wrapping_add(1);
    thinker.mind.path.is_sidestepping = true;
    thinker.mind.path.leg = None;
    thinker.decision.input.walk = Walk::Along(aside);
    thinker.think_again_in(thinker.clock.ticks_in(SIDESTEP_MS));
}

fn next_corner(thinker: &mut Thinker, goal_cm: IVec2) -> Option<IVec2> {
    if is_way_clear(thinker, goal_cm) {
        thinker.mind.path.corners_cm.clear();
        return Some(goal_cm);
    }
    // A crowd cannot all touch one corner, so each monster moves on as soon as it can walk to the next.
    let mut is_next_clear = false;
    while let [.., after_cm, next_cm] = thinker.mind.path.corners_cm[..] {
        let is_after_clear = after_cm != goal_cm && is_way_clear(thinker, after_cm);
        if !is_after_clear && next_cm != thinker.own.at_cm {
            break;
        }
        is_next_clear = is_after_clear;
        thinker.mind.path.passed_cm = thinker.mind.path.corners_cm.pop();
    }
    let next_cm = thinker.mind.path.corners_cm.last().copied();
    let known_cm = next_cm.filter(|&it| it != thinker.own.at_cm && (is_next_clear || is_way_clear(thinker, it)));
    let is_same_goal = thinker.mind.path.leads_to(goal_cm, thinker.own.at_cm);
    if is_same_goal && (known_cm.is_some() || thinker.clock.tick < thinker.mind.path.no_route_until) {
        return known_cm;
    }
    let has_arrived = next_cm == Some(thinker.own.at_cm);
    if is_same_goal
        && !has_arrived
        && let Some(passed_cm) = restore_passed_corner(thinker)
    {
        return Some(passed_cm);
    }
    if thinker.shared.route_work <= 0 {
        thinker.mind.path.is_awaiting_route = true;
        return Some(known_cm.unwrap_or(goal_cm));
    }
    let corners_cm = find_route(thinker, goal_cm, &thinker.mind.path.fixed_bodies.clone());
    let path = &mut thinker.mind.path;
    path.no_route_until =
        if corners_cm.is_some() { 0 } else { thinker.clock.tick + thinker.clock.ticks_in(NO_ROUTE_MS) };
    path.goal_cm = goal_cm;
    path.passed_cm = None;
    path.corners_cm = corners_cm.unwrap_or_default();
    path.corners_cm.reverse();
    path.corners_cm.last().copied()
}

/// Puts the last corner back on the route, if that still leads on to the next.
///
/// A crowd often pushes a monster back behind a corner, and a new search would mostly find the same route again.
fn restore_passed_corner(thinker: &mut Thinker) -> Option<IVec2> {
    let passed_cm = thinker.mind.path.passed_cm.take()?;
    let next_cm = *thinker.mind.path.corners_cm.last()?;
    if passed_cm == thinker.own.at_cm || !is_way_clear(thinker, passed_cm) || !is_leg_clear(thinker, passed_cm, next_cm)
    {
        return None;
    }
    thinker.mind.path.corners_cm.push(passed_cm);
    Some(passed_cm)
}

/// The two ends of each straight part of a route.
pub(super) fn legs(start_cm: IVec2, corners_cm: &[IVec2]) -> impl Iterator<Item = (IVec2, IVec2)> {
    std::iter::once(start_cm).chain(corners_cm.iter().copied()).zip(corners_cm.iter().copied())
}
