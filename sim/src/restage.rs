//! Moving a running world onto an edited map.

use bevy_ecs::prelude::*;

use crate::{
    Barrier, Body, Clock, InterestGrid, Obstacle, Position, Roster, Space, Stage, Team, UnitId, gates,
    mind::{self, Mind},
    movement::{Barriers, Bodies, Trail},
    sleep::{self, Dormitory},
    unit,
};

const NOBODY: &[Obstacle] = &[];

impl Space {
    /// Swaps in an edited map, or other view settings. Whoever is now inside a wall goes to the nearest free place.
    ///
    /// Camps and gates that the edit left alone go on as they were. Clients have to begin their view afresh.
    pub fn restage(&mut self, stage: Stage) {
        let world = &mut self.world;
        let (earlier, terrain) = (world.resource::<Stage>().terrain.clone(), stage.terrain.clone());
        world.insert_resource(InterestGrid::new(&stage.game.spaces[stage.space_index]));
        world.insert_resource(stage);
        let (bodies, barriers) = (Bodies::from_world(world), Barriers::from_world(world));
        world.insert_resource(bodies);
        world.insert_resource(barriers);
        world.insert_resource(Dormitory::default());

        let fits = |entity: &Entity| {
            let (unit, at_cm) = (world.entity(*entity), world.get::<Position>(*entity).map(|position| position.cm()));
            unit.get().zip(at_cm).is_none_or(|(&body, at_cm)| terrain.nearest_free(at_cm, body, NOBODY) == Some(at_cm))
        };
        let (staying, walled_in): (Vec<_>, Vec<_>) = world.resource::<Roster>().iter().map(|it| it.1).partition(fits);
        staying.into_iter().for_each(|entity| settle(world, entity));
        let stranded: Vec<_> = walled_in.into_iter().filter_map(|entity| dig_out(world, entity)).collect();
        stranded.into_iter().for_each(|unit| _ = unit::remove(world, unit));
        mind::pitch_camps(world, &earlier.map().camps);
        gates::hang_gates(world, &earlier.map().gates);
    }
}

/// Gives the unit's id if the map has no room for it anywhere.
fn dig_out(world: &mut World, entity: Entity) -> Option<UnitId> {
    sleep::wake(world, entity);
    let unit = world.entity(entity);
    let (&id, &body, from_cm, team): (_, &Body, _, _) =
        (unit.get()?, unit.get()?, unit.get::<Position>()?.cm(), unit.get::<Team>().cloned());
    let free_cm = unit::start_place(world, Some(from_cm), None, body)
        .or_else(|| unit::start_place(world, None, team.as_ref().map(|team| &*team.0), body));
    if let Some(at_cm) = free_cm {
        let trail = Trail::new(at_cm, *world.resource::<Clock>());
        world.entity_mut(entity).insert((Position::at(at_cm), trail));
        world.get_mut::<Mind>(entity).into_iter().for_each(|mut mind| mind.home_cm = at_cm);
    }
    settle(world, entity);
    free_cm.is_none().then_some(id)
}

/// Enters a unit or barrier in the new indexes.
fn settle(world: &mut World, entity: Entity) {
    let (grid, (min_cm, max_cm)) =
        (*world.resource::<InterestGrid>(), world.resource::<Stage>().terrain.map().bounds_cm());
    let mut unit = world.entity_mut(entity);
    let at_cm = unit.get::<Position>().expect("a unit has a place").cm().clamp(min_cm, max_cm);
    unit.insert(grid.cell_at(at_cm));
    if unit.contains::<Barrier>() {
        unit.insert(Position::at(at_cm));
    }
    unit::enrol(world, entity).expect("it was enrolled before");
}
