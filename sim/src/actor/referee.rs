//! The questions that a step asks about the rest of the world. The server checks each; a client assumes that its aim is
//! valid.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{Party, SkillId, SkillNumber, SkillRow, Stat, Tables, Variable};

use crate::{Aim, Body, Cast, UnitId};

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
    #[error("the condition for that is not met")]
    Condition,
    #[error("you lack what that costs")]
    Resource,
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
        /// How it went.
        end: FlightEnd,
    },
    /// The unit has come back to life.
    Revived,
}

/// How a flight ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FlightEnd {
    /// It goes all the way.
    Arrived,
    /// A wall or a barrier cuts it short.
    HitWall,
    /// It is interrupted, so its `then` group is cancelled.
    Void,
}

/// Answers a step's questions, and receives its events.
pub trait Referee {
    /// The tables of an edition.
    fn tables(&self, edition: u32) -> &Tables;

    /// The skill that pressing one really casts, and the edition in force.
    fn choose(&self, pressed: SkillId) -> Result<(SkillId, u32), Refusal>;

    /// A stat of another unit, or else of this one. A client does not know all of them.
    fn stat(&self, other: Option<UnitId>, stat: Stat) -> Option<f64>;

    /// Whether a cast's target is valid, in range and in sight from a place.
    fn check_aim(&self, cast: &Cast, from_cm: IVec2) -> Result<(), Refusal>;

    /// The body of another unit.
    fn body_of(&self, unit: UnitId) -> Option<Body>;

    /// Receives an event of the step.
    fn note(&mut self, event: StepEvent);

    /// What one of a skill's times, or its cost, comes to for this unit.
    #[inline]
    fn number(&self, row: &SkillRow, column: SkillNumber) -> u32 {
        row.number(column, |variable| read(self, variable, None).unwrap_or(0.0))
    }

    /// Whether the unit can pay for a skill.
    fn check_cost(&self, row: &SkillRow) -> Result<(), Refusal> {
        let (stat, lack) =
            row.resource.map_or((Stat::Mana, Refusal::Mana), |id| (Stat::Resource(id), Refusal::Resource));
        let cost = self.number(row, SkillNumber::Cost);
        (cost == 0 || self.stat(None, stat) >= Some(cost.into())).then_some(()).ok_or(lack)
    }

    /// Whether a skill's `when` holds. A client that lacks one of its stats assumes that it does.
    fn check_condition(&self, row: &SkillRow, aim: Aim) -> Result<(), Refusal> {
        let Some(when) = &row.when else { return Ok(()) };
        let read = |variable| read(self, variable, aim.unit());
        let is_unknown = when.variables().any(|variable| read(variable).is_none());
        (is_unknown || when.evaluate(|it| read(it).unwrap_or(0.0)) > 0.0).then_some(()).ok_or(Refusal::Condition)
    }
}

fn read(referee: &(impl Referee + ?Sized), variable: Variable, target: Option<UnitId>) -> Option<f64> {
    let Variable::Of(party, stat) = variable else { return None };
    referee.stat(target.filter(|_| party == Party::Target), stat)
}
