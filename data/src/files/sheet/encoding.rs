//! Decodes a table's text. A legacy encoding carries no label, so `game.toml` names it or the library guesses it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::files::names::quoted;
use crate::files::problem::{Errors, Place, Problem};

/// The encoding of a game's tables that are not Unicode.
#[derive(Clone, Copy)]
pub struct LegacyEncoding {
    encoding: &'static Encoding,
    is_guessed: bool,
}

impl LegacyEncoding {
    /// One guess is made for all the files, since more text makes it surer, and a name must read alike in each.
    pub fn choose<'a>(named: Option<&'static Encoding>, files: impl Iterator<Item = &'a [u8]>) -> Self {
        if let Some(encoding) = named {
            return Self { encoding, is_guessed: false };
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        for bytes in files.filter(|bytes| Encoding::for_bom(bytes).is_none() && !is_utf8(bytes)) {
            detector.feed(bytes, false);
            detector.feed(b"\n", false);
        }
        Self { encoding: detector.guess(None, Utf8Detection::Deny), is_guessed: true }
    }

    pub fn decode<'a>(self, bytes: &'a [u8], file: &Place, errors: &mut Errors) -> Result<Cow<'a, str>, Problem> {
        let marked = Encoding::for_bom(bytes);
        let (encoding, mark_length) = marked.unwrap_or((if is_utf8(bytes) { UTF_8 } else { self.encoding }, 0));
        let name = encoding.name();
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark_length..]);
        let text = text.ok_or_else(|| file.problem(format!("is not readable as {name}; save it as CSV UTF-8")))?;
        if text.contains('\0') {
            return Err(file.problem("is not readable as text, since it holds a NUL character; save it as CSV UTF-8"));
        }

        let is_expected = if self.is_guessed { UTF_8 } else { self.encoding } == encoding;
        if marked.is_none() && !is_expected && !text.is_ascii() {
            let advice = match self.is_guessed {
                true => "if that is wrong, save it as CSV UTF-8, or set `encoding` in game.toml",
                false => "it is valid UTF-8, so `encoding` does not apply; if that is wrong, save it as CSV UTF-8",
            };
            errors.warn(file.problem(format!("was read as {name}, which gives {}; {advice}", quoted(sample(&text)))));
        }
        Ok(text)
    }
}

/// ASCII in UTF-16 without a byte order mark is valid UTF-8 too, but full of zeros.
fn is_utf8(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok() && !bytes.contains(&0)
}

/// The first word that the encoding decides.
fn sample(text: &str) -> &str {
    let mut words = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
    words.find(|word| !word.is_ascii()).unwrap_or_default()
}
