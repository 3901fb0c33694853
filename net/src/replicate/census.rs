//! Counting what snapshots contain. Viewers only copy bytes, so a sample of snapshots is walked a second time.

use tickwright_sim::Tick;

use super::units::ReplicatedUnits;
use crate::{
    Layout, Schema,
    wire::{PLACE_BIT, bits_of, component_bit, components_in},
};

/// Bytes by component and by event, in the schema's order. Ids, masks and headers are not counted.
#[derive(Clone, Debug, Default)]
pub struct Census {
    place_bytes: f32,
    component_bytes: Vec<f32>,
    pub(super) event_bytes: Vec<f32>,
}

impl Census {
    /// Clears the counts, and sizes them for a schema.
    pub fn reset(&mut self, schema: &Schema) {
        self.place_bytes = 0.0;
        for (bytes, layouts) in
            [(&mut self.component_bytes, &schema.components), (&mut self.event_bytes, &schema.events)]
        {
            bytes.clear();
            bytes.resize(layouts.len(), 0.0);
        }
    }

    /// Adds a sample that stands for `weight` snapshots.
    pub fn add(&mut self, sample: &Self, weight: f32) {
        self.place_bytes += weight * sample.place_bytes;
        let totals = self.component_bytes.iter_mut().chain(&mut self.event_bytes);
        let samples = sample.component_bytes.iter().chain(&sample.event_bytes);
        totals.zip(samples).for_each(|(total, bytes)| *total += weight * bytes);
    }

    /// The place and then each component, by name.
    pub fn components<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = (&'a str, f32)> {
        [("Position", self.place_bytes)].into_iter().chain(named(&schema.components, &self.component_bytes))
    }

    /// Each kind of event, by name.
    pub fn events<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = (&'a str, f32)> {
        named(&schema.events, &self.event_bytes)
    }

    pub(super) fn count_chunk(
        &mut self,
        units: &ReplicatedUnits,
        chunk: u32,
        baseline: Option<Tick>,
        known_cells: &[u32],
    ) {
        let chunk = &units.chunks.all[chunk as usize];
        let taken = chunk.taken_from(known_cells, baseline);
        for place in bits_of(chunk.changed_slots(baseline)) {
            if let Some(index) = chunk.slots[place].record {
                let (_, baseline) = chunk.slot_news(place, baseline, taken);
                let error_cm_max =
                    baseline.map(|baseline| units.record(index).motion.error_cm_max(units.tick - baseline));
                self.count_unit(units, index, units.public_mask(index, baseline), error_cm_max);
            }
        }
    }

    pub(super) fn count_unit(&mut self, units: &ReplicatedUnits, index: u32, mask: u64, error_cm_max: Option<u32>) {
        if mask & PLACE_BIT != 0 {
            self.place_bytes += units.places.motion_bits(error_cm_max) as f32 / 8.0;
        }
        for component in components_in(mask) {
            self.component_bytes[component] += units.values.bit_count(index, component_bit(component)) as f32 / 8.0;
        }
    }
}

fn named<'a>(layouts: &'a [Layout], bytes: &'a [f32]) -> impl Iterator<Item = (&'a str, f32)> {
    layouts.iter().map(|layout| &*layout.name).zip(bytes.iter().copied())
}
