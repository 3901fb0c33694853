//! The pieces of a snapshot datagram: a header, perhaps the owner's part, then sections that viewers share.
//!
//! The replicator writes them and the mirror reads them, each through the pairs of functions here.
#![cfg_attr(not(feature = "server"), expect(dead_code, reason = "each writer stays beside its reader"))]

use std::time::Duration;

use glam::{BVec2, I16Vec2, IVec2, UVec2};
use tickwright_sim::{Cell, InterestGrid, Position, Tick};

use super::{BitReader, BitWriter, Malformed, SpaceId, sequence::read_counter};

/// A chunk has at most this many places for units.
pub(crate) const SLOTS_MAX: usize = 63;
pub(crate) const SLOT_COUNT_BITS: u32 = 6;
/// A mask's first bit stands for the unit's place, and the others for its components in the schema's order.
pub(crate) const PLACE_BIT: u64 = 1;
/// The first group covers the place and the three components that change most.
pub(crate) const MASK_GROUP_BITS: u32 = 4;

const HELD_UNIT: Duration = Duration::from_micros(500);

/// What begins every snapshot datagram, so that each is useful without its siblings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SnapshotHeader {
    /// The space that it shows.
    pub space: SpaceId,
    /// Counts this client's datagrams.
    pub sequence: u64,
    /// The tick that it shows.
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
    #[inline]
    pub fn write(&self, writer: &mut BitWriter) {
        self.space.write_opening(writer);
        writer.bits(self.sequence as u32, 16);
        writer.bits(self.tick as u32, 16);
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
        let space = SpaceId::read_opening(reader)?;
        let (sequence, tick) = (read_counter(reader, near_sequence)?, read_counter(reader, near_tick)?);
        let centre = Cell(IVec2::new(reader.varint_as::<u16>(5)?.into(), reader.varint_as::<u16>(5)?.into()));
        let last_step = tick.checked_sub(reader.varint_as::<u16>(2)?.into()).ok_or(Malformed)?;
        let last_received = last_step + u64::from(reader.varint_as::<u16>(2)?);
        let is_first = reader.flag()?;
        let echo = match reader.flag()? {
            true => Some(Echo { stamp: reader.bits(16)? as u16, held: HELD_UNIT * reader.varint_as(6)? }),
            false => None,
        };
        Ok(Self { space, sequence, tick, centre, last_step, last_received, is_first, echo })
    }
}

/// What a section holds. With its cell's coordinates modulo eight, this fills the section's first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    /// The cell is one chunk, and nothing in it has changed since the baseline.
    Quiet,
    Chunk,
    CellEvents,
    OwnerEvents,
}

impl Section {
    #[inline]
    pub fn write(self, cell: Cell, writer: &mut BitWriter) {
        write_cell(cell, writer);
        writer.bits(self as u32, 2);
    }

    pub fn read(reader: &mut BitReader, centre: Cell) -> Result<(Self, Cell), Malformed> {
        let cell = read_cell(reader, centre)?;
        Ok(([Self::Quiet, Self::Chunk, Self::CellEvents, Self::OwnerEvents][reader.bits(2)? as usize], cell))
    }
}

#[inline]
pub(crate) fn write_cell(cell: Cell, writer: &mut BitWriter) {
    writer.bits((cell.0.y as u32 % 8) << 3 | (cell.0.x as u32 % 8), 6);
}

/// A view is at most seven cells wide, so its centre tells which cell is meant.
pub(crate) fn read_cell(reader: &mut BitReader, centre: Cell) -> Result<Cell, Malformed> {
    let low_bits = IVec2::new(reader.bits(3)? as i32, reader.bits(3)? as i32);
    Ok(Cell(centre.0 + ((low_bits - centre.0 + 4) & 7) - 4))
}

/// Which of its cell's chunks a section is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub index: u16,
    pub count: u16,
}

impl Part {
    pub const ONLY: Self = Self { index: 0, count: 1 };

    #[inline]
    pub fn write(self, writer: &mut BitWriter) {
        writer.flag(self != Self::ONLY);
        if self != Self::ONLY {
            writer.varint(self.index.into(), 4);
            writer.varint(self.count.into(), 4);
        }
    }

    pub fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        let part = match reader.flag()? {
            true => Self { index: reader.varint_as(4)?, count: reader.varint_as(4)? },
            false => Self::ONLY,
        };
        if part.index < part.count { Ok(part) } else { Err(Malformed) }
    }
}

/// What became of one of a chunk's slots since the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotNews {
    Same,
    /// A mask and the changed values follow.
    Changed,
    /// An id, a mask and all values follow.
    Filled,
    Emptied,
}

impl SlotNews {
    /// In unary, the commonest first.
    #[inline]
    pub fn write(self, writer: &mut BitWriter) {
        writer.bits((1 << self as u32) - 1, (self as u32 + 1).min(3));
    }

    pub fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        for news in [Self::Same, Self::Changed, Self::Filled] {
            if !reader.flag()? {
                return Ok(news);
            }
        }
        Ok(Self::Emptied)
    }
}

/// How a run of events relates to those that the client has had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    /// It is of use only if nothing before it is missing.
    Continues,
    /// It is the first since the client began to listen.
    Starts,
    /// The client fell too far behind, and the events between are lost to it.
    Resynchronises,
}

impl Opening {
    pub fn write(self, writer: &mut BitWriter) {
        writer.bits(self as u32, 2);
    }

    pub fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        [Self::Continues, Self::Starts, Self::Resynchronises].get(reader.bits(2)? as usize).copied().ok_or(Malformed)
    }
}

/// An event carries this many low bits of its tick: enough for as long as events are kept, at the highest rate.
pub(crate) const EVENT_TICK_BITS: u32 = 11;
pub(crate) const EVENT_KIND_GROUP_BITS: u32 = 4;

/// Writes places as their offset within a cell.
#[derive(Clone, Copy)]
pub(crate) struct Places {
    pub grid: InterestGrid,
    axis_bits: u32,
}

impl Places {
    const CARRY_BITS: u32 = 10;

    pub fn new(grid: InterestGrid) -> Self {
        Self { grid, axis_bits: grid.span_cm().unsigned_abs().next_power_of_two().ilog2() }
    }

    pub fn course_bits(&self) -> u32 {
        2 * self.axis_bits + 2
    }

    /// A place, and along which axes the unit is going at its full stride.
    #[inline]
    pub fn write_course(&self, cell: Cell, at_cm: IVec2, striding: BVec2, writer: &mut BitWriter) {
        self.write(cell, at_cm, writer);
        writer.bits(striding.bitmask(), 2);
    }

    pub fn read_course(&self, cell: Cell, reader: &mut BitReader) -> Result<(IVec2, BVec2), Malformed> {
        Ok((self.read(cell, reader)?, BVec2::new(reader.flag()?, reader.flag()?)))
    }

    /// A place with its remainder, which only the owner gets.
    #[inline]
    pub fn write_exact(&self, cell: Cell, position: Position, writer: &mut BitWriter) {
        self.write(cell, position.cm(), writer);
        for carry in position.carry_fine().to_array() {
            writer.bits((carry + (1 << (Self::CARRY_BITS - 1))) as u32, Self::CARRY_BITS);
        }
    }

    pub fn read_exact(&self, cell: Cell, reader: &mut BitReader) -> Result<Position, Malformed> {
        let at_cm = self.read(cell, reader)?;
        let mut carry = || Ok(reader.bits(Self::CARRY_BITS)? as i16 - (1 << (Self::CARRY_BITS - 1)));
        Ok(Position::carrying(at_cm, I16Vec2::new(carry()?, carry()?)))
    }

    #[inline]
    fn write(&self, cell: Cell, at_cm: IVec2, writer: &mut BitWriter) {
        // Only a guess at where a late unit has got to can be outside.
        let offset_cm = (at_cm - self.grid.corner_cm(cell))
            .max(IVec2::ZERO)
            .as_uvec2()
            .min(UVec2::splat((1 << self.axis_bits) - 1));
        writer.bits(offset_cm.y << self.axis_bits | offset_cm.x, 2 * self.axis_bits);
    }

    fn read(&self, cell: Cell, reader: &mut BitReader) -> Result<IVec2, Malformed> {
        let offset_cm = IVec2::new(reader.bits(self.axis_bits)? as i32, reader.bits(self.axis_bits)? as i32);
        Ok(self.grid.corner_cm(cell) + offset_cm)
    }
}

/// The indexes of the components that a mask names.
#[inline]
pub(crate) fn components_in(mask: u64) -> impl Iterator<Item = usize> {
    let mut left = mask >> 1;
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
