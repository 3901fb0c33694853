//! How much of a tagged effect gets through a unit's `resist.TAG` attributes.

use tickwright_data::{AttributeId, Stat};

use super::{Combat, UnitRef, stats};

/// The share that is not resisted: 0 for an immune unit, and above 1 for a weak one. Several resistances multiply.
pub(super) fn share_taken(combat: &Combat, unit: UnitRef, resistances: &[AttributeId]) -> f64 {
    let resisted = |&attribute| stats::stat(combat.world, unit.id, Stat::Attribute(attribute)).unwrap_or(0.0);
    // Attributes are stored as `f32`, in which ten times 10% is not quite 1.
    let taken = |resisted: f64| Some(1.0 - resisted).filter(|&share| share > 1e-6).unwrap_or(0.0);
    resistances.iter().map(resisted).map(taken).product()
}
