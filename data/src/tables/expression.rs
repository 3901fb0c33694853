//! Checks the tokens of a formula, and has `exmex` compile and evaluate them.
//!
//! Only the tokens are stored and compared. Whoever deserialises them compiles them again, under the same limits.

use std::fmt::{self, Write};

use exmex::{BinOp, Express, FlatEx, MakeOperators};
use serde::{Deserialize, Serialize, Serializer};

use super::Variable;
use crate::{FORMULA_DEPTH_MAX, FORMULA_VALUES_MAX};

/// An operator that only the translation of `random` uses.
const ROUND: &str = "round";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Token {
    Number(f64),
    Variable(Variable),
    Operator(Operator),
    /// `min(`, `max(` or `random(`.
    Call(Function),
    Open,
    Separator,
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Over,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Times => "*",
            Self::Over => "/",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Equal => "=",
            Self::Unequal => "<>",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Function {
    Min,
    Max,
    Random,
}

impl Function {
    #[cfg(feature = "files")]
    pub const ALL: [Self; 3] = [Self::Min, Self::Max, Self::Random];

    pub fn name(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
            Self::Random => "random",
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<Token>")]
pub struct Expression {
    pub tokens: Vec<Token>,
    pub is_random: bool,
    /// In the order in which `compiled` takes their values.
    inputs: Vec<Input>,
    compiled: FlatEx<f64, Arithmetic>,
}

/// A value that is handed to `exmex`.
#[derive(Clone, Copy, PartialEq)]
enum Input {
    Variable(Variable),
    /// The share from 0 to 1 that decides one `random`.
    Draw,
}

impl Expression {
    pub fn evaluate(&self, mut read: impl FnMut(Variable) -> f64, mut draw: impl FnMut() -> f64) -> f64 {
        let mut values = [0.0; FORMULA_VALUES_MAX];
        for (value, &input) in values.iter_mut().zip(&self.inputs) {
            *value = finite(match input {
                Input::Variable(variable) => read(variable),
                Input::Draw => draw(),
            });
        }
        self.compiled.eval(&values[..self.inputs.len()]).map_or(0.0, finite)
    }
}

impl TryFrom<Vec<Token>> for Expression {
    type Error = String;

    fn try_from(tokens: Vec<Token>) -> Result<Self, String> {
        check_order(&tokens)?;
        check_random_ends(&tokens)?;
        let (text, inputs) = translate(&tokens)?;
        let compiled = FlatEx::parse(&text).map_err(|error| format!("is not a formula: {error}"))?;
        Ok(Self { tokens, is_random: inputs.contains(&Input::Draw), inputs, compiled })
    }
}

impl Serialize for Expression {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.tokens.serialize(serializer)
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.tokens == other.tokens
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tokens.fmt(formatter)
    }
}

/// Values and operators must alternate. `exmex` would take `* 2 3` for 6.
fn check_order(tokens: &[Token]) -> Result<(), String> {
    let mut wants_value = true;
    // The draw of a `random` is a value too.
    let mut values = tokens.iter().filter(|&&token| token == Token::Call(Function::Random)).count();
    for token in tokens {
        match (token, wants_value) {
            (Token::Number(_) | Token::Variable(_), true) => (wants_value, values) = (false, values + 1),
            (Token::Operator(_) | Token::Separator, false) => wants_value = true,
            (Token::Open | Token::Call(_) | Token::Operator(Operator::Plus | Operator::Minus), true) => {}
            (Token::Close, false) => {}
            (Token::Operator(operator), true) => return Err(format!("lacks a value before `{}`", operator.symbol())),
            (_, true) => return Err("lacks a value before a comma or `)`".into()),
            (_, false) => return Err("lacks an operator, such as `*`, between two values".into()),
        }
    }
    if wants_value {
        Err("lacks a value at its end".into())
    } else if values > FORMULA_VALUES_MAX {
        Err(format!("is over the limit of {FORMULA_VALUES_MAX} numbers and names"))
    } else {
        Ok(())
    }
}

/// `random(0.8, 1.2)` would always give 1, so ends that are written as fractions are refused.
fn check_random_ends(tokens: &[Token]) -> Result<(), String> {
    use Token::{Call, Close, Number, Separator};
    for window in tokens.windows(5) {
        if let [Call(Function::Random), Number(a), Separator, Number(b), Close] = window
            && (a.fract() != 0.0 || b.fract() != 0.0)
        {
            return Err("`random` gives whole numbers; for a share, write `random(80, 120) / 100`".into());
        }
    }
    Ok(())
}

/// The formula in the notation of `exmex`, and its inputs.
fn translate(tokens: &[Token]) -> Result<(String, Vec<Input>), String> {
    /// With the place in the text where the first argument starts, or with that argument.
    enum Opened {
        Parenthesis,
        FirstArgument(Function, usize),
        SecondArgument(Function, usize, String),
    }
    const TWO_ARGUMENTS: &str = "`min`, `max` and `random` take two values, as in `max(0, 5)`";

    let mut text = String::with_capacity(4 * tokens.len());
    let mut inputs = Vec::new();
    let mut opened = Vec::new();
    for &token in tokens {
        match token {
            Token::Number(number) => _ = write!(text, "{number}"),
            Token::Variable(variable) => text += &input_name(Input::Variable(variable), &mut inputs),
            Token::Operator(operator) => text += operator.symbol(),
            Token::Open => {
                opened.push(Opened::Parenthesis);
                text += "(";
            }
            Token::Call(function) => opened.push(Opened::FirstArgument(function, text.len())),
            Token::Separator => {
                let Some(Opened::FirstArgument(function, start)) = opened.pop() else {
                    return Err(format!("has a comma or semicolon too many; {TWO_ARGUMENTS}"));
                };
                opened.push(Opened::SecondArgument(function, start, text.split_off(start)));
            }
            Token::Close => match opened.pop() {
                Some(Opened::Parenthesis) => text += ")",
                Some(Opened::SecondArgument(function, start, first)) => {
                    let second = text.split_off(start);
                    text += &translate_call(function, &first, &second, &mut inputs)?;
                }
                Some(Opened::FirstArgument(..)) => return Err(TWO_ARGUMENTS.into()),
                None => return Err("has a `)` that closes nothing".into()),
            },
        }
        if opened.len() > FORMULA_DEPTH_MAX {
            return Err(format!("nests parentheses more than {FORMULA_DEPTH_MAX} deep"));
        }
    }
    const UNCLOSED: &str = "has a `(` that never closes; in a text editor, put a cell with a comma in double quotes";
    if opened.is_empty() { Ok((text, inputs)) } else { Err(UNCLOSED.into()) }
}

/// A function becomes an operator, since the library's own calls do not nest in their second argument.
fn translate_call(function: Function, a: &str, b: &str, inputs: &mut Vec<Input>) -> Result<String, String> {
    let name = function.name();
    if function != Function::Random {
        return Ok(format!("(({a}){name}({b}))"));
    }
    // An operator takes only two values, so `a` is written twice. Nesting there would double the text each time.
    if a.contains(name) {
        return Err("has a `random` in the first value of another `random`".into());
    }
    let draw = input_name(Input::Draw, inputs);
    Ok(format!("({ROUND}({a})+(({ROUND}({b})-{ROUND}({a})){name}({draw})))"))
}

/// A variable is one input however often it is named, but each draw is another.
fn input_name(input: Input, inputs: &mut Vec<Input>) -> String {
    let known = inputs.iter().position(|&known| known == input && input != Input::Draw);
    let index = known.unwrap_or_else(|| {
        inputs.push(input);
        inputs.len() - 1
    });
    // The library orders variables by name.
    format!("v{index:02}")
}

/// The whole number between 0 and `span`, which may be negative, that a share from 0 to 1 picks.
fn pick_whole(span: f64, share: f64) -> f64 {
    span.min(0.0) + (share * (span.abs() + 1.0)).floor().min(span.abs())
}

/// Operators that IEEE 754 defines exactly, so that every machine agrees, and that stay finite at every step.
#[derive(Clone, Debug)]
struct Arithmetic;

impl MakeOperators<f64> for Arithmetic {
    fn make<'a>() -> Vec<exmex::Operator<'a, f64>> {
        // What is marked commutative may be reordered, which changes how it rounds.
        let rule = |prio, apply| BinOp { apply, prio, is_commutative: false };
        let binary = |operator: Operator, prio, apply| exmex::Operator::make_bin(operator.symbol(), rule(prio, apply));
        vec![
            exmex::Operator::make_bin(Function::Min.name(), rule(0, f64::min)),
            exmex::Operator::make_bin(Function::Max.name(), rule(0, f64::max)),
            exmex::Operator::make_bin(Function::Random.name(), rule(0, pick_whole)),
            exmex::Operator::make_unary(ROUND, f64::round),
            binary(Operator::Less, 1, |a, b| f64::from(a < b)),
            binary(Operator::AtMost, 1, |a, b| f64::from(a <= b)),
            binary(Operator::Greater, 1, |a, b| f64::from(a > b)),
            binary(Operator::AtLeast, 1, |a, b| f64::from(a >= b)),
            binary(Operator::Equal, 1, |a, b| f64::from(a == b)),
            binary(Operator::Unequal, 1, |a, b| f64::from(a != b)),
            exmex::Operator::make_bin_unary(Operator::Plus.symbol(), rule(2, |a, b| finite(a + b)), |a| a),
            exmex::Operator::make_bin_unary(Operator::Minus.symbol(), rule(2, |a, b| finite(a - b)), |a| -a),
            binary(Operator::Times, 3, |a, b| finite(a * b)),
            binary(Operator::Over, 3, |a, b| if b == 0.0 { 0.0 } else { finite(a / b) }),
        ]
    }
}

/// The nearest finite number, with 0 for NaN and for -0.
pub fn finite(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number.clamp(f64::MIN, f64::MAX) + 0.0 }
}
