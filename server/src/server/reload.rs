//! Swapping in edited tables and maps.

use tickwright_net::Content;

use super::{Failures, Faults, Server, ZoneId};
use crate::journal::Entry;

impl Server {
    /// Swaps in the content of a game that `Game::reload` made from the present one, and has clients fetch it.
    pub fn reload(&mut self, content: Content) {
        let restaged = self.swap_content(content);
        self.failures = Failures::default();
        self.faults = Faults::default();
        let deleted = self.zones.iter().filter(|zone| self.content.game.space(&zone.address.space).is_none());
        for (zone, address) in deleted.map(|zone| (zone.id, zone.address.clone())).collect::<Vec<_>>() {
            tracing::info!(space = ?address.space, "closing, as its map is gone");
            self.evacuate(zone);
            self.forget_instance(address);
        }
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
        let (game, terrains) = (&content.game, &self.loader.builder().terrains);
        let mut restaged = Vec::new();
        for zone in self.zones.iter_mut() {
            zone.contain(|zone| match game.space_index(&zone.address.space) {
                Some(index) => restaged.extend(zone.restage(terrains.stage(game, index)).then_some(zone.id)),
                None => zone.space.reload(game),
            });
        }
        let outdated = std::mem::replace(&mut self.content, content);
        self.loader.free(Box::new(outdated));
        restaged
    }
}
