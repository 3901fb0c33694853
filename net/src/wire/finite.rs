//! Finding a NaN or an infinity anywhere in a serde value.

use serde::{Serialize, Serializer, de::value::Error, ser};

/// Whether every float that a value holds is finite.
pub(super) fn is_finite(value: &impl Serialize) -> bool {
    value.serialize(FloatCheck).is_ok()
}

/// A serializer that writes nothing, and fails at the first float that is not finite.
#[derive(Clone, Copy)]
struct FloatCheck;

/// Methods of [`Serializer`] that have nothing to check: they give `()` or, for what has parts, the serializer.
macro_rules! accept {
    ($output:ty = $value:expr; $($method:ident($($argument:ty),*)),+) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$output, Error> {
            Ok($value)
        }
    )+};
}

/// Methods whose last argument is a value to look into.
macro_rules! look_into {
    ($self:ty; $($method:ident($($argument:ty),*)),+) => {$(
        fn $method<T: Serialize + ?Sized>(self: $self, $(_: $argument,)* value: &T) -> Result<(), Error> {
            value.serialize(FloatCheck)
        }
    )+};
}

macro_rules! compound {
    ($($trait:ident: $($method:ident($($argument:ty),*)),+;)+) => {$(
        impl ser::$trait for FloatCheck {
            type Ok = ();
            type Error = Error;
            look_into!(&mut Self; $($method($($argument),*)),+);
            accept!(() = (); end());
        }
    )+};
}

type Name = &'static str;

impl Serializer for FloatCheck {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    fn serialize_f32(self, number: f32) -> Result<(), Error> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<(), Error> {
        if number.is_finite() { Ok(()) } else { Err(ser::Error::custom("a float is not finite")) }
    }

    /// As for bincode, so that a type shows the same parts to both.
    fn is_human_readable(&self) -> bool {
        false
    }

    accept!(() = ();
        serialize_bool(bool), serialize_char(char), serialize_str(&str), serialize_bytes(&[u8]),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64), serialize_i128(i128),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64), serialize_u128(u128),
        serialize_none(), serialize_unit(), serialize_unit_struct(Name), serialize_unit_variant(Name, u32, Name));
    accept!(Self = FloatCheck;
        serialize_seq(Option<usize>), serialize_map(Option<usize>), serialize_tuple(usize),
        serialize_tuple_struct(Name, usize), serialize_tuple_variant(Name, u32, Name, usize),
        serialize_struct(Name, usize), serialize_struct_variant(Name, u32, Name, usize));
    look_into!(Self; serialize_some(), serialize_newtype_struct(Name), serialize_newtype_variant(Name, u32, Name));
}

compound! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(Name);
    SerializeStructVariant: serialize_field(Name);
}
