//! Whom a monster fights: whoever has threatened it most, by damage, by healing its enemies, or by coming too near.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Mind, Mode, Seen, Thinker,
    access::{self, Survey},
    answer,
    fight::Fight,
    think_soon,
};
use crate::{Clock, Position, Roster, UnitId, combat::Fighter, movement::Bodies};

/// It forgets the least of any more.
const THREATS_MAX: usize = 16;
/// It turns to another only for this much more, so that two equals do not make it dither.
const TURNING_PERCENT: u64 = 110;
/// Monsters this near to someone who is healed hold it against the healer, at half the amount.
const HEALING_NOTICE_CM: i32 = 2000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Threats(SmallVec<[Threat; 2]>);

#[derive(Serialize, Deserialize)]
struct Threat {
    enemy: UnitId,
    amount: u64,
    /// Most enemies never need one, and every mind is moved at each thought, so it is boxed.
    survey: Option<Box<Survey>>,
}

impl Threat {
    /// Without a survey, it is taken to be.
    fn is_reachable(&self) -> bool {
        self.survey.as_ref().is_none_or(|survey| survey.access.is_open())
    }
}

impl Threats {
    pub fn add(&mut self, enemy: UnitId, amount: u64) {
        if let Some(threat) = self.0.iter_mut().find(|threat| threat.enemy == enemy) {
            threat.amount = threat.amount.saturating_add(amount);
            return;
        }
        if self.0.len() == THREATS_MAX {
            let rank = |&index: &usize| (self.0[index].is_reachable(), self.0[index].amount);
            self.0.remove((0..THREATS_MAX).rev().min_by_key(rank).expect("there are some"));
        }
        self.0.push(Threat { enemy, amount, survey: None });
    }

    pub fn enemies(&self) -> impl Iterator<Item = UnitId> {
        self.0.iter().map(|threat| threat.enemy)
    }

    fn has(&self, enemy: UnitId) -> bool {
        self.enemies().any(|known| known == enemy)
    }

    pub fn survey(&self, enemy: UnitId) -> Option<&Survey> {
        self.0.iter().find(|threat| threat.enemy == enemy)?.survey.as_deref()
    }

    pub fn set_survey(&mut self, enemy: UnitId, survey: Survey) {
        if let Some(threat) = self.0.iter_mut().find(|threat| threat.enemy == enemy) {
            threat.survey = Some(Box::new(survey));
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// The greatest threat among those that it can attack or, if there are none, among those that it waits for.
pub(super) fn choose_enemy<'a>(thinker: &mut Thinker<'a>) -> Option<Seen<'a>> {
    let present = if let Mode::Fighting(fight) = thinker.mind.mode { Some(fight.enemy) } else { None };
    let mut best: Option<((bool, u64, bool), Seen)> = None;
    let mut index = 0;
    while let Some(threat) = thinker.mind.threats.0.get(index) {
        let Some(enemy) = thinker.see(threat.enemy).filter(|enemy| thinker.is_visible_enemy(enemy)) else {
            thinker.mind.threats.0.remove(index);
            continue;
        };
        if !threat.is_reachable() {
            access::refresh_survey(thinker, &enemy);
        }
        let threat = &thinker.mind.threats.0[index];
        let is_present = Some(enemy.id) == present;
        let weight = threat.amount.saturating_mul(if is_present { TURNING_PERCENT } else { 100 });
        let rank = (threat.is_reachable() && !enemy.is_sheltered(thinker.clock), weight, is_present);
        if best.is_none_or(|(best_rank, _)| rank > best_rank) {
            best = Some((rank, enemy));
        }
        index += 1;
    }
    if best.is_none_or(|((can_attack, ..), _)| !can_attack)
        && let Some(newcomer) = spot_enemy(thinker).or_else(|| present.and_then(|_| find_stand_in(thinker)))
    {
        thinker.mind.threats.add(newcomer.id, 1);
        return Some(newcomer);
    }
    best.map(|(_, enemy)| enemy)
}

/// The nearest new enemy in plain sight, within the range at which it attacks unprovoked.
fn spot_enemy<'a>(thinker: &Thinker<'a>) -> Option<Seen<'a>> {
    if thinker.ai.aggro_cm == 0 {
        return None;
    }
    let mut nearest: Option<((i64, UnitId), Seen)> = None;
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

/// A new enemy to answer for one who has died or left, and whose buff it still holds.
fn find_stand_in<'a>(thinker: &Thinker<'a>) -> Option<Seen<'a>> {
    let mut casters = thinker.own.entity.get::<Fighter>()?.buff_casters();
    let (_, side) = casters.find(|&(caster, side)| side != thinker.side && thinker.see(caster).is_none())?;
    answer::stand_ins(thinker, side).into_iter().find(|other| !thinker.mind.threats.has(other.id))
}

/// Has the idle allies that are within reach and in sight join its fight. They call no others.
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
    let (tick, mut ally) = (world.resource::<Clock>().tick, world.entity_mut(ally));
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
        minds.extend(world.get::<Mind>(entity).filter(|mind| mind.threats.has(healed.0)).map(|_| entity));
    });
    minds.into_iter().for_each(|entity| threaten(world, entity, healer, u64::from(amount).div_ceil(2)));
}
