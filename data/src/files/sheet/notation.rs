//! Decides whether `1,200` has decimals, and checks that choice against the other numbers of the table.
//!
//! Only what is read as a number counts as evidence, since `1,2` in another cell may be a list or a note.

use std::cell::{OnceCell, RefCell};

use super::lookalike::{self, DATE_ADVICE};
use super::number::{self, DecimalMark, Reading};
use crate::files::names::quoted;
use crate::files::problem::{Errors, Place};

const ADVICE: &str = "write thousands without a separator, or add a 0 to the decimals";

/// How one table writes its numbers.
#[derive(Default)]
pub struct Notation {
    assumed: Option<DecimalMark>,
    /// The first number that is valid only with the assumed decimal mark, and the first that is valid only with the
    /// other.
    agreeing: OnceCell<String>,
    contrary: OnceCell<String>,
    last_doubt: RefCell<Option<Doubt>>,
}

/// A number such as `1,200`, whose value depends on which decimal mark is assumed.
pub struct Doubt {
    text: String,
    taken: f64,
    other: f64,
}

impl Doubt {
    pub fn describe(&self) -> String {
        format!("{} was read as {}, and not as {}", quoted(&self.text), self.taken, self.other)
    }
}

impl Notation {
    pub fn new(assumed: Option<DecimalMark>) -> Self {
        Self { assumed, ..Self::default() }
    }

    pub fn has_decimal_commas(&self) -> bool {
        self.assumed == Some(DecimalMark::Comma)
    }

    pub fn parse(&self, text: &str) -> Result<f64, String> {
        match number::read(text) {
            Some(Reading::Sure(number, mark)) => {
                if mark.is_some() {
                    let evidence = if mark == self.assumed { &self.agreeing } else { &self.contrary };
                    evidence.get_or_init(|| text.to_owned());
                }
                Ok(number)
            }
            Some(Reading::Either { by_point, by_comma }) => {
                let (taken, other) = match self.assumed {
                    Some(DecimalMark::Point) => (by_point, by_comma),
                    // People type decimal points into any file, so `1.200` stays in doubt among decimal commas.
                    Some(DecimalMark::Comma) if has_comma(text) => (by_comma, by_point),
                    _ => {
                        let text = quoted(text);
                        return Err(format!("{text} is ambiguous: it could mean {by_point} or {by_comma}; {ADVICE}"));
                    }
                };
                self.last_doubt.replace(Some(Doubt { text: text.to_owned(), taken, other }));
                Ok(taken)
            }
            None if lookalike::is_date(text) => Err(format!("{} looks like a date; {DATE_ADVICE}", quoted(text))),
            None if lookalike::range(text).is_some() => {
                Err(format!("{} is a range, but one number belongs here", quoted(text)))
            }
            None => Err(format!("{} is not a number", quoted(text))),
        }
    }

    /// The last number in doubt since this was last called.
    pub fn take_doubt(&self) -> Option<Doubt> {
        self.last_doubt.take()
    }

    /// Reports the doubts that remain once the whole table is read.
    pub fn settle(&self, doubts: &[(Place, Doubt)], errors: &mut Errors) {
        if let Some(contrary) = self.contrary.get() {
            for (place, Doubt { text, taken, other }) in doubts {
                errors.push(place.problem(format!(
                    "{} is ambiguous, since {} in this table has the other decimal mark: \
                     it could mean {taken} or {other}; {ADVICE}",
                    quoted(text),
                    quoted(contrary)
                )));
            }
        } else if self.agreeing.get().is_none()
            && let Some((place, doubt)) = doubts.iter().find(|(_, doubt)| has_comma(&doubt.text))
        {
            errors.warn(place.problem(format!("{}; to leave no doubt, {ADVICE}", doubt.describe())));
        }
    }
}

fn has_comma(text: &str) -> bool {
    text.contains([',', '，'])
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    fn parse(text: &str, mark: Option<DecimalMark>) -> Result<f64, String> {
        Notation::new(mark).parse(text)
    }

    #[test]
    fn unmistakable_numbers_need_no_mark() {
        let cases = [
            ("0,4", 0.4),
            ("0.400", 0.4),
            (".5", 0.5),
            ("５．５", 5.5),
            ("12,5 %", 0.125),
            ("12.3%", 0.123),
            ("1.200,5", 1200.5),
            ("1,200,000", 1.2e6),
            ("1\u{a0}200", 1200.0),
            ("\u{2212}3", -3.0),
            ("1.2E+03", 1200.0),
        ];
        for (text, number) in cases {
            assert_eq!(parse(text, None), Ok(number), "{text}");
        }
    }

    #[test]
    fn three_digits_after_a_mark_depend_on_the_sheet() {
        assert_eq!(parse("1,200", Some(Point)), Ok(1200.0));
        assert_eq!(parse("1.200", Some(Point)), Ok(1.2));
        assert_eq!(parse("1,200", Some(Comma)), Ok(1.2));
        assert!(parse("1.200", Some(Comma)).unwrap_err().contains("1.2 or 1200"));
        assert!(parse("1,200", None).unwrap_err().contains("ambiguous"));
    }

    #[test]
    fn near_numbers_are_refused() {
        for text in ["NaN", "inf", "1e999", "1,2,3", "1 2", "6 m", "%", "-", "--1", "1.2.3"] {
            assert!(parse(text, Some(Point)).is_err(), "{text}");
        }
    }
}
