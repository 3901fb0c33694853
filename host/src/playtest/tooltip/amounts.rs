//! What a formula comes to, as far as that is known before a cast.

use tickwright_data::{Formula, Party, Stat, Tables, Variable};

use super::words::rounded;

/// Who a group's caster or target is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The player, whose numbers are known.
    You,
    /// Any other unit, as a sentence names it.
    Other(&'static str),
}

#[derive(Clone, Copy)]
pub(super) struct Roles {
    pub caster: Role,
    pub target: Role,
}

/// Works out formulas with the player's numbers.
pub(super) struct Amounts<'a> {
    pub tables: &'a Tables,
    pub read_own: &'a dyn Fn(Stat) -> f64,
}

/// A formula, ready to go in a sentence.
pub(super) struct Amount {
    /// `82`, `40 to 60`, or the formula itself if it depends on unknown values.
    pub text: String,
    /// Where a number came from, unless the table has just that number.
    pub note: Option<String>,
}

/// A formula's least and greatest value, with 0 for each variable in `unknowns`.
struct Estimate {
    bounds: (f64, f64),
    unknowns: Vec<Variable>,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::You => "you",
            Self::Other(name) => name,
        }
    }
}

impl Amounts<'_> {
    /// Damage, healing or a shield. The target's attributes, such as its armour, are left out, and the note says so.
    pub fn points(&self, formula: &Formula, roles: Roles) -> Amount {
        let Estimate { bounds, unknowns } = self.estimate(formula, roles);
        let written = formula.text(self.tables);
        let target_attribute = |variable: &Variable| match *variable {
            Variable::Of(Party::Target, Stat::Attribute(id)) => Some(&*self.tables.attributes.get(id)?.id),
            _ => None,
        };
        let (text, note) = match unknowns.iter().map(target_attribute).collect::<Option<Vec<_>>>() {
            Some(left_out) if left_out.is_empty() => (range(bounds, whole_points), written),
            Some(left_out) if whole_points(bounds.1) > 0.0 => {
                (range(bounds, whole_points), format!("{written}, against 0 {}", left_out.join(" and ")))
            }
            _ => {
                let note = unknowns.contains(&Variable::Dealt).then(|| "dealt: the health that the hit took".into());
                return Amount { text: format!("({written})"), note };
            }
        };
        Amount { note: (note != text).then_some(note), text }
    }

    /// A chance, as a percentage.
    pub fn chance(&self, formula: &Formula, roles: Roles) -> String {
        let Estimate { bounds, unknowns } = self.estimate(formula, roles);
        if unknowns.is_empty() {
            format!("{}% chance", range(bounds, |share| rounded(100.0 * share.clamp(0.0, 1.0))))
        } else {
            format!("by the chance ({})", formula.text(self.tables))
        }
    }

    /// The amount of a game's own effect, which may be a fraction or below 0.
    pub fn number(&self, formula: &Formula, roles: Roles) -> String {
        let Estimate { bounds, unknowns } = self.estimate(formula, roles);
        if unknowns.is_empty() { range(bounds, rounded) } else { format!("({})", formula.text(self.tables)) }
    }

    fn estimate(&self, formula: &Formula, roles: Roles) -> Estimate {
        let mut unknowns = Vec::new();
        let bounds = formula.bounds(|variable| match variable {
            Variable::Of(Party::Caster, stat) if roles.caster == Role::You => (self.read_own)(stat),
            Variable::Of(Party::Target, stat) if roles.target == Role::You => (self.read_own)(stat),
            _ => {
                if !unknowns.contains(&variable) {
                    unknowns.push(variable);
                }
                0.0
            }
        });
        Estimate { bounds, unknowns }
    }
}

fn whole_points(amount: f64) -> f64 {
    f64::from(amount.round() as u32)
}

fn range((least, greatest): (f64, f64), round: impl Fn(f64) -> f64) -> String {
    let least = round(least);
    let greatest = round(greatest);
    if least == greatest { least.to_string() } else { format!("{least} to {greatest}") }
}
