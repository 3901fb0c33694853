//! An authoritative simulation server for action games.
//!
//! This crate is the host: it joins the deterministic world ([`sim`]) to the network ([`net`]) and to a clock.
//!
//! - [`App`] lists what a game adds, one call each, and runs the command line. Start there, with the [`prelude`].
//! - [`Server`] turns one tick's packets into the next snapshots, with no I/O.
//! - [`Host`] runs a server on real sockets, and [`Harness`] runs one with its clients in memory, on simulated time.
//! - [`lab`] plays scripted scenes on a harness.

mod allowance;
mod app;
mod bench;
mod bots;
mod cli;
mod console;
mod harness;
mod http;
mod journal;
pub mod lab;
mod line;
mod memory;
mod metronome;
mod passes;
mod playtest;
pub mod prelude;
mod profile;
mod serve;
mod server;
mod text;

pub use app::{App, Rule};
pub use harness::{Hackable, Harness, Player};
pub use serve::{Host, HostOptions};
#[cfg(fuzzing)]
pub use server::fuzzing;
pub use server::{GroupChange, Server};
pub use {
    bevy_ecs as ecs, serde, tickwright_client as client, tickwright_data as data, tickwright_net as net,
    tickwright_sim as sim, tickwright_store as store,
};
