//! An authoritative simulation server for action games.
//!
//! This crate joins the deterministic world ([`sim`]) to the network ([`net`]) and to a clock.
//!
//! - [`App`] lists what a game adds, one call each, and runs the command line. Start there, with the [`prelude`].
//! - [`Server`] turns one tick's packets into the next snapshots, with no I/O.
//! - [`Host`] runs a server on real sockets, and [`Harness`] runs one with its clients in memory, on simulated time.
//! - [`lab`] plays scripted scenes on a harness.

mod cli;
pub mod prelude;

use std::process::ExitCode;

pub use tickwright_host::{Host, HostOptions};
use tickwright_server::Distribution;
#[cfg(fuzzing)]
pub use tickwright_server::fuzzing;
pub use tickwright_server::{
    Action, Answers, BackendCall, BackendCaller, BackendReply, Call, CallError, Caller, Deferred, GameCode,
    GroupChange, Rate, RateLimiter, RealmApp, Reply, Server, ZoneId, realm, text,
};
pub use tickwright_sim::Rule;
pub use tickwright_tools::{Hackable, Harness, Player, duel, lab};
pub use {
    bevy_ecs as ecs, serde, tickwright_client as client, tickwright_data as data, tickwright_features as features,
    tickwright_net as net, tickwright_sim as sim, tickwright_store as store,
};

/// The built-in rules, and whatever a game adds to them. [`tickwright_server::App`] says what a system must keep to.
pub type App = tickwright_server::App<Standard>;

/// Gives an [`App`] the built-in features and the `tickwright` command line.
pub struct Standard;

impl Distribution for Standard {
    fn add_built_ins(app: App) -> App {
        app.add(features::chat).add(features::parties).add(features::levels)
    }

    fn run(code: GameCode) -> ExitCode {
        cli::run(code)
    }
}

#[cfg(doctest)]
#[doc = include_str!("../docs/features.md")]
struct FeatureGuide;
