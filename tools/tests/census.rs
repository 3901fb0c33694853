//! What the profiler counts of the bytes that are sent.

use std::time::Duration;

use tickwright_data::Game;
use tickwright_net::{Conditions, Ticket};
use tickwright_server::GameCode;
use tickwright_tools::Harness;

#[test]
fn thin_snapshots_are_in_the_census() {
    let mut harness = Harness::new(&GameCode::default(), Game::built_in(), 1);
    harness.join(Ticket::named("ada"), Conditions::default());
    harness.run(Duration::from_secs(1));
    harness.server.is_overloaded = true;
    for _ in 0..10 {
        harness.run(Duration::from_millis(34));
        let schema = &harness.server.content().schema;
        assert!(harness.server.last_record.census.components(schema).any(|(_, bytes)| bytes > 0.0));
    }
}
