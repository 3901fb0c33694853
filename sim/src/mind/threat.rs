//! Whom a monster fights: whoever has threatened it most, by damage, by healing its enemies, or by coming too near.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Mind, Mode, Thinker, UnitRef,
    access::{self, AccessCheck},
    evasion,
    fight::Fight,
    think_soon,
};
use crate::{Clock, Parts, Position, Roster, Side, Tick, UnitId, combat::Fighter, movement::Bodies};

/// When the list is full, the smallest threat is dropped.
const THREATS_MAX: usize = 16;
/// A monster switches target only for this much threat, so that it does not alternate between two equal enemies.
const SWITCH_TARGET_PERCENT: u64 = 110;
/// Healing a monster's enemy this near to it gives the healer threat, at half the amount.
const HEALING_NOTICE_CM: i32 = 2000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Threats(SmallVec<[Threat; 2]>);

#[derive(Serialize, Deserialize)]
struct Threat {
    enemy: UnitId,
    amount: u64,
    /// Until this tick, the monster attacks this enemy whatever the amounts are.
    taunted_until: Tick,
    /// Boxed, because most enemies never need a check, and the mind is moved in each thought.
    check: Option<Box<AccessCheck>>,
}

impl Threat {
    /// An enemy that has not been checked counts as reachable.
    fn is_reachable(&self) -> bool {
        self.check.as_ref().is_none_or(|check| check.access.is_open())
    }
}

impl Threats {
    pub fn add(&mut self, enemy: UnitId, amount: u64) {
        if let Some(threat) = self.find_mut(enemy) {
            threat.amount = threat.amount.saturating_add(amount);
            return;
        }
        if self.0.len() == THREATS_MAX {
            let rank = |&index: &usize| (self.0[index].is_reachable(), self.0[index].amount);
            self.0.remove((0..THREATS_MAX).rev().min_by_key(rank).expect("there are some"));
        }
        self.0.push(Threat { enemy, amount, taunted_until: 0, check: None });
    }

    pub fn enemies(&self) -> impl Iterator<Item = UnitId> {
        self.0.iter().map(|threat| threat.enemy)
    }

    fn find_mut(&mut self, enemy: UnitId) -> Option<&mut Threat> {
        self.0.iter_mut().find(|threat| threat.enemy == enemy)
    }

    fn has(&self, enemy: UnitId) -> bool {
        self.enemies().any(|known| known == enemy)
    }

    pub fn access_check(&self, enemy: UnitId) -> Option<&AccessCheck> {
        self.0.iter().find(|threat| threat.enemy == enemy)?.check.as_deref()
    }

    pub fn set_access_check(&mut self, enemy: UnitId, check: AccessCheck) {
        if let Some(threat) = self.find_mut(enemy) {
            threat.check = Some(Box::new(check));
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// Whether an enemy can be attacked, the end of its taunt, its threat, and whether it is the present target.
type Rank = (bool, Option<Tick>, u64, bool);

/// The enemy with the most threat. Enemies that can be attacked come before all others.
pub(super) fn choose_enemy<'a>(thinker: &mut Thinker<'a>) -> Option<UnitRef<'a>> {
    let present = if let Mode::Fighting(fight) = thinker.mind.mode { Some(fight.enemy) } else { None };
    let mut best: Option<(Rank, UnitRef)> = None;
    let mut index = 0;
    while let Some(threat) = thinker.mind.threats.0.get(index) {
        let Some(enemy) = thinker.see(threat.enemy).filter(|enemy| thinker.is_visible_enemy(enemy)) else {
            thinker.mind.threats.0.remove(index);
            continue;
        };
        if !threat.is_reachable() {
            access::refresh_check(thinker, &enemy);
        }
        let threat = &thinker.mind.threats.0[index];
        let is_present = Some(enemy.id) == present;
        let weight = threat.amount.saturating_mul(if is_present { SWITCH_TARGET_PERCENT } else { 100 });
        let taunt = Some(threat.taunted_until).filter(|&until| until > thinker.clock.tick);
        let rank = (threat.is_reachable() && !enemy.is_sheltered(thinker.clock), taunt, weight, is_present);
        if best.is_none_or(|(best_rank, _)| rank > best_rank) {
            best = Some((rank, enemy));
        }
        index += 1;
    }
    if best.is_none_or(|((can_attack, ..), _)| !can_attack)
        && let Some(newcomer) = spot_enemy(thinker).or_else(|| present.and_then(|_| find_substitute(thinker)))
    {
        thinker.mind.threats.add(newcomer.id, 1);
        return Some(newcomer);
    }
    best.map(|(_, enemy)| enemy)
}

/// The nearest new enemy in sight and within the aggro range.
fn spot_enemy<'a>(thinker: &Thinker<'a>) -> Option<UnitRef<'a>> {
    if thinker.ai.aggro_cm == 0 {
        return None;
    }
    let mut nearest: Option<((i64, UnitId), UnitRef)> = None;
    thinker.look_around(thinker.ai.aggro_cm, |other| {
        let rank = ((other.at_cm - thinker.own.at_cm).as_i64vec2().length_squared(), other.id);
        if nearest.is_none_or(|(nearest_rank, _)| rank < nearest_rank)
            && thinker.can_target(&other)
            && !thinker.mind.threats.has(other.id)
            && thinker.is_in_sight(thinker.own.at_cm, other.at_cm)
        {
            nearest = Some((rank, other));
        }
    });
    nearest.map(|(_, enemy)| enemy)
}

/// A new enemy to fight in place of one who has died or left, and whose buff is still on the monster.
fn find_substitute<'a>(thinker: &Thinker<'a>) -> Option<UnitRef<'a>> {
    let own_side = Side::of_entity(thinker.own.entity)?;
    let mut casters = thinker.own.entity.get::<Fighter>()?.buff_casters();
    let (_, side) = casters.find(|&(caster, side)| side != own_side && thinker.see(caster).is_none())?;
    evasion::substitutes(thinker, side).into_iter().find(|other| !thinker.mind.threats.has(other.id))
}

/// Makes the idle allies within reach and in sight join the fight. They call no others.
pub(super) fn call_allies(thinker: &mut Thinker, enemy: UnitId, reach_cm: u32) {
    if reach_cm == 0 {
        return;
    }
    let mut allies = thinker.decision.call.take().map(|(_, allies)| allies).unwrap_or_default();
    thinker.look_around(reach_cm, |other| {
        let is_free = other.entity.get::<Mind>().is_some_and(|mind| mind.threats.0.is_empty());
        if is_free && thinker.is_ally(&other) && thinker.is_in_sight(thinker.own.at_cm, other.at_cm) {
            allies.push(other.entity.id());
        }
    });
    thinker.decision.call = Some((enemy, allies));
}

pub(super) fn join_fight(world: &mut World, ally: Entity, enemy: UnitId) {
    threaten(world, ally, enemy, 1);
    let tick = world.resource::<Clock>().tick;
    let mut ally = world.entity_mut(ally);
    if let Ok((mut mind, position)) = ally.get_components_mut::<(&mut Mind, &Position)>()
        && mind.threats.has(enemy)
        && !matches!(mind.mode, Mode::Fighting(_))
    {
        mind.mode = Mode::Fighting(Fight::joined(enemy, position.cm(), tick));
    }
}

fn threaten(world: &mut World, entity: Entity, enemy: UnitId, amount: u64) {
    let Some(mut mind) = world.get_mut::<Mind>(entity) else { return };
    if matches!(mind.mode, Mode::Returning { .. }) {
        return;
    }
    mind.threats.add(enemy, amount);
    if !matches!(mind.mode, Mode::Fighting(_)) {
        think_soon(world, entity);
    }
}

/// The `threat` effect. Taking threat away never ends a fight, or starts one.
pub(crate) fn change_threat(world: &mut World, entity: Entity, enemy: UnitId, amount: i64) {
    if amount > 0 {
        threaten(world, entity, enemy, amount.unsigned_abs());
    } else if let Some(threat) =
        world.get_mut::<Mind>(entity).and_then(|mind| mind.into_inner().threats.find_mut(enemy))
    {
        threat.amount = threat.amount.saturating_add_signed(amount);
    }
}

/// The `taunt` effect: the enemy gets the most threat plus `extra`, and is attacked until a tick in any case.
pub(crate) fn taunt(world: &mut World, entity: Entity, enemy: UnitId, extra: u32, until: Tick) {
    threaten(world, entity, enemy, 0);
    let Some(Mind { threats, .. }) = world.get_mut::<Mind>(entity).map(Mut::into_inner) else { return };
    let most = threats.0.iter().map(|threat| threat.amount).max().unwrap_or(0);
    threats.0.iter_mut().for_each(|threat| threat.taunted_until = 0);
    if let Some(threat) = threats.find_mut(enemy) {
        (threat.amount, threat.taunted_until) = (most.saturating_add(extra.into()), until);
    }
    think_soon(world, entity);
}

/// Adds threat for a hostile act. The pets of both units join the fight.
pub(crate) fn provoke(world: &mut World, victim: UnitId, attacker: UnitId, amount: u32) {
    for (unit, enemy, amount) in [(victim, attacker, Some(amount.max(1))), (attacker, victim, None)] {
        let Some(entity) = world.resource::<Roster>().entity(unit) else { continue };
        if let Some(amount) = amount {
            threaten(world, entity, enemy, amount.into());
        }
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
    world.part::<Bodies>().units_near(healed.1, HEALING_NOTICE_CM, |_, entity| {
        minds.extend(world.get::<Mind>(entity).filter(|mind| mind.threats.has(healed.0)).map(|_| entity));
    });
    minds.into_iter().for_each(|entity| threaten(world, entity, healer, u64::from(amount).div_ceil(2)));
}
