//! Keeping a panic within the piece of work that had it.

use std::fmt;

/// A panic that was contained. The panic hook has printed where it happened.
#[derive(Debug)]
pub(crate) struct Panic(String);

/// Runs `work`, and gives its panic as an error. The caller must not rely on what `work` left half done.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    tickwright_sim::catch_panic(work).map_err(Panic)
}

impl fmt::Display for Panic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a bug caused a panic: {}", self.0)
    }
}

impl std::error::Error for Panic {}
