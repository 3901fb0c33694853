//! The open zones. One is loaded when it is first needed, and dropped when it has long been empty.

use std::{
    collections::{HashMap, HashSet},
    ops::{Index, IndexMut},
    sync::Arc,
};

use rayon::prelude::*;
use tickwright_net::Outbox;
use tickwright_sim::{Space, Untimed};

use super::{Address, Server, Zone, ZoneId, loader::Plan, zone::Beat};

/// Open and opening. Past this, those who need another wait.
const ZONES_MAX: usize = 16_384;
const EMPTY_MS_MAX: u32 = 60_000;
/// Spreads a rush of them over several ticks.
const OPENINGS_PER_TICK_MAX: usize = 32;
/// Waking other threads is worth it once it would take this much off the tick.
const PARALLEL_GAIN_MS_MIN: f32 = 1.0;

#[derive(Default)]
pub(crate) struct Zones {
    /// In order of id.
    #[expect(clippy::vec_box, reason = "closing one moves all that follow it")]
    open: Vec<Box<Zone>>,
    by_address: HashMap<Address, ZoneId>,
    opening: HashSet<Address>,
    opened_count: u64,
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

    pub(super) fn open(&mut self, address: Address, space: Space) {
        self.opened_count += 1;
        let id = ZoneId(self.opened_count);
        self.by_address.insert(address.clone(), id);
        self.open.push(Box::new(Zone::new(id, address, space)));
    }

    fn close(&mut self, id: ZoneId) -> Box<Zone> {
        let zone = self.open.remove(self.position(id).expect("the zone is open"));
        self.by_address.remove(&zone.address);
        zone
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
            return Some(id);
        }
        let has_room = self.zones.open.len() + self.zones.opening.len() < ZONES_MAX;
        let exists = self.content.game.space_index(&address.space).is_some();
        if has_room && exists && self.zones.opening.insert(address.clone()) {
            let plan = self.plan(address.clone());
            self.loader.request(plan);
        }
        None
    }

    pub(super) fn plan(&mut self, address: Address) -> Plan {
        self.next_seed = self.next_seed.wrapping_add(1);
        Plan { address, game: self.content.game.clone(), seed: self.next_seed.wrapping_sub(1), tick: self.tick }
    }

    pub(super) fn first_address(&self) -> Address {
        Address { space: self.content.game.settings.first_space.as_str().into(), instance: None }
    }

    pub(super) fn open_built_zones(&mut self) {
        for _ in 0..OPENINGS_PER_TICK_MAX {
            let Some((plan, mut space)) = self.loader.take_built() else { break };
            self.zones.opening.remove(&plan.address);
            // After a reload it is out of date, and whoever needs it will ask again.
            if Arc::ptr_eq(&plan.game, &self.content.game) {
                // All spaces keep one time, so that a client's clock holds across them.
                (plan.tick..self.tick).for_each(|_| space.tick(&mut Untimed, |_, _| {}));
                self.zones.open(plan.address, space);
            }
        }
    }

    /// The first space stays open, so that no login has to wait for it.
    pub(super) fn close_empty_zones(&mut self) {
        let (tick, first_space) = (self.tick, &self.content.game.settings.first_space);
        let mut empty = None;
        for zone in self.zones.iter_mut() {
            if !zone.plays.is_empty() || zone.address.instance.is_none() && *zone.address.space == **first_space {
                zone.needed_at = tick;
            } else if zone.needed_at + zone.space.clock().ticks_in(EMPTY_MS_MAX) <= tick {
                empty = Some(zone.id);
            }
        }
        empty.inspect(|&id| self.loader.free(self.zones.close(id)));
    }
}
