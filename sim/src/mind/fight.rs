//! A fight: closing in, finding a place around the enemy, fleeing, and giving up.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{FIGHT_THOUGHT_MS, Mode, Seen, Thinker};
use crate::{Heading, Position, Solids, Tick, UnitId, Walk, movement::Bodies};

/// It gives up on an enemy that it can find no way to for this long.
const PATIENCE_MS: u32 = 5000;
/// Within this of where it wants to be, it looks for a place of its own around the enemy.
const SPREADING_CM: f64 = 350.0;
/// It counts as touching from this far.
const TOUCH_CM: u32 = 30;
/// It has elbow room with no other's centre within this many of its own radii.
const ELBOW_RADII: i32 = 3;
/// The places tried around an enemy, and how far round it goes in one leg.
const PLACES: u16 = 16;
const TURN_PARTS: u16 = 1 << Heading::BITS;
const ORBIT_PARTS: i32 = TURN_PARTS as i32 / 8;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Fight {
    pub enemy: UnitId,
    pub began_cm: IVec2,
    /// The last time that the enemy was within reach, or could be walked to.
    reachable_at: Tick,
    /// It flees once in a fight.
    flees_until: Option<Tick>,
}

impl Fight {
    pub fn new(enemy: UnitId, began_cm: IVec2, tick: Tick) -> Self {
        Self { enemy, began_cm, reachable_at: tick, flees_until: None }
    }
}

impl<'a> Thinker<'a> {
    pub(super) fn fight(&mut self, enemy: Seen<'a>) {
        let (tick, clock) = (self.clock.tick, self.clock);
        let mut fight = match self.mind.mode {
            Mode::Fighting(fight) => Fight { enemy: enemy.id, ..fight },
            _ => {
                self.call_allies(enemy.id);
                Fight::new(enemy.id, self.own.at_cm, tick)
            }
        };
        fight.began_cm = self.master().map_or(fight.began_cm, |master| master.at_cm);
        let is_too_far = self.distance_cm(fight.began_cm) > self.ai.leash_cm.into();
        if is_too_far || tick > fight.reachable_at + clock.ticks_in(PATIENCE_MS) {
            return self.give_up(fight.began_cm);
        }
        if fight.flees_until.is_none() && self.own.health_permille() < self.ai.flee_permille.into() {
            fight.flees_until = Some(tick + clock.ticks_in(self.ai.flee_ms));
        }

        self.think_again_in(clock.ticks_in(FIGHT_THOUGHT_MS));
        let keep_cm = f64::from(self.keep_cm().max(TOUCH_CM));
        let is_in_place = self.gap_cm(&enemy) <= keep_cm && self.is_in_sight(self.own.at_cm, enemy.at_cm);
        let mut is_reachable = true;
        if fight.flees_until.is_some_and(|until| tick < until) {
            let away = Heading::between(enemy.at_cm, self.own.at_cm).unwrap_or_default();
            (self.decision.input.walk, self.decision.input.facing) = (Walk::Along(away), away.into());
        } else if self.cast(&enemy, is_in_place) {
            self.stand();
        } else if is_in_place {
            self.spread_out(&enemy, keep_cm);
        } else {
            is_reachable = self.close_in(&enemy, keep_cm);
        }
        if is_in_place && self.decision.input.aim.unit().is_none() && self.decision.input.walk == Walk::Stay {
            self.face(enemy.at_cm);
        }
        fight.reachable_at = if is_reachable { tick } else { fight.reachable_at };
        self.mind.mode = Mode::Fighting(fight);
    }

    /// Says whether there is a way.
    fn close_in(&mut self, enemy: &Seen, keep_cm: f64) -> bool {
        if self.gap_cm(enemy) > keep_cm + SPREADING_CM || !self.is_in_sight(self.own.at_cm, enemy.at_cm) {
            return self.go_to(enemy.at_cm);
        }
        match self.way_to_a_place(enemy, keep_cm, |_| true) {
            Some(to_cm) => self.go_to(to_cm),
            None => {
                // It waits behind the others for a place to come free.
                self.press_towards(enemy.at_cm);
                true
            }
        }
    }

    /// Between blows, one that is shoulder to shoulder with an elder moves round to where there is more room.
    fn spread_out(&mut self, enemy: &Seen, keep_cm: f64) {
        let has_neighbour = |at_cm: IVec2, counts: &dyn Fn(UnitId) -> bool| {
            let (reach_cm, mut has_one) = (ELBOW_RADII * i32::from(self.own.body.radius_cm), false);
            self.world.resource::<Bodies>().units_near(at_cm, reach_cm, |unit, entity| {
                let is_near = |other: &Position| other.cm().distance_squared(at_cm) < reach_cm * reach_cm;
                has_one |= unit != enemy.id && counts(unit) && self.world.get(entity).is_some_and(is_near);
            });
            has_one
        };
        let is_roomy = |at_cm| !has_neighbour(at_cm, &|unit| unit != self.own.id);
        let is_crowded = has_neighbour(self.own.at_cm, &|unit| unit < self.own.id);
        match is_crowded.then(|| self.way_to_a_place(enemy, keep_cm, is_roomy)).flatten() {
            Some(to_cm) => _ = self.go_to(to_cm),
            None => self.stand(),
        }
    }

    /// Where to head next, for the nearest free place around the enemy that suits.
    fn way_to_a_place(&self, enemy: &Seen, keep_cm: f64, suits: impl Fn(IVec2) -> bool) -> Option<IVec2> {
        let touching_cm = f64::from(self.own.body.radius_cm + enemy.body.radius_cm);
        let ring_cm = touching_cm + 0.7 * keep_cm;
        let own_side = Heading::between(enemy.at_cm, self.own.at_cm).unwrap_or_default();
        let place = |turn: i32, radius_cm| {
            Heading::new(own_side.parts().wrapping_add(turn as u16)).ahead(enemy.at_cm, radius_cm)
        };
        let bodies = self.world.resource::<Bodies>().except(self.own.entity.id());
        let is_free = |at_cm| {
            (&bodies, &(self.terrain.walls(), self.barriers)).has_room(at_cm, self.own.body)
                && suits(at_cm)
                && self.is_in_sight(at_cm, enemy.at_cm)
        };
        // Its own side first, and then further round, either way.
        let turns = (0..=PLACES / 2).map(|count| i32::from(count * (TURN_PARTS / PLACES)) * self.handedness());
        let turn = turns.flat_map(|turn| [turn, -turn]).find(|&turn| is_free(place(turn, ring_cm)))?;
        let clear_of_others_cm = ring_cm + 2.5 * f64::from(self.own.body.radius_cm);
        let detour_cm = place(turn.signum() * ORBIT_PARTS, clear_of_others_cm);
        let can_go_round = turn.abs() > ORBIT_PARTS && self.is_way_clear(detour_cm);
        Some(if can_go_round { detour_cm } else { place(turn, ring_cm) })
    }
}
