//! Counters are 64 bits wide at both ends, and only their low 16 bits travel.

use super::{BitReader, BitWriter, Malformed};

/// Sequences begin just below the wrap of their wire form, so every session crosses it within seconds.
pub const FIRST_SEQUENCE: u64 = (1 << 16) - 100;

/// The number nearest to `near` that has these low bits.
pub fn widen(low_bits: u16, near: u64) -> u64 {
    near.saturating_add_signed(low_bits.wrapping_sub(near as u16).cast_signed().into())
}

pub(super) fn read_counter(reader: &mut BitReader, near: u64) -> Result<u64, Malformed> {
    Ok(widen(reader.bits(16)? as u16, near))
}

/// Which of the latest snapshot datagrams a client has applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acks {
    /// The highest sequence applied.
    pub newest: u64,
    /// Bit `n` stands for the sequence `newest - n`.
    pub mask: u32,
}

impl Default for Acks {
    fn default() -> Self {
        Self { newest: FIRST_SEQUENCE, mask: 0 }
    }
}

impl Acks {
    /// Notes a datagram as applied.
    pub fn insert(&mut self, sequence: u64) {
        if sequence > self.newest {
            self.mask = self.mask.unbounded_shl((sequence - self.newest) as u32);
            self.newest = sequence;
        }
        self.mask |= self.bit(sequence);
    }

    /// Whether a datagram is among those noted.
    pub fn contains(&self, sequence: u64) -> bool {
        sequence <= self.newest && self.mask & self.bit(sequence) != 0
    }

    fn bit(&self, sequence: u64) -> u32 {
        1u32.unbounded_shl((self.newest - sequence) as u32)
    }

    pub(super) fn write(&self, writer: &mut BitWriter) {
        writer.bits(self.newest as u32, 16);
        writer.bits(self.mask, 32);
    }

    pub(super) fn read(reader: &mut BitReader, near: u64) -> Result<Self, Malformed> {
        Ok(Self { newest: read_counter(reader, near)?, mask: reader.bits(32)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_crosses_the_wrap_both_ways() {
        assert_eq!(widen(3, 65_530), 65_539);
        assert_eq!(widen(65_530, 65_539), 65_530);
        assert_eq!(widen(2, u64::from(u32::MAX)), (1 << 32) + 2);
    }

    #[test]
    fn acks_hold_exactly_what_was_inserted_in_any_order() {
        let mut acks = Acks::default();
        [40, 3, 42, 11, 41].into_iter().for_each(|offset| acks.insert(FIRST_SEQUENCE + offset));
        let held: Vec<u64> = (0..50).filter(|offset| acks.contains(FIRST_SEQUENCE + offset)).collect();
        assert_eq!(held, [11, 40, 41, 42]);
    }
}
