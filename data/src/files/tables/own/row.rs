//! Presents a row to serde as a struct, and assigns each error to a column.

use std::fmt::{self, Display};

use serde::de::value::{self, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde::{Serialize, forward_to_deserialize_any};

use super::Scope;
use super::cell::Typed;
use crate::files::sheet::Row;

/// The row as JSON, unless it has problems, all of which are reported.
pub fn read<R: Serialize + DeserializeOwned>(row: &mut Row<'_>, scope: &Scope<'_>) -> Option<String> {
    let columns = columns_of::<R>();
    // Serde stops at a wrong cell. Each try leaves out those before, and so finds the next.
    loop {
        let message = match R::deserialize(Cells { row, scope, columns }) {
            Ok(value) => match serde_json::to_string(&value) {
                Ok(json) => return Some(json),
                Err(error) => error.to_string(),
            },
            Err(RowError::Reported) => continue,
            Err(RowError::Missing(column)) => {
                row.report_missing(column, "every row needs one");
                return None;
            }
            Err(RowError::OfRow(message)) => message,
        };
        row.report(columns[0], message);
        return None;
    }
}

#[derive(Debug)]
enum RowError {
    Reported,
    Missing(&'static str),
    OfRow(String),
}

impl de::Error for RowError {
    fn custom<T: Display>(message: T) -> Self {
        Self::OfRow(message.to_string())
    }

    fn missing_field(column: &'static str) -> Self {
        Self::Missing(column)
    }
}

impl Display for RowError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl std::error::Error for RowError {}

/// The filled cells of the columns that are left.
struct Cells<'a, 'row> {
    row: &'a mut Row<'row>,
    scope: &'a Scope<'a>,
    columns: &'static [&'static str],
}

impl<'de> Deserializer<'de> for Cells<'_, '_> {
    type Error = RowError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, RowError> {
        visitor.visit_map(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de> MapAccess<'de> for Cells<'_, '_> {
    type Error = RowError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, RowError> {
        let is_usable = |column: &&str| self.row.is_filled(column) && !self.row.is_in_doubt(column);
        self.columns = &self.columns[self.columns.iter().position(is_usable).unwrap_or(self.columns.len())..];
        self.columns.first().map(|column| seed.deserialize(StrDeserializer::new(column))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, RowError> {
        let column = self.columns.split_off_first().expect("a key came first");
        let scope = self.scope;
        let value = self
            .row
            .get(column, |cell| seed.deserialize(Typed { cell, scope, list: None }).map_err(|why| why.to_string()));
        value.ok_or(RowError::Reported)
    }
}

/// The names of a struct's fields. Any other type has none.
pub fn columns_of<R: DeserializeOwned>() -> &'static [&'static str] {
    let mut columns: &[&str] = &[];
    drop(R::deserialize(Probe(&mut columns)));
    columns
}

/// Notes what a type asks for, and gives it nothing.
struct Probe<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, value::Error> {
        Err(de::Error::custom("there is no row yet"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, value::Error> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
