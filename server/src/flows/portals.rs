//! Taking characters through the portals that their spaces have found them in.

use glam::IVec2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tickwright_data::{Bounds, Portal};
use tickwright_sim::{Command, Stage};

use super::{
    arrival, routing, saving,
    transfer::{self, Way},
};
use crate::{address::ZoneId, directory::Player, server::Server};

/// Opens the space behind a portal, and takes the character there if it is inside. Its space tells of it every tick.
pub(super) fn approach(server: &mut Server, name: &str, portal_index: usize, is_inside: bool) {
    let player = server.directory.player(name).filter(|player| saving::is_settled(server, player));
    let Some((client, player)) = player.and_then(|player| Some((player.client()?, player.clone()))) else { return };
    let terrain = server.zones[player.zone].space.world().resource::<Stage>().terrain.clone();
    let portal = &terrain.map().portals[portal_index];
    let is_local = *portal.to == *player.address.space;
    let address =
        if is_local { Ok(player.address.clone()) } else { routing::address_in(server, &portal.to, &player.ticket) };
    let crossed = match address.map(|address| routing::need_zone(server, &address)) {
        _ if !is_inside => return,
        Ok(Some(to)) if is_local || arrival::has_time_for_one(server) => cross(server, &player, portal, to),
        Ok(_) => return,
        Err(why) => Err(why),
    };
    if let Err(why) = crossed {
        server.sessions.refuse(client, why);
        _ = server.zones.command(player.zone, &Command::UsePortal(player.unit, None));
    }
}

fn cross(server: &mut Server, player: &Player, portal: &Portal, to: ZoneId) -> Result<(), String> {
    let mut random = Pcg64Mcg::seed_from_u64(server.seeds.draw());
    let map = server.zones[to].space.world().resource::<Stage>().terrain.map();
    let start = || map.starts.first().filter(|_| to == player.zone).map(|start| start.bounds);
    let within =
        |Bounds { min_cm, max_cm }| IVec2::from([0, 1].map(|axis| random.random_range(min_cm[axis]..=max_cm[axis])));
    let near_cm = portal.destination(map).or_else(start).map(within);
    if to != player.zone {
        return transfer::hand_over(server, player.name(), to, near_cm, Way::Portal);
    }
    let command = Command::UsePortal(player.unit, Some(near_cm.ok_or("this portal leads nowhere")?));
    server.zones.command(to, &command).map(drop).map_err(|error| error.to_string())
}
