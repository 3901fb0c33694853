//! The numbers that formulas read. Attributes are worked out when asked for, so they can never be stale.

use std::collections::BTreeMap;

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use glam::IVec2;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use tickwright_data::{Formula, Party, Relation, Stat, Tables, Variable};

use super::{
    Cause, Combat, Fighter,
    hit_lists::HitList,
    scheduler::{Scheduler, Timer},
};
use crate::{
    Allegiance, Clock, Editions, Facing, Heading, Health, Level, Mana, MaxHealth, MaxMana, Parts, Position, Random,
    Roster, Stats, TeamRules, UnitId,
};

/// The last stats of units that have left. Their projectiles, buffs and delayed effects still read them.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Departed(pub BTreeMap<UnitId, Vec<(Stat, f64)>>);

/// What the names in a formula refer to.
#[derive(Clone, Copy)]
pub(crate) struct Operands {
    caster: UnitId,
    target: Option<UnitId>,
    /// Known even if the caster has left.
    allegiance: Option<Allegiance>,
    /// What `distance_m` is measured to, if there is no target.
    place_cm: Option<IVec2>,
    dealt: f64,
    held_ms: u32,
    hit_list: Option<HitList>,
    has_hit_wall: bool,
}

impl Operands {
    /// For a formula that is read before any cast.
    pub fn between(caster: UnitId, target: UnitId) -> Self {
        Self {
            caster,
            target: Some(target),
            allegiance: None,
            place_cm: None,
            dealt: 0.0,
            held_ms: 0,
            hit_list: None,
            has_hit_wall: false,
        }
    }

    fn of(cause: &Cause) -> Self {
        let &Cause { source, target, place_cm, dealt, held_ms, hit_list, has_hit_wall, .. } = cause;
        let (caster, allegiance) = (source.caster, Some(source.allegiance));
        Self {
            caster,
            target,
            allegiance,
            place_cm: Some(place_cm),
            dealt: dealt.into(),
            held_ms,
            hit_list,
            has_hit_wall,
        }
    }

    fn get(&self, world: &World, variable: Variable) -> Option<f64> {
        let entity = |unit: Option<UnitId>| Some(world.entity(world.resource::<Roster>().entity(unit?)?));
        let place_cm = |unit| Some(entity(unit)?.get::<Position>()?.cm());
        let to_caster_cm =
            || Some((place_cm(Some(self.caster))? - place_cm(self.target).or(self.place_cm)?).as_dvec2());
        let has_relation = |relation| {
            let own = self.allegiance.or_else(|| Allegiance::of_entity(entity(Some(self.caster))?))?;
            Some(TeamRules::of(world).relation(own, Allegiance::of_entity(entity(self.target)?)?) == relation)
        };
        Some(match variable {
            Variable::Of(Party::Caster, read) => stat(world, self.caster, read)?,
            Variable::Of(Party::Target, read) => stat(world, self.target?, read)?,
            Variable::Dealt => self.dealt,
            Variable::HeldMs => self.held_ms.into(),
            Variable::Hits => world.part::<Scheduler>().hit_lists.count(self.hit_list) as f64,
            Variable::DistanceM => to_caster_cm()?.length() / 100.0,
            Variable::IsAlly => has_relation(Relation::Ally)?.into(),
            Variable::IsEnemy => has_relation(Relation::Enemy)?.into(),
            Variable::HitWall => self.has_hit_wall.into(),
            Variable::IsBehind => {
                let facing = Heading::from(*entity(self.target)?.get::<Facing>()?);
                (facing.direction().dot(to_caster_cm()?) < 0.0).into()
            }
        })
    }
}

impl Fighter {
    /// One stat of the unit that holds these buffs.
    pub(super) fn stat(&self, stats: Stats, editions: &Editions, stat: Stat) -> Option<f64> {
        stats.get(stat, self.held.iter().map(|held| (held.buff, held.row(editions), held.stacks)), editions.tables())
    }
}

fn read(unit: EntityRef, editions: &Editions, stat: Stat) -> Option<f64> {
    let stats = Stats {
        kind: *unit.get()?,
        health: unit.get::<Health>()?.0,
        max_health: unit.get::<MaxHealth>()?.0,
        mana: unit.get::<Mana>()?.0,
        max_mana: unit.get::<MaxMana>()?.0,
        level: Level::of(unit.get().copied()),
        bonuses: unit.get(),
        pools: unit.get(),
    };
    unit.get::<Fighter>()?.stat(stats, editions, stat)
}

pub(super) fn remember_departed(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let unit = world.entity(entity);
    let editions = world.resource::<Editions>();
    let (Some(&id), Some(fighter)) = (unit.get::<UnitId>(), unit.get::<Fighter>()) else { return };
    let stacks = fighter.held.iter().map(|held| Stat::Stacks(held.buff));
    let stats = named_stats(editions.tables()).map(|(stat, ..)| stat).chain(stacks);
    let last_numbers = stats.filter_map(|stat| Some((stat, read(unit, editions, stat)?))).collect();
    let orphans: Vec<UnitId> = fighter.summons.iter().filter(|(_, ends_at)| ends_at.is_none()).map(|it| it.0).collect();

    world.part_mut::<Departed>().0.insert(id, last_numbers);
    let due = world.resource::<Clock>().tick + 1;
    orphans.into_iter().for_each(|orphan| world.part_mut::<Scheduler>().set_timer(due, orphan, Timer::Remove));
}

/// The stats that every unit has, each with the prefix and the name that it is stored under.
fn named_stats(tables: &Tables) -> impl Iterator<Item = (Stat, &str, &str)> {
    let fixed = [
        (Stat::Health, "health"),
        (Stat::MaxHealth, "max_health"),
        (Stat::Mana, "mana"),
        (Stat::MaxMana, "max_mana"),
        (Stat::Level, "level"),
    ];
    let attributes = tables.attributes.iter().map(|(id, attribute)| (Stat::Attribute(id), "attr.", &*attribute.id));
    let resources = tables.resources.iter().map(|(id, resource)| (Stat::Resource(id), "resource.", &*resource.id));
    fixed.into_iter().map(|(stat, name)| (stat, "", name)).chain(attributes).chain(resources)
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
    world.part_mut::<Departed>().0.insert(unit, known);
}

pub(crate) fn stat(world: &World, unit: UnitId, stat: Stat) -> Option<f64> {
    match world.resource::<Roster>().entity(unit) {
        Some(entity) => read(world.entity(entity), world.resource(), stat),
        None => world.part::<Departed>().0.get(&unit)?.iter().find(|it| it.0 == stat).map(|it| it.1),
    }
}

/// Evaluates a formula. The stats of an unknown unit are 0. Without a generator, `random` gives the middle of its
/// range.
pub(crate) fn evaluate(world: &World, formula: &Formula, operands: Operands, random: Option<&mut Pcg64Mcg>) -> f64 {
    let read = |variable| operands.get(world, variable).unwrap_or(0.0);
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

fn roll(combat: &mut Combat, formula: &Formula, cause: &Cause, dealt: f64) -> f64 {
    let mut random = formula.is_random().then(|| combat.world.resource::<Random>().0.clone());
    let value = evaluate(combat.world, formula, Operands { dealt, ..Operands::of(cause) }, random.as_mut());
    if let Some(random) = random {
        combat.world.resource_mut::<Random>().0 = random;
    }
    value
}
