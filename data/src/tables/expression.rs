//! Checks the tokens of a formula, and has `exmex` compile and evaluate them.
//!
//! Only the tokens are stored and compared. Whoever deserialises them compiles them again, under the same limits.

use std::fmt::{self, Write};

use exmex::{BinOp, Express, FlatEx, MakeOperators};
use serde::{Deserialize, Serialize, Serializer};

use super::Variable;
use crate::{FORMULA_DEPTH_MAX, FORMULA_VALUES_MAX};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Token {
    Number(f64),
    Variable(Variable),
    Operator(Operator),
    /// `min(` or `max(`.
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
}

impl Function {
    pub fn name(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<Token>")]
pub struct Expression {
    pub tokens: Vec<Token>,
    /// In the order in which `compiled` takes their values.
    variables: Vec<Variable>,
    compiled: FlatEx<f64, Arithmetic>,
}

impl Expression {
    pub fn evaluate(&self, mut read: impl FnMut(Variable) -> f64) -> f64 {
        let mut values = [0.0; FORMULA_VALUES_MAX];
        for (value, &variable) in values.iter_mut().zip(&self.variables) {
            *value = finite(read(variable));
        }
        self.compiled.eval(&values[..self.variables.len()]).map_or(0.0, finite)
    }
}

impl TryFrom<Vec<Token>> for Expression {
    type Error = String;

    fn try_from(tokens: Vec<Token>) -> Result<Self, String> {
        check_order(&tokens)?;
        let (text, variables) = translate(&tokens)?;
        let compiled = FlatEx::parse(&text).map_err(|error| format!("is not a formula: {error}"))?;
        Ok(Self { tokens, variables, compiled })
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
    let mut values = 0;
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

/// The formula in the notation of `exmex`, and its variables.
///
/// `min(a, b)` becomes `((a) min (b))`, since the library's own calls do not nest in their second argument.
fn translate(tokens: &[Token]) -> Result<(String, Vec<Variable>), String> {
    enum Opened {
        Parenthesis,
        FirstArgument(Function),
        SecondArgument,
    }
    const TWO_ARGUMENTS: &str = "`min` and `max` take two values, as in `max(0, 5)`";

    let (mut text, mut variables, mut opened) = (String::with_capacity(4 * tokens.len()), Vec::new(), Vec::new());
    for &token in tokens {
        match token {
            Token::Number(number) => _ = write!(text, "{number}"),
            Token::Variable(variable) => {
                let index = variables.iter().position(|&known| known == variable).unwrap_or_else(|| {
                    variables.push(variable);
                    variables.len() - 1
                });
                // The library orders variables by name.
                _ = write!(text, "v{index:02}");
            }
            Token::Operator(operator) => text += operator.symbol(),
            Token::Open => {
                opened.push(Opened::Parenthesis);
                text += "(";
            }
            Token::Call(function) => {
                opened.push(Opened::FirstArgument(function));
                text += "((";
            }
            Token::Separator => {
                let Some(Opened::FirstArgument(function)) = opened.pop() else {
                    return Err(format!("has a comma or semicolon too many; {TWO_ARGUMENTS}"));
                };
                opened.push(Opened::SecondArgument);
                text.extend([")", function.name(), "("]);
            }
            Token::Close => match opened.pop() {
                Some(Opened::Parenthesis) => text += ")",
                Some(Opened::SecondArgument) => text += "))",
                Some(Opened::FirstArgument(_)) => return Err(TWO_ARGUMENTS.into()),
                None => return Err("has a `)` that closes nothing".into()),
            },
        }
        if opened.len() > FORMULA_DEPTH_MAX {
            return Err(format!("nests parentheses more than {FORMULA_DEPTH_MAX} deep"));
        }
    }
    if opened.is_empty() { Ok((text, variables)) } else { Err("has a `(` that never closes".into()) }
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
