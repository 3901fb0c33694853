//! Turns a formula, as a designer types it, into tokens.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::keywords::{MAX_MANA, PARTIES, RESOURCE, STACKS, STATS, VARIABLES};
use super::{Scope, ranges};
use crate::files::names::{meaning, nearest, quoted, suggestion, to_half_width, word};
use crate::files::sheet::lookalike::{self, DATE_ADVICE};
use crate::files::sheet::{Cell, check_within};
use crate::tables::Form;
use crate::tables::expression::{Expression, Function, Operator, Token};
use crate::{ATTRIBUTES_MAX, FORMULA_BYTES_MAX, Formula, Stat, Variable};

pub const AMOUNT_RANGE: RangeInclusive<f64> = 0.0..=u32::MAX as f64;
pub const ANY_RANGE: RangeInclusive<f64> = f64::MIN..=f64::MAX;
pub const CHANCE_RANGE: RangeInclusive<f64> = 0.0..=1.0;

/// A sign comes before any that it starts with.
const SIGNS: &[(&str, Token)] = &[
    ("<=", Token::Operator(Operator::AtMost)),
    (">=", Token::Operator(Operator::AtLeast)),
    ("<>", Token::Operator(Operator::Unequal)),
    ("!=", Token::Operator(Operator::Unequal)),
    ("==", Token::Operator(Operator::Equal)),
    ("=", Token::Operator(Operator::Equal)),
    ("<", Token::Operator(Operator::Less)),
    (">", Token::Operator(Operator::Greater)),
    ("+", Token::Operator(Operator::Plus)),
    ("-", Token::Operator(Operator::Minus)),
    ("*", Token::Operator(Operator::Times)),
    ("/", Token::Operator(Operator::Over)),
    ("(", Token::Open),
    (")", Token::Close),
    (",", Token::Separator),
    (";", Token::Separator),
];

/// What a comma between two digits is, directly inside a function. Anywhere else it is part of a number.
#[derive(Clone, Copy, PartialEq)]
enum TightComma {
    PartsValues,
    InNumber,
}

/// Reads the formulas of one sheet, compiling each text once.
pub struct Formulas<'a> {
    scope: &'a Scope<'a>,
    compiled: HashMap<String, Result<Formula, String>>,
}

impl<'a> Formulas<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self { scope, compiled: HashMap::new() }
    }

    /// A formula or a plain number. If it has no names, it must lie within `range`.
    pub fn read(&mut self, cell: Cell<'_>, range: RangeInclusive<f64>) -> Result<Formula, String> {
        let text = cell.text()?;
        // Most formulas are ruled out at a glance, which is quicker than failing to read them as numbers.
        if !text.contains(['*', '/', '(']) && cell.number().is_ok() {
            return cell.number_within(range).map(Formula::from);
        }
        let compile = |text: &String| Lexer { cell, scope: self.scope }.compile(text);
        let formula = self.compiled.entry(text).or_insert_with_key(compile).clone()?;
        let mut has_names = false;
        let value = formula.evaluate(|_| {
            has_names = true;
            0.0
        });
        if !has_names {
            check_within(value, range)?;
        }
        Ok(formula)
    }

    /// A whole number within `range`, or a formula for one.
    pub fn read_whole(&mut self, cell: Cell<'_>, range: RangeInclusive<u32>) -> Result<WholeOrFormula, String> {
        let text = cell.text()?;
        // `2 s` and `1,200` are wrong numbers, and get the messages of those.
        let has_name = text.split(|c| !is_in_name(c)).any(|word| word.contains('.') && !word.starts_with(is_digit));
        let has_variable = VARIABLES.iter().any(|(word, _)| text.to_lowercase().contains(word));
        let has_spaced_sign = text.contains(" / ") || text.contains(" + ");
        if cell.number().is_ok() || !(has_name || has_variable || text.contains(['*', '(']) || has_spaced_sign) {
            return cell.whole(range).map(|whole| WholeOrFormula { whole, formula: None });
        }
        let formula = self.read(cell, f64::from(*range.start())..=f64::from(*range.end()))?;
        let whole = (formula.evaluate(|_| 0.0).round() as u32).clamp(1, *range.end());
        Ok(WholeOrFormula { whole, formula: Some(formula) })
    }
}

/// What a column of times or costs holds.
#[derive(Default)]
pub struct WholeOrFormula {
    /// For a formula, its value with 0 for each name, but at least 1.
    pub whole: u32,
    pub formula: Option<Formula>,
}

/// Refuses a formula that names a variable which has no value where it stands. `why` follows the variable's name.
pub fn check_variables(formula: &Formula, has_value: impl Fn(Variable) -> bool, why: &str) -> Result<(), String> {
    formula.variables().find(|&variable| !has_value(variable)).map_or(Ok(()), |variable| {
        let name = if let Variable::Of(party, _) = variable { word(PARTIES, party) } else { word(VARIABLES, variable) };
        Err(format!("`{name}` {why}"))
    })
}

struct Lexer<'a> {
    cell: Cell<'a>,
    scope: &'a Scope<'a>,
}

impl Lexer<'_> {
    fn compile(&self, text: &str) -> Result<Formula, String> {
        if text.len() > FORMULA_BYTES_MAX {
            return Err(format!("is longer than {FORMULA_BYTES_MAX} bytes"));
        }
        if lookalike::is_date(text) {
            return Err(format!("{} looks like a date; {DATE_ADVICE}", quoted(text)));
        }
        let read = |comma| -> Result<_, String> {
            let (tokens, unspaced) = self.tokens(text, comma)?;
            Ok((Expression::try_from(tokens)?, unspaced))
        };
        // A function takes exactly two values, so at most one reading of `max(0,5)` or `max(0,5; 1)` is valid.
        let either = read(TightComma::PartsValues).or_else(|first_error| {
            read(TightComma::InNumber).map_err(|error| if text.contains(';') { error } else { first_error })
        });
        let (expression, unspaced) = either.map_err(|error| lookalike::range(text).map_or(error, ranges::message))?;
        match ranges::find(&expression.tokens, &unspaced) {
            Some(range) => Err(ranges::message(range)),
            None => Ok(Formula(Form::Expression(Arc::new(expression)))),
        }
    }

    /// The tokens, and the indexes of those without a space on either side.
    fn tokens(&self, text: &str, comma: TightComma) -> Result<(Vec<Token>, Vec<usize>), String> {
        let mut tokens = Vec::with_capacity(text.len() / 4);
        let mut unspaced = Vec::new();
        let mut opened = Vec::new();
        let mut rest = text;
        while !rest.trim_start().is_empty() {
            let is_in_call = matches!(opened.last(), Some(Token::Call(_)));
            let (token, after) =
                self.token(rest.trim_start(), if is_in_call { comma } else { TightComma::InNumber })?;
            match token {
                Token::Open | Token::Call(_) => opened.push(token),
                Token::Close => _ = opened.pop(),
                _ => {}
            }
            if !rest.starts_with(char::is_whitespace) && !after.starts_with(char::is_whitespace) {
                unspaced.push(tokens.len());
            }
            tokens.push(token);
            rest = after;
        }
        Ok((tokens, unspaced))
    }

    /// The first token of a text, and what follows it.
    fn token<'t>(&self, text: &'t str, comma: TightComma) -> Result<(Token, &'t str), String> {
        if text.starts_with(|c| is_digit(c) || plain(c) == '.') {
            let (number, rest) = split_number(text, comma);
            return Ok((Token::Number(self.cell.part(number, |number| number.number())?), rest));
        }
        let (name, rest) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
        if name.is_empty() {
            let sign = SIGNS.iter().find_map(|&(sign, token)| Some((token, strip_sign(text, sign)?)));
            return sign.ok_or_else(|| format!("cannot be read from {} on", quoted(text)));
        }
        match Function::ALL.into_iter().find(|function| name.eq_ignore_ascii_case(function.name())) {
            Some(function) => {
                let rest = strip_sign(rest.trim_start(), "(").ok_or_else(|| format!("lacks a `(` after `{name}`"))?;
                Ok((Token::Call(function), rest))
            }
            None if strip_sign(rest, "(").is_some() && self.variable(name).is_err() && self.hint(name).is_empty() => {
                let known = Function::ALL.map(Function::name).join(", ");
                Err(format!("unknown function {}; the functions are {known}", quoted(name)))
            }
            None => Ok((Token::Variable(self.variable(name)?), rest)),
        }
    }

    fn variable(&self, name: &str) -> Result<Variable, String> {
        if let Some(variable) = meaning(VARIABLES, name) {
            return Ok(variable);
        }
        let unknown = || format!("unknown name {}{}", quoted(name), self.hint(name));
        let (party, stat) = name.split_once('.').ok_or_else(unknown)?;
        let party = meaning(PARTIES, party).ok_or_else(unknown)?;
        let stat = match (meaning(STATS, stat), stat.split_once('.')) {
            (Some(stat), _) => stat,
            (_, Some((word, buff))) if word.eq_ignore_ascii_case(STACKS) => {
                Stat::Stacks(self.scope.buffs.resolve(buff)?)
            }
            (_, parts) => match (self.scope.attributes.resolve(&stat.to_lowercase()), parts) {
                (Ok(attribute), _) => Stat::Attribute(attribute),
                (_, Some((word, resource))) if word.eq_ignore_ascii_case(RESOURCE) => {
                    Stat::Resource(self.scope.resources.resolve(&resource.to_lowercase())?)
                }
                _ if stat.eq_ignore_ascii_case(MAX_MANA) => Stat::MaxMana,
                _ => Stat::Resource(self.scope.resources.get(&stat.to_lowercase()).ok_or_else(unknown)?),
            },
        };
        Ok(Variable::Of(party, stat))
    }

    /// Suggests the party and the stat separately. Otherwise their long shared prefix would make any two names look
    /// alike.
    fn hint(&self, name: &str) -> String {
        let (party, stat) = name.split_once('.').unwrap_or(("", name));
        let party = nearest(party, PARTIES.iter().map(|&(word, _)| word)).unwrap_or(PARTIES[0].0);
        let loose =
            Vec::from_iter(Function::ALL.map(Function::name).into_iter().chain(VARIABLES.iter().map(|it| it.0)));
        let attributes = self.scope.attributes.names().map(String::as_str).take(ATTRIBUTES_MAX);
        let meant =
            nearest(stat, STATS.iter().map(|&(word, _)| word).chain([MAX_MANA]).chain(attributes).chain(loose.clone()));
        suggestion(meant.map(|word| if loose.contains(&word) { word.to_owned() } else { format!("{party}.{word}") }))
    }
}

/// Splits after the digits, marks, exponent and percent sign that a text starts with.
fn split_number(text: &str, comma: TightComma) -> (&str, &str) {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c| is_digit(c) || plain(c) == '.');
        let marks =
            ["e", "E", "e+", "E+", "e-", "E-"].into_iter().chain((comma == TightComma::InNumber).then_some(","));
        match marks.filter_map(|mark| strip_sign(rest, mark)).find(|after| after.starts_with(is_digit)) {
            Some(after) => rest = after,
            None => break,
        }
    }
    let rest = strip_sign(rest.trim_start(), "%").unwrap_or(rest);
    text.split_at(text.len() - rest.len())
}

fn strip_sign<'t>(text: &'t str, sign: &str) -> Option<&'t str> {
    let mut chars = text.chars();
    sign.chars().all(|expected| chars.next().map(plain) == Some(expected)).then_some(chars.as_str())
}

fn is_digit(c: char) -> bool {
    plain(c).is_ascii_digit()
}

/// Anything but spaces and ASCII signs, so that the vowel marks of any script count as letters.
fn is_in_name(c: char) -> bool {
    matches!(c, '_' | '.') || !(c.is_whitespace() || plain(c).is_ascii_punctuation())
}

/// The ASCII sign that a typographic or full-width one stands for.
fn plain(c: char) -> char {
    match c {
        '×' => '*',
        '÷' => '/',
        '\u{2212}' | '\u{2013}' => '-',
        _ => to_half_width(c),
    }
}
