//! A reference from one of a game's own tables to another.

use std::{any, fmt, marker::PhantomData, ops::Deref};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Visitor};

/// A column of a game's own table that has to name a row of the table whose rows are `R`, which may be the same one.
pub struct RowName<R>(String, PhantomData<fn() -> R>);

impl<R> RowName<R> {
    /// Serde hands a reader only the name of a type, so this one includes the row's type.
    pub(crate) fn serde_name() -> &'static str {
        any::type_name::<Self>()
    }
}

impl<R> Deref for RowName<R> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

// Derives would ask the same of `R`.
impl<R> Eq for RowName<R> {}

impl<R> PartialEq for RowName<R> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<R> Clone for RowName<R> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<R> fmt::Debug for RowName<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<R> Serialize for RowName<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(Self::serde_name(), &self.0)
    }
}

impl<'de, R> Deserialize<'de> for RowName<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(deserializer.deserialize_newtype_struct(Self::serde_name(), KeyVisitor)?, PhantomData))
    }
}

struct KeyVisitor;

impl<'de> Visitor<'de> for KeyVisitor {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the key of a row")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        String::deserialize(deserializer)
    }
}
