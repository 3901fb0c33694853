//! Saved characters, crashes, reconnecting, panics and overload, on simulated time.

mod characters;
mod components;
mod crashes;
mod instances;
mod overload;
mod panics;
mod pets;
#[allow(dead_code, unused_imports, reason = "each suite uses part of it")]
#[path = "../play/rig.rs"]
mod play;
#[allow(dead_code, unused_imports, reason = "each suite uses part of it")]
#[path = "../world/rig.rs"]
mod rig;
mod simulation;
