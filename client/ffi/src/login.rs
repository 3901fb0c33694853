//! Joining a game.

use std::ffi::c_char;

use tickwright_client::{Login, Transport};

use crate::{memory::read_text, result::Result};

/// What carries the game's datagrams.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwTransport {
    /// UDP, or WebSocket if that gets no answer.
    Any,
    /// The better one: a lost packet holds up no other.
    Udp,
    /// For browsers, and networks that block UDP.
    WebSocket,
}
checked!(TwTransport: Any, Udp, WebSocket);
alike!(Transport => TwTransport: Udp, WebSocket);

/// Who is to play, and where. Set `server`, `name` and `secret` for a guest, or else `token`, and zero the rest.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TwLogin {
    /// "host:port", or a URL such as `https://play.example.com` where a proxy adds TLS. Optional with a token.
    pub server: *const c_char,
    /// The guest's character.
    pub name: *const c_char,
    /// At least 8 bytes. A guest's character belongs to the secret of its first login.
    pub secret: *const c_char,
    /// As the game's backend got it from `POST /api/tokens`.
    pub token: *const c_char,
    /// A `TwTransport`.
    pub transport: u32,
}

/// # Safety
///
/// Its texts keep the crate's contract.
pub(crate) unsafe fn read_login(login: Option<&TwLogin>) -> Result<Login> {
    let TwLogin { server, name, secret, token, transport } =
        *login.ok_or_else(|| failure!(BadArgument, "`login` is null"))?;
    // SAFETY: the caller vouches for each of them.
    let read = |text, field| unsafe { read_text(text, field) };
    let login = if token.is_null() {
        Login::guest(read(server, "server")?, read(name, "name")?, read(secret, "secret")?)
    } else if !name.is_null() || !secret.is_null() {
        return Err(failure!(BadArgument, "a login has either a token, or a name and a secret"));
    } else if server.is_null() {
        Login::token(read(token, "token")?)?
    } else {
        Login::token(read(token, "token")?)?.at(read(server, "server")?)
    };
    Ok(match TwTransport::from_number(transport)? {
        TwTransport::Any => login,
        TwTransport::Udp => login.only(Transport::Udp),
        TwTransport::WebSocket => login.only(Transport::WebSocket),
    })
}
