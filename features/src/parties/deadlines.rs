//! What is to happen to characters unless something changes first.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_sim::Tick;

/// Each by the character's name.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Deadlines {
    /// When members who have logged out leave their parties.
    pub absences: BTreeMap<String, Tick>,
    /// When those in another's instance are sent out.
    pub evictions: BTreeMap<String, Tick>,
}

pub(super) fn take_due(deadlines: &mut BTreeMap<String, Tick>, tick: Tick) -> Vec<String> {
    deadlines.extract_if(.., |_, due_at| *due_at <= tick).map(|(name, _)| name).collect()
}
