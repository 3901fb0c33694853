//! A world as bytes, and back. Saving, loading and ticking gives what ticking alone would.
//!
//! The bytes are canonical, so equal worlds give equal saves. They are for the build that wrote them only.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Roster, unit};

/// Far above any real world, and low enough that a damaged length is refused instead of allocated.
const SAVE_BYTES_MAX: usize = 1 << 30;

/// Why a saved world cannot be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The bytes are not a saved world.
    #[error("the saved world is damaged: {0}")]
    Damaged(#[from] bincode::error::DecodeError),
    /// The rules differ in what they save.
    #[error("the saved world holds {saved:?}, but these rules save {expected:?}")]
    OtherRules {
        /// The names of the state in the save.
        saved: Vec<String>,
        /// The names of the state in the rules.
        expected: Vec<String>,
    },
}

/// The kinds of state that are saved.
#[derive(Clone, Default)]
pub(crate) struct Saved {
    resources: Vec<ResourceCodec>,
    components: Vec<ComponentCodec>,
}

type Loaded = Result<(), LoadError>;

#[derive(Clone)]
struct ResourceCodec {
    name: &'static str,
    save: fn(&World) -> Vec<u8>,
    load: fn(&mut World, &[u8]) -> Loaded,
}

#[derive(Clone)]
struct ComponentCodec {
    name: &'static str,
    save: fn(EntityRef) -> Option<Vec<u8>>,
    load: fn(&mut EntityWorldMut, &[u8]) -> Loaded,
    describe: fn(EntityRef) -> Option<serde_json::Value>,
}

#[derive(Serialize, Deserialize)]
struct Image {
    names: Vec<String>,
    resources: Vec<Vec<u8>>,
    /// In order of id, with an entry for every kind of component.
    units: Vec<Vec<Option<Vec<u8>>>>,
}

impl Saved {
    pub fn add_resource<T: Resource + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.resources.push(ResourceCodec {
            name,
            save: |world| encode(world.resource::<T>()),
            load: |world, bytes| decode::<T>(bytes).map(|resource| world.insert_resource(resource)),
        });
    }

    pub fn add_component<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        assert!(self.components.iter().all(|codec| codec.name != name), "two components are named `{name}`");
        self.components.push(ComponentCodec {
            name,
            save: |unit| unit.get::<T>().map(encode),
            describe: |unit| serde_json::to_value(unit.get::<T>()?).ok(),
            load: |unit, bytes| {
                unit.insert(decode::<T>(bytes)?);
                Ok(())
            },
        });
    }

    pub fn save(&self, world: &World) -> Vec<u8> {
        let save_unit = |entity| self.components.iter().map(|codec| (codec.save)(world.entity(entity))).collect();
        encode(&Image {
            names: self.names(),
            resources: self.resources.iter().map(|codec| (codec.save)(world)).collect(),
            units: world.resource::<Roster>().iter().map(|(_, entity)| save_unit(entity)).collect(),
        })
    }

    /// Fills a world that has no units yet.
    pub fn load(&self, world: &mut World, bytes: &[u8]) -> Loaded {
        let image: Image = decode(bytes)?;
        if image.names != self.names() {
            return Err(LoadError::OtherRules { saved: image.names, expected: self.names() });
        }
        for (codec, bytes) in self.resources.iter().zip(&image.resources) {
            (codec.load)(world, bytes)?;
        }
        for components in &image.units {
            let mut unit = world.spawn_empty();
            for (codec, bytes) in self.components.iter().zip(components) {
                if let Some(bytes) = bytes {
                    (codec.load)(&mut unit, bytes)?;
                }
            }
            let entity = unit.id();
            unit::enrol(world, entity).ok_or(bincode::error::DecodeError::Other("a unit lacks its id or body"))?;
        }
        Ok(())
    }

    pub fn describe(&self, unit: EntityRef) -> serde_json::Map<String, serde_json::Value> {
        self.components.iter().filter_map(|codec| Some((codec.name.to_owned(), (codec.describe)(unit)?))).collect()
    }

    fn names(&self) -> Vec<String> {
        let resources = self.resources.iter().map(|codec| codec.name);
        resources.chain(self.components.iter().map(|codec| codec.name)).map(String::from).collect()
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard()).expect("saved state is plain data")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, LoadError> {
    let config = bincode::config::standard().with_limit::<SAVE_BYTES_MAX>();
    Ok(bincode::serde::decode_from_slice(bytes, config)?.0)
}
