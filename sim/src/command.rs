//! Everything that reaches a world from outside is a command, so a list of them repeats a game.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{AttributeId, Game};

use crate::{
    Character, Clock, Editions, Input, Loadout, Obstacle, Pilot, Receipt, Records, Roster, Space, Tick, UnitId, actor,
    character, combat, growth, let_go, movement, set_gate, unit,
};

/// A change made between two ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Adds a unit.
    Spawn(Box<NewUnit>),
    /// Removes a unit.
    Remove(UnitId),
    /// Hands a unit to a player, whose first step is the next tick's. Inputs from an earlier player are dropped.
    Possess(UnitId),
    /// Moves a unit to the nearest free place to a point, in centimetres, through anything.
    Teleport(UnitId, IVec2),
    /// Gives the player of a character that is steering another unit their own back.
    LetGo(UnitId),
    /// Puts a unit, with its summons, in a team or in none.
    Enlist(UnitId, Option<String>),
    /// Puts one of a character's free points into an attribute.
    Spend(UnitId, AttributeId),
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

/// Why a command did nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommandError {
    /// The unit is not in this space, or no longer.
    #[error("there is no unit {}", .0.0)]
    NoSuchUnit(UnitId),
    /// The `units` table lacks the row.
    #[error("the units table has no `{0}`")]
    NoSuchKind(String),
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
}

impl Space {
    /// Carries out a command, and returns the unit that it concerned, or [`UnitId::NONE`].
    pub fn apply(&mut self, command: &Command) -> Result<UnitId, CommandError> {
        let tick = self.clock().tick + 1;
        match *command {
            Command::Spawn(ref new) => self.spawn(new, tick),
            Command::Remove(unit) => unit::remove(&mut self.world, unit).map(|()| unit),
            Command::Possess(unit) => {
                let entity = self.entity(unit)?;
                let_go(&mut self.world, unit);
                actor::possess(&mut self.world, unit, entity).ok_or(CommandError::NoSuchUnit(unit))
            }
            Command::Teleport(unit, near_cm) => {
                let entity = self.entity(unit)?;
                let_go(&mut self.world, unit);
                unit::teleport(&mut self.world, (unit, entity), near_cm).map(|()| unit)
            }
            Command::LetGo(unit) => {
                let_go(&mut self.world, unit);
                Ok(unit)
            }
            Command::Enlist(unit, ref team) => {
                let entity = self.entity(unit)?;
                unit::enlist(&mut self.world, entity, team.as_deref());
                Ok(unit)
            }
            Command::Spend(unit, attribute) => {
                let entity = self.entity(unit)?;
                growth::spend_point(&mut self.world, (unit, entity), attribute).map(|()| unit)
            }
            Command::Answer(receipt, ref outcome) => {
                self.world.resource_mut::<Records>().answer(receipt, outcome);
                Ok(UnitId::NONE)
            }
            Command::Gate { ref name, is_open } => set_gate(&mut self.world, name, is_open).map(|()| UnitId::NONE),
            Command::Raise { obstacle, life_ms } => movement::raise(&mut self.world, obstacle, tick, life_ms),
            Command::Input { unit, step, input } => self.queue_input(self.entity(unit)?, step, input).map(|()| unit),
        }
    }

    fn spawn(&mut self, new: &NewUnit, tick: Tick) -> Result<UnitId, CommandError> {
        let kind = self.world.resource::<Editions>().tables().units.find(&new.kind);
        let kind = kind.ok_or_else(|| CommandError::NoSuchKind(new.kind.clone()))?;
        let ((unit, entity), clock) = (unit::spawn(&mut self.world, kind, new, tick)?, Clock { tick, ..self.clock() });
        if let Some(past) = &new.character
            && let Err(error) = character::restore(&mut self.world, &self.rules, (unit, entity), past, clock)
        {
            self.world.despawn(entity);
            return Err(error);
        }
        Ok(unit)
    }

    /// Carries out a [`Command::Input`], for a caller that sends many and already knows the unit's entity.
    #[inline]
    pub fn queue_input(&mut self, entity: Entity, step: Tick, input: Input) -> Result<(), CommandError> {
        let clock = self.clock();
        let mut pilot = self.world.get_mut::<Pilot>(entity).ok_or(CommandError::OutOfTurn)?;
        pilot.bypass_change_detection().offer(clock, step, input).then_some(()).ok_or(CommandError::OutOfTurn)
    }

    /// Swaps in edited tables, whose ids follow on from the present ones', as `Game::reload` sees to.
    ///
    /// What is under way finishes by the rows that it began with, and living units take their new numbers.
    pub fn reload(&mut self, game: &Game) {
        combat::reload(&mut self.world, game);
    }

    /// The entity of a unit.
    pub fn entity(&self, unit: UnitId) -> Result<Entity, CommandError> {
        self.world.resource::<Roster>().entity(unit).ok_or(CommandError::NoSuchUnit(unit))
    }
}
