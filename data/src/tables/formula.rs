//! Numbers that depend on the units concerned.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::expression::{Expression, Token, finite};
use super::{AttributeId, BuffId, ResourceId};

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
    /// `max_mana`
    MaxMana,
    /// `resource.NAME`: the points held.
    Resource(ResourceId),
}

/// A name in a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Variable {
    /// Something about one of the units.
    Of(Party, Stat),
    /// `dealt`: the health that the last hit took.
    Dealt,
    /// `held_ms`: how long the cast was held.
    HeldMs,
    /// `hits`: how many units the cast has hit so far.
    Hits,
    /// `distance_m`: from the caster's centre to the target's.
    DistanceM,
    /// `is_ally`: 1 if the target is the caster's ally.
    IsAlly,
    /// `is_enemy`: 1 if the target is the caster's enemy.
    IsEnemy,
    /// `is_behind`: 1 if the caster is behind the target.
    IsBehind,
    /// `hit_wall`: 1 in the `then` of a flight that a wall or barrier has cut short.
    HitWall,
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
    /// Each `random(a, b)` gives the middle of its range. It allocates nothing.
    pub fn evaluate(&self, read: impl FnMut(Variable) -> f64) -> f64 {
        self.roll(read, || 0.5)
    }

    /// The same, with one call of `draw` for each `random(a, b)`: 0 gives the least number, and 1 the greatest.
    pub fn roll(&self, read: impl FnMut(Variable) -> f64, draw: impl FnMut() -> f64) -> f64 {
        match &self.0 {
            Form::Number(number) => finite(*number),
            Form::Expression(expression) => expression.evaluate(read, draw),
        }
    }

    /// Its least and greatest value, where each `random` moves the result in one direction.
    pub fn bounds(&self, mut read: impl FnMut(Variable) -> f64) -> (f64, f64) {
        let mut draw_count = 0;
        self.roll(&mut read, || {
            draw_count += 1;
            0.5
        });
        let mut value_at = |shares: &[f64]| {
            let mut shares = shares.iter().copied();
            self.roll(&mut read, || shares.next().unwrap_or_default())
        };
        let mut lowering = Vec::new();
        for index in 0..draw_count {
            let [at_least, at_most] = [0.0, 1.0].map(|share| {
                let mut shares = vec![0.5; draw_count];
                shares[index] = share;
                value_at(&shares)
            });
            lowering.push(f64::from(at_most < at_least));
        }
        let raising: Vec<f64> = lowering.iter().map(|share| 1.0 - share).collect();
        (value_at(&lowering), value_at(&raising))
    }

    /// Whether it calls `random`.
    pub fn is_random(&self) -> bool {
        matches!(&self.0, Form::Expression(expression) if expression.is_random)
    }

    /// Whether it names a variable.
    pub fn reads(&self, variable: Variable) -> bool {
        self.variables().any(|read| read == variable)
    }

    /// The variables that it names.
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        let tokens = match &self.0 {
            Form::Number(_) => &[][..],
            Form::Expression(expression) => &expression.tokens,
        };
        tokens.iter().filter_map(|token| if let Token::Variable(variable) = token { Some(*variable) } else { None })
    }
}

impl From<f64> for Formula {
    fn from(number: f64) -> Self {
        Self(Form::Number(finite(number)))
    }
}
