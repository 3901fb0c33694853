//! Whose each name is: a guest's, by the secret of its first login, or the game's backend's.

use std::{collections::HashMap, time::Duration};

use axum::http::StatusCode;

use super::{Refused, guard::digest};

/// About 150 MB of them.
const NAMES_MAX: usize = 1_000_000;
/// New guests come at most this often, after a burst that is large enough for a load test.
const NEW_GUEST_INTERVAL: Duration = Duration::from_millis(10);
const NEW_GUEST_BURST: u32 = 20_000;
const SECRET_BYTES: std::ops::RangeInclusive<usize> = 8..=256;

#[derive(Default)]
pub(super) struct Names {
    owners: HashMap<String, Owner>,
    /// When the new guests so far would have finished coming, at the steady rate.
    new_guests_paid_at: Duration,
}

#[derive(PartialEq)]
enum Owner {
    Guest { secret_digest: [u8; 32] },
    Backend,
}

impl Names {
    pub fn claim_for_guest(&mut self, name: &str, secret: &str, now: Duration) -> Result<(), Refused> {
        if !SECRET_BYTES.contains(&secret.len()) {
            let reason = format!("secret: must be {} to {} bytes long", SECRET_BYTES.start(), SECRET_BYTES.end());
            return Err(Refused::new(StatusCode::BAD_REQUEST, reason));
        }
        let claimant = Owner::Guest { secret_digest: digest(secret) };
        match self.owners.get(name) {
            Some(owner) if *owner == claimant => return Ok(()),
            Some(_) => return Err(Refused::new(StatusCode::FORBIDDEN, format!("the name `{name}` is someone else's"))),
            None => {}
        }
        let paid_at = self.new_guests_paid_at.max(now) + NEW_GUEST_INTERVAL;
        if self.owners.len() >= NAMES_MAX || paid_at > now + NEW_GUEST_INTERVAL * NEW_GUEST_BURST {
            return Err(Refused::new(StatusCode::TOO_MANY_REQUESTS, "the server is taking no new guests for now"));
        }
        self.new_guests_paid_at = paid_at;
        self.owners.insert(name.into(), claimant);
        Ok(())
    }

    /// The backend's word outranks a guest's. With no room to note the name, no guest can claim it either.
    pub fn claim_for_backend(&mut self, name: &str) {
        if self.owners.len() < NAMES_MAX || self.owners.contains_key(name) {
            self.owners.insert(name.into(), Owner::Backend);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_burst_new_guests_wait_and_known_ones_do_not() {
        let (mut names, now) = (Names::default(), Duration::from_secs(1));
        let mut is_let_in = |number: u32, now| names.claim_for_guest(&number.to_string(), "a long secret", now).is_ok();
        assert_eq!((0..30_000).filter(|&number| is_let_in(number, now)).count(), 20_000);
        assert!(is_let_in(7, now));
        assert_eq!((30_000..31_000).filter(|&number| is_let_in(number, now + Duration::from_secs(1))).count(), 100);
    }
}
