//! The tick thread. It waits for nothing but its next batch.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use anyhow::{Result, anyhow, bail};
use crossbeam_channel::{Receiver, Sender, bounded};
use tickwright_net::{Content, NetworkThread, WallClock};
use tickwright_sim::Stopwatch;
use tokio::sync::oneshot;

use super::{Status, UnitReport};
use crate::{Server, metronome::Metronome, profile::Profiler};

/// Tick times are summarised over this long.
const PROFILE_WINDOW_S: usize = 60;
/// One question is answered in each tick, and this many may wait, so a busy console cannot slow the game.
const QUESTIONS_MAX: usize = 32;

/// What the console asks the tick thread, and where to answer.
pub(crate) enum Question {
    Status(oneshot::Sender<Status>),
    Units(oneshot::Sender<Vec<UnitReport>>),
}

pub(crate) struct TickThread {
    questions: Sender<Question>,
    is_stopping: Arc<AtomicBool>,
    thread: JoinHandle<Result<()>>,
}

impl TickThread {
    pub fn spawn(
        server: Server,
        network: NetworkThread,
        clock: WallClock,
        reloads: Receiver<Content>,
    ) -> io::Result<Self> {
        let (questions, asked) = bounded(QUESTIONS_MAX);
        let is_stopping = Arc::new(AtomicBool::new(false));
        let should_stop = is_stopping.clone();
        let run = move || run(server, network, clock, (&asked, &reloads), &should_stop);
        Ok(Self { questions, is_stopping, thread: thread::Builder::new().name("tick".into()).spawn(run)? })
    }

    pub fn questions(&self) -> Sender<Question> {
        self.questions.clone()
    }

    pub fn is_running(&self) -> bool {
        !self.thread.is_finished()
    }

    pub fn stop(self) -> Result<()> {
        self.is_stopping.store(true, Relaxed);
        self.thread.join().map_err(|_| anyhow!("the tick thread panicked"))?
    }
}

fn run(
    mut server: Server,
    network: NetworkThread,
    clock: WallClock,
    (questions, reloads): (&Receiver<Question>, &Receiver<Content>),
    should_stop: &AtomicBool,
) -> Result<()> {
    let tick_hz = server.content().game.settings.tick_hz;
    let mut metronome = Metronome::new(clock.now(), tick_hz);
    let mut profiler = Profiler::new(PROFILE_WINDOW_S * tick_hz as usize);
    while let Some(mut batch) = network.next_batch() {
        if should_stop.load(Relaxed) {
            server.bid_farewell("the server is shutting down", &mut batch.outbox);
            network.finish_batch(batch, metronome.due());
            return Ok(network.stop()?);
        }
        profiler.measure(|profiler| {
            // Each holds all that those before it did.
            if let Some(content) = reloads.try_iter().last() {
                server.reload(content);
                profiler.lap("reload");
            }
            server.tick(&mut batch.inbox, &mut batch.outbox, profiler);
        });
        metronome.advance(clock.now());
        network.finish_batch(batch, metronome.due());

        // Whoever asked may have stopped waiting.
        match questions.try_recv() {
            Ok(Question::Status(answer)) => drop(answer.send(Status::new(&server, &metronome, &profiler))),
            Ok(Question::Units(answer)) => drop(answer.send(UnitReport::all(&server))),
            Err(_) => {}
        }
    }
    network.stop()?;
    bail!("the network thread ended")
}
