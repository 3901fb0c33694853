//! The numbers that formulas read. Attributes are worked out when asked for, so they can never be stale.

use std::collections::BTreeMap;

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use tickwright_data::{AttributeId, BuffRow, Formula, Party, Stat, Tables, Variable};

use super::{
    Cause, Combat, Fighter,
    scheduler::{Scheduler, Timer},
};
use crate::{Bonuses, Clock, Editions, Health, Kind, Level, Mana, MaxHealth, Random, Roster, UnitId, growth::value_in};

/// The last stats of units that have left. Their projectiles, buffs and delayed effects still read them.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Departed(pub BTreeMap<UnitId, Vec<(Stat, f64)>>);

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

fn read(unit: EntityRef, editions: &Editions, stat: Stat) -> Option<f64> {
    let held = &unit.get::<Fighter>()?.held;
    Some(match stat {
        Stat::Health => unit.get::<Health>()?.0.into(),
        Stat::MaxHealth => unit.get::<MaxHealth>()?.0.into(),
        Stat::Mana => unit.get::<Mana>()?.0.into(),
        Stat::Level => Level::of(unit.get().copied()).into(),
        Stat::Stacks(buff) => held.iter().filter(|held| held.buff == buff).map(|held| f64::from(held.stacks)).sum(),
        Stat::Attribute(attribute) => {
            let buffs = held.iter().map(|held| (held.row(editions), held.stacks));
            unit.get::<Kind>()?.attribute(attribute, unit.get(), buffs, editions.tables())?
        }
    })
}

pub(super) fn remember_departed(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let unit = world.entity(entity);
    let editions = world.resource::<Editions>();
    let (Some(&id), Some(fighter)) = (unit.get::<UnitId>(), unit.get::<Fighter>()) else { return };
    let stacks = fighter.held.iter().map(|held| Stat::Stacks(held.buff));
    let stats = named_stats(editions.tables()).map(|(stat, ..)| stat).chain(stacks);
    let last_numbers = stats.filter_map(|stat| Some((stat, read(unit, editions, stat)?))).collect();
    let orphans: Vec<UnitId> = fighter.summons.iter().filter(|(_, ends_at)| ends_at.is_none()).map(|it| it.0).collect();

    world.resource_mut::<Departed>().0.insert(id, last_numbers);
    let due = world.resource::<Clock>().tick + 1;
    orphans.into_iter().for_each(|orphan| world.resource_mut::<Scheduler>().set_timer(due, orphan, Timer::Remove));
}

/// The stats that every unit has, each with the prefix and the name that it is stored under.
fn named_stats(tables: &Tables) -> impl Iterator<Item = (Stat, &str, &str)> {
    let fixed =
        [(Stat::Health, "health"), (Stat::MaxHealth, "max_health"), (Stat::Mana, "mana"), (Stat::Level, "level")];
    let attributes = tables.attributes.iter().map(|(id, attribute)| (Stat::Attribute(id), "attr.", &*attribute.id));
    fixed.into_iter().map(|(stat, name)| (stat, "", name)).chain(attributes)
}

pub(super) fn named_numbers(world: &World, unit: UnitId) -> BTreeMap<String, f64> {
    let stats = named_stats(world.resource::<Editions>().tables());
    stats.filter_map(|(it, prefix, name)| Some(([prefix, name].concat(), stat(world, unit, it)?))).collect()
}

/// Stores the stats of a caster from another world, as if it had left this one.
pub(super) fn adopt_departed(world: &mut World, unit: UnitId, numbers: &BTreeMap<String, f64>) {
    let stats = named_stats(world.resource::<Editions>().tables());
    let known =
        stats.filter_map(|(stat, prefix, name)| Some((stat, *numbers.get(&[prefix, name].concat())?))).collect();
    world.resource_mut::<Departed>().0.insert(unit, known);
}

fn stat(world: &World, unit: UnitId, stat: Stat) -> Option<f64> {
    match world.resource::<Roster>().entity(unit) {
        Some(entity) => read(world.entity(entity), world.resource(), stat),
        None => world.resource::<Departed>().0.get(&unit)?.iter().find(|it| it.0 == stat).map(|it| it.1),
    }
}

/// Evaluates a formula. The stats of an unknown unit are 0. Without a generator, `random` gives the middle of its
/// range.
pub(crate) fn evaluate(
    world: &World,
    formula: &Formula,
    caster: UnitId,
    target: Option<UnitId>,
    dealt: f64,
    random: Option<&mut Pcg64Mcg>,
) -> f64 {
    let read = |variable| {
        let value = match variable {
            Variable::Dealt => Some(dealt),
            Variable::Of(Party::Caster, read) => stat(world, caster, read),
            Variable::Of(Party::Target, read) => target.and_then(|target| stat(world, target, read)),
        };
        value.unwrap_or(0.0)
    };
    match random {
        Some(random) => formula.roll(read, || random.random()),
        None => formula.evaluate(read),
    }
}

pub(super) fn value(combat: &mut Combat, formula: &Formula, cause: &Cause) -> f64 {
    roll(combat, formula, cause, cause.dealt.into())
}

/// A formula's value, multiplied by the buff's stacks.
pub(super) fn amount(combat: &mut Combat, formula: &Formula, cause: &Cause) -> f64 {
    // Stacks have multiplied `dealt` already.
    let stacks = f64::from(cause.stacks);
    let dealt = f64::from(cause.dealt);
    roll(combat, formula, cause, dealt / stacks) * stacks
}

/// [`amount`], rounded to whole points and never below 0.
pub(super) fn points(combat: &mut Combat, formula: &Formula, cause: &Cause) -> u32 {
    amount(combat, formula, cause).round() as u32
}

fn roll(combat: &mut Combat, formula: &Formula, cause: &Cause, dealt: f64) -> f64 {
    let mut random = formula.is_random().then(|| combat.world.resource::<Random>().0.clone());
    let value = evaluate(combat.world, formula, cause.source.caster, cause.target, dealt, random.as_mut());
    if let Some(random) = random {
        combat.world.resource_mut::<Random>().0 = random;
    }
    value
}
