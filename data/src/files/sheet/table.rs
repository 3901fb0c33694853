//! Walks the rows under a header: skips notes, checks keys, and gives each problem its place.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use super::Schema;
use super::cell::Cell;
use super::grid::{Grid, Record, Value};
use super::header::{self, Header, column_label};
use super::notation::{Doubt, Notation};
use super::stray::StrayRows;
use crate::files::names::{check_id, quoted};
use crate::files::problem::{Errors, Place};
use crate::{PROBLEMS_MAX, TABLE_CELLS_MAX, TABLE_ROWS_MAX};

/// A table whose keys can be listed before its rows are read, so that tables can refer to each other.
pub enum OpenTable {
    Absent,
    /// A problem that says why has been reported.
    Unreadable,
    Found(Box<TableBody>),
}

/// A header, and the rows under it that are not notes.
pub struct TableBody {
    schema: Schema,
    file: Place,
    header: Header,
    records: Vec<Record>,
    notation: Notation,
}

impl TableBody {
    /// Each valid key and its line, unless the column is missing.
    fn keys(&self) -> Option<impl Iterator<Item = (String, u32)>> {
        let column = *self.header.columns.get(self.schema.key)?;
        Some(self.records.iter().filter_map(move |record| {
            let key = record.get(column)?.text().ok().filter(|key| check_id(key).is_ok())?;
            Some((key, record.line))
        }))
    }
}

impl OpenTable {
    pub(super) fn new(grid: Grid, schema: &Schema, file: &Place, errors: &mut Errors) -> Self {
        let notation = Notation::new(grid.decimal_mark());
        let index = header::find(&grid.records, schema).map_or(0, |(index, _)| index);
        let mut records = grid.records.into_iter();
        let above_header: Vec<Record> = records.by_ref().take(index).collect();
        let Some(names) = records.next() else {
            errors.push(file.problem(format!("is empty; it needs a header with the column `{}`", schema.key)));
            return Self::Unreadable;
        };
        let header = Header::read(&names, schema, file, errors);
        let place = file.line(names.line);
        let key_column = header.columns.get(schema.key).copied();
        let mut records: Vec<Record> = records.filter(|record| !is_note(record, &header, key_column, schema)).collect();

        if key_column.is_none() {
            errors.push(place.part(schema.key).problem("this column is missing"));
        } else if schema.required && records.is_empty() {
            errors.push(place.problem("needs at least one row under its header"));
        }
        if records.len() > TABLE_ROWS_MAX || records.len().saturating_mul(header.columns.len()) > TABLE_CELLS_MAX {
            errors.push(file.problem(format!("is over the limit of {TABLE_ROWS_MAX} rows or {TABLE_CELLS_MAX} cells")));
            return Self::Unreadable;
        }
        if let Some(key_column) = key_column {
            let stray_rows = StrayRows { schema, header: &header, key_column, file };
            stray_rows.warn_of_data(&above_header, errors);
            stray_rows.remove(&mut records, errors);
        }
        Self::Found(Box::new(TableBody { schema: *schema, file: file.clone(), header, records, notation }))
    }

    /// The valid keys, unless a problem hides them.
    pub fn keys(&self) -> Option<Vec<String>> {
        self.list(|body| Some(body.keys()?.map(|(key, _)| key).collect()))
    }

    /// Warns of each key for which `warning` has a message, at the first row that has the key.
    pub fn warn_of_keys(&self, errors: &mut Errors, warning: impl Fn(&str) -> Option<String>) {
        let Self::Found(body) = self else { return };
        let mut warned = HashSet::new();
        for (key, line) in body.keys().into_iter().flatten() {
            if let Some(message) = warning(&key)
                && warned.insert(key)
            {
                errors.warn(body.file.line(line).part(body.schema.key).problem(message));
            }
        }
    }

    /// The NAME of every column `family.NAME`, unless a problem hides them.
    pub fn members(&self, family: &str) -> Option<Vec<String>> {
        self.list(|body| Some(body.header.family(family).map(|(_, name)| name.to_owned()).collect()))
    }

    fn list(&self, names: impl FnOnce(&TableBody) -> Option<Vec<String>>) -> Option<Vec<String>> {
        match self {
            Self::Absent => Some(Vec::new()),
            Self::Unreadable => None,
            Self::Found(body) => names(body),
        }
    }

    /// Reports a problem with a column as a whole.
    pub fn report(&self, column: &str, message: impl Into<String>, errors: &mut Errors) {
        if let Self::Found(body) = self {
            errors.push(body.file.line(body.header.line).part(column).problem(message));
        }
    }

    /// Warns of a column as a whole.
    pub fn warn(&self, column: &str, message: String, errors: &mut Errors) {
        if let Self::Found(body) = self {
            errors.warn(body.file.line(body.header.line).part(column).problem(message));
        }
    }

    pub fn has_column(&self, column: &str) -> bool {
        matches!(self, Self::Found(body) if body.header.columns.contains_key(column))
    }

    /// Reports a problem with the keys as a whole.
    pub fn report_key(&self, message: String, errors: &mut Errors) {
        if let Self::Found(body) = self {
            self.report(body.schema.key, message, errors);
        }
    }

    /// Hands each row and its key to `read_row`, in the order of the file.
    pub fn read<T>(&self, errors: &mut Errors, mut read_row: impl FnMut(&str, &mut Row<'_>) -> T) -> Vec<T> {
        let Self::Found(body) = self else { return Vec::new() };
        let schema = &body.schema;
        let mut first_lines = HashMap::new();
        let mut rows = Vec::new();
        let mut doubts = Vec::new();
        for record in &body.records {
            let mut row = Row {
                body,
                cells: Some(record),
                line: record.line,
                wrong_columns: Vec::new(),
                doubts: &mut doubts,
                errors,
            };
            row.check_unnamed_cells();
            let key = row.key(schema.key);
            // Every key needs a row, since it has an id. But an empty one will do, and is quick to read.
            if row.errors.is_full() {
                row.cells = None;
            }
            // A row without a key is read all the same, for the sake of its other problems.
            let value = read_row(key.as_deref().unwrap_or_default(), &mut row);
            let Some(key) = key else { continue };
            if schema.unique_keys {
                let first_line = *first_lines.entry(key.clone()).or_insert(record.line);
                if first_line != record.line {
                    row.report(schema.key, format!("{} is a duplicate of line {first_line}", quoted(&key)));
                }
            }
            rows.push(value);
        }
        body.notation.settle(&doubts, errors);
        rows
    }
}

fn is_note(record: &Record, header: &Header, key_column: Option<usize>, schema: &Schema) -> bool {
    let marked = |value: &Value| value.as_text().is_some_and(|text| text.starts_with('#'));
    match key_column.and_then(|column| record.get(column)) {
        // Under a name of the designer's own, a leading `#` may be a colour.
        Some(key) => {
            let starts_with_fixed_column = schema.columns.iter().any(|&name| header.columns.get(name) == Some(&0));
            marked(key) || starts_with_fixed_column && record.get(0).is_some_and(marked)
        }
        None => {
            let only_in_notes = record.cells.iter().all(|(column, _)| header.notes.contains(column));
            only_in_notes || record.cells.first().is_some_and(|(_, first)| marked(first))
        }
    }
}

/// One row of a table. A cell that is wrong is reported, and then reads as if it were empty.
pub struct Row<'a> {
    body: &'a TableBody,
    cells: Option<&'a Record>,
    line: u32,
    wrong_columns: Vec<String>,
    doubts: &'a mut Vec<(Place, Doubt)>,
    errors: &'a mut Errors,
}

impl<'a> Row<'a> {
    /// The value in a column, unless the column is absent or the cell empty.
    pub fn get<T>(&mut self, column: &str, parse: impl FnOnce(Cell<'_>) -> Result<T, String>) -> Option<T> {
        let parsed = parse(Cell { value: self.value(column)?, notation: &self.body.notation });
        let doubt = self.body.notation.take_doubt();
        match parsed {
            Ok(value) => {
                if let Some(doubt) = doubt.filter(|_| self.doubts.len() < PROBLEMS_MAX) {
                    self.doubts.push((self.place().part(column), doubt));
                }
                Some(value)
            }
            Err(message) => {
                let cause = doubt.map(|doubt| format!("; {}", doubt.describe())).unwrap_or_default();
                self.report(column, message + &cause);
                None
            }
        }
    }

    /// What `parse` makes of the NAME and the cell of every filled column `family.NAME`.
    pub fn family<T>(
        &mut self,
        family: &str,
        parse: impl Fn(&str, Cell<'_>) -> Result<T, String>,
    ) -> impl Iterator<Item = T> {
        self.body.header.family(family).filter_map(move |(column, name)| self.get(column, |cell| parse(name, cell)))
    }

    pub fn is_filled(&self, column: &str) -> bool {
        self.value(column).is_some()
    }

    /// Whether a column only seems empty: its cell is wrong, or its name may be among the misspelt ones.
    pub fn is_in_doubt(&self, column: &str) -> bool {
        let header = &self.body.header;
        self.wrong_columns.iter().any(|wrong| wrong == column)
            || header.has_problems && !header.columns.contains_key(column)
    }

    /// Reports that a column has no value, unless that may follow from a problem that is already listed.
    pub fn report_missing(&mut self, column: &str, reason: impl Display) {
        if !self.is_in_doubt(column) {
            self.report(column, format!("is missing; {reason}"));
        }
    }

    pub fn report(&mut self, column: &str, message: impl Into<String>) {
        self.errors.push(self.place().part(column).problem(message));
        self.wrong_columns.push(column.to_owned());
    }

    pub fn place(&self) -> Place {
        self.body.file.line(self.line)
    }

    fn value(&self, column: &str) -> Option<&'a Value> {
        self.cells?.get(*self.body.header.columns.get(column)?)
    }

    fn key(&mut self, column: &str) -> Option<String> {
        if self.body.header.columns.contains_key(column) && !self.is_filled(column) {
            self.report(column, "is missing");
        }
        self.get(column, |cell| cell.id())
    }

    /// A value with no name above it is often half of a number or list that lacks its quotes.
    fn check_unnamed_cells(&mut self) {
        for (column, value) in self.cells.into_iter().flat_map(|record| &record.cells) {
            if !self.body.header.named.contains(column) && !value.as_text().is_some_and(|text| text.starts_with('#')) {
                let message = "has a value but no name in the header; clear the cell, or name the column `#note`";
                self.report(&column_label(*column), message);
            }
        }
    }
}
