//! What is said to one player or by one, whatever space they are in. A [`Mailbox`](crate::Mailbox) delivers it.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickwright_data::AttributeId;
use tickwright_sim::Tick;

use super::{Malformed, Message, Visit};
use crate::{ContentHash, Pass};

/// Any reliable message fits a datagram.
pub const RELIABLE_BYTES_MAX: usize = 1100;

/// From the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    /// Answers a hello, and tells of each reload and each change of space.
    Welcome(Welcome),
    /// The game now runs at this share of its usual pace.
    Pace(f32),
    /// The paused game has been moved on by this much.
    Stepped(Duration),
    /// The means to resume this session.
    Pass(Pass),
    /// Why the player has not been let in yet.
    Waiting(String),
    /// Why a request was not granted, or a portal not taken.
    Refused(String),
    /// Something was said.
    Chat {
        /// Where.
        channel: Channel,
        /// The character who said it. What the game's backend says is from nobody, which is empty.
        from: String,
        /// One line.
        text: String,
    },
    /// This character asks the player into their party.
    Invited(String),
    /// The names in the player's party, the leader first; or none.
    Party(Vec<String>),
    /// Part of a [`StreamItem`](super::StreamItem). A game never sees one.
    Fragment {
        /// The next bytes.
        bytes: Vec<u8>,
        /// Whether they end the item.
        is_last: bool,
    },
}

/// From a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Says a line of up to 200 characters.
    Say {
        /// To whom.
        channel: Channel,
        /// What.
        text: String,
    },
    /// Asks a character into the player's party, or to make one.
    Invite(String),
    /// Takes up this character's invitation.
    Accept(String),
    /// Leaves the party.
    LeaveParty,
    /// For the leader: removes a member.
    Expel(String),
    /// Puts a free point into an attribute.
    Spend(AttributeId),
    /// Gives up control of a mount or a possessed unit.
    LetGo,
    /// One of the game's own.
    Message(Message),
    /// One of the game's own that has an answer, with the number that the answer will quote.
    Call(u32, Message),
}

/// Who hears what is said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// Those within 25 m.
    Nearby,
    /// The speaker's party.
    Party,
    /// Everyone.
    World,
    /// This character.
    Whisper(String),
    /// A group that the game has put the speaker in.
    Group(String),
}

/// What a client needs before it can read snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    /// The visit that packets are about from now on.
    pub visit: Visit,
    /// Where the space is among those of the content.
    pub space_index: u32,
    /// The maps, tables and schema to fetch.
    pub content: ContentHash,
    /// The present tick.
    pub tick: Tick,
}

/// A message, encoded once however many are sent it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReliableMessage(Arc<[u8]>);

impl ReliableMessage {
    /// Encodes a message, unless that takes more than [`RELIABLE_BYTES_MAX`].
    pub fn new(message: &impl Serialize) -> Option<Self> {
        let mut bytes = [0; RELIABLE_BYTES_MAX];
        let length = bincode::serde::encode_into_slice(message, &mut bytes, bincode::config::standard()).ok()?;
        Some(Self(bytes[..length].into()))
    }

    /// Decodes the message.
    pub fn open<T: DeserializeOwned>(&self) -> Result<T, Malformed> {
        super::decode(&self.0)
    }

    /// What it takes in a packet, with its length.
    pub(crate) fn bytes(&self) -> usize {
        self.0.len() + 3
    }
}

/// One datagram of reliable messages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReliablePacket {
    /// How many messages the sender has had.
    pub received_count: u64,
    /// How many it sent before these.
    pub earlier_count: u64,
    /// In order.
    pub messages: Vec<ReliableMessage>,
}
