//! What a player asks of one step: intent, never a position.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{AimKind, SkillId};

use crate::{Facing, Heading, Tick, UnitId, Walk};

/// One step's worth of intent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Where to go.
    pub walk: Walk,
    /// Where to look, whichever way the unit walks.
    pub facing: Facing,
    /// What to do, once.
    pub order: Option<Order>,
    /// What the newest cast is pointed at. It follows this until release.
    pub aim: Aim,
    /// The age in ticks of the client's newest snapshot at this step. The announcements in that snapshot start now.
    pub heard_lag: u8,
    /// How far behind this step the client was drawing other units, in quarters of a tick.
    pub view_lag_quarters: u8,
}

impl Input {
    /// The input without its places and units, which mean nothing in another space.
    #[must_use]
    pub fn in_another_space(self) -> Self {
        let walk = if self.walk.goal_cm().is_some() { Walk::Stay } else { self.walk };
        Self { walk, facing: self.facing, heard_lag: self.heard_lag, ..Self::default() }
    }
}

/// Something to do once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// Casts a skill, now or as soon as it can be, if that is within 300 ms.
    Cast(SkillId),
    /// Ends a wind-up or a channel, and forgets a waiting cast.
    Cancel,
    /// Lets go of a skill with `hold_ms`, which is then released as soon as its `cast_ms` is over.
    Release,
}

/// What a cast is pointed at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aim {
    /// Nothing in particular.
    #[default]
    Nothing,
    /// A unit, and the place in centimetres where the caster sees it, which is where a charge is to end.
    Unit(UnitId, IVec2),
    /// A place, in centimetres.
    Point(IVec2),
    /// A direction.
    Direction(Heading),
}

impl From<UnitId> for Aim {
    /// For an order, which needs no place for its target.
    fn from(unit: UnitId) -> Self {
        Self::Unit(unit, IVec2::ZERO)
    }
}

impl From<IVec2> for Aim {
    fn from(place_cm: IVec2) -> Self {
        Self::Point(place_cm)
    }
}

impl From<Heading> for Aim {
    fn from(heading: Heading) -> Self {
        Self::Direction(heading)
    }
}

impl Aim {
    /// The unit, if it is at one.
    pub fn unit(self) -> Option<UnitId> {
        if let Self::Unit(unit, _) = self { Some(unit) } else { None }
    }

    /// The place, if it has one.
    pub fn place_cm(self) -> Option<IVec2> {
        if let Self::Unit(_, at_cm) | Self::Point(at_cm) = self { Some(at_cm) } else { None }
    }

    /// The way that it points from a place. Where that says nothing, it is the way that the unit faces.
    pub fn heading(self, from_cm: IVec2, facing: Facing) -> Heading {
        match self {
            Self::Direction(heading) => heading,
            _ => self.place_cm().and_then(|to_cm| Heading::between(from_cm, to_cm)).unwrap_or(facing.into()),
        }
    }

    /// Converts the aim to this kind, if possible. A point out of range is moved to the edge of the range.
    pub(super) fn fitted(self, kind: AimKind, range_cm: u32, from_cm: IVec2, facing: Facing) -> Option<Self> {
        match kind {
            AimKind::Caster => Some(Self::Nothing),
            AimKind::Enemy | AimKind::Ally | AimKind::Unit | AimKind::Dead | AimKind::Corpse => {
                self.unit().map(|_| self)
            }
            AimKind::Direction => Some(Self::Direction(self.heading(from_cm, facing))),
            AimKind::Point => {
                let line_cm = self.place_cm()?.as_dvec2() - from_cm.as_dvec2();
                Some(Self::Point(from_cm + line_cm.clamp_length_max(range_cm.into()).as_ivec2()))
            }
        }
    }

    pub(crate) fn is_within_limits(self) -> bool {
        self.place_cm().is_none_or(super::limits::is_place)
    }

    /// Takes a newer aim, unless that is at nothing or at another unit.
    pub(super) fn follow(&mut self, newer: Self) {
        if newer != Self::Nothing && self.unit().is_none_or(|unit| newer.unit() == Some(unit)) {
            *self = newer;
        }
    }
}

/// When a step is, on its unit's timeline and on the server's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// The step's number, which is the tick that it was meant for.
    pub step: Tick,
    /// The newest tick that its player had heard of.
    pub heard: Tick,
    /// The tick in which it runs. A client assumes that its steps run on time.
    pub tick: Tick,
}

impl Moment {
    /// The moment of an input.
    pub fn of(step: Tick, input: &Input, tick: Tick) -> Self {
        Self { step, heard: step.saturating_sub(input.heard_lag.into()), tick }
    }
}
