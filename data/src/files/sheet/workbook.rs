//! Reads XLSX workbooks cell by cell, since a dense range would be as large as its farthest cell makes it.

use std::error::Error;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, Xlsx};
use zip::ZipArchive;

use super::grid::{Grid, Value};
use super::lookalike::DATE_ADVICE;
use crate::files::problem::{Place, Problem};
use crate::{TABLE_BYTES_MAX, WORKBOOK_STYLE_BYTES_MAX, WORKBOOK_UNPACKED_BYTES_MAX};

pub struct Workbook(Xlsx<Cursor<Vec<u8>>>);

impl Workbook {
    pub fn open(bytes: Vec<u8>, file: &Place) -> Result<Self, Problem> {
        check_unpacked_size(&bytes)
            .and_then(|()| Ok(Self(Xlsx::new(Cursor::new(bytes))?)))
            .map_err(|error| file.problem(format!("cannot be read as a workbook: {error}")))
    }

    pub fn sheet_names(&self) -> Vec<String> {
        self.0.sheet_names()
    }

    pub fn read(&mut self, sheet_name: &str, sheet: &Place) -> Result<Grid, Problem> {
        let damaged = |error| sheet.problem(format!("cannot be read as a worksheet: {error}"));
        let mut cells = self.0.worksheet_cells_reader(sheet_name).map_err(damaged)?;
        let mut grid = Grid::default();
        let mut shared_bytes = 0;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let line = cell.pos.0.saturating_add(1);
            let column = cell.pos.1 as usize;
            // The grid counts only what is left once spaces are trimmed, and any number of cells can share those.
            if let DataRef::SharedString(text) = cell.value {
                shared_bytes += text.len();
                if shared_bytes > TABLE_BYTES_MAX {
                    return Err(sheet
                        .line(line)
                        .problem(format!("is over the limit of {TABLE_BYTES_MAX} bytes of text")));
                }
            }
            if let Some(value) = value(cell.value, cell.formula.is_some()) {
                grid.push(line, column, value).map_err(|message| sheet.line(line).problem(message))?;
            }
        }
        Ok(grid)
    }
}

/// Unpacks every part to nowhere, because the sizes that an archive declares may be false.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), Box<dyn Error>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let mut bytes_left = WORKBOOK_UNPACKED_BYTES_MAX;
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let is_styles = part.name_raw().to_ascii_lowercase().ends_with(b"styles.xml");
        let mut part = part.take(bytes_left + 1);
        let unpacked = if is_styles {
            let mut xml = Vec::new();
            part.read_to_end(&mut xml)?;
            check_styles(&xml)?;
            xml.len() as u64
        } else {
            io::copy(&mut part, &mut io::sink())?
        };
        bytes_left = bytes_left
            .checked_sub(unpacked)
            .ok_or_else(|| format!("it unpacks to over the limit of {WORKBOOK_UNPACKED_BYTES_MAX} bytes"))?;
    }
    Ok(())
}

/// `calamine` makes a large value of each style's tag, with a copy of the font's name and the number format.
fn check_styles(xml: &[u8]) -> Result<(), String> {
    const STYLE_BYTES_MIN: usize = 512;
    let tags = xml.split(|&byte| byte == b'<');
    let style_bytes = tags.clone().map(<[u8]>::len).fold(STYLE_BYTES_MIN, usize::max);
    if tags.count().saturating_mul(style_bytes) > WORKBOOK_STYLE_BYTES_MAX {
        return Err(format!(
            "its cell styles are over the limit of {WORKBOOK_STYLE_BYTES_MAX} bytes; remove unused ones"
        ));
    }
    Ok(())
}

fn value(stored: DataRef<'_>, has_formula: bool) -> Option<Value> {
    match stored {
        DataRef::Int(number) => Some(Value::Number(number as f64)),
        DataRef::Float(number) => Some(Value::Number(number)),
        DataRef::String(text) => Value::from_text(&text),
        DataRef::SharedString(text) => Value::from_text(text),
        DataRef::Bool(truth) => Value::from_text(if truth { "TRUE" } else { "FALSE" }),
        DataRef::DateTime(_) | DataRef::DateTimeIso(_) | DataRef::DurationIso(_) => {
            Some(Value::Unusable(format!("holds a date or time; {DATE_ADVICE}")))
        }
        DataRef::Error(error) => Some(Value::failed_formula(&error.to_string())),
        DataRef::Empty => has_formula.then(|| {
            Value::Unusable("holds a formula with no stored value; open and save the file in a spreadsheet".into())
        }),
    }
}
