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

/// What the tick thread shows without being asked, and so even while it is stuck.
#[derive(Default)]
pub(crate) struct Vitals {
    pub tick: AtomicU64,
    pub players: AtomicU64,
    pub open_spaces: AtomicU64,
    pub overruns: AtomicU64,
    pub skipped_ticks: AtomicU64,
    pub malformed_packets: AtomicU64,
    pub is_overloaded: AtomicBool,
    /// When it last came round, which it does even while the game is paused.
    pub beat_at_ms: AtomicU64,
    pub shut_spaces: AtomicU64,
    /// Whether ticking is over, and only the last saves are left.
    pub is_closing: AtomicBool,
    /// What has lately gone wrong in the game's own code. Finding that out takes a question, so the console fills it.
    pub faults: Mutex<Vec<String>>,
    pace_bits: AtomicU32,
}

impl Vitals {
    pub fn pace(&self) -> f32 {
        f32::from_bits(self.pace_bits.load(Relaxed))
    }

    /// For a change that has to show before the tick thread next comes round.
    pub fn set_pace(&self, pace: f32) {
        self.pace_bits.store(pace.to_bits(), Relaxed);
    }

    pub fn update(&self, server: &Server, metronome: &Metronome, now: Duration) {
        self.beat_at_ms.store(now.as_millis() as u64, Relaxed);
        self.is_overloaded.store(server.is_overloaded, Relaxed);
        self.shut_spaces.store(server.shut_spaces().count() as u64, Relaxed);
        self.tick.store(server.last_tick(), Relaxed);
        self.players.store(server.player_count() as u64, Relaxed);
        self.open_spaces.store(server.zones.iter().len() as u64, Relaxed);
        self.overruns.store(metronome.overruns, Relaxed);
        self.skipped_ticks.store(metronome.skipped_ticks, Relaxed);
        self.malformed_packets.store(server.malformed_packets(), Relaxed);
        self.set_pace(server.pace());
    }
}
