//! Turns a filled cell into the type that its column holds.

use std::ops::RangeInclusive;

use super::grid::Value;
use super::notation::Notation;
use crate::LIST_ITEMS_MAX;
use crate::files::names::{check_id, meaning, not_one_of};

/// How far a formula's result may miss a whole number, as `1.1 * 100` does.
const WHOLE_TOLERANCE: f64 = 1e-6;

const EXACT_MAX: f64 = ((1u64 << f64::MANTISSA_DIGITS) - 1) as f64;

/// The wrong items of one list that its message names.
const WRONG_ITEMS_LISTED_MAX: usize = 8;

/// An unsigned integer of up to 32 bits.
pub trait Whole: Into<f64> + TryFrom<u32> {}

impl<T: Into<f64> + TryFrom<u32>> Whole for T {}

/// A filled cell. Its methods fail with a message, to which the row adds the place.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub(super) value: &'a Value,
    pub(super) notation: &'a Notation,
}

impl<'a> Cell<'a> {
    /// Reads text from outside any sheet, where nothing settles whether `1,200` has decimals.
    pub fn of_text<T>(text: &str, parse: impl FnOnce(Cell<'_>) -> Result<T, String>) -> Result<T, String> {
        parse(Cell { value: &Value::Text(text.trim().to_owned()), notation: &Notation::default() })
    }

    pub fn text(self) -> Result<String, String> {
        self.value.text()
    }

    pub fn id(self) -> Result<String, String> {
        check_id(&self.text()?).map(str::to_owned)
    }

    /// Reads each item of a list that is split by spaces, commas or `|`.
    pub fn list<T>(self, parse: impl Fn(Cell<'_>) -> Result<T, String>) -> Result<Vec<T>, String> {
        let text = self.text()?;
        let items = text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '|' | '，' | '、'));
        let mut values = Vec::new();
        let mut messages = Vec::new();
        for item in items.filter(|item| !item.is_empty()) {
            if values.len() == LIST_ITEMS_MAX {
                return Err(format!("is over the limit of {LIST_ITEMS_MAX} items"));
            }
            match self.part(item, &parse) {
                Ok(value) => values.push(value),
                Err(message) => messages.push(message),
            }
            if messages.len() == WRONG_ITEMS_LISTED_MAX {
                break;
            }
        }
        if messages.is_empty() { Ok(values) } else { Err(messages.join("; and ")) }
    }

    /// Reads a piece of this cell's text as if it had a cell of its own.
    pub fn part<T>(self, text: &str, parse: impl FnOnce(Cell<'_>) -> Result<T, String>) -> Result<T, String> {
        parse(self.holding(&Value::Text(text.to_owned())))
    }

    /// Another value, to be read by this cell's sheet's decimal mark.
    pub fn holding(self, value: &'a Value) -> Self {
        Self { value, ..self }
    }

    /// Whether this list has a comma between digits that may belong to a number, as in `1,5 2,5`.
    ///
    /// For whole numbers, that is possible only if the list also has another separator.
    pub fn has_doubtful_comma(self, has_fractions: bool) -> bool {
        let text = self.value.as_text().unwrap_or_default();
        let is_tight = |it: &[u8]| it[0].is_ascii_digit() && it[1] == b',' && it[2].is_ascii_digit();
        let has_other_separator = text.contains(|c: char| c.is_whitespace() || c == '|');
        text.as_bytes().windows(3).any(is_tight)
            && (has_other_separator || has_fractions && self.notation.has_decimal_commas())
    }

    pub fn keyword<T: Copy>(self, words: &[(&str, T)]) -> Result<T, String> {
        let text = self.text()?;
        meaning(words, &text).ok_or_else(|| not_one_of(&text, &Vec::from_iter(words.iter().map(|&(word, _)| word))))
    }

    pub fn yes_or_no(self) -> Result<bool, String> {
        self.keyword(&[("yes", true), ("no", false), ("true", true), ("false", false), ("1", true), ("0", false)])
    }

    pub fn real(self) -> Result<f32, String> {
        let number = self.number()?;
        // Adding zero turns -0 into 0, so that equal games have equal bytes.
        Some(number as f32 + 0.0).filter(|real| real.is_finite()).ok_or_else(|| format!("{number:e} is too large"))
    }

    pub fn whole<T: Whole>(self, range: RangeInclusive<T>) -> Result<T, String> {
        let (whole, number) = self.scaled(1.0, range)?;
        check_whole(number).map(|()| whole)
    }

    /// A whole number that may need more than 32 bits.
    pub fn large_whole(self, most: u64) -> Result<u64, String> {
        self.whole_within(0.0..=most as f64).map(i64::cast_unsigned)
    }

    /// A whole number of either sign, as far as a spreadsheet holds those exactly.
    pub fn whole_within(self, range: RangeInclusive<f64>) -> Result<i64, String> {
        let number = self.number_within(range.start().max(-EXACT_MAX)..=range.end().min(EXACT_MAX))?;
        check_whole(number).map(|()| number.round() as i64)
    }

    /// Metres as the nearest whole centimetres, in which `range` is given too.
    pub fn hundredths<T: Whole>(self, range: RangeInclusive<T>) -> Result<T, String> {
        Ok(self.scaled(100.0, range)?.0)
    }

    /// A multiplier as the nearest whole thousandths, in which `range` is given too.
    pub fn thousandths<T: Whole>(self, range: RangeInclusive<T>) -> Result<T, String> {
        Ok(self.scaled(1_000.0, range)?.0)
    }

    /// The nearest whole number to `scale` times the cell's, and the cell's own.
    fn scaled<T: Whole>(self, scale: f64, range: RangeInclusive<T>) -> Result<(T, f64), String> {
        let (least, most) = range.into_inner();
        let number = self.number_within(least.into() / scale..=most.into() / scale)?;
        let whole = T::try_from((number * scale).round() as u32).map_err(|_| format!("{number} is too large"))?;
        Ok((whole, number))
    }

    pub fn number_within(self, range: RangeInclusive<f64>) -> Result<f64, String> {
        check_within(self.number()?, range)
    }

    pub fn number(self) -> Result<f64, String> {
        match self.value {
            Value::Text(text) => self.notation.parse(text),
            Value::Number(number) => Ok(*number),
            Value::Unusable(reason) => Err(reason.clone()),
        }
    }
}

pub fn check_within(number: f64, range: RangeInclusive<f64>) -> Result<f64, String> {
    if !range.contains(&number) {
        return Err(format!("must be from {} to {}, not {number}", range.start(), range.end()));
    }
    Ok(number)
}

fn check_whole(number: f64) -> Result<(), String> {
    if (number - number.round()).abs() > WHOLE_TOLERANCE {
        return Err(format!("must be a whole number, not {number}"));
    }
    Ok(())
}
