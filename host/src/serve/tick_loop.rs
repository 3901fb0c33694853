//! The tick thread. It waits for nothing but its next batch.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Result, anyhow, bail};
use crossbeam_channel::{Receiver, Sender, bounded};
use tickwright_data::catch_panic;
use tickwright_net::{Content, NetworkThread, WallClock};
use tickwright_server::{Server, profile::ServerTask};
use tickwright_tools::Metronome;

use super::{overload::OverloadDetector, persistence::Persistence, watchdog::Watchdog};
use crate::{
    journal::attempts::RecoveryAttempts, profile::history::RecordSender, status::tick::TickStatus,
    tick_request::TickRequest,
};

/// Limits on waiting requests, and on the time spent on them after each tick, so that the console cannot slow the game.
const TICK_REQUESTS_MAX: usize = 32;
const ANSWERING_TIME: Duration = Duration::from_micros(500);
const FIRST_TICK_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct TickThread {
    pub tick_requests: Sender<TickRequest>,
    pub tick_status: Arc<TickStatus>,
    pub watchdog: Watchdog,
    is_stopping: Arc<AtomicBool>,
    thread: JoinHandle<Result<()>>,
}

/// What the tick thread works with.
pub(super) struct TickLoop {
    pub server: Server,
    pub network: NetworkThread,
    pub clock: WallClock,
    pub reloads: Receiver<Content>,
    pub persistence: Persistence,
    pub records: RecordSender,
}

impl TickThread {
    pub fn is_running(&self) -> bool {
        !self.thread.is_finished()
    }

    pub fn stop(self) -> Result<()> {
        self.is_stopping.store(true, Relaxed);
        self.thread.join().unwrap_or_else(|_| {
            self.watchdog.note_failed_tick();
            Err(anyhow!("the tick thread panicked"))
        })
    }
}

impl TickLoop {
    /// Waits for the first tick. After that, killing the process does not count as a failed recovery.
    pub fn spawn(self, attempts: RecoveryAttempts) -> Result<TickThread> {
        let (tick_requests, request_receiver) = bounded::<TickRequest>(TICK_REQUESTS_MAX);
        let is_stopping = Arc::<AtomicBool>::default();
        let tick_status = Arc::<TickStatus>::default();
        let metronome = Metronome::new(self.clock.now(), self.server.content().game.settings.tick_hz);
        tick_status.update(&self.server, &metronome, self.clock.now());
        let watchdog = Watchdog::new(tick_status.clone(), attempts.clone());

        attempts.begin();
        let (has_ticked, first_tick) = bounded::<()>(0);
        // Requests run after a tick, so this one signals that the first tick is over.
        let note_first_tick = move |_: &mut Server| {
            attempts.note_first_tick();
            drop(has_ticked);
        };
        tick_requests.send(Box::new(note_first_tick)).expect("the receiver is here");
        let should_stop = is_stopping.clone();
        let shared_status = tick_status.clone();
        let run = move || self.run(metronome, &request_receiver, &shared_status, &should_stop);
        let thread = thread::Builder::new().name("tick".into()).spawn(run)?;
        // If the tick takes longer, the watchdog decides whether it is stuck.
        _ = first_tick.recv_timeout(FIRST_TICK_WAIT);
        Ok(TickThread { tick_requests, tick_status, watchdog, is_stopping, thread })
    }

    fn run(
        self,
        mut metronome: Metronome,
        tick_requests: &Receiver<TickRequest>,
        tick_status: &TickStatus,
        should_stop: &AtomicBool,
    ) -> Result<()> {
        let Self { mut server, network, clock, reloads, persistence, records } = self;
        let mut overload = OverloadDetector::new(server.content().game.settings.tick_hz);
        while let Some(mut batch) = network.next_batch() {
            if should_stop.load(Relaxed) {
                server.shut_down("the server is shutting down", &mut batch.outbox);
                network.finish_batch(batch, metronome.due());
                let network_outcome = network.stop();
                tick_status.is_closing.store(true, Relaxed);
                return persistence.close(&mut server).and(network_outcome.map_err(Into::into));
            }
            let lateness = clock.now().saturating_sub(metronome.due());
            let network_time = batch.network_time;
            // The newest content includes all earlier edits.
            if let Some(content) = reloads.try_iter().last() {
                server.between_ticks(ServerTask::Reload, |server| server.reload(content));
            }
            let has_ticked = server.tick(&mut batch.inbox, &mut batch.outbox);
            persistence.check_threads()?;
            let writes = persistence.collect(&mut server);
            let ended_at = clock.now();
            let is_overrun = metronome.advance(ended_at);
            network.finish_batch(batch, metronome.due());
            persistence.write(writes);

            if has_ticked {
                server.is_overloaded =
                    overload.update(Duration::from_secs_f32(server.last_record.ms / 1e3).max(network_time));
                let record = &mut server.last_record;
                [record.late_ms, record.network_ms] = [lateness, network_time].map(|time| time.as_secs_f32() * 1e3);
                record.ended_at = ended_at;
                record.is_overrun = is_overrun;
                record.console_requests = tick_requests.len() as u32;
                records.send(record);
            }
            let answering_ends = clock.now() + ANSWERING_TIME;
            for tick_request in tick_requests.try_iter() {
                if let Err(panic) = catch_panic(|| server.between_ticks(ServerTask::Console, tick_request)) {
                    tracing::error!("a request of the console panicked: {panic}");
                }
                if clock.now() > answering_ends {
                    break;
                }
            }
            tick_status.update(&server, &metronome, ended_at);
        }
        network.stop()?;
        bail!("the network thread ended")
    }
}
