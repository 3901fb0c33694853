//! Walking: along a heading or to a point, sliding along walls and other bodies and never overlapping them.

mod bodies;
mod input;
mod obstacle;
mod pilot;
mod position;
mod step;
#[cfg(test)]
mod tests;

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

pub(crate) use bodies::Bodies;
pub use input::{Facing, Heading, Input, Walk};
pub use obstacle::{Obstacle, Solids};
pub use pilot::{BANK_MS, INPUT_LEAD_MS_MAX, Pilot};
pub(crate) use pilot::{Pilots, possess};
pub use position::{FINE_PER_CM, Position};
pub use step::{Motion, step};

use crate::{Clock, Phase, Rules, Stage};

/// The disc that a unit occupies. It is fixed when the unit appears, since growing could overlap a neighbour.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(immutable)]
pub struct Body {
    /// The disc's radius.
    pub radius_cm: u16,
}

/// How fast a unit goes when it walks.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Speed {
    /// The same at any tick rate.
    pub cm_per_s: u16,
}

/// The way a unit is trying to walk, if it is. Something may be blocking it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gait(pub Option<Heading>);

/// The point that a unit is walking to, in centimetres, if it has one.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal(pub Option<IVec2>);

pub(crate) fn register(rules: &mut Rules) {
    rules.resource::<Bodies>().resource::<Pilots>().system(Phase::Move, move_players);
    rules.saved::<Position>("position").saved::<Body>("body").saved::<Speed>("speed").saved::<Facing>("facing");
    rules.saved::<Gait>("gait").saved::<Goal>("goal").saved::<Pilot>("pilot");
}

type Walker = (
    (&'static mut Pilot, &'static mut Position),
    (&'static mut Gait, &'static mut Goal, &'static mut Facing),
    (&'static Speed, &'static Body),
);

/// Players move one at a time, each against where the others now stand, so no two can take the same place.
fn move_players(
    clock: Res<Clock>,
    stage: Res<Stage>,
    pilots: Res<Pilots>,
    mut bodies: ResMut<Bodies>,
    mut walkers: Query<Walker>,
) {
    let (walls, bank_ticks) = (stage.terrain.walls(), clock.ticks_in(BANK_MS));
    for entity in pilots.in_order() {
        let Ok(((mut pilot, mut position), (mut gait, mut goal, mut facing), (&speed, &body))) =
            walkers.get_mut(entity)
        else {
            continue;
        };
        let mut motion = Motion { position: *position, heading: gait.0, speed, body };
        let mut last_input = None;
        for input in pilot.take_due(clock.tick, bank_ticks, *facing) {
            motion = step(motion, input.walk, clock.hz, walls, &bodies.except(entity));
            last_input = Some(input);
        }
        let Some(input) = last_input else { continue };
        // Writing an equal value would mark it changed, and have it looked at again for every client.
        if position.set_if_neq(motion.position) {
            bodies.move_to(entity, motion.position.cm());
        }
        gait.set_if_neq(Gait(motion.heading));
        goal.set_if_neq(Goal(input.walk.goal_cm().filter(|_| motion.heading.is_some())));
        facing.set_if_neq(input.facing);
    }
}
