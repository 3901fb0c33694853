//! Types that pack into bits, each field declared once for the writer, the reader and the schema.

use glam::IVec2;
use serde::{Serialize, de::DeserializeOwned};

use super::{BitReader, BitWriter, Malformed, PAYLOAD_BYTES_MAX, PRIVATE_BYTES_MAX, Shape, finite::is_finite};

/// A type with a wire form. For a struct, [`packed!`](crate::packed) writes this.
pub trait Packed: Sized {
    /// The layout, by which a client that lacks the type can still read it.
    fn shape() -> Shape;
    /// Writes the value.
    fn write(&self, writer: &mut BitWriter);
    /// Reads a value.
    fn read(reader: &mut BitReader) -> Result<Self, Malformed>;
}

/// A packed type that can be a replicated component or an event. Server and client match it up by name.
pub trait Named: Packed {
    /// Unique among a game's components, or among its events.
    const NAME: &'static str;
}

/// Gives a struct its wire form, from its fields in order.
///
/// ```
/// # use tickwright_net::packed;
/// struct Stamina { points: u16, is_resting: bool }
/// packed!(Stamina { points, is_resting });
///
/// struct Score(i32);
/// packed!(Score(goals));
///
/// // A variant travels as its place in the list, from 0.
/// enum Suit { Hearts, Spades }
/// packed!(enum Suit { Hearts, Spades });
///
/// // Any serde type travels as bincode, which only Rust clients can look inside.
/// #[derive(serde::Serialize, serde::Deserialize)]
/// enum Emote { Wave, Say(String) }
/// packed!(serde Emote);
/// ```
#[macro_export]
macro_rules! packed {
    (enum $type:ident { $($variant:ident),+ $(,)? }) => {
        const _: () = {
            enum Place { $($variant),+ }
            $crate::packed!(@impl $type, stringify!($type), $crate::wire::Shape::Unsigned,
                |value, writer| $crate::wire::Packed::write(&match value { $($type::$variant => Place::$variant as u32),+ }, writer),
                |reader| {
                    let place = <u32 as $crate::wire::Packed>::read(reader)?;
                    [$($type::$variant),+].into_iter().nth(place as usize).ok_or($crate::wire::Malformed)
                });
        };
    };
    (serde $type:ident) => {
        $crate::packed!(@impl $type, stringify!($type), $crate::wire::Shape::Bytes,
            |value, writer| $crate::wire::write_serde(value, writer), |reader| $crate::wire::read_serde(reader));
    };
    ($type:ident { $($field:ident),* $(,)? }) => {
        $crate::packed!(@fields stringify!($type), $type { $($field),* } $($field)*);
    };
    ($type:ident ( $($field:ident),* $(,)? )) => {
        $crate::packed!(@fields stringify!($type), $type ( $($field),* ) $($field)*);
    };
    (@fields $name:expr, $type:ident $pattern:tt $($field:ident)*) => {
        $crate::packed!(@impl $type, $name,
            $crate::wire::Shape::Fields(vec![
                $((stringify!($field).into(), $crate::wire::shape_of(|$type $pattern: &Self| $field))),*
            ]),
            |value, writer| {
                let $type $pattern = value;
                $($crate::wire::Packed::write($field, writer);)*
            },
            |reader| {
                $(let $field = $crate::wire::Packed::read(reader)?;)*
                Ok($type $pattern)
            });
    };
    (@impl $type:ident, $name:expr, $shape:expr, |$value:ident, $writer:ident| $write:expr, |$reader:ident| $read:expr) => {
        impl $crate::wire::Named for $type {
            const NAME: &'static str = $name;
        }
        #[allow(unused_variables)]
        impl $crate::wire::Packed for $type {
            fn shape() -> $crate::wire::Shape {
                $shape
            }
            #[inline]
            fn write(&self, $writer: &mut $crate::wire::BitWriter) {
                let $value = self;
                $write
            }
            #[inline]
            fn read($reader: &mut $crate::wire::BitReader) -> Result<Self, $crate::wire::Malformed> {
                $read
            }
        }
    };
}

/// The bytes of a value, padded with zeros.
pub fn pack(value: &impl Packed) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.write(&mut BitWriter::new(&mut bytes));
    bytes
}

#[doc(hidden)]
pub fn shape_of<S, F: Packed>(_field: fn(&S) -> &F) -> Shape {
    F::shape()
}

#[doc(hidden)]
pub fn write_serde(value: &impl Serialize, writer: &mut BitWriter) {
    let mut bytes = smallvec::SmallVec::<[u8; 256]>::new();
    bincode::serde::encode_into_std_write(value, &mut bytes, bincode::config::standard()).expect("it is plain data");
    writer.bytes(&bytes);
}

#[doc(hidden)]
pub fn read_serde<T: Serialize + DeserializeOwned>(reader: &mut BitReader) -> Result<T, Malformed> {
    let bytes = reader.bytes()?;
    if bytes.len() <= PAYLOAD_BYTES_MAX {
        return checked(super::decode(&bytes)?, reader);
    }
    // Only a server sends this much, as private data or as an answer.
    let config = bincode::config::standard().with_limit::<{ 16 * PRIVATE_BYTES_MAX }>();
    checked(bincode::serde::decode_from_slice(&bytes, config).map_err(|_| Malformed)?.0, reader)
}

fn checked<T: Serialize>(value: T, reader: &BitReader) -> Result<T, Malformed> {
    if reader.needs_finite && !is_finite(&value) { Err(Malformed) } else { Ok(value) }
}

/// Implements [`Packed`] for types that are one primitive of the bit stream.
macro_rules! primitive {
    ($($type:ty),+: $shape:expr, |$value:ident, $writer:ident| $write:expr, |$reader:ident| $read:expr) => {$(
        impl Packed for $type {
            fn shape() -> Shape {
                $shape
            }
            #[inline]
            fn write(&self, $writer: &mut BitWriter) {
                let $value = self;
                $write
            }
            #[inline]
            fn read($reader: &mut BitReader) -> Result<Self, Malformed> {
                $read
            }
        }
    )+};
}

primitive!(bool: Shape::Bool, |value, writer| writer.flag(*value), |reader| reader.flag());
primitive!(u8: Shape::Bits(8), |value, writer| writer.bits((*value).into(), 8), |reader| Ok(reader.bits(8)? as u8));
primitive!(u16, u32, u64: Shape::Unsigned, |value, writer| write_unsigned(*value, writer), |reader| reader.varint_as(7));
primitive!(i8, i16, i32, i64: Shape::Signed, |value, writer| write_signed(*value, writer), |reader| reader.signed_varint(7));
primitive!(f32: Shape::Float,
    |value, writer| writer.bits(value.to_bits(), 32), |reader| checked(f32::from_bits(reader.bits(32)?), reader));
primitive!(String: Shape::Text,
    |value, writer| writer.bytes(value.as_bytes()), |reader| String::from_utf8(reader.bytes()?).map_err(|_| Malformed));
primitive!(tickwright_sim::Heading: Shape::Bits(Self::BITS as u8),
    |value, writer| writer.bits(value.parts().into(), Self::BITS),
    |reader| Ok(Self::new(reader.bits(Self::BITS)? as u16)));
primitive!(tickwright_sim::UnitId: Shape::Unsigned,
    |value, writer| value.0.write(writer), |reader| u64::read(reader).map(Self));

primitive!((): Shape::Fields(Vec::new()), |_value, _writer| {}, |_reader| Ok(()));

packed!(IVec2 { x, y });

#[inline]
fn write_unsigned(value: impl Into<u64>, writer: &mut BitWriter) {
    writer.varint(value.into(), 7);
}

#[inline]
fn write_signed(value: impl Into<i64>, writer: &mut BitWriter) {
    writer.signed_varint(value.into(), 7);
}

impl<R> Packed for tickwright_data::Id<R> {
    fn shape() -> Shape {
        Shape::Unsigned
    }

    fn write(&self, writer: &mut BitWriter) {
        self.0.write(writer);
    }

    fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        u32::read(reader).map(Self::new)
    }
}

impl<T: Packed> Packed for Option<T> {
    fn shape() -> Shape {
        Shape::Optional(Box::new(T::shape()))
    }

    #[inline]
    fn write(&self, writer: &mut BitWriter) {
        writer.flag(self.is_some());
        self.iter().for_each(|value| value.write(writer));
    }

    #[inline]
    fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        reader.flag()?.then(|| T::read(reader)).transpose()
    }
}

impl<T: Packed> Packed for Vec<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }

    fn write(&self, writer: &mut BitWriter) {
        writer.length(self.len());
        self.iter().for_each(|item| item.write(writer));
    }

    fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        (0..reader.length()?).map(|_| T::read(reader)).collect()
    }
}
