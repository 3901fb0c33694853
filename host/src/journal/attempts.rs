//! Counting the runs in a row that a journal has brought to an end, so that it cannot do so for ever.
//!
//! A run counts if it ends during the replay, or during its first tick, which is the one that may have killed the run
//! before. After that it counts only if the server sees its own tick fail, so killing a server costs no journal.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use super::folder::Folder;

/// One failure may have had another cause. Two point to the journal.
const FAILURES_MAX: u64 = 2;
/// A failure after this much play has nothing to do with those before.
const TRIAL_TIME: Duration = Duration::from_secs(60);

/// How many runs in a row have failed with this journal.
#[derive(Clone)]
pub struct Attempts {
    /// The file has a byte for each failure.
    path: PathBuf,
    failures_before: u64,
}

impl Attempts {
    /// The count as the last run left it.
    pub fn read(state: &Path) -> Self {
        let path = Folder::in_state(state).attempts_path();
        Self { failures_before: path.metadata().map_or(0, |file| file.len()), path }
    }

    /// The count for a run that starts without a journal.
    pub fn reset(self) -> Self {
        Self { failures_before: 0, ..self }
    }

    /// Whether the journal has failed too often to be tried again.
    pub fn are_used_up(&self) -> bool {
        self.failures_before >= FAILURES_MAX
    }

    /// Counts this run as failed, until it is known not to be.
    pub fn begin(&self) {
        self.write(self.failures_before + 1);
    }

    /// Takes back [`begin`](Self::begin).
    pub fn cancel(&self) {
        self.write(self.failures_before);
    }

    /// Clears the count, because the run has survived its first tick.
    pub fn note_first_tick(&self) {
        self.write(0);
    }

    /// Counts a tick that hung or panicked.
    pub fn note_failed_tick(&self, uptime: Duration) {
        self.write(if uptime < TRIAL_TIME { self.failures_before + 1 } else { 1 });
    }

    fn write(&self, count: u64) {
        let written = match count {
            0 => fs::remove_file(&self.path),
            _ => fs::File::create(&self.path).and_then(|file| file.set_len(count)),
        };
        // Without the journal's folder there is nothing to count for.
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
        let attempts = Attempts::read(state.path());
        attempts.begin();
        attempts.note_first_tick();
        attempts.note_failed_tick(Duration::from_secs(uptime_s));
        Attempts::read(state.path()).are_used_up()
    };
    assert_eq!([3600, 3600, 12].map(is_used_up_by_a_run_of), [false, false, true]);
}
