//! What each system costs in each tick.

#![allow(missing_docs, reason = "it is for the host and the tools, and games do not see it")]

mod laps;
mod record;
mod tracer;

pub use laps::Laps;
pub use record::{ServerTask, SystemNames, TOP_LAPS, TickRecord, ZONE_TASKS};
pub use tracer::Tracer;
