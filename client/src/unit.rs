//! A unit in view, as a game draws it.

use std::ops::Deref;

use glam::Vec2;
use tickwright_data::{Controls, Relation, Stat, Tables, UnitRow};
use tickwright_net::Replica;
use tickwright_sim::{
    Allegiance, Buffs, Health, Kind, Level, Mana, MaxHealth, MaxMana, OfPlayer, Side, Stats, TeamRules,
};

/// A unit as it should be drawn in this frame. Its components are read through it, as in `unit.get::<Health>()`.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    /// Predicted for the player's own unit, and interpolated for others.
    pub at_m: Vec2,
    /// From +x towards +y.
    pub facing_radians: f32,
    /// Whether it is the player's own.
    pub is_own: bool,
    pub(crate) replica: &'a Replica,
    pub(crate) tables: &'a Tables,
    pub(crate) is_pvp: bool,
}

impl Deref for Unit<'_> {
    type Target = Replica;

    fn deref(&self) -> &Replica {
        self.replica
    }
}

impl<'a> Unit<'a> {
    /// Its row of the `units` table, which has the designer's `client.NAME` columns.
    pub fn row(&self) -> Option<&'a UnitRow> {
        self.tables.units.get(self.get::<Kind>()?.0)
    }

    /// Units of the same side are allies.
    pub fn side(&self) -> Side {
        Side::of(self.id(), self.get().as_ref(), self.get().as_ref())
    }

    /// What decides its relation to other units.
    pub fn allegiance(&self) -> Allegiance {
        Allegiance { side: self.side(), is_of_player: self.get::<OfPlayer>().is_some() }
    }

    /// Whether it is another unit's ally, enemy or neither, by the `relations` table and the space's `pvp`.
    pub fn relation_to(&self, other: Allegiance) -> Relation {
        self.team_rules().relation(self.allegiance(), other)
    }

    /// Who may harm whom in its space.
    pub fn team_rules(&self) -> TeamRules<'a> {
        TeamRules { relations: &self.tables.relations, is_pvp: self.is_pvp }
    }

    /// Whether it is alive, and no buff makes it `untargetable`.
    pub fn is_targetable(&self) -> bool {
        let Buffs(buffs) = self.get().unwrap_or_default();
        let mut rows = buffs.iter().filter_map(|held| self.tables.buffs.get(held.buff));
        self.get() != Some(Health(0)) && !rows.any(|row| row.controls.has_any(Controls::UNTARGETABLE))
    }

    /// A number that formulas read, such as an attribute with all that buffs and modifiers add.
    ///
    /// Of other units, a client knows only health, level and buffs.
    pub fn stat(&self, stat: Stat) -> Option<f64> {
        read_stat(self.replica, self.is_own, self.tables, stat)
    }
}

pub(crate) fn read_stat(unit: &Replica, is_own: bool, tables: &Tables, stat: Stat) -> Option<f64> {
    if !is_own && !matches!(stat, Stat::Health | Stat::MaxHealth | Stat::Level | Stat::Stacks(_)) {
        return None;
    }
    let (bonuses, pools) = (unit.get(), unit.get());
    let stats = Stats {
        kind: unit.get()?,
        health: unit.get::<Health>()?.0,
        max_health: unit.get::<MaxHealth>()?.0,
        mana: unit.get().map_or(0, |Mana(points)| points),
        max_mana: unit.get().map_or(0, |MaxMana(points)| points),
        level: Level::of(unit.get()),
        bonuses: bonuses.as_ref(),
        pools: pools.as_ref(),
    };
    let Buffs(buffs) = unit.get().unwrap_or_default();
    stats.get(
        stat,
        buffs.iter().filter_map(|held| Some((held.buff, tables.buffs.get(held.buff)?, held.stacks))),
        tables,
    )
}
