//! What the server keeps for one connected client.

use std::time::Duration;

use super::ClientId;
use super::issuer::TokenId;
use crate::netcode::bytes::concat;
use crate::netcode::link::Link;
use crate::netcode::packet::{KEEP_ALIVE_BYTES, Kind};
use crate::netcode::token::ConnectionParams;

pub struct Connection<A> {
    pub address: A,
    pub token: TokenId,
    pub link: Link,
    /// Whether the client has shown that it knows it is connected. Only a keep-alive can tell it so.
    pub confirmed: bool,
}

impl<A: Copy> Connection<A> {
    pub fn new(now: Duration, address: A, token: TokenId, params: ConnectionParams) -> Self {
        Self {
            address,
            token,
            link: Link::new(now, params.server_to_client, params.client_to_server),
            confirmed: false,
        }
    }

    pub fn send_keep_alive(&mut self, now: Duration, client: ClientId, clients_max: u32, send: impl FnOnce(A, &[u8])) {
        let body: [u8; KEEP_ALIVE_BYTES] =
            concat(&[&(client.index() as u32).to_le_bytes(), &clients_max.to_le_bytes()]);
        self.link.send(now, Kind::KeepAlive, &body, |datagram| send(self.address, datagram));
    }
}
