//! Noticing a tick that will never end. No thread can be stopped from outside, so the process has to end.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use anyhow::{Error, anyhow};

use crate::{journal::attempts::RecoveryAttempts, status::tick::TickStatus};

const CHECK_INTERVAL: Duration = Duration::from_millis(250);
const STUCK_TIME: Duration = Duration::from_secs(10);

/// Watches the tick thread from another thread.
#[derive(Clone)]
pub struct Watchdog {
    tick_status: Arc<TickStatus>,
    attempts: RecoveryAttempts,
    started: Instant,
}

impl Watchdog {
    pub(super) fn new(tick_status: Arc<TickStatus>, attempts: RecoveryAttempts) -> Self {
        Self { tick_status, attempts, started: Instant::now() }
    }

    /// Ends only when a tick is stuck.
    pub async fn until_stuck(self) -> Error {
        // Checks are counted, not timed, so that a machine that was suspended is not taken for stuck.
        let mut still_checks = 0;
        while CHECK_INTERVAL * still_checks < STUCK_TIME {
            let heartbeat_at_ms = self.tick_status.heartbeat_at_ms.load(Relaxed);
            tokio::time::sleep(CHECK_INTERVAL).await;
            let is_still = self.tick_status.heartbeat_at_ms.load(Relaxed) == heartbeat_at_ms
                && !self.tick_status.is_closing.load(Relaxed);
            still_checks = if is_still { still_checks + 1 } else { 0 };
        }
        self.note_failed_tick();
        anyhow!("a tick has been stuck for {STUCK_TIME:?}")
    }

    /// Records the failure for the next start, because recovery may run into the same tick.
    pub(super) fn note_failed_tick(&self) {
        self.attempts.note_failed_tick(self.started.elapsed());
    }
}
