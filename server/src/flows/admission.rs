//! A session's way in: from its hello to a unit in the world.

use std::sync::Arc;

use tickwright_net::{
    ClientId, Ticket,
    wire::{Notice, PROTOCOL_VERSION},
};
use tickwright_sim::{Character, Command, CommandError};
use tickwright_store::{Identity, Request, Urgency};

use super::{
    arrival, departure, membership, messages,
    phases::{begin_play, end_session, set_phase, welcome},
    routing, saving,
};
use crate::{
    address::{Address, ZoneId},
    directory::{DirectoryChange, Lease, Player, Presence},
    realm::{Connected, LoggedIn},
    server::Server,
    sessions::Phase,
    storage::{Claim, Claimed, Document},
};

/// Where a session's character is to come from.
enum Source {
    InWorld,
    Store(Claimed),
}

struct Rejection {
    reason: String,
    is_temporary: bool,
}

impl From<String> for Rejection {
    fn from(reason: String) -> Self {
        Self { reason, is_temporary: false }
    }
}

pub(super) fn greet(server: &mut Server, client: ClientId, protocol: u32) {
    if !server.sessions.get(client).is_some_and(|session| matches!(session.phase, Phase::Greeting)) {
        return;
    }
    if protocol != PROTOCOL_VERSION {
        let outdated = if protocol < PROTOCOL_VERSION { "client" } else { "server" };
        let versions = format!("this client speaks protocol {protocol} and the server speaks {PROTOCOL_VERSION}");
        return departure::dismiss(server, client, format!("{versions}: update the {outdated}"));
    }
    set_phase(server, client, Phase::Claiming);
    if server.pace() != 1.0 {
        server.sessions.notify(client, &Notice::Pace(server.pace()));
    }
}

/// Moves a joining session on: finds its character, or keeps the claim on it while the client loads.
pub(super) fn advance(server: &mut Server, client: ClientId) {
    let Some(session) = server.sessions.get(client) else { return };
    let name = &session.details.ticket.name;
    match session.phase {
        Phase::Claiming => _ = find_character(server, client),
        Phase::Loading(_) if server.directory.player(name).is_none() => _ = claim(server, &name.clone()),
        _ => {}
    }
}

/// Gives a session that has loaded its unit. If that has to wait, the client's next packet asks again.
pub(super) fn admit(server: &mut Server, client: ClientId) {
    if !arrival::has_time_for_one(server) {
        return;
    }
    let Some((source, address)) = find_character(server, client) else { return };
    let Some(zone) = routing::need_zone(server, &address) else { return };
    let Some(details) = server.sessions.get_mut(client).map(|session| &mut session.details) else { return };
    let ticket = details.ticket.clone();
    if server.is_overloaded && ticket.resumes.is_none() {
        if !std::mem::replace(&mut details.was_held_back, true) {
            server.sessions.notify(client, &Notice::Waiting("the server is busy, and will let you in shortly".into()));
        }
        return;
    }
    server.arrival_count += 1;
    let admitted = match source {
        Source::InWorld => take_over(server, client, &ticket),
        Source::Store(claimed) => log_in(server, client, &ticket, claimed, zone),
    };
    if let Err(error) = admitted {
        tracing::warn!(name = ?ticket.name, "a player cannot join: {error}");
        departure::dismiss(server, client, error.to_string());
    }
}

/// Gives a joining session's character and where it is to play, once the client has been told of that place.
fn find_character(server: &mut Server, client: ClientId) -> Option<(Source, Address)> {
    let ticket = server.sessions.get(client)?.details.ticket.clone();
    let (source, address) = match locate(server, &ticket) {
        Ok(found) => found?,
        Err(Rejection { reason, is_temporary }) => {
            end_session(server, client, reason, is_temporary);
            return None;
        }
    };
    routing::need_zone(server, &address);
    let session = server.sessions.get_mut(client)?;
    if matches!(&session.phase, Phase::Loading(known) if **known == address) {
        return Some((source, address));
    }
    let has_played = session.details.has_played;
    session.phase = Phase::Loading(Box::new(address));
    welcome(server, client, has_played);
    None
}

/// Gives nothing while the store has yet to answer.
fn locate(server: &mut Server, ticket: &Ticket) -> Result<Option<(Source, Address)>, Rejection> {
    let superseded = || "this character has logged in since, or has been away too long".to_owned().into();
    if let Some(player) = server.directory.player(&ticket.name) {
        if player.is_in_doubt() {
            return Ok(None);
        }
        if ticket.resumes.is_some_and(|login| login != player.lease.login) {
            return Err(superseded());
        }
        let mut address = player.address.clone();
        if !player.is_continued_by(ticket)
            && let Some(document) = saving::capture(server, &ticket.name)
        {
            address = routing::for_login(server, ticket, &document)?;
        }
        return Ok(Some((Source::InWorld, address)));
    }
    let claimed = match claim(server, &ticket.name) {
        Claim::Asked => return Ok(None),
        Claim::Held(claimed) => claimed.clone(),
        &Claim::Refused { ref reason, is_temporary } => {
            let rejection = Rejection { reason: reason.clone(), is_temporary };
            server.storage.claims.end(&ticket.name);
            return Err(rejection);
        }
    };
    let document = &claimed.document;
    let is_resumable = document.space.is_none()
        || (document.login == ticket.resumes && server.now.as_secs() < document.resumable_until_s);
    if ticket.resumes.is_some() && !is_resumable {
        return Err(superseded());
    }
    let address = routing::for_login(server, ticket, document)?;
    Ok(Some((Source::Store(claimed), address)))
}

/// The claim on a character that is not in the world. If there is none, it asks the store.
fn claim<'a>(server: &'a mut Server, name: &str) -> &'a Claim {
    let storage = &mut server.storage;
    storage.claims.want(name, server.now, || {
        let identity = Identity { character: server.seeds.draw_id(), account: server.seeds.draw_id() };
        if storage.requests.has_store {
            storage.requests.push(Request::Claim { name: name.into(), new_identity: identity });
            Claim::Asked
        } else {
            Claim::Held(Claimed { tenure: 0, identity, document: Arc::new(Document::new(Character::default())) })
        }
    })
}

/// Gives a client a character that is in the world already, in place of any other client.
fn take_over(server: &mut Server, client: ClientId, ticket: &Ticket) -> Result<(), CommandError> {
    let name = &ticket.name;
    let player = server.directory.player(name).expect("it was just found").clone();
    if let Some(rival) = player.client() {
        end_session(server, rival, "this character has logged in somewhere else".into(), false);
    }
    if player.is_continued_by(ticket) && server.zones[player.zone].space.entity(player.unit).is_ok() {
        return connect(server, client, ticket, player);
    }
    server.directory.update_player(name, |player| player.set_presence(Presence::Disconnected { leaves_at: 0 }));
    departure::rejoin(server, name);
    admit(server, client);
    Ok(())
}

fn log_in(
    server: &mut Server,
    client: ClientId,
    ticket: &Ticket,
    Claimed { tenure, identity, document }: Claimed,
    zone: ZoneId,
) -> Result<(), CommandError> {
    let (name, last_place) = (&ticket.name, document.place());
    let near_cm = routing::position_in(server, zone, last_place.as_ref())
        .or_else(|| routing::position_in(server, zone, document.return_to.as_ref()))
        .or(server.entrances_cm.get(name).copied());
    let unit = arrival::spawn(server, zone, ticket, document.character_at(server.now), near_cm)?;
    server.storage.claims.end(name);
    messages::tell_realm(server, &LoggedIn { name: name.clone() });
    let address = server.zones[zone].address.clone();
    let is_where_it_was = last_place.is_some_and(|place| place.address() == address);
    let player = Player {
        ticket: ticket.clone(),
        identity,
        lease: Lease { tenure, login: 0 },
        zone,
        address,
        unit,
        team: ticket.team.clone(),
        transfer: None,
        return_to: document.return_to.clone().filter(|_| is_where_it_was),
        is_connected: false,
        presence: Presence::default(),
    };
    connect(server, client, ticket, player)?;
    membership::send_player_info(server, name);
    saving::fetch_deliveries(server, name);
    Ok(())
}

/// Begins a login of a character whose unit is there.
fn connect(server: &mut Server, client: ClientId, ticket: &Ticket, mut player: Player) -> Result<(), CommandError> {
    let (name, zone, unit) = (&ticket.name, player.zone, player.unit);
    player.ticket = Ticket { resumes: None, ..ticket.clone() };
    player.lease.login = ticket.resumes.unwrap_or_else(|| server.seeds.draw());
    player.set_presence(Presence::Connected(client));
    let pass = server.passes.issue(&player.ticket, player.lease.login, &server.content.game.tables);
    server.directory.change(DirectoryChange::PutPlayer(Box::new(player)));
    server.zones.command(zone, &Command::Possess(unit))?;
    begin_play(server, client, name);
    if let Some(pass) = pass {
        server.sessions.send(client, pass);
    }
    messages::tell_realm(server, &Connected { name: name.clone(), is_resumed: ticket.resumes.is_some() });
    saving::save(server, name, Urgency::Routine);
    tracing::debug!(?name, "joined");
    Ok(())
}
