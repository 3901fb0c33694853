//! Values of the server's schema as JSON, and back.

use serde_json::{Value as Json, json};
use tickwright_client::Value;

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
