//! The packet that a playing client sends: its acks, and every input that the server has not yet confirmed.

use glam::IVec2;
use tickwright_sim::{Facing, Heading, Input, Tick, Walk};

use super::{Acks, BitReader, BitWriter, Malformed, PAYLOAD_BYTES_MAX, Packed, SpaceId, sequence::read_counter};

/// As many as always fit. A repeated input takes two bits, so only a long outage ever gets here.
pub const INPUTS_PER_PACKET_MAX: usize = 96;

const HEADER_BYTES_MAX: usize = 20;
const INPUT_BYTES_MAX: usize = 12;
const _: () = assert!(HEADER_BYTES_MAX + INPUTS_PER_PACKET_MAX * INPUT_BYTES_MAX <= PAYLOAD_BYTES_MAX);

/// What comes before the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputHeader {
    /// The space that the client is playing in.
    pub space: SpaceId,
    /// Counts the client's packets. The server echoes it, for the clock.
    pub stamp: u16,
    /// The snapshots that the client has applied.
    pub acks: Acks,
    /// The number of the first input.
    pub first_step: Tick,
}

impl InputHeader {
    /// Appends the packet, with as many of `inputs` as it can hold.
    pub fn write(&self, inputs: impl ExactSizeIterator<Item = Input>, payload: &mut Vec<u8>) {
        let writer = &mut BitWriter::new(payload);
        self.space.write_opening(writer);
        writer.bits(self.stamp.into(), 16);
        self.acks.write(writer);
        writer.bits(self.first_step as u32, 16);
        writer.varint(inputs.len().min(INPUTS_PER_PACKET_MAX) as u64, 3);
        let mut previous = Input::default();
        for input in inputs.take(INPUTS_PER_PACKET_MAX) {
            writer.flag(input.walk != previous.walk);
            if input.walk != previous.walk {
                write_walk(input.walk, writer);
            }
            (input.facing != previous.facing).then_some(input.facing).write(writer);
            previous = input;
        }
    }

    /// Reads a packet, replacing the contents of `inputs`. Counters are taken to be near the given ones.
    #[inline]
    pub fn read(payload: &[u8], tick: Tick, sequence: u64, inputs: &mut Vec<Input>) -> Result<Self, Malformed> {
        let reader = &mut BitReader::new(payload);
        let header = Self {
            space: SpaceId::read_opening(reader)?,
            stamp: reader.bits(16)? as u16,
            acks: Acks::read(reader, sequence)?,
            first_step: read_counter(reader, tick)?,
        };
        let count: usize = reader.varint_as(3)?;
        if count > INPUTS_PER_PACKET_MAX {
            return Err(Malformed);
        }
        inputs.clear();
        let mut input = Input::default();
        for _ in 0..count {
            if reader.flag()? {
                input.walk = read_walk(reader)?;
            }
            input.facing = Option::<Facing>::read(reader)?.unwrap_or(input.facing);
            inputs.push(input);
        }
        Ok(header)
    }
}

/// A heading or, failing that, perhaps a goal.
fn write_walk(walk: Walk, writer: &mut BitWriter) {
    if let Walk::Along(heading) = walk {
        Some(heading).write(writer);
    } else {
        None::<Heading>.write(writer);
        walk.goal_cm().write(writer);
    }
}

#[inline]
fn read_walk(reader: &mut BitReader) -> Result<Walk, Malformed> {
    Ok(match Option::<Heading>::read(reader)? {
        Some(heading) => Walk::Along(heading),
        None => Option::<IVec2>::read(reader)?.map_or(Walk::Stay, Walk::To),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_packet_fits_and_reads_back() {
        let header = InputHeader { space: SpaceId(u32::MAX), stamp: 7, acks: Acks::default(), first_step: 1 << 32 };
        let input = |at: i32| Input { walk: Walk::To(IVec2::MIN + at), facing: Facing(at as u8 + 1) };
        let sent: Vec<Input> = (0..200).map(input).collect();
        let (mut payload, mut received) = (Vec::new(), Vec::new());
        header.write(sent.iter().copied(), &mut payload);
        assert!(payload.len() <= PAYLOAD_BYTES_MAX);
        assert_eq!(InputHeader::read(&payload, (1 << 32) - 9, header.acks.newest + 5, &mut received), Ok(header));
        assert_eq!(received, sent[..INPUTS_PER_PACKET_MAX]);
    }
}
