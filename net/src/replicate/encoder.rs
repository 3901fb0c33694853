//! Encodes each chunk once for each baseline in use, so that a viewer only copies bytes.

use smallvec::SmallVec;
use tickwright_sim::Tick;

use super::{chunks::Chunk, roll::Roll};
use crate::wire::{BitWriter, Part, SLOT_COUNT_BITS, Section, SlotNews};

/// A viewer with an older baseline gets the whole chunk, which bounds how many encodings a chunk can need.
const BASELINE_AGE_S_MAX: u64 = 2;
/// Stands for the age of the baseline when there is none.
const WHOLE: u16 = 0;

/// This tick's encodings.
pub(super) struct Encoder {
    age_ticks_max: u64,
    bytes: Vec<u8>,
    /// By chunk.
    encodings: Vec<SmallVec<[Encoding; 6]>>,
    encoded_chunks: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Encoding {
    age_ticks: u16,
    length: u16,
    start: u32,
}

impl Encoder {
    pub fn new(tick_hz: u32) -> Self {
        let (bytes, encodings, encoded_chunks) = Default::default();
        Self { age_ticks_max: BASELINE_AGE_S_MAX * u64::from(tick_hz), bytes, encodings, encoded_chunks }
    }

    pub fn begin_tick(&mut self) {
        self.bytes.clear();
        self.encoded_chunks.drain(..).for_each(|chunk| self.encodings[chunk as usize].clear());
    }

    /// The section that brings a client from `baseline`, or any later state of the chunk, to the present.
    #[inline]
    pub fn section(&mut self, roll: &Roll, chunk: u32, baseline: Option<Tick>) -> &[u8] {
        let age = baseline.map(|baseline| roll.tick - baseline).filter(|&age| age <= self.age_ticks_max);
        let age_ticks = age.map_or(WHOLE, |age| age as u16);
        let known = self.encodings.get(chunk as usize).and_then(|all| all.iter().find(|it| it.age_ticks == age_ticks));
        let Encoding { start, length, .. } = known.copied().unwrap_or_else(|| self.encode(roll, chunk, age_ticks));
        &self.bytes[start as usize..][..length.into()]
    }

    fn encode(&mut self, roll: &Roll, index: u32, age_ticks: u16) -> Encoding {
        let chunk = &roll.chunks.all[index as usize];
        let baseline =
            Some(roll.tick - u64::from(age_ticks)).filter(|&tick| age_ticks != WHOLE && tick >= chunk.born_at);
        let start = self.bytes.len();
        write_chunk(roll, chunk, baseline, &mut BitWriter::new(&mut self.bytes));
        let encoding = Encoding { age_ticks, length: (self.bytes.len() - start) as u16, start: start as u32 };

        if self.encodings.len() <= index as usize {
            self.encodings.resize_with(index as usize + 1, SmallVec::new);
        }
        if self.encodings[index as usize].is_empty() {
            self.encoded_chunks.push(index);
        }
        self.encodings[index as usize].push(encoding);
        encoding
    }
}

fn write_chunk(roll: &Roll, chunk: &Chunk, baseline: Option<Tick>, writer: &mut BitWriter) {
    let (cell, part) = roll.chunks.address(chunk);
    let is_known = |tick: Tick| baseline.is_some_and(|baseline| tick <= baseline);
    if part == Part::ONLY && is_known(chunk.changed_at) {
        return Section::Quiet.write(cell, writer);
    }
    Section::Chunk.write(cell, writer);
    part.write(writer);
    writer.flag(baseline.is_some());
    writer.bits(chunk.slots.len() as u32, SLOT_COUNT_BITS);
    for slot in &chunk.slots {
        match slot.record {
            _ if is_known(slot.changed_at) => SlotNews::Same.write(writer),
            None => SlotNews::Emptied.write(writer),
            Some(record) => {
                let baseline = baseline.filter(|_| is_known(slot.filled_at));
                baseline.map_or(SlotNews::Filled, |_| SlotNews::Changed).write(writer);
                roll.write_public(record, baseline, writer);
            }
        }
    }
}
