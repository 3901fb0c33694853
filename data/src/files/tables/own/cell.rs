//! Reads a cell as whatever type serde asks for, by the rules of the built-in tables.

use serde::de::value::{Error, SeqDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::Scope;
use super::keys::check_reference;
use crate::files::names::not_one_of;
use crate::files::sheet::{Cell, Value, normalised};

pub struct Typed<'a> {
    pub cell: Cell<'a>,
    pub scope: &'a Scope<'a>,
    /// The list of which the cell is an item.
    pub list: Option<&'a ListCommas>,
}

/// Whether a comma of a list may be part of a number, if the items are whole numbers and if they have fractions.
pub struct ListCommas {
    is_doubtful_among_wholes: bool,
    is_doubtful_among_fractions: bool,
}

impl<'a> Typed<'a> {
    /// The cell, unless it may be only a piece of a number that its list was split in.
    fn number(&self, is_doubtful: fn(&ListCommas) -> bool) -> Result<Cell<'a>, Error> {
        if self.list.is_some_and(is_doubtful) {
            return Err(de::Error::custom(
                "a comma between digits could part the list or belong to a number; \
                 write decimal points and no thousands separators, and part the items with spaces",
            ));
        }
        Ok(self.cell)
    }
}

fn checked<T>(outcome: Result<T, String>) -> Result<T, Error> {
    outcome.map_err(de::Error::custom)
}

macro_rules! whole_numbers {
    ($($method:ident: $type:ty),+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            let cell = self.number(|list| list.is_doubtful_among_wholes)?;
            visitor.visit_i64(checked(cell.whole_within(<$type>::MIN as f64..=<$type>::MAX as f64))?)
        }
    )+};
}

impl<'de> Deserializer<'de> for Typed<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_string(checked(self.cell.text())?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(checked(self.cell.yes_or_no())?)
    }

    whole_numbers!(deserialize_i8: i8, deserialize_i16: i16, deserialize_i32: i32, deserialize_i64: i64);
    whole_numbers!(deserialize_u8: u8, deserialize_u16: u16, deserialize_u32: u32, deserialize_u64: u64);

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f32(checked(self.number(|list| list.is_doubtful_among_fractions)?.real())?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let cell = self.number(|list| list.is_doubtful_among_fractions)?;
        visitor.visit_f64(checked(cell.number_within(f64::MIN..=f64::MAX))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        let Self { cell, scope, .. } = self;
        checked(match name {
            "UnitName" => scope.units.read(cell).map(drop),
            "SkillName" => scope.skills.read(cell).map(drop),
            "BuffName" => scope.buffs.read(cell).map(drop),
            "GroupName" => scope.groups.read(cell).map(drop),
            _ => check_reference(&scope.own, name, cell),
        })?;
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = checked(self.cell.list(|item| item.text().map(Value::Text)))?;
        let commas = ListCommas {
            is_doubtful_among_wholes: self.cell.has_doubtful_comma(false),
            is_doubtful_among_fractions: self.cell.has_doubtful_comma(true),
        };
        let items =
            items.iter().map(|item| Typed { cell: self.cell.holding(item), scope: self.scope, list: Some(&commas) });
        SeqDeserializer::new(items).deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let text = checked(self.cell.text())?;
        let letters = |word: &str| normalised(word).replace('_', "");
        let variant = variants
            .iter()
            .find(|variant| letters(variant) == letters(&text))
            .ok_or_else(|| not_one_of(&text, variants));
        visitor.visit_enum(checked(variant)?.into_deserializer())
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Typed<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
