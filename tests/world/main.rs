//! Monsters, routes, gates, portals, parties and levels, through real clients.

mod control;
mod gates;
mod growth;
mod maps;
mod monsters;
#[allow(dead_code, unused_imports, reason = "each suite uses part of it")]
#[path = "../play/rig.rs"]
mod play;
mod portals;
mod rig;
mod social;
