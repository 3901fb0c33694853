//! Who is told of an event. One that would give away a hidden unit's place is for its own side alone.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Combat, UnitRef};
use crate::{EventBuffer, Reach, UnitId};

/// Marks a unit that only its own side may know of.
#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub struct Hidden;

/// The same, for an event that shows where up to two are.
pub(super) fn send_event<E: Send + Sync + 'static>(
    combat: &mut Combat,
    units: [Option<UnitId>; 2],
    at_cm: IVec2,
    event: E,
) {
    let reach = match units.map(|unit| Some(combat.side(hidden(combat, unit?)?))) {
        [None, None] => Reach::Near(at_cm),
        [Some(one), Some(other)] if one != other => return,
        [Some(side), _] | [_, Some(side)] => Reach::SideNear(side, at_cm),
    };
    EventBuffer::tell(combat.world, reach, event);
}

fn hidden(combat: &Combat, unit: UnitId) -> Option<UnitRef> {
    combat.present(unit).filter(|unit| combat.world.get::<Hidden>(unit.entity).is_some())
}
