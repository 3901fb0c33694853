//! What a space plays on. All that grows with the map is worked out here, so that no tick has to.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use glam::IVec2;
use tickwright_data::{Action, Game, KindId, Map, SpaceDef, Tables};

use crate::{
    Body, InterestGrid, Obstacle, ROUTE_WORK_MAX, Search, Terrain,
    terrain::{Graph, Homes},
};

/// What a space plays on: immutable, and shared by every world on the same map.
///
/// It is a function of its game alone, so a recovered world finds the same routes at the same cost.
#[derive(Resource, Clone)]
pub struct Stage {
    /// The game that it was prepared for. The tables in force are in [`Editions`](crate::Editions).
    pub game: Arc<Game>,
    /// Which of the game's spaces this is.
    pub space_index: usize,
    /// That space's map, prepared for queries.
    pub terrain: Arc<Terrain>,
    /// Its interest cells.
    pub grid: InterestGrid,
    pub(crate) homes: Arc<Homes>,
    graphs: Arc<[(Body, Option<Arc<Graph>>)]>,
}

impl Stage {
    /// Prepares one of a game's spaces. This is the slow part of making a [`Space`](crate::Space).
    pub fn new(game: Arc<Game>, space_index: usize) -> Self {
        Self::prepare(game, space_index, None)
    }

    /// The same as [`new`](Self::new), but it shares with this stage whatever an edit has left alone.
    pub fn edited(&self, game: Arc<Game>, space_index: usize) -> Self {
        let map = &*game.spaces[space_index].map;
        let has_same_map = std::ptr::eq(self.terrain.map(), map) || self.terrain.map() == map;
        Self::prepare(game, space_index, has_same_map.then_some(self))
    }

    fn prepare(game: Arc<Game>, space_index: usize, on_same_map: Option<&Self>) -> Self {
        let (map, tables) = (&game.spaces[space_index].map, &*game.tables);
        let terrain = on_same_map.map_or_else(|| Arc::new(Terrain::new(map.clone())), |it| it.terrain.clone());

        let bodies = Homes::bodies_of(map, tables);
        let known_homes = on_same_map.map(|it| it.homes.clone()).filter(|homes| homes.bodies == bodies);
        let homes = known_homes.unwrap_or_else(|| Arc::new(Homes::new(&terrain, bodies)));

        // A unit outlives the deletion of its row, so retired rows count.
        if (0..).map_while(|index| tables.units.get(KindId::new(index))).any(|row| row.ai.is_some()) {
            terrain.prepare_sight();
        }
        let graph = |body| match on_same_map.and_then(|it| it.graph(body)) {
            Some(known) => (body, known.clone()),
            None => (body, Graph::new(&terrain, body).map(Arc::new)),
        };
        let graphs = commonest_bodies(map, tables).take(terrain.graphs_max()).map(graph).collect();
        Self { grid: InterestGrid::new(&game.spaces[space_index]), game, space_index, terrain, homes, graphs }
    }

    /// Whether there is a clone of it, such as a space has.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.graphs) > 1
    }

    /// Finds a route as [`Terrain::route`] does, for a caller on the tick: it builds no graph. For a size of body
    /// that has none, the search takes more work.
    pub fn route(&self, from_cm: IVec2, to_cm: IVec2, body: Body, barriers: &[Obstacle]) -> Search {
        self.terrain.route_by([from_cm, to_cm], body, barriers, ROUTE_WORK_MAX, || self.graph(body)?.clone())
    }

    /// The name of the space. A game's systems run in all of them.
    pub fn name(&self) -> &str {
        &self.definition().name
    }

    /// The middle of the map's object that has this name.
    pub fn mark_cm(&self, name: &str) -> Option<IVec2> {
        self.terrain.map().marks.get(name).map(|bounds| bounds.centre_cm())
    }

    pub(crate) fn definition(&self) -> &SpaceDef {
        &self.game.spaces[self.space_index]
    }

    fn graph(&self, body: Body) -> Option<&Option<Arc<Graph>>> {
        self.graphs.iter().find(|(size, _)| *size == body).map(|(_, graph)| graph)
    }
}

/// The sizes that will want routes: those of the map's monsters, the most numerous first, and then those of summons.
fn commonest_bodies(map: &Map, tables: &Tables) -> impl Iterator<Item = Body> + use<> {
    let camped = map.camps.iter().filter_map(|camp| Some((tables.units.find(&camp.unit)?, camp.count)));
    let effects = tables.groups.iter().flat_map(|(_, group)| &group.rows);
    let summoned =
        effects.filter_map(|row| if let Action::Summon { unit } = row.action { Some((unit, 0)) } else { None });
    let mut counts_by_radius = BTreeMap::<u16, u64>::new();
    for (kind, count) in camped.chain(summoned).filter(|&(kind, _)| tables.units[kind].ai.is_some()) {
        *counts_by_radius.entry(tables.units[kind].radius_cm).or_default() += u64::from(count);
    }
    let mut counts = Vec::from_iter(counts_by_radius);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().map(|(radius_cm, _)| Body { radius_cm })
}
