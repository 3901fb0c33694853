//! Getting somewhere: straight if it can, by a route round walls if not, and sideways round other bodies.

use std::borrow::Cow;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::Thinker;
use crate::{Gait, Heading, Obstacle, Stage, Tick, Walk};

/// A route serves while its goal has moved by less than this, or a fifth of the way there.
const GOAL_SLACK_CM: f64 = 100.0;
/// Having found no route, it does not look again for this long.
const NO_ROUTE_MS: u32 = 1000;
/// How far off its heading may be before it turns: 15 degrees in the open, and 1 on the way to a corner.
const OPEN_SLACK_PARTS: u16 = 170;
const CORNER_SLACK_PARTS: u16 = 11;
/// What it costs to check one leg of a route, in the units of a search's work.
const LEG_WORK: i64 = 4;
const SIDESTEP_MS: u32 = 200;
/// A little over a right angle.
const SIDESTEP_PARTS: i32 = 1100;
/// After this many sidesteps to one hand without getting on, it tries the other.
const SIDESTEPS_A_HAND: u8 = 6;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Way {
    goal_cm: IVec2,
    /// What is left of the route, the next corner last.
    corners_cm: Vec<IVec2>,
    no_route_until: Tick,
    is_awaiting_route: bool,
    /// Where and when it last set off, and how far that leg was.
    leg: Option<(IVec2, Tick, u32)>,
    sidestep_count: u8,
    is_sidestepping: bool,
    /// Those that it walks round as it would walls.
    pub fixed_bodies: Vec<Obstacle>,
}

impl Way {
    pub fn is_awaiting_route(&self) -> bool {
        self.is_awaiting_route
    }

    /// Whether its route stops before the goal, where its body does not fit.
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

impl Thinker<'_> {
    /// Walks on towards a goal, and says whether there may be a way there.
    pub(super) fn go_to(&mut self, goal_cm: IVec2) -> bool {
        let Some(to_cm) = self.next_corner(goal_cm) else {
            self.stand();
            return false;
        };
        if self.is_blocked() {
            self.sidestep(to_cm);
        } else {
            self.press_towards(to_cm);
        }
        true
    }

    /// Walks straight at a place, and thinks again as it gets there.
    pub(super) fn press_towards(&mut self, to_cm: IVec2) {
        let distance_cm = self.distance_cm(to_cm);
        if self.mind.way.leg.is_some() {
            self.mind.way.sidestep_count = 0;
        }
        self.mind.way.is_sidestepping = false;
        self.mind.way.leg = Some((self.own.at_cm, self.clock.tick, distance_cm as u32));
        let ticks = self.clock.ticks_to_cover(distance_cm, self.speed_cm_per_s);
        let heading = self.heading_for(to_cm);
        // A goal that moves would be news to every watcher at each thought, and a steady heading is none.
        let is_last_leg = self.clock.tick + ticks <= self.decision.next_thought + 1;
        self.decision.input.walk = if is_last_leg { Walk::To(to_cm) } else { Walk::Along(heading) };
        self.decision.input.facing = heading.into();
        self.think_again_in(ticks);
    }

    /// The heading that it has, if that is near enough.
    fn heading_for(&self, to_cm: IVec2) -> Heading {
        let exact = Heading::between(self.own.at_cm, to_cm).unwrap_or_default();
        let slack_parts = if self.mind.way.corners_cm.is_empty() { OPEN_SLACK_PARTS } else { CORNER_SLACK_PARTS };
        let is_near = |present: &Heading| {
            Heading::new(present.parts().wrapping_sub(exact.parts()).wrapping_add(slack_parts)).parts()
                <= 2 * slack_parts
        };
        self.own.entity.get().and_then(|&Gait(present)| present).filter(is_near).unwrap_or(exact)
    }

    pub(super) fn stand(&mut self) {
        self.mind.way.leg = None;
        self.mind.way.is_sidestepping = false;
        self.decision.input.walk = Walk::Stay;
    }

    pub(super) fn is_way_clear(&self, to_cm: IVec2) -> bool {
        self.terrain.is_way_clear(self.own.at_cm, to_cm, self.own.body, &self.obstacles(&self.mind.way.fixed_bodies))
    }

    /// Finds the corners of a way round the walls, the barriers and some bodies, and counts the work.
    pub(super) fn route(&mut self, goal_cm: IVec2, bodies: &[Obstacle]) -> Option<Vec<IVec2>> {
        let stage = self.world.resource::<Stage>();
        let search = stage.route(self.own.at_cm, goal_cm, self.own.body, &self.obstacles(bodies));
        self.shared.route_work -= i64::from(search.work);
        search.corners_cm
    }

    /// The rest of the route that the monster is walking, extended to a goal, if no wall or barrier blocks it.
    ///
    /// Checking each leg costs far less than a new search.
    pub(super) fn current_route_to(&mut self, goal_cm: IVec2) -> Option<Vec<IVec2>> {
        let way = &self.mind.way;
        if way.corners_cm.is_empty() || !way.fixed_bodies.is_empty() || !way.leads_to(goal_cm, self.own.at_cm) {
            return None;
        }
        let mut corners_cm: Vec<IVec2> = way.corners_cm.iter().rev().copied().chain([goal_cm]).collect();
        corners_cm.dedup();
        self.shared.route_work -= LEG_WORK * corners_cm.len() as i64;
        let is_clear = |(from_cm, to_cm)| self.terrain.is_way_clear(from_cm, to_cm, self.own.body, self.barriers());
        let is_open = legs(self.own.at_cm, &corners_cm).all(is_clear);
        is_open.then_some(corners_cm)
    }

    fn obstacles(&self, bodies: &[Obstacle]) -> Cow<'_, [Obstacle]> {
        if bodies.is_empty() { self.barriers().into() } else { [self.barriers(), bodies].concat().into() }
    }

    /// Whether it has been on its way somewhere since its last thought, with nothing holding it.
    pub(super) fn is_walking(&self) -> bool {
        (self.mind.way.leg.is_some() || self.mind.way.is_sidestepping) && !self.actor.is_pinned()
    }

    /// Whether it has spent the time since its last thought against bodies, or stepping round them.
    pub(super) fn is_held_up(&self) -> bool {
        self.mind.way.is_sidestepping || self.is_blocked()
    }

    /// Whether it has got under a third as far as it should have, with nothing holding it.
    pub(super) fn is_blocked(&self) -> bool {
        self.mind.way.leg.filter(|_| !self.actor.is_pinned()).is_some_and(|(from_cm, since, length_cm)| {
            let expected_cm = self.clock.ms_in(self.clock.tick - since) * u64::from(self.speed_cm_per_s) / 1000;
            3.0 * self.distance_cm(from_cm) < expected_cm.min(length_cm.into()) as f64
        })
    }

    /// 1 or -1: the way that it turns when it has the choice. Half of them go each way, so a pack spreads out.
    pub(super) fn handedness(&self) -> i32 {
        if (self.own.id.0 + u64::from(self.mind.way.sidestep_count / SIDESTEPS_A_HAND)).is_multiple_of(2) {
            1
        } else {
            -1
        }
    }

    pub(super) fn sidestep(&mut self, to_cm: IVec2) {
        let ahead = Heading::between(self.own.at_cm, to_cm).unwrap_or_default();
        let aside = Heading::new(ahead.parts().wrapping_add((SIDESTEP_PARTS * self.handedness()) as u16));
        self.mind.way.sidestep_count = self.mind.way.sidestep_count.wrapping_add(1);
        self.mind.way.is_sidestepping = true;
        (self.mind.way.leg, self.decision.input.walk) = (None, Walk::Along(aside));
        self.think_again_in(self.clock.ticks_in(SIDESTEP_MS));
    }

    fn next_corner(&mut self, goal_cm: IVec2) -> Option<IVec2> {
        if self.is_way_clear(goal_cm) {
            self.mind.way.corners_cm.clear();
            return Some(goal_cm);
        }
        // A crowd cannot all touch one corner, so each monster moves on as soon as it can walk to the next.
        let mut is_next_clear = false;
        while let [.., after_cm, next_cm] = self.mind.way.corners_cm[..] {
            let is_after_clear = after_cm != goal_cm && self.is_way_clear(after_cm);
            if !is_after_clear && next_cm != self.own.at_cm {
                break;
            }
            is_next_clear = is_after_clear;
            self.mind.way.corners_cm.pop();
        }
        let next_cm = self.mind.way.corners_cm.last().copied();
        let known_cm = next_cm.filter(|&it| it != self.own.at_cm && (is_next_clear || self.is_way_clear(it)));
        let is_same_goal = self.mind.way.leads_to(goal_cm, self.own.at_cm);
        if is_same_goal && (known_cm.is_some() || self.clock.tick < self.mind.way.no_route_until) {
            return known_cm;
        }
        if self.shared.route_work <= 0 {
            self.mind.way.is_awaiting_route = true;
            return Some(known_cm.unwrap_or(goal_cm));
        }
        let corners_cm = self.route(goal_cm, &self.mind.way.fixed_bodies.clone());
        let way = &mut self.mind.way;
        way.no_route_until = if corners_cm.is_some() { 0 } else { self.clock.tick + self.clock.ticks_in(NO_ROUTE_MS) };
        (way.goal_cm, way.corners_cm) = (goal_cm, corners_cm.unwrap_or_default());
        way.corners_cm.reverse();
        way.corners_cm.last().copied()
    }
}

/// The two ends of each straight part of a route.
pub(super) fn legs(start_cm: IVec2, corners_cm: &[IVec2]) -> impl Iterator<Item = (IVec2, IVec2)> {
    std::iter::once(start_cm).chain(corners_cm.iter().copied()).zip(corners_cm.iter().copied())
}
