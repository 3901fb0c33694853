//! Making connect tokens, for guests and for the game's backend.

use std::{
    net::{IpAddr, SocketAddr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::{Json, http::StatusCode};
use base64::prelude::*;
use tickwright_data::Game;
use tickwright_net::{
    GuestLogin, Ticket, TokenGrant, WallClock,
    netcode::{ConnectToken, Issuer},
};

use super::{Refused, guests::Names};

pub(crate) struct Mint {
    issuer: Issuer,
    clock: WallClock,
    game: Arc<Game>,
    listen: SocketAddr,
    public: Option<SocketAddr>,
    names: Mutex<Names>,
}

impl Mint {
    pub fn new(
        issuer: Issuer,
        clock: WallClock,
        game: Arc<Game>,
        listen: SocketAddr,
        public: Option<SocketAddr>,
    ) -> Self {
        Self { issuer, clock, game, listen, public, names: Mutex::default() }
    }

    /// Whether the server is meant for this machine alone.
    pub fn is_local(&self) -> bool {
        self.listen.ip().is_loopback() && self.public.is_none_or(|public| public.ip().is_loopback())
    }

    /// Where to send a player whose request came to `local_ip`.
    pub(super) fn address_for(&self, local_ip: IpAddr) -> SocketAddr {
        let ip = if self.listen.ip().is_unspecified() { local_ip } else { self.listen.ip() };
        self.public.unwrap_or(SocketAddr::new(ip, self.listen.port()))
    }

    pub(super) fn for_guest(&self, login: &GuestLogin, address: SocketAddr) -> Result<ConnectToken, Refused> {
        let token = self.mint(&Ticket::named(&login.name), address)?;
        self.names().claim_for_guest(&login.name, &login.secret, self.clock.now())?;
        Ok(token)
    }

    pub fn for_backend(&self, ticket: &Ticket, address: SocketAddr) -> Result<ConnectToken, Refused> {
        require_known("unit", ticket.unit.as_ref(), self.game.units.iter().map(|row| &row.id))?;
        require_known("space", ticket.space.as_ref(), self.game.spaces.iter().map(|space| &space.name))?;
        let token = self.mint(ticket, address)?;
        self.names().claim_for_backend(&ticket.name);
        Ok(token)
    }

    fn mint(&self, ticket: &Ticket, address: SocketAddr) -> Result<ConnectToken, Refused> {
        ticket
            .mint(&self.issuer, self.clock.now(), address)
            .map_err(|error| Refused::new(StatusCode::BAD_REQUEST, error))
    }

    fn names(&self) -> MutexGuard<'_, Names> {
        self.names.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn grant(token: ConnectToken) -> Json<TokenGrant> {
    Json(TokenGrant { token: BASE64_STANDARD.encode(token.to_bytes()) })
}

fn require_known<'a>(
    field: &str,
    asked: Option<&String>,
    known: impl Iterator<Item = &'a String> + Clone,
) -> Result<(), Refused> {
    const NAMES_LISTED_MAX: usize = 20;
    let Some(asked) = asked.filter(|&asked| known.clone().all(|name| name != asked)) else { return Ok(()) };
    let listed = known.take(NAMES_LISTED_MAX).map(String::as_str).collect::<Vec<_>>().join(", ");
    Err(Refused::new(StatusCode::BAD_REQUEST, format!("{field}: the game has no `{asked}`; it has {listed}")))
}
