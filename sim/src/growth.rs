//! Experience, levels, and points to spend on attributes.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::{AttributeId, Tables};

use crate::{
    Clock, CommandError, Editions, EventBuffer, Health, Position, Reach, Roster, Rules, Side, UnitId, combat::Combat,
    movement::Bodies,
};

/// Allies this near to a kill share its experience.
pub(crate) const SHARING_CM: i32 = 3000;

/// A unit's level. A unit without one is of level 1.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Level(pub u32);

/// What a player's character has earned. Only its owner is sent it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The total so far.
    pub experience: u64,
    /// The points that have been put into each attribute.
    pub spent: Vec<Spent>,
}

/// The points in one attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spent {
    /// Which.
    pub attribute: AttributeId,
    /// How many.
    pub points: u32,
}

/// The event of a unit reaching a higher level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LevelledUp {
    /// Who.
    pub unit: UnitId,
    /// Its new level.
    pub level: u32,
}

/// Has the server save a character at once, because it has gained something that must not be lost. No client is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progressed(pub UnitId);

impl Level {
    /// The level of a unit that may have none.
    pub fn of(level: Option<Self>) -> u32 {
        level.map_or(1, |level| level.0)
    }
}

impl Progress {
    /// The points that are left to spend. Those in an attribute that no longer takes any are free again.
    pub fn free_points(&self, tables: &Tables) -> u32 {
        let earned = self.level_row(tables).map_or(0, |row| row.points);
        let counted = self.spent.iter().filter(|spent| value_in(&tables.point_values, spent.attribute).is_some());
        counted.fold(earned, |left, spent| left.saturating_sub(spent.points))
    }

    /// What its level and its points add to an attribute.
    pub fn bonus(&self, attribute: AttributeId, tables: &Tables) -> f64 {
        let points = self.spent.iter().find(|spent| spent.attribute == attribute).map_or(0, |spent| spent.points);
        let by_level = self.level_row(tables).and_then(|row| value_in(&row.attributes, attribute));
        by_level.unwrap_or(0.0) + f64::from(points) * value_in(&tables.point_values, attribute).unwrap_or(0.0)
    }

    fn level_row<'a>(&self, tables: &'a Tables) -> Option<&'a tickwright_data::LevelRow> {
        tables.levels.get(tables.level_at(self.experience) as usize - 1)
    }
}

pub(crate) fn value_in(list: &[(AttributeId, f32)], attribute: AttributeId) -> Option<f64> {
    list.iter().find(|(listed, _)| *listed == attribute).map(|(_, value)| f64::from(*value))
}

/// Gives a character experience. Other units gain none.
pub(crate) fn give_experience(world: &mut World, unit: UnitId, amount: u64) {
    let Some(entity) = world.resource::<Roster>().entity(unit) else { return };
    let Some(mut progress) = world.get_mut::<Progress>(entity) else { return };
    progress.experience = progress.experience.saturating_add(amount);
    let before = Level::of(world.get(entity).copied());
    settle_level(world, entity);
    if let level = Level::of(world.get(entity).copied())
        && level > before
        && let Some(&position) = world.get::<Position>(entity)
    {
        let tick = world.resource::<Clock>().tick;
        Combat::new(world, tick).tell(unit, position.cm(), LevelledUp { unit, level });
    }
    EventBuffer::tell(world, Reach::Owner(unit), Progressed(unit));
}

/// Gives a unit the level that its row and its experience come to.
pub(crate) fn settle_level(world: &mut World, entity: Entity) {
    let (tables, unit) = (world.resource::<Editions>().tables(), world.entity(entity));
    let born_at = unit.get().map_or(1, |&crate::Kind(kind)| tables.units[kind].level);
    let level = born_at.max(unit.get::<Progress>().map_or(1, |progress| tables.level_at(progress.experience)));
    if level != Level::of(unit.get().copied()) {
        world.entity_mut(entity).insert(Level(level));
    }
}

/// Splits what a kill gives evenly between the killer and the living allies near the fallen. The allies of a killer
/// who has left are those of the side that the blow came from.
pub(crate) fn share_experience(world: &mut World, (killer, blow_side): (UnitId, Side), fallen: Entity, amount: u32) {
    let present = world.resource::<Roster>().entity(killer).map(|killer| world.entity(killer));
    let side = present.and_then(Side::of_entity).unwrap_or(blow_side);
    let fallen = world.entity(fallen);
    let Some(position) = fallen.get::<Position>().filter(|_| Side::of_entity(fallen) != Some(side)) else { return };
    let mut sharers = SmallVec::<[UnitId; 8]>::new();
    if present.is_some_and(|killer| killer.contains::<Progress>()) {
        sharers.push(killer);
    }
    let bodies = world.resource::<Bodies>();
    bodies.units_near(position.cm(), SHARING_CM, |unit, entity| {
        let other = world.entity(entity);
        let is_near = bodies.of(entity).0.as_dvec2().distance(position.cm().as_dvec2()) <= SHARING_CM.into();
        let is_ally = other.contains::<Progress>() && unit != killer && Side::of_entity(other) == Some(side);
        sharers.extend((is_near && is_ally && other.get() != Some(&Health(0))).then_some(unit));
    });
    sharers.sort_unstable();
    let share = u64::from(amount).div_ceil(sharers.len().max(1) as u64);
    sharers.into_iter().for_each(|unit| give_experience(world, unit, share));
}

pub(crate) fn spend_point(
    world: &mut World,
    unit: (UnitId, Entity),
    attribute: AttributeId,
) -> Result<(), CommandError> {
    let tables = world.resource::<Editions>().tables().clone();
    value_in(&tables.point_values, attribute).ok_or(CommandError::TakesNoPoints)?;
    let progress = world.get_mut::<Progress>(unit.1).filter(|progress| progress.free_points(&tables) > 0);
    let spent = &mut progress.ok_or(CommandError::NoPoints)?.into_inner().spent;
    match spent.iter_mut().find(|spent| spent.attribute == attribute) {
        Some(spent) => spent.points += 1,
        None => spent.push(Spent { attribute, points: 1 }),
    }
    EventBuffer::tell(world, Reach::Owner(unit.0), Progressed(unit.0));
    Ok(())
}

pub(crate) fn register(rules: &mut Rules) {
    rules.saved::<Level>("level").saved::<Progress>("progress").event::<LevelledUp>().event::<Progressed>();
}
