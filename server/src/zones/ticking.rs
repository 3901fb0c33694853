//! Ticking all zones: their inputs before, and their output after.

use rayon::prelude::*;
use tickwright_net::{Outbox, Schema, wire::Malformed};

use super::{
    context::TickContext,
    zone::{Output, Zone},
    zone_list::Zones,
};
use crate::{address::ZoneId, pace::Timing, profile::TickRecord};

/// Waking other threads is worth it once it would take this much off the tick.
const PARALLEL_GAIN_MS_MIN: f32 = 1.0;

impl Zones {
    /// Reads a packet of inputs from the play in a slot.
    #[inline]
    pub(crate) fn receive(&mut self, zone: ZoneId, slot: usize, packet: (&[u8], Timing)) -> Result<(), Malformed> {
        let position = self.open.binary_search_by_key(&zone, |zone| zone.id).expect("a play's zone is open");
        self.open[position].receive(slot, packet, &mut self.scratch, self.log.is_on)
    }

    /// Gives the digest of all worlds. The results are the same on one thread as on several.
    pub(crate) fn tick(&mut self, context: TickContext, outbox: &mut Outbox) -> u64 {
        self.tick += 1;
        self.realm.tick_without_map(context);
        let costs_ms = self.iter().map(|zone| zone.cost.parts_ms.iter().sum::<f32>());
        let (total_ms, longest_ms) = costs_ms.fold((0.0, 0.0f32), |(total, longest), ms| (total + ms, longest.max(ms)));
        if total_ms - longest_ms < PARALLEL_GAIN_MS_MIN {
            self.iter_mut().for_each(|zone| zone.tick(context, outbox));
        } else {
            self.open.par_iter_mut().for_each(|zone| {
                let mut outbox = std::mem::take(&mut zone.outbox);
                zone.tick(context, &mut outbox);
                zone.outbox = outbox;
            });
            self.iter_mut().for_each(|zone| outbox.append(&mut zone.outbox));
        }
        self.iter().map(|zone| zone.digest).fold(self.realm.digest, u64::wrapping_add)
    }

    /// What the last tick has left to do, the realm's first.
    pub(crate) fn take_outputs(&mut self) -> Vec<(ZoneId, Output)> {
        let all = [&mut self.realm].into_iter().chain(self.open.iter_mut().map(|zone| &mut **zone));
        all.filter(|zone| !zone.output.is_empty()).map(|zone| (zone.id, std::mem::take(&mut zone.output))).collect()
    }

    pub(crate) fn add_costs(&self, record: &mut TickRecord, schema: &Schema) {
        record.census.reset(schema);
        record.add_realm(&self.realm.cost.parts_ms);
        for Zone { address, plays, cost, .. } in self.iter() {
            record.add_space(&address.space, &cost.parts_ms);
            record.census.add(&cost.census, plays.len() as f32);
            record.counts.players += plays.len() as u32;
            record.counts.units += cost.units as u32;
            record.counts.casts += cost.casts as u32;
        }
    }
}
