//! Filling a map's camps. Their monsters stay for good: one that dies comes back at its home.

use bevy_ecs::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use tickwright_data::Camp;

use super::Mind;
use crate::{Clock, Editions, NewUnit, Random, Roster, Stage, UnitId, sleep, unit};

/// The monsters of each of the map's camps.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct Camps(pub Vec<Vec<UnitId>>);

impl Camps {
    pub fn register(rules: &mut crate::Rules) {
        rules.saved_resource::<Self>("camps");
    }
}

/// Keeps the monsters of the camps that were among the `earlier` too, and replaces the rest.
pub(crate) fn pitch_camps(world: &mut World, earlier: &[Camp]) {
    let terrain = world.resource::<Stage>().terrain.clone();
    let mut kept = rustc_hash::FxHashMap::<&Camp, Vec<Vec<UnitId>>>::default();
    for (camp, monsters) in earlier.iter().zip(std::mem::take(&mut world.resource_mut::<Camps>().0)).rev() {
        kept.entry(camp).or_default().push(monsters);
    }
    let camps: Vec<_> = terrain.map().camps.iter().map(|camp| kept.get_mut(camp).and_then(Vec::pop)).collect();
    let mut struck: Vec<UnitId> = kept.into_values().flatten().flatten().collect();
    struck.sort_unstable();
    struck.into_iter().for_each(|monster| _ = unit::remove(world, monster));

    for ((index, camp), kept) in (0..).zip(&terrain.map().camps).zip(camps) {
        let monsters = kept.unwrap_or_else(|| fill(world, camp));
        for &monster in &monsters {
            let mind = world.resource::<Roster>().entity(monster).and_then(|entity| world.get_mut::<Mind>(entity));
            mind.into_iter().for_each(|mut mind| mind.camp = Some(index));
        }
        world.resource_mut::<Camps>().0.push(monsters);
    }
}

/// It makes as many as there is room for.
fn fill(world: &mut World, Camp { bounds, unit, count, team, .. }: &Camp) -> Vec<UnitId> {
    let Some(kind) = world.resource::<Editions>().tables().units.find(unit) else { return Vec::new() };
    let (tick, mut new) =
        (world.resource::<Clock>().tick + 1, NewUnit { team: Some(team.clone()), ..NewUnit::default() });
    let spawn = |_| {
        let random = &mut world.resource_mut::<Random>().into_inner().0;
        new.near_cm = Some([0, 1].map(|axis| random.random_range(bounds.min_cm[axis]..=bounds.max_cm[axis])).into());
        let (monster, entity) = unit::spawn(world, kind, &new, tick).ok()?;
        // Even one that does not think comes back here.
        let home_cm = world.get::<crate::Position>(entity)?.cm();
        world.entity_mut(entity).insert_if_new(Mind::new(home_cm));
        sleep::tuck_in(world, entity);
        Some(monster)
    };
    (0..*count).map_while(spawn).collect()
}
