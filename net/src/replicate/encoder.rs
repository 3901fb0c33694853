//! Encodes each chunk once for each baseline in use, so that a viewer only copies bytes.

use std::ops::Range;

use smallvec::SmallVec;
use tickwright_sim::Tick;

use super::{chunks::Chunk, close_ups::CloseUps, roll::Roll};
use crate::wire::{BitWriter, SLOT_COUNT_BITS, Section, SectionContent, SlotNews, bits_of};

/// A viewer with an older baseline gets the whole chunk, which bounds how many encodings a chunk can need.
const BASELINE_AGE_S_MAX: u64 = 2;
/// Stands for the age of the baseline when there is none.
const WHOLE: u16 = 0;

/// This tick's encodings.
pub(super) struct Encoder {
    age_ticks_max: u64,
    bytes: Vec<u8>,
    /// By chunk, and by the cell at a view's centre.
    chunks: Cache,
    views: Cache,
    spans: Vec<Range<usize>>,
    /// By the cell at the centre: a bit for each age that its view has been asked for at.
    asked_ages: Vec<u64>,
    pub close_ups: CloseUps,
}

impl Encoder {
    pub fn new(tick_hz: u32) -> Self {
        let (bytes, chunks, views, spans, asked_ages, close_ups) = Default::default();
        Self {
            age_ticks_max: BASELINE_AGE_S_MAX * u64::from(tick_hz),
            bytes,
            chunks,
            views,
            spans,
            asked_ages,
            close_ups,
        }
    }

    pub fn begin_tick(&mut self) {
        self.bytes.clear();
        self.chunks.clear();
        self.views.clear();
        self.close_ups.clear();
    }

    /// Encodes the views that were asked for in the last tick.
    pub fn prepare(&mut self, roll: &Roll) {
        self.asked_ages.resize(roll.chunks.cells.len(), 0);
        for &centre_index in roll.chunks.indexes_in_order.values() {
            for age_ticks in bits_of(std::mem::take(&mut self.asked_ages[centre_index as usize])) {
                self.join(roll, centre_index, age_ticks as u16);
            }
        }
    }

    /// The section that brings a client from `baseline`, or any later state of the chunk, to the present.
    #[inline]
    pub fn chunk(&mut self, roll: &Roll, chunk: u32, baseline: Option<Tick>) -> &[u8] {
        let span = self.chunk_span(roll, chunk, self.age_ticks(roll, baseline));
        &self.bytes[span]
    }

    /// The sections of every chunk in view of a cell, all from one baseline.
    #[inline]
    pub fn view(&mut self, roll: &Roll, centre_index: u32, baseline: Option<Tick>) -> &[u8] {
        let age_ticks = self.age_ticks(roll, baseline);
        if let Some(asked) = self.asked_ages.get_mut(centre_index as usize) {
            *asked |= 1u64.unbounded_shl(age_ticks.into());
        }
        let span = self.views.get(centre_index, age_ticks).unwrap_or_else(|| self.join(roll, centre_index, age_ticks));
        &self.bytes[span]
    }

    /// The baseline that a chunk is really encoded from, for a client that has this one.
    pub fn usable(&self, roll: &Roll, chunk: u32, baseline: Option<Tick>) -> Option<Tick> {
        baseline_at(roll, &roll.chunks.all[chunk as usize], self.age_ticks(roll, baseline))
    }

    #[inline]
    fn age_ticks(&self, roll: &Roll, baseline: Option<Tick>) -> u16 {
        let age_ticks = baseline.map(|baseline| roll.tick - baseline).filter(|&age| age <= self.age_ticks_max);
        age_ticks.map_or(WHOLE, |age| age as u16)
    }

    #[inline]
    fn chunk_span(&mut self, roll: &Roll, index: u32, age_ticks: u16) -> Range<usize> {
        self.chunks.get(index, age_ticks).unwrap_or_else(|| {
            let (chunk, start) = (&roll.chunks.all[index as usize], self.bytes.len());
            write_chunk(roll, chunk, baseline_at(roll, chunk, age_ticks), &mut BitWriter::new(&mut self.bytes));
            self.chunks.insert(index, age_ticks, start..self.bytes.len())
        })
    }

    fn join(&mut self, roll: &Roll, centre_index: u32, age_ticks: u16) -> Range<usize> {
        let cells = &roll.chunks.cells;
        for &chunk in cells[centre_index as usize].in_view.iter().flat_map(|&cell| &cells[cell as usize].parts) {
            let span = self.chunk_span(roll, chunk, age_ticks);
            self.spans.push(span);
        }
        let start = self.bytes.len();
        self.spans.drain(..).for_each(|span| self.bytes.extend_from_within(span));
        self.views.insert(centre_index, age_ticks, start..self.bytes.len())
    }
}

/// Spans of bytes, by an index and the age of a baseline.
#[derive(Default)]
struct Cache {
    entries: Vec<SmallVec<[Entry; 4]>>,
    used: Vec<u32>,
}

struct Entry {
    age_ticks: u16,
    span: Range<u32>,
}

impl Cache {
    #[inline]
    fn get(&self, index: u32, age_ticks: u16) -> Option<Range<usize>> {
        let Entry { span, .. } = self.entries.get(index as usize)?.iter().find(|entry| entry.age_ticks == age_ticks)?;
        Some(span.start as usize..span.end as usize)
    }

    fn insert(&mut self, index: u32, age_ticks: u16, span: Range<usize>) -> Range<usize> {
        if self.entries.len() <= index as usize {
            self.entries.resize_with(index as usize + 1, SmallVec::new);
        }
        if self.entries[index as usize].is_empty() {
            self.used.push(index);
        }
        self.entries[index as usize].push(Entry { age_ticks, span: span.start as u32..span.end as u32 });
        span
    }

    fn clear(&mut self) {
        self.used.drain(..).for_each(|index| self.entries[index as usize].clear());
    }
}

fn baseline_at(roll: &Roll, chunk: &Chunk, age_ticks: u16) -> Option<Tick> {
    Some(roll.tick - u64::from(age_ticks)).filter(|&baseline| age_ticks != WHOLE && baseline >= chunk.born_at)
}

fn write_chunk(roll: &Roll, chunk: &Chunk, baseline: Option<Tick>, writer: &mut BitWriter) {
    let is_known = |tick: Tick| baseline.is_some_and(|baseline| tick <= baseline);
    let content = match baseline {
        _ if is_known(chunk.changed_at) => SectionContent::Quiet,
        Some(_) => SectionContent::Delta,
        None => SectionContent::Whole,
    };
    let cell = &roll.chunks.cells[chunk.cell_index as usize];
    Section { cell: cell.cell, part_index: chunk.part_index, part_count: cell.parts.len() as u16, content }
        .write(writer);
    if content == SectionContent::Quiet {
        return;
    }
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
