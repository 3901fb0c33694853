//! What each system costs in each tick.
//!
//! The tick only writes down times, in a [`TickRecord`]. Keeping and summing those up is another thread's work.

mod history;
mod laps;
mod metrics;
mod record;
mod slowest;
mod spread;
mod trace;

pub(crate) use history::{History, PROFILE_WINDOW_S, RecordSender};
pub(crate) use laps::Laps;
pub(crate) use metrics::{Metrics, Totals};
pub(crate) use record::{Chore, TOP_LAPS, TickRecord, ZONE_CHORES, system_names};
pub(crate) use slowest::SLOWEST_WINDOW_S;
pub(crate) use spread::{Spread, nearest_rank, rounded};
pub(crate) use trace::{Trace, Tracer};
