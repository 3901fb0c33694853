//! Whom a monster fights: whoever has threatened it most, by damage, by healing its enemies, or by coming too near.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Mind, Mode, NextThought, Seen, Thinker};
use crate::{Clock, Position, Roster, Side, UnitId, combat::Fighter, movement::Bodies};

/// It forgets the least of any more.
const THREATS_MAX: usize = 16;
/// It turns to another only for this much more, so that two equals do not make it dither.
const TURNING_PERCENT: u64 = 110;
/// Monsters this near to someone who is healed hold it against the healer, at half the amount.
const HEALING_NOTICE_CM: i32 = 2000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Threats(SmallVec<[(UnitId, u64); 2]>);

impl Threats {
    fn add(&mut self, enemy: UnitId, amount: u64) {
        match self.0.iter_mut().find(|(known, _)| *known == enemy) {
            Some((_, threat)) => *threat = threat.saturating_add(amount),
            None => self.0.push((enemy, amount)),
        }
        if self.0.len() > THREATS_MAX {
            let least = (0..self.0.len()).rev().min_by_key(|&index| self.0[index].1);
            self.0.remove(least.expect("there are some"));
        }
    }

    fn of(&self, enemy: UnitId) -> Option<u64> {
        self.0.iter().find(|(known, _)| *known == enemy).map(|(_, threat)| *threat)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<'a> Thinker<'a> {
    pub(super) fn choose_enemy(&mut self) -> Option<Seen<'a>> {
        let mut threats = std::mem::take(&mut self.mind.threats);
        threats.0.retain(|(enemy, _)| self.see(*enemy).is_some_and(|enemy| self.is_enemy(&enemy)));
        if threats.0.is_empty() {
            self.spot_enemy().inspect(|&enemy| threats.add(enemy, 1));
        }
        let present = if let Mode::Fighting(fight) = self.mind.mode { Some(fight.enemy) } else { None };
        let weight = |&&(enemy, threat): &&(UnitId, u64)| {
            (threat.saturating_mul(if Some(enemy) == present { TURNING_PERCENT } else { 100 }), Some(enemy) == present)
        };
        let enemy = threats.0.iter().rev().max_by_key(weight).and_then(|&(enemy, _)| self.see(enemy));
        self.mind.threats = threats;
        enemy
    }

    /// The nearest enemy in plain sight, within the range at which it attacks unprovoked.
    fn spot_enemy(&self) -> Option<UnitId> {
        if self.ai.aggro_cm == 0 {
            return None;
        }
        let mut nearest: Option<(i64, UnitId)> = None;
        self.look_around(self.ai.aggro_cm, |other| {
            let rank = ((other.at_cm - self.own.at_cm).as_i64vec2().length_squared(), other.id);
            if nearest.is_none_or(|nearest| rank < nearest)
                && self.is_enemy(&other)
                && self.is_in_sight(self.own.at_cm, other.at_cm)
            {
                nearest = Some(rank);
            }
        });
        nearest.map(|(_, enemy)| enemy)
    }

    /// Calls `each`, in no order, with every other unit whose edge is within reach of its own.
    pub(super) fn look_around(&self, reach_cm: u32, mut each: impl FnMut(Seen<'a>)) {
        let search_cm = reach_cm as i32 + i32::from(self.own.body.radius_cm);
        let bodies = self.world.resource::<Bodies>();
        bodies.units_near(self.own.at_cm, search_cm, |unit, entity| {
            let (at_cm, body) = bodies.of(entity);
            if unit != self.own.id && self.distance_cm(at_cm) <= f64::from(search_cm + i32::from(body.radius_cm)) {
                Seen::new(self.world.entity(entity)).into_iter().for_each(&mut each);
            }
        });
    }

    /// Has the allies in sight join a fight that is beginning. They call no others.
    pub(super) fn call_allies(&mut self, enemy: UnitId) {
        if self.ai.assist_cm == 0 {
            return;
        }
        let mut allies = SmallVec::new();
        self.look_around(self.ai.assist_cm, |other| {
            let is_free = other.entity.get::<Mind>().is_some_and(|mind| mind.threats.0.is_empty());
            if is_free
                && Side::of_entity(other.entity) == Some(self.side)
                && self.is_in_sight(self.own.at_cm, other.at_cm)
            {
                allies.push(other.entity.id());
            }
        });
        self.decision.call = Some((enemy, allies));
    }
}

pub(super) fn join_fight(world: &mut World, ally: Entity, enemy: UnitId) {
    threaten(world, ally, enemy, 1);
    let (tick, mut ally) = (world.resource::<Clock>().tick, world.entity_mut(ally));
    if let Ok((mut mind, position)) = ally.get_components_mut::<(&mut Mind, &Position)>()
        && mind.threats.of(enemy).is_some()
        && !matches!(mind.mode, Mode::Fighting(_))
    {
        mind.mode = Mode::Fighting(super::fight::Fight::new(enemy, position.cm(), tick));
    }
}

fn threaten(world: &mut World, entity: Entity, enemy: UnitId, amount: u64) {
    let (tick, mut unit) = (world.resource::<Clock>().tick, world.entity_mut(entity));
    if let Ok((mut mind, mut next)) = unit.get_components_mut::<(&mut Mind, &mut NextThought)>() {
        match mind.mode {
            Mode::Returning { .. } => return,
            Mode::Fighting(_) => {}
            _ => next.0 = next.0.min(tick + 1),
        }
        mind.threats.add(enemy, amount);
    }
}

/// One unit has done something hostile to another. The pets of both take it up too.
pub(crate) fn provoke(world: &mut World, victim: UnitId, attacker: UnitId, amount: u32) {
    for (unit, enemy, amount) in [(victim, attacker, Some(amount.max(1))), (attacker, victim, None)] {
        let Some(entity) = world.resource::<Roster>().entity(unit) else { continue };
        amount.inspect(|&amount| threaten(world, entity, enemy, amount.into()));
        let summons = world.get::<Fighter>(entity).into_iter().flat_map(Fighter::summons);
        let pets: SmallVec<[Entity; 4]> = summons.filter_map(|pet| world.resource::<Roster>().entity(pet)).collect();
        pets.into_iter().for_each(|pet| threaten(world, pet, enemy, 1));
    }
}

pub(crate) fn note_healing(world: &mut World, healed: (UnitId, glam::IVec2), healer: UnitId, amount: u32) {
    if !super::are_any(world) {
        return;
    }
    let mut minds = SmallVec::<[Entity; 8]>::new();
    world.resource::<Bodies>().units_near(healed.1, HEALING_NOTICE_CM, |_, entity| {
        minds.extend(world.get::<Mind>(entity).and_then(|mind| mind.threats.of(healed.0)).map(|_| entity));
    });
    minds.into_iter().for_each(|entity| threaten(world, entity, healer, u64::from(amount).div_ceil(2)));
}
