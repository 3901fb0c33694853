//! The server's state: it turns one tick's packets into the next snapshots, with no I/O.

#![allow(missing_docs)]

mod allowance;
mod app;
pub mod journal;
pub mod memory;
mod passes;
pub mod profile;
mod server;
pub mod text;

pub use allowance::{Rate, RateLimiter};
pub use app::{App, Distribution, GameCode, Rule};
pub use passes::Passes;
#[cfg(fuzzing)]
pub use server::fuzzing;
pub use server::{DEFAULT_LINGER, GroupChange, PACE_MIN, PLAYERS_MAX, Replay, Server, Terrains, Zone, ZoneId};
