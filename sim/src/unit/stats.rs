//! The numbers of a unit that formulas read. The server and clients work them out in the same way.

use tickwright_data::{AttributeId, BuffId, BuffRow, Stat, Tables};

use super::{Bonuses, Kind, Pools};
use crate::growth::value_in;

/// The components that a unit's stats come from, apart from its buffs.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is the component of its name")]
pub struct Stats<'a> {
    pub kind: Kind,
    pub health: u32,
    pub max_health: u32,
    pub mana: u32,
    pub max_mana: u32,
    pub level: u32,
    pub bonuses: Option<&'a Bonuses>,
    pub pools: Option<&'a Pools>,
}

impl Stats<'_> {
    /// One stat. Each buff comes with its stacks. There is no value if the tables lack the unit's row.
    pub fn get<'b>(
        &self,
        stat: Stat,
        buffs: impl Iterator<Item = (BuffId, &'b BuffRow, u8)>,
        tables: &Tables,
    ) -> Option<f64> {
        Some(match stat {
            Stat::Health => self.health.into(),
            Stat::MaxHealth => self.max_health.into(),
            Stat::Mana => self.mana.into(),
            Stat::MaxMana => self.max_mana.into(),
            Stat::Level => self.level.into(),
            Stat::Resource(resource) => self.pools.map_or(0, |pools| pools.points(resource)).into(),
            Stat::Stacks(buff) => buffs.filter(|held| held.0 == buff).map(|(.., stacks)| f64::from(stacks)).sum(),
            Stat::Attribute(attribute) => {
                self.kind.attribute(attribute, self.bonuses, buffs.map(|(_, row, stacks)| (row, stacks)), tables)?
            }
        })
    }
}

impl Kind {
    /// A unit's attribute: its row's, plus what its modifiers and buffs add, times their factors.
    ///
    /// Each buff comes with its stacks. There is no value if the tables lack the row, or it is not a number.
    pub fn attribute<'a>(
        self,
        attribute: AttributeId,
        bonuses: Option<&Bonuses>,
        buffs: impl Iterator<Item = (&'a BuffRow, u8)>,
        tables: &Tables,
    ) -> Option<f64> {
        let (mut sum, mut product) = Bonuses::of(bonuses, attribute);
        sum += value_in(&tables.units.get(self.0)?.attributes, attribute).unwrap_or(0.0);
        for (row, stacks) in buffs {
            sum += value_in(&row.adds, attribute).unwrap_or(0.0) * f64::from(stacks);
            product *= value_in(&row.times, attribute).unwrap_or(1.0);
        }
        Some(sum * product).filter(|value| !value.is_nan()).map(|value| value.clamp(f64::MIN, f64::MAX))
    }
}
