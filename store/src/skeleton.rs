//! What a name looks like, by the confusable skeletons of Unicode's UTS 39.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_security::skeleton;

/// The skeletons of a name as it is written, and with its case folded. Two names look alike if they share one.
///
/// One would not do. `I` passes for both `l` and `i`, and yet those two do not pass for each other.
pub fn skeletons(name: &str) -> [String; 2] {
    let folded: String = name.nfkd().default_case_fold().collect();
    [caseless_skeleton(name), caseless_skeleton(&folded)]
}

fn caseless_skeleton(name: &str) -> String {
    // A skeleton has capitals of its own, such as the `O` for `0`.
    let folded: String = skeleton(name).default_case_fold().collect();
    let mut letters: Vec<char> = skeleton(&folded).default_case_fold().collect();
    letters.dedup_by(|next, previous| is_overprinted(*previous, *next));
    letters.into_iter().collect()
}

/// Whether `next` is drawn where there is ink already: a mark repeated, or a dot on a dotted letter.
fn is_overprinted(previous: char, next: char) -> bool {
    const DOT_ABOVE: char = '\u{307}';
    (next == previous && is_combining_mark(next)) || (next == DOT_ABOVE && matches!(previous, 'i' | 'j'))
}
