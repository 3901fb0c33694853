//! A player's character apart from any world: what crosses between spaces, and what is stored.
//!
//! It names rows by the designer's ids and times by what is left of them, so it outlives edits and restarts.

mod json;

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

pub use json::Json;

use crate::{
    Actor, Clock, CommandError, Editions, Health, Kind, Mana, MaxHealth, MaxMana, Pilot, Position, Progress, Rules,
    Space, Spent, UnitId, combat::Combat, command::entity_of, growth, rules::InForce,
};

/// What lasts of a player's unit. The default is a character that has never played.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Character {
    /// Its row of `units`.
    pub unit: Option<String>,
    /// Where it stood. A dead one has no place, and comes back at a start.
    pub at_cm: Option<IVec2>,
    /// Absent, it is unhurt.
    pub health: Option<u32>,
    /// Absent, it is rested.
    pub mana: Option<u32>,
    /// The total so far.
    pub experience: u64,
    /// The points spent, by attribute.
    pub points: BTreeMap<String, u32>,
    /// By skill: until all of its charges are back.
    pub cooldowns_ms: BTreeMap<String, u64>,
    /// Besides those that it holds for ever from birth.
    pub buffs: Vec<KeptBuff>,
    /// A game's own, by the name that they were registered under.
    pub components: BTreeMap<String, Json>,
}

/// A buff on a [`Character`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KeptBuff {
    /// Its row of `buffs`.
    pub id: String,
    /// At least 1.
    pub stacks: u8,
    /// Absent, it never ends.
    pub left_ms: Option<u64>,
    /// How far it is on its way to its next pulse.
    pub since_pulse_ms: u64,
    /// The damage that it can still take.
    pub shield: Option<u32>,
    /// Whether an enemy applied it.
    pub is_hostile: bool,
    /// If another unit applied it, the numbers that formulas read of that unit, such as `health` and `attr.power`.
    pub caster: Option<BTreeMap<String, f64>>,
}

/// What a character came with that the tables and the rules lack. It goes back into every save, in case they return.
#[derive(Component, Serialize, Deserialize)]
struct Keepsakes(Character);

impl Space {
    /// What lasts of a unit.
    pub fn character(&self, unit: UnitId) -> Result<Character, CommandError> {
        of(&self.world, unit)
    }
}

pub(crate) fn of(world: &World, unit: UnitId) -> Result<Character, CommandError> {
    let clock = *world.resource::<Clock>();
    let (own, tables) = (world.entity(entity_of(world, unit)?), world.resource::<Editions>().tables());
    let (Some(&Kind(kind)), Some(actor)) = (own.get(), own.get::<Actor>()) else {
        return Err(CommandError::NoSuchUnit(unit));
    };
    let mut character = own.get::<Keepsakes>().map(|keepsakes| keepsakes.0.clone()).unwrap_or_default();
    character.unit.get_or_insert_with(|| tables.units[kind].id.clone());
    if let Some(&Health(health @ 1..)) = own.get() {
        character.at_cm = own.get::<Position>().map(|position| position.cm());
        (character.health, character.mana) = (Some(health), own.get().map(|&Mana(mana)| mana));
        character.buffs.extend(crate::combat::kept_buffs(world, own, clock));
    }
    if let Some(Progress { experience, spent }) = own.get() {
        character.experience = *experience;
        character.points.extend(spent.iter().map(|it| (tables.attributes[it.attribute].id.clone(), it.points)));
    }
    let last_step = own.get::<Pilot>().map_or(clock.tick, Pilot::last_step);
    let cooldowns = actor.cooldowns_left(last_step);
    character
        .cooldowns_ms
        .extend(cooldowns.map(|(skill, steps)| (tables.skills[skill].id.clone(), clock.ms_in(steps))));
    character.components.extend(world.resource::<InForce>().0.saved.lasting_of(own));
    Ok(character)
}

/// Makes a new unit into a character. `clock` is at the tick whose snapshots will first show it.
pub(crate) fn restore(
    world: &mut World,
    (unit, entity): (UnitId, Entity),
    past: &Character,
    clock: Clock,
) -> Result<(), CommandError> {
    let tables = world.resource::<Editions>().tables().clone();
    let rules = world.resource::<InForce>().0.clone();
    let (mut own, mut keepsakes) = (world.entity_mut(entity), Character::default());
    keepsakes.unit = past.unit.clone().filter(|kind| tables.units.find(kind).is_none());
    keepsakes.components = rules.saved.restore_lasting(&mut own, &past.components)?;

    let mut progress = Progress { experience: past.experience, spent: Vec::new() };
    for (name, &points) in &past.points {
        match tables.attributes.find(name) {
            Some(attribute) => progress.spent.push(Spent { attribute, points }),
            None => _ = keepsakes.points.insert(name.clone(), points),
        }
    }
    own.insert(progress);
    let vitals = own.get_components_mut::<(&mut Health, &MaxHealth, &mut Mana, &MaxMana, &mut Actor)>();
    let (mut health, full_health, mut mana, full_mana, mut actor) = vitals.expect("it has just been made");
    health.0 = past.health.unwrap_or(u32::MAX).clamp(1, full_health.0);
    mana.0 = past.mana.unwrap_or(u32::MAX).min(full_mana.0);
    for (name, &left_ms) in &past.cooldowns_ms {
        match tables.skills.find(name) {
            Some(skill) => actor.set_cooldown(skill, clock.tick - 1 + clock.ticks_in(left_ms.min(u32::MAX.into()))),
            None => _ = keepsakes.cooldowns_ms.insert(name.clone(), left_ms),
        }
    }
    actor.shorten_cooldowns(&tables, clock);
    growth::settle_level(world, entity);
    keepsakes.buffs = Combat::new(world, clock.tick).restore(unit, past);
    if keepsakes != Character::default() {
        world.entity_mut(entity).insert(Keepsakes(keepsakes));
    }
    Ok(())
}

pub(crate) fn register(rules: &mut Rules) {
    rules.saved::<Keepsakes>("keepsakes");
}
