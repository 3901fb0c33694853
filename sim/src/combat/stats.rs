//! The numbers that formulas read. Attributes are worked out when asked for, so they can never be stale.

use std::collections::BTreeMap;

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use serde::{Deserialize, Serialize};
use tickwright_data::{Formula, Party, Stat, Tables, Variable};

use super::{
    Cause, Combat, Fighter,
    agenda::{Agenda, Timer},
};
use crate::{Clock, Editions, Health, Kind, Level, Mana, MaxHealth, Progress, Roster, UnitId, growth::value_in};

/// The last numbers of units that have left, while anything of theirs is still under way.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Departed(pub BTreeMap<UnitId, Vec<(Stat, f64)>>);

fn read(unit: EntityRef, editions: &Editions, stat: Stat) -> Option<f64> {
    let held = &unit.get::<Fighter>()?.held;
    Some(match stat {
        Stat::Health => unit.get::<Health>()?.0.into(),
        Stat::MaxHealth => unit.get::<MaxHealth>()?.0.into(),
        Stat::Mana => unit.get::<Mana>()?.0.into(),
        Stat::Level => Level::of(unit.get().copied()).into(),
        Stat::Stacks(buff) => held.iter().filter(|held| held.buff == buff).map(|held| f64::from(held.stacks)).sum(),
        Stat::Attribute(attribute) => {
            let (find, tables) = (|list| value_in(list, attribute), editions.tables());
            let mut sum = find(&tables.units[unit.get::<Kind>()?.0].attributes).unwrap_or(0.0);
            sum += unit.get::<Progress>().map_or(0.0, |progress| progress.bonus(attribute, tables));
            let mut product = 1.0;
            for held in held {
                let row = held.row(editions);
                sum += find(&row.adds).unwrap_or(0.0) * f64::from(held.stacks);
                product *= find(&row.times).unwrap_or(1.0);
            }
            Some(sum * product).filter(|value| !value.is_nan())?.clamp(f64::MIN, f64::MAX)
        }
    })
}

pub(super) fn remember_departed(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let (unit, editions) = (world.entity(entity), world.resource::<Editions>());
    let (Some(&id), Some(fighter)) = (unit.get::<UnitId>(), unit.get::<Fighter>()) else { return };
    let stacks = fighter.held.iter().map(|held| Stat::Stacks(held.buff));
    let stats = named_stats(editions.tables()).map(|(stat, ..)| stat).chain(stacks);
    let last_numbers = stats.filter_map(|stat| Some((stat, read(unit, editions, stat)?))).collect();
    let orphans: Vec<UnitId> = fighter.summons.iter().filter(|(_, is_timed)| !is_timed).map(|it| it.0).collect();

    world.resource_mut::<Departed>().0.insert(id, last_numbers);
    let due = world.resource::<Clock>().tick + 1;
    orphans.into_iter().for_each(|orphan| world.resource_mut::<Agenda>().set_timer(due, orphan, Timer::Remove));
}

/// The stats that every unit has, each with the two halves of the name that it is stored under.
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

/// Takes the numbers of a unit of another world as those of one that has left this.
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

/// What it reads of a unit that there is not, or never was, is 0.
pub(crate) fn evaluate(world: &World, formula: &Formula, caster: UnitId, target: Option<UnitId>, dealt: f64) -> f64 {
    formula.evaluate(|variable| {
        let value = match variable {
            Variable::Dealt => Some(dealt),
            Variable::Of(Party::Caster, read) => stat(world, caster, read),
            Variable::Of(Party::Target, read) => target.and_then(|target| stat(world, target, read)),
        };
        value.unwrap_or(0.0)
    })
}

impl Combat<'_> {
    pub(super) fn evaluate(&self, formula: &Formula, cause: &Cause) -> f64 {
        evaluate(self.world, formula, cause.source.caster, cause.target, cause.dealt.into())
    }

    /// An amount for all of a buff's stacks.
    pub(super) fn amount(&self, formula: &Formula, cause: &Cause) -> f64 {
        // Stacks have multiplied `dealt` already.
        let (stacks, dealt) = (f64::from(cause.stacks), f64::from(cause.dealt));
        evaluate(self.world, formula, cause.source.caster, cause.target, dealt / stacks) * stacks
    }

    /// The same in whole points, never below 0.
    pub(super) fn points(&self, formula: &Formula, cause: &Cause) -> u32 {
        self.amount(formula, cause).round() as u32
    }
}
