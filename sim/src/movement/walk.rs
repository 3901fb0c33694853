//! Where a unit goes and looks.

use std::{f64::consts::TAU, sync::LazyLock};

use bevy_ecs::prelude::*;
use glam::{DVec2, IVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::{FINE_PER_CM, Gait, Goal, Motion, Speed};

/// How far ahead a client predicts its neighbours on a very slow link: twice the default grace.
pub(crate) const PREDICTED_MS_MAX: u32 = 500;

/// Where to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Walk {
    /// Nowhere.
    #[default]
    Stay,
    /// In a direction.
    Along(Heading),
    /// Straight to a point, in centimetres, stopping there.
    To(IVec2),
}

impl Walk {
    /// Walks at full speed the way that a vector points, or stays if it is zero.
    pub fn along(direction: Vec2) -> Self {
        Heading::of(direction.as_dvec2()).map_or(Self::Stay, Self::Along)
    }

    /// Walks to a point given in metres.
    pub fn to(point_m: Vec2) -> Self {
        if point_m.is_finite() { Self::To((point_m * 100.0).round().as_ivec2()) } else { Self::Stay }
    }

    /// The walk of a unit that goes on as it is going.
    pub fn resumed(Gait(heading): Gait, Goal(goal_cm): Goal) -> Self {
        goal_cm.map(Self::To).or(heading.map(Self::Along)).unwrap_or_default()
    }

    /// The goal that is shown to others: only one that the unit could reach within the time that they predict.
    ///
    /// For a further goal the heading predicts just as well, and does not show enemies where the player clicked.
    #[inline]
    pub(crate) fn near_goal(self, motion: &Motion) -> Goal {
        Goal(self.goal_cm().filter(|goal_cm| {
            let reach_cm = motion.goal_sight_cm();
            goal_cm.as_dvec2().distance_squared(motion.position.cm().as_dvec2()) <= reach_cm * reach_cm
        }))
    }

    /// The way that this goes from a place.
    pub(crate) fn heading_from(self, from_cm: IVec2) -> Option<Heading> {
        match self {
            Self::Stay => None,
            Self::Along(heading) => Some(heading),
            Self::To(goal_cm) => Heading::between(from_cm, goal_cm),
        }
    }

    /// The point that this walks to, if any.
    pub fn goal_cm(self) -> Option<IVec2> {
        match self {
            Self::To(goal_cm) => Some(goal_cm),
            Self::Stay | Self::Along(_) => None,
        }
    }
}

impl Motion {
    /// How near its goal has to be for others to be shown it.
    pub(super) fn goal_sight_cm(&self) -> f64 {
        let walked_cm = u32::from(self.speed.cm_per_s) * PREDICTED_MS_MAX / 1000;
        f64::from(walked_cm + 2 * u32::from(self.body.radius_cm))
    }
}

/// A direction of travel in 4,096ths of a turn from +x towards +y: true to a centimetre in ten metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heading(u16);

const UNIT_LOG2: u32 = 20;

/// From libm, not the platform's sine, so that every machine steps alike.
static UNIT_VECTORS: LazyLock<Box<[IVec2; Heading::COUNT]>> = LazyLock::new(|| {
    Box::new(std::array::from_fn(|heading| {
        let (sin, cos) = libm::sincos(heading as f64 * Heading::RADIANS_APART);
        (DVec2::new(cos, sin) * f64::from(1 << UNIT_LOG2)).round().as_ivec2()
    }))
});

impl Heading {
    /// The bits that hold a heading.
    pub const BITS: u32 = 12;
    const COUNT: usize = 1 << Self::BITS;
    pub(super) const RADIANS_APART: f64 = TAU / Self::COUNT as f64;

    /// The heading that is this many 4,096ths of a turn.
    pub fn new(parts: u16) -> Self {
        Self(parts % Self::COUNT as u16)
    }

    /// The 4,096ths of a turn.
    pub fn parts(self) -> u16 {
        self.0
    }

    /// The nearest heading to a vector, unless it points nowhere.
    pub fn of(direction: DVec2) -> Option<Self> {
        let parts = || libm::round(libm::atan2(direction.y, direction.x) / Self::RADIANS_APART) as i32;
        (direction.is_finite() && direction != DVec2::ZERO).then(|| Self::new(parts() as u16))
    }

    /// The heading from one place to another, unless they are the same.
    pub fn between(from_cm: IVec2, to_cm: IVec2) -> Option<Self> {
        Self::of(to_cm.as_dvec2() - from_cm.as_dvec2())
    }

    /// The heading turned from +x towards +y by some 4,096ths of a turn.
    #[must_use]
    pub fn turned(self, parts: i32) -> Self {
        Self::new(self.0.wrapping_add(parts as u16))
    }

    /// The opposite heading.
    #[must_use]
    pub fn reversed(self) -> Self {
        self.turned(Self::COUNT as i32 / 2)
    }

    /// The place that is this far along the heading.
    pub fn ahead(self, from_cm: IVec2, distance_cm: f64) -> IVec2 {
        from_cm + (self.direction() * distance_cm).round().as_ivec2()
    }

    /// The vector of length one.
    pub fn direction(self) -> DVec2 {
        self.unit_vector().as_dvec2() / f64::from(1 << UNIT_LOG2)
    }

    /// How far one unobstructed step goes, in fine units.
    #[inline]
    pub fn stride_fine(self, speed: Speed, tick_hz: u32) -> IVec2 {
        // Eight spare bits, so that the division adds no rounding of its own.
        const SHIFT: u32 = UNIT_LOG2 + 8;
        let length = (u32::from(speed.cm_per_s) * FINE_PER_CM.unsigned_abs() * 256) / tick_hz;
        ((self.unit_vector().as_i64vec2() * i64::from(length) + (1 << (SHIFT - 1))) >> SHIFT).as_ivec2()
    }

    fn unit_vector(self) -> IVec2 {
        UNIT_VECTORS[usize::from(self.0) % Self::COUNT]
    }
}

/// Where a unit looks, in 256ths of a turn from +x towards +y.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Facing(pub u8);

impl Facing {
    const RADIANS_APART: f32 = std::f32::consts::TAU / 256.0;

    /// The nearest facing to an angle.
    pub fn from_radians(radians: f32) -> Self {
        Self((radians / Self::RADIANS_APART).round() as i64 as u8)
    }

    /// The angle, from 0 up to a full turn.
    pub fn radians(self) -> f32 {
        f32::from(self.0) * Self::RADIANS_APART
    }

    /// The angle from this facing to another, the short way round.
    pub fn radians_to(self, other: Self) -> f32 {
        f32::from(other.0.wrapping_sub(self.0).cast_signed()) * Self::RADIANS_APART
    }
}

impl From<Facing> for Heading {
    fn from(facing: Facing) -> Self {
        Self(u16::from(facing.0) << (Self::BITS - u8::BITS))
    }
}

impl From<Heading> for Facing {
    fn from(heading: Heading) -> Self {
        const SHIFT: u32 = Heading::BITS - u8::BITS;
        Self(((heading.0 + (1 << (SHIFT - 1))) >> SHIFT) as u8)
    }
}
