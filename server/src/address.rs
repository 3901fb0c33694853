//! The names of places.

use std::sync::Arc;

use glam::IVec2;
use serde::{Deserialize, Serialize};

/// Names an open space. None is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ZoneId(pub u64);

impl ZoneId {
    pub(crate) const REALM: Self = Self(0);
}

/// Where a character can be: a map, and perhaps one instance of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address {
    /// The name of the map.
    pub space: Arc<str>,
    /// The copy that everyone shares has none.
    pub instance: Option<String>,
}

impl Address {
    /// The address of an instance, or of the shared copy of a space.
    pub fn new(space: &str, instance: Option<&str>) -> Self {
        Self { space: space.into(), instance: instance.map(String::from) }
    }
}

/// Where a character has stood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub space: String,
    pub instance: Option<String>,
    /// Which copy of an instanced space that was. The position counts in no other.
    pub copy: Option<u64>,
    pub at_cm: Option<IVec2>,
}

impl Place {
    pub fn address(&self) -> Address {
        Address::new(&self.space, self.instance.as_deref())
    }
}
