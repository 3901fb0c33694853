//! Datagrams over a WebSocket, one to a binary message, for either end and any non-blocking stream.

use std::io::{ErrorKind::WouldBlock, Read, Write};

use bytes::BytesMut;
use tungstenite::{Error, Message, WebSocket, protocol::WebSocketConfig};

use crate::netcode::DATAGRAM_BYTES_MAX;

/// A tick's traffic usually fits, and a thousand sockets still fit the cache.
const READ_BUFFER_BYTES: usize = 2048;
/// The most that waits in this process for one socket. It is over a tick's traffic.
const UNSENT_BYTES_MAX: usize = 8 * DATAGRAM_BYTES_MAX;

/// The limits of both ends. A longer message ends the connection as soon as its head is read.
pub fn config() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(UNSENT_BYTES_MAX / 2)
        .max_write_buffer_size(UNSENT_BYTES_MAX)
        .max_frame_size(Some(DATAGRAM_BYTES_MAX))
        .max_message_size(Some(DATAGRAM_BYTES_MAX))
}

/// A WebSocket that drops what its stream is not ready for, as a congested link would, so nothing waits and goes stale.
pub struct Framed<Stream> {
    socket: WebSocket<Stream>,
    /// Each message borrows this, so that none allocates.
    scratch: BytesMut,
    is_backed_up: bool,
}

impl<Stream: Read + Write> Framed<Stream> {
    /// Takes over a socket that was made with [`config`].
    pub fn new(socket: WebSocket<Stream>) -> Self {
        Self { socket, scratch: BytesMut::new(), is_backed_up: false }
    }

    /// Reads the next message, if one has come, and gives its length. A ping or a pong counts as an empty one.
    pub fn receive(&mut self, buffer: &mut [u8; DATAGRAM_BYTES_MAX]) -> Result<Option<usize>, Error> {
        match unless_blocked(self.socket.read())? {
            Some(Message::Binary(datagram)) => {
                buffer[..datagram.len()].copy_from_slice(&datagram);
                Ok(Some(datagram.len()))
            }
            Some(Message::Text(_)) => Err(std::io::Error::other("a message was text, not a datagram").into()),
            Some(_) => Ok(Some(0)),
            None => Ok(None),
        }
    }

    /// Sends a datagram at once, and says whether it was taken rather than dropped.
    pub fn send(&mut self, datagram: &[u8]) -> Result<bool, Error> {
        let is_taken = self.push(datagram)?;
        self.flush().map(|()| is_taken)
    }

    /// Adds a datagram to the next [`flush`](Self::flush), and says whether it was taken rather than dropped.
    pub fn push(&mut self, datagram: &[u8]) -> Result<bool, Error> {
        if self.is_backed_up {
            self.flush()?;
        }
        if self.is_backed_up {
            return Ok(false);
        }
        self.scratch.extend_from_slice(datagram);
        let written = self.socket.write(Message::Binary(self.scratch.split().freeze()));
        self.is_backed_up = unless_blocked(written)?.is_none();
        Ok(true)
    }

    /// Writes what has been pushed. If the stream does not take it all, datagrams are dropped until it has.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.is_backed_up = unless_blocked(self.socket.flush())?.is_none();
        Ok(())
    }

    /// The stream beneath.
    pub fn stream(&mut self) -> &mut Stream {
        self.socket.get_mut()
    }
}

fn unless_blocked<T>(outcome: Result<T, Error>) -> Result<Option<T>, Error> {
    match outcome {
        Err(Error::Io(error)) if error.kind() == WouldBlock => Ok(None),
        outcome => outcome.map(Some),
    }
}
