//! The game with its latest edits: the content that clients fetch, and the errors in the last save.
//!
//! A save is compiled and encoded on the watcher's thread. The tick thread only swaps it in.

use std::{
    collections::VecDeque,
    path::Path,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use anyhow::{Context, Result};
use axum::body::Bytes;
use crossbeam_channel::{Receiver, Sender, bounded};
use tickwright_data::{Errors, Game, Reloaded, Watcher};
use tickwright_net::{Content, ContentHash, Schema};
use tickwright_server::Terrains;

use super::report::ReloadReport;

/// Older content is kept, because a client may ask for a version just after it was replaced.
const CONTENTS_MAX: usize = 4;

pub(crate) struct LiveContent {
    state: Mutex<State>,
    to_tick: Sender<Content>,
    terrains: Terrains,
    should_confirm: AtomicBool,
}

struct State {
    /// The newest first.
    contents: VecDeque<(Content, Bytes)>,
    report: ReloadReport,
}

impl LiveContent {
    /// Also returns the channel on which the tick thread receives new content.
    pub fn new(first: Content, bytes: Vec<u8>, terrains: Terrains) -> (Arc<Self>, Receiver<Content>) {
        let (to_tick, reloads) = bounded(CONTENTS_MAX);
        let mut report = ReloadReport::new(first.version());
        report.note_good_save(first.game.warnings(), Vec::new());
        let state = State { contents: [(first, bytes.into())].into(), report };
        (Arc::new(Self { state: Mutex::new(state), to_tick, terrains, should_confirm: false.into() }), reloads)
    }

    pub fn watch(self: &Arc<Self>, folder: &Path) -> Result<Watcher> {
        let reader = self.clone();
        let writer = self.clone();
        Watcher::follow(folder, move || reader.game(), move |outcome| writer.take_save(outcome))
            .with_context(|| format!("{}: cannot watch it for saves", folder.display()))
    }

    /// Logs the result of the next read of the files, even if nothing has changed.
    pub fn confirm_next_read(&self) {
        self.should_confirm.store(true, Relaxed);
    }

    pub fn game(&self) -> Arc<Game> {
        self.state().contents[0].0.game.clone()
    }

    pub fn content(&self, hash: tickwright_net::ContentHash) -> Option<Content> {
        self.state().contents.iter().find(|(content, _)| content.hash == hash).map(|it| it.0.as_fetched())
    }

    pub fn bytes(&self, hash: &str) -> Option<Bytes> {
        self.state().contents.iter().find(|(content, _)| content.hash.to_string() == hash).map(|it| it.1.clone())
    }

    pub fn schema(&self) -> Arc<Schema> {
        self.state().contents[0].0.schema.clone()
    }

    pub fn report(&self) -> ReloadReport {
        self.state().report.clone()
    }

    /// If this panics, the watcher calls it again with the panic as the error. So the steps that can fail come first.
    fn take_save(&self, outcome: Result<Reloaded, Errors>) {
        let edition = self.report().edition;
        match outcome {
            Ok(reloaded) => self.take_good_save(reloaded),
            Err(errors) => self.update_report(|report| report.note_errors(&errors)),
        }
        let report = self.report();
        if self.should_confirm.swap(false, Relaxed) && report.edition == edition {
            let errors = report.errors.len() + report.unlisted_errors;
            tracing::info!(errors, "the game's files were read again, and the game has not changed");
        }
    }

    fn take_good_save(&self, Reloaded { game, changes, needs_restart }: Reloaded) {
        let warnings = game.warnings();
        let version = (game != *self.game()).then(|| self.publish(game));
        self.update_report(|report| {
            report.note_good_save(warnings, needs_restart);
            if let Some(version) = version {
                report.note_edition(version, changes);
            }
        });
    }

    fn publish(&self, game: Game) -> ContentHash {
        let (content, bytes) = Content::encode(Arc::new(game), self.schema());
        self.terrains.prepare_edits(&content.game);
        let version = content.version();
        let mut state = self.state();
        state.contents.push_front((content.clone(), bytes.into()));
        // Old content is slow to free, so free it on this thread, after the lock is released.
        let kept_count = state.contents.len().min(CONTENTS_MAX);
        let _outdated = state.contents.split_off(kept_count);
        drop(state);
        // If the tick thread has ended, so has the game.
        drop(self.to_tick.send(content));
        version
    }

    /// Changes a copy of the report, because a change writes to the log and logins must not wait for that.
    fn update_report(&self, change: impl FnOnce(&mut ReloadReport)) {
        let mut report = self.report();
        change(&mut report);
        self.state().report = report;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[test]
fn a_setting_that_needs_a_restart_stays_pending_until_it_is_put_back_and_cut_lists_are_counted() {
    let folder = tempfile::tempdir().unwrap();
    let write = |file: &str, text: &str| std::fs::write(folder.path().join(file), text).unwrap();
    write("units.csv", "id\nman\n");
    let (content, bytes) = tickwright_server::GameCode::default().content(Arc::new(Game::load(folder.path()).unwrap()));
    let (live_content, _reloads) = LiveContent::new(content, bytes, Terrains::default());
    let save = |file: &str, text: &str| {
        write(file, text);
        live_content.take_save(live_content.game().reload(folder.path()));
        live_content.report()
    };
    let sixty_rows = |row: &str| (0..60).map(|number| format!("row{number}{row}\n")).collect::<String>();

    let report = save("game.toml", "tick_hz = 60");
    assert_eq!((report.edition, report.needs_restart), (0, vec!["tick_hz".into()]));
    let report = save("units.csv", "id,health\nman,2oo\n");
    assert_eq!((report.errors.len(), report.needs_restart.len()), (1, 1));
    let report = save("units.csv", &format!("id\nman\n{}", sixty_rows("")));
    assert_eq!((report.edition, report.errors.len(), report.needs_restart.len()), (1, 0, 1));
    assert_eq!((report.changes.len(), report.unlisted_changes), (50, 10));
    let report = save("effects.csv", &format!("group,do,amount\n{}", sixty_rows(",damage,1")));
    assert_eq!((report.warnings.len(), report.unlisted_warnings), (50, 10));
    assert!(save("game.toml", "").needs_restart.is_empty());
}
