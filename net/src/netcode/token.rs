//! The connect token as the client sees it, and the connection request that is cut from it.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use super::PROTOCOL;
use super::bytes::{Reader, concat};
use super::key::Key;

/// The size of a [`ConnectToken`] in transit.
pub const CONNECT_TOKEN_BYTES: usize = 2048;

pub const REQUEST_PREFIX: u8 = 0;
pub const REQUEST_BYTES: usize = 1 + PROTOCOL.len() + size_of::<u64>() + NONCE_BYTES + PRIVATE_BYTES;
pub const PRIVATE_BYTES: usize = 1024;
const NONCE_BYTES: usize = 24;

/// The standard's limit on the servers that a token lists.
const ADDRESSES_MAX: u32 = 32;
const IPV4: u8 = 1;
const IPV6: u8 = 2;

/// Why some bytes are not a [`ConnectToken`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TokenError {
    /// There are this many bytes, rather than [`CONNECT_TOKEN_BYTES`].
    #[error("a connect token has {CONNECT_TOKEN_BYTES} bytes, not {0}")]
    WrongLength(usize),
    /// The version or the protocol id is not ours.
    #[error("the connect token is for another game, or another version of netcode")]
    WrongProtocol,
    /// The addresses cannot be read, or the token expires before it was made.
    #[error("the connect token has invalid addresses or timestamps")]
    Malformed,
}

/// Permission to make one connection.
///
/// It holds that connection's keys, so its bytes must travel privately and make only one [`Client`](super::Client):
/// a second would repeat the nonces of the first.
pub struct ConnectToken {
    pub(super) created_unix_seconds: u64,
    pub(super) sealed: SealedToken,
    pub(super) params: ConnectionParams,
}

impl ConnectToken {
    /// The token in the standard's layout, which any netcode 1.02 client can read.
    pub fn to_bytes(&self) -> [u8; CONNECT_TOKEN_BYTES] {
        let SealedToken { expires_unix_seconds, nonce, private } = &self.sealed;
        let created = self.created_unix_seconds.to_le_bytes();
        let expires = expires_unix_seconds.to_le_bytes();
        concat(&[&PROTOCOL, &created, &expires, nonce, private, &self.params.to_bytes()])
    }

    /// Where it is to be spent.
    pub fn server_address(&self) -> SocketAddr {
        self.params.server_address
    }

    /// Reads a token, keeping only the first of its addresses.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TokenError> {
        if bytes.len() != CONNECT_TOKEN_BYTES {
            return Err(TokenError::WrongLength(bytes.len()));
        }
        let fields = bytes.strip_prefix(&PROTOCOL).ok_or(TokenError::WrongProtocol)?;
        Self::read(&mut Reader(fields)).ok_or(TokenError::Malformed)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        let created_unix_seconds = reader.u64()?;
        let token =
            Self { created_unix_seconds, sealed: SealedToken::read(reader)?, params: ConnectionParams::read(reader)? };
        (created_unix_seconds <= token.sealed.expires_unix_seconds).then_some(token)
    }

    pub(super) fn lifetime(&self) -> Duration {
        Duration::from_secs(self.sealed.expires_unix_seconds - self.created_unix_seconds)
    }
}

impl fmt::Debug for ConnectToken {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("ConnectToken")
            .field("server_address", &self.params.server_address)
            .field("expires_unix_seconds", &self.sealed.expires_unix_seconds)
            .finish_non_exhaustive()
    }
}

/// The part of a token that the client passes on to the server, and can neither read nor alter.
pub struct SealedToken {
    pub expires_unix_seconds: u64,
    pub nonce: [u8; NONCE_BYTES],
    pub private: [u8; PRIVATE_BYTES],
}

impl SealedToken {
    pub fn read(reader: &mut Reader) -> Option<Self> {
        Some(Self { expires_unix_seconds: reader.u64()?, nonce: reader.array()?, private: reader.array()? })
    }

    pub fn to_request(&self) -> [u8; REQUEST_BYTES] {
        concat(&[&[REQUEST_PREFIX], &PROTOCOL, &self.expires_unix_seconds.to_le_bytes(), &self.nonce, &self.private])
    }
}

/// What both sides must know of their connection. A token states it twice: openly, and sealed for the server.
#[derive(Clone)]
pub struct ConnectionParams {
    /// Negative for no timeout.
    pub timeout_seconds: i32,
    pub server_address: SocketAddr,
    pub client_to_server: Key,
    pub server_to_client: Key,
}

impl ConnectionParams {
    pub fn read(reader: &mut Reader) -> Option<Self> {
        let timeout_seconds = reader.u32()?.cast_signed();
        let addresses = reader.u32().filter(|count| (1..=ADDRESSES_MAX).contains(count))?;
        let server_address = read_address(reader)?;
        for _ in 1..addresses {
            read_address(reader)?;
        }
        let client_to_server = Key(reader.array()?);
        let server_to_client = Key(reader.array()?);
        Some(Self { timeout_seconds, server_address, client_to_server, server_to_client })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [self.timeout_seconds.to_le_bytes(), 1_u32.to_le_bytes()].concat();
        write_address(self.server_address, &mut bytes);
        bytes.extend(self.client_to_server.0);
        bytes.extend(self.server_to_client.0);
        bytes
    }

    pub fn timeout(&self) -> Duration {
        u64::try_from(self.timeout_seconds).map_or(Duration::MAX, Duration::from_secs)
    }
}

fn read_address(reader: &mut Reader) -> Option<SocketAddr> {
    let ip = match reader.array()? {
        [IPV4] => IpAddr::from(reader.array::<4>()?),
        [IPV6] => {
            let mut segments = [0; 8];
            for segment in &mut segments {
                *segment = reader.u16()?;
            }
            IpAddr::from(segments)
        }
        _ => return None,
    };
    Some(SocketAddr::new(ip, reader.u16()?))
}

fn write_address(address: SocketAddr, bytes: &mut Vec<u8>) {
    match address.ip() {
        IpAddr::V4(ip) => {
            bytes.push(IPV4);
            bytes.extend(ip.octets());
        }
        IpAddr::V6(ip) => {
            bytes.push(IPV6);
            bytes.extend(ip.segments().into_iter().flat_map(u16::to_le_bytes));
        }
    }
    bytes.extend(address.port().to_le_bytes());
}
