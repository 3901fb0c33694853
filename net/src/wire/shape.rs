//! The layout of a packed type as data, so that a client can read types that it was not compiled with.

use std::cell::Cell;

use serde::{Deserialize, Deserializer, Serialize, de::Error};

use super::{BitReader, BitWriter, Malformed, Packed};

/// Far above any real type's nesting. Decoding a shape recurses, and so does reading by one.
const SHAPE_DEPTH_MAX: usize = 64;

/// How a value is laid out in bits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// One bit.
    Bool,
    /// An unsigned number of this many bits, at most 32.
    Bits(u8),
    /// An unsigned number of any size.
    Unsigned,
    /// A signed number of any size.
    Signed,
    /// A 32-bit float.
    Float,
    /// A length, then UTF-8.
    Text,
    /// A length, then bytes.
    Bytes,
    /// A bit that says whether the value follows.
    Optional(#[serde(deserialize_with = "nested")] Box<Shape>),
    /// A bit that says whether the first follows, or the second.
    Either(#[serde(deserialize_with = "nested")] Box<[Shape; 2]>),
    /// A length, then the items.
    List(#[serde(deserialize_with = "nested")] Box<Shape>),
    /// Named values, in order.
    Fields(#[serde(deserialize_with = "nested")] Vec<(String, Shape)>),
}

/// A value read by its [`Shape`].
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is the shape of the same name")]
pub enum Value {
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f32),
    Text(String),
    Bytes(Vec<u8>),
    /// An optional value that is not there.
    Absent,
    /// With whether it is the first of the two.
    Either(bool, Box<Value>),
    List(Vec<Value>),
    Fields(Vec<(String, Value)>),
}

impl Shape {
    /// Reads a value of this shape.
    pub fn read(&self, reader: &mut BitReader) -> Result<Value, Malformed> {
        Ok(match self {
            Self::Bool => Value::Bool(reader.flag()?),
            Self::Bits(count) => Value::Unsigned(reader.bits((*count).into())?.into()),
            Self::Unsigned => Value::Unsigned(u64::read(reader)?),
            Self::Signed => Value::Signed(i64::read(reader)?),
            Self::Float => Value::Float(f32::read(reader)?),
            Self::Text => Value::Text(String::read(reader)?),
            Self::Bytes => Value::Bytes(reader.bytes()?),
            Self::Optional(shape) => reader.flag()?.then(|| shape.read(reader)).transpose()?.unwrap_or(Value::Absent),
            Self::List(item) => {
                Value::List((0..reader.length()?).map(|_| item.read(reader)).collect::<Result<_, _>>()?)
            }
            Self::Either(shapes) => {
                let is_first = reader.flag()?;
                Value::Either(is_first, Box::new(shapes[usize::from(!is_first)].read(reader)?))
            }
            Self::Fields(fields) => {
                let values = fields.iter().map(|(name, shape)| Ok((name.clone(), shape.read(reader)?)));
                Value::Fields(values.collect::<Result<_, _>>()?)
            }
        })
    }

    /// Writes a value, or says where it is not of this shape. Fields go by name, and an optional one may be left out.
    pub fn write(&self, value: &Value, writer: &mut BitWriter) -> Result<(), String> {
        match (self, value) {
            (Self::Bool, Value::Bool(flag)) => flag.write(writer),
            (&Self::Bits(count @ ..=32), &Value::Unsigned(number)) if number >> count == 0 => {
                writer.bits(number as u32, count.into())
            }
            (Self::Unsigned, Value::Unsigned(number)) => number.write(writer),
            (Self::Signed, Value::Signed(number)) => number.write(writer),
            (Self::Float, Value::Float(number)) if number.is_finite() => number.write(writer),
            (Self::Text, Value::Text(text)) => text.write(writer),
            (Self::Bytes, Value::Bytes(bytes)) => writer.bytes(bytes),
            (Self::Optional(_), Value::Absent) => writer.flag(false),
            (Self::Optional(shape), value) => {
                writer.flag(true);
                shape.write(value, writer)?;
            }
            (Self::Either(shapes), Value::Either(is_first, value)) => {
                writer.flag(*is_first);
                shapes[usize::from(!is_first)].write(value, writer)?;
            }
            (Self::List(shape), Value::List(items)) => {
                writer.length(items.len());
                items.iter().try_for_each(|item| shape.write(item, writer))?;
            }
            (Self::Fields(shapes), Value::Fields(values)) => {
                if let Some((name, _)) = values.iter().find(|(name, _)| shapes.iter().all(|(known, _)| known != name)) {
                    return Err(format!("there is no field `{name}`"));
                }
                for (name, shape) in shapes {
                    let value = values.iter().find(|(given, _)| given == name).map_or(&Value::Absent, |it| &it.1);
                    shape.write(value, writer).map_err(|why| format!("{name}: {why}"))?;
                }
            }
            _ => return Err(format!("{value:?} does not fit {self:?}")),
        }
        Ok(())
    }

    /// Passes over a value of this shape, building no lists or fields.
    pub fn skip(&self, reader: &mut BitReader) -> Result<(), Malformed> {
        match self {
            Self::Optional(shape) => reader.flag()?.then(|| shape.skip(reader)).transpose().map(drop),
            Self::List(item) => (0..reader.length()?).try_for_each(|_| item.skip(reader)),
            Self::Fields(fields) => fields.iter().try_for_each(|(_, shape)| shape.skip(reader)),
            Self::Either(shapes) => shapes[usize::from(!reader.flag()?)].skip(reader),
            _ => self.read(reader).map(drop),
        }
    }
}

/// Decodes what a shape holds, unless that is too deep.
fn nested<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    // A derived decoder hands no state down.
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth == SHAPE_DEPTH_MAX {
        return Err(D::Error::custom(format_args!("a type nests more than {SHAPE_DEPTH_MAX} deep")));
    }
    DEPTH.set(depth + 1);
    let inner = T::deserialize(deserializer);
    DEPTH.set(depth);
    inner
}
