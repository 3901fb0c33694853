//! What reaches one player outside snapshots and may be too long for a datagram: private data, and answers to calls.

use serde::{Deserialize, Serialize};

use super::{
    BitReader, BitWriter, Malformed, Named, Notice, PRIVATE_BYTES_MAX, Packed, RELIABLE_BYTES_MAX, ReliableMessage,
    Shape,
};

/// The longest answer to a call, or event from the realm, packed.
pub const STREAMED_EVENT_BYTES_MAX: usize = PRIVATE_BYTES_MAX;
/// Of one item of the stream. A patch can be a little longer than its value.
pub const STREAM_ITEM_BYTES_MAX: usize = 2 * PRIVATE_BYTES_MAX;
/// What a [`Notice::Fragment`] has room for.
const FRAGMENT_BYTES_MAX: usize = RELIABLE_BYTES_MAX - 8;

/// One item of a player's stream. It travels as one or more [`Notice::Fragment`]s.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StreamItem {
    /// A patch to the private component with this index, or its removal. A component that was absent counts as empty.
    Private(u16, Option<Vec<u8>>),
    /// A packed event of the kind with this index.
    Event(u16, Vec<u8>),
}

impl StreamItem {
    /// The messages that carry it.
    pub fn fragments(&self) -> Vec<ReliableMessage> {
        let bytes = bincode::serde::encode_to_vec(self, bincode::config::standard()).expect("it is plain data");
        let count = bytes.len().div_ceil(FRAGMENT_BYTES_MAX);
        let notices = bytes.chunks(FRAGMENT_BYTES_MAX).zip(1..);
        let notices = notices.map(|(bytes, number)| Notice::Fragment { bytes: bytes.into(), is_last: number == count });
        notices.map(|notice| ReliableMessage::new(&notice).expect("a fragment fits")).collect()
    }

    /// Reads the bytes of all of an item's fragments.
    pub fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let config = bincode::config::standard().with_limit::<{ 2 * STREAM_ITEM_BYTES_MAX }>();
        bincode::serde::decode_from_slice(bytes, config).map(|(item, _)| item).map_err(|_| Malformed)
    }

    /// The answer to a call: its packed value, or why it was refused. It is read as an [`Answered`].
    pub fn answer(kind: u16, call: u32, result: Result<&[u8], &str>) -> Self {
        let mut bytes = Vec::new();
        let mut writer = BitWriter::new(&mut bytes);
        call.write(&mut writer);
        result.err().map(String::from).write(&mut writer);
        writer.flag(result.is_ok());
        // The value is last, so the bits that pad it do no harm.
        result.unwrap_or_default().iter().for_each(|&byte| writer.bits(byte.into(), 8));
        drop(writer);
        Self::Event(kind, bytes)
    }
}

/// A message from a client that has an answer.
///
/// ```
/// # use tickwright_net::{packed, wire::Callable};
/// struct Buy { item: String }
/// packed!(Buy { item });
///
/// struct Bought { gold_left: u32 }
/// packed!(Bought { gold_left });
///
/// impl Callable for Buy {
///     type Answer = Bought;
/// }
/// ```
pub trait Callable: Named + 'static {
    /// What the client gets if the call is granted. It may be `()`.
    type Answer: Packed;
}

/// The event that answers a call. It has the same name as the call.
pub struct Answered<C: Callable> {
    /// The number that sending the call gave.
    pub call: u32,
    /// The answer, or why there is none.
    pub result: Result<C::Answer, String>,
}

impl<C: Callable> Named for Answered<C> {
    const NAME: &'static str = C::NAME;
}

impl<C: Callable> Packed for Answered<C> {
    fn shape() -> Shape {
        let fields =
            [("call", u32::shape()), ("error", Option::<String>::shape()), ("answer", Option::<C::Answer>::shape())];
        Shape::Fields(fields.map(|(name, shape)| (name.into(), shape)).into())
    }

    fn write(&self, writer: &mut BitWriter) {
        self.call.write(writer);
        self.result.as_ref().err().cloned().write(writer);
        writer.flag(self.result.is_ok());
        self.result.iter().for_each(|answer| answer.write(writer));
    }

    fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        let (call, error, answer) = (u32::read(reader)?, Option::<String>::read(reader)?, Option::read(reader)?);
        Ok(Self { call, result: answer.ok_or_else(|| error.unwrap_or_default()) })
    }
}
