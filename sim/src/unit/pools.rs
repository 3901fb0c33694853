//! What a unit holds of rage, energy and the other resources of the `resources` table.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{ResourceId, Tables, UnitRow};

/// A unit's resources besides mana. Only a unit that has any has this, and only its owner is sent it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Pools(pub Vec<Pool>);

/// One resource of one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pool {
    /// Its row of `resources`.
    pub resource: ResourceId,
    /// What the unit has.
    pub points: u32,
    /// The most that it can have.
    pub max_points: u32,
}

impl Pools {
    /// What a unit of a row is born with.
    pub(crate) fn at_birth(row: &UnitRow, tables: &Tables) -> Option<Self> {
        let pool = |&(resource, max_points): &(ResourceId, u32)| {
            let points = u64::from(max_points) * u64::from(tables.resources[resource].start_permille) / 1000;
            Pool { resource, points: points as u32, max_points }
        };
        (!row.resources.is_empty()).then(|| Self(row.resources.iter().map(pool).collect()))
    }

    /// The points held of a resource.
    pub fn points(&self, resource: ResourceId) -> u32 {
        self.get(resource).map_or(0, |pool| pool.points)
    }

    /// The pool of a resource, if the unit has one.
    pub fn get(&self, resource: ResourceId) -> Option<&Pool> {
        self.0.iter().find(|pool| pool.resource == resource)
    }

    /// Adds points, or takes them away, as far as the pool allows. Returns by how much it changed.
    pub fn add(&mut self, resource: ResourceId, points: i64) -> u32 {
        let pool = self.0.iter_mut().find(|pool| pool.resource == resource);
        pool.map_or(0, |pool| add_within(&mut pool.points, points, pool.max_points))
    }
}

/// Adds to a number without leaving the range from 0 to `most`. Returns by how much it changed.
pub(crate) fn add_within(held: &mut u32, points: i64, most: u32) -> u32 {
    let after = i64::from(*held).saturating_add(points).clamp(0, most.into()) as u32;
    std::mem::replace(held, after).abs_diff(after)
}
