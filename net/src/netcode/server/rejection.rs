//! The reasons for which the server drops a datagram.

use crate::netcode::link::OpenError;

/// Why the server dropped a datagram. Anyone can cause these, so count them rather than log them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rejection {
    /// It has the shape of no packet that a client sends.
    Malformed,
    /// Its address has no connection or handshake for it to belong to.
    UnknownSender,
    /// It was not sealed with the key of the client at its address, or was altered since.
    Forged,
    /// Its sequence number has arrived before, or is too old to tell.
    Replayed,
    /// Its token has expired.
    Expired,
    /// Its token was not minted by this server's issuer, or was altered since.
    BadToken,
    /// Its token has made its connection, belongs to another address, or has given way to a newer one.
    TokenReused,
    /// Every slot is taken. The client was sent a denial.
    Full,
    /// Too many handshakes are pending, too many tokens were used lately, or its client has sent too many in one tick.
    RateLimited,
}

impl Rejection {
    /// Every reason, ordered so that `reason as usize` is its index.
    pub const ALL: [Self; 9] = [
        Self::Malformed,
        Self::UnknownSender,
        Self::Forged,
        Self::Replayed,
        Self::Expired,
        Self::BadToken,
        Self::TokenReused,
        Self::Full,
        Self::RateLimited,
    ];

    /// A label for metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::UnknownSender => "unknown_sender",
            Self::Forged => "forged",
            Self::Replayed => "replayed",
            Self::Expired => "expired",
            Self::BadToken => "bad_token",
            Self::TokenReused => "token_reused",
            Self::Full => "full",
            Self::RateLimited => "rate_limited",
        }
    }
}

impl From<OpenError> for Rejection {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Replayed => Self::Replayed,
            OpenError::Forged => Self::Forged,
        }
    }
}
