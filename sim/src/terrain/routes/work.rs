//! Counts what a search does, so that budgets need no clock.

use std::cell::Cell;

/// A search that has done this much work, about 20 ms of it, gives up.
pub const ROUTE_WORK_MAX: u32 = 200_000;

const NS_PER_WORK: u64 = 100;

/// The things that take time, each with its rough cost in nanoseconds.
#[derive(Clone, Copy)]
pub(super) enum Task {
    TestObstacle = 6,
    FollowLink = 15,
    CrossTriangle = 30,
    TraceLeg = 50,
    ExpandCorner = 100,
    Locate = 400,
}

#[derive(Default)]
pub(super) struct Work {
    nominal_ns: Cell<u64>,
}

impl Work {
    pub fn add(&self, task: Task, times: usize) {
        self.nominal_ns.update(|ns| ns + task as u64 * times as u64);
    }

    pub fn spent(&self) -> u32 {
        self.nominal_ns.get().div_ceil(NS_PER_WORK).try_into().unwrap_or(u32::MAX)
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent() >= ROUTE_WORK_MAX
    }
}
