//! Who is to play, where, and by which kind of socket.

use base64::prelude::*;
use tickwright_net::{GuestLogin, netcode::ConnectToken};

use crate::Error;

/// What carries the game's datagrams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// The better one: a lost packet holds up no other.
    Udp,
    /// For browsers, and networks that block UDP.
    WebSocket,
}

/// All that it takes to join a game.
pub struct Login {
    pub(crate) server: String,
    pub(crate) credentials: Credentials,
    pub(crate) only: Option<Transport>,
}

pub(crate) enum Credentials {
    Guest(GuestLogin),
    Token(Box<ConnectToken>),
}

impl Login {
    /// As a guest, whose character belongs to the secret of its first login.
    ///
    /// `server` is `host:port`, or a URL such as `https://play.example.com` where a proxy adds TLS.
    pub fn guest(server: &str, name: &str, secret: &str) -> Self {
        let credentials = Credentials::Guest(GuestLogin { name: name.into(), secret: secret.into() });
        Self { server: server.into(), credentials, only: None }
    }

    /// With a token from the game's backend, at the address that it carries.
    pub fn token(base64: &str) -> Result<Self, Error> {
        let token = decode_token(base64)?;
        Ok(Self {
            server: token.server_address().to_string(),
            credentials: Credentials::Token(Box::new(token)),
            only: None,
        })
    }

    /// Has HTTP and WebSocket go to `server`, such as a proxy that adds TLS. UDP still goes where the token says.
    pub fn at(self, server: &str) -> Self {
        Self { server: server.into(), ..self }
    }

    /// Keeps to one transport. Otherwise UDP is tried first, and WebSocket if that gets no answer.
    pub fn only(self, transport: Transport) -> Self {
        Self { only: Some(transport), ..self }
    }
}

/// Reads a token as `POST /api/tokens` gives it to a game's backend.
pub fn decode_token(base64: &str) -> Result<ConnectToken, Error> {
    let unreadable = |cause: &dyn std::error::Error| Error::Unreadable(format!("that is not a connect token: {cause}"));
    let bytes = BASE64_STANDARD.decode(base64.trim()).map_err(|error| unreadable(&error))?;
    ConnectToken::from_bytes(&bytes).map_err(|error| unreadable(&error))
}
