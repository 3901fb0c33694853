//! The network thread. It owns the sockets, and trades one batch a tick with the tick thread.
//!
//! Two batches go round, so one tick's snapshots can be sent while the next tick runs. Each comes back saying when
//! the next tick is due, and the inbox is closed at that moment, so an input that lands just in time still counts.

use std::{
    io,
    sync::{Arc, mpsc},
    thread::JoinHandle,
    time::{Duration, Instant, SystemTime},
};

use tokio::sync::Notify;

use super::{
    event_loop::{EventLoop, TickChannels},
    port::Port,
    websockets::WebSockets,
};
use crate::{Gateway, Inbox, Outbox, Peer, Sockets, UdpThreads, WebSocketAcceptor};

pub(super) const BATCHES: usize = 2;

/// The time since the Unix epoch, read once and then advanced steadily, whatever is done to the system's clock.
#[derive(Clone, Copy)]
pub struct WallClock {
    started: Instant,
    at_start: Duration,
}

impl Default for WallClock {
    fn default() -> Self {
        Self { started: Instant::now(), at_start: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() }
    }
}

impl WallClock {
    /// The present.
    pub fn now(&self) -> Duration {
        self.at_start + self.started.elapsed()
    }

    pub(super) fn instant(&self, time: Duration) -> Instant {
        self.started + time.saturating_sub(self.at_start)
    }
}

/// One tick's traffic.
#[derive(Default)]
pub struct Batch {
    /// Full when the tick thread gets it.
    pub inbox: Inbox,
    /// Full when the tick thread gives it back.
    pub outbox: Outbox,
    /// How long the network thread has been at work since the batch before.
    pub network_time: Duration,
}

/// The tick thread's end of the channels.
pub struct NetworkThread {
    /// Standard channels, because crossbeam's spin before they sleep, which wastes CPU on an empty server.
    due: mpsc::Receiver<Batch>,
    done: mpsc::SyncSender<(Batch, Duration)>,
    wake: Arc<Notify>,
    thread: JoinHandle<io::Result<()>>,
}

impl NetworkThread {
    /// Starts the thread, and returns the handle that passes WebSockets to it. The first batch is due at once.
    pub fn spawn(
        sockets: Sockets,
        threads: UdpThreads,
        gateway: Gateway<Peer>,
        clock: WallClock,
    ) -> io::Result<(Self, WebSocketAcceptor)> {
        let (web, acceptor) = WebSockets::new(gateway.traffic().clone());
        let (to_tick, due) = mpsc::sync_channel(BATCHES);
        let (done, from_tick) = mpsc::sync_channel(BATCHES);
        let wake = Arc::new(Notify::new());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let tick = TickChannels { to_tick, from_tick, wake: wake.clone() };
        let thread = std::thread::Builder::new().name("network".into()).spawn(move || {
            runtime.block_on(async {
                let port = Port::new((sockets, threads), web, gateway.traffic().clone(), &tick.wake)?;
                EventLoop::new(port, gateway, tick, clock).run().await
            })
        })?;
        Ok((Self { due, done, wake, thread }, acceptor))
    }

    /// Sleeps until the next tick is due, and gives its batch; or `None`, if the thread has died.
    pub fn next_batch(&self) -> Option<Batch> {
        self.due.recv().ok()
    }

    /// Queues a batch's outbox for sending, and sets when the next tick is due.
    pub fn finish_batch(&self, batch: Batch, next_due: Duration) {
        // If the thread has died, `next_batch` reports that.
        let _ = self.done.send((batch, next_due));
        self.wake.notify_one();
    }

    /// Sends what is left, disconnects everyone, and waits for the thread to end.
    pub fn stop(self) -> io::Result<()> {
        drop(self.done);
        self.wake.notify_one();
        self.thread.join().unwrap_or_else(|_| Err(io::Error::other("the network thread panicked")))
    }
}
