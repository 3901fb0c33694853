//! Maps that are prepared for queries, shared by the spaces that play on them.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use tickwright_data::{Game, Map};
use tickwright_sim::{Stage, Terrain};

/// The terrains that some space is using, so that all instances of a map share one.
#[derive(Clone, Default)]
pub(crate) struct Terrains(Arc<Mutex<Vec<Weak<Terrain>>>>);

impl Terrains {
    /// Prepares a space's map, unless that has been done.
    pub fn stage(&self, game: &Arc<Game>, space_index: usize) -> Stage {
        let known = self.find(&game.spaces[space_index].map);
        known.map(|terrain| Stage { game: game.clone(), space_index, terrain }).unwrap_or_else(|| {
            let stage = Stage::new(game.clone(), space_index);
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&stage.terrain));
            stage
        })
    }

    /// Prepares the edited maps of the spaces that are open. They last as long as what this returns.
    pub fn prepare_edits(&self, earlier: &Game, game: &Arc<Game>) -> Vec<Stage> {
        let is_open = |name| earlier.space(name).is_some_and(|space| self.find(&space.map).is_some());
        (0..game.spaces.len())
            .filter(|&index| is_open(&game.spaces[index].name))
            .map(|index| self.stage(game, index))
            .collect()
    }

    fn find(&self, map: &Map) -> Option<Arc<Terrain>> {
        let mut terrains = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        terrains.retain(|terrain| terrain.strong_count() > 0);
        terrains.iter().filter_map(Weak::upgrade).find(|terrain| std::ptr::eq(terrain.map(), map))
    }
}
