//! Counts failed runs in a row, so that a bad journal cannot crash the server for ever.
//!
//! A run has failed if it ends during the replay or the first tick, which may be the tick that ended the last run.
//! Later, only a tick that hangs or panics counts. So killing a server never discards its journal.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use super::folder::JournalFolder;

/// One failure may have had another cause. Two point to the journal.
const FAILURES_MAX: u64 = 2;
/// A failure after this much uptime starts a new count.
const STABLE_UPTIME: Duration = Duration::from_secs(60);

/// How many runs in a row have failed with this journal.
#[derive(Clone)]
pub struct RecoveryAttempts {
    /// The file has a byte for each failure.
    path: PathBuf,
    failures_before: u64,
}

impl RecoveryAttempts {
    /// The count as the last run left it.
    pub fn read(state: &Path) -> Self {
        let path = JournalFolder::in_state(state).attempts_path();
        Self { failures_before: path.metadata().map_or(0, |file| file.len()), path }
    }

    /// The count for a run that starts without a journal.
    pub fn reset(self) -> Self {
        Self { failures_before: 0, ..self }
    }

    /// Whether the journal has failed too often to be tried again.
    pub fn are_exhausted(&self) -> bool {
        self.failures_before >= FAILURES_MAX
    }

    /// Counts this run as failed in advance, because a crash leaves no time to do so.
    pub fn begin(&self) {
        self.write(self.failures_before + 1);
    }

    /// Undoes [`begin`](Self::begin).
    pub fn cancel(&self) {
        self.write(self.failures_before);
    }

    /// Clears the count, because the run has survived its first tick.
    pub fn note_first_tick(&self) {
        self.write(0);
    }

    /// Counts a tick that hung or panicked.
    pub fn note_failed_tick(&self, uptime: Duration) {
        self.write(if uptime < STABLE_UPTIME { self.failures_before + 1 } else { 1 });
    }

    fn write(&self, count: u64) {
        let written = match count {
            0 => fs::remove_file(&self.path),
            _ => fs::File::create(&self.path).and_then(|file| file.set_len(count)),
        };
        // If the journal's folder is missing, no count is needed.
        if let Err(error) = written
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::warn!("{}: cannot be written: {error}", self.path.display());
        }
    }
}

#[test]
fn two_failed_ticks_use_the_attempts_up_unless_the_second_comes_after_long_play() {
    let state = tempfile::tempdir().unwrap();
    fs::create_dir(state.path().join("journal")).unwrap();
    let is_used_up_by_a_run_of = |uptime_s| {
        let attempts = RecoveryAttempts::read(state.path());
        attempts.begin();
        attempts.note_first_tick();
        attempts.note_failed_tick(Duration::from_secs(uptime_s));
        RecoveryAttempts::read(state.path()).are_exhausted()
    };
    assert_eq!([3600, 3600, 12].map(is_used_up_by_a_run_of), [false, false, true]);
}
