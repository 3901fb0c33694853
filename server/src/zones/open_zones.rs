//! The open zones, in order of id. It knows which were idle in the last tick, so that other passes need not visit them.

use super::zone::Zone;
use crate::address::ZoneId;

#[derive(Default)]
pub(super) struct OpenZones(Vec<Entry>);

struct Entry {
    /// A copy of the zone's, so that a search reads no zone's memory.
    id: ZoneId,
    /// The zone has skipped the last tick, and has not been changed since.
    is_idle: bool,
    /// Boxed, since closing one moves all that follow it.
    zone: Box<Zone>,
}

impl Entry {
    #[inline]
    fn zone_mut(&mut self) -> &mut Zone {
        self.is_idle = false;
        &mut self.zone
    }
}

impl OpenZones {
    pub fn insert(&mut self, zone: Zone) {
        let position = self.0.partition_point(|other| other.id < zone.id);
        self.0.insert(position, Entry { id: zone.id, is_idle: false, zone: Box::new(zone) });
    }

    pub fn remove(&mut self, id: ZoneId) -> Option<Box<Zone>> {
        Some(self.0.remove(self.position(id)?).zone)
    }

    #[inline]
    pub fn get(&self, id: ZoneId) -> Option<&Zone> {
        Some(&self.0[self.position(id)?].zone)
    }

    #[inline]
    pub fn get_mut(&mut self, id: ZoneId) -> Option<&mut Zone> {
        self.position(id).map(|position| self.0[position].zone_mut())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Zone> {
        self.0.iter().map(|entry| &*entry.zone)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Zone> {
        self.0.iter_mut().map(Entry::zone_mut)
    }

    /// Those that ran in the last tick, or may have changed since. The others have no clients, output or panic.
    pub fn active(&self) -> impl Iterator<Item = &Zone> {
        self.0.iter().filter(|entry| !entry.is_idle).map(|entry| &*entry.zone)
    }

    pub fn active_mut(&mut self) -> impl Iterator<Item = &mut Zone> {
        self.0.iter_mut().filter(|entry| !entry.is_idle).map(Entry::zone_mut)
    }

    /// Lets the next tick pass in the zones that have nothing to do in it, and calls `each` with them. The rest are active.
    pub fn skip_idle(&mut self, mut each: impl FnMut(&Zone)) {
        for Entry { is_idle, zone, .. } in &mut self.0 {
            *is_idle = (*is_idle || zone.may_be_idle()) && zone.space.skip_tick_if_idle();
            if *is_idle {
                each(zone);
            }
        }
    }

    #[inline]
    fn position(&self, id: ZoneId) -> Option<usize> {
        self.0.binary_search_by_key(&id, |entry| entry.id).ok()
    }
}
