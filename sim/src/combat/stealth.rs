//! Who is told of an event. One that would give away a hidden unit's place is for its own side alone.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Combat, Subject};
use crate::{EventBuffer, Reach, UnitId};

/// Marks a unit that only its own side may know of.
#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub struct Hidden;

impl Combat<'_> {
    /// Tells those near a place of an event that shows where one unit is.
    pub fn tell<E: Send + Sync + 'static>(&mut self, about: UnitId, at_cm: IVec2, event: E) {
        self.tell_about([Some(about), None], at_cm, event);
    }

    /// The same, for an event that shows where up to two are.
    pub(super) fn tell_about<E: Send + Sync + 'static>(&mut self, units: [Option<UnitId>; 2], at_cm: IVec2, event: E) {
        let reach = match units.map(|unit| Some(self.side(self.hidden(unit?)?))) {
            [None, None] => Reach::Near(at_cm),
            [Some(one), Some(other)] if one != other => return,
            [Some(side), _] | [_, Some(side)] => Reach::SideNear(side, at_cm),
        };
        EventBuffer::tell(self.world, reach, event);
    }

    fn hidden(&self, unit: UnitId) -> Option<Subject> {
        self.present(unit).filter(|unit| self.world.get::<Hidden>(unit.entity).is_some())
    }
}
