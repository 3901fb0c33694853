//! Who owns each character name: the game's backend, or the guest who first logged in with it.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use axum::http::StatusCode;
use tickwright_server::{Rate, RateLimiter, text};
use tickwright_store::{Handle, Owner, Unavailable, skeletons};

use crate::http::{error::HttpError, guard::digest};

/// The burst is large enough for a load test.
const NEW_GUESTS: Rate = Rate { interval: Duration::from_millis(10), burst: 20_000 };
const SECRET_BYTES: std::ops::RangeInclusive<usize> = 8..=256;
/// The server's own bots are named with this prefix and a number.
const HOUSE_BOT_PREFIX: &str = "house-bot-";

pub(crate) struct NameOwners {
    store: Handle,
    new_guests: Mutex<RateLimiter>,
}

impl NameOwners {
    pub fn new(store: Handle) -> Self {
        Self { store, new_guests: Mutex::default() }
    }

    pub(super) async fn claim_for_guest(&self, name: &str, secret: &str, now: Duration) -> Result<(), HttpError> {
        if !SECRET_BYTES.contains(&secret.len()) {
            let reason = format!("secret: must be {} to {} bytes long", SECRET_BYTES.start(), SECRET_BYTES.end());
            return Err(HttpError::new(StatusCode::BAD_REQUEST, reason));
        }
        // No name holds a line break, so no two pairs give the same text.
        let claimant = Owner::Guest(digest(&format!("{name}\n{secret}")));
        let forbidden = |why| Err(HttpError::new(StatusCode::FORBIDDEN, format!("the name `{name}` {why}")));
        match self.store.owner_of(name).await? {
            Some(owner) if owner == claimant => return Ok(()),
            Some(_) => return forbidden("is someone else's"),
            None => check_new(name)?,
        }
        if looks_like_a_house_bot(name) {
            return forbidden("is kept for the server's own bots");
        }
        if !self.new_guests.lock().unwrap_or_else(PoisonError::into_inner).spend(NEW_GUESTS, now) {
            return Err(HttpError::new(StatusCode::TOO_MANY_REQUESTS, "the server is taking no new guests for now"));
        }
        if self.store.claim_name(name, claimant).await? { Ok(()) } else { forbidden("looks like someone else's") }
    }

    /// The backend can take a guest's name. It has its own accounts, so its names may look like other names.
    pub(super) async fn claim_for_backend(&self, name: &str) -> Result<(), HttpError> {
        if let Err(error) = check_new(name)
            && self.store.owner_of(name).await?.is_none()
        {
            return Err(error);
        }
        Ok(self.store.claim_name(name, Owner::Backend).await.map(drop)?)
    }

    /// Reserves a name that has no owner, so that no guest can log in as its character.
    pub(crate) async fn reserve(&self, name: &str) -> Result<(), HttpError> {
        if self.store.owner_of(name).await?.is_none() { self.claim_for_backend(name).await } else { Ok(()) }
    }
}

fn check_new(name: &str) -> Result<(), HttpError> {
    text::check_new_name("name", name).map_err(|why| HttpError::new(StatusCode::BAD_REQUEST, why))
}

fn looks_like_a_house_bot(name: &str) -> bool {
    let [prefix, _] = skeletons(HOUSE_BOT_PREFIX);
    let [digits, _] = skeletons("0123456789");
    let is_number = |rest: &str| !rest.is_empty() && rest.chars().all(|character| digits.contains(character));
    skeletons(name).iter().any(|skeleton| skeleton.strip_prefix(&prefix).is_some_and(is_number))
}

impl From<Unavailable> for HttpError {
    fn from(why: Unavailable) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, why)
    }
}
