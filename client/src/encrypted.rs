//! An endpoint inside a netcode connection. It is still handed bytes and the time.

use std::{
    net::SocketAddr,
    ops::{Deref, DerefMut},
    time::Duration,
};

use tickwright_net::netcode::{self, ClientState, ConnectToken};

use crate::{Endpoint, Error};

/// Speaks datagrams on behalf of an [`Endpoint`], which it dereferences to.
pub struct Encrypted<E> {
    netcode: netcode::Client,
    endpoint: E,
}

impl<E: Endpoint> Encrypted<E> {
    /// Spends a token on a connection.
    pub fn new(endpoint: E, token: ConnectToken, now: Duration) -> Self {
        Self { netcode: netcode::Client::new(token, now), endpoint }
    }

    /// Where datagrams are to be sent.
    pub fn server_address(&self) -> SocketAddr {
        self.netcode.server_address()
    }

    /// Takes in a datagram from the server, and says whether it held an authentic payload.
    pub fn receive(&mut self, now: Duration, datagram: &mut [u8]) -> bool {
        self.netcode.receive(now, datagram).inspect(|payload| self.endpoint.receive(now, payload)).is_some()
    }

    /// Advances to `now`, and hands `send` any datagrams that are due. Fails once the session is over.
    pub fn update(&mut self, now: Duration, mut send: impl FnMut(&[u8])) -> Result<(), Error> {
        if let Some(why) = self.endpoint.session().ending() {
            self.netcode.disconnect(send);
            return Err(why.clone());
        }
        if self.netcode.state() == ClientState::Connected {
            self.endpoint.update(now, |payload| self.netcode.send(now, payload, &mut send));
        }
        self.netcode.update(now, send);
        let state = self.netcode.state();
        let hint = match state {
            ClientState::RequestTimedOut => ": its UDP port is out of reach, or the token is used or too old",
            _ => "",
        };
        if state.is_closed() { Err(Error::Unreachable(format!("{state}{hint}"))) } else { Ok(()) }
    }

    /// Tells the server that the player has left, so that it need not wait for the timeout.
    pub fn disconnect(&mut self, send: impl FnMut(&[u8])) {
        self.netcode.disconnect(send);
    }
}

impl<E> Deref for Encrypted<E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.endpoint
    }
}

impl<E> DerefMut for Encrypted<E> {
    fn deref_mut(&mut self) -> &mut E {
        &mut self.endpoint
    }
}
