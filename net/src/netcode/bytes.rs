//! Reading and writing the standard's fixed layouts without allocating.

/// Lays `parts` end to end and pads them with zeros. Every layout has a known size, so overflowing it is a bug.
pub fn concat<const BYTES: usize>(parts: &[&[u8]]) -> [u8; BYTES] {
    let mut joined = [0; BYTES];
    let mut end = 0;
    for part in parts {
        joined[end..][..part.len()].copy_from_slice(part);
        end += part.len();
    }
    joined
}

/// Takes little-endian fields from the front of untrusted bytes, giving `None` once they run out.
pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub fn array<const BYTES: usize>(&mut self) -> Option<[u8; BYTES]> {
        let (field, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*field)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }
}
