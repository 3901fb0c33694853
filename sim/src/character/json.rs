//! JSON that can also travel in a format that does not describe itself.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned, ser::Error};
use serde_json::value::RawValue;

/// A JSON value as its text. Within JSON it is written as itself, and in a binary format as a string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json(String);

impl Json {
    /// Fails for what JSON cannot hold, such as a map whose keys are not text or numbers.
    pub fn of(value: &impl Serialize) -> serde_json::Result<Self> {
        serde_json::to_string(value).map(Self)
    }

    /// The same, but it also fails for a value that would not come back, and says why.
    pub fn checked<T: Serialize + DeserializeOwned>(value: &T) -> Result<Self, String> {
        let json = Self::of(value).map_err(|error| format!("JSON cannot hold it: {error}"))?;
        match json.parse::<T>() {
            Ok(_) => Ok(json),
            Err(error) => Err(format!("it would not load again, as happens with a NaN or an infinity: {error}")),
        }
    }

    /// The JSON.
    pub fn text(&self) -> &str {
        &self.0
    }

    pub(crate) fn into_text(self) -> String {
        self.0
    }

    /// Reads the value.
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.0)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serde_json::from_str::<&RawValue>(&self.0).map_err(S::Error::custom)?.serialize(serializer),
            false => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => Box::<RawValue>::deserialize(deserializer).map(|raw| Self(raw.get().into())),
            false => String::deserialize(deserializer).map(Self),
        }
    }
}
