//! Reading datagrams: on the network thread, or on threads that each have some of the port's sockets.

use std::{
    future::poll_fn,
    io,
    net::{SocketAddr, UdpSocket},
    sync::Arc,
    task::{Context, Poll},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tokio::{
    io::Interest,
    sync::{Notify, mpsc},
};

use super::{Sockets, calls::ReadCalls};
use crate::transport::batch::Payloads;

/// While datagrams come closer together than this, they are left to gather for so long. Waking a thread for each would
/// cost more than reading it.
pub const READ_PAUSE: Duration = Duration::from_millis(1);
/// For each socket. Reading takes turns with the thread's other work.
const READS_PER_TURN: usize = 256;
/// A receive thread that is this far ahead of the network thread waits, and its sockets' buffers fill instead.
const BATCHES_WAITING_MAX: usize = 16;

/// Decides whether a thread that has read everything pauses, or waits for the next datagram.
#[derive(Default)]
pub struct ReadPacer {
    last_read_at: Option<Instant>,
    is_dense: bool,
}

impl ReadPacer {
    /// Notes that a datagram has been read.
    pub fn note_read(&mut self) {
        let now = Instant::now();
        self.is_dense = self.last_read_at.replace(now).is_some_and(|last| now - last < 2 * READ_PAUSE);
    }

    /// It is true once for each read.
    pub fn should_pause(&mut self) -> bool {
        std::mem::take(&mut self.is_dense)
    }
}

/// What one turn of reading has come to.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    pub has_read: bool,
    pub has_more: bool,
}

/// Those from one address always come by the same socket, and so stay in order.
pub struct UdpReceiver {
    /// It has no sockets if there are threads.
    own: SocketReader,
    batches: mpsc::Receiver<Payloads<SocketAddr>>,
    threads: Vec<JoinHandle<io::Result<()>>>,
}

impl UdpReceiver {
    /// Call it in a runtime. The threads notify `wake` of each batch.
    pub fn new(Sockets(mut sockets): Sockets, thread_count: usize, wake: &Arc<Notify>) -> io::Result<Self> {
        let (sender, batches) = mpsc::channel(BATCHES_WAITING_MAX * thread_count.max(1));
        let spawn = |threads_left| {
            let share = sockets.split_off(sockets.len() - sockets.len() / threads_left);
            let (sender, wake) = (sender.clone(), wake.clone());
            let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
            thread::Builder::new().name("receive".into()).spawn(move || runtime.block_on(pass_on(share, sender, &wake)))
        };
        let threads = (1..=thread_count).rev().map(spawn).collect::<io::Result<_>>()?;
        Ok(Self { own: SocketReader::new(sockets)?, batches, threads })
    }

    pub fn read(&mut self, mut each: impl FnMut(SocketAddr, &mut [u8])) -> Turn {
        match self.batches.try_recv() {
            Ok(mut batch) => {
                batch.for_each_mut(each);
                Turn { has_read: true, has_more: !self.batches.is_empty() }
            }
            Err(_) => self.own.read(&mut each),
        }
    }

    pub fn poll_readable(&self, context: &mut Context) -> Poll<()> {
        self.own.poll_readable(context)
    }

    /// Waits for the threads to end.
    pub fn stop(self) -> io::Result<()> {
        drop(self.batches);
        self.threads.into_iter().try_for_each(|thread| thread.join().expect("a receive thread does not panic"))
    }
}

async fn pass_on(
    sockets: Vec<UdpSocket>,
    batches: mpsc::Sender<Payloads<SocketAddr>>,
    wake: &Notify,
) -> io::Result<()> {
    let mut reader = SocketReader::new(sockets)?;
    let mut pacer = ReadPacer::default();
    loop {
        tokio::select! {
            () = poll_fn(|context| reader.poll_readable(context)) => {}
            () = batches.closed() => return Ok(()),
        }
        let mut batch = Payloads::default();
        let turn = reader.read(|from, datagram| batch.push(from, datagram));
        if turn.has_read && batches.send(batch).await.is_ok() {
            wake.notify_one();
            pacer.note_read();
        }
        if !turn.has_more && pacer.should_pause() {
            thread::sleep(READ_PAUSE);
        }
        // Lets the runtime learn which sockets have become readable.
        tokio::task::yield_now().await;
    }
}

struct SocketReader {
    /// Each with a handle that tells when it is readable.
    sockets: Vec<(UdpSocket, tokio::net::UdpSocket)>,
    calls: ReadCalls,
}

impl SocketReader {
    fn new(sockets: Vec<UdpSocket>) -> io::Result<Self> {
        let watched = |socket: UdpSocket| Ok((socket.try_clone()?, socket.try_into()?));
        Ok(Self { sockets: sockets.into_iter().map(watched).collect::<io::Result<_>>()?, calls: ReadCalls::default() })
    }

    fn read(&mut self, mut each: impl FnMut(SocketAddr, &mut [u8])) -> Turn {
        let mut turn = Turn::default();
        'sockets: for (socket, readiness) in &self.sockets {
            let mut count = 0;
            while count < READS_PER_TURN {
                count += match readiness.try_io(Interest::READABLE, || self.calls.read(socket, &mut each)) {
                    Ok(read_count) => read_count,
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue 'sockets,
                    // Windows reports here that some earlier datagram was too long, or could not be delivered.
                    Err(error) => {
                        tracing::trace!(%error, "reading the socket");
                        1
                    }
                };
                turn.has_read = true;
            }
            turn.has_more = true;
        }
        turn
    }

    fn poll_readable(&self, context: &mut Context) -> Poll<()> {
        let is_ready = self.sockets.iter().any(|(_, readiness)| readiness.poll_recv_ready(context).is_ready());
        if is_ready { Poll::Ready(()) } else { Poll::Pending }
    }
}
