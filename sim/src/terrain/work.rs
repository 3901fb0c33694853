//! Counts what a search does, so that budgets need no clock.

use std::cell::Cell;

const NS_PER_WORK: u64 = 100;

/// The things that take time, each with its rough cost in nanoseconds.
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    TestObstacle = 6,
    FollowLink = 15,
    CrossTriangle = 30,
    TraceLeg = 50,
    ExpandCorner = 100,
    Locate = 300,
}

/// What one search has spent, and may spend.
pub(crate) struct Work {
    nominal_ns: Cell<u64>,
    max: u32,
}

impl Work {
    pub fn up_to(max: u32) -> Self {
        Self { nominal_ns: Cell::new(0), max }
    }

    pub fn add(&self, operation: Operation, times: usize) {
        self.nominal_ns.update(|ns| ns + operation as u64 * times as u64);
    }

    pub fn spent(&self) -> u32 {
        self.nominal_ns.get().div_ceil(NS_PER_WORK).try_into().unwrap_or(u32::MAX)
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent() >= self.max
    }
}
