//! The units of work that wait in the backlog and go to the database in batches.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};

use crate::{CharacterSave, Commit, Goods, Identity, Operation, Owner, RecordError, Urgency};

/// Roughly what a row, and a record that may be read, add to a batch.
const ROW_BYTES: usize = 256;
const RECORD_BYTES: usize = 2048;

/// Identifies someone who needs an answer soon: a login, or a question about a name. They count up.
pub type CallerId = u64;

/// The newest tick that the journal has synced, if any.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Synced(pub Option<u64>);

impl Synced {
    pub const ALL: Self = Self(Some(u64::MAX));

    pub fn covers(self, tick: u64) -> bool {
        self.0 >= Some(tick)
    }
}

/// A batch has at most one job for each character.
pub enum Job {
    Character {
        name: String,
        step: Step,
    },
    Name(Question),
    Transact(Transaction),
    Commit(CommitGroup),
    /// Names, each with the number of the last delivery that it has.
    Fetch(Vec<(String, u64)>),
    Forget(Forget),
}

pub enum Step {
    /// With the ids for a new character.
    Claim(CallerId, Identity),
    Reclaim {
        tenure: u64,
        tick: u64,
    },
    Save(Save),
    Release {
        tenure: u64,
    },
    /// Holds the place of the [`CommitGroup`] with this number. It is never a job of its own.
    Commit {
        number: u64,
        tenure: u64,
    },
}

pub struct Save {
    pub tenure: u64,
    pub tick: u64,
    pub last_delivery: u64,
    pub document: LazyCell<String, Box<dyn FnOnce() -> String + Send>>,
    pub urgency: Urgency,
    /// What the document lacks, and gets back once it is written.
    pub refunds: Vec<Refund>,
    /// Left by the last run, so it waits for no journal and nobody waits for its answer.
    pub is_leftover: bool,
}

/// What one character gave to a commit that the database rejected. It is paid only if it is still owed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Refund {
    pub commit_id: u128,
    pub goods: Vec<Goods>,
}

/// Asks who owns a name, after trying to give it to `claimant`.
pub struct Question {
    pub caller: CallerId,
    pub name: String,
    pub claimant: Option<Owner>,
}

pub struct Transaction {
    pub id: u128,
    pub tick: u64,
    /// An error once the database has rejected them. It is stored like any outcome, so a repeat gets it too.
    pub operations: Result<Vec<Operation>, RecordError>,
    /// As for a save.
    pub is_leftover: bool,
}

/// Commits, with the saves of their givers.
pub struct CommitGroup {
    pub number: u64,
    pub tick: u64,
    pub givers: Vec<(String, Save)>,
    pub commits: Vec<Commit>,
    /// Why the database has rejected them. Then only their failure is written, and the givers follow one by one.
    pub rejection: Option<RecordError>,
    /// As for a save.
    pub is_leftover: bool,
}

#[derive(Clone, Copy)]
pub struct Forget {
    pub id: u128,
    pub tick: u64,
}

impl Job {
    /// Roughly what it adds to a batch, counting what it may read.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Character { step: Step::Save(save), .. } => save.bytes(),
            Self::Transact(transaction) => transaction.bytes(),
            Self::Commit(group) => group.bytes(),
            Self::Fetch(after) => ROW_BYTES * after.len(),
            _ => ROW_BYTES,
        }
    }

    /// Whether other servers must stand back meanwhile. They need not for a server's own characters.
    pub fn is_contended(&self) -> bool {
        match self {
            Self::Character { step: Step::Save(save), .. } => !save.refunds.is_empty(),
            Self::Character { step: Step::Release { .. }, .. } | Self::Fetch(_) | Self::Forget(_) => false,
            _ => true,
        }
    }

    /// The characters that it writes.
    pub fn saves(&self) -> impl Iterator<Item = (&str, &Save)> {
        let (own, givers) = match self {
            Self::Character { name, step: Step::Save(save) } => (Some((name.as_str(), save)), &[][..]),
            Self::Commit(CommitGroup { givers, rejection: None, .. }) => (None, &givers[..]),
            _ => (None, &[][..]),
        };
        own.into_iter().chain(givers.iter().map(|(name, save)| (name.as_str(), save)))
    }

    pub fn is_about_records(&self) -> bool {
        matches!(self, Self::Transact(_) | Self::Commit(_) | Self::Fetch(_) | Self::Forget(_))
            || self.saves().any(|(_, save)| !save.refunds.is_empty())
    }

    /// Whether it counts towards [`crate::WAITING_WRITES_MAX`].
    pub fn is_write(&self) -> bool {
        matches!(self, Self::Character { step: Step::Save(_), .. } | Self::Transact(_) | Self::Commit(_))
    }

    /// False for a job that has only its rejection left to store. If that fails, the database is broken.
    pub fn can_be_blamed(&self) -> bool {
        !matches!(
            self,
            Self::Transact(Transaction { operations: Err(_), .. })
                | Self::Commit(CommitGroup { rejection: Some(_), .. })
        )
    }

    pub fn caller(&self) -> Option<CallerId> {
        match self {
            Self::Character { step: Step::Claim(caller, _), .. } | Self::Name(Question { caller, .. }) => Some(*caller),
            _ => None,
        }
    }

    pub fn is_leftover(&self) -> bool {
        matches!(
            self,
            Self::Character { step: Step::Save(Save { is_leftover: true, .. }), .. }
                | Self::Transact(Transaction { is_leftover: true, .. })
                | Self::Commit(CommitGroup { is_leftover: true, .. })
        )
    }
}

impl Step {
    pub fn is_ready(&self, synced: Synced) -> bool {
        match self {
            Self::Save(save) => save.is_leftover || synced.covers(save.tick),
            Self::Commit { .. } => false,
            _ => true,
        }
    }
}

impl Transaction {
    pub fn is_ready(&self, synced: Synced) -> bool {
        self.is_leftover || synced.covers(self.tick)
    }

    pub fn bytes(&self) -> usize {
        self.operations.as_deref().map_or(0, bytes_of).max(RECORD_BYTES)
    }
}

impl Save {
    pub fn named(
        CharacterSave { name, tenure, last_delivery, document }: CharacterSave,
        tick: u64,
        urgency: Urgency,
    ) -> (String, Self) {
        let document = LazyCell::new(document);
        (name, Self { tenure, tick, last_delivery, document, urgency, refunds: Vec::new(), is_leftover: false })
    }

    /// Takes on the duties of a save that will not be written.
    pub fn replace(&mut self, other: Self) {
        // A leftover's urgency is about the last run's lease.
        if self.is_leftover == other.is_leftover {
            self.urgency = self.urgency.max(other.urgency);
        }
        self.refunds.splice(..0, other.refunds);
    }

    fn bytes(&self) -> usize {
        let goods = self.refunds.iter().flat_map(|refund| &refund.goods);
        ROW_BYTES + self.document.len() + goods.map(|goods| ROW_BYTES + goods.json.len()).sum::<usize>()
    }
}

impl Refund {
    /// None if that character has given nothing to the commit.
    pub fn of(commit: &Commit, giver: &str) -> Option<Self> {
        let parcels = commit.parcels.iter().filter(|parcel| parcel.from.as_deref() == Some(giver));
        let goods: Vec<_> = parcels.map(|parcel| parcel.goods.clone()).collect();
        (!goods.is_empty()).then_some(Self { commit_id: commit.id, goods })
    }
}

impl CommitGroup {
    pub fn is_synced(&self, synced: Synced) -> bool {
        self.is_leftover || synced.covers(self.tick)
    }

    pub fn bytes(&self) -> usize {
        let saves = self.givers.iter().map(|(_, save)| save.bytes());
        let parcels = self.commits.iter().flat_map(|commit| &commit.parcels);
        let goods = parcels.map(|parcel| ROW_BYTES + parcel.goods.json.len());
        saves.chain(goods).chain(self.commits.iter().map(|commit| bytes_of(&commit.operations))).sum()
    }
}

fn bytes_of(operations: &[Operation]) -> usize {
    let bytes = |operation: &Operation| match operation {
        Operation::Put { value, .. } => RECORD_BYTES + value.len(),
        _ => RECORD_BYTES,
    };
    operations.iter().map(bytes).sum()
}
