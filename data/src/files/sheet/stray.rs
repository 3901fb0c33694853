//! Finds the rows that are no data: totals, Markdown fences, footers and repeated headers.
//!
//! Most columns may be empty, so each of those would pass for a row with an odd id.

use super::grid::{Record, Value};
use super::header::{Header, normalised};
use super::{Schema, number};
use crate::files::names::{quoted, to_half_width};
use crate::files::problem::{Errors, Place};

/// What spreadsheets and people call a row of totals, in lower case and without spaces.
const TOTAL_LABELS: &[&str] = &[
    "total",
    "totals",
    "subtotal",
    "grandtotal",
    "sum",
    "totalresult",
    "summe",
    "gesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "ergebnis",
    "zwischensumme",
    "totale",
    "totaal",
    "totalt",
    "totaux",
    "totalgénéral",
    "totalgeneral",
    "totalgeral",
    "somme",
    "suma",
    "summa",
    "soma",
    "razem",
    "celkem",
    "toplam",
    "итого",
    "итог",
    "всего",
    "сумма",
    "合计",
    "总计",
    "小计",
    "汇总",
    "总和",
    "合計",
    "總計",
    "小計",
    "総計",
    "集計",
    "합계",
    "총계",
    "소계",
];
/// These also name real rows, such as a difficulty, so they count only in the last row, and not as a lower-case id.
const AVERAGE_LABELS: &[&str] =
    &["average", "avg", "mittelwert", "durchschnitt", "moyenne", "promedio", "среднее", "平均", "平均值", "평균"];
/// The words in a lone cell that make it a sentence.
const SENTENCE_WORDS_MIN: usize = 3;
/// The numbers whose sums are unlikely to be a coincidence.
const SUMMED_NUMBERS_MIN: usize = 3;

pub struct StrayRows<'a> {
    pub schema: &'a Schema,
    pub header: &'a Header,
    pub key_column: usize,
    pub file: &'a Place,
}

impl StrayRows<'_> {
    /// Reports and removes the rows that are surely no data, and warns of those that may be none.
    pub fn remove(&self, records: &mut Vec<Record>, errors: &mut Errors) {
        let last_line = records.last().map(|record| record.line);
        let usual_key = records.iter().find(|record| record.cells.len() > 1).map(|record| self.key(record));
        let has_filled_rows = usual_key.is_some();
        let are_keys_titles = usual_key.is_some_and(is_title);
        records.retain(|record| {
            let is_lone = has_filled_rows && record.cells.len() == 1;
            let key = self.key(record);
            if let Some(kind) = self.kind(record, is_lone, Some(record.line) == last_line) {
                let advice = "delete the row, or start it with `#`. A real row needs another id";
                errors.push(self.place(record).problem(format!("{} looks like {kind}; {advice}", quoted(key))));
                return false;
            }
            if is_lone && is_title(key) && !are_keys_titles {
                let message = format!("{} has no other cell; if it is a heading, start it with `#`", quoted(key));
                errors.warn(self.place(record).problem(message));
            }
            true
        });
        if let Some((last, others)) = records.split_last()
            && self.is_sum_of(last, others)
        {
            let message = "each number is the sum of those above it; if this is a row of totals, start it with `#`";
            errors.warn(self.place(last).problem(message));
        }
    }

    /// Sorting a sheet together with its header leaves rows above it.
    pub fn warn_of_data(&self, above_header: &[Record], errors: &mut Errors) {
        let has_number = |record| self.values(record).any(|(_, value)| as_number(value).is_some());
        let is_data = |record| self.key(record).starts_with(char::is_alphanumeric) && has_number(record);
        if let Some(record) = above_header.iter().find(|&record| is_data(record)) {
            errors.warn(self.place(record).problem("this row looks like data, but rows above the header are not read"));
        }
    }

    fn kind(&self, record: &Record, is_lone: bool, is_last: bool) -> Option<&'static str> {
        let key = self.key(record);
        let is_bare = |value: &Value| value.as_text().is_some_and(|text| !text.contains(char::is_alphanumeric));
        if is_rule(key) && self.values(record).all(|(_, value)| is_bare(value)) {
            Some("a code fence or a dividing line")
        } else if is_lone && is_remark(key) {
            Some("a remark, or a row with the wrong separator")
        } else if self.repeats_header(record) {
            Some("a second header")
        } else {
            (is_summary(key, is_last) && !self.has_words(record)).then_some("a row of totals")
        }
    }

    fn repeats_header(&self, record: &Record) -> bool {
        let is_name = |(column, value): (usize, &Value)| {
            value.as_text().is_some_and(|text| self.header.columns.get(&normalised(text)) == Some(&column))
        };
        self.key(record).eq_ignore_ascii_case(self.schema.key) && self.values(record).all(is_name)
    }

    /// Whether a column of the schema holds a word, which no row of totals has.
    fn has_words(&self, record: &Record) -> bool {
        let columns = self.schema.columns.iter().filter_map(|&name| self.header.columns.get(name));
        let values = columns.filter(|&&column| column != self.key_column).filter_map(|&column| record.get(column));
        let mut texts = values.filter(|value| as_number(value).is_none()).filter_map(Value::as_text);
        texts.any(|text| text.contains(char::is_alphabetic))
    }

    fn is_sum_of(&self, last: &Record, others: &[Record]) -> bool {
        let mut column_count = 0;
        let mut number_count = 0;
        for (column, value) in self.values(last) {
            let Some(total) = as_number(value) else { return false };
            let numbers = others.iter().filter_map(|record| as_number(record.get(column)?));
            let numbers: Vec<f64> = numbers.filter(|&number| number != 0.0).collect();
            if (numbers.iter().sum::<f64>() - total).abs() > 1e-9 * total.abs() {
                return false;
            }
            column_count += 1;
            number_count += numbers.len();
        }
        number_count >= SUMMED_NUMBERS_MIN && number_count > column_count
    }

    /// The filled cells beside the key, without the notes.
    fn values<'r>(&self, record: &'r Record) -> impl Iterator<Item = (usize, &'r Value)> {
        let cells = record.cells.iter().map(|(column, value)| (*column, value));
        cells.filter(|(column, _)| {
            *column != self.key_column && self.header.named.contains(column) && !self.header.notes.contains(column)
        })
    }

    fn key<'r>(&self, record: &'r Record) -> &'r str {
        record.get(self.key_column).and_then(Value::as_text).unwrap_or_default()
    }

    fn place(&self, record: &Record) -> Place {
        self.file.line(record.line).part(self.schema.key)
    }
}

fn as_number(value: &Value) -> Option<f64> {
    match value {
        Value::Text(text) => number::guess(text),
        Value::Number(number) => Some(*number),
        Value::Unusable(_) => None,
    }
}

fn is_rule(key: &str) -> bool {
    let is_only_signs = key.len() > 1 && key.chars().all(|c| c.is_ascii_punctuation() || " …—–─".contains(c));
    is_only_signs || key.starts_with("```") || key.starts_with("~~~")
}

fn is_remark(key: &str) -> bool {
    ["(", "//", "/*", "--", "==", "*", "<"].iter().any(|start| key.starts_with(start))
        || key.contains([',', ';', '|', '：'])
        || key.contains(": ")
        || key.ends_with(':')
        || key.split_whitespace().nth(SENTENCE_WORDS_MIN - 1).is_some()
}

fn is_title(key: &str) -> bool {
    key.starts_with(char::is_uppercase) || key.contains(' ')
}

fn is_summary(key: &str, is_last: bool) -> bool {
    let may_be_average = is_last && !key.bytes().all(|byte| byte.is_ascii_lowercase());
    let key: String = key.chars().map(to_half_width).collect::<String>().to_lowercase();
    let label = key.split(['(', ':']).next().unwrap_or_default();
    let is_namespace = key.split_once(':').is_some_and(|(_, rest)| rest.starts_with(char::is_alphanumeric));
    let joined = label.replace([' ', '\u{3000}', '-', '*'], "");
    // Excel's subtotals are called `Beasts Total`.
    let is_total = TOTAL_LABELS.contains(&&*joined) || label.ends_with(" total");
    !is_namespace && (is_total || may_be_average && AVERAGE_LABELS.contains(&&*joined))
}
