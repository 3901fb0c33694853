//! Reads numbers as spreadsheets show them: `40%`, `1,200`, `0,4`, `1 200,5`.

use crate::files::names::{narrowed, quoted};

/// Besides the point and the comma, what locales put between thousands.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// The mark of a text that is a number under that mark only.
    pub fn shown_by(text: &str) -> Option<Self> {
        match (Self::Point.read(text), Self::Comma.read(text)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    fn read(self, text: &str) -> Option<f64> {
        let (decimal, group) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (text, is_percentage) = text.strip_suffix('%').map_or((text, false), |text| (text.trim_end(), true));
        let (sign, text) = text.strip_prefix(['-', '\u{2212}']).map_or(("", text), |text| ("-", text));
        let (whole, fraction) = text.split_once(decimal).map_or((text, None), |(whole, rest)| (whole, Some(rest)));

        let groups: Vec<&str> = whole.split(|c| c == group || GROUP_MARKS.contains(&c)).collect();
        if let [first, rest @ ..] = groups.as_slice()
            && !rest.is_empty()
        {
            let first = first.trim_start_matches('+');
            let in_thousands = (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && rest.iter().all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
            in_thousands.then_some(())?;
        }
        let fraction = fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default();
        let number: f64 = format!("{sign}{}{fraction}", groups.concat()).parse().ok()?;
        // Dividing by 100 would round twice, and make 12.3% differ from 0.123.
        let number = if is_percentage { format!("{number}e-2").parse().ok()? } else { number };
        number.is_finite().then_some(number)
    }
}

/// Reads a number in either notation. Only where they differ does the sheet's `mark` decide.
pub fn parse(text: &str, mark: Option<DecimalMark>) -> Result<f64, String> {
    // Nearly every number is like `40` or `0.5`, and needs none of the work below.
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        && text.split_once('.').is_none_or(|(_, fraction)| fraction.len() != 3);
    if let Some(number) = text.parse().ok().filter(|number: &f64| is_plain && number.is_finite()) {
        return Ok(number);
    }
    let ascii: String = text.chars().map(narrowed).collect();
    match (DecimalMark::Point.read(&ascii), DecimalMark::Comma.read(&ascii)) {
        (Some(by_point), Some(by_comma)) if by_point != by_comma => match mark {
            Some(DecimalMark::Point) => Ok(by_point),
            // People type decimal points into any file, so `1.200` stays in doubt among decimal commas.
            Some(DecimalMark::Comma) if ascii.contains(',') => Ok(by_comma),
            _ => Err(format!(
                "{} is ambiguous: it could mean {by_point} or {by_comma}; \
                 write thousands without a separator, or add a 0 to the decimals",
                quoted(text)
            )),
        },
        (Some(number), _) | (_, Some(number)) => Ok(number),
        (None, None) => Err(format!("{} is not a number", quoted(text))),
    }
}

/// The number that was typed to get this one. Merely widening it would make 0.1 into 0.10000000149.
pub fn as_typed(real: f32) -> f64 {
    real.to_string().parse().unwrap_or(real.into())
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::parse;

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
