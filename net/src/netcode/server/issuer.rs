//! Mints connect tokens, and opens them again for the server.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use chacha20poly1305::{AeadInOut, KeyInit, XChaCha20Poly1305};

use super::Rejection;
use crate::netcode::bytes::{Reader, concat};
use crate::netcode::key::{Key, TAG_BYTES};
use crate::netcode::token::{ConnectToken, ConnectionParams, PRIVATE_BYTES, REQUEST_BYTES, SealedToken};
use crate::netcode::{PROTOCOL, TIMEOUT, TOKEN_LIFETIME, USER_DATA_BYTES};

/// Mints the tokens of one [`Server`](super::Server). Clones share its key, and may mint on any thread.
///
/// The key lives only in memory, so tokens die with the process, and a restarted server cannot be led to repeat the
/// nonces of a connection that it has forgotten.
#[derive(Clone)]
pub struct Issuer {
    cipher: XChaCha20Poly1305,
    has_server: Arc<AtomicBool>,
}

/// The random number that the standard calls a client id. Here it names one token.
pub type TokenId = u64;

/// What a genuine token tells the server.
pub struct OpenedToken {
    pub id: TokenId,
    pub expires_at: Duration,
    pub params: ConnectionParams,
    pub user_data: [u8; USER_DATA_BYTES],
}

impl Issuer {
    /// Generates a fresh key.
    pub fn new() -> Self {
        Self { cipher: XChaCha20Poly1305::new(&random_bytes().into()), has_server: Arc::default() }
    }

    /// Mints a token for a player who reaches the server at `address`. `now` is the time since the Unix epoch.
    pub fn mint(&self, now: Duration, address: SocketAddr, user_data: &[u8; USER_DATA_BYTES]) -> ConnectToken {
        let id: [u8; size_of::<TokenId>()] = random_bytes();
        let params = ConnectionParams {
            timeout_seconds: TIMEOUT.as_secs() as i32,
            server_address: address,
            client_to_server: Key(random_bytes()),
            server_to_client: Key(random_bytes()),
        };
        let expires_unix_seconds = (now + TOKEN_LIFETIME).as_secs();
        let nonce = random_bytes();
        let mut text: [u8; PRIVATE_BYTES - TAG_BYTES] = concat(&[&id, &params.to_bytes(), user_data]);
        let tag = self
            .cipher
            .encrypt_inout_detached(&nonce.into(), &associated_data(expires_unix_seconds), (&mut text[..]).into())
            .expect("a token is within the cipher's length limit");
        let sealed = SealedToken { expires_unix_seconds, nonce, private: concat(&[&text, &tag]) };
        ConnectToken { created_unix_seconds: now.as_secs(), sealed, params }
    }

    /// Hands the key to its one server. Two would each admit the same token, and so repeat each other's nonces.
    pub(super) fn claim(&self) -> Self {
        assert!(!self.has_server.swap(true, Ordering::Relaxed), "each server needs an issuer of its own");
        self.clone()
    }

    /// Opens the token in a connection request, cheapest checks first.
    pub(super) fn open_request(&self, now: Duration, request: &[u8]) -> Result<OpenedToken, Rejection> {
        let sealed = parse_request(request).ok_or(Rejection::Malformed)?;
        if sealed.expires_unix_seconds <= now.as_secs() {
            return Err(Rejection::Expired);
        }
        // The standard would also have us find our address in the token, since its servers share a key. Ours has one
        // server, so a token that opens is meant for it; and one bound to 0.0.0.0 cannot know how it is reached.
        self.open(sealed).ok_or(Rejection::BadToken)
    }

    fn open(&self, SealedToken { expires_unix_seconds, nonce, mut private }: SealedToken) -> Option<OpenedToken> {
        let (text, &mut tag) = private.split_last_chunk_mut::<TAG_BYTES>()?;
        let associated = associated_data(expires_unix_seconds);
        self.cipher.decrypt_inout_detached(&nonce.into(), &associated, text.into(), &tag.into()).ok()?;

        let mut reader = Reader(text);
        Some(OpenedToken {
            id: reader.u64()?,
            expires_at: Duration::from_secs(expires_unix_seconds),
            params: ConnectionParams::read(&mut reader)?,
            user_data: reader.array()?,
        })
    }
}

impl Default for Issuer {
    fn default() -> Self {
        Self::new()
    }
}

fn parse_request(request: &[u8]) -> Option<SealedToken> {
    if request.len() != REQUEST_BYTES {
        return None;
    }
    SealedToken::read(&mut Reader(request[1..].strip_prefix(&PROTOCOL)?))
}

fn associated_data(expires_unix_seconds: u64) -> [u8; PROTOCOL.len() + size_of::<u64>()] {
    concat(&[&PROTOCOL, &expires_unix_seconds.to_le_bytes()])
}

/// Panics if the system has no randomness to give, as nothing here is safe without it.
pub fn random_bytes<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the operating system supplies random bytes");
    bytes
}
