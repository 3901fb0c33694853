//! Finding a free place in a world, within a budget of work for each tick.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Barriers, Bodies};
use crate::{
    Body, Clock, Parts, Solids, Stage, Tick,
    terrain::{Effort, Work},
};

/// Once a tick's searches have done this much work, about 40 ms of it, the rest are quick ones.
const WORK_PER_TICK_MAX: u32 = 400_000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SearchBudget {
    tick: Tick,
    /// The work of that tick.
    spent: u32,
    searches_ever: u64,
}

impl SearchBudget {
    pub fn has_work_left(world: &World) -> bool {
        world.part::<Self>().spent_in(world.resource::<Clock>().tick) < WORK_PER_TICK_MAX
    }

    fn spent_in(&self, tick: Tick) -> u32 {
        if self.tick == tick { self.spent } else { 0 }
    }
}

/// A place close to `wanted_cm` where a body overlaps nothing, and that no wall cuts off from it.
///
/// A body that is not solid may overlap other bodies.
pub(crate) fn free_place(world: &mut World, wanted_cm: IVec2, body: Body, is_solid: bool) -> Option<IVec2> {
    let effort = if SearchBudget::has_work_left(world) { Effort::THOROUGH } else { Effort::QUICK };
    let tick = world.resource::<Clock>().tick;
    let salt = world.part::<SearchBudget>().searches_ever;
    let work = Work::up_to(effort.work_max);
    let bodies = world.part::<Bodies>();
    let barriers = world.part::<Barriers>();
    let has_room =
        |at_cm| (!is_solid || bodies.has_room(at_cm, body, &work)) && barriers.standing(tick).has_room(at_cm, body);
    let free_cm = world.resource::<Stage>().terrain.find_free(wanted_cm, body, (effort, salt), &work, has_room);

    let budget = world.part_mut::<SearchBudget>();
    *budget = SearchBudget { tick, spent: budget.spent_in(tick).saturating_add(work.spent()), searches_ever: salt + 1 };
    free_cm
}
