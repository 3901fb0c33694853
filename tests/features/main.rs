//! The realm, transfers, commits, private data, calls, secrets, modifiers and orders, as a game uses them.

mod calls;
mod commits;
mod modifiers;
mod orders;
#[allow(dead_code, unused_imports, reason = "each suite uses part of it")]
#[path = "../play/rig.rs"]
mod play;
mod private;
mod realm;
#[allow(dead_code, unused_imports, reason = "each suite uses part of it")]
#[path = "../world/rig.rs"]
mod rig;
mod sending;

use tickwright::{data::Game, prelude::*};

fn town_and_dungeon() -> Game {
    rig::world([("a", rig::ground(60)), ("b", rig::ground(60)), ("dungeon", rig::ground(60))])
}

fn start(app: &App) -> Harness {
    Harness::with_store(app, town_and_dungeon(), 1)
}

fn unit_of(harness: &Harness, name: &str) -> UnitId {
    harness.server.find(name).unwrap().1
}

fn component<T: Component + Clone>(harness: &Harness, name: &str) -> Option<T> {
    let (space, unit) = harness.server.find(name)?;
    space.get::<T>(unit).cloned()
}

fn wait_until_playing(harness: &mut Harness, count: usize) {
    assert!(harness.run_until(rig::ms(30_000), |harness| harness.server.player_count() == count));
    harness.run(rig::ms(1000));
}
