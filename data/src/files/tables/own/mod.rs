//! Reads a game's own tables. The fields of a row's type are the columns, and the first is the key.

mod cell;
mod keys;
mod row;

use serde::{Serialize, de::DeserializeOwned};

pub use self::keys::OwnKeys;
use super::{REPLACEABLE_SCHEMAS, SCHEMAS, Scope, keywords::VERBS};
use crate::files::problem::Errors;
use crate::files::sheet::{OpenTable, Row, Schema, normalised};
use crate::{EffectKind, Extensions, OwnTable, RowName};

/// What there is to know of a row's type, without the type.
#[derive(Clone, Debug)]
pub struct OwnTableReader {
    pub(super) schema: Schema,
    /// How a `RowName` of this table names itself to serde.
    reference_name: &'static str,
    is_secret: bool,
    read_row: fn(&mut Row<'_>, &Scope<'_>) -> Option<String>,
}

impl Extensions {
    /// Allows a word in the `do` column of `effects`. It replaces a built-in word that 0.1.0 lacks, such as `taunt`.
    ///
    /// # Panics
    /// If the word is taken otherwise, or is not in lower case without spaces.
    pub fn verb(&mut self, verb: &'static str) {
        assert!(is_plain(verb), "the `do` `{verb}` must be in lower case, without spaces");
        let reserved = VERBS.iter().filter(|&&(_, kind)| (kind as u8) < EffectKind::Custom as u8);
        let mut taken = reserved.map(|(word, _)| word).chain(&self.verbs);
        assert!(taken.all(|&word| word != verb), "there is a `do` named `{verb}` already");
        self.verbs.push(verb);
    }

    /// Requires a table of this name, whose columns are the fields of `R`.
    ///
    /// # Panics
    /// If the name is taken, or it or a field's is not in lower case, or `R` is not a struct with named fields.
    pub fn table<R: Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.add_table::<R>(name, false);
    }

    /// The same, for a table that no client is sent.
    pub fn secret_table<R: Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.add_table::<R>(name, true);
    }

    fn add_table<R: Serialize + DeserializeOwned>(&mut self, name: &'static str, is_secret: bool) {
        let columns = row::columns_of::<R>();
        let key = columns.first().unwrap_or_else(|| panic!("a row of `{name}` must be a struct with named fields"));
        for word in columns.iter().chain([&name]) {
            assert!(is_plain(word), "`{word}` of the table `{name}` must be in lower case, without spaces");
        }
        let is_taken = SCHEMAS.into_iter().chain(self.tables.iter().map(|it| &it.schema)).any(|it| it.name == name);
        assert!(!is_taken, "there is a table named `{name}` already");
        let schema = Schema { name, key, unique_keys: true, required: true, columns, families: &[] };
        self.tables.push(OwnTableReader {
            schema,
            reference_name: RowName::<R>::serde_name(),
            is_secret,
            read_row: row::read::<R>,
        });
    }

    /// Of every table, the built-in ones too.
    pub(crate) fn table_names(&self) -> impl Iterator<Item = &'static str> {
        let built_in = SCHEMAS.into_iter().chain(REPLACEABLE_SCHEMAS);
        built_in.chain(self.tables.iter().map(|table| &table.schema)).map(|schema| schema.name)
    }
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.contains('.') && normalised(name) == name
}

impl OwnTableReader {
    pub(super) fn read(&self, table: &OpenTable, scope: &Scope<'_>, errors: &mut Errors) -> (String, OwnTable) {
        let rows = table.read(errors, |key, row| Some((key.to_owned(), (self.read_row)(row, scope)?)));
        (self.schema.name.to_owned(), OwnTable::new(rows.into_iter().flatten().collect(), self.is_secret))
    }
}
