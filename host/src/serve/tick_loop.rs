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
use tickwright_server::{Server, profile::Chore};
use tickwright_tools::Metronome;

use super::{keeper::Keeper, strain::Strain, watchdog::Watchdog};
use crate::{journal::attempts::Attempts, profile::history::RecordSender, question::Question, status::tick::Vitals};

/// This many may wait. After each tick they are answered for this long, so a busy console cannot slow the game.
const QUESTIONS_MAX: usize = 32;
const ANSWERING_TIME: Duration = Duration::from_micros(500);
const FIRST_TICK_WAIT: Duration = Duration::from_secs(1);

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
    pub reloads: Receiver<Content>,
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
            if let Some(content) = reloads.try_iter().last() {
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
