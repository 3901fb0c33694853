//! Rounds a move to whole centimetres, so that its fractions count on average although no unit keeps a remainder.

use glam::{DVec2, IVec2};

use super::position::remainder_fine;
use crate::{Body, FINE_PER_CM, Obstacle, Tick};

/// Below this, rounding is a large part of a step.
const SHORT_STRIDE_CM: i32 = 4;
/// In units of 2^-64. Its multiples spread evenly.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// What an unobstructed stride covers in a step.
#[inline]
pub(super) fn whole_cm(stride_fine: IVec2, step: Tick) -> IVec2 {
    nearest_cm(remainder_fine(stride_fine, step.wrapping_sub(1)) + stride_fine)
}

#[inline]
fn nearest_cm(offset_fine: IVec2) -> IVec2 {
    (offset_fine + FINE_PER_CM / 2) >> FINE_PER_CM.ilog2()
}

/// How to round a move that is near obstacles.
#[derive(Clone, Copy)]
pub(super) enum Rounding {
    /// For a body that is held up, which would otherwise tremble.
    Nearest,
    /// As if the body had made the same move in every step so far.
    Even { step: Tick },
    /// With dither. Moves along a surface differ, so a short stride would otherwise gain or lose much of its speed.
    Dithered { step: Tick, stride_fine: IVec2 },
}

impl Rounding {
    pub fn of_slide(stride_fine: IVec2, step: Tick) -> Self {
        let is_short = stride_fine.abs().max_element() < SHORT_STRIDE_CM * FINE_PER_CM;
        if is_short { Self::Dithered { step, stride_fine } } else { Self::Even { step } }
    }

    /// A whole centimetre next to `end_cm` that overlaps nothing.
    pub fn settle(self, from_cm: IVec2, end_cm: DVec2, body: Body, obstacles: &[Obstacle]) -> Option<IVec2> {
        let offset_fine = (end_cm - from_cm.as_dvec2()) * f64::from(FINE_PER_CM);
        let offset_fine = (offset_fine + offset_fine.signum() * 0.5).as_ivec2();
        let offset_fine = offset_fine + self.addend_fine(offset_fine);
        // A client's guess at a neighbour can overlap it from the start. It may then leave, but go no deeper.
        let gap = |obstacle: &Obstacle, at_cm: IVec2| obstacle.offset_of(at_cm.as_dvec2()).length_squared();
        let forbids = |it: &Obstacle, at_cm: IVec2| {
            it.overlaps(at_cm, body) && !(it.overlaps(from_cm, body) && gap(it, at_cm) >= gap(it, from_cm))
        };
        let nearest_cm = from_cm + nearest_cm(offset_fine);
        let Some(surface) = obstacles.iter().find(|it| forbids(it, nearest_cm)) else { return Some(nearest_cm) };

        let is_allowed = |&at_cm: &IVec2| !obstacles.iter().any(|it| forbids(it, at_cm));
        let beside_cm = self.way_out_cm(surface.offset_of(nearest_cm.as_dvec2())).map(|by_cm| nearest_cm + by_cm);
        let neighbours = (0..9).map(|index| nearest_cm + IVec2::new(index % 3 - 1, index / 3 - 1));
        let error = |&at_cm: &IVec2| ((at_cm - from_cm) * FINE_PER_CM - offset_fine).length_squared();
        beside_cm.filter(is_allowed).or_else(|| neighbours.filter(is_allowed).min_by_key(error))
    }

    fn addend_fine(self, offset_fine: IVec2) -> IVec2 {
        match self {
            Self::Nearest => IVec2::ZERO,
            Self::Even { step } => remainder_fine(offset_fine, step.wrapping_sub(1)),
            Self::Dithered { step, stride_fine } => {
                let mixed = step.wrapping_mul(GOLDEN_RATIO);
                let [x, y, ..] = (mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO).to_be_bytes();
                let noise_fine = IVec2::new(x.into(), y.into()) - FINE_PER_CM / 2;
                // Clients extrapolate an axis that no contact has changed.
                IVec2::select(offset_fine.cmpeq(stride_fine), Self::Even { step }.addend_fine(stride_fine), noise_fine)
            }
        }
    }

    /// Leaving a slanted surface along one axis also moves a body along it. The axes take turns, so that this cancels.
    fn way_out_cm(self, normal: DVec2) -> Option<IVec2> {
        let Self::Dithered { step, .. } = self else { return None };
        let share = f64::from(step.wrapping_mul(GOLDEN_RATIO).to_be_bytes()[0]) / 256.0;
        let axis = if share * normal.abs().element_sum() < normal.x.abs() { IVec2::X } else { IVec2::Y };
        Some(axis * normal.signum().as_ivec2())
    }
}
