//! Opening zones, closing the empty ones, and starting one afresh after a panic.

use tickwright_sim::Tick;

use super::{calls, departure, messages, routing, transactions};
use crate::{
    address::{Address, ZoneId},
    directory::InstanceChange,
    faults::FaultKind,
    realm::InstanceClosed,
    server::Server,
};

const EMPTY_MS_MAX: u32 = 60_000;
/// These spread a rush over several ticks.
const OPENINGS_PER_TICK_MAX: usize = 32;
const CLOSINGS_MAX: usize = 64;
/// A realm that panics in every tick is made again only this often.
const REALM_RESTART_INTERVAL_TICKS: Tick = 10;

/// The first space stays open, so that no login has to wait for it.
fn first_address(server: &Server) -> Option<Address> {
    let game = &server.content.game;
    let space = game.space(&game.settings.first_space).filter(|space| !space.is_instanced)?;
    Some(Address::new(&space.name, None)).filter(|address| !server.zones.failures.is_shut(address, server.now))
}

pub(crate) fn open_first_zone(server: &mut Server) {
    if let Some(address) = first_address(server) {
        routing::need_zone(server, &address);
    }
}

pub(crate) fn open_loaded_zones(server: &mut Server) {
    for _ in 0..OPENINGS_PER_TICK_MAX {
        match server.zones.open_next(&mut server.seeds) {
            Some((address, Ok(zone))) => deliver_held_messages(server, zone, address),
            Some((address, Err(panic))) => retry(server, &address, &panic),
            None => return,
        }
    }
}

fn deliver_held_messages(server: &mut Server, zone: ZoneId, address: Address) {
    let Some(held) = server.directory.instances().opened().get(&address).map(|it| it.held.clone()) else { return };
    held.into_iter().for_each(|message| messages::deliver(server, zone, message));
    server.directory.change_instance(InstanceChange::ClearHeld(address));
}

/// For the realm's instances that found no room, or were still loading at a crash or a reload.
pub(crate) fn open_waiting_instances(server: &mut Server) {
    let opened = server.directory.instances().opened().keys();
    for address in opened.filter(|address| !server.zones.is_open_or_opening(address)).cloned().collect::<Vec<_>>() {
        match routing::check_enterable(server, &address) {
            Ok(()) => _ = routing::need_zone(server, &address),
            Err(_) => forget_instance(server, address),
        }
    }
}

pub(crate) fn close_empty_zones(server: &mut Server) {
    let (tick, first) = (server.last_tick(), first_address(server));
    let mut empty = Vec::new();
    for zone in server.zones.iter_mut() {
        if !zone.plays.is_empty() {
            zone.needed_at = tick;
            continue;
        }
        let is_stale = zone.needed_at + zone.space.clock().ticks_in(EMPTY_MS_MAX) <= tick;
        if !is_stale && !server.directory.instances().is_over(&zone.address) {
            continue;
        }
        let has_characters = server.directory.players().names_in(zone.id).next().is_some();
        if has_characters || first.as_ref() == Some(&zone.address) || zone.panic.is_some() || zone.space.awaits_store()
        {
            zone.needed_at = tick;
        } else if empty.len() < CLOSINGS_MAX {
            empty.push((zone.id, zone.address.clone()));
        }
    }
    for (zone, address) in empty {
        server.zones.close(zone);
        forget_instance(server, address);
    }
}

/// For an instance that has closed, and is not to open again.
pub(super) fn forget_instance(server: &mut Server, address: Address) {
    let instances = server.directory.instances();
    let is_the_realms = instances.opened().contains_key(&address);
    if is_the_realms || instances.owner(&address).is_some() {
        server.directory.change_instance(InstanceChange::Forget(address.clone()));
    }
    if is_the_realms {
        messages::tell_realm(server, &InstanceClosed { address });
    }
}

/// Closes every zone that has panicked, and opens it again. Its characters join again as they were last saved.
pub(super) fn restart_failed(server: &mut Server) {
    restart_realm_if_failed(server);
    let failed = server.zones.active().filter_map(|zone| Some((zone.id, zone.panic.clone()?, zone.address.clone())));
    for (zone, panic, address) in failed.collect::<Vec<_>>() {
        withhold_goods_that_panicked(server, zone);
        evacuate(server, zone);
        retry(server, &address, &panic);
    }
}

/// Otherwise they would be delivered again after each restart, until the space is shut.
fn withhold_goods_that_panicked(server: &mut Server, zone: ZoneId) {
    let Some((unit, goods)) = server.zones[zone].space.goods_in_handler() else { return };
    let Some(name) = server.directory.players().of_unit(zone, *unit).map(|player| player.name()) else { return };
    let message = format_args!("the goods `{}` stay unread with `{name}`, since their handler panicked", goods.kind);
    server.faults.note(FaultKind::Undeliverable, &goods.kind, message, server.now);
    server.storage.withheld_goods.entry(name.into()).or_default().push(goods.clone());
}

/// The realm is never shut, since chat and parties need it.
fn restart_realm_if_failed(server: &mut Server) {
    let realm = &server.zones[ZoneId::REALM];
    let Some(panic) = &realm.panic else { return };
    let message = format_args!("a system has panicked in the realm, which is restarted: {panic}");
    server.faults.note(FaultKind::Panic, "", message, server.now);
    if server.last_tick() >= realm.needed_at + REALM_RESTART_INTERVAL_TICKS {
        calls::fail_all_to(server, ZoneId::REALM);
        transactions::adopt(server, ZoneId::REALM);
        server.zones.open_realm(server.seeds.draw());
    }
}

/// Counts a panic against an address, and opens it again unless that was one too many.
fn retry(server: &mut Server, address: &Address, panic: &str) {
    let (Address { space, instance }, now) = (address, server.now);
    server.zones.failures.count(address, now);
    server.faults.note(FaultKind::Panic, space, format_args!("a system has panicked in `{space}`: {panic}"), now);
    if server.zones.failures.is_shut(address, now) {
        tracing::error!(?space, instance, "a space keeps failing, and is closed");
    } else {
        tracing::error!(?space, instance, "a space has failed, and is restarted");
        routing::need_zone(server, address);
    }
}

/// Closes a zone, and has those in it join again.
pub(super) fn evacuate(server: &mut Server, zone: ZoneId) {
    for name in server.directory.players().names_in(zone).cloned().collect::<Vec<_>>() {
        departure::rejoin(server, &name);
    }
    calls::fail_all_to(server, zone);
    transactions::adopt(server, zone);
    server.zones.close(zone);
}
