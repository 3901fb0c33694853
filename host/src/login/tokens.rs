//! Making connect tokens, for guests and for the game's backend.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::http::StatusCode;
use serde::Deserialize;
use tickwright_data::{BIRTH_BUFFS_MAX, Id, Row, Table, UNIT_SKILLS_MAX};
use tickwright_net::{
    AddressScope, GuestLogin, Ticket, WallClock,
    netcode::{ConnectToken, Issuer},
};
use tickwright_server::Passes;
use tickwright_sim::Loadout;

use super::{access::Access, names::NameOwners};
use crate::{address::local_address, content::live_content::LiveContent, http::error::HttpError};

/// The body of `POST /api/tokens`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TokenRequest {
    name: String,
    unit: Option<String>,
    team: Option<String>,
    space: Option<String>,
    instance: Option<String>,
    skills: Option<Vec<String>>,
    #[serde(default)]
    buffs: Vec<String>,
}

pub(crate) struct TokenService {
    pub issuer: Issuer,
    pub clock: WallClock,
    pub live_content: Arc<LiveContent>,
    pub listen: SocketAddr,
    pub public: Option<SocketAddr>,
    pub access: Access,
    pub names: NameOwners,
    pub passes: Passes,
}

impl TokenService {
    /// Where to send a player whose request came to `local_ip`.
    pub(crate) fn address_for(&self, local_ip: IpAddr) -> SocketAddr {
        let mut address = self.listen;
        // The console may be on IPv6 while the game is not.
        if address.ip().is_unspecified() && (address.is_ipv6() || local_ip.is_ipv4()) {
            address.set_ip(local_ip);
        }
        self.public.unwrap_or(local_address(address))
    }

    /// A warning, if a player in `player_scope` cannot reach the address in the token.
    pub(crate) fn warning_for(&self, local_ip: IpAddr, player_scope: AddressScope) -> Option<String> {
        let address = self.address_for(local_ip);
        let scope = AddressScope::of(address.ip());
        let place = if scope == AddressScope::Loopback { "machine" } else { "network" };
        (self.public.is_none() && scope < player_scope).then(|| {
            format!(
                "the token sends its player to {address}, which only the server's own {place} can reach; \
                 start the server with --public and the address that players use"
            )
        })
    }

    pub(crate) async fn for_guest(&self, login: &GuestLogin, address: SocketAddr) -> Result<ConnectToken, HttpError> {
        let token = self.issue(&Ticket::named(&login.name), address)?;
        self.names.claim_for_guest(&login.name, &login.secret, self.clock.now()).await?;
        Ok(token)
    }

    pub(crate) async fn for_backend(
        &self,
        request: TokenRequest,
        address: SocketAddr,
    ) -> Result<ConnectToken, HttpError> {
        let TokenRequest { name, unit, team, space, instance, skills, buffs } = request;
        let game = self.live_content.game();
        find_all("unit", unit.as_slice(), &game.tables.units, 1)?;
        if let Some(space) = space.as_ref().filter(|space| game.space_index(space).is_none()) {
            return Err(unknown("space", space, game.spaces.iter().map(|space| &*space.name)));
        }
        let skills = skills.map(|skills| find_all("skills", &skills, &game.tables.skills, UNIT_SKILLS_MAX));
        let buffs = find_all("buffs", &buffs, &game.tables.buffs, BIRTH_BUFFS_MAX)?;
        let ticket = Ticket {
            name,
            unit,
            team,
            space,
            instance,
            loadout: Loadout { skills: skills.transpose()?, buffs },
            resumes: None,
        };
        let token = self.issue(&ticket, address)?;
        self.names.claim_for_backend(&ticket.name).await?;
        Ok(token)
    }

    /// Issues a token without checking the ticket's rows or claiming its name.
    pub fn issue(&self, ticket: &Ticket, address: SocketAddr) -> Result<ConnectToken, HttpError> {
        ticket
            .mint(&self.issuer, self.clock.now(), address)
            .map_err(|error| HttpError::new(StatusCode::BAD_REQUEST, error))
    }

    /// A token to resume a session. It is encrypted, so that only the holder of the pass can use it.
    pub(crate) fn for_pass(&self, claim: &[u8], address: SocketAddr) -> Result<Vec<u8>, HttpError> {
        let read = self.passes.read(claim, &self.live_content.game().tables);
        let (ticket, pass) =
            read.ok_or_else(|| HttpError::new(StatusCode::BAD_REQUEST, "the body is not a pass's claim"))?;
        Ok(pass.seal(&self.issue(&ticket, address)?))
    }
}

fn find_all<R: Row>(
    field: &str,
    names: &[String],
    table: &Table<R>,
    count_max: usize,
) -> Result<Vec<Id<R>>, HttpError> {
    if names.len() > count_max {
        return Err(HttpError::new(StatusCode::BAD_REQUEST, format!("{field}: must list at most {count_max}")));
    }
    let find = |name: &String| table.find(name).ok_or_else(|| unknown(field, name, table.iter().map(|it| it.1.name())));
    names.iter().map(find).collect()
}

fn unknown<'a>(field: &str, asked: &str, known: impl Iterator<Item = &'a str>) -> HttpError {
    const NAMES_LISTED_MAX: usize = 30;
    let listed = known.take(NAMES_LISTED_MAX).collect::<Vec<_>>().join(", ");
    HttpError::new(StatusCode::BAD_REQUEST, format!("{field}: the game has no `{asked}`; it has {listed}"))
}
