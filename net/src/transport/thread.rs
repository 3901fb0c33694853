//! The network thread. It owns the sockets, and trades one batch a tick with the tick thread.
//!
//! Two batches go round, so one tick's snapshots can be sent while the next tick runs. Each comes back saying when
//! the next tick is due, and the inbox is closed at that moment, so an input that lands just in time still counts.

use std::{
    collections::VecDeque,
    future::poll_fn,
    io,
    sync::{Arc, mpsc},
    task::Poll,
    thread::JoinHandle,
    time::{Duration, Instant, SystemTime},
};

use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded};
use tokio::{net::UdpSocket, sync::Notify};

use super::{send_threads::SendThreads, websockets::WebSockets};
use crate::{Gateway, Inbox, Outbox, Peer, Sockets, WebSocketAcceptor, netcode::DATAGRAM_BYTES_MAX};

const BATCHES: usize = 2;
/// Sending and reading take turns in bursts, so that neither starves the other, nor the tick's deadline.
const SENDS_PER_TURN: usize = 64;
const READS_PER_TURN: usize = 256;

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

    fn instant(&self, time: Duration) -> Instant {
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
    /// A standard channel, because crossbeam's spins before it sleeps, which wastes CPU on an empty server.
    due: mpsc::Receiver<Batch>,
    done: Sender<(Batch, Duration)>,
    wake: Arc<Notify>,
    thread: JoinHandle<io::Result<()>>,
}

impl NetworkThread {
    /// Starts the thread, and returns the handle that passes WebSockets to it. The first batch is due at once.
    ///
    /// `send_thread_count` is the number of extra threads that send datagrams.
    pub fn spawn(
        sockets: Sockets,
        send_thread_count: usize,
        gateway: Gateway<Peer>,
        clock: WallClock,
    ) -> io::Result<(Self, WebSocketAcceptor)> {
        let send_threads = SendThreads::spawn(&sockets.0[0], send_thread_count)?;
        let (web, acceptor) = WebSockets::new(gateway.traffic().clone());
        let (to_tick, due) = mpsc::sync_channel(BATCHES);
        let (done, from_tick) = bounded(BATCHES);
        let wake = Arc::new(Notify::new());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let woken = wake.clone();
        let thread = std::thread::Builder::new().name("network".into()).spawn(move || {
            runtime.block_on(async {
                let udp = sockets.0.into_iter().map(UdpSocket::from_std).collect::<io::Result<_>>()?;
                let event_loop = EventLoop { port: Port { udp, send_threads, web }, gateway, clock };
                event_loop.run(&to_tick, &from_tick, &woken).await;
                Ok(())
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

struct EventLoop {
    port: Port,
    gateway: Gateway<Peer>,
    clock: WallClock,
}

impl EventLoop {
    async fn run(mut self, to_tick: &mpsc::SyncSender<Batch>, from_tick: &Receiver<(Batch, Duration)>, wake: &Notify) {
        let mut idle: Vec<Batch> = (0..BATCHES).map(|_| Batch::default()).collect();
        let mut sending = VecDeque::new();
        let mut sent_count = 0;
        let mut tick_due = Some(self.clock.now());
        let mut busy_time = Duration::ZERO;
        let mut busy_since = self.clock.now();
        loop {
            match from_tick.try_recv() {
                Ok((batch, next_due)) => {
                    sending.push_back(batch);
                    tick_due = Some(next_due);
                }
                Err(TryRecvError::Disconnected) if sending.is_empty() => break,
                Err(_) => {}
            }
            let has_more_to_read = self.read_udp() | self.read_websockets();

            let now = self.clock.now();
            if let Some(mut batch) = idle.pop_if(|_| tick_due.is_some_and(|due| due <= now)) {
                self.gateway.hand_over(now, &mut batch.inbox, self.port.sender());
                batch.network_time = std::mem::take(&mut busy_time) + (now - std::mem::replace(&mut busy_since, now));
                // If the tick thread has gone, the top of the loop finds out.
                let _ = to_tick.send(batch);
                tick_due = None;
                self.port.web.maintain(now, |id| self.gateway.has_client_at(Peer::WebSocket(id)));
            }
            self.port.flush();

            if let Some(batch) = sending.front_mut() {
                if !self.send_some(&mut batch.outbox, &mut sent_count) {
                    idle.extend(sending.pop_front());
                }
                self.port.flush();
            } else if !has_more_to_read {
                busy_time += self.clock.now() - busy_since;
                self.wait(tick_due, wake).await;
                busy_since = self.clock.now();
                continue;
            }
            // Lets the runtime learn which sockets have become readable.
            tokio::task::yield_now().await;
        }
        for client in self.gateway.clients() {
            self.gateway.hang_up(client, self.port.sender());
        }
        self.port.flush();
        self.port.send_threads.stop();
    }

    /// Returns whether a WebSocket may have more to read.
    fn read_websockets(&mut self) -> bool {
        let now = self.clock.now();
        let mut buffer = [0; DATAGRAM_BYTES_MAX];
        for _ in 0..READS_PER_TURN {
            let Some((id, length)) = self.port.web.receive(&mut buffer) else { return false };
            // An empty datagram stands for a ping, which has been answered.
            if length > 0 {
                self.gateway.receive(now, Peer::WebSocket(id), &mut buffer[..length], self.port.sender());
            }
        }
        true
    }

    /// Returns whether a socket has more to read.
    fn read_udp(&mut self) -> bool {
        // The extra byte reveals an oversized datagram.
        let mut buffer = [0; DATAGRAM_BYTES_MAX + 1];
        let now = self.clock.now();
        let mut has_more = false;
        'sockets: for index in 0..self.port.udp.len() {
            for _ in 0..READS_PER_TURN {
                match self.port.udp[index].try_recv_from(&mut buffer) {
                    Ok((length, from)) => {
                        self.gateway.receive(now, Peer::Udp(from), &mut buffer[..length], self.port.sender());
                    }
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue 'sockets,
                    // Windows reports here that some earlier datagram was too long, or could not be delivered.
                    Err(error) => tracing::trace!(%error, "reading the socket"),
                }
            }
            has_more = true;
        }
        has_more
    }

    /// Sends a burst, and returns whether the outbox has more. A finished outbox is cleared.
    fn send_some(&mut self, outbox: &mut Outbox, sent_count: &mut usize) -> bool {
        let now = self.clock.now();
        for _ in 0..SENDS_PER_TURN {
            let Some((client, payload)) = outbox.get(*sent_count) else {
                for &client in &outbox.hang_ups {
                    self.gateway.hang_up(client, self.port.sender());
                }
                outbox.clear();
                *sent_count = 0;
                return false;
            };
            *sent_count += 1;
            self.gateway.send(now, client, payload, self.port.sender());
        }
        true
    }

    async fn wait(&mut self, tick_due: Option<Duration>, wake: &Notify) {
        let readable = poll_fn(|context| {
            let is_ready = self.port.udp.iter().any(|socket| socket.poll_recv_ready(context).is_ready());
            if is_ready { Poll::Ready(()) } else { self.port.web.poll_readable(self.clock.now(), context) }
        });
        let deadline = self.clock.instant(tick_due.unwrap_or_default()).into();
        tokio::select! {
            biased;
            () = readable => {}
            () = wake.notified() => {}
            () = tokio::time::sleep_until(deadline), if tick_due.is_some() => {}
        }
    }
}

/// The players' port, by both transports.
struct Port {
    udp: Vec<UdpSocket>,
    send_threads: SendThreads,
    web: WebSockets,
}

impl Port {
    fn sender(&mut self) -> impl FnMut(Peer, &[u8]) {
        |to, datagram| match to {
            Peer::Udp(to) => self.send_threads.push(to, datagram),
            Peer::WebSocket(id) => self.web.push(id, datagram),
        }
    }

    fn flush(&mut self) {
        self.send_threads.flush();
        self.web.flush();
    }
}
