//! What has lately gone wrong in a game's own code. The log has each fault once, and the console while it lasts.

use std::{collections::BTreeMap, fmt::Display, time::Duration};

use super::Server;

/// A fault is shown for this long after it last happened.
const SHOWN_TIME: Duration = Duration::from_secs(300);

/// Each fault's first message and its last time, by its subject: the name of a space or of a type.
#[derive(Default)]
pub(super) struct Faults(BTreeMap<(FaultKind, String), (String, Duration)>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FaultKind {
    Panic,
    NoCheckpoint,
    Unsaved,
    Withheld,
}

impl Faults {
    pub fn note(&mut self, kind: FaultKind, subject: &str, message: impl Display, now: Duration) {
        self.0.retain(|_, (_, happened_at)| *happened_at + SHOWN_TIME > now);
        let (_, happened_at) = self.0.entry((kind, subject.into())).or_insert_with(|| {
            let message = message.to_string();
            tracing::error!("{}", message.escape_debug());
            (message, now)
        });
        *happened_at = now;
    }
}

impl Server {
    /// What has lately gone wrong in a game's own code.
    pub fn faults(&self) -> impl Iterator<Item = String> {
        let recent = self.faults.0.values().filter(|(_, happened_at)| *happened_at + SHOWN_TIME > self.now);
        let failed_orders = self.spaces().flat_map(|space| space.failed_orders());
        recent.map(|(message, _)| message).chain(failed_orders).cloned()
    }
}
