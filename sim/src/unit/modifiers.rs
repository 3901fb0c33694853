//! What equipment, talents and the like add to a unit. Each source is set and removed by itself.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{AttributeId, SkillId, Tables, UNIT_SKILLS_MAX};

use super::{Health, Kind, Loadout, MaxHealth};
use crate::{Clock, CommandError, Outgoing, Progress, UnitId, character::autosave::SaveBudget};

/// What one source adds to a unit. It names attributes and skills, so it outlives edits to the tables.
///
/// ```
/// # use tickwright_sim::Modifier;
/// let sword = Modifier::default().add("power", 12.0).times("armour", 1.1).max_health(50).skill("cleave");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Modifier {
    adds: BTreeMap<String, f64>,
    times: BTreeMap<String, f64>,
    max_health: i32,
    skills: Vec<String>,
}

impl Modifier {
    /// Adds to an attribute, before anything multiplies it.
    pub fn add(mut self, attribute: &str, amount: f64) -> Self {
        *self.adds.entry(attribute.into()).or_default() += amount;
        self
    }

    /// Multiplies an attribute.
    pub fn times(mut self, attribute: &str, factor: f64) -> Self {
        *self.times.entry(attribute.into()).or_insert(1.0) *= factor;
        self
    }

    /// Adds to maximum health. It heals nothing.
    pub fn max_health(mut self, points: i32) -> Self {
        self.max_health = self.max_health.saturating_add(points);
        self
    }

    /// Adds a skill, after the unit's own.
    pub fn skill(mut self, skill: &str) -> Self {
        self.skills.push(skill.into());
        self
    }
}

/// A unit's modifiers, and what they have done to its [`Loadout`].
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Modifiers {
    sources: BTreeMap<String, Modifier>,
    added_skills: Vec<SkillId>,
    /// Whether the loadout would list skills without these.
    has_own_skills: bool,
    save_budget: SaveBudget,
}

/// What all of a unit's modifiers together do to its attributes. Only its owner is sent it.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bonuses(pub Vec<Bonus>);

/// What they do to one attribute.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bonus {
    /// Which.
    pub attribute: AttributeId,
    /// The sum of what is added.
    pub adds: f64,
    /// The product of the factors.
    pub times: f64,
}

impl Bonuses {
    /// What is added to an attribute, and what it is then multiplied by.
    pub fn of(bonuses: Option<&Self>, attribute: AttributeId) -> (f64, f64) {
        let bonus = bonuses.and_then(|all| all.0.iter().find(|bonus| bonus.attribute == attribute));
        bonus.map_or((0.0, 1.0), |bonus| (bonus.adds, bonus.times))
    }

    fn sum<'a>(modifiers: impl Iterator<Item = &'a Modifier>, tables: &Tables) -> Self {
        let mut bonuses = Self::default();
        let find = |(name, &number): (&String, &f64)| Some((tables.attributes.find(name)?, number));
        // An infinity would become a NaN at the next factor of 0.
        let finite = |number: f64| number.clamp(f64::MIN, f64::MAX);
        for Modifier { adds, times, .. } in modifiers {
            for (attribute, amount) in adds.iter().filter_map(find) {
                let bonus = bonuses.entry(attribute);
                bonus.adds = finite(bonus.adds + amount);
            }
            for (attribute, factor) in times.iter().filter_map(find) {
                let bonus = bonuses.entry(attribute);
                bonus.times = finite(bonus.times * factor);
            }
        }
        bonuses
    }

    fn entry(&mut self, attribute: AttributeId) -> &mut Bonus {
        let place = self.0.iter().position(|bonus| bonus.attribute == attribute).unwrap_or_else(|| {
            self.0.push(Bonus { attribute, adds: 0.0, times: 1.0 });
            self.0.len() - 1
        });
        &mut self.0[place]
    }
}

/// Replaces one source's modifier. A name that the tables lack is an error, but the rest still applies.
pub(crate) fn set(
    world: &mut World,
    (id, entity): (UnitId, Entity),
    source: &str,
    modifier: &Modifier,
    tables: &Tables,
) -> Result<(), CommandError> {
    if !modifier.adds.values().chain(modifier.times.values()).all(|number| number.is_finite()) {
        return Err(CommandError::Refused(format!("the modifier `{source}` holds a number that is not finite")));
    }
    let (clock, mut unit) = (*world.resource::<Clock>(), world.entity_mut(entity));
    let is_empty = *modifier == Modifier::default();
    if unit.get::<Modifiers>().and_then(|all| all.sources.get(source)) == (!is_empty).then_some(modifier) {
        return Ok(());
    }
    let mut modifiers = unit.entry::<Modifiers>().or_default();
    let Modifiers { sources, save_budget, .. } = modifiers.get_mut().into_inner();
    if is_empty {
        sources.remove(source)
    } else {
        sources.insert(source.into(), modifier.clone())
    };
    let is_to_be_saved = save_budget.spend(clock) && unit.contains::<Progress>();
    let left_out_count = apply(&mut unit, tables);
    if is_to_be_saved {
        Outgoing::Save(id).send(world);
    }

    let mut attributes = modifier.adds.keys().chain(modifier.times.keys());
    if let Some(name) = attributes.find(|name| tables.attributes.find(name).is_none()) {
        Err(CommandError::Refused(format!("no table has a column `attr.{name}`")))
    } else if let Some(name) = modifier.skills.iter().find(|name| tables.skills.find(name).is_none()) {
        Err(CommandError::NoSuchRow("skills", name.clone()))
    } else if left_out_count > 0 {
        Err(CommandError::Refused(format!(
            "a unit can have {UNIT_SKILLS_MAX} skills, so some of `{source}` are left out"
        )))
    } else {
        Ok(())
    }
}

pub(crate) fn sources_of(unit: EntityRef) -> BTreeMap<String, Modifier> {
    unit.get::<Modifiers>().map(|modifiers| modifiers.sources.clone()).unwrap_or_default()
}

pub(crate) fn restore(unit: &mut EntityWorldMut, sources: &BTreeMap<String, Modifier>, tables: &Tables) {
    if !sources.is_empty() {
        unit.insert(Modifiers { sources: sources.clone(), ..Modifiers::default() });
        apply(unit, tables);
    }
}

/// A unit's maximum health, if its row has this much.
pub(crate) fn max_health(unit: EntityRef, row_health: u32) -> u32 {
    let modifiers = unit.get::<Modifiers>().into_iter().flat_map(|all| all.sources.values());
    let added: i64 = modifiers.map(|modifier| i64::from(modifier.max_health)).sum();
    (i64::from(row_health) + added).clamp(1, u32::MAX.into()) as u32
}

/// Works out what a unit's modifiers come to in these tables. Returns how many skills did not fit.
pub(crate) fn apply(unit: &mut EntityWorldMut, tables: &Tables) -> usize {
    let (Some(&Kind(kind)), true) = (unit.get(), unit.contains::<Modifiers>()) else { return 0 };
    let row = &tables.units[kind];
    let full = max_health(unit.as_readonly(), row.health);
    if let Ok((mut health, mut max)) = unit.get_components_mut::<(&mut Health, &mut MaxHealth)>() {
        max.set_if_neq(MaxHealth(full));
        let clamped = Health(health.0.min(full));
        health.set_if_neq(clamped);
    }

    let mut modifiers = std::mem::take(unit.get_mut::<Modifiers>().expect("it has them").into_inner());
    let bonuses = Bonuses::sum(modifiers.sources.values(), tables);
    let left_out_count = apply_skills(unit, &mut modifiers, &row.skills, tables);
    unit.insert((bonuses, modifiers));
    left_out_count
}

/// The whole list goes into the unit's loadout, where clients and minds already look for it.
fn apply_skills(
    unit: &mut EntityWorldMut,
    modifiers: &mut Modifiers,
    row_skills: &[SkillId],
    tables: &Tables,
) -> usize {
    let before = unit.get::<Loadout>().cloned().unwrap_or_default();
    if modifiers.added_skills.is_empty() {
        modifiers.has_own_skills = before.skills.is_some();
    }
    let mut skills = before.skills.clone().filter(|_| modifiers.has_own_skills).unwrap_or_else(|| row_skills.into());
    if modifiers.has_own_skills {
        skills.retain(|skill| !modifiers.added_skills.contains(skill));
    }
    let own_count = skills.len();
    let wanted = modifiers.sources.values().flat_map(|modifier| &modifier.skills);
    for skill in wanted.filter_map(|name| tables.skills.find(name)) {
        if !skills.contains(&skill) {
            skills.push(skill);
        }
    }
    let left_out_count = skills.drain(skills.len().min(UNIT_SKILLS_MAX.max(own_count))..).len();
    modifiers.added_skills = skills[own_count..].into();
    let skills = (modifiers.has_own_skills || skills.len() > own_count).then_some(skills);
    if skills != before.skills {
        unit.insert(Loadout { skills, ..before });
    }
    left_out_count
}
