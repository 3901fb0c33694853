//! Walks the rows under a header: skips notes, checks keys, and gives each problem its place.

use std::collections::HashMap;

use super::Schema;
use super::cell::Cell;
use super::grid::{Grid, Record, Value};
use super::header::{self, Header, column_label};
use super::number::DecimalMark;
use crate::files::names::quoted;
use crate::files::problem::{Errors, Place};
use crate::{TABLE_CELLS_MAX, TABLE_ROWS_MAX};

pub fn read<T>(
    grid: &Grid,
    schema: &Schema,
    file: &Place,
    errors: &mut Errors,
    mut read_row: impl FnMut(&str, &mut Row<'_>) -> T,
) -> Vec<T> {
    let Some((header, records)) = split_at_header(grid, schema, file, errors) else { return Vec::new() };
    let decimal_mark = grid.decimal_mark();
    let mut first_lines = HashMap::new();
    let mut rows = Vec::new();
    for record in records {
        let mut row = Row { record, header: &header, decimal_mark, place: file.line(record.line), errors };
        row.check_unnamed_cells();
        let key = row.key(schema.key);
        // A row without a key is read all the same, for the sake of its other problems.
        let value = read_row(key.as_deref().unwrap_or_default(), &mut row);
        let Some(key) = key else { continue };
        let first_line = *first_lines.entry(key.clone()).or_insert(record.line);
        if schema.unique_keys && first_line != record.line {
            row.report(schema.key, format!("{} is a duplicate of line {first_line}", quoted(&key)));
        }
        rows.push(value);
    }
    rows
}

/// The header, and the rows under it that are not notes.
fn split_at_header<'a>(
    grid: &'a Grid,
    schema: &Schema,
    file: &Place,
    errors: &mut Errors,
) -> Option<(Header, Vec<&'a Record>)> {
    let index = header::find(&grid.records, schema).map_or(0, |(index, _)| index);
    let Some((names, below)) = grid.records[index..].split_first() else {
        errors.push(file.problem(format!("is empty; it needs a header with the column `{}`", schema.key)));
        return None;
    };
    let header = Header::read(names, schema, file, errors);
    let place = file.line(names.line);
    let key_column = header.columns.get(schema.key).copied();
    let records: Vec<&Record> = below.iter().filter(|record| !is_note(record, &header, key_column, schema)).collect();

    if key_column.is_none() {
        errors.push(place.part(schema.key).problem("this column is missing"));
    } else if schema.required && records.is_empty() {
        errors.push(place.problem("needs at least one row under its header"));
    }
    if records.len() > TABLE_ROWS_MAX || records.len().saturating_mul(header.columns.len()) > TABLE_CELLS_MAX {
        errors.push(file.problem(format!("is over the limit of {TABLE_ROWS_MAX} rows or {TABLE_CELLS_MAX} cells")));
        return None;
    }
    Some((header, records))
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
    record: &'a Record,
    header: &'a Header,
    decimal_mark: Option<DecimalMark>,
    place: Place,
    errors: &'a mut Errors,
}

impl Row<'_> {
    /// The value in a column, unless the column is absent or the cell empty.
    pub fn get<T>(&mut self, column: &str, parse: impl FnOnce(Cell<'_>) -> Result<T, String>) -> Option<T> {
        let value = self.record.get(*self.header.columns.get(column)?)?;
        parse(Cell { value, decimal_mark: self.decimal_mark }).map_err(|message| self.report(column, message)).ok()
    }

    /// The NAME and the value of every column `family.NAME`.
    pub fn family<T>(
        &mut self,
        family: &str,
        parse: impl Fn(Cell<'_>) -> Result<T, String>,
    ) -> impl Iterator<Item = (String, Option<T>)> {
        self.header.columns.keys().filter_map(move |column| {
            let name = column.strip_prefix(family)?.strip_prefix('.')?;
            Some((name.to_owned(), self.get(column, &parse)))
        })
    }

    fn key(&mut self, column: &str) -> Option<String> {
        if self.record.get(*self.header.columns.get(column)?).is_none() {
            self.report(column, "is missing");
        }
        self.get(column, |cell| cell.id())
    }

    /// A value with no name above it is often half of a number or list that lacks its quotes.
    fn check_unnamed_cells(&mut self) {
        for (column, value) in &self.record.cells {
            if !self.header.named.contains(column) && !value.as_text().is_some_and(|text| text.starts_with('#')) {
                let message = "has a value but no name in the header; clear the cell, or name the column `#note`";
                self.report(&column_label(*column), message);
            }
        }
    }

    fn report(&mut self, column: &str, message: impl Into<String>) {
        self.errors.push(self.place.part(column).problem(message));
    }
}
