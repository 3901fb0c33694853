//! Rows by name, and by an id that outlives edits.

use std::{fmt, hash::Hash, marker::PhantomData, ops::Index};

use serde::{Deserialize, Serialize};

/// Something that a [`Table`] holds.
pub trait Row {
    /// Its `id` in the designer's file.
    fn name(&self) -> &str;
}

/// The place of a row in its table. A reload keeps it, so worlds and clients can hold one across reloads.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Id<R>(pub u32, #[serde(skip)] PhantomData<fn() -> R>);

impl<R> Id<R> {
    /// The id of the row at an index.
    pub const fn new(index: u32) -> Self {
        Self(index, PhantomData)
    }
}

// Derives would ask the same of `R`.
impl<R> Copy for Id<R> {}
impl<R> Eq for Id<R> {}

impl<R> Clone for Id<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> PartialEq for Id<R> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<R> Hash for Id<R> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<R> fmt::Debug for Id<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{}", self.0)
    }
}

/// A table. A row that a reload deletes is only retired: its id still finds it, but its name no longer does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table<R> {
    rows: Vec<R>,
    /// The indexes of the rows that are not retired, in order of name.
    live: Vec<u32>,
}

impl<R> Default for Table<R> {
    fn default() -> Self {
        Self { rows: Vec::new(), live: Vec::new() }
    }
}

impl<R: Row> Table<R> {
    /// A table with no past, whose ids are in order of name.
    pub fn new(mut rows: Vec<R>) -> Self {
        rows.sort_by(|a, b| a.name().cmp(b.name()));
        Self { live: (0..rows.len() as u32).collect(), rows }
    }

    /// The id of the row of this name.
    pub fn find(&self, name: &str) -> Option<Id<R>> {
        let place = self.live.binary_search_by(|&index| self.rows[index as usize].name().cmp(name)).ok()?;
        Some(Id::new(self.live[place]))
    }

    /// Replaces the row of the same name, or adds a row. No other row's id changes.
    pub fn insert(&mut self, row: R) -> Id<R> {
        match self.live.binary_search_by(|&index| self.rows[index as usize].name().cmp(row.name())) {
            Ok(place) => {
                self.rows[self.live[place] as usize] = row;
                Id::new(self.live[place])
            }
            Err(place) => {
                self.live.insert(place, self.rows.len() as u32);
                self.rows.push(row);
                Id::new(self.live[place])
            }
        }
    }

    /// A row, unless the id is from later tables than these.
    pub fn get(&self, id: Id<R>) -> Option<&R> {
        self.rows.get(id.0 as usize)
    }

    /// The rows that are not retired, in order of name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Id<R>, &R)> + Clone {
        self.live.iter().map(|&index| (Id::new(index), &self.rows[index as usize]))
    }

    /// Whether every live index is of a row, and every row passes, retired or not.
    pub(crate) fn is_valid(&self, is_row_sound: impl Fn(&R) -> bool) -> bool {
        self.live.iter().all(|&index| (index as usize) < self.rows.len()) && self.rows.iter().all(is_row_sound)
    }
}

#[cfg(feature = "files")]
impl<R: Row + Clone> Table<R> {
    /// Every row in order of id, retired ones too.
    pub(crate) fn all(&self) -> &[R] {
        &self.rows
    }

    /// The table in which these rows are live and the rest retired. New ids must follow the old without a gap.
    pub(crate) fn revised(&self, live_by_index: std::collections::BTreeMap<u32, R>) -> Self {
        let mut table = Self { rows: self.rows.clone(), live: live_by_index.keys().copied().collect() };
        for (index, row) in live_by_index {
            match table.rows.get_mut(index as usize) {
                Some(old) => *old = row,
                None => table.rows.push(row),
            }
        }
        table.live.sort_by_key(|&index| table.rows[index as usize].name());
        table
    }
}

impl<R> Index<Id<R>> for Table<R> {
    type Output = R;

    fn index(&self, id: Id<R>) -> &R {
        &self.rows[id.0 as usize]
    }
}

/// Implements [`Row`] for types with a field `id`.
macro_rules! named_by_id {
    ($($type:ty),*) => {$(
        impl Row for $type {
            fn name(&self) -> &str {
                &self.id
            }
        }
    )*};
}

named_by_id!(super::UnitRow, super::SkillRow, super::BuffRow, super::Group, super::Attribute, super::AiRow);
named_by_id!(super::ResourceRow);
