//! What a world asks of its server, since it cannot reach another world, a client or the database by itself.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Envelope, SentCommit, UnitId};

/// One request of a world.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Outgoing {
    /// Save this character now.
    Save(UnitId),
    /// This character is in another team.
    TeamChanged(UnitId),
    /// This character is near the map's portal with that index.
    NearPortal(UnitId, usize),
    /// This character is in that portal, and free to take it.
    InPortal(UnitId, usize),
    /// Move this character to another space.
    Transfer(UnitId, TransferTo),
    /// Give the realm a message.
    ToRealm(Envelope),
    /// Answer the call with this number.
    Answer(u64, Result<Vec<u8>, String>),
    /// Have the database carry out a commit.
    Commit(SentCommit),
}

/// Where a character is sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TransferTo {
    /// To a start of a space.
    Space {
        /// The name of its map.
        space: String,
        /// Without one, the copy that a portal would lead to.
        instance: Option<String>,
    },
    /// To where it was before it was sent into an instance. Without such a place, to where a new character starts.
    Back,
}

/// The requests since the server last took them, in order. The server takes them after every whole tick.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct OutgoingQueue(pub Vec<Outgoing>);

impl Outgoing {
    /// Adds it to a world's queue.
    pub fn send(self, world: &mut World) {
        world.resource_mut::<OutgoingQueue>().0.push(self);
    }
}
