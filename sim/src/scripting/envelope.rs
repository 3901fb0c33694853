//! A typed message between two parts of one server.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Far above any real message, and low enough that a damaged length is refused instead of allocated.
const BYTES_MAX: usize = 1 << 28;

/// A value, encoded, with the name that its handlers listen for. It means something only to the build that made it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    /// By default, the name of its type.
    pub name: String,
    /// The value. A struct's bytes are those of its fields, one after the other.
    pub bytes: Vec<u8>,
}

impl Envelope {
    /// Encodes a value under the name of its type.
    ///
    /// # Panics
    /// If serde cannot write it without naming its fields, as with `flatten`.
    pub fn of<T: Serialize>(value: &T) -> Self {
        Self::named(std::any::type_name::<T>(), value)
    }

    /// The same, under another name.
    pub fn named(name: &str, value: &impl Serialize) -> Self {
        Self { name: name.into(), bytes: Vec::new() }.followed_by(value)
    }

    /// Adds one more field.
    #[must_use]
    pub fn followed_by(mut self, value: &impl Serialize) -> Self {
        if let Err(error) = bincode::serde::encode_into_std_write(value, &mut self.bytes, bincode::config::standard()) {
            panic!("`{}` cannot be serialised: {error}", self.name);
        }
        self
    }

    /// Decodes the bytes of an envelope.
    pub fn open<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
        let config = bincode::config::standard().with_limit::<BYTES_MAX>();
        bincode::serde::decode_from_slice(bytes, config).ok().map(|(value, _)| value)
    }
}
