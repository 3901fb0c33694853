//! Writing and reading values that are not whole bytes, least significant bit first.

use smallvec::{Array, SmallVec};

use super::Malformed;

/// Appends bits to a byte vector. Dropping it pads the last byte with zeros.
pub struct BitWriter<'a> {
    bytes: &'a mut Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl<'a> BitWriter<'a> {
    /// How far [`byte_count`](Self::byte_count) can be behind.
    pub const HELD_BYTES_MAX: usize = 4;

    /// Writes after what `bytes` already holds.
    #[inline]
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, pending: 0, pending_bits: 0 }
    }

    /// Writes the low `count` bits of `value`, at most 32.
    #[inline]
    pub fn bits(&mut self, value: u32, count: u32) {
        self.pending |= (u64::from(value) & ((1 << count) - 1)) << self.pending_bits;
        self.pending_bits += count;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    /// How long the vector is, without the bytes that are still held back.
    pub fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    /// Writes one bit.
    #[inline]
    pub fn flag(&mut self, value: bool) {
        self.bits(value.into(), 1);
    }

    /// Writes a number in as many groups of `group_bits` as it needs, each followed by whether another comes.
    #[inline(always)]
    pub fn varint(&mut self, mut value: u64, group_bits: u32) {
        while value >> group_bits != 0 {
            self.bits(value as u32 | 1 << group_bits, group_bits + 1);
            value >>= group_bits;
        }
        self.bits(value as u32, group_bits + 1);
    }

    /// Writes a [`varint`](Self::varint) that is short near zero on both sides.
    #[inline]
    pub fn signed_varint(&mut self, value: i64, group_bits: u32) {
        self.varint(((value << 1) ^ (value >> 63)).cast_unsigned(), group_bits);
    }

    /// Writes the length of a list.
    pub fn length(&mut self, length: usize) {
        self.varint(length as u64, 4);
    }

    /// Writes a length, then the bytes.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.length(bytes.len());
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.bits(u32::from_le_bytes(word), 32));
        rest.iter().for_each(|&byte| self.bits(byte.into(), 8));
    }

    /// Writes bits that were packed earlier.
    #[inline]
    pub fn append(&mut self, packed: &Bits<impl Array<Item = u8>>) {
        let (whole_words, last_word) = packed.bytes.as_chunks().0.split_at(packed.count as usize / 32);
        if !whole_words.is_empty() {
            let start = self.bytes.len();
            self.bytes.extend_from_slice(whole_words.as_flattened());
            for word in self.bytes[start..].as_chunks_mut().0 {
                let joined = self.pending | u64::from(u32::from_le_bytes(*word)) << self.pending_bits;
                (*word, self.pending) = ((joined as u32).to_le_bytes(), joined >> 32);
            }
        }
        last_word.iter().for_each(|&word| self.bits(u32::from_le_bytes(word), packed.count % 32));
    }
}

impl Drop for BitWriter<'_> {
    #[inline]
    fn drop(&mut self) {
        let end = self.bytes.len() + self.pending_bits.div_ceil(8) as usize;
        self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
        self.bytes.truncate(end);
    }
}

/// Reads what a [`BitWriter`] wrote, and never past the end.
#[derive(Clone)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    at_bit: usize,
    /// Whether a NaN or an infinity is malformed, as in what a client sends.
    pub(super) needs_finite: bool,
}

impl<'a> BitReader<'a> {
    /// Reads from the first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at_bit: 0, needs_finite: false }
    }

    /// How many bits are unread.
    #[inline]
    pub fn bits_left(&self) -> usize {
        self.bytes.len() * 8 - self.at_bit
    }

    /// Reads `count` bits, at most 32.
    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u32, Malformed> {
        if count > 32 || count as usize > self.bits_left() {
            return Err(Malformed);
        }
        let rest = &self.bytes[self.at_bit / 8..];
        let word = match rest.first_chunk() {
            Some(&word) => u64::from_le_bytes(word),
            None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let value = (word >> (self.at_bit % 8)) & ((1 << count) - 1);
        self.at_bit += count as usize;
        Ok(value as u32)
    }

    /// Reads one bit.
    #[inline]
    pub fn flag(&mut self) -> Result<bool, Malformed> {
        Ok(self.bits(1)? == 1)
    }

    /// Reads what [`BitWriter::varint`] wrote.
    #[inline]
    pub fn varint(&mut self, group_bits: u32) -> Result<u64, Malformed> {
        let (mut value, mut shift) = (0, 0);
        while shift < u64::BITS {
            let group = self.bits(group_bits + 1)?;
            value |= u64::from(group & !(1 << group_bits)) << shift;
            if group >> group_bits == 0 {
                return Ok(value);
            }
            shift += group_bits;
        }
        Err(Malformed)
    }

    /// Reads a [`varint`](Self::varint) that has to fit a narrower type.
    #[inline]
    pub fn varint_as<T: TryFrom<u64>>(&mut self, group_bits: u32) -> Result<T, Malformed> {
        self.varint(group_bits)?.try_into().map_err(|_| Malformed)
    }

    /// Reads what [`BitWriter::signed_varint`] wrote.
    #[inline]
    pub fn signed_varint<T: TryFrom<i64>>(&mut self, group_bits: u32) -> Result<T, Malformed> {
        let zigzag = self.varint(group_bits)?;
        ((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed()).try_into().map_err(|_| Malformed)
    }

    /// Reads the length of a list, which cannot exceed the bits that are left to hold it.
    pub fn length(&mut self) -> Result<usize, Malformed> {
        self.varint_as(4).ok().filter(|&length| length <= self.bits_left()).ok_or(Malformed)
    }

    /// Reads what [`BitWriter::bytes`] wrote.
    pub fn bytes(&mut self) -> Result<Vec<u8>, Malformed> {
        (0..self.length()?).map(|_| self.bits(8).map(|byte| byte as u8)).collect()
    }

    /// Skips to the start of the next byte, unless at one.
    pub fn align(&mut self) {
        self.at_bit = self.at_bit.next_multiple_of(8);
    }

    /// Skips to the start of a byte, and takes this many.
    pub fn aligned_bytes(&mut self, count: usize) -> Result<&'a [u8], Malformed> {
        self.align();
        let bytes = self.bytes[self.at_bit / 8..].get(..count).ok_or(Malformed)?;
        self.at_bit += 8 * count;
        Ok(bytes)
    }

    /// Keeps, still packed, whatever `skip` reads.
    pub fn capture(&mut self, skip: impl FnOnce(&mut Self) -> Result<(), Malformed>) -> Result<Bits, Malformed> {
        let mut from = self.clone();
        skip(self)?;
        let count = (self.at_bit - from.at_bit) as u32;
        let mut bytes = SmallVec::new();
        for done in (0..count).step_by(32) {
            bytes.extend_from_slice(&from.bits((count - done).min(32))?.to_le_bytes());
        }
        Ok(Bits { count, bytes })
    }
}

/// A packed value, kept to be copied into many packets or read later. One that fits `Inline` needs no allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bits<Inline: Array<Item = u8> = [u8; 16]> {
    count: u32,
    /// Padded with zeros to whole 32-bit words.
    bytes: SmallVec<Inline>,
}

impl<Inline: Array<Item = u8>> Default for Bits<Inline> {
    fn default() -> Self {
        Self { count: 0, bytes: SmallVec::new() }
    }
}

impl Bits {
    /// Keeps what `write` writes.
    pub fn pack(write: impl FnOnce(&mut BitWriter)) -> Self {
        let mut packed = Self::default();
        packed.repack(&mut Vec::new(), write);
        packed
    }
}

impl<Inline: Array<Item = u8>> Bits<Inline> {
    /// Keeps what `write` writes instead of what it had. With a `scratch` that is reused, this seldom allocates.
    #[inline]
    pub fn repack(&mut self, scratch: &mut Vec<u8>, write: impl FnOnce(&mut BitWriter)) {
        scratch.clear();
        let mut writer = BitWriter::new(scratch);
        write(&mut writer);
        self.count = writer.bytes.len() as u32 * 8 + writer.pending_bits;
        writer.pending_bits = writer.pending_bits.next_multiple_of(32);
        drop(writer);
        self.bytes.clear();
        self.bytes.extend_from_slice(scratch);
    }

    /// How many bits there are.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The first 32 of them, padded with zeros.
    pub fn first_word(&self) -> u32 {
        self.bytes.first_chunk().map_or(0, |&word| u32::from_le_bytes(word))
    }

    /// Reads them.
    pub fn reader(&self) -> BitReader<'_> {
        BitReader::new(&self.bytes)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn any_run_of_values_reads_back_directly_and_through_a_packed_copy() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        for _ in 0..200 {
            let value = |_| (random.random::<i64>() >> random.random_range(0..64), random.random_range(1..=31u32));
            let values: Vec<(i64, u32)> = (0..9).map(value).collect();
            let packed = Bits::pack(|writer| {
                for &(value, bits) in &values {
                    writer.signed_varint(value, bits);
                    writer.bits(value as u32, bits + 1);
                }
            });
            let mut bytes = Vec::new();
            let mut writer = BitWriter::new(&mut bytes);
            writer.bits(5, 3);
            writer.append(&packed);
            drop(writer);

            let mut reader = BitReader::new(&bytes);
            assert_eq!(reader.bits(3), Ok(5));
            let captured = reader.capture(|reader| {
                for &(value, bits) in &values {
                    assert_eq!(reader.signed_varint(bits), Ok(value));
                    assert_eq!(reader.bits(bits + 1), Ok(value as u32 & u32::MAX >> (31 - bits)));
                }
                Ok(())
            });
            assert_eq!(captured, Ok(packed));
            assert_eq!(reader.bits(8), Err(Malformed));
        }
    }

    #[test]
    fn an_endless_number_or_an_impossible_length_is_malformed() {
        assert_eq!(BitReader::new(&[0xff; 40]).varint(7), Err(Malformed));
        let huge = Bits::pack(|writer| writer.varint(1 << 40, 4));
        assert_eq!(huge.reader().bytes(), Err(Malformed));
    }
}
