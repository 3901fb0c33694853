//! A game's own components that go with a character, as JSON: writing them, and reading old and new shapes.

use std::{any::TypeId, collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use tickwright_data::catch_panic;

use super::{Json, autosave};
use crate::{CommandError, Rules};

/// The components that are saved with characters.
#[derive(Clone, Default)]
pub(crate) struct SavedComponents {
    writers: Vec<Writer>,
    /// One for each writer, and after it one for each migration to that writer's type.
    readers: Vec<Reader>,
    pub(super) watchers: Vec<autosave::WatcherRecipe>,
}

#[derive(Clone)]
struct Writer {
    name: &'static str,
    type_id: TypeId,
    write: fn(EntityRef) -> Result<Option<Json>, String>,
}

#[derive(Clone)]
struct Reader {
    /// The name that it reads, and the one under which the result is saved.
    name: &'static str,
    saved_as: &'static str,
    misfit: fn(&Json) -> Misfit,
    read: Read,
}

type Read = Arc<dyn Fn(&mut EntityWorldMut, &Json) -> serde_json::Result<()> + Send + Sync>;

/// How badly a type suits a stored value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Misfit {
    None,
    IgnoresFields,
    Unreadable,
}

/// A saved component whose value would not come back from JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsaved {
    /// The name that it is registered under.
    pub name: &'static str,
    /// What is wrong with the value.
    pub why: String,
    /// The index of the pet that has it, unless it is the character's own.
    pub pet: Option<usize>,
}

/// Keeps a component of characters through portals and between logins, as JSON under a name that must not change.
pub fn saved_component<T: Component + Serialize + DeserializeOwned>(rules: &mut Rules, name: &'static str) {
    let SavedComponents { writers, readers, watchers } = &mut rules.edit().saved_components;
    assert!(writers.iter().all(|writer| writer.name != name), "two components are named `{name}`");
    writers.push(Writer { name, type_id: TypeId::of::<T>(), write: write::<T> });
    readers.push(Reader::new(name, name, |value: T| value));
    watchers.push(autosave::watcher::<T>);
    autosave::register(rules);
    rules.edit().saved.add_self_describing::<T>(name);
}

/// Reads what was stored under `name` as an `Old`, and converts it to a [`saved_component`].
pub fn migration<Old: DeserializeOwned + 'static, T: Component>(
    rules: &mut Rules,
    name: &'static str,
    convert: impl Fn(Old) -> T + Send + Sync + 'static,
) {
    let SavedComponents { writers, readers, .. } = &mut rules.edit().saved_components;
    let Some(writer) = writers.iter().find(|writer| writer.type_id == TypeId::of::<T>()) else {
        panic!("register `{}` with `saved` before a migration to it", std::any::type_name::<T>());
    };
    readers.push(Reader::new(name, writer.name, convert));
}

impl Reader {
    fn new<Stored: DeserializeOwned + 'static, T: Component>(
        name: &'static str,
        saved_as: &'static str,
        convert: impl Fn(Stored) -> T + Send + Sync + 'static,
    ) -> Self {
        let read = move |unit: &mut EntityWorldMut, json: &Json| {
            unit.insert(convert(json.parse()?));
            Ok(())
        };
        Self { name, saved_as, misfit: misfit::<Stored>, read: Arc::new(read) }
    }
}

impl SavedComponents {
    /// Adds a unit's components to `stored`, and gives those that cannot be saved.
    pub(super) fn write(&self, unit: EntityRef, stored: &mut BTreeMap<String, Json>) -> Vec<Unsaved> {
        let mut unsaved = Vec::new();
        for &Writer { name, write, .. } in &self.writers {
            match catch_panic(|| write(unit)).flatten() {
                Ok(json) => stored.extend(json.map(|json| (name.to_owned(), json))),
                Err(why) => unsaved.push(Unsaved { name, why, pet: None }),
            }
        }
        unsaved
    }

    /// Gives a unit its components, and returns those that these rules have no use for.
    pub(super) fn read(
        &self,
        unit: &mut EntityWorldMut,
        stored: &BTreeMap<String, Json>,
    ) -> Result<BTreeMap<String, Json>, CommandError> {
        let mut unused = stored.clone();
        for writer in &self.writers {
            let readers = self.readers.iter().filter(|reader| reader.saved_as == writer.name);
            let Some((name, json)) = readers.clone().find_map(|reader| unused.remove_entry(reader.name)) else {
                continue;
            };
            let read = || {
                // With `#[serde(default)]`, a new type would read an old value, and silently drop its fields.
                let best = readers.filter(|reader| reader.name == name).min_by_key(|reader| (reader.misfit)(&json));
                (best.expect("one has this name").read)(unit, &json).map_err(|error| error.to_string())
            };
            catch_panic(read).flatten().map_err(|why| CommandError::Unreadable(format!("{name}: {why}")))?;
        }
        Ok(unused)
    }
}

fn write<T: Component + Serialize + DeserializeOwned>(unit: EntityRef) -> Result<Option<Json>, String> {
    unit.get::<T>().map(Json::checked).transpose()
}

fn misfit<T: DeserializeOwned>(json: &Json) -> Misfit {
    let mut misfit = Misfit::None;
    let text = &mut serde_json::Deserializer::from_str(json.text());
    let parsed = serde_ignored::deserialize::<_, _, T>(text, |_| misfit = Misfit::IgnoresFields);
    if parsed.is_ok() { misfit } else { Misfit::Unreadable }
}
