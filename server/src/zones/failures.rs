//! When zones have lately panicked. One that keeps doing so is shut.

use std::{collections::HashMap, time::Duration};

use crate::address::Address;

/// A zone that fails this often within this time is shut for as long again, or until the next reload.
const FAILURES_MAX: usize = 3;
const FAILURE_WINDOW: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(crate) struct Failures(HashMap<Address, Vec<Duration>>);

impl Failures {
    pub fn count(&mut self, address: &Address, now: Duration) {
        self.0.retain(|_, times| {
            times.retain(|&at| at + FAILURE_WINDOW > now);
            !times.is_empty()
        });
        self.0.entry(address.clone()).or_default().push(now);
    }

    pub fn is_shut(&self, address: &Address, now: Duration) -> bool {
        let is_shut =
            |times: &Vec<Duration>| times.len() >= FAILURES_MAX && times[times.len() - 1] + FAILURE_WINDOW > now;
        self.0.get(address).is_some_and(is_shut)
    }

    pub fn shut(&self, now: Duration) -> impl Iterator<Item = &Address> {
        self.0.keys().filter(move |address| self.is_shut(address, now))
    }
}
