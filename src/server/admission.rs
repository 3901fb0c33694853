//! Joining and leaving: from a connection to a unit in the world, and back.

use std::time::Duration;

use tickwright_net::{
    ClientId, Outbox, Ticket,
    wire::{Control, PROTOCOL_VERSION, ServerControl, SpaceId, Welcome},
};
use tickwright_sim::{Command, CommandError, NewUnit, UnitId};

use super::{
    Server,
    session::{self, Phase, Play, Session},
};

const GREETING_TIME_MAX: Duration = Duration::from_secs(10);
const LOADING_TIME_MAX: Duration = Duration::from_secs(150);
/// A farewell is repeated in every tick for this long, so that loss does not hide the reason.
const FAREWELL_TIME: Duration = Duration::from_secs(1);
/// At shutdown there are no more ticks, so it goes this many times at once.
const LAST_FAREWELL_COPIES: usize = 3;
/// Spreads a rush of logins, so that those already playing see no slow tick. The others ask again.
const JOINS_PER_TICK_MAX: usize = 64;

impl Server {
    /// Adds, for every client, the reason why the server is about to hang up.
    pub fn bid_farewell(&self, reason: &str, outbox: &mut Outbox) {
        let farewell = ServerControl::Farewell { reason: reason.into() };
        for _ in 0..LAST_FAREWELL_COPIES {
            for session in self.sessions.iter().flatten() {
                outbox.push(session.client, |payload| farewell.write(payload));
            }
        }
    }

    pub(super) fn connect(&mut self, client: ClientId, ticket: Box<Ticket>, now: Duration) {
        if self.sessions.len() <= client.index() {
            self.sessions.resize_with(client.index() + 1, || None);
        }
        let phase = Phase::Greeting { deadline: now + GREETING_TIME_MAX };
        self.sessions[client.index()] = Some(Session { client, ticket, phase });
    }

    pub(super) fn greet(&mut self, client: ClientId, protocol: u32, now: Duration) {
        let Some(session) = session::find(&mut self.sessions, client) else { return };
        let game = &self.content.game;
        match &mut session.phase {
            Phase::Greeting { .. } if protocol != PROTOCOL_VERSION => {
                let outdated = if protocol < PROTOCOL_VERSION { "client" } else { "server" };
                let reason = format!(
                    "this client speaks protocol {protocol} and the server speaks {PROTOCOL_VERSION}: update the {outdated}"
                );
                self.dismiss(client, reason, now);
            }
            Phase::Greeting { .. } => {
                let space = session.ticket.space.as_ref().unwrap_or(&game.settings.first_space);
                let Some(zone) = game.space_index(space) else {
                    let reason = format!("the game has no space `{space}`");
                    return self.dismiss(client, reason, now);
                };
                session.phase = Phase::Loading { deadline: now + LOADING_TIME_MAX, zone, is_welcome_owed: true };
            }
            Phase::Loading { is_welcome_owed, .. } => *is_welcome_owed = true,
            Phase::Playing(_) | Phase::Dismissed { .. } => {}
        }
    }

    /// Gives a session that has loaded its unit.
    pub(super) fn admit(&mut self, client: ClientId, now: Duration) {
        let Some(&mut Session { ref ticket, phase: Phase::Loading { zone, .. }, .. }) =
            session::find(&mut self.sessions, client)
        else {
            return;
        };
        if self.joins_this_tick == JOINS_PER_TICK_MAX {
            return;
        }
        self.joins_this_tick += 1;
        let ticket = Ticket::clone(ticket);
        match self.take_over(&ticket, zone, now).map_or_else(|| self.spawn(&ticket, zone), Ok) {
            Ok(unit) => {
                let space = &mut self.zones[zone].space;
                let play = space.apply(&Command::Possess(unit)).ok().and_then(|_| Play::new(zone, space, unit));
                self.set_phase(client, Phase::Playing(play.expect("the unit was just found or made")));
                tracing::debug!(name = ?ticket.name, "joined");
                self.characters.insert(ticket.name, client);
            }
            Err(error) => {
                tracing::warn!(name = ?ticket.name, "a player cannot join: {error}");
                self.dismiss(client, error.to_string(), now);
            }
        }
    }

    /// Ends any other session of the character. Its unit passes to the new one, if the tickets ask for the same.
    fn take_over(&mut self, ticket: &Ticket, zone: usize, now: Duration) -> Option<UnitId> {
        const REASON: &str = "this character has logged in somewhere else";
        let rival = *self.characters.get(&ticket.name)?;
        let is_same = *session::find(&mut self.sessions, rival)?.ticket == *ticket;
        let play = self.set_phase(rival, Phase::Dismissed { deadline: now + FAREWELL_TIME, reason: REASON.into() })?;
        if is_same && self.zones[zone].space.entity(play.unit).is_ok() {
            return Some(play.unit);
        }
        self.remove_unit(&play);
        None
    }

    fn spawn(&mut self, ticket: &Ticket, zone: usize) -> Result<UnitId, CommandError> {
        let kind = ticket.unit.as_ref().unwrap_or(&self.content.game.settings.player_unit).clone();
        let (name, team, loadout) = (Some(ticket.name.clone()), ticket.team.clone(), ticket.loadout.clone());
        let near_cm = self.entrances_cm.get(&ticket.name).copied();
        let spawn = NewUnit { kind, name, team, loadout, near_cm, ..NewUnit::default() };
        self.zones[zone].space.apply(&Command::Spawn(Box::new(spawn)))
    }

    pub(super) fn dismiss(&mut self, client: ClientId, reason: String, now: Duration) {
        tracing::debug!(?client, reason, "dismissed");
        let play = self.set_phase(client, Phase::Dismissed { deadline: now + FAREWELL_TIME, reason });
        play.inspect(|play| self.remove_unit(play));
    }

    pub(super) fn disconnect(&mut self, client: ClientId) {
        self.dismiss(client, "it hung up, or timed out".into(), Duration::ZERO);
        self.sessions.get_mut(client.index()).and_then(|session| session.take_if(|it| it.client == client));
    }

    /// Sees to a session that is not playing.
    pub(super) fn attend(&mut self, client: ClientId, now: Duration, outbox: &mut Outbox) {
        let Some(session) = session::find(&mut self.sessions, client) else { return };
        match &mut session.phase {
            Phase::Greeting { deadline } | Phase::Loading { deadline, .. } if now >= *deadline => {
                self.dismiss(client, "joining took too long".into(), now);
            }
            Phase::Loading { zone, is_welcome_owed: is_welcome_owed @ true, .. } => {
                *is_welcome_owed = false;
                let zone = *zone;
                self.welcome(client, zone, outbox);
            }
            Phase::Dismissed { deadline, reason } if now < *deadline => {
                outbox.push(client, |payload| ServerControl::Farewell { reason: reason.clone() }.write(payload));
            }
            Phase::Dismissed { .. } => {
                outbox.hang_ups.push(client);
                self.sessions[client.index()] = None;
            }
            Phase::Greeting { .. } | Phase::Loading { .. } | Phase::Playing(_) => {}
        }
    }

    pub(super) fn welcome(&self, client: ClientId, zone: usize, outbox: &mut Outbox) {
        let (space, tick) = (SpaceId(zone as u32), self.zones[zone].space.clock().tick);
        let welcome = Welcome { space, content: self.content.hash, edition: self.edition, tick };
        outbox.push(client, |payload| ServerControl::Welcome(welcome).write(payload));
    }

    /// Moves a session on. If it was playing, frees the character and returns what it played.
    fn set_phase(&mut self, client: ClientId, phase: Phase) -> Option<Play> {
        let session = session::find(&mut self.sessions, client)?;
        let Phase::Playing(play) = std::mem::replace(&mut session.phase, phase) else { return None };
        self.characters.remove(&session.ticket.name);
        Some(play)
    }

    fn remove_unit(&mut self, play: &Play) {
        // A game's own system may have removed it first.
        let _ = self.zones[play.zone].space.apply(&Command::Remove(play.unit));
    }
}
