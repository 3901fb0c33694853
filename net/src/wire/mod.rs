//! The bytes that travel inside a transport's packets. docs/protocol.md describes them.

mod bits;
mod control;
mod input;
mod packed;
mod sequence;
mod shape;
mod snapshot;

pub use bits::{BitReader, BitWriter, Bits};
pub use control::{ClientControl, Control, PROTOCOL_VERSION, ServerControl, Welcome};
pub use input::{INPUTS_PER_PACKET_MAX, InputHeader};
pub use packed::{Named, Packed, read_serde, shape_of, write_serde};
pub use sequence::{Acks, FIRST_SEQUENCE, widen};
pub use shape::{Shape, Value};
pub(crate) use snapshot::*;
pub use snapshot::{Echo, SnapshotHeader};

/// A payload may be this long, so that with the transport's framing no datagram exceeds 1,200 bytes.
pub const PAYLOAD_BYTES_MAX: usize = 1200 - FRAMING_BYTES_MAX;
/// What the transport adds to a payload.
pub const FRAMING_BYTES_MAX: usize = 25;

/// The bytes are not what this protocol's writer would have written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed packet")]
pub struct Malformed;

/// Which of the server's spaces a packet is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct SpaceId(pub u32);

impl SpaceId {
    /// Begins a packet of play. The first bit tells it from a control message.
    fn write_opening(self, writer: &mut BitWriter) {
        writer.flag(true);
        writer.varint(self.0.into(), 3);
    }

    fn read_opening(reader: &mut BitReader) -> Result<Self, Malformed> {
        if reader.flag()? { reader.varint_as(3).map(Self) } else { Err(Malformed) }
    }
}
