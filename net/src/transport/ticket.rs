//! Who a player is. It travels inside a connect token, where the client can neither read nor change it.

use std::{net::SocketAddr, time::Duration};

use serde::{Deserialize, Serialize};
use tickwright_sim::Loadout;

use crate::netcode::{ConnectToken, Issuer, USER_DATA_BYTES};

/// The longest name of a character or team, in bytes of UTF-8.
pub const NAME_BYTES_MAX: usize = 64;

/// What a login settles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    /// The character. Only one session plays it at a time.
    pub name: String,
    /// A row of the `units` table; by default, the one that the game gives players.
    pub unit: Option<String>,
    /// By default, a team of one.
    pub team: Option<String>,
    /// By default, the game's first space.
    pub space: Option<String>,
    /// Those with the same one share a private copy of the space.
    pub instance: Option<String>,
    /// Skills and buffs of its own.
    pub loadout: Loadout,
    /// The login that this carries on, if it came from a [`Pass`](crate::Pass).
    pub resumes: Option<u64>,
}

/// Why a ticket cannot go in a token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TicketError {
    /// A name is empty or too long.
    #[error("{0}: must be 1 to {NAME_BYTES_MAX} bytes long")]
    Length(&'static str),
    /// A name could pass for another, or disturb a log.
    #[error("{0}: must not begin or end with a space, or hold control characters")]
    Characters(&'static str),
    /// The fields do not fit a token.
    #[error("the names, skills and buffs take more than the {USER_DATA_BYTES} bytes that a token has for them")]
    TooLarge,
}

impl Ticket {
    /// The ticket of a player who gets the game's defaults.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// A token with which to play at `address`.
    pub fn mint(&self, issuer: &Issuer, now: Duration, address: SocketAddr) -> Result<ConnectToken, TicketError> {
        check_name("name", &self.name)?;
        self.team.iter().try_for_each(|team| check_name("team", team))?;
        self.instance.iter().try_for_each(|instance| check_name("instance", instance))?;
        let mut user_data = [0; USER_DATA_BYTES];
        // There has to be room to resume it.
        let room_bytes = USER_DATA_BYTES - if self.resumes.is_none() { 1 + size_of::<u64>() } else { 0 };
        bincode::serde::encode_into_slice(self, &mut user_data[..room_bytes], bincode::config::standard())
            .map_err(|_| TicketError::TooLarge)?;
        Ok(issuer.mint(now, address, &user_data))
    }

    pub(super) fn read(user_data: &[u8; USER_DATA_BYTES]) -> Option<Self> {
        let config = bincode::config::standard().with_limit::<{ 8 * USER_DATA_BYTES }>();
        bincode::serde::decode_from_slice(user_data, config).ok().map(|(ticket, _)| ticket)
    }
}

/// Says whether text can name a character, a team or an instance.
pub fn check_name(field: &'static str, name: &str) -> Result<(), TicketError> {
    if !(1..=NAME_BYTES_MAX).contains(&name.len()) {
        return Err(TicketError::Length(field));
    }
    if name.trim() != name || name.contains(char::is_control) {
        return Err(TicketError::Characters(field));
    }
    Ok(())
}
