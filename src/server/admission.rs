//! Joining and leaving: from a connection to a unit in the world, and back.

use std::time::Duration;

use tickwright_net::{
    ClientId, MAIL_BYTES_MAX, Outbox, Ticket,
    wire::{Control, Notice, PROTOCOL_VERSION, ServerControl, Welcome},
};
use tickwright_sim::{Command, CommandError, NewUnit, UnitId};

use super::{Address, Server, ZoneId, play::Play, session::Phase};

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
            self.sessions.iter().for_each(|session| outbox.push(session.client, |payload| farewell.write(payload)));
        }
    }

    /// Ends a character's session with a reason, and says whether there was one.
    pub fn kick(&mut self, name: &str, reason: &str) -> bool {
        self.characters.get(name).copied().inspect(|&client| self.dismiss(client, reason.into())).is_some()
    }

    pub(super) fn connect(&mut self, client: ClientId, ticket: Ticket) {
        self.sessions.open(client, ticket, self.now + GREETING_TIME_MAX);
    }

    pub(super) fn greet(&mut self, client: ClientId, protocol: u32) {
        let Some(session) = self.sessions.get(client).filter(|it| matches!(it.phase, Phase::Greeting)) else { return };
        if protocol != PROTOCOL_VERSION {
            let outdated = if protocol < PROTOCOL_VERSION { "client" } else { "server" };
            let versions = format!("this client speaks protocol {protocol} and the server speaks {PROTOCOL_VERSION}");
            return self.dismiss(client, format!("{versions}: update the {outdated}"));
        }
        let Ticket { space, instance, .. } = &session.details.ticket;
        let space = space.as_ref().unwrap_or(&self.content.game.settings.first_space);
        let address = Address { space: space.as_str().into(), instance: instance.clone() };
        self.need_zone(&address);
        self.set_phase(client, Phase::Loading(Box::new(address)), LOADING_TIME_MAX);
        self.welcome(client, false);
        if self.pace() != 1.0 {
            self.sessions.notify(client, &Notice::Pace(self.pace()));
        }
    }

    /// Tells a client what to fetch and where it is. If that is on another map than before, a new stay begins.
    pub(super) fn welcome(&mut self, client: ClientId, is_new_stay: bool) {
        let Some(session) = self.sessions.get_mut(client) else { return };
        let Address { space, .. } = match &session.phase {
            Phase::Loading(address) => address,
            &Phase::Playing { zone, .. } => &self.zones[zone].address,
            Phase::Greeting | Phase::Dismissed(_) => return,
        };
        let Some(space_index) = self.content.game.space_index(space) else {
            let reason = format!("the game has no space `{space}`");
            return self.dismiss(client, reason);
        };
        let (details, space) = (&mut session.details, &self.content.game.spaces[space_index]);
        let earlier = details.space.replace(space.clone());
        details.visit.0 += u32::from(earlier.is_some_and(|earlier| is_new_stay || !earlier.is_same(space)));
        let (visit, space_index) = (details.visit, space_index as u32);
        let welcome = Welcome { visit, space_index, content: self.content.hash, tick: self.tick };
        self.sessions.notify(client, &Notice::Welcome(welcome));
    }

    /// Gives a session that has loaded its unit.
    pub(super) fn admit(&mut self, client: ClientId) {
        let Some(session) = self.sessions.get(client).filter(|_| self.joins_this_tick < JOINS_PER_TICK_MAX) else {
            return;
        };
        let (Phase::Loading(address), visit) = (&session.phase, session.details.visit) else { return };
        let (address, ticket) = (address.clone(), session.details.ticket.clone());
        let Some(zone) = self.need_zone(&address) else { return };
        self.joins_this_tick += 1;
        match self.take_over(&ticket, zone).map_or_else(|| self.spawn(&ticket, zone), Ok) {
            Ok(unit) => {
                let play = self.command(zone, &Command::Possess(unit)).ok();
                let play = play.and_then(|unit| Play::new(client, visit, &self.zones[zone].space, unit));
                let slot = self.zones[zone].plays.insert(play.expect("the unit was just found or made"));
                self.set_phase(client, Phase::Playing { zone, slot }, Duration::ZERO);
                tracing::debug!(name = ?ticket.name, "joined");
                self.characters.insert(ticket.name, client);
            }
            Err(error) => {
                tracing::warn!(name = ?ticket.name, "a player cannot join: {error}");
                self.dismiss(client, error.to_string());
            }
        }
    }

    /// Ends any other session of the character. Its unit passes to the new one, if the tickets ask for the same.
    fn take_over(&mut self, ticket: &Ticket, zone: ZoneId) -> Option<UnitId> {
        const REASON: &str = "this character has logged in somewhere else";
        let rival = *self.characters.get(&ticket.name)?;
        let is_same = self.sessions.get(rival)?.details.ticket == *ticket;
        let (rival_zone, unit) = self.set_phase(rival, Phase::Dismissed(REASON.into()), FAREWELL_TIME)?;
        if is_same && rival_zone == zone && self.zones[zone].space.entity(unit).is_ok() {
            return Some(unit);
        }
        drop(self.command(rival_zone, &Command::Remove(unit)));
        None
    }

    fn spawn(&mut self, ticket: &Ticket, zone: ZoneId) -> Result<UnitId, CommandError> {
        let kind = ticket.unit.as_ref().unwrap_or(&self.content.game.settings.player_unit).clone();
        let (name, team, loadout) = (Some(ticket.name.clone()), ticket.team.clone(), ticket.loadout.clone());
        let near_cm = self.entrances_cm.get(&ticket.name).copied();
        let spawn = NewUnit { kind, name, team, loadout, near_cm, ..NewUnit::default() };
        self.command(zone, &Command::Spawn(Box::new(spawn)))
    }

    pub(super) fn dismiss(&mut self, client: ClientId, reason: String) {
        tracing::debug!(?client, reason, "dismissed");
        if let Some((zone, unit)) = self.set_phase(client, Phase::Dismissed(reason), FAREWELL_TIME) {
            // A game's own system may have removed it first.
            drop(self.command(zone, &Command::Remove(unit)));
        }
    }

    pub(super) fn disconnect(&mut self, client: ClientId) {
        self.dismiss(client, "it hung up, or timed out".into());
        self.sessions.close(client);
    }

    /// Sees to a session's deadline and its mail.
    pub(super) fn attend(&mut self, client: ClientId, outbox: &mut Outbox) {
        let Some(session) = self.sessions.get_mut(client) else { return };
        let (is_overdue, mailbox) = (self.now >= session.details.deadline, &mut session.details.mailbox);
        match &session.phase {
            Phase::Dismissed(_) if is_overdue => {
                outbox.hang_ups.push(client);
                self.sessions.close(client);
            }
            Phase::Dismissed(reason) => {
                outbox.push(client, |payload| ServerControl::Farewell { reason: reason.clone() }.write(payload));
            }
            Phase::Greeting | Phase::Loading(_) if is_overdue => self.dismiss(client, "joining took too long".into()),
            _ if mailbox.backlog_bytes() > MAIL_BYTES_MAX => self.dismiss(client, "you fell too far behind".into()),
            phase => {
                if let Some(post) = mailbox.take_post(self.now) {
                    outbox.push(client, |payload| ServerControl::Post(post).write(payload));
                }
                if matches!(phase, Phase::Playing { .. }) && mailbox.is_idle() {
                    return;
                }
            }
        }
        self.sessions.rouse(client);
    }

    /// Moves a session on. If it was playing, frees the character and returns what it played.
    fn set_phase(&mut self, client: ClientId, phase: Phase, time_max: Duration) -> Option<(ZoneId, UnitId)> {
        let session = self.sessions.rouse(client)?;
        session.details.deadline = self.now + time_max;
        let Phase::Playing { zone, slot } = std::mem::replace(&mut session.phase, phase) else { return None };
        self.characters.remove(&session.details.ticket.name);
        Some((zone, self.zones[zone].plays.remove(slot).unit))
    }
}
