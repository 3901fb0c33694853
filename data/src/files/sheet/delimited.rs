//! Reads CSV and its relatives. The extension says little: Excel writes semicolons to `.csv` in half the world.

use super::grid::{Grid, Value};
use super::number::DecimalMark;
use super::{Schema, header};
use crate::HEADER_SEARCH_ROWS_MAX;
use crate::files::problem::{Place, Problem};

/// In rising order of preference, each with the decimal mark that spreadsheets write beside it.
const DELIMITERS: [(u8, Option<DecimalMark>); 3] =
    [(b'\t', None), (b';', Some(DecimalMark::Comma)), (b',', Some(DecimalMark::Point))];

/// A last line that is a record of its own unless an open quote swallows it, which `csv` does not report.
const END_MARK: &str = "\0";

const LINE_BREAKS: [char; 2] = ['\r', '\n'];

pub fn read(text: &str, schema: &Schema, file: &Place) -> Result<Grid, Problem> {
    // Excel takes this line as an instruction, and shows no row for it.
    let text = match text.split_at_checked("sep=,".len()) {
        Some(("sep=," | "sep=;" | "sep=\t", rest)) => {
            rest.strip_prefix("\r\n").or(rest.strip_prefix(['\r', '\n'])).unwrap_or(text)
        }
        _ => text,
    };
    let source = Source { text: format!("{text}\n{END_MARK}"), file };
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
        // A spreadsheet's row, which a line break within a cell does not end.
        let mut row = 0;
        while reader.read_record(&mut record).map_err(|error| self.file.line(row + 1).problem(error.to_string()))? {
            if &record[0] == END_MARK || grid.records.len() == records_max {
                return Ok(());
            }
            // A record's position is where the one before it ended, ahead of any blank lines.
            let after_previous = record.position().map_or(0, |position| position.byte() as usize);
            let raw = self.text[after_previous..reader.position().byte() as usize].trim_start_matches(LINE_BREAKS);
            let start = reader.position().byte() as usize - raw.len();
            row += u32::from(row == 0) + breaks_at_end(&self.text[..start]);
            if !are_line_breaks_quoted(&record, raw) {
                break;
            }
            for (column, text) in record.iter().enumerate() {
                if let Some(value) = Value::from_text(text) {
                    grid.push(row, column, value).map_err(|message| self.file.line(row).problem(message))?;
                }
            }
        }
        Err(self.file.line(row).problem("a quote opens in this row, and does not close at the end of a cell"))
    }
}

fn breaks_at_end(text: &str) -> u32 {
    let breaks = &text[text.trim_end_matches(LINE_BREAKS).len()..];
    (breaks.len() - breaks.matches("\r\n").count()) as u32
}

/// Whether each cell of several lines is properly quoted. `csv` lets a stray quote swallow the rows up to the next.
fn are_line_breaks_quoted(record: &csv::StringRecord, mut raw: &str) -> bool {
    for cell in record.iter().filter(|cell| cell.contains(LINE_BREAKS)) {
        let opened = format!("\"{}", cell.trim_end().replace('"', "\"\""));
        match raw.split_once(&opened) {
            Some((_, rest)) if rest.trim_start().starts_with('"') => raw = rest,
            _ => return false,
        }
    }
    true
}
