//! What has lately gone wrong in a game's own code. The log has each fault once, and the console while it lasts.

use std::{collections::BTreeMap, fmt::Display, time::Duration};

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
    Undeliverable,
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

    pub fn recent(&self, now: Duration) -> impl Iterator<Item = &String> {
        self.0.values().filter(move |(_, happened_at)| *happened_at + SHOWN_TIME > now).map(|(message, _)| message)
    }
}
