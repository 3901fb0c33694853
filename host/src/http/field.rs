//! Deserializes a request's fields. Errors name the field, and never a Rust type.

use std::fmt;

use serde::{
    de::{
        self, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor,
        value::{MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use serde_json::Value;

/// One value of a request, with the name that the sender gave it.
pub(super) struct Field {
    name: String,
    value: Value,
    /// The raw text, if it came from a URL. There, only the target type says whether `12` is a number or a name.
    text: Option<String>,
}

/// It displays as `count: must be a whole number from 0 to 65535, not -1`.
#[derive(Debug)]
pub(super) struct FieldError {
    field: Option<String>,
    message: String,
}

impl Field {
    pub fn from_json(name: &str, value: Value) -> Self {
        Self { name: name.into(), value, text: None }
    }

    pub fn from_url(name: &str, text: &str) -> Self {
        let scalar = text.parse::<Value>().ok().filter(|value| value.is_number() || value.is_boolean());
        Self { name: name.into(), value: scalar.unwrap_or_else(|| text.into()), text: Some(text.into()) }
    }
}

impl<'de> Deserializer<'de> for Field {
    type Error = FieldError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        let read = match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(value),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Value::String(text) => visitor.visit_string(text),
            Value::Array(items) => {
                let items = items.into_iter().enumerate();
                let fields = items.map(|(index, item)| Self::from_json(&format!("{}[{index}]", self.name), item));
                SeqDeserializer::new(fields).deserialize_any(visitor)
            }
            Value::Object(entries) => {
                let fields = entries.into_iter().map(|(name, value)| (name.clone(), Self::from_json(&name, value)));
                MapDeserializer::new(fields).deserialize_any(visitor)
            }
        };
        read.map_err(|error| error.or_in(&self.name))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        match &self.text {
            Some(text) => Self::from_json(&self.name, text.as_str().into()).deserialize_any(visitor),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_newtype_struct(self)
    }

    /// An enum is one of a few words.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, FieldError> {
        let word = self.value.as_str().map_or_else(|| self.value.to_string(), String::from);
        visitor.visit_enum(word.into_deserializer()).map_err(|error: FieldError| error.or_in(&self.name))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct seq tuple tuple_struct map
        struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, FieldError> for Field {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl FieldError {
    /// Names `field` as the cause, unless the error already names an inner field.
    fn or_in(mut self, field: &str) -> Self {
        self.field.get_or_insert_with(|| field.into());
        self
    }
}

impl de::Error for FieldError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { field: None, message: message.to_string() }
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::custom(format!("must be {}, not {}", describe_expected(expected), describe_found(found)))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Self::custom(format!("must be {}, not a list of {length}", describe_expected(expected)))
    }

    fn unknown_variant(word: &str, words: &[&str]) -> Self {
        Self::custom(format!("must be one of {}, not {word:?}", words.join(", ")))
    }

    fn unknown_field(field: &str, fields: &[&str]) -> Self {
        Self::custom(format!("has an unknown field `{field}`; it can have {}", fields.join(", ")))
    }

    fn missing_field(field: &str) -> Self {
        Self::custom("is missing").or_in(field)
    }

    fn duplicate_field(field: &str) -> Self {
        Self::custom("is given twice").or_in(field)
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.field.as_deref().unwrap_or("the request"), self.message)
    }
}

impl std::error::Error for FieldError {}

/// serde tells what it expected only as text, in Rust's terms.
fn describe_expected(expected: &dyn Expected) -> String {
    let up_to = |max: u32| format!("a whole number from 0 to {max}");
    let expected = expected.to_string();
    match expected.split(' ').collect::<Vec<_>>()[..] {
        ["u8"] => up_to(u8::MAX.into()),
        ["u16"] => up_to(u16::MAX.into()),
        ["u32"] => up_to(u32::MAX),
        ["u64" | "usize"] => "a whole number from 0 up".into(),
        ["i8" | "i16" | "i32" | "i64"] => "a whole number".into(),
        ["f32" | "f64"] => "a number".into(),
        ["a", "boolean"] => "true or false".into(),
        ["a", "string"] => "text in quotes".into(),
        ["a", "sequence"] => "a list".into(),
        ["a", "sequence", "of", length, ..]
        | ["an", "array", "of", "length", length]
        | [length, _, "in", "sequence"] => {
            format!("a list of {length}")
        }
        ["struct", ..] | ["a", "map"] => "an object".into(),
        _ => expected,
    }
}

fn describe_found(found: Unexpected<'_>) -> String {
    match found {
        Unexpected::Bool(value) => value.to_string(),
        Unexpected::Unsigned(number) => number.to_string(),
        Unexpected::Signed(number) => number.to_string(),
        Unexpected::Float(number) => format!("{number:?}"),
        Unexpected::Str(text) => format!("{text:?}"),
        Unexpected::Unit => "null".into(),
        Unexpected::Seq => "a list".into(),
        _ => "an object".into(),
    }
}

#[test]
fn an_error_names_its_field_and_what_that_takes() {
    use serde::Deserialize;

    #[derive(Debug, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Verb {
        Join,
        Leave,
    }
    fn error<T: de::DeserializeOwned + fmt::Debug>(json: &str) -> String {
        T::deserialize(Field::from_json("it", json.parse().unwrap())).unwrap_err().to_string()
    }
    assert_eq!(error::<u16>("70000"), "it: must be a whole number from 0 to 65535, not 70000");
    assert_eq!(error::<Option<u32>>("1.5"), "it: must be a whole number from 0 to 4294967295, not 1.5");
    assert_eq!(error::<tickwright_sim::UnitId>("-1"), "it: must be a whole number from 0 up, not -1");
    assert_eq!(error::<bool>(r#""yes""#), r#"it: must be true or false, not "yes""#);
    assert_eq!(error::<Verb>(r#""jion""#), r#"it: must be one of join, leave, not "jion""#);
    assert_eq!(error::<glam::Vec2>("[1]"), "it: must be a list of 2, not a list of 1");
    assert_eq!(error::<glam::Vec2>("[1, 2, 3]"), "it: must be a list of 2, not a list of 3");
    assert_eq!(error::<glam::Vec2>("[1, {}]"), "it[1]: must be a number, not an object");

    assert_eq!(String::deserialize(Field::from_url("it", "12")).unwrap(), "12");
    assert_eq!(u64::deserialize(Field::from_url("it", "12")).unwrap(), 12);
    assert_eq!(
        f32::deserialize(Field::from_url("it", "NaN")).unwrap_err().to_string(),
        r#"it: must be a number, not "NaN""#
    );
}
