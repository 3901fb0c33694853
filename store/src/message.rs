//! What a store is asked, and what it answers.

use crate::{Commit, Delivery, Identity, Operation, Outcome, Unavailable};

/// With this many saves and transactions waiting, claims are refused. It is above one for each of the most clients
/// that a server can have, so only an outage gets there.
pub const WAITING_WRITES_MAX: usize = 100_000;
/// The longest document of a character. A longer one is treated as if the database had rejected it.
pub const DOCUMENT_BYTES_MAX: usize = 16 * 1024 * 1024;

/// The most deliveries that one character is sent in one answer.
pub const FETCHED_DELIVERIES_MAX: u64 = 256;

/// A character to be written.
pub struct CharacterSave {
    /// Which character.
    pub name: String,
    /// The tenure that it must still have.
    pub tenure: u64,
    /// The last delivery that the document has applied. Those up to it are deleted.
    pub last_delivery: u64,
    /// Called on the store's thread, unless a newer save replaces this one first.
    pub document: Box<dyn FnOnce() -> String + Send>,
}

/// Work for the store. Requests about one name take effect in the order sent, and so do transactions.
pub enum Request {
    /// A login: takes the character's lease, raises its tenure and reads it. Answered with [`Answer::Claimed`] or
    /// [`Answer::Refused`] within [`Timing::answer`](crate::Timing::answer).
    Claim {
        /// Which character.
        name: String,
        /// The ids to give it, if it has none yet.
        new_identity: Identity,
    },
    /// After a crash: retakes the lease and keeps the tenure. Answered with [`Answer::Reclaimed`] or [`Answer::Lost`],
    /// however long an outage lasts.
    Reclaim {
        /// Which character.
        name: String,
        /// The tenure that it must still have.
        tenure: u64,
        /// How far the world was recovered. It is lost if it has a save from after this.
        tick: u64,
    },
    /// Writes a character, or is answered with [`Answer::Lost`]. Waiting saves of one tenure merge into the newest,
    /// with the highest urgency. A save never replaces one of its tenure from a later tick.
    Save {
        /// What to write.
        save: CharacterSave,
        /// Nothing is written until the journal has synced this tick.
        tick: u64,
        /// How soon.
        urgency: Urgency,
    },
    /// Frees the lease without a write. It has no answer.
    Release {
        /// Which character.
        name: String,
        /// The tenure that it must still have.
        tenure: u64,
    },
    /// Changes records, all or nothing. Answered with [`Answer::Transacted`].
    Transact {
        /// Unique among all servers of the database. An id applies once, and a repeat gets the first outcome again.
        id: u128,
        /// Nothing is written until the journal has synced this tick.
        tick: u64,
        /// What to do, in order.
        operations: Vec<Operation>,
    },
    /// Writes the givers and carries out their commits, in one SQL transaction. Each commit is answered with
    /// [`Answer::Transacted`], after an [`Answer::Delivered`] for each of its receivers.
    ///
    /// It keeps its place among each giver's saves. So no save that still has the goods is written after it, and none
    /// that lacks them is written without it. A giver's waiting saves merge into it, and it is answered for them with
    /// [`Answer::Saved`] or [`Answer::Lost`].
    ///
    /// If the database rejects any of it, all its commits fail. Each giver is then written on its own, together with
    /// the goods that it gets back. The outcome is held back until that is done, so that a crash sends it again.
    ///
    /// A repeat writes its givers again, unless they have a save from a later tick. So all that a giver gives in one
    /// tick belongs in one request.
    Commit {
        /// Each giver as it is without its goods. A giver that is not here, or is no longer this server's, still has
        /// them in its last save. Its commits fail, and it gets nothing back.
        givers: Vec<CharacterSave>,
        /// All that those documents have given goods to, in order. Any before a repeated one are repeats too.
        commits: Vec<Commit>,
        /// Nothing is written until the journal has synced this tick.
        tick: u64,
    },
    /// Reads deliveries. Answered with [`Answer::Delivered`] for each character that has any.
    Fetch {
        /// Each character's name, and the number of the last delivery that it has.
        after: Vec<(String, u64)>,
    },
    /// Drops the outcome of a transaction or a commit. It has no answer.
    Forget {
        /// Which transaction.
        id: u128,
        /// Once the journal has synced this tick, the id will never be sent again.
        tick: u64,
    },
}

impl Request {
    pub(crate) fn is_write(&self) -> bool {
        matches!(self, Self::Save { .. } | Self::Transact { .. } | Self::Commit { .. })
    }
}

/// How soon a save is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// With the next batch, and without [`Answer::Saved`].
    Routine,
    /// At once.
    Progress,
    /// At once, freeing the lease.
    Leaving,
}

/// What came of a [`Request`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The character is this server's.
    Claimed {
        /// Which character.
        name: String,
        /// What its saves must quote. Each claim raises it, so an earlier holder can write no more.
        tenure: u64,
        /// Its last save, if it ever had one.
        document: Option<String>,
        /// Its ids.
        identity: Identity,
    },
    /// A claim failed.
    Refused {
        /// Which character.
        name: String,
        /// What to tell the player.
        why: ClaimError,
    },
    /// The character is this server's again.
    Reclaimed {
        /// Which character.
        name: String,
        /// The tenure that it kept.
        tenure: u64,
    },
    /// A save that was not routine is on disk.
    Saved {
        /// Which character.
        name: String,
        /// The save's tenure.
        tenure: u64,
        /// The tick of the newest save that was merged into it.
        tick: u64,
    },
    /// The character has moved on without this server, which must let it go. Each later save gets this answer too.
    Lost {
        /// Which character.
        name: String,
        /// The tenure that is over.
        tenure: u64,
    },
    /// A character has deliveries on disk. It may have applied some of them, and may lack earlier ones.
    Delivered {
        /// Which character.
        name: String,
        /// In order of number.
        deliveries: Vec<Delivery>,
    },
    /// The outcome of a transaction or a commit is on disk.
    Transacted {
        /// Which transaction.
        id: u128,
        /// What came of it.
        outcome: Outcome,
    },
}

/// Why a claim failed. It displays as words for a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClaimError {
    /// Another server has the lease.
    #[error("this character is playing on another server")]
    HeldElsewhere,
    /// The database is away or slow, or so lately back that the character's holder may yet return.
    #[error("{Unavailable}")]
    Unavailable,
    /// The character's row cannot be read, or the database rejects it. That lasts until someone mends it.
    #[error("your saved character cannot be read; please tell the operator")]
    Unreadable,
    /// Too much is waiting.
    #[error("the server is behind with saving characters; try again shortly")]
    Full,
}

/// Who may log in under a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The guest whose secret has this digest.
    Guest([u8; 32]),
    /// Whoever the game's backend gives a token.
    Backend,
}

/// How a store is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Health {
    /// What is wrong, in words for an operator.
    pub trouble: Option<String>,
    /// Saves and transactions that have been sent and are not on disk.
    pub waiting_writes: usize,
    /// Whether those have reached [`WAITING_WRITES_MAX`]. Claims are refused then, and nothing is dropped.
    pub is_full: bool,
    /// Saves written since opening. Those that merged count once.
    pub characters_saved: u64,
    /// Attempts to write that failed since opening.
    pub failed_batches: u64,
}
