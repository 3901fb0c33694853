//! Finds the row that names a table's columns, and checks the names.

use std::collections::{BTreeMap, BTreeSet};

use super::Schema;
use super::grid::{Record, Value};
use crate::HEADER_SEARCH_ROWS_MAX;
use crate::files::names::{check_id, hint};
use crate::files::problem::{Errors, Place};

/// How much a row looks like the header.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HeaderScore {
    has_key: bool,
    known_columns: usize,
}

/// The index of the first among the best fitting rows, unless none names any column.
pub fn find(records: &[Record], schema: &Schema) -> Option<(usize, HeaderScore)> {
    let fit = |record: &Record| {
        let names = || record.cells.iter().filter_map(|(_, value)| value.as_text()).map(normalised);
        HeaderScore {
            has_key: names().any(|name| name == schema.key),
            known_columns: names().filter(|name| schema.allows(name)).count(),
        }
    };
    let fits = records.iter().take(HEADER_SEARCH_ROWS_MAX).map(fit).enumerate();
    fits.rev().filter(|(_, fit)| fit.known_columns > 0).max_by_key(|&(_, fit)| fit)
}

/// Which column is where.
#[derive(Default)]
pub struct Header {
    pub line: u32,
    pub has_problems: bool,
    /// The columns that the schema knows, by normalised name.
    pub columns: BTreeMap<String, usize>,
    /// Every column with a name: notes and misspelt ones too.
    pub named: BTreeSet<usize>,
    /// The columns whose name starts with `#`.
    pub notes: BTreeSet<usize>,
}

impl Header {
    pub fn read(record: &Record, schema: &Schema, file: &Place, errors: &mut Errors) -> Self {
        let mut header = Self { line: record.line, ..Self::default() };
        for (column, value) in &record.cells {
            header.named.insert(*column);
            if let Err(message) = header.add(*column, value, schema) {
                let name = value.as_text().map_or_else(|| column_label(*column), str::to_owned);
                errors.push(file.line(record.line).part(&name).problem(message));
                header.has_problems = true;
            }
        }
        header
    }

    /// Every column `family.NAME`, with its NAME.
    pub fn family(&self, family: &str) -> impl Iterator<Item = (&str, &str)> {
        self.columns.keys().filter_map(move |column| Some((&**column, column.strip_prefix(family)?.strip_prefix('.')?)))
    }

    fn add(&mut self, column: usize, value: &Value, schema: &Schema) -> Result<(), String> {
        let name = normalised(&value.text()?);
        if name.starts_with('#') {
            self.notes.insert(column);
            return Ok(());
        }
        if !schema.allows(check_id(&name)?) {
            return Err(schema.unknown_column(&name));
        }
        let first = *self.columns.entry(name).or_insert(column);
        if first == column { Ok(()) } else { Err(format!("repeats the name of {}", column_label(first))) }
    }
}

impl Schema {
    fn allows(&self, name: &str) -> bool {
        match name.split_once('.') {
            Some((family, member)) => self.families.contains(&family) && !member.is_empty(),
            None => name == self.key || self.columns.contains(&name),
        }
    }

    fn unknown_column(&self, name: &str) -> String {
        let member = name.split_once(['.', '_']).map(|(_, member)| member).filter(|member| !member.is_empty());
        let in_families: Vec<String> =
            self.families.iter().map(|family| format!("{family}.{}", member.unwrap_or("NAME"))).collect();
        let valid = self.columns.iter().copied().chain([self.key]).chain(in_families.iter().map(String::as_str));
        format!("unknown column (a note's name starts with `#`){}", hint(name, valid))
    }
}

/// `Speed MPS` becomes `speed_mps`, and `Attr. Power` becomes `attr.power`.
pub fn normalised(name: &str) -> String {
    let mut joined = String::with_capacity(name.len());
    for part in name.split('.') {
        for (index, word) in part.split_whitespace().enumerate() {
            joined.extend([if index > 0 { "_" } else { "" }, word]);
        }
        joined.push('.');
    }
    joined.pop();
    joined.to_lowercase()
}

/// A column as a spreadsheet labels it: `column A`, `column AB`.
pub fn column_label(column: usize) -> String {
    let places = std::iter::successors(Some(column), |&rest| (rest / 26).checked_sub(1));
    let letters: Vec<char> = places.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
    format!("column {}", letters.iter().rev().collect::<String>())
}
