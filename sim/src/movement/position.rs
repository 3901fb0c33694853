//! Where a unit is.

use bevy_ecs::prelude::*;
use glam::{I16Vec2, IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// Velocities and remainders are counted in fine units, this many to the centimetre.
pub const FINE_PER_CM: i32 = 256;

/// A place in whole centimetres, and the remainder that the next step starts with.
///
/// Only the centimetres collide and are shown to others. Carrying the remainder keeps speed true at any tick rate.
/// Movement owns this component: other systems read it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    cm: IVec2,
    carry_fine: I16Vec2,
}

impl Position {
    /// Exactly at a place.
    pub fn at(cm: IVec2) -> Self {
        Self { cm, carry_fine: I16Vec2::ZERO }
    }

    /// At a place, with a remainder.
    pub fn carrying(cm: IVec2, carry_fine: I16Vec2) -> Self {
        Self { cm, carry_fine }
    }

    /// The place in centimetres.
    pub fn cm(self) -> IVec2 {
        self.cm
    }

    /// The place in metres.
    pub fn metres(self) -> Vec2 {
        self.cm.as_vec2() / 100.0
    }

    /// The remainder: within half a centimetre in the open, and a little more where rounding avoided a contact.
    pub fn carry_fine(self) -> IVec2 {
        self.carry_fine.as_ivec2()
    }

    /// The place and the remainder together.
    pub fn fine(self) -> IVec2 {
        self.cm * FINE_PER_CM + self.carry_fine()
    }

    /// The position at `offset_fine` from `from_cm`, to the nearest centimetre.
    pub fn rounded(from_cm: IVec2, offset_fine: IVec2) -> Self {
        let whole_cm = (offset_fine + FINE_PER_CM / 2) >> FINE_PER_CM.ilog2();
        Self { cm: from_cm + whole_cm, carry_fine: (offset_fine - whole_cm * FINE_PER_CM).as_i16vec2() }
    }

    /// The same exact position, rounded to a neighbouring centimetre instead.
    pub(super) fn nudged(self, by_cm: IVec2) -> Self {
        Self { cm: self.cm + by_cm, carry_fine: self.carry_fine - (by_cm * FINE_PER_CM).as_i16vec2() }
    }
}
