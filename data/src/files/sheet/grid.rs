//! The filled cells of a sheet, whichever format they came from. Empty ones take no room, so a stray cell in a
//! far corner costs no more than any other.

use super::number::DecimalMark;
use crate::{TABLE_BYTES_MAX, TABLE_CELLS_MAX, TABLE_COLUMNS_MAX};

/// What spreadsheets show, and write to text files, in place of a formula's result.
const ERROR_VALUES: [&str; 16] = [
    "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!", "#DATA!",
    "#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!",
];

pub enum Value {
    Text(String),
    /// A workbook's number, about which no locale can raise doubts.
    Number(f64),
    /// Something that no column accepts, with the reason.
    Unusable(String),
}

impl Value {
    /// Nothing, if the text is blank.
    pub fn from_text(text: &str) -> Option<Self> {
        match text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')) {
            "" => None,
            text if ERROR_VALUES.contains(&text) => Some(Self::failed_formula(text)),
            text => Some(Self::Text(text.replace("\r\n", "\n"))),
        }
    }

    pub fn failed_formula(shown: &str) -> Self {
        Self::Unusable(format!("holds the spreadsheet error `{shown}`; mend the formula"))
    }

    /// As a column of text reads it.
    pub fn text(&self) -> Result<String, String> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Number(number) => Ok(number.to_string()),
            Self::Unusable(reason) => Err(reason.clone()),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// A row with at least one filled cell.
pub struct Record {
    pub line: u32,
    /// By column, counted from 0, in ascending order.
    pub cells: Vec<(usize, Value)>,
}

impl Record {
    pub fn get(&self, column: usize) -> Option<&Value> {
        self.cells.binary_search_by_key(&column, |&(column, _)| column).ok().map(|index| &self.cells[index].1)
    }
}

#[derive(Default)]
pub struct Grid {
    pub records: Vec<Record>,
    /// The mark that the format implies, if it does.
    pub usual_mark: Option<DecimalMark>,
    cells: usize,
    text_bytes: usize,
}

impl Grid {
    /// Adds the next cell in reading order.
    pub fn push(&mut self, line: u32, column: usize, value: Value) -> Result<(), String> {
        self.cells += 1;
        self.text_bytes += value.as_text().map_or(0, str::len);
        if self.cells > TABLE_CELLS_MAX || self.text_bytes > TABLE_BYTES_MAX {
            return Err(format!("is over the limit of {TABLE_CELLS_MAX} cells or {TABLE_BYTES_MAX} bytes of text"));
        }
        if column >= TABLE_COLUMNS_MAX {
            return Err(format!("is over the limit of {TABLE_COLUMNS_MAX} columns"));
        }
        match self.records.last_mut().filter(|record| record.line == line) {
            Some(record) if record.cells.last().is_some_and(|&(last, _)| last >= column) => {
                return Err("has its cells out of order".into());
            }
            Some(record) => record.cells.push((column, value)),
            None => self.records.push(Record { line, cells: vec![(column, value)] }),
        }
        Ok(())
    }

    /// The decimal mark, unless the format and the sheet's unmistakable numbers disagree or say nothing.
    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        // Where commas separate the cells, a spreadsheet writes decimal points, and commas inside a cell separate list
        // items.
        if self.usual_mark == Some(DecimalMark::Point) {
            return self.usual_mark;
        }
        let texts = self.records.iter().flat_map(|record| &record.cells).filter_map(|(_, value)| value.as_text());
        let mut marks = self.usual_mark.into_iter().chain(texts.filter_map(DecimalMark::shown_by));
        marks.next().filter(|&first| marks.all(|mark| mark == first))
    }
}
