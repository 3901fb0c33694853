//! Reads tables as people save them.
//!
//! A table declares a [`Schema`]. [`Sheets::open`] finds its file or sheet, decodes that to a grid of cells, and finds
//! and checks the header. [`OpenTable::read`] then hands each [`Row`] to the table's own reader.

mod cell;
mod delimited;
mod encoding;
mod grid;
mod header;
pub mod lookalike;
mod notation;
mod number;
mod stray;
mod table;
mod workbook;

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

pub use self::cell::{Cell, check_within};
use self::encoding::LegacyEncoding;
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

/// The text files and worksheets in a game's folder that are its tables.
pub struct Sheets {
    sheets: Vec<Sheet>,
    workbooks: Vec<Workbook>,
    /// The names of the others, one of which may be a misspelt table.
    other_names: Vec<String>,
    encoding: LegacyEncoding,
    /// A table that seems missing may be in a workbook that did not open.
    all_opened: bool,
}

struct Sheet {
    /// The lower-case name of the table that it claims to be.
    table: String,
    place: Place,
    source: Source,
}

enum Source {
    Text(Result<Vec<u8>, Problem>),
    Worksheet { workbook: usize, name: String },
}

impl Sheets {
    /// `encoding` is the one that `game.toml` names.
    pub fn find(
        folder: Folder<'_>,
        files: &[PathBuf],
        table_names: &[&str],
        encoding: Option<&'static Encoding>,
        errors: &mut Errors,
    ) -> Self {
        let mut sheets = Vec::new();
        let mut workbooks = Vec::new();
        let mut other_names = Vec::new();
        let mut all_opened = true;
        for path in files {
            let table = lowercase(path.file_stem());
            let place = Place::file(path);
            match Format::of(path) {
                Some(Format::Text) if table_names.contains(&&*table) => {
                    sheets.push(Sheet { table, place, source: Source::Text(folder.read(path, TABLE_BYTES_MAX)) });
                }
                Some(Format::Text) => other_names.push(table),
                Some(Format::Workbook) => {
                    let opened = folder.read(path, TABLE_BYTES_MAX).and_then(|bytes| Workbook::open(bytes, &place));
                    let Some(workbook) = errors.check(opened) else {
                        all_opened = false;
                        continue;
                    };
                    let (tables, others): (Vec<Sheet>, Vec<Sheet>) =
                        worksheets(&workbook, workbooks.len(), table, place)
                            .into_iter()
                            .partition(|sheet| table_names.contains(&&*sheet.table));
                    // Only the first claim to a table is read, and an open workbook may be large.
                    if tables.iter().any(|new| sheets.iter().all(|old| old.table != new.table)) {
                        workbooks.push(workbook);
                    }
                    sheets.extend(tables);
                    other_names.extend(others.into_iter().map(|sheet| sheet.table));
                }
                None => {}
            }
        }
        let texts = sheets.iter().filter_map(|sheet| match &sheet.source {
            Source::Text(bytes) => bytes.as_deref().ok(),
            Source::Worksheet { .. } => None,
        });
        Self { encoding: LegacyEncoding::choose(encoding, texts), sheets, workbooks, other_names, all_opened }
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
            Source::Text(Err(unreadable)) => Err(unreadable.clone()),
            Source::Text(Ok(bytes)) => {
                let text = self.encoding.decode(bytes, &sheet.place, errors);
                text.and_then(|text| delimited::read(&text, schema, &sheet.place))
            }
            Source::Worksheet { workbook, name } => self.workbooks[*workbook].read(name, &sheet.place),
        };
        errors.check(grid).map_or(OpenTable::Unreadable, |grid| OpenTable::new(grid, schema, &sheet.place, errors))
    }

    /// Warns of a table's file or sheet, if there is one.
    pub fn warn(&self, schema: &Schema, message: &str, errors: &mut Errors) {
        if let Some(sheet) = self.sheets.iter().find(|sheet| sheet.table == schema.name) {
            errors.warn(sheet.place.problem(message));
        }
    }

    fn missing(&self, table: &str) -> Problem {
        let hint = nearest(table, self.other_names.iter().map(String::as_str))
            .map(|found| format!("; is {} meant to be it?", quoted(found)))
            .unwrap_or_default();
        Place::file(Path::new(&format!("{table}.csv"))).problem(format!(
            "the table `{table}` is missing: save it as .csv, .tsv, .txt or .xlsx, or as a sheet of that name{hint}"
        ))
    }
}

/// Each sheet goes by its own name, and the first by the file's too, unless another has that name.
fn worksheets(workbook: &Workbook, workbook_index: usize, file_stem: String, file: Place) -> Vec<Sheet> {
    let names = workbook.sheet_names();
    let table = |name: &String| name.trim().to_lowercase();
    let source = |name: &String| Source::Worksheet { workbook: workbook_index, name: name.clone() };
    let mut sheets = Vec::new();
    for name in &names {
        let place = if table(name) == file_stem { file.clone() } else { file.sheet(name) };
        sheets.push(Sheet { table: table(name), place, source: source(name) });
    }
    if let Some(first) = names.first().filter(|_| names.iter().all(|name| table(name) != file_stem)) {
        sheets.push(Sheet { table: file_stem, place: file, source: source(first) });
    }
    sheets
}
