//! The exported functions, called as C would call them, against real servers on loopback.
#![expect(clippy::undocumented_unsafe_blocks, reason = "each passes a live string, or an array with its own length")]

mod lookups;
mod misuse;
mod play;
mod rig;
#[path = "../yard/rules.rs"]
mod rules;
mod sessions;
