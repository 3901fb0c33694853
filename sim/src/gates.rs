//! A map's gates. A closed one is a barrier, so it comes and goes on each player's own timeline.

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tickwright_data::{Bounds, Gate};

use crate::{
    Clock, CommandError, InputQueue, Obstacle, Phase, Position, Rules, Stage, Team, Tick, UnitId,
    mind::Camps,
    movement::{self, Bodies},
    unit::is_alive,
};

/// How long a gate stays open after its triggers are empty, unless it has `open_ms`.
const STAY_OPEN_MS: u32 = 1000;
const CHECK_INTERVAL_MS: u32 = 100;
/// A larger trigger may hold more monsters than the space has players, so the players are checked instead of the area.
const SMALL_TRIGGER_CM_MAX: i32 = 800;

/// The state of each gate, in the order of the map's gates.
#[derive(Resource, Default, Serialize, Deserialize)]
struct Gates(Vec<GateState>);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct GateState {
    /// The gate's barrier, while it is closed.
    barrier: Option<UnitId>,
    changes_at: Option<Tick>,
}

/// Sets up the map's gates. A gate that is also in `earlier` keeps its state.
pub(crate) fn place_gates(world: &mut World, earlier: &[Gate]) {
    let terrain = world.resource::<Stage>().terrain.clone();
    let tick = world.resource::<Clock>().tick + 1;
    let mut kept: Vec<_> = earlier.iter().zip(std::mem::take(&mut world.resource_mut::<Gates>().0)).collect();
    for gate in &terrain.map().gates {
        let found = kept.iter().position(|(earlier, _)| *earlier == gate).map(|index| kept.remove(index).1);
        let state = found.unwrap_or_else(|| GateState::default().set(world, gate, gate.starts_open, tick));
        world.resource_mut::<Gates>().0.push(state);
    }
    kept.into_iter().filter_map(|(_, state)| state.barrier).for_each(|barrier| movement::lower(world, barrier, tick));
}

/// Opens or closes every gate of a name.
pub(crate) fn set_gate(world: &mut World, name: &str, is_open: bool) -> Result<(), CommandError> {
    let terrain = world.resource::<Stage>().terrain.clone();
    let tick = world.resource::<Clock>().tick + 1;
    let mut outcome = Err(CommandError::NoSuchGate(name.into()));
    for (index, gate) in terrain.map().gates.iter().enumerate().filter(|(_, it)| it.name.as_deref() == Some(name)) {
        world.resource_mut::<Gates>().0[index] = world.resource::<Gates>().0[index].set(world, gate, is_open, tick);
        outcome = Ok(());
    }
    outcome
}

impl GateState {
    fn set(self, world: &mut World, gate: &Gate, is_open: bool, tick: Tick) -> Self {
        let barrier = if is_open {
            if let Some(barrier) = self.barrier {
                movement::lower(world, barrier, tick);
            }
            None
        } else {
            self.barrier.or_else(|| movement::raise(world, Obstacle::within(gate.bounds), tick, None).ok())
        };
        // If the limit of barriers kept the gate from closing, it tries again later.
        let stay_ms = if is_open { gate.open_ms } else { barrier.map_or(Some(STAY_OPEN_MS), |_| gate.closed_ms) };
        Self { barrier, changes_at: stay_ms.map(|ms| tick + world.resource::<Clock>().ticks_in(ms)) }
    }
}

type Players = QueryState<(Entity, &'static Position), With<InputQueue>>;

fn work_gates(world: &mut World, players: &mut Players) {
    let clock = *world.resource::<Clock>();
    if world.resource::<Gates>().0.is_empty() {
        return;
    }
    let terrain = world.resource::<Stage>().terrain.clone();
    let interval = clock.ticks_in(CHECK_INTERVAL_MS);
    let mut check = TriggerCheck { players, places: None, manned_camps: FxHashMap::default() };
    for (index, gate) in terrain.map().gates.iter().enumerate() {
        let state = world.resource::<Gates>().0[index];
        let is_due = state.changes_at.is_some_and(|at| at <= clock.tick);
        world.resource_mut::<Gates>().0[index] =
            if (is_due || (clock.tick + index as u64).is_multiple_of(interval)) && check.is_held_open(world, gate) {
                let closes_at = clock.tick + clock.ticks_in(gate.open_ms.unwrap_or(STAY_OPEN_MS));
                GateState { changes_at: Some(closes_at), ..state.set(world, gate, true, clock.tick) }
            } else if is_due {
                state.set(world, gate, state.barrier.is_some(), clock.tick)
            } else {
                continue;
            };
    }
}

/// Checks whether gates are held open. It caches results for one tick, since many gates may share a camp.
struct TriggerCheck<'a> {
    players: &'a mut Players,
    /// The players' positions, collected when the first large trigger needs them.
    places: Option<Vec<(Entity, IVec2)>>,
    manned_camps: FxHashMap<usize, bool>,
}

impl TriggerCheck<'_> {
    fn is_held_open(&mut self, world: &World, Gate { triggers, team, guards, .. }: &Gate) -> bool {
        let can_open = |entity: Entity| {
            let unit = world.entity(entity);
            unit.contains::<InputQueue>()
                && team.as_ref().is_none_or(|team| unit.get::<Team>().is_some_and(|own| own.0 == *team))
                && is_alive(world, entity)
        };
        if triggers.iter().any(|&trigger| self.any_within(world, trigger, can_open)) {
            return true;
        }
        let has_monsters =
            |&camp: &usize| *self.manned_camps.entry(camp).or_insert_with(|| Camps::has_monsters(world, camp));
        !guards.is_empty() && !guards.iter().any(has_monsters)
    }

    /// Whether `test` holds for a unit in a trigger. It is given every player there, and perhaps others.
    fn any_within(&mut self, world: &World, trigger: Bounds, test: impl Fn(Entity) -> bool) -> bool {
        let side_cm = trigger.size_cm().max_element();
        if side_cm > SMALL_TRIGGER_CM_MAX {
            let list = || self.players.iter(world).map(|(entity, position)| (entity, position.cm())).collect();
            let places = self.places.get_or_insert_with(list);
            return places.iter().any(|&(entity, at_cm)| trigger.contains(at_cm) && test(entity));
        }
        let bodies = world.resource::<Bodies>();
        let mut is_found = false;
        bodies.units_near(trigger.centre_cm(), side_cm / 2 + 1, |_, entity| {
            is_found = is_found || trigger.contains(bodies.of(entity).0) && test(entity);
        });
        is_found
    }
}

pub(crate) fn register(rules: &mut Rules) {
    rules.saved_resource::<Gates>("gates").system(Phase::Resolve, work_gates);
}
