//! Tells a range such as `40-60` from a subtraction.

use crate::tables::expression::{Operator, Token};

/// The largest power of ten that a suggestion scales fractions by.
const SCALE_DIGITS_MAX: i32 = 6;

/// The ends of the first subtraction that was meant as a range.
///
/// That is one of two plain numbers, the smaller first, that either stands alone or has no spaces around its sign.
/// `unspaced` has the indexes of the tokens without a space on either side.
pub fn find(tokens: &[Token], unspaced: &[usize]) -> Option<(f64, f64)> {
    use Operator::{Minus, Over, Times};
    tokens.windows(3).enumerate().find_map(|(start, window)| {
        let &[Token::Number(from), Token::Operator(Minus), Token::Number(to)] = window else { return None };
        let before = tokens[..start].last();
        let after = tokens.get(start + 3);
        let is_bound_elsewhere = matches!(before, Some(Token::Operator(Minus | Times | Over)))
            || matches!(after, Some(Token::Operator(Times | Over)));
        let is_alone = ![before, after].iter().any(|token| matches!(token, Some(Token::Operator(_))));
        (from <= to && !is_bound_elsewhere && (is_alone || unspaced.contains(&(start + 1)))).then_some((from, to))
    })
}

/// The error for a range, with the formula that gives a number in it.
pub fn message((a, b): (f64, f64)) -> String {
    let ends = [a.min(b), a.max(b)];
    let makes_whole = |scale: &f64| ends.iter().all(|end| (end * scale - (end * scale).round()).abs() < 1e-6);
    let scale = (0..SCALE_DIGITS_MAX).map(|digits| 10f64.powi(digits)).find(makes_whole);
    let scale = scale.unwrap_or(10f64.powi(SCALE_DIGITS_MAX));
    let [least, most] = ends.map(|end| (end * scale).round());
    let division = if scale > 1.0 { format!(" / {scale}") } else { String::new() };
    format!("{a} to {b} looks like a range; for a random number in it, write `random({least}, {most}){division}`")
}
