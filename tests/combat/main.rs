//! Combat as real clients meet it, in the built-in game and in small games of CSV text.

mod buffs;
mod built_in;
mod casting;
mod collisions;
mod effects;
mod formulas;
mod life;
mod ordered;
mod overload;
mod own_projectiles;
#[path = "../play/rig.rs"]
#[allow(dead_code, unused_imports, reason = "the tests of play use the rest")]
mod play;
mod projectiles;
mod reload;
mod resources;
mod rig;
mod stealth;
mod triggers;
mod words;
