//! What a monster does out of a fight: going back, following its summoner, patrolling, or strolling about its home.

use glam::IVec2;
use rand::RngExt;
use tickwright_data::Camp;

use super::{FIGHT_THOUGHT_MS, Mode, Seen, Thinker};
use crate::{Heading, Summoner, Tick};

/// It is put back if walking there takes longer than this.
const RETURN_MS_MAX: u32 = 15_000;
/// It goes back this exactly, or each new fight could draw it further from its place.
const RETURN_SLACK_CM: u16 = 20;
const STROLL_MS_MAX: u32 = 10_000;
/// A pet that is left further behind than this, and so would soon be out of sight, is put beside its summoner.
const PET_GAP_CM_MAX: f64 = 2500.0;
/// A pet that is this near to its summoner steps aside, so as not to block them.
const UNDERFOOT_CM: f64 = 60.0;
/// With others bound for the same place, it is there within this many of its own radii.
const ARRIVAL_RADII: f64 = 4.0;

impl<'a> Thinker<'a> {
    pub(super) fn roam(&mut self) {
        let patrol = self.mind.camp.and_then(|camp| self.terrain.map().camps.get(camp as usize));
        if let Some(master) = self.master() {
            self.follow(&master);
        } else if let Mode::Fighting(fight) = self.mind.mode {
            self.give_up(fight.began_cm);
        } else if let Some(camp) = patrol.filter(|camp| !camp.patrol_cm.is_empty()) {
            self.patrol(camp);
        } else {
            self.wander();
        }
    }

    pub(super) fn master(&self) -> Option<Seen<'a>> {
        self.see(self.own.entity.get::<Summoner>()?.0)
    }

    /// It resets as it turns back, and again as it gets there, in case the game has done something to it on the way.
    pub(super) fn give_up(&mut self, to_cm: IVec2) {
        let until = self.clock.tick + self.clock.ticks_in(RETURN_MS_MAX);
        self.mind.threats.clear();
        self.mind.way.fixed_bodies.clear();
        self.mind.mode = Mode::Returning { to_cm, until };
        self.decision.is_reset = true;
        self.go_back(to_cm, until);
    }

    pub(super) fn go_back(&mut self, to_cm: IVec2, until: Tick) {
        let (to_cm, is_there) = match self.master() {
            Some(master) => (master.at_cm, self.is_at(master.at_cm)),
            None => (to_cm, self.has_come_within(RETURN_SLACK_CM, to_cm)),
        };
        if is_there || self.clock.tick >= until || !self.go_to(to_cm) {
            self.decision.teleport_cm = Some(to_cm).filter(|_| !is_there);
            self.decision.is_reset = true;
            self.rest();
        }
    }

    fn follow(&mut self, master: &Seen) {
        self.decision.is_reset = matches!(self.mind.mode, Mode::Fighting(_));
        self.mind.mode = Mode::Born;
        self.mind.way.fixed_bodies.clear();
        self.think_again_in(self.clock.ticks_in(FIGHT_THOUGHT_MS));
        let gap_cm = self.gap_cm(master);
        if gap_cm < UNDERFOOT_CM.min(f64::from(self.ai.follow_cm) / 2.0) {
            self.sidestep(master.at_cm);
        } else if gap_cm <= self.ai.follow_cm.into() {
            self.stand();
        } else if gap_cm > PET_GAP_CM_MAX || !self.go_to(master.at_cm) {
            self.decision.teleport_cm = Some(master.at_cm);
        }
    }

    fn patrol(&mut self, Camp { patrol_cm, is_patrol_a_loop, .. }: &Camp) {
        let count = patrol_cm.len();
        let round = if *is_patrol_a_loop { count } else { 2 * count - 2 };
        let corner = |leg: u32| {
            patrol_cm[Some(leg as usize % round).filter(|&it| it < count).unwrap_or(round - leg as usize % round)]
        };
        let next = |leg: u32| (leg + 1) % round as u32;
        if self.is_at(corner(self.mind.patrol_leg)) {
            self.mind.patrol_leg = next(self.mind.patrol_leg);
        }
        // One that is behind a closed gate, or in a wall, is passed over.
        if !self.go_to(corner(self.mind.patrol_leg)) {
            self.mind.patrol_leg = next(self.mind.patrol_leg);
        }
    }

    fn wander(&mut self) {
        let tick = self.clock.tick;
        match self.mind.mode {
            Mode::Resting { until } if tick < until => self.stand(),
            Mode::Resting { .. } => {
                let distance_cm = f64::from(self.ai.wander_cm) * self.shared.random.random::<f64>().sqrt();
                let to_cm = Heading::new(self.shared.random.random()).ahead(self.mind.home_cm, distance_cm);
                let is_open = self.terrain.is_way_clear(self.mind.home_cm, to_cm, self.own.body, self.barriers());
                let to_cm = if is_open { to_cm } else { self.mind.home_cm };
                self.mind.mode = Mode::Strolling { to_cm, until: tick + self.clock.ticks_in(STROLL_MS_MAX) };
                self.wander();
            }
            Mode::Strolling { to_cm, until }
                if tick < until && !self.has_come_within(self.own.body.radius_cm, to_cm) =>
            {
                if !self.go_to(to_cm) {
                    self.rest();
                }
            }
            _ => self.rest(),
        }
    }

    /// Or as near as the bodies there let it.
    fn has_come_within(&self, slack_cm: u16, to_cm: IVec2) -> bool {
        self.distance_cm(to_cm) <= slack_cm.into() || self.is_at(to_cm) && self.is_blocked()
    }

    fn is_at(&self, to_cm: IVec2) -> bool {
        self.distance_cm(to_cm) <= ARRIVAL_RADII * f64::from(self.own.body.radius_cm)
    }

    fn rest(&mut self) {
        let rest_ms = self.shared.random.random_range(self.ai.rest_ms / 2..=self.ai.rest_ms + self.ai.rest_ms / 2);
        self.mind.mode = Mode::Resting { until: self.clock.tick + self.clock.ticks_in(rest_ms) };
        // Those who woke together do not go on thinking in the same tick.
        let ticks =
            self.shared.random.random_range(1..=self.decision.next_thought.saturating_sub(self.clock.tick).max(1));
        self.think_again_in(ticks);
        self.stand();
    }
}
