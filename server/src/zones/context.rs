//! What is the same for every zone in one tick.

use std::time::Duration;

use tickwright_net::Registry;

use crate::profile::Tracer;

#[derive(Clone, Copy)]
pub(crate) struct TickContext<'a> {
    /// By the game's clock.
    pub now: Duration,
    pub registry: &'a Registry,
    pub tracer: &'a Tracer,
    /// Whether to leave out what is far from each player.
    pub is_thin: bool,
    pub needs_digest: bool,
    /// How often a zone counts the bytes of a snapshot.
    pub census_interval_ticks: usize,
    /// A zone's snapshots get one more thread for each time that they take this long.
    pub shared_after: Duration,
}
