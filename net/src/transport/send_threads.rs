//! The system calls that send datagrams, which are most of the network's work. More threads can share them.

use std::{
    hash::BuildHasher,
    io,
    net::{SocketAddr, UdpSocket},
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, bounded};
use rustc_hash::FxBuildHasher;

use super::batch::Payloads;

/// A send thread this far behind blocks the network thread, so that overload shows there and no queue grows.
const BATCHES_WAITING_MAX: usize = 16;
/// How long, and how often, to wait for a full socket before the datagram is dropped.
const FULL_SOCKET_PAUSE: Duration = Duration::from_micros(200);
const FULL_SOCKET_PAUSES_MAX: u32 = 10;

/// Sends sealed datagrams. Those for one address always use the same thread, and so stay in order.
pub(super) struct SendThreads {
    socket: UdpSocket,
    /// If this is empty, the network thread sends.
    threads: Vec<SendThread>,
    empty_batches: Receiver<SendBatch>,
}

struct SendThread {
    open_batch: SendBatch,
    batches: Sender<SendBatch>,
    handle: JoinHandle<()>,
}

type SendBatch = Payloads<SocketAddr>;

impl SendThreads {
    pub fn spawn(socket: &UdpSocket, count: usize) -> io::Result<Self> {
        let (emptied, empty_batches) = bounded(count * BATCHES_WAITING_MAX);
        let spawn = |_| {
            let socket = socket.try_clone()?;
            let emptied = emptied.clone();
            let (batches, arriving) = bounded::<SendBatch>(BATCHES_WAITING_MAX);
            let handle = thread::Builder::new().name("send".into()).spawn(move || {
                for mut batch in arriving {
                    batch.iter().for_each(|(to, datagram)| send(&socket, to, datagram));
                    batch.clear();
                    drop(emptied.try_send(batch));
                }
            })?;
            Ok(SendThread { open_batch: SendBatch::default(), batches, handle })
        };
        let threads = (0..count).map(spawn).collect::<io::Result<_>>()?;
        Ok(Self { socket: socket.try_clone()?, threads, empty_batches })
    }

    /// The datagram may wait for the next [`flush`](Self::flush).
    pub fn push(&mut self, to: SocketAddr, datagram: &[u8]) {
        let Some(index) = (FxBuildHasher.hash_one(to) as usize).checked_rem(self.threads.len()) else {
            return send(&self.socket, to, datagram);
        };
        self.threads[index].open_batch.push(to, datagram);
    }

    pub fn flush(&mut self) {
        for thread in self.threads.iter_mut().filter(|thread| !thread.open_batch.is_empty()) {
            let batch = std::mem::replace(&mut thread.open_batch, self.empty_batches.try_recv().unwrap_or_default());
            thread.batches.send(batch).expect("a send thread runs until it is stopped");
        }
    }

    /// Waits until all that was flushed has been sent.
    pub fn stop(self) {
        for SendThread { batches, handle, .. } in self.threads {
            drop(batches);
            handle.join().expect("a send thread does not panic");
        }
    }
}

fn send(socket: &UdpSocket, to: SocketAddr, datagram: &[u8]) {
    for _ in 0..FULL_SOCKET_PAUSES_MAX {
        match socket.send_to(datagram, to) {
            Ok(_) => return,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => thread::sleep(FULL_SOCKET_PAUSE),
            Err(error) => return tracing::debug!(%error, %to, "sending a datagram"),
        }
    }
}

#[test]
fn each_address_gets_all_of_its_datagrams_in_order_with_any_number_of_threads() {
    let bind = || UdpSocket::bind("127.0.0.1:0").unwrap();
    for count in [0, 1, 3] {
        let mut threads = SendThreads::spawn(&bind(), count).unwrap();
        let receivers = [(); 8].map(|()| bind());
        for number in 0..50 {
            receivers.iter().for_each(|receiver| threads.push(receiver.local_addr().unwrap(), &[number]));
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
