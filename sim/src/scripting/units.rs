//! Finding units by id and by place, in an order that a replay repeats.

use bevy_ecs::{
    prelude::*,
    query::{Allow, QueryData, QueryFilter, ROQueryItem},
    system::SystemParam,
};
use glam::IVec2;

use crate::{Asleep, Roster, UnitId, state::MapState};

/// A [`Query`] of units, sleeping ones too, that finds them by id and goes through them oldest first.
///
/// A plain query's order differs after a crash, so a rule such as "the first to touch it" has to use this.
#[derive(SystemParam)]
pub struct Units<'w, 's, D: QueryData + 'static, F: QueryFilter + 'static = ()> {
    query: Query<'w, 's, D, (F, Allow<Asleep>)>,
    roster: Res<'w, Roster>,
    state: Res<'w, MapState>,
}

impl<'s, D: QueryData, F: QueryFilter> Units<'_, 's, D, F> {
    /// One unit, if it is here and matches.
    pub fn get(&self, unit: UnitId) -> Option<ROQueryItem<'_, 's, D>> {
        self.query.get(self.roster.entity(unit)?).ok()
    }

    /// The same, to change.
    pub fn get_mut(&mut self, unit: UnitId) -> Option<D::Item<'_, 's>> {
        self.query.get_mut(self.roster.entity(unit)?).ok()
    }

    /// Every unit that matches. It looks at all of the space's.
    pub fn iter(&self) -> impl Iterator<Item = (UnitId, ROQueryItem<'_, 's, D>)> {
        self.roster.iter().filter_map(|(unit, entity)| Some((unit, self.query.get(entity).ok()?)))
    }

    /// Those that match and whose centres are within reach of a place, dead or alive. It looks only at those near.
    pub fn near(&self, at_cm: IVec2, reach_cm: u32) -> impl Iterator<Item = (UnitId, ROQueryItem<'_, 's, D>)> {
        let (mut found, reach_cm) = (smallvec::SmallVec::<[_; 16]>::new(), reach_cm.min(REACH_CM_MAX));
        self.state.bodies.units_near(at_cm, reach_cm as i32, |unit, entity| {
            let away_cm = self.state.bodies.of(entity).0.as_dvec2().distance(at_cm.as_dvec2());
            found.extend((away_cm <= reach_cm.into()).then_some((unit, entity)));
        });
        found.sort_unstable();
        found.into_iter().filter_map(|(unit, entity)| Some((unit, self.query.get(entity).ok()?)))
    }
}

/// Across any map, and far from overflow.
const REACH_CM_MAX: u32 = 1 << 28;
