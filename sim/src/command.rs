//! Everything that reaches a world from outside is a command, so a list of them repeats a game.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{AttributeId, EffectRow, Id, KindId, Row, Table};
use tickwright_store::{Delivery, Goods, Outcome};

use crate::{
    Aim, Character, Clock, Editions, Input, InputQueue, Loadout, Modifier, Mount, Obstacle, Outgoing, PlayerInfo,
    Progress, Receipt, Records, Roster, Tick, TransferTo, UnitId, actor,
    character::{self, deliveries, mounts, pets},
    combat::{CommandEffect, inflict, perform},
    commits,
    gates::set_gate,
    growth, movement, portals, release_control, scripting,
    unit::{self, modifiers},
};

/// A change made between two ticks, or by a system through [`Orders`](crate::Orders).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Adds a unit.
    Spawn(Box<NewUnit>),
    /// Removes a unit. A character takes its pets along.
    Remove(UnitId),
    /// Hands a unit to a player, whose first step is the next tick's. Inputs from an earlier player are dropped.
    Possess(UnitId),
    /// Moves a unit to the nearest free place to a point, in centimetres, through anything. A character's pets follow.
    Teleport(UnitId, IVec2),
    /// Moves a unit to one of its team's starts.
    SendToStart(UnitId),
    /// Gives the player of a character that is steering another unit their own back.
    LetGo(UnitId),
    /// Puts a unit, with its summons, in a team or in none.
    Enlist(UnitId, Option<String>),
    /// Puts one of a character's free points into an attribute.
    Spend(UnitId, AttributeId),
    /// Gives a character experience.
    GiveExperience(UnitId, u64),
    /// Has a character saved at once.
    Save(UnitId),
    /// Gives a unit the buff of this name, as if from itself.
    Buff(UnitId, String),
    /// Ends a unit's buff of this name.
    Dispel(UnitId, String),
    /// Takes health, after shields.
    #[expect(missing_docs, reason = "each is as its name says")]
    Damage { unit: UnitId, points: u32, by: UnitId },
    /// Gives health.
    #[expect(missing_docs, reason = "each is as its name says")]
    Heal { unit: UnitId, points: u32, by: UnitId },
    /// Runs a group of `effects` on a unit.
    #[expect(missing_docs, reason = "each is as its name says")]
    RunGroup { unit: UnitId, group: String, by: UnitId },
    /// Runs one effect that no table has, as if `by` had cast it. It cannot wait or repeat.
    #[expect(missing_docs, reason = "each is as its name says")]
    Perform { by: UnitId, aim: Aim, effect: Box<EffectRow> },
    /// Hands a message, still packed, to the handlers of its name. The server's own are from [`UnitId::NONE`].
    #[expect(missing_docs, reason = "each is as its name says")]
    Message { from: UnitId, name: String, bytes: Vec<u8> },
    /// Gives the store's answer to a transaction.
    Answer(Receipt, Outcome),
    /// Gives the answer to the commit with this id.
    Committed(u128, Outcome),
    /// Gives a character deliveries in the next tick. Only the one that follows its last is applied, and so on.
    Deliver(UnitId, Vec<Delivery>),
    /// Gives a character back, at once, the goods of a commit that never reached the database.
    Refund(UnitId, Goods),
    /// Has a character keep these goods unread when they come, since their handler would panic.
    WithholdGoods(UnitId, Vec<Goods>),
    /// Replaces what one source adds to a unit.
    Modify(UnitId, String, Modifier),
    /// Asks the server to move a character to another space.
    Transfer(UnitId, TransferTo),
    /// Removes a character that has arrived in another space on its mount. Its pets and that mount go too.
    RemoveWithMount(UnitId),
    /// Puts a character that has arrived from another space back on its mount.
    Remount(UnitId, Box<Mount>),
    /// Takes a character and its mount through a portal to a place on this map or, without a place, refuses it.
    /// Either way, it has to step out before a portal takes it again.
    UsePortal(UnitId, Option<IVec2>),
    /// Tells a space what the server knows of a character.
    SetPlayerInfo(UnitId, Box<PlayerInfo>),
    /// Opens or closes every gate of a name.
    Gate {
        /// The name of the map's object.
        name: String,
        /// Whether to open it.
        is_open: bool,
    },
    /// Puts a barrier up, for a time or for good.
    Raise {
        /// Its shape.
        obstacle: Obstacle,
        /// How long it stands.
        life_ms: Option<u32>,
    },
    /// Queues a player's input.
    Input {
        /// The possessed unit.
        unit: UnitId,
        /// The tick that the input is meant for.
        step: Tick,
        /// What the player wants.
        input: Input,
    },
}

/// A unit to be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NewUnit {
    /// The id of a row of the `units` table.
    pub kind: String,
    /// What players see it called.
    pub name: Option<String>,
    /// Without one, the unit is a team of one.
    pub team: Option<String>,
    /// The unit whose side it is on, and who gets the credit for its kills.
    pub summoner: Option<UnitId>,
    /// Its own skills and buffs.
    pub loadout: Loadout,
    /// It appears at the nearest free place to this; by default, at one of the map's starts.
    pub near_cm: Option<IVec2>,
    /// For a player's character, all that it brings with it but its place. Only a character gains experience.
    pub character: Option<Character>,
}

impl NewUnit {
    /// A unit of a row of the `units` table, to appear at the nearest free place to a point.
    pub fn at(kind: &str, near_cm: IVec2) -> Self {
        Self { kind: kind.into(), near_cm: Some(near_cm), ..Self::default() }
    }
}

/// Why a command did nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommandError {
    /// The unit is not in this space, or no longer.
    #[error("there is no unit {}", .0.0)]
    NoSuchUnit(UnitId),
    /// The table of the first name lacks the row of the second.
    #[error("the {0} table has no `{1}`")]
    NoSuchRow(&'static str, String),
    /// Walls and bodies fill everywhere that the unit could appear.
    #[error("there is no room to stand")]
    NoRoom,
    /// The map lacks the gate.
    #[error("the map has no gate `{0}`")]
    NoSuchGate(String),
    /// The game's `[points]` do not list the attribute.
    #[error("that attribute takes no points")]
    TakesNoPoints,
    /// The character has spent all that it has earned.
    #[error("there are no points to spend")]
    NoPoints,
    /// One of the character's components is not what the game's code takes it for.
    #[error("the saved character cannot be read: {0}")]
    Unreadable(String),
    /// The space has as many barriers as it may.
    #[error("there are too many barriers")]
    TooManyBarriers,
    /// The unit has no player, or the input is not the next one, or it is too far ahead of its time.
    #[error("the input is out of turn")]
    OutOfTurn,
    /// The game's code has panicked in this space, which is about to be restarted.
    #[error("the space has failed, and is being restarted")]
    SpaceFailed,
    /// Any other cause, in words.
    #[error("{0}")]
    Refused(String),
}

pub(crate) fn carry_out(world: &mut World, command: &Command) -> Result<UnitId, CommandError> {
    let (tick, tables) = (world.resource::<Clock>().tick + 1, world.resource::<Editions>().tables().clone());
    match *command {
        Command::Spawn(ref new) => spawn(world, find(("units", &tables.units), &new.kind)?, new, tick),
        Command::Remove(unit) => remove(world, unit),
        Command::Possess(unit) => {
            let entity = entity_of(world, unit)?;
            release_control(world, unit);
            portals::watch(world, unit);
            actor::possess(world, unit, entity).ok_or(CommandError::NoSuchUnit(unit))
        }
        Command::Teleport(unit, near_cm) => teleport(world, unit, Some(near_cm)),
        Command::SendToStart(unit) => teleport(world, unit, None),
        Command::LetGo(unit) => {
            release_control(world, unit);
            Ok(unit)
        }
        Command::Enlist(unit, ref team) => {
            unit::enlist(world, entity_of(world, unit)?, team.as_deref());
            if character_of(world, unit).is_ok() {
                Outgoing::TeamChanged(unit).send(world);
            }
            Ok(unit)
        }
        Command::Spend(unit, attribute) => {
            growth::spend_point(world, (unit, entity_of(world, unit)?), attribute).map(|()| unit)
        }
        Command::GiveExperience(unit, amount) => {
            growth::give_experience(world, (unit, entity_of(world, unit)?), amount);
            Ok(unit)
        }
        Command::Save(unit) => ask_server(world, unit, Outgoing::Save(unit)),
        Command::Transfer(unit, ref to) => ask_server(world, unit, Outgoing::Transfer(unit, to.clone())),
        Command::RemoveWithMount(unit) => {
            let mount = mounts::ridden_by(world, entity_of(world, unit)?);
            remove(world, unit)?;
            if let Some(mount) = mount {
                mounts::send_away(world, mount);
            }
            Ok(unit)
        }
        Command::Remount(unit, ref mount) => mounts::restore(world, unit, mount, Clock { tick, ..*world.resource() }),
        Command::UsePortal(unit, to_cm) => use_portal(world, unit, to_cm),
        Command::SetPlayerInfo(unit, ref info) => {
            world.entity_mut(character_of(world, unit)?).insert(PlayerInfo::clone(info));
            Ok(unit)
        }
        Command::Modify(unit, ref source, ref modifier) => {
            modifiers::set(world, (unit, entity_of(world, unit)?), source, modifier, &tables).map(|()| unit)
        }
        Command::Committed(id, ref outcome) => {
            commits::answer(world, id, outcome);
            Ok(UnitId::NONE)
        }
        Command::Deliver(unit, ref all) => {
            all.iter().for_each(|delivery| deliveries::queue(world, unit, Some(delivery.clone())));
            Ok(unit)
        }
        Command::Refund(unit, ref goods) => {
            entity_of(world, unit)?;
            deliveries::hand_over(world, unit, goods.clone());
            Ok(unit)
        }
        Command::WithholdGoods(unit, ref goods) => {
            deliveries::withhold(world, unit, goods).map(|()| unit).ok_or(CommandError::NoSuchUnit(unit))
        }
        Command::Buff(unit, ref buff) => {
            inflict(world, unit, CommandEffect::Buff(find(("buffs", &tables.buffs), buff)?), unit)
        }
        Command::Dispel(unit, ref buff) => {
            inflict(world, unit, CommandEffect::Dispel(find(("buffs", &tables.buffs), buff)?), unit)
        }
        Command::Damage { unit, points, by } => inflict(world, unit, CommandEffect::Damage(points), by),
        Command::Heal { unit, points, by } => inflict(world, unit, CommandEffect::Heal(points), by),
        Command::RunGroup { unit, ref group, by } => {
            inflict(world, unit, CommandEffect::Group(find(("effects", &tables.groups), group)?), by)
        }
        Command::Perform { by, aim, ref effect } => perform(world, by, aim, effect),
        Command::Message { from, ref name, ref bytes } => {
            scripting::receive(world, from, name, bytes);
            Ok(from)
        }
        Command::Answer(receipt, ref outcome) => {
            world.resource_mut::<Records>().answer(receipt, outcome);
            Ok(UnitId::NONE)
        }
        Command::Gate { ref name, is_open } => set_gate(world, name, is_open).map(|()| UnitId::NONE),
        Command::Raise { obstacle, life_ms } => movement::raise(world, obstacle, tick, life_ms),
        Command::Input { unit, step, input } => {
            let (entity, clock) = (entity_of(world, unit)?, *world.resource());
            offer(world.get_mut(entity), clock, step, input).map(|()| unit)
        }
    }
}

pub(crate) fn entity_of(world: &World, unit: UnitId) -> Result<Entity, CommandError> {
    world.resource::<Roster>().entity(unit).ok_or(CommandError::NoSuchUnit(unit))
}

fn character_of(world: &World, unit: UnitId) -> Result<Entity, CommandError> {
    let entity = entity_of(world, unit)?;
    world.get::<Progress>(entity).map(|_| entity).ok_or(CommandError::NoSuchUnit(unit))
}

fn ask_server(world: &mut World, character: UnitId, request: Outgoing) -> Result<UnitId, CommandError> {
    character_of(world, character)?;
    request.send(world);
    Ok(character)
}

fn use_portal(world: &mut World, unit: UnitId, to_cm: Option<IVec2>) -> Result<UnitId, CommandError> {
    let entity = entity_of(world, unit)?;
    portals::watch(world, unit);
    match (to_cm, mounts::ridden_by(world, entity)) {
        (None, _) => Ok(unit),
        (Some(_), None) => teleport(world, unit, to_cm),
        (Some(_), Some(mount)) => {
            let at_cm = unit::teleport(world, mount, to_cm)?;
            pets::follow_teleport(world, entity, at_cm);
            Ok(unit)
        }
    }
}

fn find<R: Row>((title, table): (&'static str, &Table<R>), name: &str) -> Result<Id<R>, CommandError> {
    table.find(name).ok_or_else(|| CommandError::NoSuchRow(title, name.into()))
}

fn spawn(world: &mut World, kind: KindId, new: &NewUnit, tick: Tick) -> Result<UnitId, CommandError> {
    let ((unit, entity), clock) = (unit::spawn(world, kind, new, tick)?, Clock { tick, ..*world.resource() });
    if let Some(past) = &new.character {
        character::restore(world, (unit, entity), past, clock).inspect_err(|_| _ = world.despawn(entity))?;
        scripting::join(world, unit, new.name.as_deref());
    }
    Ok(unit)
}

fn remove(world: &mut World, unit: UnitId) -> Result<UnitId, CommandError> {
    let pets = pets::of(world, entity_of(world, unit)?);
    unit::remove(world, unit)?;
    pets.into_iter().try_for_each(|(pet, ..)| unit::remove(world, pet))?;
    Ok(unit)
}

fn teleport(world: &mut World, unit: UnitId, near_cm: Option<IVec2>) -> Result<UnitId, CommandError> {
    let entity = entity_of(world, unit)?;
    release_control(world, unit);
    let at_cm = unit::teleport(world, (unit, entity), near_cm)?;
    pets::follow_teleport(world, entity, at_cm);
    Ok(unit)
}

#[inline]
pub(crate) fn offer(
    inputs: Option<Mut<InputQueue>>,
    clock: Clock,
    step: Tick,
    input: Input,
) -> Result<(), CommandError> {
    let is_taken = inputs.is_some_and(|mut inputs| inputs.bypass_change_detection().offer(clock, step, input));
    is_taken.then_some(()).ok_or(CommandError::OutOfTurn)
}
