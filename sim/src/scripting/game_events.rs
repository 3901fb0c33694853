//! What a handler can be run for.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickwright_data::{BuffId, KindId, SkillId};

use super::handlers::{emit, is_awaited, retract};
use crate::{Character, Died, Heading, Name, Phase, Position, Progress, Side, Team, UnitId, character, rules::Turn};

/// Something that [`register::on`](crate::register::on) can run a handler for.
pub trait GameEvent: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// When in a tick its handlers run.
    #[doc(hidden)]
    const TURN: Turn;
}

/// A space or the realm has been made. It is not made again when it is recovered after a crash.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Opened;

/// A player's character has come into this space, by logging in or through a portal. Reconnecting is not joining.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Joined {
    /// Its unit.
    pub unit: UnitId,
    /// Its name, which is the same in every space and after every login.
    pub name: String,
}

/// A player's character has left this space. Its unit is gone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Left {
    /// The id that its unit had.
    pub unit: UnitId,
    /// Its name.
    pub name: String,
    /// Its team.
    pub team: Option<String>,
    /// Where it was.
    pub at_cm: IVec2,
    /// All that it took with it, its saved components too.
    pub character: Character,
}

/// A unit has lost health, or its shields have taken a blow.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Damaged {
    /// Who was hurt.
    pub unit: UnitId,
    /// Who gets the credit: whoever struck, or their summoner. They may have left.
    pub by: UnitId,
    /// The skill that the blow goes back to.
    pub skill: Option<SkillId>,
    /// The health lost.
    pub amount: u32,
    /// What shields took.
    pub absorbed: u32,
}

/// The same as [`Died`], for rules that share out a kill. Its handlers run first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Killed {
    /// Who died. A summon is gone already.
    pub unit: UnitId,
    /// Its row of `units`.
    pub kind: KindId,
    /// The side that it was on.
    pub side: Side,
    /// Where it died.
    pub at_cm: IVec2,
    /// Who gets the credit. They may have left.
    pub killer: UnitId,
    /// The side that the last blow came from.
    pub blow_side: Side,
}

/// A character has gained experience, or spent a point.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Progressed {
    /// Who.
    pub unit: UnitId,
}

/// A save of the game's files has gone live.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TablesChanged;

/// A row of `effects` with a game's own `do` has run: once, or once for each unit in its area.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Performed {
    /// Whose effect it is. They may have left.
    pub caster: UnitId,
    /// Whom it is done to. A cast at a point or in a direction has nobody.
    pub target: Option<UnitId>,
    /// Where the target is, or else where the cast was aimed.
    pub place_cm: IVec2,
    /// The way that the cast points.
    pub heading: Heading,
    /// The skill that it goes back to.
    pub skill: Option<SkillId>,
    /// What the `amount` formula came to, or 0.
    pub amount: f64,
    /// The `buff` column.
    pub buff: Option<BuffId>,
    /// The `unit` column.
    pub unit: Option<KindId>,
    /// The `distance_m` column.
    pub distance_cm: Option<u32>,
}

/// A row of `effects` with the `do` word `use` has reached a unit.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Used {
    /// The chest, lever or person.
    pub unit: UnitId,
    /// Who used it.
    pub by: UnitId,
}

/// A message from a player. It can hold any value of its type, whatever an honest client would send.
#[derive(Clone, Debug)]
pub struct Sent<M, From = UnitId> {
    /// The player's character, which is in this space. In the realm, it is its name.
    pub from: From,
    /// What they sent.
    pub message: M,
}

macro_rules! turns {
    ($($type:ty: $phase:ident $rank:literal),+) => {$(
        impl GameEvent for $type {
            const TURN: Turn = Turn(Phase::$phase, $rank);
        }
    )+};
}

turns!(Opened: Think -5, TablesChanged: Think -4, Left: Think -3, Joined: Think -2);
turns!(Performed: Act 0, Used: Act 0, Damaged: Resolve 1, Killed: Resolve 2, Died: Resolve 3, Progressed: Resolve 4);

pub(crate) fn join(world: &mut World, unit: UnitId, name: Option<&str>) {
    emit(world, "", || Joined { unit, name: name.unwrap_or_default().into() });
}

/// For a unit that is about to be removed. Handlers never hear of a character that comes and goes between two ticks.
pub(crate) fn leave(world: &mut World, unit: UnitId, entity: Entity) {
    if world.get::<Progress>(entity).is_none() {
        return;
    }
    let is_unheard_of = retract(world, |joined: &Joined| joined.unit == unit);
    if is_unheard_of || !is_awaited::<Left>(world) {
        return;
    }
    let own = world.entity(entity);
    let left = Left {
        unit,
        name: own.get::<Name>().map(|name| name.0.clone()).unwrap_or_default(),
        team: own.get::<Team>().map(|team| team.0.clone()),
        at_cm: own.get::<Position>().map(|position| position.cm()).unwrap_or_default(),
        character: character::capture(world, unit).unwrap_or_default().0,
    };
    emit(world, "", || left.clone());
}
