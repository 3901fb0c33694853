//! Keeping a panic from ending its thread.

use std::panic::{self, AssertUnwindSafe};

/// Runs code that may panic, such as a game's own, and gives the panic's message if it does.
///
/// Whatever `run` was changing may be left half changed.
pub fn catch_panic<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        message.unwrap_or("a panic without a message").into()
    })
}
