//! Everything that reaches a world from outside is a command, so a list of them repeats a game.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::Game;

use crate::{Editions, Input, Loadout, Obstacle, Pilot, Roster, Space, Tick, UnitId, actor, combat, movement, unit};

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
    /// The space has as many barriers as it may.
    #[error("there are too many barriers")]
    TooManyBarriers,
    /// The unit has no player, or the input is not the next one, or it is too far ahead of its time.
    #[error("the input is out of turn")]
    OutOfTurn,
}

impl Space {
    /// Carries out a command, and returns the unit that it concerned.
    pub fn apply(&mut self, command: &Command) -> Result<UnitId, CommandError> {
        match *command {
            Command::Spawn(ref spawn) => {
                let kind = self.world.resource::<Editions>().tables().units.find(&spawn.kind);
                let kind = kind.ok_or_else(|| CommandError::NoSuchKind(spawn.kind.clone()))?;
                let tick = self.clock().tick + 1;
                unit::spawn(&mut self.world, kind, spawn, tick)
            }
            Command::Remove(unit) => {
                self.world.despawn(self.entity(unit)?);
                Ok(unit)
            }
            Command::Possess(unit) => {
                let entity = self.entity(unit)?;
                actor::possess(&mut self.world, unit, entity).ok_or(CommandError::NoSuchUnit(unit))
            }
            Command::Teleport(unit, near_cm) => {
                let entity = self.entity(unit)?;
                unit::teleport(&mut self.world, (unit, entity), near_cm).map(|()| unit)
            }
            Command::Raise { obstacle, life_ms } => {
                let tick = self.clock().tick + 1;
                movement::raise(&mut self.world, obstacle, tick, life_ms)
            }
            Command::Input { unit, step, input } => self.queue_input(self.entity(unit)?, step, input).map(|()| unit),
        }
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
