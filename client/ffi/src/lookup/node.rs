//! Following a path. A packed value is read where it lies, by passing over what comes before.

use std::borrow::Cow;

use serde_json::{Value as Json, json};
use tickwright_client::{Replica, Value};
use tickwright_net::{
    Schema,
    wire::{BitReader, Malformed, Shape},
};

use super::json::{EITHER_NAMES, to_json};
use crate::result::{Failure, Result};

type Packed<'a> = (&'a Shape, BitReader<'a>);

/// Where a path has got to.
pub(super) enum Node<'a> {
    Unit(&'a Replica, &'a Schema),
    /// With the name of its type.
    Event(&'a str, Packed<'a>),
    Packed(Packed<'a>),
    Json(&'a Json),
}

impl From<Malformed> for Failure {
    fn from(_: Malformed) -> Self {
        failure!(Unreadable, "the server sent a value that does not fit its schema")
    }
}

impl<'a> Node<'a> {
    pub fn follow(mut self, path: &str) -> Result<Self> {
        let mut rest = path;
        while !rest.is_empty() {
            // A designer's column or a map's mark may have dots in its name.
            if let Self::Json(json) = self
                && let Some(found) = json.get(rest)
            {
                return Ok(Self::Json(found));
            }
            let step;
            (step, rest) = rest.split_once('.').unwrap_or((rest, ""));
            self = self.child(step, path)?.ok_or_else(|| absent(path))?;
        }
        Ok(self)
    }

    pub fn number(self, path: &str) -> Result<f64> {
        let number = match self.innermost(path)? {
            Self::Json(Json::Bool(is_true)) => Some((*is_true).into()),
            Self::Json(Json::Array(items)) => Some(items.len() as f64),
            // The `client.NAME` columns are all text.
            Self::Json(Json::String(text)) => text.parse().ok(),
            Self::Json(json) => json.as_f64(),
            Self::Packed((Shape::List(_), mut reader)) => Some(reader.length()? as f64),
            Self::Packed((shape, mut reader)) => match shape.read(&mut reader)? {
                Value::Bool(is_true) => Some(is_true.into()),
                Value::Unsigned(number) => Some(number as f64),
                Value::Signed(number) => Some(number as f64),
                Value::Float(number) => Some(number.into()),
                _ => None,
            },
            Self::Unit(..) | Self::Event(..) => None,
        };
        number.ok_or_else(|| failure!(BadArgument, "`{path}` is not a number"))
    }

    pub fn text(self, path: &str) -> Result<Cow<'a, str>> {
        match self.innermost(path)? {
            Self::Json(Json::String(text)) => Ok(text.into()),
            Self::Packed((Shape::Text, mut reader)) => {
                Ok(<String as tickwright_net::wire::Packed>::read(&mut reader)?.into())
            }
            _ => Err(failure!(BadArgument, "`{path}` is not text")),
        }
    }

    pub fn json(self) -> Result<Cow<'a, Json>> {
        let read = |(shape, mut reader): Packed| shape.read(&mut reader).map(to_json);
        Ok(Cow::Owned(match self {
            Self::Json(json) => return Ok(Cow::Borrowed(json)),
            Self::Packed(packed) => read(packed)?,
            Self::Event(name, packed) => json!({ name: read(packed)? }),
            Self::Unit(unit, schema) => {
                let names = schema.components.iter().chain(&schema.private).map(|layout| &layout.name);
                names.filter_map(|name| Some((name, to_json(unit.value(name)?)))).collect()
            }
        }))
    }

    /// Gives none for what might be there at another time, and fails for what never could be.
    fn child(self, step: &str, path: &str) -> Result<Option<Self>> {
        let unknown = || failure!(BadArgument, "the game's schema has no `{step}`, as in `{path}`");
        Ok(match self {
            Self::Unit(unit, schema) => match unit.packed(step) {
                None if !schema.has_component(step) => return Err(unknown()),
                packed => packed.map(Self::Packed),
            },
            Self::Event(name, packed) => (name == step).then_some(Self::Packed(packed)),
            Self::Json(Json::Array(items)) => {
                step.parse().ok().and_then(|place: usize| items.get(place)).map(Self::Json)
            }
            Self::Json(json) => json.get(step).map(Self::Json),
            Self::Packed((Shape::Optional(inner), mut reader)) => {
                reader.flag()?.then(|| Self::Packed((inner, reader)).child(step, path)).transpose()?.flatten()
            }
            Self::Packed((Shape::Either(shapes), mut reader)) => {
                let wanted = EITHER_NAMES.iter().position(|name| *name == step).ok_or_else(unknown)?;
                (reader.flag()? == (wanted == 0)).then(|| Self::Packed((&shapes[wanted], reader)))
            }
            Self::Packed((Shape::List(item), mut reader)) => {
                let place: usize = step.parse().map_err(|_| unknown())?;
                if place >= reader.length()? {
                    return Ok(None);
                }
                (0..place).try_for_each(|_| item.skip(&mut reader))?;
                Some(Self::Packed((item, reader)))
            }
            Self::Packed((Shape::Fields(fields), mut reader)) => {
                let place = fields.iter().position(|(name, _)| name == step).ok_or_else(unknown)?;
                fields[..place].iter().try_for_each(|(_, shape)| shape.skip(&mut reader))?;
                Some(Self::Packed((&fields[place].1, reader)))
            }
            Self::Packed(_) => return Err(unknown()),
        })
    }

    /// Goes into optional values, and types with one field.
    fn innermost(self, path: &str) -> Result<Self> {
        match self {
            Self::Packed((Shape::Optional(inner), mut reader)) => {
                if reader.flag()? {
                    Self::Packed((inner, reader)).innermost(path)
                } else {
                    Err(absent(path))
                }
            }
            Self::Packed((Shape::Fields(fields), reader)) if fields.len() == 1 => {
                Self::Packed((&fields[0].1, reader)).innermost(path)
            }
            Self::Json(Json::Null) => Err(absent(path)),
            node => Ok(node),
        }
    }
}

fn absent(path: &str) -> Failure {
    failure!(Absent, "there is nothing at `{path}`")
}
