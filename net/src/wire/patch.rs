//! The difference between two packed values, as runs of new bits and runs that the old value has.
//!
//! Packed values do not keep to whole bytes, so a change in one place shifts all that follows. As in rsync, the old
//! value is indexed in blocks, and the new one is searched for those at every bit.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::{BitReader, BitWriter, Malformed};

/// The largest private component, packed.
pub const PRIVATE_BYTES_MAX: usize = 256 << 10;

/// As much as one load gives from any bit.
const BLOCK_BITS: usize = 56;
/// After this many places without a match the search takes long strides, which bounds its time.
const MISSES_BEFORE_STRIDING: usize = 4096;
const NUMBER_GROUP_BITS: u32 = 7;

/// Makes the patch that turns `old` into `new`.
pub fn diff(old: &[u8], new: &[u8]) -> Vec<u8> {
    let (old, new) = (BitString(old), BitString(new));
    let blocks = LazyCell::new(|| {
        let starts = (0..old.len() / BLOCK_BITS).rev().map(|block| block * BLOCK_BITS);
        starts.map(|start| (old.block(start), start)).collect::<FxHashMap<_, _>>()
    });
    let mut patch = Vec::new();
    let mut writer = BitWriter::new(&mut patch);
    // The last copy ended at `done` in the new value, and at `old_done` in the old.
    let (mut done, mut old_done, mut at, mut misses) = (0, 0, 0, 0);
    while at + BLOCK_BITS <= new.len() && old.len() >= BLOCK_BITS {
        let unshifted = old_done + (at - done);
        let is_unshifted = unshifted + BLOCK_BITS <= old.len() && old.block(unshifted) == new.block(at);
        let Some(from) = is_unshifted.then_some(unshifted).or_else(|| blocks.get(&new.block(at)).copied()) else {
            misses += 1;
            // One more than a block, so that the strides meet every alignment in turn.
            at += if misses < MISSES_BEFORE_STRIDING { 1 } else { BLOCK_BITS + 1 };
            continue;
        };
        let before = (1..=(at - done).min(from)).take_while(|&back| old.bit(from - back) == new.bit(at - back)).count();
        let after = old.common_bits(from, &new, at);
        write_run(&mut writer, &new, done..at - before, from - before..from + after);
        (done, old_done, at) = (at + after, from + after, at + after);
    }
    write_run(&mut writer, &new, done..new.len(), 0..0);
    drop(writer);
    patch
}

/// Applies a patch that [`diff`] made from `old`.
pub fn apply(old: &[u8], patch: &[u8]) -> Result<Vec<u8>, Malformed> {
    let (old, mut reader, mut new) = (BitString(old), BitReader::new(patch), Vec::new());
    let mut writer = BitWriter::new(&mut new);
    while writer.byte_count() <= PRIVATE_BYTES_MAX {
        let new_bits: usize = reader.varint_as(NUMBER_GROUP_BITS)?;
        for at in (0..new_bits).step_by(32) {
            let count = (new_bits - at).min(32) as u32;
            writer.bits(reader.bits(count)?, count);
        }
        let copied_bits: usize = reader.varint_as(NUMBER_GROUP_BITS)?;
        if copied_bits == 0 {
            drop(writer);
            return Ok(new);
        }
        let from: usize = reader.varint_as(NUMBER_GROUP_BITS)?;
        let end = from.checked_add(copied_bits).filter(|&end| end <= old.len()).ok_or(Malformed)?;
        old.write(from..end, &mut writer);
    }
    Err(Malformed)
}

/// New bits, and then a copy. An empty copy ends the patch.
fn write_run(writer: &mut BitWriter, new: &BitString, added: std::ops::Range<usize>, copied: std::ops::Range<usize>) {
    writer.varint(added.len() as u64, NUMBER_GROUP_BITS);
    new.write(added, writer);
    writer.varint(copied.len() as u64, NUMBER_GROUP_BITS);
    if !copied.is_empty() {
        writer.varint(copied.start as u64, NUMBER_GROUP_BITS);
    }
}

struct BitString<'a>(&'a [u8]);

impl BitString<'_> {
    fn len(&self) -> usize {
        self.0.len() * 8
    }

    fn bit(&self, at: usize) -> u8 {
        self.0[at / 8] >> (at % 8) & 1
    }

    /// A block's worth of bits, with zeros past the end.
    fn block(&self, at: usize) -> u64 {
        let rest = &self.0[at / 8..];
        let word = match rest.first_chunk() {
            Some(&word) => u64::from_le_bytes(word),
            None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (at % 8) & ((1 << BLOCK_BITS) - 1)
    }

    /// How many bits are the same from a place here and a place in another.
    fn common_bits(&self, at: usize, other: &Self, other_at: usize) -> usize {
        let count_max = (self.len() - at).min(other.len() - other_at);
        let first_difference = (0..count_max).step_by(BLOCK_BITS).find_map(|done| {
            let different = self.block(at + done) ^ other.block(other_at + done);
            (different != 0).then(|| done + different.trailing_zeros() as usize)
        });
        first_difference.map_or(count_max, |count| count.min(count_max))
    }

    fn write(&self, bits: std::ops::Range<usize>, writer: &mut BitWriter) {
        for at in bits.clone().step_by(32) {
            writer.bits(self.block(at) as u32, (bits.end - at).min(32) as u32);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::wire::{Packed, pack};

    #[test]
    fn any_edit_of_a_long_list_comes_back_and_takes_few_bytes() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        for round in 0..400 {
            let slot = |random: &mut rand_pcg::Pcg64Mcg| {
                random.random_bool(0.8).then(|| random.random::<u32>() >> (round % 32))
            };
            let mut list: Vec<_> = (0..random.random_range(1..3000)).map(|_| slot(&mut random)).collect();
            let (old, place) = (pack(&list), random.random_range(0..list.len()));
            match round % 4 {
                0 => list[place] = slot(&mut random),
                1 => list.insert(place, slot(&mut random)),
                2 => drop(list.remove(place)),
                _ => list.swap(0, place),
            }
            let patch = diff(&old, &pack(&list));
            assert!(patch.len() < 100, "round {round}: {} bytes", patch.len());
            assert_eq!(Packed::read(&mut BitReader::new(&apply(&old, &patch).unwrap())), Ok(list));
        }
    }

    #[test]
    fn unrelated_values_come_back_and_a_damaged_patch_is_refused() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(2);
        let mut noise = |length| (0..length).map(|_| random.random()).collect::<Vec<u8>>();
        for (old_bytes, new_bytes) in [(0, 0), (0, 9), (9, 0), (6, 7), (5000, 9000)] {
            let (old, new) = (noise(old_bytes), noise(new_bytes));
            assert_eq!(apply(&old, &diff(&old, &new)), Ok(new));
        }
        let old = noise(100);
        assert_eq!(apply(&old[..50], &diff(&old, &old)), Err(Malformed));
        assert_eq!(apply(&old, &[0xff; 20]), Err(Malformed));
    }
}
