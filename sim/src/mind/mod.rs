//! Monsters. A mind only chooses inputs, so its unit walks and casts by the same rules as a player's.
//!
//! A mind thinks a few times a second, and also when it reaches a corner of its route or is provoked.

mod access;
mod attacks;
mod camps;
mod evasion;
mod fight;
mod path;
mod roam;
mod tactics;
mod thinker;
mod threat;
mod timers;

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub(crate) use camps::{Camps, Unfilled, spawn_camps};
pub(crate) use evasion::{Attacker, accept_attack};
pub(crate) use fight::{note_damage_dealt, note_possession};
pub(crate) use threat::{change_threat, note_healing, provoke, taunt};

use crate::{
    Clock, Gait, Goal, Input, InputQueue, Parts, Phase, Progress, Random, Roster, Rules, Summoner, Tick, UnitId, Walk,
    Watched,
    actor::{self, Movers},
    combat::{self, Reset},
    unit,
};
use {
    path::PathFollower,
    thinker::{Thinker, TickState, UnitRef},
    threat::Threats,
};

const IDLE_THOUGHT_MS: u32 = 300;
const FIGHT_THOUGHT_MS: u32 = 130;
/// The work that route searches may do in one tick and space: about 2 ms. Further searches wait.
const ROUTE_WORK_PER_TICK_MAX: i64 = 20_000;
/// The limit for checking that monsters can reach their attackers. Past it, they use their last result.
const ATTACK_ROUTE_WORK_PER_TICK_MAX: i64 = 50_000;
/// How many units all thoughts may look at in one tick and space: about 15 ms. Further thoughts wait.
const LOOKS_PER_TICK_MAX: u32 = 500_000;
/// The fixed cost of a thought, counted in looks.
const LOOKS_PER_THOUGHT: u32 = 16;

#[derive(Component, Default, Serialize, Deserialize)]
#[require(Intent, NextThought)]
#[component(on_add = note_mind)]
pub(crate) struct Mind {
    /// Where the monster rests and respawns.
    pub home_cm: IVec2,
    /// An index into the map's camps.
    pub camp: Option<u32>,
    mode: Mode,
    threats: Threats,
    /// How many corners of its camp's patrol the monster has passed.
    patrol_leg: u32,
    path: PathFollower,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Mode {
    /// The monster is new, has been reset, or is following its summoner.
    #[default]
    Idle,
    Resting {
        until: Tick,
    },
    Wandering {
        to_cm: IVec2,
        until: Tick,
    },
    Fighting(fight::Fight),
    /// The monster has given up a fight, and evades everything until it is back.
    Returning {
        to_cm: IVec2,
        until: Tick,
    },
}

/// The input that a unit without a player takes in every step. Its order is given once.
#[derive(Component, Default, Serialize, Deserialize)]
pub(crate) struct Intent(pub Input);

/// Separate from [`Mind`], so that finding the minds that are due reads little memory.
#[derive(Component, Default, Serialize, Deserialize)]
struct NextThought(Tick);

/// Whether the space has ever had a mind. If not, combat need not look for any.
#[derive(Default)]
pub(crate) struct HasHadMinds(bool);

/// The work left for route searches. One long search can make it negative.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RouteBudget {
    for_thoughts: i64,
    for_attacks: i64,
}

impl RouteBudget {
    const FULL: Self = Self { for_thoughts: ROUTE_WORK_PER_TICK_MAX, for_attacks: ATTACK_ROUTE_WORK_PER_TICK_MAX };
}

#[derive(Default)]
struct Decision {
    input: Input,
    next_thought: Tick,
    is_reset: bool,
    /// The reset is the last one after a fight.
    is_back: bool,
    teleport_cm: Option<IVec2>,
    /// An enemy, and the allies who are to join in against it.
    call: Option<(UnitId, SmallVec<[Entity; 8]>)>,
}

impl Intent {
    #[inline]
    pub fn take(&mut self) -> Input {
        Input { order: self.0.order.take(), ..self.0 }
    }
}

impl Mind {
    pub fn new(home_cm: IVec2) -> Self {
        Self { home_cm, ..Self::default() }
    }
}

fn think(
    world: &mut World,
    minds: &mut QueryState<(Entity, &UnitId, &NextThought, &Watched), Without<InputQueue>>,
    mut due: Local<Vec<(Tick, UnitId, Entity)>>,
) {
    let clock = *world.resource::<Clock>();
    let budget = world.part_mut::<RouteBudget>();
    budget.for_thoughts = budget.for_thoughts.min(0) + ROUTE_WORK_PER_TICK_MAX;
    budget.for_attacks = budget.for_attacks.min(0) + ATTACK_ROUTE_WORK_PER_TICK_MAX;
    let watched = minds.iter(world).filter(|(.., next, watched)| next.0 <= clock.tick && watched.0);
    due.extend(watched.map(|(entity, &unit, next, _)| (next.0, unit, entity)));
    if due.is_empty() {
        return;
    }
    // The minds that have waited longest think first.
    due.sort_unstable_by_key(|&(since, unit, _)| (since, unit));
    let mut shared = TickState::new(world, world.part::<RouteBudget>().for_thoughts);
    for (since, unit, entity) in due.drain(..) {
        if shared.looks.get() >= LOOKS_PER_TICK_MAX {
            break;
        }
        *shared.looks.get_mut() += LOOKS_PER_THOUGHT;
        let mut mind = std::mem::take(&mut *world.get_mut::<Mind>(entity).expect("only a mind has thoughts"));
        mind.path.begin_thought();
        let decision = match Thinker::new(world, entity, &mut mind, &mut shared) {
            Some(thinker) => thinker.think(),
            None => Decision {
                input: Input { facing: world.get(entity).copied().unwrap_or_default(), ..Input::default() },
                next_thought: clock.tick + clock.ticks_in(IDLE_THOUGHT_MS),
                ..Decision::default()
            },
        };
        let next_thought = if mind.path.is_awaiting_route() { since } else { decision.next_thought };
        *world.get_mut::<Mind>(entity).expect("it was just taken") = mind;
        apply_decision(world, (unit, entity), Decision { next_thought, ..decision });
    }
    world.resource_mut::<Random>().0 = shared.random;
    world.part_mut::<RouteBudget>().for_thoughts = shared.route_work;
}

fn apply_decision(world: &mut World, (unit, entity): (UnitId, Entity), decision: Decision) {
    let Decision { input, next_thought, is_reset, is_back, teleport_cm, call } = decision;
    let mut own = world.entity_mut(entity);
    // Separate look-ups are cheaper than `get_components_mut`, which checks for conflicts on every call.
    let needs_a_step = input.walk != Walk::Stay || input.order.is_some() || own.get() != Some(&input.facing);
    let intent = own.get_mut::<Intent>().expect("a mind requires it").into_inner();
    let was_walking = std::mem::replace(&mut intent.0, input).walk != Walk::Stay;
    own.get_mut::<NextThought>().expect("a mind requires it").0 = next_thought;
    if is_reset && is_monster(world, entity) {
        combat::reset_at(world, unit, world.resource::<Clock>().tick, Reset { place_cm: None, is_back });
    }
    if needs_a_step && !was_walking {
        world.part_mut::<Movers>().insert(unit, entity);
    }
    if let Some(to_cm) = teleport_cm {
        drop(unit::teleport(world, (unit, entity), Some(to_cm)));
    }
    if let Some((enemy, allies)) = call {
        allies.into_iter().for_each(|ally| threat::join_fight(world, ally, enemy));
    }
}

/// Makes a mind think in the next tick at the latest.
fn think_soon(world: &mut World, entity: Entity) {
    let tick = world.resource::<Clock>().tick;
    if let Some(mut next) = world.get_mut::<NextThought>(entity) {
        next.0 = next.0.min(tick + 1);
    }
}

fn note_mind(mut world: DeferredWorld, _: HookContext) {
    world.part_mut::<HasHadMinds>().0 = true;
}

pub(crate) fn are_any(world: &World) -> bool {
    world.part::<HasHadMinds>().0
}

/// Whether a unit evades and resets. A player's character or pet must not, or its player could heal it by
/// walking away.
fn is_monster(world: &World, entity: Entity) -> bool {
    let is_unplayed = |entity: Entity| {
        let unit = world.entity(entity);
        unit.contains::<Mind>() && !unit.contains::<InputQueue>() && !unit.contains::<Progress>()
    };
    let summoner = world.get(entity).and_then(|&Summoner(summoner)| world.resource::<Roster>().entity(summoner));
    is_unplayed(entity) && summoner.is_none_or(is_unplayed)
}

/// Whether a unit is a monster that is going back from a fight.
pub(crate) fn is_returning(world: &World, entity: Entity) -> bool {
    matches!(world.get(entity), Some(Mind { mode: Mode::Returning { .. }, .. })) && is_monster(world, entity)
}

/// Clears a mind's plans when its unit dies, falls asleep or is possessed.
pub(crate) fn forget(world: &mut World, entity: Entity) {
    if let Ok((mut mind, mut intent)) = world.entity_mut(entity).get_components_mut::<(&mut Mind, &mut Intent)>() {
        *mind = Mind { camp: mind.camp, patrol_leg: mind.patrol_leg, ..Mind::new(mind.home_cm) };
        intent.0 = Input { facing: intent.0.facing, ..Input::default() };
    }
}

/// Stops a unit. A monster that was fighting or returning resets, at the place where its fight began.
pub(crate) fn prepare_for_sleep(world: &mut World, entity: Entity) {
    let id = *world.entity_mut(entity).insert((Gait(None), Goal(None))).get().expect("a unit has an id");
    let reset = world.get::<Mind>(entity).and_then(|mind| match mind.mode {
        Mode::Fighting(fight) => Some(Reset { place_cm: Some(fight.began_cm), is_back: true }),
        Mode::Returning { to_cm, .. } => Some(Reset { place_cm: Some(to_cm), is_back: true }),
        _ => None,
    });
    if let Some(reset) = reset.filter(|_| is_monster(world, entity)) {
        combat::reset_at(world, id, world.resource::<Clock>().tick + 1, reset);
    }
    forget(world, entity);
    actor::halt(world, id, entity);
}

pub(crate) fn register(rules: &mut Rules) {
    Camps::register(rules);
    rules.saved_part::<RouteBudget>("route_budget").built_in_system(Phase::Think, think);
    rules.has_work_while(|world| *world.part::<RouteBudget>() != RouteBudget::FULL);
    rules.saved::<Mind>("mind").saved::<Intent>("intent").saved::<NextThought>("next_thought");
}
