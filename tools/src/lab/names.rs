//! What scenes and traces call units. An actor has its own name. Any other unit has its row and a number, as `ogre#1`.
//!
//! Each row's units are numbered from 1 as they appear, so a name is known before the scene is played.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use tickwright_sim::{Name, UnitId};

/// The names of all the units that there have been.
#[derive(Default)]
pub(super) struct UnitNames {
    by_unit: BTreeMap<UnitId, String>,
    by_name: BTreeMap<String, UnitId>,
    /// By row.
    counts: BTreeMap<String, u32>,
}

impl UnitNames {
    /// A unit's name, which is settled when it is first seen.
    pub fn assign(&mut self, unit: UnitId, own_name: Option<&Name>, row: &str) -> &str {
        self.by_unit.entry(unit).or_insert_with(|| {
            let name = own_name.map(|Name(name)| name.clone()).unwrap_or_else(|| {
                let count = self.counts.entry(row.into()).or_default();
                *count += 1;
                format!("{row}#{count}")
            });
            self.by_name.insert(name.clone(), unit);
            name
        })
    }

    pub fn of(&self, unit: UnitId) -> String {
        self.by_unit.get(&unit).cloned().unwrap_or_else(|| format!("#{}", unit.0))
    }

    pub fn find(&self, name: &str) -> Result<UnitId> {
        self.by_name.get(name).copied().with_context(|| {
            let count = row_of(name).and_then(|row| self.counts.get(row)).unwrap_or(&0);
            format!("there is no `{name}` to target: the map has {count} of that kind")
        })
    }
}

/// The `ogre` of `ogre#1`.
pub(super) fn row_of(name: &str) -> Option<&str> {
    let (row, number) = name.rsplit_once('#')?;
    number.parse::<std::num::NonZeroU32>().ok().map(|_| row)
}
