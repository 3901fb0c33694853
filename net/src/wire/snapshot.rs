//! The pieces of a snapshot datagram: a header, perhaps the owner's part, then sections that viewers share.
//!
//! The replicator writes them and the mirror reads them, each through the pairs of functions here.
#![cfg_attr(not(feature = "server"), expect(dead_code, reason = "each writer stays beside its reader"))]

use std::time::Duration;

use glam::IVec2;
use tickwright_sim::{Cell, Tick};

use super::{BitReader, BitWriter, Malformed, Places, Visit, sequence::read_counter};

/// A chunk has at most this many places for units.
pub(crate) const SLOTS_MAX: usize = 63;
pub(crate) const SLOT_COUNT_BITS: u32 = 6;
/// A mask's first bit stands for the unit's place, and the others for its components in the schema's order.
pub(crate) const PLACE_BIT: u64 = 1;
/// The first group covers the place and the three components that change most.
pub(crate) const MASK_GROUP_BITS: u32 = 4;

/// A close-up holds what changed in this many ticks, and so applies to a unit that was heard of within them.
pub(crate) const CLOSE_UP_TICKS: u64 = 8;

const HELD_UNIT: Duration = Duration::from_micros(500);

/// What begins every snapshot datagram, so that each is useful without its siblings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SnapshotHeader {
    /// The client's visit to a space that the snapshot belongs to.
    pub visit: Visit,
    /// Counts this client's datagrams.
    pub sequence: u64,
    /// The tick that the snapshot shows.
    pub tick: Tick,
    /// The cell in the middle of the view.
    pub centre: Cell,
    /// The last step that the client's unit took.
    pub last_step: Tick,
    /// The server needs no input up to this number.
    pub last_received: Tick,
    /// Whether it is its tick's first datagram, which is the one with the owner's part.
    pub is_first: bool,
    /// The newest packet that came since the previous tick, if one did.
    pub echo: Option<Echo>,
}

/// Lets a client time its link, and learn how early its inputs arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Echo {
    /// The packet's stamp.
    pub stamp: u16,
    /// How long it waited on the server for this tick to begin, to half a millisecond.
    pub held: Duration,
}

impl SnapshotHeader {
    /// Writes the header.
    #[inline(always)]
    pub fn write(&self, writer: &mut BitWriter) {
        self.visit.write_opening(writer);
        writer.bits(u32::from(self.sequence as u16) | (self.tick as u32) << 16, 32);
        writer.varint(self.centre.0.x as u64, 5);
        writer.varint(self.centre.0.y as u64, 5);
        writer.varint(self.tick - self.last_step, 2);
        writer.varint(self.last_received - self.last_step, 2);
        writer.flag(self.is_first);
        writer.flag(self.echo.is_some());
        if let Some(Echo { stamp, held }) = self.echo {
            writer.bits(stamp.into(), 16);
            writer.varint((held + HELD_UNIT / 2).as_micros() as u64 / HELD_UNIT.as_micros() as u64, 6);
        }
    }

    /// Reads a header whose counters are near the given ones.
    pub fn read(reader: &mut BitReader, near_tick: Tick, near_sequence: u64) -> Result<Self, Malformed> {
        let visit = Visit::read_opening(reader)?;
        let sequence = read_counter(reader, near_sequence)?;
        let tick = read_counter(reader, near_tick)?;
        let centre = Cell(IVec2::new(reader.varint_as::<u16>(5)?.into(), reader.varint_as::<u16>(5)?.into()));
        let last_step = tick.checked_sub(reader.varint_as::<u16>(2)?.into()).ok_or(Malformed)?;
        let last_received = last_step + u64::from(reader.varint_as::<u16>(2)?);
        let is_first = reader.flag()?;
        let echo = match reader.flag()? {
            true => Some(Echo { stamp: reader.bits(16)? as u16, held: HELD_UNIT * reader.varint_as(6)? }),
            false => None,
        };
        Ok(Self { visit, sequence, tick, centre, last_step, last_received, is_first, echo })
    }
}

/// The header of a section. A section holds one chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub cell: Cell,
    pub part_index: u16,
    pub part_count: u16,
    pub content: SectionContent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SectionContent {
    /// Nothing has changed since the baseline, and nothing follows.
    Quiet,
    Delta,
    Whole,
    /// Close-ups instead of a chunk. `part_index` is their number.
    CloseUps,
    /// A [`Condition`] on the next section. `part_index` is the age of its baseline.
    Condition,
}

/// Comes before a delta whose baseline the client has yet to confirm. A client that lacks it skips the delta.
#[derive(Clone, Copy)]
pub(crate) struct Condition {
    pub age_ticks: u16,
    pub section_bytes: usize,
}

impl Condition {
    pub const BYTES_MAX: usize = Section::BYTES_MAX;
    const LENGTH_GROUP_BITS: u32 = 6;

    pub fn write(self, places: &Places, writer: &mut BitWriter) {
        let content = SectionContent::Condition;
        Section { cell: Cell::default(), part_index: self.age_ticks, part_count: 0, content }.write(places, writer);
        writer.varint(self.section_bytes as u64, Self::LENGTH_GROUP_BITS);
    }

    /// Reads what follows its header.
    pub fn read(header: Section, reader: &mut BitReader) -> Result<Self, Malformed> {
        Ok(Self { age_ticks: header.part_index, section_bytes: reader.varint_as(Self::LENGTH_GROUP_BITS)? })
    }
}

impl Section {
    /// Written in place of the content if the cell has several parts. The index, count and content follow.
    const IN_PARTS: u32 = 3;
    pub const BYTES_MAX: usize = 8;
    /// A part count that marks a chunk of hidden allies.
    pub const HIDDEN: u16 = 0;

    pub fn of_close_ups(count: usize) -> Self {
        Self { cell: Cell::default(), part_index: count as u16, part_count: 0, content: SectionContent::CloseUps }
    }

    #[inline]
    pub fn write(self, places: &Places, writer: &mut BitWriter) {
        places.write_cell(self.cell, writer);
        if self.part_count != 1 {
            writer.bits(Self::IN_PARTS, 2);
            writer.varint(self.part_index.into(), 2);
            writer.varint(self.part_count.into(), 2);
        }
        match self.content {
            SectionContent::CloseUps => writer.bits(0b011, 3),
            SectionContent::Condition => writer.bits(0b111, 3),
            content => writer.bits(content as u32, 2),
        }
    }

    pub fn read(places: &Places, centre: Cell, reader: &mut BitReader) -> Result<Self, Malformed> {
        let cell = places.read_cell(centre, reader)?;
        let (part_index, part_count, content) = match reader.bits(2)? {
            Self::IN_PARTS => (reader.varint_as(2)?, reader.varint_as(2)?, reader.bits(2)?),
            content => (0, 1, content),
        };
        use SectionContent::*;
        let content = match [Quiet, Delta, Whole].get(content as usize) {
            Some(&content) => content,
            None if reader.flag()? => Condition,
            None => CloseUps,
        };
        let is_sound = part_index < part_count || part_count == Self::HIDDEN;
        is_sound.then_some(Self { cell, part_index, part_count, content }).ok_or(Malformed)
    }
}

/// A cell in view where the viewer's side has hidden units. A tick's first datagram lists all of them.
#[derive(Clone, Copy)]
pub(crate) struct HiddenCell {
    pub cell: Cell,
    pub part_count: u16,
}

impl HiddenCell {
    #[inline]
    pub fn write_list(cells: impl Iterator<Item = Self>, places: &Places, writer: &mut BitWriter) {
        for Self { cell, part_count } in cells {
            writer.flag(true);
            places.write_cell(cell, writer);
            writer.varint(part_count.into(), 2);
        }
        writer.flag(false);
    }

    /// Reads the next cell of a list, or `None` at its end.
    pub fn read_next(places: &Places, centre: Cell, reader: &mut BitReader) -> Result<Option<Self>, Malformed> {
        if !reader.flag()? {
            return Ok(None);
        }
        Ok(Some(Self { cell: places.read_cell(centre, reader)?, part_count: reader.varint_as(2)? }))
    }
}

/// What became of one of a chunk's slots since the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotNews {
    Same,
    /// A mask and the changed values follow.
    Changed,
    /// The same, where only the place has changed. No mask follows.
    Moved,
    Emptied,
    /// Taken by a unit from elsewhere in view. Its id, a mask and the changed values follow.
    Taken,
    /// An id, a mask and all values follow.
    Filled,
}

impl SlotNews {
    const BITS_MAX: u32 = 5;

    /// Writes a run of `Same`, and then this. The code is unary, with the commonest first.
    #[inline(always)]
    pub fn write_after(self, same_count: usize, writer: &mut BitWriter) {
        let code = (1 << self as u32) - 1;
        let code_bits = (self as u32 + 1).min(Self::BITS_MAX);
        if same_count as u32 <= u32::BITS - Self::BITS_MAX {
            writer.bits(code << same_count, same_count as u32 + code_bits);
        } else {
            Self::write_same(same_count, writer);
            writer.bits(code, code_bits);
        }
    }

    /// Writes a run of `Same`.
    #[inline]
    pub fn write_same(count: usize, writer: &mut BitWriter) {
        if count > 32 {
            writer.bits(0, 32);
        }
        writer.bits(0, if count > 32 { count - 32 } else { count } as u32);
    }

    pub fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        for news in [Self::Same, Self::Changed, Self::Moved, Self::Emptied, Self::Taken] {
            if !reader.flag()? {
                return Ok(news);
            }
        }
        Ok(Self::Filled)
    }
}

pub(crate) const EVENT_KIND_GROUP_BITS: u32 = 3;

/// The header of a range of bytes from a client's event stream.
#[derive(Clone, Copy)]
pub(crate) struct EventRun {
    /// The offset of its first byte in the stream.
    pub from: u64,
    pub length: usize,
    /// The client fell too far behind, and the stream goes on from here.
    pub is_after_gap: bool,
}

impl EventRun {
    pub const BYTES_MAX: usize = 7;
    /// Twice what can be sent into the longest outage, at the highest tick rate.
    const OFFSET_BITS: u32 = 22;

    #[inline]
    pub fn write(self, writer: &mut BitWriter) {
        writer.bits(self.from as u32, Self::OFFSET_BITS);
        writer.flag(self.is_after_gap);
        writer.varint(self.length as u64, 7);
    }

    pub fn read(reader: &mut BitReader, near_offset: u64) -> Result<Self, Malformed> {
        let unused_bits = u32::BITS - Self::OFFSET_BITS;
        let ahead = (reader.bits(Self::OFFSET_BITS)?.wrapping_sub(near_offset as u32) << unused_bits).cast_signed();
        let from = near_offset.saturating_add_signed((ahead >> unused_bits).into());
        Ok(Self { from, is_after_gap: reader.flag()?, length: reader.varint_as(7)? })
    }
}

/// Begins one tick's events in a stream.
#[inline]
pub(crate) fn write_batch_header(tick: Tick, length: usize, stream: &mut Vec<u8>) {
    let writer = &mut BitWriter::new(stream);
    writer.bits(tick as u32, 16);
    writer.varint(length as u64, 7);
}

/// Splits a stream into the first batch's tick, its bytes and the rest. Returns `None` if the batch is incomplete.
pub(crate) fn split_first_batch(stream: &[u8], near_tick: Tick) -> Option<(Tick, &[u8], &[u8])> {
    let reader = &mut BitReader::new(stream);
    let tick = read_counter(reader, near_tick).ok()?;
    let length = reader.varint_as(7).ok()?;
    Some((tick, reader.aligned_bytes(length).ok()?, &stream[stream.len() - reader.bits_left() / 8..]))
}

/// The indexes of the components that a mask names.
#[inline]
pub(crate) fn components_in(mask: u64) -> impl Iterator<Item = usize> {
    bits_of(mask >> 1)
}

/// The indexes of the bits that are set, from the lowest.
#[inline]
pub(crate) fn bits_of(mut left: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (left != 0).then(|| left.trailing_zeros() as usize);
        left &= left.wrapping_sub(1);
        index
    })
}

/// The mask that names one component.
pub(crate) fn component_bit(index: usize) -> u64 {
    2 << index
}
