//! A map's gates. A closed one is a barrier, so it comes and goes on each player's own timeline.

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tickwright_data::{Bounds, Gate};

use crate::{
    Clock, CommandError, InputQueue, Obstacle, Parts, Phase, Position, Rules, Stage, Team, Tick, UnitId,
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
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Gates(Vec<GateState>);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct GateState {
    /// The gate's barrier, while it is closed.
    barrier: Option<UnitId>,
    changes_at: Option<Tick>,
    /// Whether a trigger, or the death of its guards, held it open at the last check.
    is_held: bool,
}

/// Sets up the map's gates. A gate that is also in `earlier` keeps its state.
pub(crate) fn place_gates(world: &mut World, earlier: &[Gate]) {
    let terrain = world.resource::<Stage>().terrain.clone();
    let tick = world.resource::<Clock>().tick + 1;
    let mut kept: Vec<_> = earlier.iter().zip(std::mem::take(&mut world.part_mut::<Gates>().0)).collect();
    for gate in &terrain.map().gates {
        let found = kept.iter().position(|(earlier, _)| *earlier == gate).map(|index| kept.remove(index).1);
        let state = found.unwrap_or_else(|| GateState::default().set(world, gate, gate.starts_open, tick));
        world.part_mut::<Gates>().0.push(state);
    }
    kept.into_iter().filter_map(|(_, state)| state.barrier).for_each(|barrier| movement::lower(world, barrier, tick));
}

/// Opens or closes every gate of a name.
pub(crate) fn set_gate(world: &mut World, name: &str, is_open: bool) -> Result<(), CommandError> {
    let terrain = world.resource::<Stage>().terrain.clone();
    let tick = world.resource::<Clock>().tick + 1;
    let mut outcome = Err(CommandError::NoSuchGate(name.into()));
    for (index, gate) in terrain.map().gates.iter().enumerate().filter(|(_, it)| it.name.as_deref() == Some(name)) {
        world.part_mut::<Gates>().0[index] = world.part::<Gates>().0[index].set(world, gate, is_open, tick);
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
        Self { barrier, changes_at: stay_ms.map(|ms| tick + world.resource::<Clock>().ticks_in(ms)), is_held: false }
    }
}

type Players = QueryState<(Entity, &'static Position), With<InputQueue>>;

fn work_gates(world: &mut World, players: &mut Players) {
    let clock = *world.resource::<Clock>();
    let terrain = world.resource::<Stage>().terrain.clone();
    let interval = clock.ticks_in(CHECK_INTERVAL_MS);
    let mut check = TriggerCheck { players, places: None, guards: GuardCheck::default() };
    for (index, gate) in terrain.map().gates.iter().enumerate() {
        let state = world.part::<Gates>().0[index];
        let is_due = state.changes_at.is_some_and(|at| at <= clock.tick);
        if !is_due && !(clock.tick + index as u64).is_multiple_of(interval) {
            continue;
        }
        world.part_mut::<Gates>().0[index] = if check.is_held_open(world, gate) {
            GateState { changes_at: None, is_held: true, ..state.set(world, gate, true, clock.tick) }
        } else if state.is_held {
            // It was last seen held at the check before this one.
            let open_ticks = clock.ticks_in(gate.open_ms.unwrap_or(STAY_OPEN_MS)).saturating_sub(interval);
            GateState { changes_at: Some(clock.tick + open_ticks), is_held: false, ..state }
        } else if is_due {
            state.set(world, gate, state.barrier.is_some(), clock.tick)
        } else {
            state
        };
    }
}

/// Without players, only the death of its guards holds a gate open.
fn next_change(world: &World) -> Option<Tick> {
    let gates = world.resource::<Stage>().terrain.map().gates.iter().zip(&world.part::<Gates>().0);
    let mut guards = GuardCheck::default();
    let changes = gates.filter_map(|(gate, state)| match guards.are_dead(world, gate) == state.is_held {
        true => state.changes_at,
        false => Some(0),
    });
    changes.min()
}

/// Caches its results, since many gates may share a camp.
#[derive(Default)]
struct GuardCheck(FxHashMap<usize, bool>);

impl GuardCheck {
    fn are_dead(&mut self, world: &World, Gate { guards, .. }: &Gate) -> bool {
        let has_monsters = |&camp: &usize| *self.0.entry(camp).or_insert_with(|| Camps::has_monsters(world, camp));
        !guards.is_empty() && !guards.iter().any(has_monsters)
    }
}

/// Checks whether gates are held open, in one tick.
struct TriggerCheck<'a> {
    players: &'a mut Players,
    /// The players' positions, collected when the first large trigger needs them.
    places: Option<Vec<(Entity, IVec2)>>,
    guards: GuardCheck,
}

impl TriggerCheck<'_> {
    fn is_held_open(&mut self, world: &World, gate @ Gate { triggers, team, .. }: &Gate) -> bool {
        let can_open = |entity: Entity| {
            let unit = world.entity(entity);
            unit.contains::<InputQueue>()
                && team.as_ref().is_none_or(|team| unit.get::<Team>().is_some_and(|own| own.0 == *team))
                && is_alive(world, entity)
        };
        triggers.iter().any(|&trigger| self.any_within(world, trigger, can_open)) || self.guards.are_dead(world, gate)
    }

    /// Whether `test` holds for a unit in a trigger. It is given every player there, and perhaps others.
    fn any_within(&mut self, world: &World, trigger: Bounds, test: impl Fn(Entity) -> bool) -> bool {
        let side_cm = trigger.size_cm().max_element();
        if side_cm > SMALL_TRIGGER_CM_MAX {
            let list = || self.players.iter(world).map(|(entity, position)| (entity, position.cm())).collect();
            let places = self.places.get_or_insert_with(list);
            return places.iter().any(|&(entity, at_cm)| trigger.contains(at_cm) && test(entity));
        }
        let bodies = world.part::<Bodies>();
        let mut is_found = false;
        bodies.units_near(trigger.centre_cm(), side_cm / 2 + 1, |_, entity| {
            is_found = is_found || trigger.contains(bodies.of(entity).0) && test(entity);
        });
        is_found
    }
}

pub(crate) fn register(rules: &mut Rules) {
    rules.saved_part::<Gates>("gates").has_work_at(next_change);
    rules.built_in_system_if(Phase::Resolve, |world| !world.part::<Gates>().0.is_empty(), work_gates);
}
