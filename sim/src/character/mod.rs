//! A player's character apart from any world: what crosses between spaces, and what is stored.
//!
//! It names rows by the designer's ids and times by what is left of them, so it outlives edits and restarts.

pub(crate) mod autosave;
pub(crate) mod components;
pub(crate) mod deliveries;
mod json;
pub(crate) mod mounts;
pub(crate) mod pets;

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_store::{Goods, Identity};

pub(crate) use components::SavedComponents;
pub use components::Unsaved;
pub use deliveries::Delivered;
pub(crate) use deliveries::GoodsKind;
pub use json::Json;
pub use mounts::Mount;
pub use pets::Pet;

use crate::{
    Actor, Clock, CommandError, Editions, Health, InputQueue, Kind, Mana, MaxHealth, MaxMana, Modifier, Parts, Pools,
    Position, Progress, Respawning, Rules, Spent, UnitId,
    combat::{self, Combat},
    command::entity_of,
    rules::InForce,
    unit::modifiers,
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
    /// For a dead one that is waiting to respawn: how long it has to go.
    pub respawn_in_ms: Option<u64>,
    /// The summons that go wherever it does.
    pub pets: Vec<Pet>,
    /// By source.
    pub modifiers: BTreeMap<String, Modifier>,
    /// The number of the last delivery that it has applied.
    pub last_delivery: u64,
    /// Goods that it was sent, and that the game could not read.
    pub unread_goods: Vec<Goods>,
    /// The points held of each resource besides mana. One that is absent is as at birth.
    pub resources: BTreeMap<String, u32>,
}

impl Character {
    /// Takes the components that could not be captured from an earlier save of the same character.
    pub fn fill_from(&mut self, earlier: &Self, unsaved: &[Unsaved]) {
        // A pet has no id, so it is known only by its place in an unchanged list.
        let are_pets_same =
            self.pets.iter().map(|pet| &pet.state.unit).eq(earlier.pets.iter().map(|it| &it.state.unit));
        for &Unsaved { name, pet, .. } in unsaved {
            let (to, from) = match pet {
                None => (&mut *self, earlier),
                Some(index) if are_pets_same => (&mut self.pets[index].state, &earlier.pets[index].state),
                Some(_) => continue,
            };
            to.components.extend(from.components.get(name).map(|json| (name.into(), json.clone())));
        }
        // Goods may have gone into any component. Saving none of the new values lets them be delivered again.
        if (self.last_delivery, &self.unread_goods) != (earlier.last_delivery, &earlier.unread_goods) {
            self.components.clone_from(&earlier.components);
            self.unread_goods.clone_from(&earlier.unread_goods);
            self.last_delivery = earlier.last_delivery;
        }
    }
}

/// What the server knows of a player's character, beyond this space.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerInfo {
    /// Its ids, which outlast a change of name.
    pub identity: Identity,
    /// The group that is its party, if it is in one.
    pub party: Option<String>,
    /// All of the groups that it is in, in order of name.
    pub groups: Vec<String>,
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
#[derive(Component, Default, Serialize, Deserialize)]
struct Unrecognised(Character);

pub(crate) fn capture(world: &World, unit: UnitId) -> Result<(Character, Vec<Unsaved>), CommandError> {
    let entity = entity_of(world, unit)?;
    let (mut character, mut unsaved) = describe(world, world.entity(entity)).ok_or(CommandError::NoSuchUnit(unit))?;
    for (pet, of_pet) in pets::capture(world, entity) {
        unsaved.extend(of_pet.into_iter().map(|it| Unsaved { pet: Some(character.pets.len()), ..it }));
        character.pets.push(pet);
    }
    Ok((character, unsaved))
}

/// One unit, without its pets.
fn describe(world: &World, own: EntityRef) -> Option<(Character, Vec<Unsaved>)> {
    let (clock, tables) = (*world.resource::<Clock>(), world.resource::<Editions>().tables());
    let (&Kind(kind), actor) = (own.get()?, own.get::<Actor>()?);
    let mut character = own.get::<Unrecognised>().map(|unrecognised| unrecognised.0.clone()).unwrap_or_default();
    character.unit.get_or_insert_with(|| tables.units[kind].id.clone());
    if let Some(&Health(health @ 1..)) = own.get() {
        character.at_cm = own.get::<Position>().map(|position| position.cm());
        (character.health, character.mana) = (Some(health), own.get().map(|&Mana(mana)| mana));
        let pools = own.get::<Pools>().into_iter().flat_map(|pools| &pools.0);
        character.resources.extend(pools.map(|pool| (tables.resources[pool.resource].id.clone(), pool.points)));
        character.buffs.extend(combat::kept_buffs(world, own, clock));
    } else {
        character.respawn_in_ms = own.get().map(|&Respawning { at }| clock.ms_in(at.saturating_sub(clock.tick)));
    }
    if let Some(Progress { experience, spent }) = own.get() {
        character.experience = *experience;
        character.points.extend(spent.iter().map(|it| (tables.attributes[it.attribute].id.clone(), it.points)));
    }
    let last_step = own.get::<InputQueue>().map_or(clock.tick, InputQueue::last_step);
    let cooldowns = actor.cooldowns.left(last_step);
    character
        .cooldowns_ms
        .extend(cooldowns.map(|(skill, steps)| (tables.skills[skill].id.clone(), clock.ms_in(steps))));
    character.modifiers = modifiers::sources_of(own);
    if let Some(deliveries::Received { last_number, unread, .. }) = own.get() {
        (character.last_delivery, character.unread_goods) = (*last_number, unread.clone());
    }
    let unsaved = world.part::<InForce>().0.saved_components.write(own, &mut character.components);
    Some((character, unsaved))
}

/// Makes a new unit into a character. `clock` is at the tick whose snapshots will first show it.
pub(crate) fn restore(
    world: &mut World,
    (unit, entity): (UnitId, Entity),
    past: &Character,
    clock: Clock,
) -> Result<(), CommandError> {
    let tables = world.resource::<Editions>().tables().clone();
    let unknown_kind = past.unit.clone().filter(|kind| tables.units.find(kind).is_none());
    let mut unrecognised = Character { unit: unknown_kind, ..Character::default() };
    let mut progress = Progress { experience: past.experience, spent: Vec::new() };
    for (name, &points) in &past.points {
        match tables.attributes.find(name) {
            Some(attribute) => progress.spent.push(Spent { attribute, points }),
            None => _ = unrecognised.points.insert(name.clone(), points),
        }
    }
    world.entity_mut(entity).insert(progress);
    restore_unit(world, (unit, entity), past, unrecognised, clock)?;

    if past.last_delivery > 0 || !past.unread_goods.is_empty() {
        let (last_number, unread) = (past.last_delivery, past.unread_goods.clone());
        world.entity_mut(entity).insert(deliveries::Received { last_number, unread, withheld: Vec::new() });
    }
    if !past.unread_goods.is_empty() {
        deliveries::queue(world, unit, None);
    }
    if let Some(wait_ms) = past.respawn_in_ms {
        Combat::new(world, clock.tick).lie_dead(unit, wait_ms.min(u32::MAX.into()));
    }
    let left_behind = pets::restore(world, (unit, entity), &past.pets, clock);
    if !left_behind.is_empty() {
        world.entity_mut(entity).entry::<Unrecognised>().or_default().get_mut().0.pets = left_behind;
    }
    Ok(())
}

/// Restores what characters and pets both have. What the game lacks is added to `unrecognised`, which the unit is given.
fn restore_unit(
    world: &mut World,
    (unit, entity): (UnitId, Entity),
    past: &Character,
    mut unrecognised: Character,
    clock: Clock,
) -> Result<(), CommandError> {
    let tables = world.resource::<Editions>().tables().clone();
    let rules = world.part::<InForce>().0.clone();
    let mut own = world.entity_mut(entity);
    unrecognised.components = rules.saved_components.read(&mut own, &past.components)?;
    modifiers::restore(&mut own, &past.modifiers, &tables);
    let vitals = own.get_components_mut::<(&mut Health, &MaxHealth, &mut Mana, &MaxMana, &mut Actor)>();
    let (mut health, full_health, mut mana, full_mana, mut actor) = vitals.expect("it has just been made");
    health.0 = past.health.unwrap_or(u32::MAX).clamp(1, full_health.0);
    mana.0 = past.mana.unwrap_or(u32::MAX).min(full_mana.0);
    for (name, &left_ms) in &past.cooldowns_ms {
        match tables.skills.find(name) {
            Some(skill) => actor.cooldowns.set(skill, clock.tick - 1 + clock.ticks_in(left_ms.min(u32::MAX.into()))),
            None => _ = unrecognised.cooldowns_ms.insert(name.clone(), left_ms),
        }
    }
    actor.cooldowns.shorten(&tables, clock);
    let mut pools = own.get_mut::<Pools>();
    for (name, &points) in &past.resources {
        match pools.iter_mut().flat_map(|pools| &mut pools.0).find(|it| tables.resources[it.resource].id == *name) {
            Some(pool) => pool.points = points.min(pool.max_points),
            None => _ = unrecognised.resources.insert(name.clone(), points),
        }
    }
    unrecognised.buffs = Combat::new(world, clock.tick).restore(unit, past);
    if unrecognised != Character::default() {
        world.entity_mut(entity).insert(Unrecognised(unrecognised));
    }
    Ok(())
}

pub(crate) fn register(rules: &mut Rules) {
    rules
        .saved::<Unrecognised>("unrecognised")
        .saved::<deliveries::Received>("received")
        .saved::<PlayerInfo>("player_info");
}
