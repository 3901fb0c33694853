//! Whose each name is: a guest's, by the secret of its first login, or the game's backend's.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use axum::http::StatusCode;
use tickwright_store::{Handle, Owner, Unavailable};

use super::{Refused, guard::digest};
use crate::allowance::{Allowance, Rate};

/// The burst is large enough for a load test.
const NEW_GUESTS: Rate = Rate { interval: Duration::from_millis(10), burst: 20_000 };
const SECRET_BYTES: std::ops::RangeInclusive<usize> = 8..=256;

pub(crate) struct Names {
    store: Handle,
    new_guests: Mutex<Allowance>,
}

impl Names {
    pub fn new(store: Handle) -> Self {
        Self { store, new_guests: Mutex::default() }
    }

    pub(super) async fn claim_for_guest(&self, name: &str, secret: &str, now: Duration) -> Result<(), Refused> {
        if !SECRET_BYTES.contains(&secret.len()) {
            let reason = format!("secret: must be {} to {} bytes long", SECRET_BYTES.start(), SECRET_BYTES.end());
            return Err(Refused::new(StatusCode::BAD_REQUEST, reason));
        }
        // No name holds a line break, so no two pairs give the same text.
        let claimant = Owner::Guest(digest(&format!("{name}\n{secret}")));
        let is_theirs = match self.store.owner_of(name).await? {
            Some(owner) => owner == claimant,
            None if self.new_guests.lock().unwrap_or_else(PoisonError::into_inner).spend(NEW_GUESTS, now) => {
                self.store.claim_name(name, claimant).await?
            }
            None => {
                return Err(Refused::new(StatusCode::TOO_MANY_REQUESTS, "the server is taking no new guests for now"));
            }
        };
        is_theirs
            .then_some(())
            .ok_or_else(|| Refused::new(StatusCode::FORBIDDEN, format!("the name `{name}` is someone else's")))
    }

    /// The backend's word outranks a guest's.
    pub(super) async fn claim_for_backend(&self, name: &str) -> Result<(), Refused> {
        Ok(self.store.claim_name(name, Owner::Backend).await.map(drop)?)
    }
}

impl From<Unavailable> for Refused {
    fn from(why: Unavailable) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, why)
    }
}
