//! Tickwright's client as a C library. The C# and JavaScript packages are built on the same functions.
//!
//! It holds no rule of the game: each function checks its arguments, asks a [`tickwright_client::Client`], and copies
//! the answer into the caller's memory. `include/tickwright.h` is generated from it, and opens with its conventions.
//!
//! # Safety
//!
//! The functions that are `unsafe` share one contract. A pointer is null, or else is valid for the whole call: text up
//! to its zero byte, and an array for its `capacity`. No two overlap.
#![expect(clippy::missing_safety_doc, reason = "the contract above is that of every function")]
#![cfg_attr(
    not(any(feature = "connection", target_family = "wasm")),
    allow(dead_code, reason = "nothing else opens a client")
)]

#[macro_use]
mod result;
#[macro_use]
mod enums;

#[cfg(feature = "connection")]
mod connection;
mod events;
mod handles;
/// cbindgen:ignore
#[cfg(any(target_family = "wasm", clippy))]
mod hosted;
mod input;
mod login;
mod lookup;
mod map;
mod memory;
mod player;
mod requests;
mod session;
mod units;

#[cfg(feature = "connection")]
pub use connection::*;
pub use {
    enums::*, events::*, handles::TwClient, input::*, login::*, lookup::*, map::*, memory::*, player::*, requests::*,
    result::*, session::*, units::*,
};
