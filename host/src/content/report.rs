//! The results of saving a game's files, for the console and the log.

use std::time::Instant;

use tickwright_data::{Errors, Problem};
use tickwright_net::ContentHash;

/// The most changes, and the most warnings, that a report lists.
const LISTED_MAX: usize = 50;

/// Each `unlisted_` field counts the items that were cut from its list.
#[derive(Clone)]
pub(crate) struct ReloadReport {
    pub version: ContentHash,
    /// How many saves have gone live, when the last did, and what it changed.
    pub edition: u32,
    pub changed_at: Option<Instant>,
    pub changes: Vec<String>,
    pub unlisted_changes: usize,
    /// The errors of the last save, which keep it from going live.
    pub errors: Vec<Problem>,
    pub unlisted_errors: usize,
    /// The warnings of the last save that had no errors.
    pub warnings: Vec<Problem>,
    pub unlisted_warnings: usize,
    /// The settings that the last good save changed, but that take effect only after a restart.
    pub needs_restart: Vec<String>,
}

impl ReloadReport {
    pub(super) fn new(version: ContentHash) -> Self {
        Self {
            version,
            edition: 0,
            changed_at: None,
            changes: Vec::new(),
            unlisted_changes: 0,
            errors: Vec::new(),
            unlisted_errors: 0,
            warnings: Vec::new(),
            unlisted_warnings: 0,
            needs_restart: Vec::new(),
        }
    }

    pub(super) fn note_errors(&mut self, errors: &Errors) {
        let listed: Vec<_> = errors.iter().cloned().collect();
        if listed != self.errors {
            tracing::error!("the game's files have errors, so the game goes on as it was:\n{errors}");
        }
        self.errors = listed;
        self.unlisted_errors = errors.unlisted_count();
    }

    /// Notes a save without errors, whether or not it changes the game.
    pub(super) fn note_good_save(&mut self, warnings: Vec<Problem>, needs_restart: Vec<String>) {
        if !self.errors.is_empty() {
            tracing::info!("the errors are gone");
        }
        self.errors.clear();
        self.unlisted_errors = 0;

        let (warnings, unlisted_warnings) = truncate_list(warnings);
        for warning in warnings.iter().filter(|warning| !self.warnings.contains(warning)) {
            tracing::warn!("{warning}");
        }
        if unlisted_warnings > self.unlisted_warnings {
            tracing::warn!("and {unlisted_warnings} more warnings, which `check` lists");
        }
        self.warnings = warnings;
        self.unlisted_warnings = unlisted_warnings;

        needs_restart.iter().for_each(|setting| tracing::warn!("{setting}: this takes a restart"));
        self.needs_restart = needs_restart;
    }

    pub(super) fn note_edition(&mut self, version: ContentHash, changes: Vec<String>) {
        self.version = version;
        self.edition += 1;
        self.changed_at = Some(Instant::now());
        (self.changes, self.unlisted_changes) = truncate_list(changes);
        self.changes.iter().for_each(|change| tracing::info!("{change}"));
        if self.unlisted_changes > 0 {
            tracing::info!("and {} more changes", self.unlisted_changes);
        }
    }
}

/// The start of a list, and how many items are left out.
fn truncate_list<T>(mut list: Vec<T>) -> (Vec<T>, usize) {
    let unlisted_count = list.len().saturating_sub(LISTED_MAX);
    list.truncate(LISTED_MAX);
    (list, unlisted_count)
}
