//! What clients are told of combat.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{Area, EffectKind, GroupId, SkillId, Tables};

use super::effects::{COMMAND_ROW, RowId};
use crate::{CastPhase, Heading, Refusal, UnitId};

/// A unit's cast has entered a phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CastEvent {
    /// The caster.
    pub unit: UnitId,
    /// What it is casting.
    pub skill: SkillId,
    /// The phase.
    pub phase: CastPhase,
    /// How long the phase is to take.
    pub duration_ms: u32,
    /// The unit that it is aimed at.
    pub target: Option<UnitId>,
}

impl CastEvent {
    /// The name of the animation to play.
    pub fn animation<'a>(&self, tables: &'a Tables) -> Option<&'a str> {
        Some(&tables.skills.get(self.skill)?.animation)
    }
}

/// The player's cast did not happen. Only they are told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CastRefused {
    /// The skill.
    pub skill: SkillId,
    /// Why not.
    pub why: Refusal,
}

/// An effect, with all that it takes to draw it. Damage or healing without an area is told by its [`Hit`] alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// What it does.
    pub kind: EffectKind,
    /// Its group. If a game's own system has ordered the effect, the tables have no such group.
    pub group: GroupId,
    /// Its row in the group, from 0.
    pub row: u8,
    /// Whose it is.
    pub caster: UnitId,
    /// The unit that it is on, that it homes on, or that it summoned.
    pub target: Option<UnitId>,
    /// The centre of a circle or wall, or where a cone, line, projectile or flight starts. Absent, it is on its target.
    pub place_cm: Option<IVec2>,
    /// The way that it points.
    pub heading: Option<Heading>,
    /// Its extent.
    pub area: Option<Area>,
    /// Where a flight or an aimed projectile is to end.
    pub end_cm: Option<IVec2>,
    /// How long until it starts.
    pub delay_ms: Option<u32>,
    /// How long it repeats, stands, lasts or flies.
    pub duration_ms: Option<u32>,
    /// The number of a projectile that something can stop, for its [`Impact`].
    pub shot: Option<u16>,
}

impl Effect {
    pub(super) fn new(kind: EffectKind, caster: UnitId, (group, row): RowId) -> Self {
        Self {
            kind,
            group,
            row,
            caster,
            target: None,
            place_cm: None,
            heading: None,
            area: None,
            end_cm: None,
            delay_ms: None,
            duration_ms: None,
            shot: None,
        }
    }

    /// Its group, unless a game's own system has ordered it.
    pub(super) fn table_group(&self) -> Option<GroupId> {
        (self.group != COMMAND_ROW.0).then_some(self.group)
    }
}

/// Damage or healing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Who did it.
    pub from: UnitId,
    /// To whom.
    pub to: UnitId,
    /// The group of the effect. What a game's own system deals has none.
    pub group: Option<GroupId>,
    /// The skill that caused it.
    pub skill: Option<SkillId>,
    /// Whether it gave health.
    pub is_heal: bool,
    /// The health lost or gained.
    pub amount: u32,
    /// The damage that shields took instead.
    pub absorbed: Option<u32>,
}

/// An aimed projectile has ended early, at a unit or a barrier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    /// Which one.
    pub shot: u16,
    /// Where.
    pub at_cm: IVec2,
}

/// A unit has died.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Died {
    /// Who.
    pub unit: UnitId,
    /// Who gets the credit: whoever struck the last blow, or their summoner.
    pub killer: UnitId,
    /// The skill that caused the last hit.
    pub skill: Option<SkillId>,
}
