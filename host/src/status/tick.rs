//! The tick thread's figures. Reading them never waits for that thread.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use tickwright_server::Server;
use tickwright_tools::Metronome;

/// The tick thread updates this in every pass, so it can be read even while that thread is stuck.
#[derive(Default)]
pub(crate) struct TickStatus {
    pub tick: AtomicU64,
    pub players: AtomicU64,
    pub open_spaces: AtomicU64,
    pub overruns: AtomicU64,
    pub skipped_ticks: AtomicU64,
    pub malformed_packets: AtomicU64,
    pub is_overloaded: AtomicBool,
    /// The time of the tick loop's last pass. The loop runs even while the game is paused.
    pub heartbeat_at_ms: AtomicU64,
    pub shut_spaces: AtomicU64,
    /// Whether ticking is over, and only the last saves are left.
    pub is_closing: AtomicBool,
    /// Recent faults in the game's own code. The console fills this in, with a request to the tick thread.
    pub faults: Mutex<Vec<String>>,
    pace_bits: AtomicU32,
}

impl TickStatus {
    pub fn pace(&self) -> f32 {
        f32::from_bits(self.pace_bits.load(Relaxed))
    }

    /// Publishes a new pace before the next [`update`](Self::update).
    pub fn set_pace(&self, pace: f32) {
        self.pace_bits.store(pace.to_bits(), Relaxed);
    }

    pub fn update(&self, server: &Server, metronome: &Metronome, now: Duration) {
        self.heartbeat_at_ms.store(now.as_millis() as u64, Relaxed);
        self.is_overloaded.store(server.is_overloaded, Relaxed);
        self.shut_spaces.store(server.shut_spaces().count() as u64, Relaxed);
        self.tick.store(server.last_tick(), Relaxed);
        self.players.store(server.player_count() as u64, Relaxed);
        self.open_spaces.store(server.zones().iter().len() as u64, Relaxed);
        self.overruns.store(metronome.overruns, Relaxed);
        self.skipped_ticks.store(metronome.skipped_ticks, Relaxed);
        self.malformed_packets.store(server.malformed_packets(), Relaxed);
        self.set_pace(server.pace());
    }
}
