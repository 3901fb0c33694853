//! What each system costs in each tick.
//!
//! The tick only writes down times, in a `TickRecord`. Keeping and summing those up is another thread's work.

mod history;
mod metrics;
mod slowest;
mod trace;

pub use history::PROFILE_WINDOW_S;
pub(crate) use history::{History, RecordSender};
pub(crate) use metrics::{Metrics, Totals};
pub(crate) use slowest::SLOWEST_WINDOW_S;
pub use trace::Trace;
