//! Characters coming into the world, staying on without their players, and leaving it.

use std::{sync::Arc, time::Duration};

use glam::IVec2;
use tickwright_net::{ClientId, Ticket};
use tickwright_sim::{Character, Command, CommandError, NewUnit, Space, UnitId};
use tickwright_store::{Request, Urgency};

use super::{
    Address, Change, Server, ZoneId,
    ledger::{Departure, Presence},
    session::Phase,
    stored::Stored,
};

/// After its connection has timed out, unless the host says otherwise.
pub const DEFAULT_LINGER: Duration = Duration::from_secs(20);

impl Server {
    /// The space that a character is in, and its unit there.
    pub fn locate(&mut self, name: &str) -> Option<(&mut Space, UnitId)> {
        let resident = self.ledger.residents.get(name)?;
        Some((&mut self.zones[resident.zone].space, resident.unit))
    }

    /// Takes a character out of the world at once, for good reason, and says whether it was there.
    pub fn kick(&mut self, name: &str, reason: &str) -> bool {
        let Some(resident) = self.ledger.residents.get(name) else { return false };
        resident.client().inspect(|&client| self.end_session(client, reason.into(), false));
        let stored = self.stored(name).map(|mut stored| {
            Arc::make_mut(&mut stored).login = None;
            stored
        });
        self.depart(name, stored, Urgency::Leaving);
        self.leave_party(name);
        true
    }

    /// Every character in the world, with or without its player, in order of name.
    pub fn residents(&self) -> impl Iterator<Item = (&str, ZoneId, UnitId)> {
        self.ledger.residents.iter().map(|(name, resident)| (&**name, resident.zone, resident.unit))
    }

    pub fn zone_of(&self, name: &str) -> Option<ZoneId> {
        Some(self.ledger.residents.get(name)?.zone)
    }

    pub(super) fn address_of(&self, name: &str) -> Option<&Address> {
        Some(&self.zones.get(self.zone_of(name)?)?.address)
    }

    pub(super) fn client_of(&self, name: &str) -> Option<ClientId> {
        self.ledger.residents.get(name)?.client()
    }

    pub(super) fn spawn_character(
        &mut self,
        zone: ZoneId,
        ticket: &Ticket,
        mut character: Character,
        near_cm: Option<IVec2>,
    ) -> Result<UnitId, CommandError> {
        if ticket.unit.is_some() && ticket.unit != character.unit {
            let Character { experience, points, components, respawn_in_ms, .. } = character;
            character = Character { experience, points, components, respawn_in_ms, ..Character::default() };
        }
        let game = &self.content.game;
        let own_kind = character.unit.as_ref().filter(|kind| game.tables.units.find(kind).is_some());
        let new = NewUnit {
            kind: ticket.unit.as_ref().or(own_kind).unwrap_or(&game.settings.player_unit).clone(),
            name: Some(ticket.name.clone()),
            team: self.team_of(ticket),
            summoner: None,
            loadout: ticket.loadout.clone(),
            near_cm,
            character: Some(character),
        };
        self.command(zone, &Command::Spawn(Box::new(new)))
    }

    /// Notes that a resident has no player. It leaves after so long, or when its fight is over if that is later.
    pub(super) fn drop_player(&mut self, name: &str, linger_ms: u32) {
        let Some(resident) = self.ledger.residents.get_mut(name) else { return };
        let space = &self.zones[resident.zone].space;
        let linger_ms = if space.is_fighting(resident.unit) { linger_ms.max(self.linger_ms) } else { linger_ms };
        resident.presence = Presence::Dropped { leaves_at: self.tick + space.clock().ticks_in(linger_ms) };
        if linger_ms == 0 || space.entity(resident.unit).is_err() {
            self.leave(name);
        }
    }

    pub(super) fn see_off_the_dropped(&mut self) {
        let is_due = |presence| matches!(presence, Presence::Dropped { leaves_at } if leaves_at <= self.tick);
        let due: Vec<_> =
            self.ledger.residents.iter().filter(|it| is_due(it.1.presence)).map(|it| it.0.clone()).collect();
        due.iter().for_each(|name| self.leave(name));
    }

    pub(super) fn leave(&mut self, name: &str) {
        let stored = self.stored(name);
        self.depart(name, stored, Urgency::Leaving);
    }

    /// Takes a character out of its zone, and has its player, if it has one, join afresh from where it was.
    pub(super) fn lift(&mut self, name: &str) {
        let resident = &self.ledger.residents[name];
        let (custody, client) = (resident.custody, resident.client());
        if let Some(client) = client {
            self.set_phase(client, Phase::Claiming);
            self.sessions.get_mut(client).into_iter().for_each(|it| it.details.ticket.resumes = Some(custody.login));
        }
        let stored = self.stored(name).filter(|_| self.ledger.residents[name].presence != Presence::InDoubt);
        self.depart(name, stored.clone(), Urgency::Progress);
        stored.into_iter().for_each(|stored| self.hold(name.into(), custody.tenure, stored));
    }

    /// Removes a character that is no longer this server's, without saving it.
    pub(super) fn let_go_of(&mut self, name: &str) {
        self.client_of(name)
            .inspect(|&client| self.end_session(client, "this character is playing elsewhere".into(), false));
        self.depart(name, None, Urgency::Leaving);
    }

    /// Without `stored`, the last save stands.
    fn depart(&mut self, name: &str, stored: Option<Arc<Stored>>, urgency: Urgency) {
        let resident = &self.ledger.residents[name];
        let (zone, unit, tenure) = (resident.zone, resident.unit, resident.custody.tenure);
        let stored = stored.filter(|_| self.custodian.is_keeping && resident.presence != Presence::InDoubt);
        let departure = stored.map(|stored| Departure { tenure, mark: self.mark(), stored });
        match departure.clone() {
            Some(departure) => self.write(name, departure, urgency),
            None => self.ask_store(Request::Release { name: name.into(), tenure }),
        }
        self.change(Change::Depart(name.into(), departure.map(Box::new)));
        self.custodian.last_saves.remove(name);
        self.evictions.remove(name);
        if self.zones.get(zone).is_some() {
            // A game's own system may have removed it first, or the zone have failed.
            drop(self.command(zone, &Command::Remove(unit)));
        }
        if urgency == Urgency::Leaving {
            self.leave_groups(name);
        }
    }
}
