//! How a game's systems act on the world: by the same commands that reach it from outside.

use bevy_ecs::{prelude::*, system::SystemParam};
use glam::IVec2;
use serde::Serialize;
use tickwright_data::{Action, EffectRow};

use crate::{
    Aim, Command, CommandError, Envelope, Modifier, NewUnit, Outgoing, Parts, Roster, Stage, TransferTo, UnitId,
    command::carry_out, rules::InForce,
};

/// Only so many different failures are logged for one space.
const FAILURES_LOGGED_MAX: usize = 64;

/// The system parameter that changes units without breaking what clients predict.
///
/// Orders are carried out in turn as the system ends. One for a unit that has gone does nothing. One that fails
/// otherwise, as when a designer has deleted the buff that it names, is logged once.
#[derive(SystemParam)]
pub struct Orders<'w, 's> {
    commands: Commands<'w, 's>,
}

#[derive(Default)]
pub(crate) struct Failures(pub Vec<String>);

impl Orders<'_, '_> {
    /// Gives any command.
    pub fn give(&mut self, command: Command) {
        self.commands.queue(move |world: &mut World| _ = attempt(world, &command));
    }

    /// Adds a unit, with components of the game's own.
    pub fn spawn(&mut self, new: NewUnit, components: impl Bundle) {
        self.commands.queue(move |world: &mut World| {
            if let Some(unit) = attempt(world, &Command::Spawn(Box::new(new))) {
                insert(world, unit, components);
            }
        });
    }

    /// Takes a unit out of the world. If it is a player's, that ends their session.
    pub fn despawn(&mut self, unit: UnitId) {
        self.give(Command::Remove(unit));
    }

    /// Gives a unit components of the game's own.
    pub fn insert(&mut self, unit: UnitId, components: impl Bundle) {
        self.commands.queue(move |world: &mut World| insert(world, unit, components));
    }

    /// Takes them away.
    pub fn remove<B: Bundle>(&mut self, unit: UnitId) {
        self.commands.queue(move |world: &mut World| _ = entity_of(world, unit).map(|mut it| _ = it.remove::<B>()));
    }

    /// Moves a unit to the nearest free place to a point, through anything.
    pub fn teleport(&mut self, unit: UnitId, near_cm: IVec2) {
        self.give(Command::Teleport(unit, near_cm));
    }

    /// Moves a unit to one of its team's starts.
    pub fn send_to_start(&mut self, unit: UnitId) {
        self.give(Command::SendToStart(unit));
    }

    /// Moves a character to another space, dead or alive, with its pets and its mount.
    ///
    /// It plays on here until that space is open. Without an `instance`, it goes to the copy that a portal would lead to.
    pub fn send_to(&mut self, unit: UnitId, space: &str, instance: Option<&str>) {
        self.give(Command::Transfer(
            unit,
            TransferTo::Space { space: space.into(), instance: instance.map(String::from) },
        ));
    }

    /// Moves a character back to where it was before it was sent into an instance, or else to the first space.
    pub fn send_back(&mut self, unit: UnitId) {
        self.give(Command::Transfer(unit, TransferTo::Back));
    }

    /// Sends the realm a message, which it handles in the next tick.
    pub fn tell_realm<T: Serialize>(&mut self, message: T) {
        let message = Outgoing::ToRealm(Envelope::of(&message));
        self.commands.queue(move |world: &mut World| message.send(world));
    }

    /// Sets what one source, such as a sword or a talent, adds to a unit. A character keeps it between logins.
    pub fn modify(&mut self, unit: UnitId, source: &str, modifier: Modifier) {
        self.give(Command::Modify(unit, source.into(), modifier));
    }

    /// Takes away all that a source has added.
    pub fn unmodify(&mut self, unit: UnitId, source: &str) {
        self.modify(unit, source, Modifier::default());
    }

    /// Puts a unit, with its summons, in a team.
    pub fn enlist(&mut self, unit: UnitId, team: &str) {
        self.give(Command::Enlist(unit, Some(team.into())));
    }

    /// Gives a unit a buff, as if from itself.
    pub fn buff(&mut self, unit: UnitId, buff: &str) {
        self.give(Command::Buff(unit, buff.into()));
    }

    /// Ends a unit's buff, whoever gave it.
    pub fn dispel(&mut self, unit: UnitId, buff: &str) {
        self.give(Command::Dispel(unit, buff.into()));
    }

    /// Deals damage, which shields and invulnerability stop as they would a skill's. A trap can hurt `by` its victim.
    pub fn damage(&mut self, unit: UnitId, points: u32, by: UnitId) {
        self.give(Command::Damage { unit, points, by });
    }

    /// Gives a living unit health, up to its maximum.
    pub fn heal(&mut self, unit: UnitId, points: u32, by: UnitId) {
        self.give(Command::Heal { unit, points, by });
    }

    /// Runs a group of `effects` on a unit.
    pub fn run_group(&mut self, unit: UnitId, group: &str, by: UnitId) {
        self.give(Command::RunGroup { unit, group: group.into(), by });
    }

    /// Does anything that a row of `effects` can, as if `by` had cast it with this aim. It cannot wait or repeat.
    ///
    /// `effect` is an [`Action`], or a whole [`EffectRow`] with an area, a `then` and so on.
    pub fn perform(&mut self, by: UnitId, aim: impl Into<Aim>, effect: impl Into<EffectRow>) {
        self.give(Command::Perform { by, aim: aim.into(), effect: Box::new(effect.into()) });
    }

    /// Gives a living unit mana, up to its maximum.
    pub fn give_mana(&mut self, unit: UnitId, points: u32) {
        self.perform(unit, unit, Action::Mana { amount: f64::from(points).into(), resource: None });
    }

    /// Ends all of a unit's cooldowns.
    pub fn reset_cooldowns(&mut self, unit: UnitId) {
        self.perform(unit, unit, Action::Cooldown { skill: None, amount: None });
    }

    /// Has a monster attack `by` for three seconds, and gives `by` the most threat.
    pub fn taunt(&mut self, monster: UnitId, by: UnitId) {
        self.perform(by, monster, Action::Taunt { amount: None });
    }

    /// Takes all of a unit's health, whatever shields and resistances it has.
    pub fn kill(&mut self, unit: UnitId, by: UnitId) {
        self.perform(by, unit, Action::Kill);
    }

    /// Brings a dead unit back where it lies, with this much health or else all of it.
    pub fn revive(&mut self, unit: UnitId, health: Option<u32>) {
        self.perform(unit, unit, Action::Revive { amount: health.map(|points| f64::from(points).into()) });
    }

    /// Gives a character experience.
    pub fn give_experience(&mut self, unit: UnitId, amount: u64) {
        self.give(Command::GiveExperience(unit, amount));
    }

    /// Opens or closes every gate of a name.
    pub fn set_gate(&mut self, name: &str, is_open: bool) {
        self.give(Command::Gate { name: name.into(), is_open });
    }

    /// Has a character saved now, instead of within a few seconds.
    pub fn save(&mut self, unit: UnitId) {
        self.give(Command::Save(unit));
    }
}

fn entity_of(world: &mut World, unit: UnitId) -> Option<EntityWorldMut<'_>> {
    let entity = world.resource::<Roster>().entity(unit)?;
    Some(world.entity_mut(entity))
}

fn insert(world: &mut World, unit: UnitId, components: impl Bundle) {
    let Some(mut unit) = entity_of(world, unit) else { return };
    let before = unit.archetype().components().to_vec();
    let after = unit.insert(components).archetype().components();
    let added: Vec<_> = after.iter().copied().filter(|id| !before.contains(id)).collect();
    for id in added {
        let (info, saved) = (world.components().get_info(id), &world.part::<InForce>().0.saved);
        if let Some(info) = info.filter(|info| !info.type_id().is_some_and(|type_id| saved.has_component(type_id))) {
            let why = format!("`{}` is not registered with `App`, so a crash would lose it", info.name());
            note_failure(world, why);
        }
    }
}

fn attempt(world: &mut World, command: &Command) -> Option<UnitId> {
    if !world.contains_resource::<Stage>() {
        note_failure(world, "the realm has no units, so its systems take `RealmOrders` in place of `Orders`".into());
        return None;
    }
    let outcome = carry_out(world, command);
    if let Some(error) = outcome.as_ref().err().filter(|error| !matches!(error, CommandError::NoSuchUnit(_))) {
        note_failure(world, error.to_string());
    }
    outcome.ok()
}

pub(crate) fn note_failure(world: &mut World, why: String) {
    let failures = &mut world.part_mut::<Failures>().0;
    if failures.len() < FAILURES_LOGGED_MAX && !failures.contains(&why) {
        tracing::error!("a system's order has failed: {why}");
        failures.push(why);
    }
}
