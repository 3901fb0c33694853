//! What snapshots are made of. Viewers only copy bytes, so this is found by going over some of them a second time.

use tickwright_sim::Tick;

use super::roll::Roll;
use crate::{
    Layout, Schema,
    wire::{PLACE_BIT, bits_of, component_bit, components_in},
};

/// Bytes by what they tell of, in the schema's order. Ids, masks and headers are in none.
#[derive(Clone, Debug, Default)]
pub struct Census {
    place_bytes: f32,
    component_bytes: Vec<f32>,
    pub(super) event_bytes: Vec<f32>,
}

impl Census {
    /// Empties it, and gives it room for a schema.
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

    pub(super) fn count_chunk(&mut self, roll: &Roll, chunk: u32, baseline: Option<Tick>, known_cells: &[u32]) {
        let chunk = &roll.chunks.all[chunk as usize];
        let taken = chunk.taken_from(known_cells, baseline);
        for place in bits_of(chunk.changed_slots(baseline)) {
            if let Some(index) = chunk.slots[place].record {
                let (_, baseline) = chunk.slot_news(place, baseline, taken);
                let doubt_cm = baseline.map(|baseline| roll.record(index).course.doubt_cm(roll.tick - baseline));
                self.count_unit(roll, index, roll.public_mask(index, baseline), doubt_cm);
            }
        }
    }

    pub(super) fn count_unit(&mut self, roll: &Roll, index: u32, mask: u64, doubt_cm: Option<u32>) {
        if mask & PLACE_BIT != 0 {
            self.place_bytes += roll.places.course_bits(doubt_cm) as f32 / 8.0;
        }
        for component in components_in(mask) {
            self.component_bytes[component] += roll.values.bit_count(index, component_bit(component)) as f32 / 8.0;
        }
    }
}

fn named<'a>(layouts: &'a [Layout], bytes: &'a [f32]) -> impl Iterator<Item = (&'a str, f32)> {
    layouts.iter().map(|layout| &*layout.name).zip(bytes.iter().copied())
}
