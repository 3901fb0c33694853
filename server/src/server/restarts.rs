//! Starting a zone afresh after a panic, and shutting one that keeps panicking.

use std::{collections::HashMap, time::Duration};

use super::{Address, Server, ZoneId, faults::FaultKind};

/// A zone that fails this often within this time is shut for as long again, or until the next reload.
const FAILURES_MAX: usize = 3;
const FAILURE_WINDOW: Duration = Duration::from_secs(300);

/// When zones have lately failed.
#[derive(Default)]
pub(super) struct Failures(HashMap<Address, Vec<Duration>>);

impl Server {
    /// Closes a zone that has panicked. Its characters join again as they were last saved.
    pub(super) fn restart(&mut self, zone: ZoneId) {
        let address = self.zones[zone].address.clone();
        let panic = self.zones[zone].panic.clone().expect("it has failed");
        self.evacuate(zone);
        self.retry(&address, &panic);
    }

    /// Counts a panic against an address, and opens it again unless that was one too many.
    pub(super) fn retry(&mut self, address: &Address, panic: &str) {
        let (Address { space, instance }, now) = (address, self.now);
        self.failures.0.retain(|_, times| {
            times.retain(|&at| at + FAILURE_WINDOW > now);
            !times.is_empty()
        });
        self.failures.0.entry(address.clone()).or_default().push(now);
        self.faults.note(FaultKind::Panic, space, format_args!("a system has panicked in `{space}`: {panic}"), now);
        if self.is_shut(address) {
            tracing::error!(?space, instance, "a space keeps failing, and is closed");
        } else {
            tracing::error!(?space, instance, "a space has failed, and is restarted");
            self.need_zone(address);
        }
    }

    pub(super) fn is_shut(&self, address: &Address) -> bool {
        let is_shut =
            |times: &Vec<Duration>| times.len() >= FAILURES_MAX && times[times.len() - 1] + FAILURE_WINDOW > self.now;
        self.failures.0.get(address).is_some_and(is_shut)
    }

    /// The spaces that are shut, for the console.
    pub fn shut_spaces(&self) -> impl Iterator<Item = &str> {
        self.failures.0.keys().filter(|address| self.is_shut(address)).map(|address| &*address.space)
    }

    /// Closes a zone, and has those in it join again.
    pub(super) fn evacuate(&mut self, zone: ZoneId) {
        let inside = self.ledger.residents.iter().filter(|(_, resident)| resident.zone == zone);
        for name in inside.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            self.lift(&name);
        }
        self.adopt_transactions(zone);
        self.close_zone(zone);
    }
}
