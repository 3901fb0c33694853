//! Checks names, and quotes them in messages.

use crate::ID_BYTES_MAX;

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

/// The valid name that was most likely meant.
pub fn nearest<'a>(name: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = shortened(name).to_lowercase();
    valid
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(likeness, _)| likeness >= LIKENESS_MIN)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// The end of a message about an unknown name: a suggestion, if there is one.
pub fn hint<'a>(name: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, valid).map(|nearest| format!("; did you mean {}?", quoted(nearest))).unwrap_or_default()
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
