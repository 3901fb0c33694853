//! Walking: along a heading or to a point, sliding along walls and other bodies and never overlapping them.

mod barrier;
mod bodies;
mod obstacle;
mod placing;
mod position;
mod rounding;
mod step;
#[cfg(test)]
mod tests;
mod trail;
mod walk;
mod walker;

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

pub use barrier::Barrier;
pub use obstacle::{Obstacle, Solids};
pub use position::{FINE_PER_CM, Position, covered_cm};
pub use step::{Motion, step};
pub use trail::{QUARTERS_PER_TICK, REWIND_MS_MAX, nearness};
pub(crate) use walk::PREDICTED_MS_MAX;
pub use walk::{Facing, Heading, Walk};
pub use walker::Walker;
pub(crate) use {
    barrier::{Barriers, lower, raise},
    bodies::Bodies,
    placing::{SearchBudget, free_place},
    step::{glide, travel},
    trail::Trail,
};

use crate::{Phase, Rules};

/// The disc that a unit occupies. Movement owns this component: other systems read it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Body {
    /// The disc's radius.
    pub radius_cm: u16,
}

/// How fast a unit goes when it walks, with whatever slows or hastens it. Other systems only read it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Speed {
    /// The same at any tick rate.
    pub cm_per_s: u16,
}

/// The way a unit is trying to walk, if it is. Something may be blocking it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Gait(pub Option<Heading>);

/// The point that a unit is walking to, in centimetres, once it is about half a second away.
///
/// Everyone who sees the unit is sent this, so a point that is further ahead stays the player's secret.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Goal(pub Option<IVec2>);

pub(crate) fn register(rules: &mut Rules) {
    rules.built_in_system(Phase::Interest, trail::record_trails);
    rules.saved_part::<SearchBudget>("search_budget");
    rules.saved::<Position>("position").saved::<Body>("body").saved::<Speed>("speed").saved::<Facing>("facing");
    rules.saved::<Gait>("gait").saved::<Goal>("goal").saved::<Trail>("trail").saved::<Barrier>("barrier");
}
