//! A character's experience and points, and a unit's level. The feature `levels` has the rules that connect them.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{AttributeId, Tables};

use crate::{CommandError, Editions, Kind, Outgoing, Progressed, Rules, UnitId, scripting::emit};

/// A unit's level. A unit without one is of level 1.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Level(pub u32);

/// What a player's character has earned. Only its owner is sent it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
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
pub(crate) fn give_experience(world: &mut World, (unit, entity): (UnitId, Entity), amount: u64) {
    if let Some(mut progress) = world.get_mut::<Progress>(entity) {
        progress.experience = progress.experience.saturating_add(amount);
        note_progress(world, unit);
    }
}

fn note_progress(world: &mut World, unit: UnitId) {
    emit(world, "", || Progressed { unit });
    Outgoing::Save(unit).send(world);
}

/// Gives a unit that is no character the level of its edited row.
pub(crate) fn settle_level(world: &mut World, entity: Entity) {
    let (tables, unit) = (world.resource::<Editions>().tables(), world.entity(entity));
    let level = unit.get().map_or(1, |&Kind(kind)| tables.units[kind].level);
    if !unit.contains::<Progress>() && level != Level::of(unit.get().copied()) {
        world.entity_mut(entity).insert(Level(level));
    }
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
    note_progress(world, unit.0);
    Ok(())
}

pub(crate) fn register(rules: &mut Rules) {
    rules.saved::<Level>("level").saved::<Progress>("progress").event::<LevelledUp>();
}
