//! What each system costs in each tick.
//!
//! The tick only writes down times, in a `TickRecord`. Keeping and summing those up is another thread's work.

pub(crate) mod history;
pub(crate) mod metrics;
pub(crate) mod slowest;
pub(crate) mod trace;
