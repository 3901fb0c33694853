//! Which zone a character belongs in, and crossing to another by a portal.

use glam::IVec2;
use rand::{RngExt, SeedableRng};
use tickwright_data::{Bounds, Portal};
use tickwright_net::{ClientId, Ticket, wire::Notice};
use tickwright_sim::{Actor, Command, Health, Position, Space, Stage, Tick, UnitId};

use super::{
    Address, Change, Server, admission::JOINS_PER_TICK_MAX, ledger::Resident, session::Phase, stored::Stored,
    zone::Errand,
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
    pub(super) fn destination(&self, ticket: &Ticket, stored: &Stored) -> Result<Address, String> {
        let game = &self.content.game;
        let last = stored.space.as_deref().and_then(|space| {
            let address = Address { space: space.into(), instance: stored.instance.clone() };
            // An instance that has closed would be made anew, with the character already deep inside.
            let is_private = game.space(space)?.is_instanced && ticket.instance.is_none();
            let is_there =
                if is_private { self.zones.is_open_or_opening(&address) } else { address.instance == ticket.instance };
            (is_there && !self.is_shut(&address)).then_some(address)
        });
        let wished = ticket.space.as_deref().filter(|_| ticket.resumes.is_none() || last.is_none());
        match (wished, last) {
            (None, Some(last)) => Ok(last),
            (Some(wished), Some(last)) if *last.space == *wished => Ok(last),
            (wished, _) => self.address_in(wished.unwrap_or(&game.settings.first_space), ticket),
        }
    }

    /// The copy of a space that is for this character.
    fn address_in(&self, space: &str, ticket: &Ticket) -> Result<Address, String> {
        let definition = self.content.game.space(space).ok_or_else(|| format!("the game has no space `{space}`"))?;
        let private = || {
            let party = self.ledger.groups.party_of(&ticket.name);
            let members = party.into_iter().flat_map(|party| self.ledger.groups.members(party));
            let mut zones = members.filter_map(|member| self.zones.get(self.ledger.residents.get(member)?.zone));
            let inside =
                zones.find(|zone| *zone.address.space == *space).and_then(|zone| zone.address.instance.clone());
            inside.or(party.map(String::from)).unwrap_or_else(|| format!("solo/{}", ticket.name))
        };
        let instance = ticket.instance.clone().or_else(|| definition.is_instanced.then(private));
        let address = Address { space: space.into(), instance };
        if self.is_shut(&address) { Err(format!("`{space}` is closed for now")) } else { Ok(address) }
    }

    pub(super) fn approach_portal(&mut self, client: ClientId, index: usize, is_inside: bool) {
        let Some(resident) = self.name_of(client).and_then(|name| self.ledger.residents.get(name)) else { return };
        let terrain = self.zones[resident.zone].space.world().resource::<Stage>().terrain.clone();
        let portal = &terrain.map().portals[index];
        let is_local = *portal.to == *self.zones[resident.zone].address.space;
        let crossed = match self.address_in(&portal.to, &resident.ticket) {
            _ if is_local && !is_inside => return,
            _ if is_local => self.cross(client, portal, resident.zone),
            Ok(address) => match self.need_zone(&address) {
                Some(zone) if is_inside && self.joins_this_tick < JOINS_PER_TICK_MAX => {
                    self.cross(client, portal, zone)
                }
                _ => return,
            },
            Err(_) if !is_inside => return,
            Err(reason) => Err(reason),
        };
        crossed.unwrap_or_else(|reason| self.sessions.notify(client, &Notice::Refused(reason)));
        if let Some(&Phase::Playing { zone, slot }) = self.sessions.get(client).map(|session| &session.phase) {
            self.zones[zone].plays[slot].wayfarer = Wayfarer::default();
        }
    }

    /// The unit is made in the one zone and removed from the other within one page of the journal, so no crash can
    /// double or lose it.
    fn cross(&mut self, client: ClientId, portal: &Portal, to: super::ZoneId) -> Result<(), String> {
        let resident = self.name_of(client).map(|name| self.ledger.residents[name].clone()).expect("it is playing");
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(self.new_seed());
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
        let character = self.zones[resident.zone].space.character(resident.unit);
        let unit = character.and_then(|character| self.spawn_character(to, &resident.ticket, character, near_cm));
        let unit =
            unit.and_then(|unit| self.command(to, &Command::Possess(unit))).map_err(|error| error.to_string())?;
        drop(self.command(resident.zone, &Command::Remove(resident.unit)));
        let name = resident.ticket.name.clone();
        self.change(Change::Reside(Box::new(Resident { zone: to, unit, ..resident })));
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
