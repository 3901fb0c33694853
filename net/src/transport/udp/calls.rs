//! Reading and sending where a system call takes one datagram.

use std::{
    io,
    net::{SocketAddr, UdpSocket},
};

use crate::netcode::DATAGRAM_BYTES_MAX;

#[derive(Default)]
pub(super) struct ReadCalls {}

impl ReadCalls {
    /// Gives `each` some of the waiting datagrams, and returns how many.
    pub fn read(&mut self, socket: &UdpSocket, mut each: impl FnMut(SocketAddr, &mut [u8])) -> io::Result<usize> {
        // The extra byte reveals an oversized datagram.
        let mut buffer = [0; DATAGRAM_BYTES_MAX + 1];
        let (length, from) = socket.recv_from(&mut buffer)?;
        each(from, &mut buffer[..length]);
        Ok(1)
    }
}

#[derive(Default)]
pub(super) struct SendCalls {}

impl SendCalls {
    /// Sends some of the first datagrams, and returns how many. An error is about the first.
    pub fn send<'a>(
        &mut self,
        socket: &UdpSocket,
        mut datagrams: impl Iterator<Item = (SocketAddr, &'a [u8])>,
    ) -> io::Result<usize> {
        datagrams.next().map_or(Ok(0), |(to, datagram)| socket.send_to(datagram, to).map(|_| 1))
    }
}
