//! Swapping in edited tables and maps.

use tickwright_net::Content;

use super::{lifecycle, phases};
use crate::{address::ZoneId, server::Server};

pub(crate) fn reload(server: &mut Server, content: Content) {
    let restaged = swap_content(server, content);
    server.zones.failures = Default::default();
    server.faults = Default::default();
    server.storage.withheld_goods.clear();
    let deleted = server.zones.iter().filter(|zone| server.content.game.space(&zone.address.space).is_none());
    for (zone, address) in deleted.map(|zone| (zone.id, zone.address.clone())).collect::<Vec<_>>() {
        tracing::info!(space = ?address.space, "closing, as its map is gone");
        lifecycle::evacuate(server, zone);
        lifecycle::forget_instance(server, address);
    }
    for client in server.sessions.greeted() {
        let player = server.name_of(client).and_then(|name| server.directory.player(name));
        let on_new_map = player.filter(|player| player.client() == Some(client) && restaged.contains(&player.zone));
        match on_new_map.map(|player| player.name().to_owned()) {
            Some(name) => phases::begin_new_visit(server, &name),
            None => phases::welcome(server, client, false),
        }
    }
    lifecycle::open_first_zone(server);
}

/// The part of a reload that a replay repeats. Gives the zones whose maps have changed.
pub(crate) fn swap_content(server: &mut Server, content: Content) -> Vec<ZoneId> {
    let restaged = server.zones.reload(content.game.clone());
    server.zones.free(std::mem::replace(&mut server.content, content));
    restaged
}
