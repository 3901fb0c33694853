//! Who is told of an event. One that would give away a hidden unit's place is for its own side alone.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Combat, LOOKS_PER_EFFECT, Subject};
use crate::{Happenings, InterestGrid, Pilot, Reach, Side, UnitId, movement::Bodies};

/// Marks a unit that only its own side may know of.
#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub struct Hidden;

impl Combat<'_> {
    /// Tells those near a place of an event that shows where one unit is.
    pub fn tell<E: Clone + Send + Sync + 'static>(&mut self, about: UnitId, at_cm: IVec2, event: E) {
        self.tell_about([Some(about), None], at_cm, event);
    }

    /// The same, for an event that shows where up to two are.
    pub(super) fn tell_about<E>(&mut self, units: [Option<UnitId>; 2], at_cm: IVec2, event: E)
    where
        E: Clone + Send + Sync + 'static,
    {
        match units.map(|unit| self.hidden(unit?)) {
            [None, None] => Happenings::tell(self.world, Reach::Near(at_cm), event),
            [Some(one), Some(other)] if self.side(one) != self.side(other) => {}
            [Some(hidden), _] | [_, Some(hidden)] => {
                for ally in self.players_on_side_of(hidden) {
                    Happenings::tell(self.world, Reach::Owner(ally), event.clone());
                }
            }
        }
    }

    fn hidden(&self, unit: UnitId) -> Option<Subject> {
        self.present(unit).filter(|unit| self.world.get::<Hidden>(unit.entity).is_some())
    }

    /// Those near enough to be sure of seeing it.
    fn players_on_side_of(&mut self, unit: Subject) -> SmallVec<[UnitId; 16]> {
        let (side, reach_cm) = (self.side(unit), self.world.resource::<InterestGrid>().sure_sight_cm());
        let (mut allies, mut looks) = (SmallVec::new(), 0);
        self.world.resource::<Bodies>().units_near(unit.at_cm, reach_cm, |other, entity| {
            looks += 1;
            let entity = self.world.entity(entity);
            allies.extend((entity.contains::<Pilot>() && Side::of_entity(entity) == Some(side)).then_some(other));
        });
        self.tick_fuel = self.tick_fuel.saturating_sub(looks / LOOKS_PER_EFFECT);
        allies
    }
}
