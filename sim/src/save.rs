//! A world as bytes, and back. Saving, loading and ticking gives what ticking alone would.
//!
//! The bytes are canonical, so equal worlds give equal saves. They are for the build that wrote them only.

use std::{any::TypeId, collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use tickwright_data::Tables;

use crate::{CommandError, Editions, Json, Roster, unit};

/// Far above any real world, and low enough that a damaged length is refused instead of allocated.
const SAVE_BYTES_MAX: usize = 1 << 30;

/// All of a world's state.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedSpace {
    /// Everything but the tables.
    pub bytes: Vec<u8>,
    /// The editions that it goes by. They are kept apart, since many worlds share them.
    pub tables: Vec<Arc<Tables>>,
}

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
    lasting: Vec<LastingCodec>,
}

type Loaded = Result<(), LoadError>;

#[derive(Clone)]
struct ResourceCodec {
    name: &'static str,
    save: fn(&World, &mut Vec<u8>),
    load: fn(&mut World, &mut &[u8]) -> Loaded,
}

#[derive(Clone)]
struct ComponentCodec {
    name: &'static str,
    type_id: TypeId,
    save: fn(EntityRef, &mut Vec<u8>),
    load: fn(&mut EntityWorldMut, &mut &[u8]) -> Loaded,
    describe: fn(EntityRef) -> Option<serde_json::Value>,
}

/// For a component that goes with a [`Character`](crate::Character).
#[derive(Clone)]
struct LastingCodec {
    name: &'static str,
    keep: fn(EntityRef) -> Option<Json>,
    restore: fn(&mut EntityWorldMut, &Json) -> serde_json::Result<()>,
}

impl Saved {
    pub fn add_resource<T: Resource + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        if self.has_resource(name) {
            return;
        }
        self.resources.push(ResourceCodec {
            name,
            save: |world, bytes| encode(world.resource::<T>(), bytes),
            load: |world, bytes| decode::<T>(bytes).map(|resource| world.insert_resource(resource)),
        });
    }

    pub fn has_component(&self, type_id: TypeId) -> bool {
        self.components.iter().any(|codec| codec.type_id == type_id)
    }

    pub fn has_resource(&self, name: &str) -> bool {
        self.resources.iter().any(|codec| codec.name == name)
    }

    pub fn add_component<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        if self.has_component(TypeId::of::<T>()) {
            return;
        }
        assert!(self.components.iter().all(|codec| codec.name != name), "two components are named `{name}`");
        self.components.push(ComponentCodec {
            name,
            type_id: TypeId::of::<T>(),
            save: |unit, bytes| encode(&unit.get::<T>(), bytes),
            load: |unit, bytes| decode::<Option<T>>(bytes).map(|value| _ = value.map(|value| unit.insert(value))),
            describe: |unit| serde_json::to_value(unit.get::<T>()?).ok(),
        });
    }

    pub fn add_lasting<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        assert!(self.lasting.iter().all(|codec| codec.name != name), "two components are named `{name}`");
        self.lasting.push(LastingCodec {
            name,
            keep: |unit| unit.get::<T>().map(|value| Json::of(value).expect("a lasting component fits JSON")),
            restore: |unit, json| json.parse::<T>().map(|value| _ = unit.insert(value)),
        });
    }

    pub fn save(&self, world: &World) -> SavedSpace {
        let (mut bytes, units) = (Vec::new(), world.resource::<Roster>().iter());
        encode(&(self.names(), units.len()), &mut bytes);
        self.resources.iter().for_each(|codec| (codec.save)(world, &mut bytes));
        for (_, entity) in units {
            let unit = world.entity(entity);
            self.components.iter().for_each(|codec| (codec.save)(unit, &mut bytes));
        }
        SavedSpace { bytes, tables: world.resource::<Editions>().all_tables() }
    }

    /// Fills a world that has no units yet.
    pub fn load(&self, world: &mut World, saved: &SavedSpace) -> Loaded {
        let (bytes, damaged) = (&mut &saved.bytes[..], bincode::error::DecodeError::Other);
        let (names, unit_count): (Vec<String>, usize) = decode(bytes)?;
        if names != self.names() {
            return Err(LoadError::OtherRules { saved: names, expected: self.names() });
        }
        self.resources.iter().try_for_each(|codec| (codec.load)(world, bytes))?;
        world.resource_mut::<Editions>().fill_in(&saved.tables).ok_or(damaged("some of its tables are missing"))?;
        for _ in 0..unit_count {
            let mut unit = world.spawn_empty();
            self.components.iter().try_for_each(|codec| (codec.load)(&mut unit, bytes))?;
            let entity = unit.id();
            unit::enrol(world, entity).ok_or(damaged("a unit lacks its id or body"))?;
        }
        Ok(())
    }

    pub fn describe(&self, unit: EntityRef) -> serde_json::Map<String, serde_json::Value> {
        self.components.iter().filter_map(|codec| Some((codec.name.to_owned(), (codec.describe)(unit)?))).collect()
    }

    pub fn lasting_of(&self, unit: EntityRef) -> impl Iterator<Item = (String, Json)> {
        self.lasting.iter().filter_map(move |codec| Some((codec.name.to_owned(), (codec.keep)(unit)?)))
    }

    /// Gives a unit its lasting components, and returns those that these rules lack.
    pub fn restore_lasting(
        &self,
        unit: &mut EntityWorldMut,
        components: &BTreeMap<String, Json>,
    ) -> Result<BTreeMap<String, Json>, CommandError> {
        let mut unknown = BTreeMap::new();
        for (name, json) in components {
            match self.lasting.iter().find(|codec| codec.name == name) {
                Some(codec) => {
                    (codec.restore)(unit, json).map_err(|why| CommandError::Unreadable(format!("{name}: {why}")))?
                }
                None => _ = unknown.insert(name.clone(), json.clone()),
            }
        }
        Ok(unknown)
    }

    fn names(&self) -> Vec<String> {
        let resources = self.resources.iter().map(|codec| codec.name);
        resources.chain(self.components.iter().map(|codec| codec.name)).map(String::from).collect()
    }
}

fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) {
    bincode::serde::encode_into_std_write(value, bytes, bincode::config::standard())
        .expect("saved state is plain data");
}

fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, LoadError> {
    let config = bincode::config::standard().with_limit::<SAVE_BYTES_MAX>();
    Ok(bincode::serde::decode_from_std_read(bytes, config)?)
}
