//! The system calls that send datagrams, which are most of the network's work. More threads can share them.

use std::{
    hash::BuildHasher,
    io,
    net::{SocketAddr, UdpSocket},
    ops::Range,
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, bounded};
use rustc_hash::FxBuildHasher;

/// A courier that is this far behind holds the network thread up, so that overload shows there and no queue grows.
const SACKS_WAITING_MAX: usize = 16;
/// A full socket is given this long, so many times, before the datagram is dropped.
const FULL_SOCKET_PAUSE: Duration = Duration::from_micros(200);
const FULL_SOCKET_PAUSES_MAX: u32 = 10;

/// Takes sealed datagrams. Those for one address always go the same way, and so stay in order.
pub(super) struct Couriers {
    socket: UdpSocket,
    /// With none, the network thread does the sending.
    couriers: Vec<Courier>,
    empty_sacks: Receiver<Sack>,
}

struct Courier {
    open_sack: Sack,
    sacks: Sender<Sack>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
struct Sack {
    bytes: Vec<u8>,
    datagrams: Vec<(SocketAddr, Range<usize>)>,
}

impl Couriers {
    pub fn spawn(socket: &UdpSocket, count: usize) -> io::Result<Self> {
        let (emptied, empty_sacks) = bounded(count * SACKS_WAITING_MAX);
        let spawn = |_| {
            let (socket, emptied, (sacks, arriving)) =
                (socket.try_clone()?, emptied.clone(), bounded(SACKS_WAITING_MAX));
            let thread = thread::Builder::new().name("courier".into()).spawn(move || {
                for Sack { mut bytes, mut datagrams } in arriving {
                    datagrams.drain(..).for_each(|(to, span)| send(&socket, to, &bytes[span]));
                    bytes.clear();
                    drop(emptied.try_send(Sack { bytes, datagrams }));
                }
            })?;
            Ok(Courier { open_sack: Sack::default(), sacks, thread })
        };
        let couriers = (0..count).map(spawn).collect::<io::Result<_>>()?;
        Ok(Self { socket: socket.try_clone()?, couriers, empty_sacks })
    }

    /// The datagram may wait for the next [`flush`](Self::flush).
    pub fn post(&mut self, to: SocketAddr, datagram: &[u8]) {
        let Some(index) = (FxBuildHasher.hash_one(to) as usize).checked_rem(self.couriers.len()) else {
            return send(&self.socket, to, datagram);
        };
        let Sack { bytes, datagrams } = &mut self.couriers[index].open_sack;
        datagrams.push((to, bytes.len()..bytes.len() + datagram.len()));
        bytes.extend_from_slice(datagram);
    }

    pub fn flush(&mut self) {
        for courier in self.couriers.iter_mut().filter(|courier| !courier.open_sack.datagrams.is_empty()) {
            let sack = std::mem::replace(&mut courier.open_sack, self.empty_sacks.try_recv().unwrap_or_default());
            courier.sacks.send(sack).expect("a courier runs until it is stopped");
        }
    }

    /// Waits until all that was flushed has been sent.
    pub fn stop(self) {
        for Courier { sacks, thread, .. } in self.couriers {
            drop(sacks);
            thread.join().expect("a courier does not panic");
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
fn each_address_gets_all_of_its_datagrams_in_order_with_any_number_of_couriers() {
    let bind = || UdpSocket::bind("127.0.0.1:0").unwrap();
    for count in [0, 1, 3] {
        let (mut couriers, receivers) = (Couriers::spawn(&bind(), count).unwrap(), [(); 8].map(|()| bind()));
        for number in 0..50 {
            receivers.iter().for_each(|receiver| couriers.post(receiver.local_addr().unwrap(), &[number]));
            couriers.flush();
        }
        couriers.stop();
        for receiver in receivers {
            receiver.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
            let mut datagram = [0];
            assert!((0..50).all(|number| receiver.recv(&mut datagram).is_ok() && datagram == [number]));
        }
    }
}
