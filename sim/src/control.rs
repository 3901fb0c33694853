//! A player steering another unit than their own: a mount, or a possessed monster.
//!
//! The [`InputQueue`] moves from one unit to the other, so the player's inputs go on without a gap.

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use serde::{Deserialize, Serialize};

use crate::{
    Clock, Drift, Facing, Gait, InputQueue, Parts, Phase, Position, Roster, Rules, Speed, Summoner, Team, Tick, UnitId,
    Watched,
    actor::{self, Change, Movers},
    mind, sleep,
    state::MapState,
    unit::{self, is_alive},
};

/// On a character whose player is steering another unit.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick, on_add = note_steering)]
pub struct Steering {
    /// That unit.
    pub unit: UnitId,
    /// Whether the character rides it.
    pub is_carried: bool,
}

/// On the unit that is steered. Meanwhile it is on its holder's side, and they get the credit for its kills.
#[derive(Component, Serialize, Deserialize)]
#[component(on_add = note_steering)]
pub(crate) struct Steered {
    holder: UnitId,
    pub own_side: (Option<Team>, Option<Summoner>),
    pub until: Option<Tick>,
}

/// On a mount that is a copy of one in another space. It goes when its rider gets off.
#[derive(Component, Serialize, Deserialize)]
pub(crate) struct Borrowed;

/// Whether any unit of the space has ever been steered. If not, no system need look for one.
#[derive(Default)]
pub(crate) struct HasHadSteering(bool);

fn note_steering(mut world: DeferredWorld, _: HookContext) {
    world.part_mut::<HasHadSteering>().0 = true;
}

/// Gives a player control of a living unit that has no player, until a tick or until they let go. Says whether it did.
pub(crate) fn take_control(world: &mut World, holder: UnitId, steering: Steering, until: Option<Tick>) -> bool {
    let find = |unit| world.resource::<Roster>().entity(unit).filter(|&entity| is_alive(world, entity));
    let (Some(rider), Some(steed)) = (find(holder), find(steering.unit)) else { return false };
    let (own, other) = (world.entity(rider), world.entity(steed));
    if !own.contains::<InputQueue>()
        || own.contains::<Steered>()
        || other.contains::<InputQueue>()
        || other.contains::<Steering>()
    {
        return false;
    }
    let (team, own_side) = (own.get::<Team>().cloned(), (other.get().cloned(), other.get().copied()));
    sleep::wake(world, steed);
    mind::forget(world, steed);
    world.entity_mut(steed).insert(Steered { holder, own_side, until });
    unit::set_side(&mut world.entity_mut(steed), team, Some(Summoner(holder)));
    pass_input_queue(world, rider, (steering.unit, steed));
    world.entity_mut(rider).insert(steering);
    if steering.is_carried {
        let tick = world.resource::<Clock>().tick;
        actor::announce(world, (holder, rider), Change::Carry, tick, 0);
    }
    true
}

/// Gives a player their own unit back. `unit` is either of the two; if it is neither, nothing happens.
pub(crate) fn release_control(world: &mut World, unit: UnitId) {
    let entity_of = |world: &World, unit| world.resource::<Roster>().entity(unit);
    let Some(entity) = entity_of(world, unit) else { return };
    let (holder, steered) = match (world.get::<Steering>(entity), world.get::<Steered>(entity)) {
        (Some(steering), _) => (unit, steering.unit),
        (_, Some(steered)) => (steered.holder, unit),
        _ => return,
    };
    let (rider, steed) = (entity_of(world, holder), entity_of(world, steered));
    match (rider, steed) {
        (Some(rider), Some(steed)) => pass_input_queue(world, steed, (holder, rider)),
        (Some(rider), None) => _ = actor::possess(world, holder, rider),
        (None, steed) => steed.into_iter().for_each(|steed| _ = world.entity_mut(steed).remove::<InputQueue>()),
    }
    if let Some(mut steed) = steed.map(|steed| world.entity_mut(steed))
        && let Some(Steered { own_side: (team, summoner), .. }) = steed.take()
    {
        unit::set_side(&mut steed, team, summoner);
    }
    if steed.is_some_and(|steed| world.get::<Borrowed>(steed).is_some()) {
        crate::combat::remove_at(world, steered, world.resource::<Clock>().tick + 1);
    }
    if let Some(rider) = rider
        && world.entity_mut(rider).take::<Steering>().is_some_and(|steering| steering.is_carried)
        && let Some(&position) = world.get::<Position>(rider)
    {
        actor::place(world, (holder, rider), position.cm());
    }
}

fn pass_input_queue(world: &mut World, from: Entity, (unit, to): (UnitId, Entity)) {
    let inputs = world.entity_mut(from).insert((Drift::default(), Watched(true))).take::<InputQueue>();
    world.entity_mut(to).insert(inputs.expect("one of the two has the inputs"));
    world.part_mut::<Movers>().insert(unit, to);
}

type Carried = (&'static mut Position, &'static mut Gait, &'static mut Speed, &'static mut Facing);

/// A rider is given its mount's gait too, so that going straight on is no more news for the one than for the other.
fn carry_riders(
    riders: Query<(Entity, &Steering)>,
    roster: Res<Roster>,
    mut state: ResMut<MapState>,
    mut motions: Query<Carried>,
) {
    for (rider, steering) in riders.iter().filter(|(_, steering)| steering.is_carried) {
        if let Some(Ok([mut own, mount])) =
            roster.entity(steering.unit).map(|mount| motions.get_many_mut([rider, mount]))
        {
            let (position, gait, speed, facing) = &mut own;
            position.set_if_neq(*mount.0);
            gait.set_if_neq(*mount.1);
            speed.set_if_neq(*mount.2);
            facing.set_if_neq(*mount.3);
            state.bodies.move_to(rider, position.cm());
        }
    }
}

/// Ends what has run its time, or has lost one of its two units to a game's own system.
fn check_control(world: &mut World, held: &mut QueryState<(&UnitId, AnyOf<(&Steering, &Steered)>)>) {
    let (tick, roster) = (world.resource::<Clock>().tick, world.resource::<Roster>());
    let has_ended = |(steering, steered): (Option<&Steering>, Option<&Steered>)| {
        steering.is_some_and(|it| roster.entity(it.unit).is_none())
            || steered
                .is_some_and(|it| roster.entity(it.holder).is_none() || it.until.is_some_and(|until| until <= tick))
    };
    let mut ended: Vec<UnitId> =
        held.iter(world).filter(|(_, steering)| has_ended(*steering)).map(|(unit, _)| *unit).collect();
    ended.sort_unstable();
    ended.into_iter().for_each(|unit| release_control(world, unit));
}

pub(crate) fn register(rules: &mut Rules) {
    rules.saved::<Steering>("steering").saved::<Steered>("steered").saved::<Borrowed>("borrowed");
    let is_needed = |world: &World| world.part::<HasHadSteering>().0;
    rules.built_in_system_if(Phase::Move, is_needed, carry_riders);
    rules.built_in_system_if(Phase::Resolve, is_needed, check_control);
}
