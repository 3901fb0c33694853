//! The tick thread. It waits for nothing but its next batch.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Result, anyhow, bail};
use crossbeam_channel::{Receiver, Sender, bounded};
use tickwright_data::catch_panic;
use tickwright_net::{NetworkThread, WallClock};
use tickwright_server::{Server, profile::Chore};
use tickwright_tools::Metronome;

use super::{catalogue::Reload, keeper::Keeper, strain::Strain, watchdog::Watchdog};
use crate::{journal::Attempts, profile::RecordSender};

/// This many may wait. After each tick they are answered for this long, so a busy console cannot slow the game.
const QUESTIONS_MAX: usize = 32;
const ANSWERING_TIME: Duration = Duration::from_micros(500);
const FIRST_TICK_WAIT: Duration = Duration::from_secs(1);

/// What the console wants of the server. It should only copy, and leave summing up to the console's thread.
pub(crate) type Question = Box<dyn FnOnce(&mut Server) + Send>;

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

    fn update(&self, server: &Server, metronome: &Metronome, now: Duration) {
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

pub(crate) struct TickThread {
    pub questions: Sender<Question>,
    pub vitals: Arc<Vitals>,
    pub watchdog: Watchdog,
    is_stopping: Arc<AtomicBool>,
    thread: JoinHandle<Result<()>>,
}

/// What the tick thread works with.
pub(super) struct TickLoop {
    pub server: Server,
    pub network: NetworkThread,
    pub clock: WallClock,
    pub reloads: Receiver<Reload>,
    pub keeper: Keeper,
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
    /// Waits for the first tick, after which killing the process is not held against the journal.
    pub fn spawn(self, attempts: Attempts) -> Result<TickThread> {
        let (questions, asked) = bounded::<Question>(QUESTIONS_MAX);
        let (is_stopping, vitals) = (Arc::<AtomicBool>::default(), Arc::<Vitals>::default());
        let metronome = Metronome::new(self.clock.now(), self.server.content().game.settings.tick_hz);
        vitals.update(&self.server, &metronome, self.clock.now());
        let watchdog = Watchdog::new(vitals.clone(), attempts.clone());

        attempts.begin();
        let (has_ticked, first_tick) = bounded::<()>(0);
        // A question is answered after a tick.
        let note_first_tick = move |_: &mut Server| {
            attempts.note_first_tick();
            drop(has_ticked);
        };
        questions.send(Box::new(note_first_tick)).expect("the receiver is here");
        let (should_stop, shown) = (is_stopping.clone(), vitals.clone());
        let run = move || self.run(metronome, &asked, &shown, &should_stop);
        let thread = thread::Builder::new().name("tick".into()).spawn(run)?;
        // A tick that takes longer is the watchdog's to judge.
        _ = first_tick.recv_timeout(FIRST_TICK_WAIT);
        Ok(TickThread { questions, vitals, watchdog, is_stopping, thread })
    }

    fn run(
        self,
        mut metronome: Metronome,
        questions: &Receiver<Question>,
        vitals: &Vitals,
        should_stop: &AtomicBool,
    ) -> Result<()> {
        let Self { mut server, network, clock, reloads, keeper, records } = self;
        let mut strain = Strain::new(server.content().game.settings.tick_hz);
        while let Some(mut batch) = network.next_batch() {
            if should_stop.load(Relaxed) {
                server.shut_down("the server is shutting down", &mut batch.outbox);
                network.finish_batch(batch, metronome.due());
                let network_outcome = network.stop();
                vitals.is_closing.store(true, Relaxed);
                return keeper.close(&mut server).and(network_outcome.map_err(Into::into));
            }
            let (lateness, network_time) = (clock.now().saturating_sub(metronome.due()), batch.network_time);
            // Each holds all that those before it did.
            if let Some(Reload { content, stages: _stages }) = reloads.try_iter().last() {
                server.between_ticks(Chore::Reload, |server| server.reload(content));
            }
            let has_ticked = server.tick(&mut batch.inbox, &mut batch.outbox);
            keeper.check_threads()?;
            let consignment = keeper.collect(&mut server);
            let ended_at = clock.now();
            let is_overrun = metronome.advance(ended_at);
            network.finish_batch(batch, metronome.due());
            keeper.keep(consignment);

            if has_ticked {
                server.is_overloaded =
                    strain.note(Duration::from_secs_f32(server.last_record.ms / 1e3).max(network_time));
                let record = &mut server.last_record;
                [record.late_ms, record.network_ms] = [lateness, network_time].map(|time| time.as_secs_f32() * 1e3);
                (record.ended_at, record.is_overrun) = (ended_at, is_overrun);
                record.console_requests = questions.len() as u32;
                records.send(record);
            }
            let answering_ends = clock.now() + ANSWERING_TIME;
            for question in questions.try_iter() {
                if let Err(panic) = catch_panic(|| server.between_ticks(Chore::Console, question)) {
                    tracing::error!("a request of the console panicked: {panic}");
                }
                if clock.now() > answering_ends {
                    break;
                }
            }
            vitals.update(&server, &metronome, ended_at);
        }
        network.stop()?;
        bail!("the network thread ended")
    }
}
