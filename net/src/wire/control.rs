//! The messages that open and close a session, and that carry its reliable messages. Each is repeated until it has its effect.
//!
//! The first variant of each enum keeps its layout in every version, so that any two can tell each other why
//! they cannot play together.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Malformed, ReliablePacket};

/// Rises with every change to the wire format, or to a rule that clients predict.
pub const PROTOCOL_VERSION: u32 = 2;

const CONTROL_BYTE: u8 = 0;

/// From a client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClientControl {
    /// Asks to play.
    Hello {
        /// The client's [`PROTOCOL_VERSION`].
        protocol: u32,
    },
    /// Requests, and word of the notices that have come.
    Reliable(ReliablePacket),
}

/// From the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerControl {
    /// Refuses or ends the session.
    Farewell {
        /// Why, in words for the player.
        reason: String,
    },
    /// [`Notice`](super::Notice)s.
    Reliable(ReliablePacket),
    /// Ends the session for a cause that may pass, so a client that has a pass tries to resume.
    Interrupted {
        /// Why, in words for the player.
        reason: String,
    },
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
        super::decode(message).map(Some)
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
