//! The wire forms of places and cells, which depend on a space's grid.
#![cfg_attr(not(feature = "server"), expect(dead_code, reason = "each writer stays beside its reader"))]

use glam::{BVec2, IVec2};
use tickwright_data::DISTANCE_CM_MAX;
use tickwright_sim::{Cell, InterestGrid, Position};

use super::{BitReader, BitWriter, Malformed, Packed};

/// A client that has a unit's place nearly right is sent only low bits: the fewest of these that are unambiguous.
const SHORT_AXIS_BITS: [u32; 3] = [6, 7, 8];
const SHORT_KIND_BITS: u32 = 2;

/// Writes a place as its offset within a cell, and a cell in just enough bits to be unique within a view.
#[derive(Clone, Copy)]
pub(crate) struct Places {
    pub grid: InterestGrid,
    axis_bits: u32,
    cell_axis_bits: u32,
}

impl Places {
    pub fn new(grid: InterestGrid) -> Self {
        let bits_for = |count: i32| count.unsigned_abs().next_power_of_two().ilog2();
        Self { grid, axis_bits: bits_for(grid.span_cm()), cell_axis_bits: bits_for(grid.view_width_cells()) }
    }

    #[inline]
    pub fn write_cell(&self, cell: Cell, writer: &mut BitWriter) {
        write_low_bits(cell.0, self.cell_axis_bits, writer);
    }

    pub fn read_cell(&self, centre: Cell, reader: &mut BitReader) -> Result<Cell, Malformed> {
        read_near(centre.0, self.cell_axis_bits, reader).map(Cell)
    }

    pub fn motion_bits(&self, error_cm_max: Option<u32>) -> u32 {
        let axis_bits = error_cm_max.and_then(|error_cm_max| SHORT_AXIS_BITS.get(short_kind(error_cm_max)));
        error_cm_max.map_or(0, |_| SHORT_KIND_BITS) + 2 * axis_bits.unwrap_or(&self.axis_bits) + 2
    }

    /// A place, and along which axes the unit is going at its full stride.
    ///
    /// `error_cm_max` is the most that the client's place can be off along either axis, if it has one.
    #[inline(always)]
    pub fn write_motion(
        &self,
        cell: Cell,
        (at_cm, error_cm_max): (IVec2, Option<u32>),
        striding: BVec2,
        writer: &mut BitWriter,
    ) {
        let kind = error_cm_max.map(short_kind);
        if let Some(kind) = kind
            && let Some(&axis_bits) = SHORT_AXIS_BITS.get(kind)
        {
            // The common case fits one write.
            let motion = low_bits(at_cm, axis_bits) | striding.bitmask() << (2 * axis_bits);
            return writer.bits(kind as u32 | motion << SHORT_KIND_BITS, SHORT_KIND_BITS + 2 * axis_bits + 2);
        }
        if let Some(kind) = kind {
            writer.bits(kind as u32, SHORT_KIND_BITS);
        }
        self.write(cell, at_cm, writer);
        writer.bits(striding.bitmask(), 2);
    }

    /// `last_cm` is where the client has the unit, or `None` if the unit is being sent whole.
    pub fn read_motion(
        &self,
        cell: Cell,
        last_cm: Option<IVec2>,
        reader: &mut BitReader,
    ) -> Result<(IVec2, BVec2), Malformed> {
        let kind = last_cm.map(|_| reader.bits(SHORT_KIND_BITS)).transpose()?;
        let at_cm = match last_cm.zip(kind.and_then(|kind| SHORT_AXIS_BITS.get(kind as usize))) {
            Some((last_cm, &axis_bits)) => read_near(last_cm, axis_bits, reader)?,
            None => self.read(cell, reader)?,
        };
        Ok((at_cm, BVec2::new(reader.flag()?, reader.flag()?)))
    }

    /// The place that only the owner gets. While the unit walks on provisionally, it may lie outside the cell.
    #[inline]
    pub fn write_own(&self, cell: Cell, shown_cm: IVec2, confirmed_cm: IVec2, writer: &mut BitWriter) {
        self.write(cell, shown_cm, writer);
        Some(confirmed_cm - shown_cm).filter(|&back_cm| back_cm != IVec2::ZERO).write(writer);
    }

    pub fn read_own(&self, cell: Cell, reader: &mut BitReader) -> Result<Position, Malformed> {
        let shown_cm = self.read(cell, reader)?;
        let back_cm = Option::<IVec2>::read(reader)?.unwrap_or_default();
        let is_near = back_cm.as_i64vec2().abs().max_element() <= DISTANCE_CM_MAX.into();
        is_near.then(|| Position::at(shown_cm + back_cm)).ok_or(Malformed)
    }

    #[inline]
    fn write(&self, cell: Cell, at_cm: IVec2, writer: &mut BitWriter) {
        write_low_bits(at_cm - self.grid.corner_cm(cell), self.axis_bits, writer);
    }

    fn read(&self, cell: Cell, reader: &mut BitReader) -> Result<IVec2, Malformed> {
        Ok(self.grid.corner_cm(cell) + read_low_bits(self.axis_bits, reader)?)
    }
}

/// An index into [`SHORT_AXIS_BITS`], or one past its end.
#[inline]
fn short_kind(error_cm_max: u32) -> usize {
    SHORT_AXIS_BITS.iter().filter(|&&axis_bits| error_cm_max >= 1 << (axis_bits - 1)).count()
}

#[inline]
fn write_low_bits(pair: IVec2, axis_bits: u32, writer: &mut BitWriter) {
    writer.bits(low_bits(pair, axis_bits), 2 * axis_bits);
}

#[inline]
fn low_bits(pair: IVec2, axis_bits: u32) -> u32 {
    let low = (pair & ((1 << axis_bits) - 1)).as_uvec2();
    low.y << axis_bits | low.x
}

fn read_low_bits(axis_bits: u32, reader: &mut BitReader) -> Result<IVec2, Malformed> {
    Ok(IVec2::new(reader.bits(axis_bits)? as i32, reader.bits(axis_bits)? as i32))
}

/// Reads low bits, and returns the pair nearest to `near` that has them.
fn read_near(near: IVec2, axis_bits: u32, reader: &mut BitReader) -> Result<IVec2, Malformed> {
    let least = near.wrapping_sub(IVec2::splat((1 << axis_bits) / 2));
    Ok(least.wrapping_add(read_low_bits(axis_bits, reader)?.wrapping_sub(least) & ((1 << axis_bits) - 1)))
}
