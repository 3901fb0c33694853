//! Moving a character to another space. Every move takes this way: a portal's, an order's and a match's.
//!
//! ```text
//! requested -> its destination opens -> captured -> made there, removed here, saved -> the client is welcomed
//!              (it plays on meanwhile)  (all between two ticks, in one page of the journal)
//! ```
//!
//! So no crash can double or lose a character. With the journal lost, its one document names one of the two places.

use glam::IVec2;
use tickwright_sim::{Command, TransferTo};
use tickwright_store::Urgency;

use super::{arrival, membership, messages, phases, routing, saving};
use crate::{
    address::{Address, Place, ZoneId},
    directory::Player,
    faults::FaultKind,
    realm::{TransferFailed, Transferred},
    server::Server,
};

/// Notes where a character is to go, in place of any earlier request.
pub(super) fn request(server: &mut Server, name: &str, to: TransferTo) {
    if let TransferTo::Space { space, .. } = &to
        && server.content.game.space(space).is_none()
    {
        let message = format_args!("a character is sent to `{space}`, but the game has no such space");
        server.faults.note(FaultKind::Undeliverable, space, message, server.now);
    }
    server.directory.update_player(name, |player| player.transfer = Some(to));
}

/// Moves those whose destinations are open.
pub(super) fn advance_all(server: &mut Server) {
    for name in server.directory.players().travellers().cloned().collect::<Vec<_>>() {
        if !arrival::has_time_for_one(server) {
            return;
        }
        if let Err(why) = advance(server, &name) {
            // Nobody may stay in an instance that is closing.
            let must_leave = server.directory.player(&name).is_some_and(|player| {
                player.transfer != Some(TransferTo::Back) && server.directory.instances().is_over(&player.address)
            });
            server.directory.update_player(&name, |player| player.transfer = must_leave.then_some(TransferTo::Back));
            if let Some(client) = server.directory.players().client_of(&name) {
                server.sessions.refuse(client, why.clone());
            }
            messages::tell_realm(server, &TransferFailed { name, why });
        }
    }
}

fn advance(server: &mut Server, name: &str) -> Result<(), String> {
    let player = server.directory.player(name).filter(|it| !it.is_in_doubt() && saving::is_settled(server, it));
    let Some(player @ Player { transfer: Some(to), .. }) = &player.cloned() else { return Ok(()) };
    let address = match to {
        TransferTo::Back => routing::back(server, &player.ticket, player.return_to.as_ref())?,
        TransferTo::Space { space, instance: None } => routing::address_in(server, space, &player.ticket)?,
        TransferTo::Space { space, instance } => Address::new(space, instance.as_deref()),
    };
    routing::check_enterable(server, &address)?;
    let Some(zone) = routing::need_zone(server, &address) else { return Ok(()) };
    let near_cm = routing::position_in(server, zone, player.return_to.as_ref().filter(|_| *to == TransferTo::Back));
    if zone == player.zone {
        server.directory.update_player(name, |player| player.transfer = None);
        let command = near_cm.map_or(Command::SendToStart(player.unit), |at_cm| Command::Teleport(player.unit, at_cm));
        return server.zones.command(zone, &command).map(drop).map_err(|error| error.to_string());
    }
    let way = if *to == TransferTo::Back { Way::Back } else { Way::Order };
    hand_over(server, name, zone, near_cm, way)
}

/// How a character travels, which decides where `send_back` leads afterwards.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Order,
    Portal,
    Back,
}

/// Moves a character to another zone, which is open. If that fails, it stays where it was.
pub(super) fn hand_over(
    server: &mut Server,
    name: &str,
    to: ZoneId,
    near_cm: Option<IVec2>,
    way: Way,
) -> Result<(), String> {
    server.arrival_count += 1;
    let document = saving::capture(server, name).ok_or("your character cannot be saved, and so cannot travel")?;
    let player = server.directory.player(name).expect("it was just captured").clone();
    let mount = server.zones[player.zone].space.mount_of(player.unit);
    let unit = arrival::spawn(server, to, &player.ticket, document.character.clone(), near_cm)
        .and_then(|unit| server.zones.command(to, &Command::Possess(unit)))
        .map_err(|error| error.to_string())?;
    // Without room for its mount, the character arrives on foot, and the mount stays behind.
    let is_mounted = mount.is_some_and(|it| server.zones.command(to, &Command::Remount(unit, Box::new(it))).is_ok());
    let remove = if is_mounted { Command::RemoveWithMount } else { Command::Remove };
    // If this panics, the zone is restarted without the character.
    _ = server.zones.command(player.zone, &remove(player.unit));

    let address = server.zones[to].address.clone();
    let return_to = return_place(&player, document.place(), &address, way);
    server.directory.update_player(name, |player| {
        (player.zone, player.address, player.unit) = (to, address.clone(), unit);
        player.team = player.ticket.team.clone();
        player.return_to = return_to;
        player.transfer.take_if(|_| way != Way::Portal);
    });
    // It stands in for the next capture, should the new zone have failed already.
    saving::remember(server, name, player.lease.tenure, document);
    membership::send_player_info(server, name);
    saving::save(server, name, Urgency::Progress);
    saving::fetch_deliveries(server, name);
    server.storage.requests.is_urgent = true;
    phases::begin_new_visit(server, name);
    messages::tell_realm(server, &Transferred { name: name.into(), from: player.address, to: address });
    Ok(())
}

/// A character that goes from one instance to the next still returns to where it was before the first.
fn return_place(player: &Player, leaving: Option<Place>, to: &Address, way: Way) -> Option<Place> {
    match way {
        _ if to.instance.is_none() => None,
        Way::Back => None,
        Way::Portal => player.return_to.clone(),
        Way::Order => player.return_to.clone().or(leaving),
    }
}
