//! The messages that open and close a session. Each is repeated until it has its effect.
//!
//! The first variant of each enum keeps its layout in every version, so that any two can tell each other why
//! they cannot play together.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickwright_sim::Tick;

use super::{Malformed, PAYLOAD_BYTES_MAX, SpaceId};
use crate::ContentHash;

/// Rises with every change to the wire format, or to a rule that clients predict.
pub const PROTOCOL_VERSION: u32 = 1;

const CONTROL_BYTE: u8 = 0;

/// From a client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClientControl {
    /// Asks to play.
    Hello {
        /// The client's [`PROTOCOL_VERSION`].
        protocol: u32,
    },
}

/// From the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerControl {
    /// Refuses or ends the session.
    Farewell {
        /// Why, in words for the player.
        reason: String,
    },
    /// Answers a hello, and tells of each reload.
    Welcome(Welcome),
}

/// What a client needs before it can read snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    /// The space that it will play in, which is also its index among the game's spaces.
    pub space: SpaceId,
    /// The maps, tables and schema to fetch.
    pub content: ContentHash,
    /// How many reloads there have been. It is repeated until the client's packets carry this.
    pub edition: u32,
    /// The space's present tick.
    pub tick: Tick,
}

/// A control message: a zero byte, then bincode.
pub trait Control: Serialize + DeserializeOwned {
    /// Appends the message as a payload.
    fn write(&self, payload: &mut Vec<u8>) {
        payload.push(CONTROL_BYTE);
        bincode::serde::encode_into_std_write(self, payload, bincode::config::standard()).expect("it is plain data");
    }

    /// Reads a payload, or gives `None` if it is a packet of play instead.
    fn read(payload: &[u8]) -> Result<Option<Self>, Malformed> {
        let Some(message) = payload.strip_prefix(&[CONTROL_BYTE]) else { return Ok(None) };
        let config = bincode::config::standard().with_limit::<PAYLOAD_BYTES_MAX>();
        bincode::serde::decode_from_slice(message, config).map(|(message, _)| Some(message)).map_err(|_| Malformed)
    }
}

impl Control for ClientControl {}
impl Control for ServerControl {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hello_and_farewell_keep_their_layout() {
        assert_eq!(ClientControl::read(&[0, 0, 9]), Ok(Some(ClientControl::Hello { protocol: 9 })));
        assert_eq!(ServerControl::read(b"\0\0\x02no"), Ok(Some(ServerControl::Farewell { reason: "no".into() })));
    }
}
