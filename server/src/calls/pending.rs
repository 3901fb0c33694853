//! The calls that wait for their answers. None survives a crash, since no connection does.

use std::{collections::BTreeMap, time::Duration};

use tickwright_net::ClientId;

use crate::address::ZoneId;

const ANSWER_TIME_MAX: Duration = Duration::from_secs(30);

/// Takes the JSON that answers a backend's call.
pub(crate) type Respond = Box<dyn FnOnce(Result<Vec<u8>, CallError>) + Send>;

/// Why a backend's call has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    /// The game has no endpoint of that name.
    #[error("the game has no endpoint `{0}`")]
    NoSuchEndpoint(String),
    /// The body is not what the handler takes, or the handler has refused it.
    #[error("{0}")]
    Refused(String),
    /// The handler has panicked, or has not answered in time.
    #[error("{0}")]
    Failed(String),
}

pub(crate) enum Origin {
    /// With the client's own number for the call, and the kind of event that answers it.
    Client {
        client: ClientId,
        number: u32,
        answer_kind: u16,
    },
    Backend(Respond),
}

#[derive(Default)]
pub(crate) struct PendingCalls {
    last_id: u64,
    by_id: BTreeMap<u64, Pending>,
}

struct Pending {
    origin: Origin,
    zone: ZoneId,
    deadline: Duration,
}

impl PendingCalls {
    /// A recovered world may still answer calls from before the crash, so each run numbers them from a random start.
    pub fn starting_at(random: u64) -> Self {
        Self { last_id: random >> 1, by_id: BTreeMap::new() }
    }

    /// Gives the call's id.
    pub fn open(&mut self, origin: Origin, zone: ZoneId, now: Duration) -> u64 {
        self.last_id += 1;
        self.by_id.insert(self.last_id, Pending { origin, zone, deadline: now + ANSWER_TIME_MAX });
        self.last_id
    }

    pub fn take(&mut self, id: u64) -> Option<Origin> {
        self.by_id.remove(&id).map(|pending| pending.origin)
    }

    pub fn take_overdue(&mut self, now: Duration) -> Option<Origin> {
        self.by_id.first_entry().filter(|oldest| oldest.get().deadline <= now).map(|oldest| oldest.remove().origin)
    }

    pub fn take_all_to(&mut self, zone: ZoneId) -> Vec<Origin> {
        self.by_id.extract_if(.., |_, pending| pending.zone == zone).map(|(_, pending)| pending.origin).collect()
    }
}
