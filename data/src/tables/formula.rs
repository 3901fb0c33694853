//! Numbers that depend on the units concerned.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::expression::{Expression, finite};
use super::{AttributeId, BuffId};

/// Which unit a formula reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Party {
    /// `caster.`
    Caster,
    /// `target.`
    Target,
}

/// What a formula reads of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stat {
    /// `health`
    Health,
    /// `max_health`
    MaxHealth,
    /// `mana`
    Mana,
    /// `level`
    Level,
    /// An attribute, by its name.
    Attribute(AttributeId),
    /// `buff.ID`: the stacks held, from all casters.
    Stacks(BuffId),
}

/// A name in a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Variable {
    /// Something about one of the units.
    Of(Party, Stat),
    /// `dealt`: the health that the last hit took.
    Dealt,
}

/// A number or an expression, compiled once. Clones share the compilation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formula(pub(crate) Form);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Form {
    Number(f64),
    Expression(Arc<Expression>),
}

impl Formula {
    /// Its value, which is always finite. Division by zero gives 0, and an overflow the largest number.
    ///
    /// It reads each variable once, and allocates nothing.
    pub fn evaluate(&self, read: impl FnMut(Variable) -> f64) -> f64 {
        match &self.0 {
            Form::Number(number) => finite(*number),
            Form::Expression(expression) => expression.evaluate(read),
        }
    }

    /// Whether it names a variable.
    pub fn reads(&self, variable: Variable) -> bool {
        let mut is_read = false;
        self.evaluate(|read| {
            is_read |= read == variable;
            0.0
        });
        is_read
    }
}

impl From<f64> for Formula {
    fn from(number: f64) -> Self {
        Self(Form::Number(finite(number)))
    }
}
