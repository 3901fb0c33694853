//! Everything that reaches a world from outside is a command, so a list of them repeats a game.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{AttributeId, Game, Id, KindId, Row, Table};

use crate::{
    Character, Clock, Editions, EventBuffer, Input, InputQueue, Loadout, Obstacle, Progressed, Reach, Receipt, Records,
    Roster, Space, Tick, UnitId, actor,
    character::{self, pets},
    combat::{self, CommandEffect, inflict},
    gates::set_gate,
    growth, movement, release_control, scripting, unit,
};

/// A change made between two ticks, or by a system through [`Orders`](crate::Orders).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Adds a unit.
    Spawn(Box<NewUnit>),
    /// Removes a unit. A character takes its pets along.
    Remove(UnitId),
    /// Hands a unit to a player, whose first step is the next tick's. Inputs from an earlier player are dropped.
    Possess(UnitId),
    /// Moves a unit to the nearest free place to a point, in centimetres, through anything. A character's pets follow.
    Teleport(UnitId, IVec2),
    /// Moves a unit to one of its team's starts.
    SendToStart(UnitId),
    /// Gives the player of a character that is steering another unit their own back.
    LetGo(UnitId),
    /// Puts a unit, with its summons, in a team or in none.
    Enlist(UnitId, Option<String>),
    /// Puts one of a character's free points into an attribute.
    Spend(UnitId, AttributeId),
    /// Gives a character experience.
    GiveExperience(UnitId, u64),
    /// Has a character saved at once.
    Save(UnitId),
    /// Gives a unit the buff of this name, as if from itself.
    Buff(UnitId, String),
    /// Ends a unit's buff of this name.
    Dispel(UnitId, String),
    /// Takes health, after shields.
    #[expect(missing_docs, reason = "each is as its name says")]
    Damage { unit: UnitId, points: u32, by: UnitId },
    /// Gives health.
    #[expect(missing_docs, reason = "each is as its name says")]
    Heal { unit: UnitId, points: u32, by: UnitId },
    /// Runs a group of `effects` on a unit.
    #[expect(missing_docs, reason = "each is as its name says")]
    RunGroup { unit: UnitId, group: String, by: UnitId },
    /// Hands a player's message, still packed, to the handlers of its name.
    #[expect(missing_docs, reason = "each is as its name says")]
    Message { from: UnitId, name: String, bytes: Vec<u8> },
    /// Gives the store's answer to a transaction.
    Answer(Receipt, tickwright_store::Outcome),
    /// Opens or closes every gate of a name.
    Gate {
        /// The name of the map's object.
        name: String,
        /// Whether to open it.
        is_open: bool,
    },
    /// Puts a barrier up, for a time or for good.
    Raise {
        /// Its shape.
        obstacle: Obstacle,
        /// How long it stands.
        life_ms: Option<u32>,
    },
    /// Queues a player's input.
    Input {
        /// The possessed unit.
        unit: UnitId,
        /// The tick that the input is meant for.
        step: Tick,
        /// What the player wants.
        input: Input,
    },
}

/// A unit to be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NewUnit {
    /// The id of a row of the `units` table.
    pub kind: String,
    /// What players see it called.
    pub name: Option<String>,
    /// Without one, the unit is a team of one.
    pub team: Option<String>,
    /// The unit whose side it is on, and who gets the credit for its kills.
    pub summoner: Option<UnitId>,
    /// Its own skills and buffs.
    pub loadout: Loadout,
    /// It appears at the nearest free place to this; by default, at one of the map's starts.
    pub near_cm: Option<IVec2>,
    /// For a player's character, all that it brings with it but its place. Only a character gains experience.
    pub character: Option<Character>,
}

impl NewUnit {
    /// A unit of a row of the `units` table, to appear at the nearest free place to a point.
    pub fn at(kind: &str, near_cm: IVec2) -> Self {
        Self { kind: kind.into(), near_cm: Some(near_cm), ..Self::default() }
    }
}

/// Why a command did nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommandError {
    /// The unit is not in this space, or no longer.
    #[error("there is no unit {}", .0.0)]
    NoSuchUnit(UnitId),
    /// The table of the first name lacks the row of the second.
    #[error("the {0} table has no `{1}`")]
    NoSuchRow(&'static str, String),
    /// Walls and bodies fill everywhere that the unit could appear.
    #[error("there is no room to stand")]
    NoRoom,
    /// The map lacks the gate.
    #[error("the map has no gate `{0}`")]
    NoSuchGate(String),
    /// The game's `[points]` do not list the attribute.
    #[error("that attribute takes no points")]
    TakesNoPoints,
    /// The character has spent all that it has earned.
    #[error("there are no points to spend")]
    NoPoints,
    /// One of the character's components is not what the game's code takes it for.
    #[error("the saved character cannot be read: {0}")]
    Unreadable(String),
    /// The space has as many barriers as it may.
    #[error("there are too many barriers")]
    TooManyBarriers,
    /// The unit has no player, or the input is not the next one, or it is too far ahead of its time.
    #[error("the input is out of turn")]
    OutOfTurn,
    /// The game's code has panicked in this space, which is about to be restarted.
    #[error("the space has failed, and is being restarted")]
    SpaceFailed,
}

impl Space {
    /// Carries out a command, and returns the unit that it concerned, or [`UnitId::NONE`].
    pub fn apply(&mut self, command: &Command) -> Result<UnitId, CommandError> {
        carry_out(&mut self.world, command)
    }

    /// Carries out a [`Command::Input`], for a caller that sends many and already knows the unit's entity.
    #[inline]
    pub fn queue_input(&mut self, entity: Entity, step: Tick, input: Input) -> Result<(), CommandError> {
        offer(self.pilots.get_mut(&mut self.world, entity).ok(), self.clock, step, input)
    }

    /// Swaps in edited tables, whose ids follow on from the present ones', as `Game::reload` sees to.
    ///
    /// What is under way finishes by the rows that it began with, and living units take their new numbers.
    pub fn reload(&mut self, game: &Game) {
        combat::reload(&mut self.world, game);
    }

    /// The entity of a unit.
    pub fn entity(&self, unit: UnitId) -> Result<Entity, CommandError> {
        entity_of(&self.world, unit)
    }
}

pub(crate) fn carry_out(world: &mut World, command: &Command) -> Result<UnitId, CommandError> {
    let (tick, tables) = (world.resource::<Clock>().tick + 1, world.resource::<Editions>().tables().clone());
    match *command {
        Command::Spawn(ref new) => spawn(world, find(("units", &tables.units), &new.kind)?, new, tick),
        Command::Remove(unit) => remove(world, unit),
        Command::Possess(unit) => {
            let entity = entity_of(world, unit)?;
            release_control(world, unit);
            actor::possess(world, unit, entity).ok_or(CommandError::NoSuchUnit(unit))
        }
        Command::Teleport(unit, near_cm) => teleport(world, unit, Some(near_cm)),
        Command::SendToStart(unit) => teleport(world, unit, None),
        Command::LetGo(unit) => {
            release_control(world, unit);
            Ok(unit)
        }
        Command::Enlist(unit, ref team) => {
            unit::enlist(world, entity_of(world, unit)?, team.as_deref());
            Ok(unit)
        }
        Command::Spend(unit, attribute) => {
            growth::spend_point(world, (unit, entity_of(world, unit)?), attribute).map(|()| unit)
        }
        Command::GiveExperience(unit, amount) => {
            entity_of(world, unit).map(|_| growth::give_experience(world, unit, amount)).map(|()| unit)
        }
        Command::Save(unit) => {
            world.get::<crate::Progress>(entity_of(world, unit)?).ok_or(CommandError::NoSuchUnit(unit))?;
            EventBuffer::tell(world, Reach::Owner(unit), Progressed(unit));
            Ok(unit)
        }
        Command::Buff(unit, ref buff) => {
            inflict(world, unit, CommandEffect::Buff(find(("buffs", &tables.buffs), buff)?), unit)
        }
        Command::Dispel(unit, ref buff) => {
            inflict(world, unit, CommandEffect::Dispel(find(("buffs", &tables.buffs), buff)?), unit)
        }
        Command::Damage { unit, points, by } => inflict(world, unit, CommandEffect::Damage(points), by),
        Command::Heal { unit, points, by } => inflict(world, unit, CommandEffect::Heal(points), by),
        Command::RunGroup { unit, ref group, by } => {
            inflict(world, unit, CommandEffect::Group(find(("effects", &tables.groups), group)?), by)
        }
        Command::Message { from, ref name, ref bytes } => {
            scripting::receive(world, from, name, bytes);
            Ok(from)
        }
        Command::Answer(receipt, ref outcome) => {
            world.resource_mut::<Records>().answer(receipt, outcome);
            Ok(UnitId::NONE)
        }
        Command::Gate { ref name, is_open } => set_gate(world, name, is_open).map(|()| UnitId::NONE),
        Command::Raise { obstacle, life_ms } => movement::raise(world, obstacle, tick, life_ms),
        Command::Input { unit, step, input } => {
            let (entity, clock) = (entity_of(world, unit)?, *world.resource());
            offer(world.get_mut(entity), clock, step, input).map(|()| unit)
        }
    }
}

pub(crate) fn entity_of(world: &World, unit: UnitId) -> Result<Entity, CommandError> {
    world.resource::<Roster>().entity(unit).ok_or(CommandError::NoSuchUnit(unit))
}

fn find<R: Row>((title, table): (&'static str, &Table<R>), name: &str) -> Result<Id<R>, CommandError> {
    table.find(name).ok_or_else(|| CommandError::NoSuchRow(title, name.into()))
}

fn spawn(world: &mut World, kind: KindId, new: &NewUnit, tick: Tick) -> Result<UnitId, CommandError> {
    let ((unit, entity), clock) = (unit::spawn(world, kind, new, tick)?, Clock { tick, ..*world.resource() });
    if let Some(past) = &new.character {
        character::restore(world, (unit, entity), past, clock).inspect_err(|_| _ = world.despawn(entity))?;
        scripting::join(world, unit, new.name.as_deref());
    }
    Ok(unit)
}

fn remove(world: &mut World, unit: UnitId) -> Result<UnitId, CommandError> {
    let pets = pets::of(world, entity_of(world, unit)?);
    unit::remove(world, unit)?;
    pets.into_iter().try_for_each(|(pet, ..)| unit::remove(world, pet))?;
    Ok(unit)
}

fn teleport(world: &mut World, unit: UnitId, near_cm: Option<IVec2>) -> Result<UnitId, CommandError> {
    let entity = entity_of(world, unit)?;
    release_control(world, unit);
    let at_cm = unit::teleport(world, (unit, entity), near_cm)?;
    pets::follow_teleport(world, entity, at_cm);
    Ok(unit)
}

#[inline]
fn offer(pilot: Option<Mut<InputQueue>>, clock: Clock, step: Tick, input: Input) -> Result<(), CommandError> {
    let is_taken = pilot.is_some_and(|mut pilot| pilot.bypass_change_detection().offer(clock, step, input));
    is_taken.then_some(()).ok_or(CommandError::OutOfTurn)
}
