//! What each system costs in each tick.

mod laps;
mod record;
mod tracer;

pub use laps::Laps;
pub use record::{Chore, TOP_LAPS, TickRecord, ZONE_CHORES, system_names};
pub use tracer::Tracer;
