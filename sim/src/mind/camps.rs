//! Spawning the monsters of a map's camps. They are permanent: one that dies respawns at its home.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tickwright_data::Camp;

use super::Mind;
use crate::{
    Clock, Editions, NewUnit, Parts, Phase, Position, Roster, Rules, Stage, Tick, UnitId, movement::SearchBudget,
    sleep, unit,
};

/// The monsters that a running space gains in one tick, after an edit.
const SPAWNS_PER_TICK_MAX: usize = 1_024;

/// The monsters of each of the map's camps.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Camps(pub Vec<Vec<UnitId>>);

/// The camps that have monsters still to come.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Unfilled {
    /// Camp indexes, in rising order.
    camps: VecDeque<usize>,
    /// The index of the next home to fill in the first camp.
    next_home: usize,
}

impl Camps {
    pub fn register(rules: &mut Rules) {
        rules.saved_part::<Self>("camps").saved_part::<Unfilled>("unfilled_camps");
        rules.function(Phase::Think, fill_camps);
        rules.has_work_while(|world| !world.part::<Unfilled>().camps.is_empty());
    }

    /// Whether a camp has a living monster, or one still to come.
    pub fn has_monsters(world: &World, camp: usize) -> bool {
        let roster = world.resource::<Roster>();
        let mut monsters = world.part::<Camps>().0[camp].iter().filter_map(|&monster| roster.entity(monster));
        world.part::<Unfilled>().camps.binary_search(&camp).is_ok()
            || monsters.any(|monster| unit::is_alive(world, monster))
    }

    /// Switches to the camps of an edited map, and returns the monsters that no longer have a camp.
    ///
    /// A camp keeps its monsters if it is also in `earlier`, and `may_keep` agrees. `may_keep` gets the camp's
    /// earlier index, its new one and its monsters. The other camps are left for [`fill`](Self::fill).
    pub fn carry_over(
        world: &mut World,
        (earlier, edited): (&[Camp], &[Camp]),
        mut may_keep: impl FnMut(usize, usize, &[UnitId]) -> bool,
    ) -> Vec<UnitId> {
        let mut left = std::mem::take(&mut world.part_mut::<Camps>().0);
        let unfilled = std::mem::take(world.part_mut::<Unfilled>()).camps;
        let mut indexes = FxHashMap::<&Camp, Vec<usize>>::default();
        for (index, camp) in earlier.iter().enumerate().rev().filter(|it| unfilled.binary_search(&it.0).is_err()) {
            indexes.entry(camp).or_default().push(index);
        }
        for (index, camp) in edited.iter().enumerate() {
            let kept = indexes.get_mut(camp).and_then(Vec::pop).filter(|&was| may_keep(was, index, &left[was]));
            let monsters = kept.map(|was| std::mem::take(&mut left[was])).unwrap_or_default();
            match kept {
                None => world.part_mut::<Unfilled>().camps.push_back(index),
                Some(was) if was != index => monsters.iter().for_each(|&monster| set_camp(world, monster, index)),
                Some(_) => {}
            }
            world.part_mut::<Camps>().0.push(monsters);
        }
        left.concat()
    }

    /// Spawns one tick's share of the missing monsters. They first appear in the snapshots of `tick`.
    pub fn fill(world: &mut World, tick: Tick) {
        for _ in 0..SPAWNS_PER_TICK_MAX {
            if !spawn_next(world, tick) || !SearchBudget::has_work_left(world) {
                break;
            }
        }
    }
}

/// Fills all the camps of a new world.
pub(crate) fn spawn_camps(world: &mut World) {
    let terrain = world.resource::<Stage>().terrain.clone();
    let tick = world.resource::<Clock>().tick + 1;
    Camps::carry_over(world, (&[], &terrain.map().camps), |_, _, _| false);
    while spawn_next(world, tick) {}
}

fn fill_camps(world: &mut World) {
    if !world.part::<Unfilled>().camps.is_empty() {
        Camps::fill(world, world.resource::<Clock>().tick);
    }
}

/// Returns false if all camps are full.
fn spawn_next(world: &mut World, tick: Tick) -> bool {
    let Unfilled { camps, next_home } = world.part();
    let Some(&camp) = camps.front() else { return false };
    let homes_cm = &world.resource::<Stage>().homes.places_cm[camp];
    let home_cm = homes_cm.get(*next_home).copied();
    let is_last = next_home + 1 >= homes_cm.len();
    let unfilled = world.part_mut::<Unfilled>();
    unfilled.next_home += 1;
    if is_last {
        unfilled.camps.pop_front();
        unfilled.next_home = 0;
    }
    if let Some(monster) = home_cm.and_then(|home_cm| spawn(world, camp, home_cm, tick)) {
        world.part_mut::<Camps>().0[camp].push(monster);
    }
    true
}

fn spawn(world: &mut World, camp: usize, near_cm: IVec2, tick: Tick) -> Option<UnitId> {
    let Camp { unit, team, .. } = &world.resource::<Stage>().terrain.map().camps[camp];
    let kind = world.resource::<Editions>().tables().units.find(unit)?;
    let new = NewUnit { team: Some(team.clone()), near_cm: Some(near_cm), ..NewUnit::default() };
    let (monster, entity) = unit::spawn(world, kind, &new, tick).ok()?;
    // Even a unit without an ai needs a `Mind`, which holds the home where it respawns.
    let home_cm = world.get::<Position>(entity)?.cm();
    world.entity_mut(entity).insert_if_new(Mind::new(home_cm));
    set_camp(world, monster, camp);
    sleep::put_to_sleep(world, entity);
    Some(monster)
}

fn set_camp(world: &mut World, monster: UnitId, camp: usize) {
    let entity = world.resource::<Roster>().entity(monster);
    if let Some(mut mind) = entity.and_then(|entity| world.get_mut::<Mind>(entity)) {
        mind.camp = Some(camp as u32);
    }
}
