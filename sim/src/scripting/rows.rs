//! A game's own tables, as its systems read them.

use std::{marker::PhantomData, ops::Deref, sync::Arc};

use bevy_ecs::{prelude::*, system::SystemParam};
use serde::de::DeserializeOwned;
use tickwright_data::OwnTable;

use crate::{Editions, Rules};

/// The system parameter for one of a game's own tables, as it was last saved.
///
/// It dereferences to the rows, in the order of the file. There is at least one, unless the game was compiled
/// without the table, as the built-in game is.
#[derive(SystemParam)]
pub struct Rows<'w, R: Send + Sync + 'static> {
    editions: Res<'w, Editions>,
    name: Res<'w, TableName<R>>,
}

#[derive(Resource)]
struct TableName<R: Send + Sync + 'static>(&'static str, PhantomData<R>);

impl<R: DeserializeOwned + Send + Sync + 'static> Rows<'_, R> {
    /// The row with this in its first column.
    pub fn find(&self, key: &str) -> Option<&R> {
        self.get(self.table()?.place_of(key)?)
    }

    fn table(&self) -> Option<&OwnTable> {
        self.editions.tables().own.get(self.name.0)
    }
}

impl<R: DeserializeOwned + Send + Sync + 'static> Deref for Rows<'_, R> {
    type Target = [R];

    fn deref(&self) -> &[R] {
        self.table().map_or(&[], |table| table.rows().expect("a row's type reads what it writes"))
    }
}

/// Lets systems read the table of this name as [`Rows<R>`].
pub fn table<R: Send + Sync + 'static>(rules: &mut Rules, name: &'static str) {
    rules.edit().set_ups.push(Arc::new(move |world| {
        assert!(!world.contains_resource::<TableName<R>>(), "the table `{name}` needs a row type of its own");
        world.insert_resource(TableName::<R>(name, PhantomData));
    }));
}
