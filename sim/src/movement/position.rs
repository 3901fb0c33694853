//! Where a unit is.

use bevy_ecs::prelude::*;
use glam::{I64Vec2, IVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::Tick;

/// Velocities are counted in fine units, this many to the centimetre.
pub const FINE_PER_CM: i32 = 256;

/// A place, in whole centimetres. Movement owns this component: other systems read it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    cm: IVec2,
}

impl Position {
    /// At a place.
    pub fn at(cm: IVec2) -> Self {
        Self { cm }
    }

    /// The place in centimetres.
    pub fn cm(self) -> IVec2 {
        self.cm
    }

    /// The place in metres.
    pub fn metres(self) -> Vec2 {
        self.cm.as_vec2() / 100.0
    }
}

/// The whole centimetres that a velocity covers in some steps, of which the first is `after + 1`.
///
/// Fractions add up as they would have since step 0. So speed is true at any tick rate, and yet a unit keeps no
/// remainder: whoever knows its place and its velocity knows exactly where it will be.
#[inline]
pub fn covered_cm(velocity_fine: IVec2, after: Tick, steps: u64) -> I64Vec2 {
    let gone_fine =
        remainder_fine(velocity_fine, after).as_i64vec2() + velocity_fine.as_i64vec2() * steps.cast_signed();
    (gone_fine + i64::from(FINE_PER_CM / 2)) >> FINE_PER_CM.ilog2()
}

/// What rounding has left over of a velocity after a step: up to half a centimetre either way.
#[inline]
pub(super) fn remainder_fine(velocity_fine: IVec2, step: Tick) -> IVec2 {
    // Only the low bits of the product matter.
    let gone_fine = velocity_fine.wrapping_mul(IVec2::splat(step as i32));
    (gone_fine.wrapping_add(IVec2::splat(FINE_PER_CM / 2)) & (FINE_PER_CM - 1)) - FINE_PER_CM / 2
}
