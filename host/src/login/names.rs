//! Whose each name is: a guest's, by the secret of its first login, or the game's backend's.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use axum::http::StatusCode;
use tickwright_server::{Rate, RateLimiter, text};
use tickwright_store::{Handle, Owner, Unavailable, skeletons};

use crate::http::{guard::digest, refusal::Refused};

/// The burst is large enough for a load test.
const NEW_GUESTS: Rate = Rate { interval: Duration::from_millis(10), burst: 20_000 };
const SECRET_BYTES: std::ops::RangeInclusive<usize> = 8..=256;
/// With a number after it, it names one of the server's own bots.
const HOUSE_BOT_PREFIX: &str = "house-bot-";

pub(crate) struct Names {
    store: Handle,
    new_guests: Mutex<RateLimiter>,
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
        let forbidden = |why| Err(Refused::new(StatusCode::FORBIDDEN, format!("the name `{name}` {why}")));
        match self.store.owner_of(name).await? {
            Some(owner) if owner == claimant => return Ok(()),
            Some(_) => return forbidden("is someone else's"),
            None => check_new(name)?,
        }
        if looks_like_a_house_bot(name) {
            return forbidden("is kept for the server's own bots");
        }
        if !self.new_guests.lock().unwrap_or_else(PoisonError::into_inner).spend(NEW_GUESTS, now) {
            return Err(Refused::new(StatusCode::TOO_MANY_REQUESTS, "the server is taking no new guests for now"));
        }
        if self.store.claim_name(name, claimant).await? { Ok(()) } else { forbidden("looks like someone else's") }
    }

    /// The backend's word outranks a guest's. It has accounts of its own, so its names may look like others.
    pub(super) async fn claim_for_backend(&self, name: &str) -> Result<(), Refused> {
        if let Err(refused) = check_new(name)
            && self.store.owner_of(name).await?.is_none()
        {
            return Err(refused);
        }
        Ok(self.store.claim_name(name, Owner::Backend).await.map(drop)?)
    }

    /// Shuts guests out of a name that nobody owns, so that none of them gets the character played under it.
    pub(crate) async fn reserve(&self, name: &str) -> Result<(), Refused> {
        if self.store.owner_of(name).await?.is_none() { self.claim_for_backend(name).await } else { Ok(()) }
    }
}

fn check_new(name: &str) -> Result<(), Refused> {
    text::check_new_name("name", name).map_err(|why| Refused::new(StatusCode::BAD_REQUEST, why))
}

fn looks_like_a_house_bot(name: &str) -> bool {
    let [prefix, _] = skeletons(HOUSE_BOT_PREFIX);
    let [digits, _] = skeletons("0123456789");
    let is_number = |rest: &str| !rest.is_empty() && rest.chars().all(|character| digits.contains(character));
    skeletons(name).iter().any(|skeleton| skeleton.strip_prefix(&prefix).is_some_and(is_number))
}

impl From<Unavailable> for Refused {
    fn from(why: Unavailable) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, why)
    }
}
