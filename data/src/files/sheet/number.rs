//! Reads numbers as spreadsheets show them: `40%`, `1,200`, `0,4`, `1 200,5`.

use crate::files::names::to_half_width;

/// No spreadsheet writes a longer number, even the largest in full.
const NUMBER_BYTES_MAX: usize = 1_024;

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
        match read(text)? {
            Reading::Sure(_, mark) => mark,
            Reading::Either { .. } => None,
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

/// What a text means under the two decimal marks.
#[derive(Clone, Copy)]
pub enum Reading {
    /// With the mark, if it is a number under that one only.
    Sure(f64, Option<DecimalMark>),
    Either {
        by_point: f64,
        by_comma: f64,
    },
}

/// Nothing, if the text is no number in either notation.
pub fn read(text: &str) -> Option<Reading> {
    if text.len() > NUMBER_BYTES_MAX {
        return None;
    }
    // Nearly every number is like `40` or `0.5`, and needs none of the work below.
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        && text.split_once('.').is_none_or(|(_, fraction)| fraction.len() != 3);
    if let Some(number) = text.parse().ok().filter(|number: &f64| is_plain && number.is_finite()) {
        return Some(Reading::Sure(number, text.contains('.').then_some(DecimalMark::Point)));
    }
    let ascii: String = text.chars().map(to_half_width).collect();
    match (DecimalMark::Point.read(&ascii), DecimalMark::Comma.read(&ascii)) {
        (Some(by_point), Some(by_comma)) if by_point != by_comma => Some(Reading::Either { by_point, by_comma }),
        (Some(number), Some(_)) => Some(Reading::Sure(number, None)),
        (Some(number), None) => Some(Reading::Sure(number, Some(DecimalMark::Point))),
        (None, Some(number)) => Some(Reading::Sure(number, Some(DecimalMark::Comma))),
        (None, None) => None,
    }
}

/// The number that a text may be, for telling what kind of thing a cell holds.
pub fn guess(text: &str) -> Option<f64> {
    read(text).map(|(Reading::Sure(number, _) | Reading::Either { by_point: number, .. })| number)
}

/// The number that was typed to get this one. Merely widening it would make 0.1 into 0.10000000149.
pub fn as_typed(real: f32) -> f64 {
    real.to_string().parse().unwrap_or(real.into())
}
