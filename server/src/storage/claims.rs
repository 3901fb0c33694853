//! The characters between the store and the world.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tickwright_store::Identity;

use super::document::Document;

/// A claim that no session has wanted for this long is given back.
const UNWANTED_TIME_MAX: Duration = Duration::from_secs(1);

/// By name, each with when it was last wanted.
#[derive(Default)]
pub(crate) struct Claims(BTreeMap<String, (Claim, Duration)>);

pub(crate) enum Claim {
    Asked,
    Held(Claimed),
    Refused { reason: String, is_temporary: bool },
}

/// A character that is this server's, and is not in the world.
#[derive(Clone)]
pub(crate) struct Claimed {
    pub tenure: u64,
    pub identity: Identity,
    pub document: Arc<Document>,
}

impl Claims {
    /// The claim on a character that a session wants. `ask` makes it, if there is none.
    pub fn want(&mut self, name: &str, now: Duration, ask: impl FnOnce() -> Claim) -> &Claim {
        let (claim, wanted_at) = self.0.entry(name.into()).or_insert_with(|| (ask(), now));
        *wanted_at = now;
        claim
    }

    pub fn set(&mut self, name: String, claim: Claim, now: Duration) {
        self.0.insert(name, (claim, now));
    }

    pub fn end(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn take_unwanted(&mut self, now: Duration) -> Vec<(String, Claim)> {
        let is_unwanted = |_: &String, (claim, wanted_at): &mut (Claim, Duration)| {
            !matches!(claim, Claim::Asked) && *wanted_at + UNWANTED_TIME_MAX < now
        };
        self.0.extract_if(.., is_unwanted).map(|(name, (claim, _))| (name, claim)).collect()
    }
}
