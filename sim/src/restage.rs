//! Moving a running world onto an edited game.

use bevy_ecs::{prelude::*, query::Allow};
use rustc_hash::FxHashSet;

use crate::{
    Actor, Asleep, Barrier, Body, Cell, Clock, Drift, Parts, Position, Roster, Space, Stage, Team, Terrain, UnitId,
    gates,
    mind::{Camps, Mind},
    movement::{Barriers, Bodies, Trail},
    sleep::{self, SleepIndex},
    unit,
};

/// The monsters of camps that one edit may push aside or resize. Each has to search for a place, so a camp that
/// would pass this number is made anew instead, on places that were planned off the tick.
const DISTURBED_MONSTERS_MAX: usize = 256;

impl Space {
    /// Swaps in an edited game: its tables, as [`reload`](Self::reload) does, and its map and view settings.
    ///
    /// Whoever is inside a new wall goes to the nearest free place. Camps and gates that the edit left alone go on as
    /// they were, and other camps fill over the next ticks. Says whether the map or the view has changed, in which
    /// case clients have to begin their view afresh.
    pub fn restage(&mut self, stage: Stage) -> bool {
        let earlier = self.world_mut().resource::<Stage>().clone();
        let is_redrawn = !stage.definition().is_same(earlier.definition());
        let affects_camps = is_redrawn || stage.homes.bodies != earlier.homes.bodies;
        let walled_in = if is_redrawn { units_in_walls(&mut self.world, &stage.terrain) } else { Vec::new() };
        if affects_camps {
            clear_outdated_camps(&mut self.world, (&earlier, &stage), &walled_in);
        }
        self.reload(&stage.game);

        let world = &mut self.world;
        world.insert_resource(stage);
        if is_redrawn {
            move_to_new_map(world, &walled_in);
            crate::portals::watch_all(world);
            gates::place_gates(world, &earlier.terrain.map().gates);
        }
        if affects_camps {
            Camps::fill(world, world.resource::<Clock>().tick + 1);
        }
        is_redrawn
    }
}

/// In order of id.
fn units_where(world: &mut World, test: impl Fn(glam::IVec2, Body) -> bool) -> Vec<UnitId> {
    let mut units = world.query_filtered::<(&UnitId, &Position, &Body), Allow<Asleep>>();
    let found = units.iter(world).filter(|&(_, position, &body)| test(position.cm(), body));
    let mut found: Vec<_> = found.map(|(&unit, ..)| unit).collect();
    found.sort_unstable();
    found
}

fn units_in_walls(world: &mut World, terrain: &Terrain) -> Vec<UnitId> {
    units_where(world, |at_cm, body| !terrain.has_ground_for(at_cm, body))
}

/// Removes the monsters of camps that are edited or gone, and of those that the edit would disturb too much.
fn clear_outdated_camps(world: &mut World, (earlier, stage): (&Stage, &Stage), walled_in: &[UnitId]) {
    let in_gates = units_where(world, |at_cm, body| stage.terrain.is_in_gate(at_cm, body));
    let pushed: FxHashSet<UnitId> = walled_in.iter().copied().chain(in_gates).collect();
    let mut allowance = DISTURBED_MONSTERS_MAX;
    let may_keep = |was: usize, index: usize, monsters: &[UnitId]| {
        let is_resized = earlier.homes.bodies[was] != stage.homes.bodies[index];
        let disturbed = monsters.iter().filter(|monster| is_resized || pushed.contains(monster)).count();
        let is_allowed = disturbed <= allowance;
        if is_allowed {
            allowance -= disturbed;
        }
        is_allowed
    };
    let camps = (&earlier.terrain.map().camps[..], &stage.terrain.map().camps[..]);
    let mut outdated = Camps::carry_over(world, camps, may_keep);

    // Taking each sleeper off its cell's list would be quadratic. The newest come first in the lists of `Bodies`.
    *world.part_mut() = SleepIndex::default();
    outdated.sort_unstable();
    outdated.into_iter().rev().for_each(|monster| _ = unit::remove(world, monster));
    SleepIndex::rebuild(world);
}

/// Rebuilds the indexes that follow the map's size, and finds new places for the `walled_in`.
fn move_to_new_map(world: &mut World, walled_in: &[UnitId]) {
    let walled_in: Vec<_> = walled_in.iter().filter_map(|&unit| world.resource::<Roster>().entity(unit)).collect();
    let stage = world.resource::<Stage>().clone();
    for (position, mut cell) in world.query_filtered::<(&Position, &mut Cell), Allow<Asleep>>().iter_mut(world) {
        *cell = stage.grid.cell_at(position.cm());
    }
    // Going back on a provisional step could lead into a new wall.
    world.query::<&mut Drift>().iter_mut(world).for_each(|mut drift| *drift = Drift::default());
    SleepIndex::rebuild(world);

    let bodies = world.part_mut::<Bodies>();
    walled_in.iter().for_each(|&entity| bodies.remove(entity));
    bodies.resize(stage.terrain.map());

    let mut barriers = Barriers::from_world(world);
    for (&id, &barrier, mut position) in world.query::<(&UnitId, &Barrier, &mut Position)>().iter_mut(world) {
        *position = Position::at(stage.terrain.clamp(position.cm()));
        barriers.insert(id, barrier);
    }
    *world.part_mut() = barriers;

    let stranded: Vec<_> = walled_in.into_iter().filter_map(|entity| dig_out(world, entity)).collect();
    stranded.into_iter().for_each(|unit| _ = unit::remove(world, unit));
}

/// Gives the unit's id if the map has no room for it anywhere.
fn dig_out(world: &mut World, entity: Entity) -> Option<UnitId> {
    sleep::wake(world, entity);
    let unit = world.entity(entity);
    let (&id, &body, from_cm, team): (_, &Body, _, _) =
        (unit.get()?, unit.get()?, unit.get::<Position>()?.cm(), unit.get::<Team>().cloned());
    let is_solid = unit.get::<Actor>()?.is_blocked_by_bodies();
    let free_cm = unit::start_place(world, Some(from_cm), None, body, is_solid)
        .or_else(|| unit::start_place(world, None, team.as_ref().map(|team| &*team.0), body, is_solid));
    if let Some(at_cm) = free_cm {
        let (trail, cell) = (Trail::new(at_cm, *world.resource()), world.resource::<Stage>().grid.cell_at(at_cm));
        world.entity_mut(entity).insert((Position::at(at_cm), trail, cell));
        world.get_mut::<Mind>(entity).into_iter().for_each(|mut mind| mind.home_cm = at_cm);
    }
    unit::add_to_indexes(world, entity).expect("it was enrolled before");
    free_cm.is_none().then_some(id)
}
