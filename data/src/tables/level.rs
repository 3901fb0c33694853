//! A row of the `levels` table.

use serde::{Deserialize, Serialize};

use super::AttributeId;

/// What it takes to reach a level, and all that has been gained by then.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LevelRow {
    /// The total that reaches it: 0 for level 1, and more for each one after.
    pub experience: u64,
    /// The points to spend, summed over this level and those below.
    pub points: u32,
    /// What is added to attributes, summed likewise. One that is not listed gains nothing.
    pub attributes: Vec<(AttributeId, f32)>,
}
