//! The questions that a step asks about the rest of the world. The server checks each; a client assumes that its aim is
//! valid.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{SkillId, Tables};

use crate::{Body, Cast, UnitId};

/// Why a cast did not happen. It cost nothing. Each displays as words for the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[expect(missing_docs, reason = "the message says it")]
pub enum Refusal {
    #[error("you do not have that skill")]
    NotKnown,
    #[error("you are dead")]
    Dead,
    #[error("you are stunned, silenced or afraid")]
    Disabled,
    #[error("you cannot move")]
    Rooted,
    #[error("you are busy")]
    Busy,
    #[error("that is not ready yet")]
    Cooldown,
    #[error("you lack the mana")]
    Mana,
    #[error("there is no such target")]
    NoTarget,
    #[error("that is not for a target of that team")]
    WrongTeam,
    #[error("that is out of range")]
    OutOfRange,
    #[error("a wall is in the way")]
    NoLineOfSight,
    #[error("your level is too low for that")]
    Locked,
}

/// Something that happened in a step, for combat to handle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepEvent {
    /// A cast was refused, when pressed or at release.
    Refused(SkillId, Refusal),
    /// A cast entered the phase that it is now in.
    Entered(Cast),
    /// A cast was released, and is to be paid for.
    Released(Cast),
    /// A cast's group is to run, from a place: at release, or at each pulse of a channel.
    Pulsed(Cast, IVec2),
    /// The player cancelled a wind-up or channel, or its target was lost.
    Stopped(Cast),
    /// The flight with this ticket has ended.
    Landed {
        /// Identifies the flight.
        ticket: u32,
        /// Whether the flight's `then` group is cancelled.
        is_void: bool,
    },
    /// The unit has come back to life.
    Revived,
}

/// Answers a step's questions, and receives its events.
pub trait Referee {
    /// The tables of an edition.
    fn tables(&self, edition: u32) -> &Tables;

    /// The skill that pressing one really casts, and the edition in force.
    fn choose(&self, pressed: SkillId) -> Result<(SkillId, u32), Refusal>;

    /// Whether the unit has the mana.
    fn can_pay(&self, cost: u32) -> bool;

    /// Whether a cast's target is valid, in range and in sight from a place.
    fn check_aim(&self, cast: &Cast, from_cm: IVec2) -> Result<(), Refusal>;

    /// The body of another unit.
    fn body_of(&self, unit: UnitId) -> Option<Body>;

    /// Receives an event of the step.
    fn note(&mut self, event: StepEvent);
}
