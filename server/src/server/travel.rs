//! Which zone a character belongs in, and crossing to another by a portal.

use glam::IVec2;
use rand::{RngExt, SeedableRng};
use tickwright_data::{Bounds, Portal};
use tickwright_net::{ClientId, Ticket, wire::Notice};
use tickwright_sim::{Actor, Command, Health, Position, Space, Stage, Tick, UnitId};
use tickwright_store::Urgency;

use super::{
    Address, Change, Server, Zone, ZoneId, admission::JOINS_PER_TICK_MAX, ledger::Resident, session::Phase,
    stored::Stored, zone::Errand,
};

/// What a portal leads to begins to load this far from it.
const NEAR_CM: i32 = 600;
/// How far a unit is taken to go in a tick at most, and how long it goes unwatched at most.
const STRIDE_CM: i32 = 100;
const LOOK_INTERVAL_TICKS_MAX: i32 = 15;

/// Watches for one character coming to a portal. Far from any, it looks seldom.
#[derive(Default)]
pub(super) struct Wayfarer {
    looks_at: Tick,
    /// It has been outside every portal, so one that it arrived in does not send it back.
    is_clear: bool,
}

impl Wayfarer {
    #[inline]
    pub fn look(&mut self, space: &Space, character: UnitId, tick: Tick) -> Option<Errand> {
        if tick < self.looks_at {
            return None;
        }
        let (portals, unit) = (
            &space.world().resource::<Stage>().terrain.map().portals,
            space.world().entity(space.entity(character).ok()?),
        );
        let at_cm = unit.get::<Position>()?.cm();
        let away_cm = |Bounds { min_cm, max_cm }| (at_cm - at_cm.clamp(min_cm, max_cm)).abs().max_element();
        let Some((away_cm, index)) = portals.iter().map(|portal| away_cm(portal.bounds)).zip(0..).min() else {
            self.looks_at = Tick::MAX;
            return None;
        };
        self.looks_at = tick + (away_cm / STRIDE_CM).min(LOOK_INTERVAL_TICKS_MAX) as u64;
        self.is_clear |= away_cm > 0;
        // What is on its way to the unit has to land first.
        let may_cross =
            || unit.get() != Some(&Health(0)) && unit.get::<Actor>().is_some_and(|actor| !actor.is_under_way());
        match away_cm {
            0 if self.is_clear && may_cross() => Some(Errand::InPortal(index)),
            ..=NEAR_CM if self.is_clear => Some(Errand::NearPortal(index)),
            _ => None,
        }
    }
}

impl Server {
    /// Where a login is to play: where its ticket says, or else where the character was, or else in the first space.
    pub(super) fn destination(&mut self, ticket: &Ticket, stored: &Stored) -> Result<Address, String> {
        let last =
            stored.space.as_deref().map(|space| Address { space: space.into(), instance: stored.instance.clone() });
        let last = last.filter(|last| self.may_return(last, ticket) && !self.is_shut(last));
        let is_wished = |last: &Address| match &ticket.space {
            Some(space) => **space == *last.space,
            None => ticket.instance.is_none() || ticket.instance == last.instance,
        };
        if let Some(last) = last.filter(|last| ticket.resumes.is_some() || is_wished(last)) {
            return Ok(last);
        }
        let game = self.content.game.clone();
        self.address_in(ticket.space.as_ref().unwrap_or(&game.settings.first_space), ticket)
    }

    /// Whether a character's saved place is in a zone. In a fresh copy of a dungeon, it would be past the guards.
    pub(super) fn is_where_saved(&self, zone: ZoneId, stored: &Stored) -> bool {
        let Zone { address: Address { space, instance }, copy, .. } = &self.zones[zone];
        let is_instanced = self.content.game.space(space).is_some_and(|space| space.is_instanced);
        stored.space.as_deref() == Some(space)
            && stored.instance == *instance
            && (!is_instanced || stored.copy == Some(*copy))
    }

    /// The copy of a space that is for this character, unless it is shut.
    fn address_in(&mut self, space: &str, ticket: &Ticket) -> Result<Address, String> {
        let game = self.content.game.clone();
        let address =
            self.copy_for(game.space(space).ok_or_else(|| format!("the game has no space `{space}`"))?, ticket);
        if self.is_shut(&address) { Err(format!("`{space}` is closed for now")) } else { Ok(address) }
    }

    pub(super) fn approach_portal(&mut self, client: ClientId, index: usize, is_inside: bool) {
        let Some(resident) = self.name_of(client).and_then(|name| self.ledger.residents.get(name)) else { return };
        let (zone, ticket) = (resident.zone, resident.ticket.clone());
        let terrain = self.zones[zone].space.world().resource::<Stage>().terrain.clone();
        let portal = &terrain.map().portals[index];
        let is_local = *portal.to == *self.zones[zone].address.space;
        let address =
            if is_local { Ok(self.zones[zone].address.clone()) } else { self.address_in(&portal.to, &ticket) };
        let crossed = match address.map(|address| self.need_zone(&address)) {
            _ if !is_inside => return,
            Ok(Some(to)) if is_local || self.joins_this_tick < JOINS_PER_TICK_MAX => self.cross(client, portal, to),
            Ok(_) => return,
            Err(reason) => Err(reason),
        };
        crossed.unwrap_or_else(|reason| self.sessions.notify(client, &Notice::Refused(reason)));
        if let Some(&Phase::Playing { zone, slot }) = self.sessions.get(client).map(|session| &session.phase) {
            self.zones[zone].plays[slot].wayfarer = Wayfarer::default();
        }
    }

    /// The unit is made in the one zone and removed from the other within one page of the journal, so no crash can
    /// double or lose it.
    fn cross(&mut self, client: ClientId, portal: &Portal, to: ZoneId) -> Result<(), String> {
        let resident = self.name_of(client).map(|name| self.ledger.residents[name].clone()).expect("it is playing");
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(self.seeds.draw());
        let map = self.zones[to].space.world().resource::<Stage>().terrain.map();
        let start = || map.starts.first().filter(|_| to == resident.zone).map(|start| start.bounds);
        let within = |Bounds { min_cm, max_cm }| {
            IVec2::from([0, 1].map(|axis| random.random_range(min_cm[axis]..=max_cm[axis])))
        };
        let near_cm = portal.destination(map).or_else(start).map(within);
        if to == resident.zone {
            let near_cm = near_cm.ok_or("this portal leads nowhere")?;
            return self
                .command(to, &Command::Teleport(resident.unit, near_cm))
                .map(drop)
                .map_err(|error| error.to_string());
        }
        self.joins_this_tick += 1;
        let name = resident.ticket.name.clone();
        let stored = self.stored(&name).ok_or("your character cannot be saved, and so cannot travel")?;
        let unit = self.spawn_character(to, &resident.ticket, stored.character.clone(), near_cm);
        let unit =
            unit.and_then(|unit| self.command(to, &Command::Possess(unit))).map_err(|error| error.to_string())?;
        drop(self.command(resident.zone, &Command::Remove(resident.unit)));
        self.change(Change::Reside(Box::new(Resident { zone: to, unit, ..resident })));
        self.save(&name, Urgency::Progress);
        self.review_eviction(&name);
        self.begin_new_stay(client, &name);
        Ok(())
    }

    pub(super) fn begin_new_stay(&mut self, client: ClientId, name: &str) {
        let address = self.zones[self.ledger.residents[name].zone].address.clone();
        self.set_phase(client, Phase::Loading(Box::new(address)));
        self.welcome(client, true);
        self.begin_play(client, name);
    }
}
