//! The game as it has been edited: what clients can fetch, and what is wrong with the last save.
//!
//! A save is compiled and encoded on the watcher's thread. The tick thread only swaps it in.

use std::{
    collections::VecDeque,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use anyhow::{Context, Result};
use axum::body::Bytes;
use crossbeam_channel::{Receiver, Sender, bounded};
use tickwright_data::{Errors, Game, Problem, Reloaded, Watcher};
use tickwright_net::{Content, ContentHash, Schema};
use tickwright_sim::Stage;

use crate::server::Terrains;

/// Older content stays on offer for clients that have only just heard of it.
const CONTENTS_MAX: usize = 4;
const CHANGES_LOGGED_MAX: usize = 50;

pub(crate) struct Catalogue {
    state: Mutex<State>,
    to_tick: Sender<Reload>,
    terrains: Terrains,
}

/// New content, and its edited maps ready for the spaces that are open.
pub(crate) struct Reload {
    pub content: Content,
    pub stages: Vec<Stage>,
}

struct State {
    /// The newest first.
    contents: VecDeque<(Content, Bytes)>,
    report: Report,
}

/// How the saves have gone.
#[derive(Clone)]
pub(crate) struct Report {
    pub version: ContentHash,
    /// How many have gone live, when the last did, and what it changed.
    pub edition: u32,
    pub changed_at: Option<Instant>,
    pub changes: Vec<String>,
    /// Those of the last save.
    pub errors: Vec<Problem>,
}

impl Catalogue {
    /// Also gives the tick thread's end, where new content comes out.
    pub fn new(first: Content, bytes: Vec<u8>, terrains: Terrains) -> (Arc<Self>, Receiver<Reload>) {
        let (to_tick, reloads) = bounded(CONTENTS_MAX);
        let (edition, changed_at, changes, errors) = Default::default();
        let report = Report { version: first.hash, edition, changed_at, changes, errors };
        let state = State { contents: [(first, bytes.into())].into(), report };
        (Arc::new(Self { state: Mutex::new(state), to_tick, terrains }), reloads)
    }

    pub fn watch(self: &Arc<Self>, folder: &Path) -> Result<Watcher> {
        let catalogue = self.clone();
        Watcher::start(folder, self.game(), move |outcome| catalogue.take_save(outcome))
            .with_context(|| format!("{}: cannot watch it for saves", folder.display()))
    }

    /// Reads the folder again, as a save would have it do.
    pub fn reload(&self, folder: &Path) {
        self.take_save(self.game().reload(folder));
    }

    pub fn game(&self) -> Arc<Game> {
        self.state().contents[0].0.game.clone()
    }

    pub fn content(&self, hash: tickwright_net::ContentHash) -> Option<Content> {
        self.state().contents.iter().find(|(content, _)| content.hash == hash).map(|it| it.0.clone())
    }

    pub fn bytes(&self, hash: &str) -> Option<Bytes> {
        self.state().contents.iter().find(|(content, _)| content.hash.to_string() == hash).map(|it| it.1.clone())
    }

    pub fn schema(&self) -> Arc<Schema> {
        self.state().contents[0].0.schema.clone()
    }

    pub fn report(&self) -> Report {
        self.state().report.clone()
    }

    fn take_save(&self, outcome: Result<Reloaded, Errors>) {
        let Reloaded { game, mut changes, needs_restart } = match outcome {
            Ok(reloaded) => reloaded,
            Err(errors) => {
                self.state().report.errors = errors.iter().cloned().collect();
                return tracing::error!("the save has errors, so the game goes on as it was:\n{errors}");
            }
        };
        let had_errors = !std::mem::take(&mut self.state().report.errors).is_empty();
        needs_restart.iter().for_each(|setting| tracing::warn!("{setting}: this takes a restart"));
        if game == *self.game() {
            if had_errors {
                tracing::info!("the errors are gone, and nothing has changed");
            }
            return;
        }
        let (content, bytes) = Content::encode(Arc::new(game), self.schema());
        let stages = self.terrains.prepare_edits(&self.game(), &content.game);
        let mut state = self.state();
        state.contents.push_front((content.clone(), bytes.into()));
        // Freed after the lock is let go, and here, so that the tick thread seldom drops the last of any.
        let kept_count = state.contents.len().min(CONTENTS_MAX);
        let _outdated = state.contents.split_off(kept_count);
        drop(state);
        let (game, version) = (content.game.clone(), content.hash);
        // If the tick thread has ended, so has the game.
        drop(self.to_tick.send(Reload { content, stages }));
        let more = changes.len().saturating_sub(CHANGES_LOGGED_MAX);
        changes.truncate(CHANGES_LOGGED_MAX);
        changes.extend((more > 0).then(|| format!("and {more} more changes")));
        changes.iter().for_each(|change| tracing::info!("{change}"));
        let (mut state, changed_at) = (self.state(), Some(Instant::now()));
        state.report = Report { version, edition: state.report.edition + 1, changed_at, changes, errors: Vec::new() };
        drop(state);
        warn_of_unused_groups(&game);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A misspelt group is no error, since a designer may save the effects before the skill that runs them.
pub(crate) fn warn_of_unused_groups(game: &Game) {
    for group in game.tables.unused_groups().into_iter().take(CHANGES_LOGGED_MAX) {
        tracing::warn!("effects: no skill, buff, `then` or `else` runs the group `{group}`");
    }
}
