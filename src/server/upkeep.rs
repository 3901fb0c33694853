//! When the ground moves under a zone: its map is saved or deleted, or one of its systems panics.

use std::{
    collections::HashMap,
    panic::{self, AssertUnwindSafe},
    time::Duration,
};

use tickwright_net::Content;
use tickwright_sim::Stage;

use super::{Address, Server, ZoneId};
use crate::journal::Entry;

/// A zone that fails this often within this time is shut for as long again, or until the next reload.
const FAILURES_MAX: usize = 3;
const FAILURE_WINDOW: Duration = Duration::from_secs(300);

/// When zones have lately failed.
#[derive(Default)]
pub(super) struct Failures(HashMap<Address, Vec<Duration>>);

impl Server {
    /// Swaps in the content of a game that `Game::reload` made from the present one, and has clients fetch it.
    pub fn reload(&mut self, content: Content) {
        let restaged = self.swap_content(content);
        self.failures.0.clear();
        let deleted = self.zones.iter().filter(|zone| self.content.game.space(&zone.address.space).is_none());
        let deleted =
            deleted.inspect(|zone| tracing::info!(space = ?zone.address.space, "closing, as its map is gone"));
        deleted.map(|zone| zone.id).collect::<Vec<_>>().into_iter().for_each(|zone| self.evacuate(zone));
        for client in self.sessions.greeted() {
            let resident = self.name_of(client).and_then(|name| self.ledger.residents.get(name));
            match resident.filter(|it| it.client() == Some(client) && restaged.contains(&it.zone)) {
                Some(resident) => self.begin_new_stay(client, &resident.ticket.name.clone()),
                None => self.welcome(client, false),
            }
        }
        self.open_first_zone();
    }

    /// The part of a reload that a replay repeats. Gives the zones whose maps have changed.
    pub(super) fn swap_content(&mut self, content: Content) -> Vec<ZoneId> {
        self.flush_inputs();
        self.log(|| Entry::Reload(content.game.clone()));
        let (game, mut restaged) = (&content.game, Vec::new());
        for zone in self.zones.iter_mut() {
            zone.space.reload(game);
            let Stage { game: earlier, space_index, .. } = zone.space.world().resource();
            let is_changed = |&index: &usize| !game.spaces[index].is_same(&earlier.spaces[*space_index]);
            if let Some(index) = game.space_index(&zone.address.space).filter(is_changed) {
                zone.restage(self.loader.builder().terrains.stage(game, index));
                restaged.push(zone.id);
            }
        }
        self.content = content;
        restaged
    }

    /// Starts a zone whose tick has panicked afresh, with its characters where they were; or shuts it, if that repeats.
    pub(super) fn restart(&mut self, zone: ZoneId) {
        let (address, now) = (self.zones[zone].address.clone(), self.now);
        self.failures.0.retain(|_, times| {
            times.retain(|&at| at + FAILURE_WINDOW > now);
            !times.is_empty()
        });
        self.failures.0.entry(address.clone()).or_default().push(now);
        self.evacuate(zone);
        if self.is_shut(&address) {
            tracing::error!(space = ?address.space, instance = address.instance, "a space keeps failing, and is closed");
        } else {
            tracing::error!(space = ?address.space, instance = address.instance, "a space has failed, and is restarted");
            self.need_zone(&address);
        }
    }

    pub(super) fn is_shut(&self, address: &Address) -> bool {
        let is_shut =
            |times: &Vec<Duration>| times.len() >= FAILURES_MAX && times[times.len() - 1] + FAILURE_WINDOW > self.now;
        self.failures.0.get(address).is_some_and(is_shut)
    }

    /// What has lately gone wrong in a game's systems, if anything has.
    pub(crate) fn fault(&self) -> Option<String> {
        let panicked = self.failures.0.keys().next().map(|it| format!("a system has panicked in `{}`", it.space));
        panicked.or_else(|| self.spaces().find_map(|space| space.failed_orders().first().cloned()))
    }

    /// The spaces that are shut, for the console.
    pub(crate) fn shut_spaces(&self) -> impl Iterator<Item = &str> {
        self.failures.0.keys().filter(|address| self.is_shut(address)).map(|address| &*address.space)
    }

    /// Closes a zone, and has those in it join again.
    fn evacuate(&mut self, zone: ZoneId) {
        let inside = self.ledger.residents.iter().filter(|(_, resident)| resident.zone == zone);
        for name in inside.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            // A failed world may be past reading, and then the last save has to do.
            let stored = panic::catch_unwind(AssertUnwindSafe(|| self.stored(&name))).ok().flatten();
            self.lift(&name, stored);
        }
        self.close_zone(zone);
    }
}
