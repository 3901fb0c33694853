//! Reading and sending on Linux, where a system call takes many datagrams.

use std::{
    io::{self, IoSlice, IoSliceMut},
    net::{SocketAddr, UdpSocket},
    os::fd::AsRawFd,
};

use nix::sys::socket::{MsgFlags, MultiHeaders, SockaddrStorage, recvmmsg, sendmmsg};

use crate::netcode::DATAGRAM_BYTES_MAX;

const DATAGRAMS_PER_CALL_MAX: usize = 64;

pub(super) struct ReadCalls {
    headers: MultiHeaders<SockaddrStorage>,
    /// The extra byte reveals an oversized datagram.
    buffers: Box<[[u8; DATAGRAM_BYTES_MAX + 1]; DATAGRAMS_PER_CALL_MAX]>,
}

impl Default for ReadCalls {
    fn default() -> Self {
        let headers = MultiHeaders::preallocate(DATAGRAMS_PER_CALL_MAX, None);
        Self { headers, buffers: Box::new([[0; _]; _]) }
    }
}

impl ReadCalls {
    /// Gives `each` some of the waiting datagrams, and returns how many.
    pub fn read(&mut self, socket: &UdpSocket, mut each: impl FnMut(SocketAddr, &mut [u8])) -> io::Result<usize> {
        let mut slices = self.buffers.each_mut().map(|buffer| [IoSliceMut::new(buffer)]);
        let results = recvmmsg(socket.as_raw_fd(), &mut self.headers, &mut slices, MsgFlags::empty(), None)?;
        let received: Vec<_> = results.map(|it| (it.address.and_then(to_std), it.bytes)).collect();
        for (&(from, length), buffer) in received.iter().zip(&mut *self.buffers) {
            if let Some(from) = from {
                each(from, &mut buffer[..length]);
            }
        }
        Ok(received.len())
    }
}

fn to_std(address: SockaddrStorage) -> Option<SocketAddr> {
    let v4 = address.as_sockaddr_in().map(|&address| address.into());
    v4.or_else(|| address.as_sockaddr_in6().map(|&address| address.into()))
}

pub(super) struct SendCalls(MultiHeaders<SockaddrStorage>);

impl Default for SendCalls {
    fn default() -> Self {
        Self(MultiHeaders::preallocate(DATAGRAMS_PER_CALL_MAX, None))
    }
}

impl SendCalls {
    /// Sends some of the first datagrams, and returns how many. An error is about the first.
    pub fn send<'a>(
        &mut self,
        socket: &UdpSocket,
        datagrams: impl Iterator<Item = (SocketAddr, &'a [u8])>,
    ) -> io::Result<usize> {
        let first =
            datagrams.take(DATAGRAMS_PER_CALL_MAX).map(|(to, datagram)| (Some(to.into()), [IoSlice::new(datagram)]));
        let (addresses, slices): (Vec<_>, Vec<_>) = first.unzip();
        Ok(sendmmsg(socket.as_raw_fd(), &mut self.0, &slices, &addresses, [], MsgFlags::empty())?.count())
    }
}
