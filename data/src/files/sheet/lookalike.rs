//! Recognises ranges and dates, which look like numbers or like arithmetic.

use super::number;
use crate::files::names::to_half_width;

pub const DATE_ADVICE: &str = "a spreadsheet makes one of `4-6` or `1/2`, so format the cell as text, and retype it";

const RANGE_SIGNS: [&str; 12] = ["...", "..", "…", "~", "〜", "-", "–", "—", "−", " to ", "至", "到"];
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// No range or date is longer.
const TEXT_BYTES_MAX: usize = 64;

/// The ends of a text such as `40-60`, `40~60` or `40 to 60`.
pub fn range(text: &str) -> Option<(f64, f64)> {
    let text = plain(text)?;
    RANGE_SIGNS.into_iter().find_map(|sign| {
        let (from, to) = text.rsplit_once(sign)?;
        Some((number::guess(from.trim())?, number::guess(to.trim())?))
    })
}

/// Whether a text is a date as spreadsheets save them: `2024-06-04`, `6/4/24`, `04/06`, `4-Jun` or `6月4日`.
pub fn is_date(text: &str) -> bool {
    let Some(text) = plain(text) else { return false };
    let parts: Vec<&str> = text.split(['-', '/', '.', ' ', '年', '月', '日']).filter(|part| !part.is_empty()).collect();
    let is_month = |part: &&str| MONTHS.contains(part);
    let is_number = |part: &&str| matches!(part.len(), 1 | 2 | 4) && part.bytes().all(|byte| byte.is_ascii_digit());
    if !(2..=3).contains(&parts.len()) || !parts.iter().all(|part| is_number(part) || is_month(part)) {
        return false;
    }
    if parts.iter().any(is_month) || text.contains('月') {
        return true;
    }
    // What is left may be arithmetic, which has no padded numbers and seldom a year.
    let is_padded = |part: &&str| part.len() == 2 && part.starts_with('0');
    let is_year = |part: &str| part.len() == 4 && (part.starts_with("19") || part.starts_with("20"));
    let is_joined_by = |sign| parts.join(sign) == text;
    match parts[..] {
        [_, _] => parts.iter().any(is_padded) && (is_joined_by("-") || is_joined_by("/")),
        [first, middle, last] if middle.len() <= 2 && ["-", "/", "."].into_iter().any(is_joined_by) => {
            let has_short_year = is_joined_by("/") && first.len() <= 2 && last.len() == 2;
            is_year(first) || is_year(last) || has_short_year || parts.iter().any(is_padded)
        }
        _ => false,
    }
}

fn plain(text: &str) -> Option<String> {
    (text.len() <= TEXT_BYTES_MAX).then(|| text.chars().map(|c| to_half_width(c).to_ascii_lowercase()).collect())
}
