//! Turns a filled cell into the type that its column holds.

use std::ops::RangeInclusive;

use super::grid::Value;
use super::number::{self, DecimalMark};
use crate::files::names::check_id;

/// How far a formula's result may miss a whole number, as `1.1 * 100` does.
const WHOLE_TOLERANCE: f64 = 1e-6;

/// A filled cell. Its methods fail with a message, to which the row adds the place.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub(super) value: &'a Value,
    pub(super) decimal_mark: Option<DecimalMark>,
}

impl Cell<'_> {
    pub fn text(self) -> Result<String, String> {
        match self.value {
            Value::Text(text) => Ok(text.clone()),
            Value::Number(number) => Ok(number.to_string()),
            Value::Unusable(reason) => Err(reason.clone()),
        }
    }

    pub fn id(self) -> Result<String, String> {
        check_id(&self.text()?).map(str::to_owned)
    }

    /// A list split by spaces, commas or `|`.
    pub fn ids(self) -> Result<Vec<String>, String> {
        self.text()?
            .split(|c: char| c.is_whitespace() || matches!(c, ',' | '|' | '，' | '、'))
            .filter(|id| !id.is_empty())
            .map(|id| check_id(id).map(str::to_owned))
            .collect()
    }

    pub fn real(self) -> Result<f32, String> {
        let number = self.number()?;
        // Adding zero turns -0 into 0, so that equal games have equal bytes.
        Some(number as f32 + 0.0).filter(|real| real.is_finite()).ok_or_else(|| format!("{number:e} is too large"))
    }

    pub fn whole(self, range: RangeInclusive<u32>) -> Result<u32, String> {
        let number = self.number_within(f64::from(*range.start())..=f64::from(*range.end()))?;
        if (number - number.round()).abs() > WHOLE_TOLERANCE {
            return Err(format!("must be a whole number, not {number}"));
        }
        Ok(number.round() as u32)
    }

    /// Metres as the nearest whole centimetres, in which `range` is given too.
    pub fn hundredths(self, range: RangeInclusive<u16>) -> Result<u16, String> {
        let number = self.number_within(f64::from(*range.start()) / 100.0..=f64::from(*range.end()) / 100.0)?;
        Ok((number * 100.0).round() as u16)
    }

    fn number_within(self, range: RangeInclusive<f64>) -> Result<f64, String> {
        let number = self.number()?;
        if !range.contains(&number) {
            return Err(format!("must be from {} to {}, not {number}", range.start(), range.end()));
        }
        Ok(number)
    }

    fn number(self) -> Result<f64, String> {
        match self.value {
            Value::Text(text) => number::parse(text, self.decimal_mark),
            Value::Number(number) => Ok(*number),
            Value::Unusable(reason) => Err(reason.clone()),
        }
    }
}
