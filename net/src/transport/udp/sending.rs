//! Sending datagrams: on the network thread, or on threads that each have some of the addresses.
//!
//! The network thread never waits here. What a full socket or a busy thread cannot take stays in a queue.

use std::{
    hash::BuildHasher,
    io,
    net::{SocketAddr, UdpSocket},
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, bounded};
use rustc_hash::FxBuildHasher;

use super::calls::SendCalls;
use crate::transport::batch::Payloads;

/// A send thread this far behind is given no more for now.
const BATCHES_WAITING_MAX: usize = 16;
/// In each queue. It holds a keep-alive or a farewell for every client of a large server.
const QUEUED_DATAGRAMS_MAX: usize = 1 << 18;
/// How long, and how often in a row, to wait for a full socket before a batch is dropped.
const FULL_SOCKET_PAUSE: Duration = Duration::from_micros(200);
const FULL_SOCKET_PAUSES_MAX: u32 = 100;

type SendBatch = Payloads<SocketAddr>;

/// Sends sealed datagrams. Those for one address always use the same thread, and so stay in order.
pub struct UdpSender {
    /// For when there are no threads.
    own: SocketWriter,
    threads: Vec<SendThread>,
    empty_batches: Receiver<SendBatch>,
}

struct SendThread {
    queue: SendBatch,
    batches: Sender<SendBatch>,
    handle: JoinHandle<()>,
}

impl UdpSender {
    pub fn new(socket: &UdpSocket, thread_count: usize) -> io::Result<Self> {
        let (emptied, empty_batches) = bounded(thread_count * BATCHES_WAITING_MAX);
        let spawn = |_| {
            let socket = socket.try_clone()?;
            let emptied = emptied.clone();
            let (batches, arriving) = bounded::<SendBatch>(BATCHES_WAITING_MAX);
            let handle = thread::Builder::new().name("send".into()).spawn(move || {
                let mut writer = SocketWriter::new(socket);
                for batch in arriving {
                    drop(emptied.try_send(std::mem::replace(&mut writer.queue, batch)));
                    writer.flush_and_wait();
                }
            })?;
            Ok(SendThread { queue: SendBatch::default(), batches, handle })
        };
        let threads = (0..thread_count).map(spawn).collect::<io::Result<_>>()?;
        Ok(Self { own: SocketWriter::new(socket.try_clone()?), threads, empty_batches })
    }

    /// Queues a datagram for the next [`flush`](Self::flush). Returns false if it is dropped, because the queue is full.
    pub fn push(&mut self, to: SocketAddr, datagram: &[u8]) -> bool {
        let index = (FxBuildHasher.hash_one(to) as usize).checked_rem(self.threads.len());
        let queue = index.map_or(&mut self.own.queue, |index| &mut self.threads[index].queue);
        let has_room = queue.len() < QUEUED_DATAGRAMS_MAX;
        if has_room {
            queue.push(to, datagram);
        }
        has_room
    }

    /// Sends or passes on as much as it can without waiting. Returns whether that was everything.
    pub fn flush(&mut self) -> bool {
        for thread in self.threads.iter_mut().filter(|thread| !thread.queue.is_empty() && !thread.batches.is_full()) {
            let batch = std::mem::replace(&mut thread.queue, self.empty_batches.try_recv().unwrap_or_default());
            thread.batches.send(batch).expect("a send thread runs until it is stopped");
        }
        self.own.flush() && self.threads.iter().all(|thread| thread.queue.is_empty())
    }

    /// Waits until all has been sent.
    pub fn stop(mut self) {
        self.own.flush_and_wait();
        for SendThread { queue, batches, handle } in self.threads {
            batches.send(queue).expect("a send thread runs until it is stopped");
            drop(batches);
            handle.join().expect("a send thread does not panic");
        }
    }
}

struct SocketWriter {
    socket: UdpSocket,
    calls: SendCalls,
    queue: SendBatch,
    /// How many of the queue's datagrams have gone.
    sent_count: usize,
}

impl SocketWriter {
    fn new(socket: UdpSocket) -> Self {
        Self { socket, calls: SendCalls::default(), queue: SendBatch::default(), sent_count: 0 }
    }

    /// Returns false if the socket is full.
    fn flush(&mut self) -> bool {
        while let Some((to, _)) = self.queue.get(self.sent_count) {
            self.sent_count += match self.calls.send(&self.socket, self.queue.iter_from(self.sent_count)) {
                Ok(count) => count,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return false,
                Err(error) => {
                    tracing::debug!(%error, %to, "sending a datagram");
                    1
                }
            };
        }
        self.clear();
        true
    }

    fn flush_and_wait(&mut self) {
        let mut pause_count = 0;
        while pause_count < FULL_SOCKET_PAUSES_MAX {
            let sent_before = self.sent_count;
            if self.flush() {
                return;
            }
            pause_count = if self.sent_count > sent_before { 1 } else { pause_count + 1 };
            thread::sleep(FULL_SOCKET_PAUSE);
        }
        self.clear();
    }

    fn clear(&mut self) {
        self.queue.clear();
        self.sent_count = 0;
    }
}

#[test]
fn each_address_gets_all_of_its_datagrams_in_order_with_any_number_of_threads() {
    let bind = || UdpSocket::bind("127.0.0.1:0").unwrap();
    for count in [0, 1, 3] {
        let mut threads = UdpSender::new(&bind(), count).unwrap();
        let receivers = [(); 8].map(|()| bind());
        for number in 0..50 {
            receivers.iter().for_each(|receiver| assert!(threads.push(receiver.local_addr().unwrap(), &[number])));
            threads.flush();
        }
        threads.stop();
        for receiver in receivers {
            receiver.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
            let mut datagram = [0];
            assert!((0..50).all(|number| receiver.recv(&mut datagram).is_ok() && datagram == [number]));
        }
    }
}
