//! Values of the server's schema as JSON, and back.

use serde_json::{Value as Json, json};
use tickwright_client::Value;
use tickwright_net::wire::Shape;

use crate::result::Result;

/// The keys under which a value is the first of two shapes, or the second.
pub(super) const EITHER_NAMES: [&str; 2] = ["first", "second"];

pub(super) fn to_json(value: Value) -> Json {
    match value {
        Value::Bool(is_true) => is_true.into(),
        Value::Unsigned(number) => number.into(),
        Value::Signed(number) => number.into(),
        Value::Float(number) => number.into(),
        Value::Text(text) => text.into(),
        Value::Bytes(bytes) => bytes.into(),
        Value::Absent => Json::Null,
        Value::Either(is_first, value) => json!({ EITHER_NAMES[usize::from(!is_first)]: to_json(*value) }),
        Value::List(items) => items.into_iter().map(to_json).collect(),
        Value::Fields(fields) => fields.into_iter().map(|(name, value)| (name, to_json(value))).collect(),
    }
}

/// JSON has one kind of number and no bytes, so the shape says which is meant. `path` is for errors.
pub(super) fn from_json(json: &Json, shape: &Shape, path: &str) -> Result<Value> {
    let expected = |what| failure!(BadArgument, "`{path}` should be {what}");
    let within = |step: &str, json, shape| from_json(json, shape, &format!("{path}.{step}"));
    Ok(match shape {
        Shape::Bool => Value::Bool(json.as_bool().ok_or_else(|| expected("true or false"))?),
        Shape::Bits(_) | Shape::Unsigned => {
            Value::Unsigned(json.as_u64().ok_or_else(|| expected("a whole number from 0"))?)
        }
        Shape::Signed => Value::Signed(json.as_i64().ok_or_else(|| expected("a whole number"))?),
        Shape::Float => Value::Float(json.as_f64().ok_or_else(|| expected("a number"))? as f32),
        Shape::Text => Value::Text(json.as_str().ok_or_else(|| expected("text"))?.into()),
        Shape::Bytes => Value::Bytes(serde_json::from_value(json.clone()).map_err(|_| expected("a list of bytes"))?),
        Shape::Optional(_) if json.is_null() => Value::Absent,
        Shape::Optional(shape) => from_json(json, shape, path)?,
        Shape::Either(shapes) => {
            let place = usize::from(json.get(EITHER_NAMES[0]).is_none());
            let name = EITHER_NAMES[place];
            Value::Either(place == 0, Box::new(within(name, &json[name], &shapes[place])?))
        }
        Shape::List(shape) => {
            let items = json.as_array().ok_or_else(|| expected("a list"))?.iter().enumerate();
            Value::List(items.map(|(place, item)| within(&place.to_string(), item, shape)).collect::<Result<_>>()?)
        }
        Shape::Fields(fields) => {
            let mut names = json.as_object().ok_or_else(|| expected("an object"))?.keys();
            if let Some(stray) = names.find(|name| fields.iter().all(|(known, _)| known != *name)) {
                return Err(failure!(BadArgument, "`{path}` has no field `{stray}`"));
            }
            let values = fields.iter().map(|(name, shape)| Ok((name.clone(), within(name, &json[name], shape)?)));
            Value::Fields(values.collect::<Result<_>>()?)
        }
    })
}
