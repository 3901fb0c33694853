//! Chooses who gets an event. If it would reveal a hidden unit's position, only that unit's side does.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Combat, UnitRef};
use crate::{EventBuffer, Reach, UnitId};

/// Marks a unit that only its own side may know of.
#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub struct Hidden;

/// Sends an event that reveals the positions of up to two units to the players near a place.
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
