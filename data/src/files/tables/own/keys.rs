//! Checks a cell that names a row of one of the game's own tables.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::OwnTableReader;
use crate::RowName;
use crate::files::names::{Suggester, quoted};
use crate::files::sheet::{Cell, OpenTable};

/// The keys of one table.
pub struct OwnKeys {
    table: &'static str,
    reference_name: &'static str,
    /// Absent if a problem hides them. No reference can then be called wrong.
    keys: Option<HashSet<String>>,
    suggester: OnceCell<Suggester>,
}

impl OwnKeys {
    pub fn new(reader: &OwnTableReader, table: &OpenTable) -> Self {
        Self {
            table: reader.schema.name,
            reference_name: reader.reference_name,
            // A game's own table is required, so one that is absent has been reported too.
            keys: table.keys().filter(|keys| !keys.is_empty()).map(HashSet::from_iter),
            suggester: OnceCell::new(),
        }
    }

    fn check(&self, key: &str) -> Result<(), String> {
        let Some(keys) = self.keys.as_ref().filter(|keys| !keys.contains(key)) else { return Ok(()) };
        let hint = self.suggester.get_or_init(|| Suggester::new(keys.iter())).hint(key);
        Err(format!("there is no row {} in `{}`{hint}", quoted(key), self.table))
    }
}

/// Checks a cell if the type that serde knows by `type_name` is a `RowName`.
pub fn check_reference(tables: &[OwnKeys], type_name: &str, cell: Cell<'_>) -> Result<(), String> {
    let any_reference = RowName::<()>::serde_name().trim_end_matches("()>");
    let Some(row_type) = type_name.strip_prefix(any_reference) else { return Ok(()) };
    match tables.iter().find(|table| table.reference_name == type_name) {
        Some(table) => table.check(&cell.id()?),
        None => {
            Err(format!("names a `{}`, but the game's code declares no table of those", row_type.trim_end_matches('>')))
        }
    }
}
