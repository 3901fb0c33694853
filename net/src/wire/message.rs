//! A game's own messages, from a client to the server. The other way, they are events.

use serde::{Deserialize, Serialize};

use super::{BitReader, BitWriter, Malformed, Named, Packed, Value};
use crate::{Layout, Schema};

/// A packed value of one of the schema's [`messages`](Schema::messages).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    kind: u16,
    /// The value.
    pub bytes: Vec<u8>,
}

/// Says why a message is not one whole value of its type, with only finite floats.
pub type MessageCheck = fn(&Message) -> Result<(), String>;

impl Message {
    /// Packs a message, or says why the server would not take it.
    pub fn new<M: Named>(message: &M, schema: &Schema) -> Result<Self, String> {
        let packed = Self::pack(M::NAME, schema, |layout, writer| {
            message.write(writer);
            (layout.shape == M::shape()).then_some(()).ok_or("its fields are not the server's".into())
        })?;
        packed.check_as::<M>().map(|()| packed)
    }

    /// The same, for a client that lacks its type.
    pub fn of_value(name: &str, value: &Value, schema: &Schema) -> Result<Self, String> {
        Self::pack(name, schema, |layout, writer| layout.shape.write(value, writer))
    }

    fn pack(
        name: &str,
        schema: &Schema,
        write: impl FnOnce(&Layout, &mut BitWriter) -> Result<(), String>,
    ) -> Result<Self, String> {
        let found = (0..).zip(&schema.messages).find(|(_, layout)| layout.name == name);
        let ((kind, layout), mut bytes) =
            (found.ok_or_else(|| format!("the game has no message `{name}`"))?, Vec::new());
        write(layout, &mut BitWriter::new(&mut bytes)).map_err(|why| format!("{name}: {why}"))?;
        Ok(Self { kind, bytes })
    }

    /// The name of its type or, unless it is one whole value of that with only finite floats, why it is refused.
    pub fn check<'a>(&self, schema: &'a Schema) -> Result<&'a str, String> {
        let kind = usize::from(self.kind);
        let Layout { name, shape } = schema.messages.get(kind).ok_or("the game has no such message")?;
        self.check_by(name, |reader| shape.skip(reader))?;
        schema.message_checks.get(kind).map_or(Ok(()), |check| check(self))?;
        Ok(name)
    }

    /// The name of its type, if the game has that.
    pub fn name<'a>(&self, schema: &'a Schema) -> Option<&'a str> {
        Some(&schema.messages.get(usize::from(self.kind))?.name)
    }

    pub(crate) fn check_as<M: Named>(&self) -> Result<(), String> {
        self.check_by(M::NAME, |reader| M::read(reader).map(drop))
    }

    fn check_by(&self, name: &str, read: impl Fn(&mut BitReader) -> Result<(), Malformed>) -> Result<(), String> {
        read_whole(&self.bytes, true, &read).map_err(|_| match read_whole(&self.bytes, false, &read) {
            Ok(()) => format!("{name}: it holds a number that is not finite"),
            Err(_) => format!("{name}: its bytes are not a value of that type"),
        })
    }

    /// Reads the bytes of a message as its type, unless they hold a NaN or an infinity.
    pub fn unpack<M: Packed>(bytes: &[u8]) -> Option<M> {
        read_whole(bytes, true, M::read).ok()
    }
}

fn read_whole<T>(
    bytes: &[u8],
    needs_finite: bool,
    read: impl FnOnce(&mut BitReader) -> Result<T, Malformed>,
) -> Result<T, Malformed> {
    let mut reader = BitReader::new(bytes);
    reader.needs_finite = needs_finite;
    let value = read(&mut reader)?;
    if reader.bits_left() < 8 { Ok(value) } else { Err(Malformed) }
}
