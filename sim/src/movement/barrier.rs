//! Walls that come and go: a gate, an ice wall.
//!
//! A barrier becomes solid for a player at the step where their client knows of it. A player who got past it on their
//! own screen also got past it on the server.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::{
    BANK_MS, Clock, CommandError, Editions, Moment, Obstacle, Parts, Position, Solids, Stage, Tick, UnitId, actor,
    combat, grid::Grid, movement::Bodies, unit,
};

const BARRIERS_MAX: usize = 4096;
const BUCKET_CM: i32 = 1024;

/// A wall that is not the map's. It has an id and a place, as a unit has, and reaches clients in the same way.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick, immutable)]
pub struct Barrier {
    /// Its shape.
    pub obstacle: Obstacle,
    /// The tick whose snapshots first show it.
    pub raised_at: Tick,
    /// How many ticks after that it is solid even to those who have not heard.
    pub grace_ticks: u32,
    /// The first step for which it is gone.
    pub ends_at: Option<Tick>,
}

impl Barrier {
    /// Whether it blocks a step.
    pub fn is_solid(&self, Moment { step, heard, tick }: Moment) -> bool {
        let is_known = heard >= self.raised_at || tick > self.raised_at + u64::from(self.grace_ticks);
        is_known && self.stands_at(step)
    }

    /// Whether it has yet to end at a step.
    pub fn stands_at(&self, step: Tick) -> bool {
        self.ends_at.is_none_or(|ends_at| step < ends_at)
    }

    fn box_cm(&self) -> (IVec2, IVec2) {
        let Obstacle { from_cm, to_cm, radius_cm } = self.obstacle;
        (from_cm.min(to_cm) - radius_cm, from_cm.max(to_cm) + radius_cm)
    }
}

/// Finds the barriers near a place. Until a space has one, it takes no memory.
pub(crate) struct Barriers {
    grid: Grid,
    buckets: Vec<Vec<(UnitId, Barrier)>>,
    /// By bucket. Every step asks, so this is kept small enough to stay in the cache.
    has_any: Vec<bool>,
    all: BTreeMap<UnitId, Barrier>,
}

impl FromWorld for Barriers {
    fn from_world(world: &mut World) -> Self {
        let grid = Grid::new(world.resource::<Stage>().terrain.map().bounds_cm(), BUCKET_CM);
        Self { grid, buckets: Vec::new(), has_any: Vec::new(), all: BTreeMap::new() }
    }
}

impl Barriers {
    pub fn insert(&mut self, id: UnitId, barrier: Barrier) {
        let (min_cm, max_cm) = barrier.box_cm();
        self.buckets.resize_with(self.grid.len(), Vec::new);
        self.has_any.resize(self.grid.len(), false);
        self.grid.cover(min_cm, max_cm, |bucket| {
            self.buckets[bucket].push((id, barrier));
            self.has_any[bucket] = true;
        });
        self.all.insert(id, barrier);
    }

    pub fn remove(&mut self, id: UnitId, barrier: Barrier) {
        let (min_cm, max_cm) = barrier.box_cm();
        self.grid.cover(min_cm, max_cm, |bucket| {
            self.buckets[bucket].retain(|(other, _)| *other != id);
            self.has_any[bucket] = !self.buckets[bucket].is_empty();
        });
        self.all.remove(&id);
    }

    /// Those that block one unit's step.
    pub fn solid_at(&self, moment: Moment) -> impl Solids {
        SolidAt(self, moment)
    }

    /// All that are up, in order of id.
    pub fn all_standing(&self, tick: Tick) -> Vec<Obstacle> {
        self.all.values().filter(|it| it.stands_at(tick)).map(|it| it.obstacle).collect()
    }

    /// The barriers that are up, for projectiles, monsters and anything else without a client to wait for.
    pub fn standing(&self, tick: Tick) -> impl Solids {
        self.solid_at(Moment { step: tick, heard: Tick::MAX, tick })
    }
}

struct SolidAt<'a>(&'a Barriers, Moment);

impl Solids for SolidAt<'_> {
    /// One that spans buckets may be given twice, which changes no answer.
    #[inline]
    fn near(&self, at_cm: IVec2, reach_cm: i32, mut each: impl FnMut(Obstacle)) {
        let &Self(Barriers { grid, buckets, has_any, all }, moment) = self;
        if !all.is_empty() {
            grid.cover(at_cm - reach_cm, at_cm + reach_cm, |bucket| {
                let listed = if has_any[bucket] { &buckets[bucket][..] } else { &[] };
                let near = listed.iter().filter(|(_, it)| it.obstacle.may_be_within(at_cm, reach_cm));
                near.filter(|(_, it)| it.is_solid(moment)).for_each(|(_, it)| each(it.obstacle));
            });
        }
    }
}

/// Adds a barrier. `tick` is the one whose snapshots will first show it.
pub(crate) fn raise(
    world: &mut World,
    obstacle: Obstacle,
    tick: Tick,
    life_ms: Option<u32>,
) -> Result<UnitId, CommandError> {
    if world.part::<Barriers>().all.len() >= BARRIERS_MAX {
        return Err(CommandError::TooManyBarriers);
    }
    let clock = *world.resource::<Clock>();
    let grace_ticks = clock.ticks_in(world.resource::<Editions>().grace_ms()) as u32;
    let ends_at = life_ms.map(|life_ms| tick + 1 + clock.ticks_in(life_ms));
    let centre_cm = (obstacle.from_cm + obstacle.to_cm) / 2;
    let place = Position::at(world.resource::<Stage>().terrain.clamp(centre_cm));

    let id = unit::new_id(world);
    let cell = world.resource::<Stage>().grid.cell_at(centre_cm);
    let entity = world.spawn((id, place, cell, Barrier { obstacle, raised_at: tick, grace_ticks, ends_at })).id();
    unit::add_to_indexes(world, entity).expect("it has an id and a place");
    // It is removed later than it ends, because a late step must still collide with it.
    if let Some(ends_at) = ends_at {
        combat::remove_at(world, id, ends_at + clock.ticks_in(BANK_MS));
    }

    // Units inside the new barrier are woken, so that they step out of it.
    let mut caught = Vec::new();
    let reach_cm = (obstacle.to_cm - centre_cm).abs().max_element() + obstacle.radius_cm + 1;
    let bodies = world.part::<Bodies>();
    bodies.units_near(centre_cm, reach_cm, |unit, entity| {
        let (at_cm, body) = bodies.of(entity);
        if obstacle.overlaps(at_cm, body) {
            caught.push((unit, entity));
        }
    });
    caught.into_iter().for_each(|(unit, entity)| actor::wake(world, unit, entity));
    Ok(id)
}

/// Ends a permanent barrier. It stays for the grace period, so that every player knows before it goes.
pub(crate) fn lower(world: &mut World, id: UnitId, tick: Tick) {
    let Some(&standing) = world.part::<Barriers>().all.get(&id) else { return };
    let ends_at = tick + 1 + u64::from(standing.grace_ticks);
    let lowered = Barrier { ends_at: Some(ends_at), ..standing };
    let barriers = world.part_mut::<Barriers>();
    barriers.remove(id, standing);
    barriers.insert(id, lowered);
    let entity = world.resource::<crate::Roster>().entity(id).expect("a barrier is on the roster");
    world.entity_mut(entity).insert(lowered);
    combat::remove_at(world, id, ends_at + world.resource::<Clock>().ticks_in(BANK_MS));
}
