//! The numbers that formulas read. Attributes are worked out when asked for, so they can never be stale.

use std::collections::BTreeMap;

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use serde::{Deserialize, Serialize};
use tickwright_data::{AttributeId, Formula, Party, Stat, Variable};

use super::{
    Cause, Combat, Fighter,
    agenda::{Agenda, Timer},
};
use crate::{Clock, Editions, Health, Kind, Mana, MaxHealth, UnitId};

/// The last numbers of units that have left, while anything of theirs is still under way.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Departed(pub BTreeMap<UnitId, Vec<(Stat, f64)>>);

fn read(unit: EntityRef, editions: &Editions, stat: Stat) -> Option<f64> {
    let held = &unit.get::<Fighter>()?.held;
    Some(match stat {
        Stat::Health => unit.get::<Health>()?.0.into(),
        Stat::MaxHealth => unit.get::<MaxHealth>()?.0.into(),
        Stat::Mana => unit.get::<Mana>()?.0.into(),
        Stat::Level => 1.0,
        Stat::Stacks(buff) => held.iter().filter(|held| held.buff == buff).map(|held| f64::from(held.stacks)).sum(),
        Stat::Attribute(attribute) => {
            let find = |list: &[(AttributeId, f32)]| list.iter().find(|it| it.0 == attribute).map(|it| f64::from(it.1));
            let mut sum = find(&editions.tables().units[unit.get::<Kind>()?.0].attributes).unwrap_or(0.0);
            let mut product = 1.0;
            for held in held {
                let row = &editions.get(held.source.edition).buffs[held.buff];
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
    let stats = [Stat::Health, Stat::MaxHealth, Stat::Mana, Stat::Level]
        .into_iter()
        .chain(editions.tables().attributes.iter().map(|(attribute, _)| Stat::Attribute(attribute)))
        .chain(fighter.held.iter().map(|held| Stat::Stacks(held.buff)));
    let last_numbers = stats.filter_map(|stat| Some((stat, read(unit, editions, stat)?))).collect();
    let orphans: Vec<UnitId> = fighter.summons.iter().filter(|(_, is_timed)| !is_timed).map(|it| it.0).collect();

    world.resource_mut::<Departed>().0.insert(id, last_numbers);
    let due = world.resource::<Clock>().tick + 1;
    orphans.into_iter().for_each(|orphan| world.resource_mut::<Agenda>().set_timer(due, orphan, Timer::Remove));
}

impl Combat<'_> {
    /// What it reads of a unit that there is not, or never was, is 0.
    pub(super) fn evaluate(&self, formula: &Formula, cause: &Cause) -> f64 {
        self.evaluate_with(formula, cause, cause.dealt.into())
    }

    fn evaluate_with(&self, formula: &Formula, cause: &Cause, dealt: f64) -> f64 {
        formula.evaluate(|variable| {
            let value = match variable {
                Variable::Dealt => Some(dealt),
                Variable::Of(Party::Caster, stat) => self.stat(cause.source.caster, stat),
                Variable::Of(Party::Target, stat) => cause.target.and_then(|target| self.stat(target, stat)),
            };
            value.unwrap_or(0.0)
        })
    }

    /// An amount in whole points, never below 0.
    pub(super) fn points(&self, formula: &Formula, cause: &Cause) -> u32 {
        // Stacks have multiplied `dealt` already.
        let stacks = f64::from(cause.stacks);
        (self.evaluate_with(formula, cause, f64::from(cause.dealt) / stacks) * stacks).round() as u32
    }

    fn stat(&self, unit: UnitId, stat: Stat) -> Option<f64> {
        match self.entity(unit) {
            Some(entity) => read(self.world.entity(entity), self.world.resource(), stat),
            None => self.world.resource::<Departed>().0.get(&unit)?.iter().find(|it| it.0 == stat).map(|it| it.1),
        }
    }
}
