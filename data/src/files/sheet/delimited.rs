//! Reads CSV and its relatives. The extension says little: Excel writes semicolons to `.csv` in half the world.

use super::grid::{Grid, Value};
use super::number::DecimalMark;
use super::{Schema, encoding, header};
use crate::HEADER_SEARCH_ROWS_MAX;
use crate::files::problem::{Lines, Place, Problem};

/// In rising order of preference, each with the decimal mark that spreadsheets write beside it.
const DELIMITERS: [(u8, Option<DecimalMark>); 3] =
    [(b'\t', None), (b';', Some(DecimalMark::Comma)), (b',', Some(DecimalMark::Point))];

/// A last line that is a record of its own unless an open quote swallows it, which `csv` does not report.
const END_MARK: &str = "\0";

pub fn read(bytes: &[u8], schema: &Schema, file: &Place) -> Result<Grid, Problem> {
    let text = encoding::decode(bytes).filter(|text| !text.contains(END_MARK)).ok_or_else(|| {
        file.problem("is not readable with certainty as UTF-8, UTF-16, GBK or Windows-1252; save it as CSV UTF-8")
    })?;

    let source = Source { lines: Lines::new(&text), text: format!("{text}\n{END_MARK}"), file };
    let header_fit = |&(delimiter, _): &(u8, _)| {
        let mut head = Grid::default();
        // A fault is met again, and reported, if this proves to be the delimiter.
        source.split(delimiter, HEADER_SEARCH_ROWS_MAX, &mut head).ok();
        header::find(&head.records, schema).map(|(_, fit)| fit)
    };
    let (delimiter, usual_mark) = DELIMITERS.into_iter().max_by_key(header_fit).expect("there are delimiters");

    let mut grid = Grid::default();
    grid.usual_mark = usual_mark;
    source.split(delimiter, usize::MAX, &mut grid)?;
    Ok(grid)
}

struct Source<'a> {
    text: String,
    lines: Lines,
    file: &'a Place,
}

impl Source<'_> {
    fn split(&self, delimiter: u8, records_max: usize, grid: &mut Grid) -> Result<(), Problem> {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(self.text.as_bytes());
        let mut record = csv::StringRecord::new();
        let mut line = 1;
        while reader.read_record(&mut record).map_err(|error| self.file.line(line).problem(error.to_string()))? {
            if &record[0] == END_MARK || grid.records.len() == records_max {
                return Ok(());
            }
            // A record's position is where the one before it ended, ahead of any blank lines.
            let rest = &self.text[record.position().map_or(0, |position| position.byte() as usize)..];
            line = self.lines.at(self.text.len() - rest.trim_start_matches(['\r', '\n']).len());
            for (column, text) in record.iter().enumerate() {
                if let Some(value) = Value::from_text(text) {
                    grid.push(line, column, value).map_err(|message| self.file.line(line).problem(message))?;
                }
            }
        }
        Err(self.file.line(line).problem("a quote opens in this row and never closes"))
    }
}
