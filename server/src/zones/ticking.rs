//! Ticking all zones: their inputs before, and their output after.

use tickwright_net::{Outbox, Schema, wire::Malformed};

use super::{
    context::TickContext,
    zone::{Output, Zone},
    zone_list::Zones,
};
use crate::{address::ZoneId, pace::Timing, profile::TickRecord};

/// In a tick, at least this many zones each count the bytes of one snapshot.
const SAMPLED_ZONES_MIN: usize = 16;

impl Zones {
    /// Reads a packet of inputs from the play in a slot.
    #[inline]
    pub(crate) fn receive(&mut self, zone: ZoneId, slot: usize, packet: (&[u8], Timing)) -> Result<(), Malformed> {
        let zone = self.open.get_mut(zone).expect("a play's zone is open");
        zone.receive(slot, packet, &mut self.scratch, self.log.is_on)
    }

    /// Gives the digest of all worlds. The results are the same on one thread as on several.
    pub(crate) fn tick(&mut self, context: TickContext, outbox: &mut Outbox) -> u64 {
        self.tick += 1;
        self.realm.tick_without_map(context);
        let mut digest = self.realm.digest;
        self.idle_unit_count = 0;
        self.open.skip_idle(|zone| {
            digest = digest.wrapping_add(zone.digest);
            self.idle_unit_count += zone.cost.units;
        });
        let mut active: Vec<_> = self.open.active_mut().collect();
        let census_interval_ticks = (active.len() / SAMPLED_ZONES_MIN).max(1);
        self.workers.tick(&mut active, TickContext { census_interval_ticks, ..context }, outbox);
        active.iter().map(|zone| zone.digest).fold(digest, u64::wrapping_add)
    }

    /// What the last tick has left to do, the realm's first.
    pub(crate) fn take_outputs(&mut self) -> Vec<(ZoneId, Output)> {
        let all = [&mut self.realm].into_iter().chain(self.open.active_mut());
        all.filter(|zone| !zone.output.is_empty()).map(|zone| (zone.id, std::mem::take(&mut zone.output))).collect()
    }

    pub(crate) fn add_costs(&self, record: &mut TickRecord, schema: &Schema) {
        record.census.reset(schema);
        record.add_realm(&self.realm.cost.parts_ms);
        record.counts.units += self.idle_unit_count as u32;
        for Zone { address, plays, cost, .. } in self.active() {
            record.add_space(&address.space, &cost.parts_ms);
            if cost.census_weight > 0 {
                record.census.add(&cost.census, cost.census_weight as f32);
            }
            record.counts.players += plays.len() as u32;
            record.counts.units += cost.units as u32;
            record.counts.casts += cost.casts as u32;
        }
    }
}
