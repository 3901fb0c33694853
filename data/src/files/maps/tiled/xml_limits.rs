//! Counts what the XML parser has no limits for, and spends much time or memory on.

use crate::files::problem::{Lines, Place, Problem};
use crate::{MAP_XML_ATTRIBUTES_MAX, MAP_XML_ELEMENT_ATTRIBUTES_MAX};

pub fn check(text: &str, file: &Place, lines: &Lines<'_>) -> Result<(), Problem> {
    // Tiled writes no namespaces. The parser copies all that are in scope for each element that adds one.
    if text.matches("xmlns").nth(MAP_XML_ELEMENT_ATTRIBUTES_MAX).is_some() {
        return Err(file.problem(format!("is over the limit of {MAP_XML_ELEMENT_ATTRIBUTES_MAX} namespaces")));
    }
    let mut total = 0;
    let mut offset = 0;
    // A value cannot hold a `<`, so each piece starts with one whole tag.
    for piece in text.split('<') {
        let count = if piece.starts_with(['!', '?']) { 0 } else { attribute_count(piece) };
        if count > MAP_XML_ELEMENT_ATTRIBUTES_MAX {
            let message = format!("this element is over the limit of {MAP_XML_ELEMENT_ATTRIBUTES_MAX} attributes");
            return Err(file.line(lines.at(offset)).problem(message));
        }
        total += count;
        offset += piece.len() + 1;
    }
    if total > MAP_XML_ATTRIBUTES_MAX {
        return Err(file.problem(format!("is over the limit of {MAP_XML_ATTRIBUTES_MAX} attributes")));
    }
    Ok(())
}

/// The quoted values ahead of the `>` that ends a tag.
fn attribute_count(tag: &str) -> usize {
    let mut count = 0;
    let mut open_quote = None;
    for byte in tag.bytes() {
        match (open_quote, byte) {
            (None, b'>') => break,
            (None, b'"' | b'\'') => {
                open_quote = Some(byte);
                count += 1;
            }
            (Some(quote), _) if quote == byte => open_quote = None,
            _ => {}
        }
    }
    count
}
