//! All that a client needs besides snapshots. It is fetched by hash over TCP, so it can be cached and checked.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tickwright_data::Game;
use tickwright_sim::Terrain;

use crate::wire::{MessageCheck, Shape};

/// Far above any real game's compiled size.
pub const CONTENT_BYTES_MAX: usize = 256 << 20;

/// The compiled game, and the layout of what is replicated.
#[derive(Clone)]
pub struct Content {
    /// Settings, tables and maps. A server has the secret tables here too, and a client does not.
    pub game: Arc<Game>,
    /// Components and events.
    pub schema: Arc<Schema>,
    /// What it is fetched by.
    pub hash: ContentHash,
    /// The game as clients have it.
    public_game: Arc<Game>,
    /// By space. Clones share them, so that many clients in one process index a map once.
    terrains: Arc<[OnceLock<Arc<Terrain>>]>,
}

/// The replicated types. Packets refer to them by index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    /// The components of units.
    pub components: Vec<Layout>,
    /// The kinds of event.
    pub events: Vec<Layout>,
    /// The kinds of message that a client may send.
    pub messages: Vec<Layout>,
    /// The components of a character that reach its player outside snapshots.
    pub private: Vec<Layout>,
    /// The messages that are calls. The answer to each is the event of the same name.
    pub calls: Vec<String>,
    /// For each message, a check by its type, which can look inside what a shape shows as bytes. Clients have none.
    #[serde(skip)]
    pub message_checks: Vec<MessageCheck>,
}

impl Schema {
    /// The index of the event with this name.
    pub fn event_kind(&self, name: &str) -> Option<u16> {
        self.events.iter().position(|layout| layout.name == name).map(|kind| kind as u16)
    }

    /// The index of the event that answers a message, if that is a call.
    pub fn answer_kind(&self, message: &str) -> Option<u16> {
        self.calls.iter().find(|call| *call == message).and_then(|call| self.event_kind(call))
    }

    /// Whether a client can ever read a component of this name on a unit.
    pub fn has_component(&self, name: &str) -> bool {
        self.components.iter().chain(&self.private).any(|layout| layout.name == name)
    }
}

/// One replicated type.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    /// Its name.
    pub name: String,
    /// Its fields.
    pub shape: Shape,
}

/// The SHA-256 of encoded [`Content`]. It displays as hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContentHash([u8; 32]);

/// Why fetched content is of no use.
#[derive(Debug, thiserror::Error)]
pub enum ContentError {
    /// The bytes are not the ones that the server named.
    #[error("the game's content does not match its hash")]
    WrongHash,
    /// The bytes are from another version.
    #[error("the game's content cannot be read: {0}")]
    Unreadable(#[from] bincode::error::DecodeError),
    /// It holds something that no game's files compile to.
    #[error("the game's content has {0} beyond the limits")]
    BeyondLimits(&'static str),
}

impl Content {
    /// Joins a game to a schema, and gives the bytes to serve too. Neither those nor their hash depend on a secret.
    pub fn encode(game: Arc<Game>, schema: Arc<Schema>) -> (Self, Vec<u8>) {
        let public_game = Arc::new(Game { tables: Arc::new(game.tables.without_secrets()), ..Game::clone(&game) });
        let bytes = bincode::serde::encode_to_vec((&public_game, &schema), bincode::config::standard());
        let bytes = bytes.expect("it is plain data");
        (Self { game, ..Self::new(public_game, schema, ContentHash::of(&bytes)) }, bytes)
    }

    fn new(game: Arc<Game>, schema: Arc<Schema>, hash: ContentHash) -> Self {
        let terrains = game.spaces.iter().map(|_| OnceLock::new()).collect();
        Self { public_game: game.clone(), game, schema, hash, terrains }
    }

    /// What a client would have after fetching this.
    #[must_use]
    pub fn as_fetched(&self) -> Self {
        Self { game: self.public_game.clone(), ..self.clone() }
    }

    /// A hash that changes with the secret tables too, for operators. It reads all of the tables.
    pub fn version(&self) -> ContentHash {
        let bytes = bincode::serde::encode_to_vec((self.hash, &self.game.tables), bincode::config::standard());
        ContentHash::of(&bytes.expect("it is plain data"))
    }

    /// The map of one of the game's spaces, prepared for steps and routes.
    pub fn terrain(&self, space_index: usize) -> Arc<Terrain> {
        let prepare = || Arc::new(Terrain::new(self.game.spaces[space_index].map.clone()));
        self.terrains[space_index].get_or_init(prepare).clone()
    }

    /// Checks and reads fetched bytes.
    pub fn decode(hash: ContentHash, bytes: &[u8]) -> Result<Self, ContentError> {
        if ContentHash::of(bytes) != hash {
            return Err(ContentError::WrongHash);
        }
        let config = bincode::config::standard().with_limit::<CONTENT_BYTES_MAX>();
        let ((game, schema), _): ((Arc<Game>, _), _) = bincode::serde::decode_from_slice(bytes, config)?;
        game.check_limits().map_err(ContentError::BeyondLimits)?;
        Ok(Self::new(game, schema, hash))
    }
}

impl ContentHash {
    /// The hash of any bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}
