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

impl Message {
    /// Packs a message, or says why the server would not take it.
    pub fn new<M: Named>(message: &M, schema: &Schema) -> Result<Self, String> {
        Self::pack(M::NAME, schema, |layout, writer| {
            message.write(writer);
            (layout.shape == M::shape()).then_some(()).ok_or("its fields are not the server's".into())
        })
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

    /// The name of its type, if it is one whole value of that layout and all of its floats are finite.
    pub fn check<'a>(&self, schema: &'a Schema) -> Result<&'a str, Malformed> {
        let (layout, reader) =
            (schema.messages.get(usize::from(self.kind)).ok_or(Malformed)?, &mut BitReader::new(&self.bytes));
        let is_sound = is_finite(&layout.shape.read(reader)?) && reader.bits_left() < 8;
        is_sound.then_some(&*layout.name).ok_or(Malformed)
    }

    /// Reads the bytes of a message as its type.
    pub fn unpack<M: Packed>(bytes: &[u8]) -> Option<M> {
        M::read(&mut BitReader::new(bytes)).ok()
    }
}

fn is_finite(value: &Value) -> bool {
    match value {
        Value::Float(number) => number.is_finite(),
        Value::Either(_, value) => is_finite(value),
        Value::List(items) => items.iter().all(is_finite),
        Value::Fields(fields) => fields.iter().all(|(_, value)| is_finite(value)),
        _ => true,
    }
}
