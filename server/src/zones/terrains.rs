//! Maps that are prepared for queries, shared by the spaces that play on them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use tickwright_data::{Game, Problem, SpaceDef};
use tickwright_sim::{Stage, Terrain};

/// The stages of the open spaces, so that all instances of a map share one, and a reload finds its own ready.
///
/// It holds the last reference to each, so the tick thread never frees one.
#[derive(Clone, Default)]
pub struct Terrains(Arc<Mutex<Prepared>>);

#[derive(Default)]
struct Prepared {
    /// By the name of the space, the newest last.
    stages: HashMap<String, Vec<Stage>>,
    /// The last edit that has gone live, and those that wait to.
    edits: Vec<Weak<Game>>,
}

impl Terrains {
    /// Prepares a space of the game in force, unless that has been done.
    pub fn stage(&self, game: &Arc<Game>, space_index: usize) -> Stage {
        let mut prepared = self.lock();
        let outdated_count = prepared.edits.iter().position(|edit| is(edit, game)).unwrap_or(0);
        prepared.edits.drain(..outdated_count);
        if let Some(stage) = prepared.find(game, space_index) {
            return stage;
        }
        drop(prepared);

        let stage = self.find_or_prepare(game, space_index);
        // The space was not open when these were prepared, and may be by the time that they go live.
        let waiting: Vec<_> = self.lock().edits.iter().filter_map(Weak::upgrade).collect();
        for edit in waiting {
            if let Some(index) = edit.space_index(stage.name()) {
                self.find_or_prepare(&edit, index);
            }
        }
        stage
    }

    /// Prepares the open spaces for an edit that is to go live. They are kept for as long as the edit is.
    pub fn prepare_edits(&self, game: &Arc<Game>) {
        let mut prepared = self.lock();
        prepared.edits.retain(|edit| edit.strong_count() > 0);
        prepared.edits.push(Arc::downgrade(game));
        let open: Vec<_> = prepared.stages.keys().filter_map(|name| game.space_index(name)).collect();
        drop(prepared);
        for index in open {
            self.find_or_prepare(game, index);
        }
    }

    /// Frees the stages of closed spaces and outdated games. That is too slow for the tick thread.
    pub fn forget_unused(&self) {
        let mut unused = Vec::new();
        let mut prepared = self.lock();
        let Prepared { stages, edits } = &mut *prepared;
        stages.retain(|_, stages| {
            let is_open = stages.iter().any(Stage::is_shared);
            let is_awaited = |stage: &Stage| is_open && edits.iter().any(|edit| is(edit, &stage.game));
            unused.extend(stages.extract_if(.., |stage| !stage.is_shared() && !is_awaited(stage)));
            !stages.is_empty()
        });
        drop(prepared);
        drop(unused);
    }

    /// The lock is not held while it prepares.
    fn find_or_prepare(&self, game: &Arc<Game>, space_index: usize) -> Stage {
        let (prepared, name) = (self.lock(), &game.spaces[space_index].name);
        if let Some(stage) = prepared.find(game, space_index) {
            return stage;
        }
        let newest = prepared.stages.get(name).and_then(|stages| stages.last().cloned());
        drop(prepared);
        let stage = match newest {
            Some(newest) => newest.edited(game.clone(), space_index),
            None => Stage::new(game.clone(), space_index),
        };
        self.lock().stages.entry(name.clone()).or_default().push(stage.clone());
        stage
    }

    fn lock(&self) -> MutexGuard<'_, Prepared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Prepared {
    fn find(&self, game: &Arc<Game>, space_index: usize) -> Option<Stage> {
        let stages = self.stages.get(&game.spaces[space_index].name)?;
        stages.iter().find(|stage| Arc::ptr_eq(&stage.game, game)).cloned()
    }
}

/// Finds the camps that have no room for all their monsters. What the `running` game has too is not checked again.
pub(crate) fn check_camps(game: &Game, running: Option<&Game>) -> Vec<Problem> {
    let radius_cm =
        |game: &Game, unit: &str| game.tables.units.find(unit).map(|kind| game.tables.units[kind].radius_cm);
    let is_as_in = |space: &SpaceDef, running: &Game| {
        running.space(&space.name).is_some_and(|it| it.is_same(space))
            && space.map.camps.iter().all(|camp| radius_cm(game, &camp.unit) == radius_cm(running, &camp.unit))
    };
    let mut problems = Vec::new();
    for space in &game.spaces {
        if space.map.camps.is_empty() || running.is_some_and(|running| is_as_in(space, running)) {
            continue;
        }
        let rooms = Terrain::new(space.map.clone()).room_in_camps(&game.tables);
        for (camp, room) in space.map.camps.iter().zip(rooms).filter(|(camp, room)| *room < camp.count as usize) {
            let message =
                format!("is {}, but there is room for only {room} `{}` in and around it", camp.count, camp.unit);
            problems.push(space.problem_of_camp(camp, "count", message));
        }
    }
    problems
}

fn is(edit: &Weak<Game>, game: &Arc<Game>) -> bool {
    edit.as_ptr() == Arc::as_ptr(game)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_space_that_opens_while_an_edit_waits_is_prepared_for_it_too() {
        let (terrains, game) = (Terrains::default(), Arc::new(Game::built_in()));
        // Its maps are equal copies, as those of a recovered game are.
        let edit = Arc::new(Game::built_in());
        terrains.prepare_edits(&edit);
        let open = terrains.stage(&game, 0);
        terrains.forget_unused();
        let edited = terrains.lock().find(&edit, 0).expect("the tick would have to prepare it");
        assert!(Arc::ptr_eq(&edited.terrain, &open.terrain));

        let terrain = Arc::downgrade(&open.terrain);
        drop((open, edited));
        assert!(terrain.upgrade().is_some(), "the tick would free it");
        terrains.forget_unused();
        assert!(terrain.upgrade().is_none());
    }
}
