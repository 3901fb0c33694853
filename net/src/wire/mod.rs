//! The bytes that travel inside a transport's packets. docs/protocol.md describes them.

mod bits;
mod control;
mod finite;
mod input;
mod message;
mod packed;
pub mod patch;
mod places;
mod reliable;
mod sequence;
mod shape;
mod snapshot;
mod stream;

pub use bits::{BitReader, BitWriter, Bits};
pub use control::{ClientControl, Control, PROTOCOL_VERSION, ServerControl};
pub use input::{INPUTS_PER_PACKET_MAX, InputHeader, InputLog};
pub use message::{Message, MessageCheck};
pub use packed::{Named, Packed, pack, read_serde, shape_of, write_serde};
pub use patch::PRIVATE_BYTES_MAX;
pub(crate) use places::Places;
pub use reliable::{Channel, Notice, RELIABLE_BYTES_MAX, ReliableMessage, ReliablePacket, Request, Welcome};
pub use sequence::{Acks, FIRST_SEQUENCE, widen};
pub use shape::{Shape, Value};
pub(crate) use snapshot::*;
pub use snapshot::{Echo, SnapshotHeader};
pub use stream::{Answered, Callable, STREAM_ITEM_BYTES_MAX, STREAMED_EVENT_BYTES_MAX, StreamItem};

/// A payload may be this long, so that with the transport's framing no datagram exceeds 1,200 bytes.
pub const PAYLOAD_BYTES_MAX: usize = 1200 - FRAMING_BYTES_MAX;
/// What the transport adds to a payload.
pub const FRAMING_BYTES_MAX: usize = 25;

/// The bytes are not what this protocol's writer would have written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed packet")]
pub struct Malformed;

/// Reads bincode that fits a payload.
fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    // The limit counts decoded sizes, and one byte can hold a sixteen-byte number.
    let config = bincode::config::standard().with_limit::<{ 16 * PAYLOAD_BYTES_MAX }>();
    bincode::serde::decode_from_slice(bytes, config).map(|(value, _)| value).map_err(|_| Malformed)
}

/// Which of a session's visits to a space a packet is about. It counts up, so nothing from an earlier one is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Visit(pub u32);

impl Visit {
    /// Begins a packet of play. The first bit tells it from a control message.
    fn write_opening(self, writer: &mut BitWriter) {
        writer.flag(true);
        writer.varint(self.0.into(), 3);
    }

    fn read_opening(reader: &mut BitReader) -> Result<Self, Malformed> {
        if reader.flag()? { reader.varint_as(3).map(Self) } else { Err(Malformed) }
    }
}
