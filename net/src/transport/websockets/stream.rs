//! One TCP stream, read and written without a task of its own, and kept from holding stale bytes in the kernel.

use std::{
    collections::VecDeque,
    future::poll_fn,
    io,
    pin::{Pin, pin},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, Wake, Waker},
};

use socket2::SockRef;
use tokio::{
    io::{AsyncRead, Interest, ReadBuf},
    net::TcpStream,
    task::coop::unconstrained,
};

use crate::WebSocketId;

/// The limit for one socket. An honest client sends under a tenth of it.
const BYTES_PER_SECOND_MAX: usize = 256 << 10;

/// The sockets that have something to read, so that none of the others is looked at.
#[derive(Default)]
pub struct Readable(Mutex<(VecDeque<WebSocketId>, Option<Waker>)>);

impl Readable {
    pub fn push(&self, id: WebSocketId) {
        let (ids, reader) = &mut *self.lock();
        ids.push_back(id);
        reader.take().into_iter().for_each(Waker::wake);
    }

    pub fn pop(&self) -> Option<WebSocketId> {
        self.lock().0.pop_front()
    }

    pub fn poll(&self, context: &Context) -> Poll<()> {
        let (ids, reader) = &mut *self.lock();
        *reader = ids.is_empty().then(|| context.waker().clone());
        if ids.is_empty() { Poll::Pending } else { Poll::Ready(()) }
    }

    fn lock(&self) -> MutexGuard<'_, (VecDeque<WebSocketId>, Option<Waker>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct ReadWaker(WebSocketId, Arc<Readable>);

impl Wake for ReadWaker {
    fn wake(self: Arc<Self>) {
        self.1.push(self.0);
    }
}

/// After a read that would block, the stream joins [`Readable`] as soon as more data comes.
pub struct PolledStream {
    stream: TcpStream,
    waker: Waker,
    bytes_this_second: usize,
}

impl PolledStream {
    pub fn new(stream: std::net::TcpStream, id: WebSocketId, readable: Arc<Readable>) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        unsent::limit(SockRef::from(&stream))?;
        let waker = Arc::new(ReadWaker(id, readable)).into();
        Ok(Self { stream: TcpStream::from_std(stream)?, waker, bytes_this_second: 0 })
    }

    pub fn begin_second(&mut self) {
        self.bytes_this_second = 0;
    }
}

impl io::Read for PolledStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes_this_second > BYTES_PER_SECOND_MAX {
            return Err(io::Error::other("too many bytes in a second"));
        }
        let mut buffer = ReadBuf::new(buffer);
        // Unlike `try_read`, this knows from a short read that there is no more, which halves the system calls.
        let read = poll_fn(|context| Pin::new(&mut self.stream).poll_read(context, &mut buffer));
        // The network thread limits its own reads. Under tokio's budget, each turn would visit every waiting socket.
        let Poll::Ready(outcome) = pin!(unconstrained(read)).poll(&mut Context::from_waker(&self.waker)) else {
            return Err(io::ErrorKind::WouldBlock.into());
        };
        self.bytes_this_second += buffer.filled().len();
        outcome.map(|()| buffer.filled().len())
    }
}

impl io::Write for PolledStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.try_io(Interest::WRITABLE, || unsent::send(SockRef::from(&self.stream), bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Linux can limit the unsent bytes without limiting those in flight.
#[cfg(target_os = "linux")]
mod unsent {
    use super::*;

    pub fn limit(socket: SockRef) -> io::Result<()> {
        socket.set_tcp_notsent_lowat(crate::netcode::DATAGRAM_BYTES_MAX as u32)
    }

    /// The limit is checked only when a write begins a segment. Without `MSG_EOR`, 64 KB could pile up in the last one.
    pub fn send(socket: SockRef, bytes: &[u8]) -> io::Result<usize> {
        socket.send_with_flags(bytes, libc::MSG_EOR | libc::MSG_NOSIGNAL)
    }
}

/// On other systems, one limit covers both unsent bytes and those in flight.
#[cfg(not(target_os = "linux"))]
mod unsent {
    use super::*;

    /// Enough for a client's whole budget over a round trip of 200 ms.
    const SEND_BUFFER_BYTES: usize = 16 << 10;

    pub fn limit(socket: SockRef) -> io::Result<()> {
        socket.set_send_buffer_size(SEND_BUFFER_BYTES)
    }

    pub fn send(socket: SockRef, bytes: &[u8]) -> io::Result<usize> {
        socket.send(bytes)
    }
}
