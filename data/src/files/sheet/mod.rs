//! Reads tables as people save them.
//!
//! A table declares a [`Schema`]. [`Sheets::open`] finds its file or sheet, decodes that to a grid of cells, and finds
//! and checks the header. [`OpenTable::read`] then hands each [`Row`] to the table's own reader.

mod cell;
mod delimited;
mod encoding;
mod grid;
mod header;
mod number;
mod table;
mod workbook;

use std::path::{Path, PathBuf};

pub use self::cell::Cell;
use self::grid::Grid;
pub use self::grid::Value;
pub use self::header::normalised;
pub use self::number::as_typed;
pub use self::table::{OpenTable, Row};
use self::workbook::Workbook;
use super::folder::{Folder, lowercase};
use super::names::{nearest, quoted};
use super::problem::{Errors, Place, Problem};
use crate::TABLE_BYTES_MAX;

/// What a table is called, and which columns it may have.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    pub name: &'static str,
    /// The column that every row must fill.
    pub key: &'static str,
    pub unique_keys: bool,
    /// Whether a game needs this table, with at least one row.
    pub required: bool,
    pub columns: &'static [&'static str],
    /// The prefixes of columns that a designer names: `attr` allows `attr.power`.
    pub families: &'static [&'static str],
}

/// The kinds of file that hold tables.
pub enum Format {
    Text,
    Workbook,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match lowercase(path.extension()).as_str() {
            "csv" | "tsv" | "txt" => Some(Self::Text),
            "xlsx" => Some(Self::Workbook),
            _ => None,
        }
    }
}

/// Every text file and worksheet in a game's folder that could be a table.
pub struct Sheets<'a> {
    folder: Folder<'a>,
    sheets: Vec<Sheet<'a>>,
    workbooks: Vec<Workbook>,
    /// A table that seems missing may be in a workbook that did not open.
    all_opened: bool,
}

struct Sheet<'a> {
    /// The lower-case name of the table that it claims to be.
    table: String,
    place: Place,
    source: Source<'a>,
}

enum Source<'a> {
    Text(&'a Path),
    Worksheet { workbook: usize, name: String },
}

impl<'a> Sheets<'a> {
    pub fn find(folder: Folder<'a>, files: &'a [PathBuf], errors: &mut Errors) -> Self {
        let mut found = Self { folder, sheets: Vec::new(), workbooks: Vec::new(), all_opened: true };
        for path in files {
            let (table, place) = (lowercase(path.file_stem()), Place::file(path));
            match Format::of(path) {
                Some(Format::Text) => found.sheets.push(Sheet { table, place, source: Source::Text(path) }),
                Some(Format::Workbook) => {
                    let opened = folder.read(path, TABLE_BYTES_MAX).and_then(|bytes| Workbook::open(bytes, &place));
                    match errors.check(opened) {
                        Some(workbook) => found.add_workbook(workbook, table, place),
                        None => found.all_opened = false,
                    }
                }
                None => {}
            }
        }
        found
    }

    /// Each sheet goes by its own name, and the first by the file's too, unless another has that name.
    fn add_workbook(&mut self, workbook: Workbook, file_stem: String, file: Place) {
        let names = workbook.sheet_names();
        let table = |name: &String| name.trim().to_lowercase();
        let source = |name: &String| Source::Worksheet { workbook: self.workbooks.len(), name: name.clone() };
        for name in &names {
            let place = if table(name) == file_stem { file.clone() } else { file.sheet(name) };
            self.sheets.push(Sheet { table: table(name), place, source: source(name) });
        }
        if let Some(first) = names.first().filter(|_| names.iter().all(|name| table(name) != file_stem)) {
            self.sheets.push(Sheet { table: file_stem, place: file, source: source(first) });
        }
        self.workbooks.push(workbook);
    }

    /// Opens a table. One that is absent or unreadable has no rows.
    pub fn open(&mut self, schema: &Schema, errors: &mut Errors) -> OpenTable {
        let mut claims = self.sheets.iter().filter(|sheet| sheet.table == schema.name);
        let Some(sheet) = claims.next() else {
            if schema.required && self.all_opened {
                errors.push(self.missing(schema.name));
            }
            return if self.all_opened { OpenTable::Absent } else { OpenTable::Unreadable };
        };
        for rival in claims {
            let message = format!("{} is also the table `{}`; keep only one", sheet.place.file_name(), schema.name);
            errors.push(rival.place.problem(message));
        }
        let grid: Result<Grid, Problem> = match &sheet.source {
            Source::Text(path) => {
                self.folder.read(path, TABLE_BYTES_MAX).and_then(|bytes| delimited::read(&bytes, schema, &sheet.place))
            }
            Source::Worksheet { workbook, name } => self.workbooks[*workbook].read(name, &sheet.place),
        };
        errors.check(grid).map_or(OpenTable::Unreadable, |grid| OpenTable::new(grid, schema, &sheet.place, errors))
    }

    fn missing(&self, table: &str) -> Problem {
        let hint = nearest(table, self.sheets.iter().map(|sheet| sheet.table.as_str()))
            .map(|found| format!("; is {} meant to be it?", quoted(found)))
            .unwrap_or_default();
        Place::file(Path::new(&format!("{table}.csv"))).problem(format!(
            "the table `{table}` is missing: save it as .csv, .tsv, .txt or .xlsx, or as a sheet of that name{hint}"
        ))
    }
}
