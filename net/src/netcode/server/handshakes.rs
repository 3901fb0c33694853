//! The handshakes in progress, and the record that lets each token make only one connection.
//!
//! Only a token that has opened gets an entry, so junk takes up no room. When a table is full, newcomers wait:
//! evicting an entry would break an honest handshake, or let a token be used twice.

use std::collections::HashMap;
use std::time::Duration;

use super::issuer::{OpenedToken, TokenId};
use super::{Address, Rejection};
use crate::netcode::TIMEOUT;
use crate::netcode::token::ConnectionParams;

/// Handshakes pending at once. An honest one lasts a round trip, so this is ample for a whole server rejoining.
pub const HANDSHAKES_MAX: usize = 16_384;

/// Tokens remembered at once, each until it expires. That sustains over 3,000 logins a second.
pub const USED_TOKENS_MAX: usize = 100_000;

pub struct Handshakes<A> {
    pending: HashMap<A, Handshake>,
    used_tokens: HashMap<TokenId, UsedToken<A>>,
}

pub struct Handshake {
    pub token: TokenId,
    pub params: ConnectionParams,
    expires_at: Duration,
}

struct UsedToken<A> {
    /// The addresses that may present the token, until it connects and nobody may. There is one for each transport,
    /// because a client whose UDP gets out, but not back in, goes on to try the same token over a WebSocket.
    holders: Option<[Option<A>; 2]>,
    expires_at: Duration,
}

impl<A> Default for Handshakes<A> {
    fn default() -> Self {
        Self { pending: HashMap::new(), used_tokens: HashMap::new() }
    }
}

impl<A: Address> Handshakes<A> {
    /// Ties a token to the first address that presents it, and checks that it is still good for that address.
    pub fn claim_token(&mut self, from: A, token: &OpenedToken) -> Result<(), Rejection> {
        if self.used_tokens.len() >= USED_TOKENS_MAX && !self.used_tokens.contains_key(&token.id) {
            return Err(Rejection::RateLimited);
        }
        let unused = UsedToken { holders: Some([None; 2]), expires_at: token.expires_at };
        let holders = self.used_tokens.entry(token.id).or_insert(unused).holders.as_mut();
        let holder = &mut holders.ok_or(Rejection::TokenReused)?[usize::from(from.is_websocket())];
        if holder.is_none() {
            *holder = Some(from);
            self.pending.remove(&from);
        }
        // A late packet from an abandoned attempt must not displace the attempt that followed it.
        let superseded = self.pending.get(&from).is_some_and(|handshake| handshake.token != token.id);
        if *holder == Some(from) && !superseded { Ok(()) } else { Err(Rejection::TokenReused) }
    }

    /// Begins or prolongs the handshake of a claimed token.
    pub fn begin(&mut self, now: Duration, from: A, token: &OpenedToken) -> Result<(), Rejection> {
        if self.pending.len() >= HANDSHAKES_MAX && !self.pending.contains_key(&from) {
            return Err(Rejection::RateLimited);
        }
        // A handshake must not outlive its token's record, where its success is noted.
        let expires_at = token.expires_at.min(now + TIMEOUT);
        self.pending.insert(from, Handshake { token: token.id, params: token.params.clone(), expires_at });
        Ok(())
    }

    pub fn get(&self, now: Duration, from: A) -> Option<&Handshake> {
        self.pending.get(&from).filter(|handshake| now < handshake.expires_at)
    }

    /// Ends a handshake in success, and spends its token: a second connection would repeat the nonces of the first.
    pub fn finish(&mut self, from: A) -> Option<Handshake> {
        let handshake = self.pending.remove(&from)?;
        self.used_tokens.get_mut(&handshake.token)?.holders.take()?;
        Some(handshake)
    }

    pub fn expire(&mut self, now: Duration) {
        self.pending.retain(|_, handshake| now < handshake.expires_at);
        self.used_tokens.retain(|_, used| now < used.expires_at);
    }

    #[cfg(test)]
    pub fn allocated_entries(&self) -> usize {
        self.pending.capacity() + self.used_tokens.capacity()
    }
}

#[cfg(test)]
mod tests {
    use std::net::SocketAddr;

    use super::*;
    use crate::netcode::key::Key;
    use crate::netcode::{TOKEN_LIFETIME, USER_DATA_BYTES};
    use crate::{Peer, WebSocketId};

    fn opened_token() -> OpenedToken {
        let client_to_server = Key([1; 32]);
        let server_to_client = Key([2; 32]);
        let server_address = ([192, 0, 2, 2], 1).into();
        let params = ConnectionParams { timeout_seconds: 1, server_address, client_to_server, server_to_client };
        OpenedToken { id: 0, expires_at: TOKEN_LIFETIME, params, user_data: [0; USER_DATA_BYTES] }
    }

    #[test]
    fn used_tokens_are_limited_and_kept_until_they_expire() {
        let from = SocketAddr::from(([192, 0, 2, 1], 1));
        let mut token = opened_token();
        let mut handshakes = Handshakes::default();
        for _ in 0..USED_TOKENS_MAX {
            assert_eq!(handshakes.claim_token(from, &token), Ok(()));
            token.id += 1;
        }

        handshakes.expire(TOKEN_LIFETIME - Duration::from_nanos(1));
        assert_eq!(handshakes.claim_token(from, &token), Err(Rejection::RateLimited));
        handshakes.expire(TOKEN_LIFETIME);
        assert_eq!(handshakes.claim_token(from, &token), Ok(()));
    }

    #[test]
    fn a_token_may_be_tried_by_each_transport_but_connects_only_once() {
        let websocket = |serial| Peer::WebSocket(WebSocketId { index: 0, serial });
        let udp = |port| Peer::Udp(([192, 0, 2, 1], port).into());
        let token = opened_token();
        let mut handshakes = Handshakes::default();
        let present =
            |from| handshakes.claim_token(from, &token).and_then(|()| handshakes.begin(Duration::ZERO, from, &token));
        let outcomes = [udp(1), websocket(1), udp(2), websocket(2)].map(present);
        assert_eq!(outcomes, [Ok(()), Ok(()), Err(Rejection::TokenReused), Err(Rejection::TokenReused)]);
        assert!(handshakes.finish(websocket(1)).is_some());
        assert!(handshakes.finish(udp(1)).is_none());
        assert_eq!(handshakes.claim_token(udp(1), &token), Err(Rejection::TokenReused));
    }
}
