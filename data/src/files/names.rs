//! Checks names, looks up fixed words, and suggests what a wrong one was meant to be.

use std::cell::Cell;

use crate::{ID_BYTES_MAX, PROBLEMS_MAX};

/// How alike a valid name must be, from 0 to 1, to be worth suggesting.
const LIKENESS_MIN: f64 = 0.75;

pub fn check_id(id: &str) -> Result<&str, String> {
    if id.len() > ID_BYTES_MAX {
        Err(format!("{} is longer than {ID_BYTES_MAX} bytes", quoted(id)))
    } else if id.contains(char::is_control) {
        Err(format!("{} holds a line break or another control character", quoted(id)))
    } else {
        Ok(id)
    }
}

/// What one of some fixed words means, in any letter case and width.
pub fn meaning<T: Copy>(words: &[(&str, T)], text: &str) -> Option<T> {
    let letters = text.chars().map(|c| to_half_width(c).to_ascii_lowercase());
    words.iter().find(|(word, _)| word.chars().eq(letters.clone())).map(|&(_, meaning)| meaning)
}

/// The first of some fixed words that has this meaning.
pub fn word<T: PartialEq>(words: &[(&'static str, T)], meaning: T) -> &'static str {
    words.iter().find(|(_, other)| *other == meaning).map_or("", |(word, _)| word)
}

/// Chinese and Japanese keyboards type the full-width forms of ASCII.
pub fn to_half_width(c: char) -> char {
    match c {
        '！'..='～' => char::from((c as u32 - '！' as u32) as u8 + b'!'),
        _ => c,
    }
}

/// Whether one letter is added, dropped, changed or swapped with its neighbour. `meant` is in lower case.
pub fn is_typo(typed: &str, meant: &str) -> bool {
    let typed = typed.trim();
    typed.len().abs_diff(meant.len()) <= 1 && strsim::osa_distance(&typed.to_lowercase(), meant) == 1
}

/// The valid name that was most likely meant.
pub fn nearest<'a>(name: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = shortened(name).to_lowercase();
    valid
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(likeness, _)| likeness >= LIKENESS_MIN)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}

/// The end of a message about an unknown name: a suggestion, if there is one.
pub fn hint<'a>(name: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    suggestion(nearest(name, valid))
}

pub fn suggestion(meant: Option<impl AsRef<str>>) -> String {
    meant.map(|meant| format!("; did you mean {}?", quoted(meant.as_ref()))).unwrap_or_default()
}

pub fn not_one_of(text: &str, words: &[&str]) -> String {
    format!("{} is not one of {}{}", quoted(text), words.join(", "), hint(text, words.iter().copied()))
}

pub fn misspelt_property(meant: &str) -> String {
    format!("unknown property{}", suggestion(Some(meant)))
}

/// Makes suggestions from a large table as quickly as from a small one.
///
/// A typo leaves either the start or the end of a name intact. So a name is compared only with those that sort next to
/// it, read forwards or backwards.
pub struct Suggester {
    /// Each name after its sorting key.
    forwards: Vec<(String, String)>,
    backwards: Vec<(String, String)>,
    /// Most problems past the listed ones are never shown, and so need no hint.
    hints_left: Cell<usize>,
}

impl Suggester {
    const NEIGHBOURS: usize = 24;

    pub fn new(names: impl Iterator<Item: AsRef<str>> + Clone) -> Self {
        let sorted_by = |key: fn(&str) -> String| {
            let mut entries: Vec<_> =
                names.clone().map(|name| (key(name.as_ref()), name.as_ref().to_owned())).collect();
            entries.sort();
            entries
        };
        Self {
            forwards: sorted_by(str::to_lowercase),
            backwards: sorted_by(reversed),
            hints_left: Cell::new(2 * PROBLEMS_MAX),
        }
    }

    pub fn hint(&self, name: &str) -> String {
        let Some(hints_left) = self.hints_left.get().checked_sub(1) else { return String::new() };
        self.hints_left.set(hints_left);
        suggestion(self.nearest(name))
    }

    pub fn nearest(&self, name: &str) -> Option<&str> {
        let sides = [(&self.forwards, name.to_lowercase()), (&self.backwards, reversed(name))];
        let neighbours = sides.into_iter().flat_map(|(entries, key)| {
            let middle = entries.partition_point(|(other, _)| *other < key);
            let end = (middle + Self::NEIGHBOURS / 2).max(Self::NEIGHBOURS).min(entries.len());
            &entries[end.saturating_sub(Self::NEIGHBOURS)..end]
        });
        nearest(name, neighbours.map(|(_, name)| name.as_str()))
    }
}

fn reversed(name: &str) -> String {
    name.to_lowercase().chars().rev().collect()
}

pub fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text))
}

/// Cuts text from a file down to what a message can show.
pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(ID_BYTES_MAX) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
