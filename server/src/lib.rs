//! The server's state. It turns one tick's packets into the next snapshots, with no I/O.
//!
//! Each part owns its state, and knows nothing of the parts beside it:
//!
//! | part | holds |
//! |---|---|
//! | `sessions` | the connections, and what waits to be sent to each |
//! | `zones` | the open spaces and the realm |
//! | `directory` | which character is where, groups, and the owners of instances |
//! | `storage` | claims, saves and commits on their way to the store |
//! | `journal` | the page that records a tick |
//!
//! `flows` has the procedures that need several parts, such as a login or a transfer. `tick.rs` runs them in order.

mod action;
mod address;
mod app;
mod calls;
mod change_log;
mod directory;
mod faults;
mod flows;
#[cfg(fuzzing)]
pub mod fuzzing;
pub mod journal;
pub mod memory;
mod pace;
mod passes;
pub mod profile;
mod rate;
pub mod realm;
mod replay;
mod seeds;
mod server;
mod sessions;
mod storage;
pub mod text;
mod tick;
mod zones;

pub use action::Action;
pub use address::{Address, ZoneId};
pub use app::{App, Distribution, GameCode, RealmApp};
pub use calls::{Answers, BackendCall, BackendCaller, BackendReply, Call, CallError, Caller, Deferred, Reply};
pub use directory::GroupChange;
pub use pace::PACE_MIN;
pub use passes::Passes;
pub use rate::{Rate, RateLimiter};
pub use replay::Replay;
pub use server::{DEFAULT_LINGER, PLAYERS_MAX, Server};
pub use zones::{Play, Terrains, Zone, Zones};
