//! Which copy of a map a space is.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Json;

/// The resource that says which instance a system is running in.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Instance {
    name: Option<String>,
    parameters: Option<Json>,
}

impl Instance {
    /// For the server, as it opens a space.
    pub fn new(name: Option<String>, parameters: Option<Json>) -> Self {
        Self { name, parameters }
    }

    /// Its name. The copy that everyone shares has none.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What the realm opened it with, if that can be read as a `T`. Each call reads the value again.
    pub fn parameters<T: DeserializeOwned>(&self) -> Option<T> {
        self.parameters.as_ref()?.parse().ok()
    }
}
