//! A world as bytes, and back. Saving, loading and ticking gives what ticking alone would.
//!
//! The bytes are canonical, so equal worlds give equal saves. They are for the build that wrote them only.

mod gradual;
mod units;

use std::{any::TypeId, fmt::Display, sync::Arc};

use bevy_ecs::prelude::*;
use bincode::error::DecodeError;
use serde::{Serialize, de::DeserializeOwned};
use tickwright_data::Tables;

pub use gradual::{GradualSave, SavedParts};

use crate::{Asleep, Clock, Editions, Parts, Roster, state::Part, unit};
use units::UnitEncoder;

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
    Damaged(#[from] DecodeError),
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
    save: fn(&World, &mut Vec<u8>),
    load: fn(&mut World, &mut &[u8]) -> Loaded,
}

#[derive(Clone)]
struct ComponentCodec {
    name: &'static str,
    type_id: TypeId,
    /// For a unit that has the component.
    save: fn(EntityRef, &mut Vec<u8>),
    load: fn(&mut EntityWorldMut, &mut &[u8]) -> Loaded,
    describe: fn(EntityRef) -> Option<serde_json::Value>,
    for_each_changed_sleeper: fn(&mut World, &mut dyn FnMut(Entity)),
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

    pub fn add_part<T: Part + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.resources.push(ResourceCodec {
            name,
            save: |world, bytes| encode(world.part::<T>(), bytes),
            load: |world, bytes| decode::<T>(bytes).map(|part| *world.part_mut() = part),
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
            save: |unit, bytes| encode(unit.get::<T>().expect("its archetype has it"), bytes),
            load: |unit, bytes| decode::<T>(bytes).map(|value| _ = unit.insert(value)),
            describe: |unit| serde_json::to_value(unit.get::<T>()?).ok(),
            for_each_changed_sleeper: |world, each| {
                world.query_filtered::<Entity, (Changed<T>, With<Asleep>)>().iter(world).for_each(each);
            },
        });
    }

    /// For a type that was written with JSON in mind. Serde's `flatten` and `untagged` need a format that names fields.
    pub fn add_self_describing<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.add_component::<T>(name);
        let codec = self.components.iter_mut().find(|codec| codec.type_id == TypeId::of::<T>()).expect("it is added");
        codec.save = |unit, bytes| {
            let value = unit.get::<T>().expect("its archetype has it");
            ciborium::into_writer(value, bytes).unwrap_or_else(|error| unwritable::<T>(error));
        };
        codec.load = |unit, bytes| {
            let value = ciborium::from_reader::<T, _>(bytes);
            unit.insert(value.map_err(|error| DecodeError::OtherString(error.to_string()))?);
            Ok(())
        };
    }

    pub fn save(&self, world: &World, clock: Clock) -> SavedSpace {
        let mut bytes = self.encode_all_but_units(world, clock);
        let mut encoder = UnitEncoder::new(&self.components, world);
        world.resource::<Roster>().iter().for_each(|(_, entity)| encoder.encode(entity, &mut bytes));
        SavedSpace { bytes, tables: world.resource::<Editions>().all_tables() }
    }

    fn encode_all_but_units(&self, world: &World, clock: Clock) -> Vec<u8> {
        let mut bytes = Vec::new();
        encode(&(self.names(), clock, world.resource::<Roster>().iter().len()), &mut bytes);
        self.resources.iter().for_each(|codec| (codec.save)(world, &mut bytes));
        bytes
    }

    /// Fills a world that has no units yet, and gives the time of the save.
    pub fn load(&self, world: &mut World, saved: &SavedSpace) -> Result<Clock, LoadError> {
        let (bytes, damaged) = (&mut &saved.bytes[..], DecodeError::Other);
        let (names, clock, unit_count): (Vec<String>, Clock, usize) = decode(bytes)?;
        if names != self.names() {
            return Err(LoadError::OtherRules { saved: names, expected: self.names() });
        }
        self.resources.iter().try_for_each(|codec| (codec.load)(world, bytes))?;
        world.resource_mut::<Editions>().fill_in(&saved.tables).ok_or(damaged("some of its tables are missing"))?;
        for _ in 0..unit_count {
            let entity = units::decode(&self.components, world, bytes)?;
            unit::add_to_indexes(world, entity).ok_or(damaged("a unit lacks its id or body"))?;
        }
        Ok(clock)
    }

    pub fn describe(&self, unit: EntityRef) -> serde_json::Map<String, serde_json::Value> {
        self.components.iter().filter_map(|codec| Some((codec.name.to_owned(), (codec.describe)(unit)?))).collect()
    }

    fn names(&self) -> Vec<String> {
        let resources = self.resources.iter().map(|codec| codec.name);
        resources.chain(self.components.iter().map(|codec| codec.name)).map(String::from).collect()
    }
}

fn encode<T: Serialize>(value: &T, bytes: &mut Vec<u8>) {
    if let Err(error) = bincode::serde::encode_into_std_write(value, bytes, bincode::config::standard()) {
        unwritable::<T>(error);
    }
}

fn unwritable<T>(error: impl Display) -> ! {
    panic!("`{}` cannot be serialised: {error}", std::any::type_name::<T>())
}

fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, LoadError> {
    let config = bincode::config::standard().with_limit::<SAVE_BYTES_MAX>();
    Ok(bincode::serde::decode_from_std_read(bytes, config)?)
}
