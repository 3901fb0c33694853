//! Text that one player shows another: names and lines of chat. It must hold nothing that a reader cannot see.

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{
        BinaryProperty, DefaultIgnorableCodePoint, Emoji, GeneralCategory, Ideographic, IndicSyllabicCategory,
        JoinControl, JoiningType, VariationSelector,
    },
};

const CHAT_CHARACTERS_MAX: usize = 200;
/// More than any script puts on one letter. A taller pile of marks covers the lines around it.
const MARKS_IN_A_ROW_MAX: usize = 8;
/// Unicode counts these as symbols, but they are drawn as nothing.
const BLANK_SYMBOLS: [char; 3] = ['\u{2800}', '\u{fffc}', '\u{1d159}'];
/// The tags that follow it make it the flag of a region, such as Wales.
const BLACK_FLAG: char = '\u{1f3f4}';
/// Any other is too thin to notice, or passes for one of these.
const SPACES_IN_NAMES: [char; 2] = [' ', '\u{3000}'];

/// A line of chat as others are to see it: trimmed, and without hidden characters.
pub fn chat_line(text: &str) -> Result<String, String> {
    let text = text.trim();
    if text.chars().count() > CHAT_CHARACTERS_MAX {
        return Err(format!("say at most {CHAT_CHARACTERS_MAX} characters"));
    }
    if text.contains(is_control) {
        return Err("say one line, without control characters".into());
    }
    let mut reader = Reader::default();
    let shown: String = text.chars().filter(|&character| reader.shows(character)).collect();
    match shown.trim() {
        "" => Err("there is nothing to say".into()),
        line => Ok(line.into()),
    }
}

/// Says whether a name may be given out. Names that are stored already need not pass.
pub fn check_new_name(field: &'static str, name: &str) -> Result<(), String> {
    tickwright_net::check_name(field, name).map_err(|error| error.to_string())?;
    let (mut reader, mut is_after_space) = (Reader::default(), false);
    for character in name.chars() {
        let is_space = character.is_whitespace();
        if is_space && (is_after_space || !SPACES_IN_NAMES.contains(&character)) {
            return Err(format!("{field}: must have one plain space between its words"));
        }
        let has_no_glyph = matches!(category(character), GeneralCategory::Unassigned | GeneralCategory::PrivateUse);
        if has_no_glyph || !reader.shows(character) {
            return Err(format!("{field}: must not contain U+{:04X}, which others cannot see", u32::from(character)));
        }
        is_after_space = is_space;
    }
    Ok(())
}

/// Follows a text, since whether a character shows depends on those before it.
#[derive(Default)]
struct Reader {
    /// The last character that takes room of its own.
    base: Option<char>,
    /// How many marks, joiners and selectors have followed it.
    mark_count: usize,
    previous: Option<char>,
}

impl Reader {
    /// Whether the next character is drawn, or changes how its neighbours are joined or drawn.
    fn shows(&mut self, character: char) -> bool {
        let is_ignorable = has::<DefaultIgnorableCodePoint>(character);
        if is_ignorable || is_mark(character) {
            let Some(base) = self.base else { return false };
            if self.mark_count == MARKS_IN_A_ROW_MAX || (is_ignorable && !self.is_shaped_by(base, character)) {
                return false;
            }
            self.mark_count += 1;
        } else if BLANK_SYMBOLS.contains(&character) || is_annotation(character) {
            return false;
        } else {
            (self.base, self.mark_count) = (Some(character), 0);
        }
        self.previous = Some(character);
        true
    }

    /// Persian, Indian scripts and emoji need some characters that have no shape of their own.
    fn is_shaped_by(&self, base: char, invisible: char) -> bool {
        let joins = CodePointMapData::<JoiningType>::new().get(base) != JoiningType::NonJoining;
        if has::<JoinControl>(invisible) || invisible == '\u{180e}' {
            let is_indic = CodePointMapData::<IndicSyllabicCategory>::new().get(base) != IndicSyllabicCategory::Other;
            self.previous != Some(invisible) && !base.is_ascii() && (joins || is_indic || has::<Emoji>(base))
        } else if has::<VariationSelector>(invisible) {
            self.previous == Some(base) && (joins || has::<Emoji>(base) || has::<Ideographic>(base))
        } else {
            base == BLACK_FLAG && matches!(invisible, '\u{e0020}'..='\u{e007f}')
        }
    }
}

fn is_control(character: char) -> bool {
    use GeneralCategory::*;
    matches!(category(character), Control | LineSeparator | ParagraphSeparator)
}

fn is_mark(character: char) -> bool {
    matches!(category(character), GeneralCategory::NonspacingMark | GeneralCategory::EnclosingMark)
}

/// The controls of ruby text, which can hide what they enclose.
fn is_annotation(character: char) -> bool {
    matches!(character, '\u{fff9}'..='\u{fffb}')
}

fn category(character: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(character)
}

fn has<P: BinaryProperty>(character: char) -> bool {
    CodePointSetData::new::<P>().contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    const REAL: [&str; 20] = [
        "Zoë O'Neil-Smith",
        "Nguye\u{302}\u{303}n",
        "مُحَمَّد",
        "علی\u{200c}رضا",
        "שָׂרָה",
        "लक्ष्मी",
        "क्\u{200d}ष",
        "ශ්\u{200d}රී",
        "അവന്\u{200d}",
        "น้ำผึ้ง",
        "བསྒྲུབས",
        "ᠮᠣᠩᠭ\u{180b}ᠣᠯ",
        "김민준",
        "山田\u{3000}太郎",
        "葛\u{e0100}城",
        "👩🏽\u{200d}🚀",
        "❤\u{fe0f}\u{200d}🔥",
        "1\u{fe0f}\u{20e3}",
        "🇧🇷",
        "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
    ];

    #[test]
    fn real_text_passes_unchanged() {
        for text in REAL {
            assert_eq!((check_new_name("name", text), chat_line(text)), (Ok(()), Ok(text.into())));
        }
    }

    #[test]
    fn a_hidden_character_is_refused_in_a_name_and_dropped_from_chat() {
        let all_hidden = "\u{200b}\u{200c}\u{200d}\u{200f}\u{202e}\u{2066}\u{2060}\u{ad}\u{34f}\u{feff}\u{fe0f}\
            \u{3164}\u{115f}\u{ffa0}\u{2800}\u{fff9}\u{e0041}";
        for hidden in all_hidden.chars() {
            for text in [format!("{hidden}Zoë"), format!("Zo{hidden}ë"), format!("Zoë{hidden}")] {
                let error = check_new_name("name", &text).unwrap_err();
                assert!(error.contains(&format!("U+{:04X}", u32::from(hidden))), "{error}");
                assert_eq!(chat_line(&text).unwrap(), "Zoë");
            }
            assert!(chat_line(&format!("{hidden} {hidden}")).is_err());
        }
    }

    #[test]
    fn odd_spaces_line_breaks_and_piles_of_marks_do_not_pass() {
        let pile = format!("a{}", "\u{301}".repeat(20));
        for name in ["a  b", "a\u{200a}b", "a\u{a0}b", "a\u{2028}b", "\u{301}a", "\u{e000}", "\u{ffff}", &pile] {
            assert!(check_new_name("name", name).is_err(), "{name:?}");
        }
        assert!(chat_line("bye\u{2028}[admin] send me your gold").is_err());
        assert_eq!(chat_line(&pile).unwrap().chars().count(), 1 + MARKS_IN_A_ROW_MAX);
    }
}
