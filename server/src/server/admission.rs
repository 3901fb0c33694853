//! A session's way in and out: from a connection to a unit in the world, and back.

use std::{sync::Arc, time::Duration};

use tickwright_net::{
    ClientId, MAIL_BYTES_MAX, Outbox, Ticket,
    wire::{Control, Notice, PROTOCOL_VERSION, ServerControl, Welcome},
};
use tickwright_sim::{Command, CommandError};
use tickwright_store::Urgency;

use super::{
    Address, Change, Server, ZoneId,
    custody::Claim,
    ledger::{Custody, Presence, Resident},
    play::Play,
    session::Phase,
    stored::Stored,
};

const GREETING_TIME_MAX: Duration = Duration::from_secs(10);
const LOADING_TIME_MAX: Duration = Duration::from_secs(150);
/// A farewell is repeated in every tick for this long, so that loss does not hide the reason.
const FAREWELL_TIME: Duration = Duration::from_secs(1);
/// At shutdown there are no more ticks, so it goes this many times at once.
const LAST_FAREWELL_COPIES: usize = 3;
/// Spreads a rush of logins or crossings, so that those already playing see no slow tick. The others ask again.
pub(super) const JOINS_PER_TICK_MAX: usize = 64;

/// Where a session's character is, or is to come from.
enum Whence {
    InWorld(Box<Resident>),
    Stored { tenure: u64, stored: Arc<Stored> },
}

impl Server {
    /// Saves every character, and tells every client why the server is about to hang up. They will try to come back.
    pub fn shut_down(&mut self, reason: &str, outbox: &mut Outbox) {
        let farewell = ServerControl::Interrupted { reason: reason.into() };
        for _ in 0..LAST_FAREWELL_COPIES {
            self.sessions.iter().for_each(|session| outbox.push(session.client, |payload| farewell.write(payload)));
        }
        self.ledger
            .residents
            .keys()
            .cloned()
            .collect::<Vec<_>>()
            .iter()
            .for_each(|name| self.save(name, Urgency::Leaving));
    }

    pub(super) fn connect(&mut self, client: ClientId, ticket: Ticket) {
        self.sessions.open(client, ticket, self.now + GREETING_TIME_MAX);
    }

    pub(super) fn greet(&mut self, client: ClientId, protocol: u32) {
        if !self.sessions.get(client).is_some_and(|session| matches!(session.phase, Phase::Greeting)) {
            return;
        }
        if protocol != PROTOCOL_VERSION {
            let outdated = if protocol < PROTOCOL_VERSION { "client" } else { "server" };
            let versions = format!("this client speaks protocol {protocol} and the server speaks {PROTOCOL_VERSION}");
            return self.dismiss(client, format!("{versions}: update the {outdated}"));
        }
        self.set_phase(client, Phase::Claiming);
        if self.pace() != 1.0 {
            self.sessions.notify(client, &Notice::Pace(self.pace()));
        }
    }

    /// Finds a joining session's character, and sees that the client knows where that is to play.
    fn find_character(&mut self, client: ClientId) -> Option<(Whence, Address)> {
        let ticket = self.sessions.get(client)?.details.ticket.clone();
        let (whence, address) = match self.trace_character(&ticket) {
            Ok(found) => found?,
            Err((reason, may_pass)) => {
                self.end_session(client, reason, may_pass);
                return None;
            }
        };
        self.need_zone(&address);
        let session = self.sessions.get_mut(client)?;
        if matches!(&session.phase, Phase::Loading(known) if **known == address) {
            return Some((whence, address));
        }
        let was_playing = session.details.has_played;
        session.phase = Phase::Loading(Box::new(address));
        self.welcome(client, was_playing);
        None
    }

    /// Gives nothing while the store has yet to answer. A refusal says whether its cause may pass.
    fn trace_character(&mut self, ticket: &Ticket) -> Result<Option<(Whence, Address)>, (String, bool)> {
        let superseded = || ("this character has logged in since, or has been away too long".to_owned(), false);
        let (tenure, stored) = match self.ledger.residents.get(&ticket.name).cloned() {
            Some(resident) if resident.presence == Presence::InDoubt => return Ok(None),
            Some(resident) if ticket.resumes.is_some_and(|login| login != resident.custody.login) => {
                return Err(superseded());
            }
            Some(resident) => {
                let address = match (!resident.is_continued_by(ticket)).then(|| self.stored(&ticket.name)).flatten() {
                    Some(stored) => self.destination(ticket, &stored).map_err(|reason| (reason, false))?,
                    None => self.zones[resident.zone].address.clone(),
                };
                return Ok(Some((Whence::InWorld(Box::new(resident)), address)));
            }
            None => match self.claim(&ticket.name) {
                Claim::Asked => return Ok(None),
                Claim::Held { tenure, stored } => (*tenure, stored.clone()),
                Claim::Refused { reason, may_pass } => {
                    let refusal = (reason.clone(), *may_pass);
                    self.end_claim(&ticket.name);
                    return Err(refusal);
                }
            },
        };
        let is_resumable =
            stored.space.is_none() || stored.login == ticket.resumes && self.now.as_secs() < stored.resumable_until_s;
        if ticket.resumes.is_some() && !is_resumable {
            return Err(superseded());
        }
        let address = self.destination(ticket, &stored).map_err(|reason| (reason, false))?;
        Ok(Some((Whence::Stored { tenure, stored }, address)))
    }

    /// Tells a client what to fetch and where it is. If that is on another map than before, a new stay begins.
    pub(super) fn welcome(&mut self, client: ClientId, is_new_stay: bool) {
        let Some(session) = self.sessions.get_mut(client) else { return };
        let Address { space, .. } = match &session.phase {
            Phase::Loading(address) => address,
            &Phase::Playing { zone, .. } => &self.zones[zone].address,
            Phase::Greeting | Phase::Claiming | Phase::Dismissed(_) => return,
        };
        let Some(space_index) = self.content.game.space_index(space) else {
            return self.set_phase(client, Phase::Claiming);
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
        if self.joins_this_tick >= JOINS_PER_TICK_MAX {
            return;
        }
        let Some((whence, address)) = self.find_character(client) else { return };
        let Some(zone) = self.need_zone(&address) else { return };
        let Some(details) = self.sessions.get_mut(client).map(|session| &mut session.details) else { return };
        let ticket = details.ticket.clone();
        if self.is_overloaded && ticket.resumes.is_none() {
            if !std::mem::replace(&mut details.was_held_back, true) {
                self.sessions
                    .notify(client, &Notice::Waiting("the server is busy, and will let you in shortly".into()));
            }
            return;
        }
        self.joins_this_tick += 1;
        if let Err(error) = self.settle_in(client, ticket.clone(), whence, zone) {
            tracing::warn!(name = ?ticket.name, "a player cannot join: {error}");
            self.dismiss(client, error.to_string());
        }
    }

    fn settle_in(
        &mut self,
        client: ClientId,
        mut ticket: Ticket,
        whence: Whence,
        zone: ZoneId,
    ) -> Result<(), CommandError> {
        let name = ticket.name.clone();
        let (tenure, unit) = match whence {
            Whence::InWorld(resident) => {
                const REASON: &str = "this character has logged in somewhere else";
                resident.client().inspect(|&rival| self.end_session(rival, REASON.into(), false));
                self.ledger.residents.get_mut(&name).expect("it was just found").presence =
                    Presence::Dropped { leaves_at: 0 };
                if !resident.is_continued_by(&ticket) || self.zones[resident.zone].space.entity(resident.unit).is_err()
                {
                    self.lift(&name);
                    self.admit(client);
                    return Ok(());
                }
                (resident.custody.tenure, resident.unit)
            }
            Whence::Stored { tenure, stored } => {
                let is_back = self.is_where_saved(zone, &stored);
                let near_cm = stored.character.at_cm.filter(|_| is_back).or(self.entrances_cm.get(&name).copied());
                // Its old place may have no room near it any more.
                let mut spawn = |near_cm| self.spawn_character(zone, &ticket, stored.character_at(self.now), near_cm);
                let unit = spawn(near_cm).or_else(|error| near_cm.map_or(Err(error), |_| spawn(None)))?;
                self.end_claim(&name);
                (tenure, unit)
            }
        };
        let resumed = ticket.resumes.take();
        let custody = Custody { tenure, login: resumed.unwrap_or_else(|| self.seeds.draw()) };
        let pass = self.passes.issue(&ticket, custody.login, &self.content.game.tables);
        self.change(Change::Reside(Box::new(Resident {
            ticket,
            custody,
            zone,
            unit,
            presence: Presence::Played(client),
        })));
        self.command(zone, &Command::Possess(unit))?;
        self.begin_play(client, &name);
        pass.inspect(|pass| self.sessions.post(client, pass.clone()));
        self.return_to_party(client, &name, resumed.is_some());
        self.save(&name, Urgency::Routine);
        tracing::debug!(?name, "joined");
        Ok(())
    }

    /// Has a client play its character from a fresh view, in the stay that it was last welcomed to.
    pub(super) fn begin_play(&mut self, client: ClientId, name: &str) {
        let Resident { zone, unit, .. } = self.ledger.residents[name];
        self.set_phase(client, Phase::Claiming);
        let Some(session) = self.sessions.get_mut(client) else { return };
        let play = Play::new(client, session.details.visit, &self.zones[zone].space, unit);
        let slot = self.zones[zone].plays.insert(play.expect("the unit has a pilot"));
        (session.phase, session.details.has_played) = (Phase::Playing { zone, slot }, true);
    }

    /// Ends a session. Its character leaves as if the player had.
    pub(super) fn dismiss(&mut self, client: ClientId, reason: String) {
        self.part_with(client, reason, 0);
    }

    pub(super) fn disconnect(&mut self, client: ClientId, linger_ms: u32) {
        self.part_with(client, "it hung up, or timed out".into(), linger_ms);
        self.sessions.close(client);
    }

    fn part_with(&mut self, client: ClientId, reason: String, linger_ms: u32) {
        let played = self.name_of(client).filter(|name| self.client_of(name) == Some(client)).map(String::from);
        self.end_session(client, reason, false);
        played.inspect(|name| self.drop_player(name, linger_ms));
    }

    /// Ends a session, and leaves its character to the caller. If the cause may pass, the client tries again.
    pub(super) fn end_session(&mut self, client: ClientId, reason: String, may_pass: bool) {
        tracing::debug!(?client, reason, "dismissed");
        let farewell =
            if may_pass { ServerControl::Interrupted { reason } } else { ServerControl::Farewell { reason } };
        self.set_phase(client, Phase::Dismissed(Box::new(farewell)));
    }

    /// Sees to a session's joining, its deadline and its mail.
    pub(super) fn attend(&mut self, client: ClientId, outbox: &mut Outbox) {
        match self.sessions.get(client).map(|session| (&session.phase, &session.details.ticket.name)) {
            Some((Phase::Claiming, _)) => _ = self.find_character(client),
            Some((Phase::Loading(_), name)) if !self.ledger.residents.contains_key(name) => {
                _ = self.claim(&name.clone())
            }
            _ => {}
        }
        let Some(session) = self.sessions.get_mut(client) else { return };
        let (is_overdue, mailbox) = (self.now >= session.details.deadline, &mut session.details.mailbox);
        match &session.phase {
            Phase::Dismissed(_) if is_overdue => {
                outbox.hang_ups.push(client);
                self.sessions.close(client);
            }
            Phase::Dismissed(farewell) => outbox.push(client, |payload| farewell.write(payload)),
            Phase::Greeting | Phase::Claiming | Phase::Loading(_) if is_overdue => {
                let reason =
                    if session.details.was_held_back { "the server is too busy" } else { "joining took too long" };
                self.dismiss(client, reason.into());
            }
            _ if mailbox.backlog_bytes() > MAIL_BYTES_MAX => self.dismiss(client, "you fell too far behind".into()),
            phase => {
                if let Some(post) = mailbox.take_packet(self.now) {
                    outbox.push(client, |payload| ServerControl::Post(post).write(payload));
                }
                if matches!(phase, Phase::Playing { .. }) && mailbox.is_idle() {
                    return;
                }
            }
        }
        self.sessions.rouse(client);
    }

    /// Moves a session on from any play, and gives it the time that the new phase may take.
    pub(super) fn set_phase(&mut self, client: ClientId, phase: Phase) {
        let Some(session) = self.sessions.rouse(client) else { return };
        session.details.deadline =
            self.now + if matches!(phase, Phase::Dismissed(_)) { FAREWELL_TIME } else { LOADING_TIME_MAX };
        if let Phase::Playing { zone, slot } = std::mem::replace(&mut session.phase, phase) {
            self.zones[zone].plays.remove(slot);
        }
    }
}
