//! A game's own code, on the public API alone.

mod audiences;
mod capture_the_flag;
mod files;
mod handlers;

use std::time::Duration;

use tickwright::prelude::*;

const LAGGY: Conditions =
    Conditions { rtt_ms: 120.0, jitter_ms: 20.0, loss_percent: 10.0, duplicate_percent: 2.0, reorder_percent: 2.0 };

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn on_team(name: &str, team: &str) -> Ticket {
    Ticket { team: Some(team.into()), ..Ticket::named(name) }
}
