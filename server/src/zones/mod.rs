//! The worlds: every open space, and the realm. A space is loaded when it is first needed.

mod change;
mod context;
mod failures;
mod loader;
mod open_zones;
mod play;
mod restore;
mod snapshots;
mod terrains;
mod ticking;
mod workers;
mod zone;
mod zone_list;

pub(crate) use change::{Image, ZoneChange};
pub(crate) use context::TickContext;
pub use play::Play;
pub use terrains::Terrains;
pub(crate) use terrains::check_camps;
pub(crate) use zone::Output;
pub use zone::Zone;
pub(crate) use zone_list::ZONES_MAX;
pub use zone_list::Zones;
