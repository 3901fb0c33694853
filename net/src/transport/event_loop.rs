//! What the network thread does. Reading, sending and the tick's deadline take turns, so that none starves.

use std::{
    collections::VecDeque,
    future::poll_fn,
    io,
    sync::{
        Arc,
        atomic::Ordering::Relaxed,
        mpsc::{Receiver, SyncSender, TryRecvError},
    },
    task::Poll,
    time::Duration,
};

use tokio::sync::Notify;

use super::{
    port::Port,
    thread::BATCHES,
    udp::{READ_PAUSE, ReadPacer},
};
use crate::{Batch, Gateway, Peer, WallClock, netcode::DATAGRAM_BYTES_MAX};

const SENDS_PER_TURN: usize = 64;
const WEBSOCKET_READS_PER_TURN: usize = 256;
/// How soon a full socket is tried again.
const FULL_SOCKET_PAUSE: Duration = Duration::from_micros(200);

/// The network thread's end of the channels.
pub(super) struct TickChannels {
    pub to_tick: SyncSender<Batch>,
    /// Each batch comes back with when the next tick is due.
    pub from_tick: Receiver<(Batch, Duration)>,
    pub wake: Arc<Notify>,
}

pub(super) struct EventLoop {
    port: Port,
    gateway: Gateway<Peer>,
    tick: TickChannels,
    clock: WallClock,
    pacer: ReadPacer,
    idle: Vec<Batch>,
    sending: VecDeque<Batch>,
    /// How many payloads of the first of those have gone.
    sent_count: usize,
    /// Absent while the tick runs.
    tick_due: Option<Duration>,
    /// When the last batch was handed over, and how long the thread has slept since.
    handed_over_at: Duration,
    slept: Duration,
}

impl EventLoop {
    pub fn new(port: Port, gateway: Gateway<Peer>, tick: TickChannels, clock: WallClock) -> Self {
        Self {
            port,
            gateway,
            tick,
            clock,
            pacer: ReadPacer::default(),
            idle: (0..BATCHES).map(|_| Batch::default()).collect(),
            sending: VecDeque::new(),
            sent_count: 0,
            tick_due: Some(clock.now()),
            handed_over_at: clock.now(),
            slept: Duration::ZERO,
        }
    }

    pub async fn run(mut self) -> io::Result<()> {
        loop {
            match self.tick.from_tick.try_recv() {
                Ok(finished) => self.take_back(finished),
                Err(TryRecvError::Disconnected) => break,
                Err(TryRecvError::Empty) => {}
            }
            let has_more_to_read = self.read_udp() | self.read_websockets();
            let has_room = self.port.out.flush();
            if self.tick_due.is_some_and(|due| due <= self.clock.now()) {
                if !has_room && self.idle.is_empty() {
                    self.skip_rest_of_outbox();
                }
                self.hand_over();
            }
            if has_room && !self.sending.is_empty() {
                self.send(SENDS_PER_TURN);
            } else if !has_more_to_read {
                self.sleep().await;
            }
            // Lets the runtime learn which sockets have become readable.
            tokio::task::yield_now().await;
        }
        while !self.sending.is_empty() {
            self.send(SENDS_PER_TURN);
        }
        for client in self.gateway.clients() {
            self.gateway.hang_up(client, self.port.out.sender());
        }
        self.port.close()
    }

    fn take_back(&mut self, (batch, next_due): (Batch, Duration)) {
        self.sending.push_back(batch);
        self.tick_due = Some(next_due);
    }

    /// Gives the tick thread its batch, unless both are still being sent.
    fn hand_over(&mut self) {
        let Some(mut batch) = self.idle.pop() else { return };
        let now = self.clock.now();
        self.gateway.hand_over(now, &mut batch.inbox, self.port.out.sender());
        let since_last = now - std::mem::replace(&mut self.handed_over_at, now);
        batch.network_time = since_last.saturating_sub(std::mem::take(&mut self.slept));
        // If the tick thread has gone, the top of the loop finds out.
        let _ = self.tick.to_tick.send(batch);
        self.tick_due = None;
        self.port.out.web.maintain(now, |id| self.gateway.has_client_at(Peer::WebSocket(id)));
    }

    /// Returns whether a WebSocket may have more to read.
    fn read_websockets(&mut self) -> bool {
        let now = self.clock.now();
        let mut buffer = [0; DATAGRAM_BYTES_MAX];
        for _ in 0..WEBSOCKET_READS_PER_TURN {
            let Some((id, length)) = self.port.out.web.receive(&mut buffer) else { return false };
            // An empty datagram stands for a ping, which has been answered.
            if length > 0 {
                self.gateway.receive(now, Peer::WebSocket(id), &mut buffer[..length], self.port.out.sender());
            }
        }
        true
    }

    /// Returns whether there is more to read.
    fn read_udp(&mut self) -> bool {
        let (now, Port { udp, out }) = (self.clock.now(), &mut self.port);
        let turn = udp.read(|from, datagram| self.gateway.receive(now, Peer::Udp(from), datagram, out.sender()));
        if turn.has_read {
            self.pacer.note_read();
        }
        turn.has_more
    }

    /// Seals up to `count` payloads of the oldest outbox.
    fn send(&mut self, count: usize) {
        let now = self.clock.now();
        for _ in 0..count {
            let Some((client, payload)) = self.sending[0].outbox.get(self.sent_count) else {
                return self.finish_outbox();
            };
            self.sent_count += 1;
            self.gateway.send(now, client, payload, self.port.out.sender());
        }
    }

    /// For when the link is too slow. Waiting for it would hold up the tick, and the next snapshots make up for these.
    fn skip_rest_of_outbox(&mut self) {
        let skipped_count = self.sending[0].outbox.size().0 - self.sent_count;
        self.gateway.traffic().skipped.fetch_add(skipped_count as u64, Relaxed);
        self.finish_outbox();
    }

    fn finish_outbox(&mut self) {
        let mut batch = self.sending.pop_front().expect("one is being sent");
        for &client in &batch.outbox.hang_ups {
            self.gateway.hang_up(client, self.port.out.sender());
        }
        batch.outbox.clear();
        self.sent_count = 0;
        self.idle.push(batch);
    }

    async fn sleep(&mut self) {
        let has_room = self.port.out.flush();
        let began = self.clock.now();
        if !has_room {
            // The time counts as work, so that a link that is too slow is an overload.
            return self.pause(FULL_SOCKET_PAUSE);
        } else if !self.sending.is_empty() {
            return;
        } else if self.pacer.should_pause() {
            self.pause(READ_PAUSE);
        } else {
            self.wait().await;
        }
        self.slept += self.clock.now() - began;
    }

    /// Sleeps through whatever arrives at the sockets, but not through a tick's start or end.
    fn pause(&mut self, time: Duration) {
        let time = self.tick_due.map_or(time, |due| due.saturating_sub(self.clock.now()).min(time));
        if let Ok(finished) = self.tick.from_tick.recv_timeout(time) {
            self.take_back(finished);
        }
    }

    async fn wait(&mut self) {
        let readable = poll_fn(|context| match self.port.udp.poll_readable(context) {
            Poll::Pending => self.port.out.web.poll_readable(self.clock.now(), context),
            ready => ready,
        });
        let deadline = self.clock.instant(self.tick_due.unwrap_or_default()).into();
        tokio::select! {
            biased;
            () = readable => {}
            () = self.tick.wake.notified() => {}
            () = tokio::time::sleep_until(deadline), if self.tick_due.is_some() => {}
        }
    }
}
