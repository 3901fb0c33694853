//! The open zones. One is loaded when it is first needed, and dropped when it has long been empty.

use std::{
    collections::{HashMap, HashSet},
    ops::{Index, IndexMut},
    sync::Arc,
};

use rayon::prelude::*;
use tickwright_data::catch_panic;
use tickwright_net::Outbox;
use tickwright_sim::Space;

use super::{
    Address, Server, Zone, ZoneId,
    loader::{Plan, catch_up},
    zone::Beat,
};
use crate::journal::Entry;

/// Open and opening. Past this, those who need another wait.
const ZONES_MAX: usize = 16_384;
const EMPTY_MS_MAX: u32 = 60_000;
/// Spreads a rush of them over several ticks.
const OPENINGS_PER_TICK_MAX: usize = 32;
const CLOSINGS_MAX: usize = 64;
/// Waking other threads is worth it once it would take this much off the tick.
const PARALLEL_GAIN_MS_MIN: f32 = 1.0;

#[derive(Default)]
pub struct Zones {
    /// In order of id. They are boxed, since closing one moves all that follow it.
    open: Vec<Box<Zone>>,
    by_address: HashMap<Address, ZoneId>,
    opening: HashSet<Address>,
    pub(super) opened_count: u64,
}

impl Zones {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Zone> {
        self.open.iter().map(|zone| &**zone)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Zone> {
        self.open.iter_mut().map(|zone| &mut **zone)
    }

    pub fn get(&self, id: ZoneId) -> Option<&Zone> {
        Some(&self.open[self.position(id)?])
    }

    #[inline]
    fn position(&self, id: ZoneId) -> Option<usize> {
        self.open.binary_search_by_key(&id, |zone| zone.id).ok()
    }

    pub(super) fn is_open_or_opening(&self, address: &Address) -> bool {
        self.by_address.contains_key(address) || self.opening.contains(address)
    }

    pub(super) fn insert(&mut self, id: ZoneId, address: Address, space: Space) {
        self.by_address.insert(address.clone(), id);
        self.open.insert(self.open.partition_point(|zone| zone.id < id), Box::new(Zone::new(id, address, space)));
    }

    /// The results are the same on one thread as on several.
    pub(super) fn tick(&mut self, beat: Beat, outbox: &mut Outbox) {
        let costs_ms = self.iter().map(|zone| zone.cost.parts_ms.iter().sum::<f32>());
        let (total_ms, longest_ms) = costs_ms.fold((0.0, 0.0f32), |(total, longest), ms| (total + ms, longest.max(ms)));
        if total_ms - longest_ms < PARALLEL_GAIN_MS_MIN {
            return self.iter_mut().for_each(|zone| zone.tick(beat, outbox));
        }
        self.open.par_iter_mut().for_each(|zone| {
            let mut outbox = std::mem::take(&mut zone.outbox);
            zone.tick(beat, &mut outbox);
            zone.outbox = outbox;
        });
        self.iter_mut().for_each(|zone| outbox.append(&mut zone.outbox));
    }
}

impl Index<ZoneId> for Zones {
    type Output = Zone;

    fn index(&self, id: ZoneId) -> &Zone {
        self.get(id).expect("the zone is open")
    }
}

impl IndexMut<ZoneId> for Zones {
    #[inline]
    fn index_mut(&mut self, id: ZoneId) -> &mut Zone {
        let position = self.position(id).expect("the zone is open");
        &mut self.open[position]
    }
}

impl Server {
    /// The zone at an address, if it is open. If not, it will be soon.
    pub(super) fn need_zone(&mut self, address: &Address) -> Option<ZoneId> {
        if let Some(&id) = self.zones.by_address.get(address) {
            self.zones[id].needed_at = self.tick;
            return Some(id).filter(|&id| self.zones[id].panic.is_none());
        }
        let has_room = self.zones.open.len() + self.zones.opening.len() < ZONES_MAX;
        let exists = self.content.game.space_index(&address.space).is_some();
        if has_room && exists && self.zones.opening.insert(address.clone()) {
            let plan = self.plan(address.clone());
            self.loader.request(plan);
        }
        None
    }

    fn plan(&mut self, address: Address) -> Plan {
        Plan { address, game: self.content.game.clone(), seed: self.seeds.draw(), tick: self.tick }
    }

    /// The first space stays open, so that no login has to wait for it.
    fn first_address(&self) -> Option<Address> {
        let space = self.content.game.space(&self.content.game.settings.first_space).filter(|it| !it.is_instanced)?;
        Some(Address { space: space.name.as_str().into(), instance: None }).filter(|address| !self.is_shut(address))
    }

    pub(super) fn open_first_zone(&mut self) {
        self.first_address().inspect(|address| _ = self.need_zone(address));
    }

    pub(super) fn open_built_zones(&mut self) {
        for _ in 0..OPENINGS_PER_TICK_MAX {
            let Some((plan, built)) = self.loader.take_built(self.tick) else { break };
            let address = plan.address.clone();
            self.zones.opening.remove(&address);
            if !Arc::ptr_eq(&plan.game, &self.content.game) {
                // A reload has outdated it.
                self.loader.free(Box::new((plan, built)));
                self.need_zone(&address);
            } else if let Err(panic) = built.and_then(|space| self.open_zone(plan, space)) {
                self.retry(&address, &panic);
            }
        }
    }

    /// Fails with the message of a panic.
    pub(super) fn open_zone(&mut self, plan: Plan, mut space: Space) -> Result<ZoneId, String> {
        if let Err(panic) = catch_panic(|| catch_up(&mut space, self.tick)) {
            self.loader.free(Box::new(space));
            return Err(panic);
        }
        let Plan { address, seed, tick, .. } = plan;
        self.zones.opened_count += 1;
        let zone = ZoneId(self.zones.opened_count);
        self.log(|| Entry::Open { zone, address: address.clone(), seed, tick });
        self.zones.insert(zone, address, space);
        Ok(zone)
    }

    pub(super) fn close_zone(&mut self, id: ZoneId) {
        self.log(|| Entry::Close(id));
        let zone = self.zones.open.remove(self.zones.position(id).expect("the zone is open"));
        self.zones.by_address.remove(&zone.address);
        self.loader.free(zone);
    }

    pub(super) fn close_empty_zones(&mut self) {
        let (tick, first) = (self.tick, self.first_address());
        let is_stale = |zone: &&mut Zone| zone.needed_at + zone.space.clock().ticks_in(EMPTY_MS_MAX) <= tick;
        self.zones.iter_mut().filter(|zone| !zone.plays.is_empty()).for_each(|zone| zone.needed_at = tick);
        let mut empty = Vec::new();
        for zone in self.zones.iter_mut().filter(is_stale).take(CLOSINGS_MAX) {
            let has_residents = || self.ledger.residents.values().any(|resident| resident.zone == zone.id);
            if first.as_ref() == Some(&zone.address) || zone.panic.is_some() || zone.awaits_store() || has_residents() {
                zone.needed_at = tick;
            } else {
                empty.push((zone.id, zone.address.clone()));
            }
        }
        for (zone, address) in empty {
            self.close_zone(zone);
            self.forget_instance(address);
        }
    }
}
