//! Monsters. A mind only chooses inputs, so its unit walks and casts by the same rules as a player's.
//!
//! It thinks a few times a second, and when it is due at a corner of its route or is provoked.

mod camps;
mod fight;
mod roam;
mod tactics;
mod threat;
mod way;

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use glam::IVec2;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::{AiRow, Tables};

pub(crate) use camps::{Camps, pitch_camps};
pub(crate) use threat::{note_healing, provoke};

use crate::{
    Actor, Asleep, Body, Clock, Editions, Facing, Gait, Goal, Heading, Health, Hidden, Input, Kind, MaxHealth,
    Obstacle, Phase, Pilot, Position, Random, Roster, Rules, Side, Stage, Terrain, Tick, UnitId, Walk, Watched,
    actor::{self, Movers},
    movement::Barriers,
    unit,
};
use {threat::Threats, way::Way};

const IDLE_THOUGHT_MS: u32 = 300;
const FIGHT_THOUGHT_MS: u32 = 130;
/// What routes may take in a tick, in one space, in the search's own units: about 2 ms. Others wait their turn.
const ROUTE_WORK_PER_TICK_MAX: i64 = 20_000;

#[derive(Component, Default, Serialize, Deserialize)]
#[require(Intent, NextThought)]
#[component(on_add = note_mind)]
pub(crate) struct Mind {
    /// Where it rests, and comes back to life.
    pub home_cm: IVec2,
    /// Among the map's.
    pub camp: Option<u32>,
    mode: Mode,
    threats: Threats,
    /// How many corners of its camp's patrol it has passed.
    patrol_leg: u32,
    way: Way,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Mode {
    /// It has no plan of its own: it is new, has forgotten, or is following its summoner.
    #[default]
    Born,
    Resting {
        until: Tick,
    },
    Strolling {
        to_cm: IVec2,
        until: Tick,
    },
    Fighting(fight::Fight),
    /// It has given up a fight, and heeds nobody until it is back.
    Returning {
        to_cm: IVec2,
        until: Tick,
    },
}

/// The input that a unit without a player takes in every step. Its order is given once.
#[derive(Component, Default, Serialize, Deserialize)]
pub(crate) struct Intent(pub Input);

/// Apart from the mind, so that finding those who are due reads little.
#[derive(Component, Default, Serialize, Deserialize)]
struct NextThought(Tick);

/// Whether the space has ever had a mind. If not, combat need not look for any.
#[derive(Resource, Default)]
struct EverMinded(bool);

/// What is left of the work allowed for routes. One long search can leave it in debt.
#[derive(Resource, Default, Serialize, Deserialize)]
struct RouteBudget(i64);

/// One mind at one thought. It reads the world, and leaves changing it to [`carry_out`].
struct Thinker<'a> {
    world: &'a World,
    terrain: &'a Terrain,
    barriers: &'a [Obstacle],
    tables: &'a Tables,
    clock: Clock,
    ai: &'a AiRow,
    own: Seen<'a>,
    side: Side,
    actor: &'a Actor,
    mind: &'a mut Mind,
    random: &'a mut Pcg64Mcg,
    route_work: &'a mut i64,
    decision: Decision,
}

/// A living unit that is awake.
#[derive(Clone, Copy)]
struct Seen<'a> {
    id: UnitId,
    entity: EntityRef<'a>,
    at_cm: IVec2,
    body: Body,
}

#[derive(Default)]
struct Decision {
    input: Input,
    next_thought: Tick,
    is_healed: bool,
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

impl<'a> Seen<'a> {
    fn new(entity: EntityRef<'a>) -> Option<Self> {
        entity.get::<Health>().filter(|health| health.0 > 0 && !entity.contains::<Asleep>())?;
        Some(Self { id: *entity.get()?, entity, at_cm: entity.get::<Position>()?.cm(), body: *entity.get()? })
    }

    fn health_permille(&self) -> u64 {
        let (health, full) =
            (self.entity.get().map_or(0, |&Health(it)| it), self.entity.get().map_or(1, |&MaxHealth(it)| it));
        1000 * u64::from(health) / u64::from(full.max(1))
    }
}

impl<'a> Thinker<'a> {
    fn think(mut self) -> Decision {
        self.decision.input.facing = self.own.entity.get().copied().unwrap_or_default();
        self.decision.next_thought = self.clock.tick + self.clock.ticks_in(IDLE_THOUGHT_MS);
        match self.mind.mode {
            Mode::Returning { to_cm, until } => self.go_back(to_cm, until),
            _ => match self.choose_enemy() {
                Some(enemy) => self.fight(enemy),
                None => self.roam(),
            },
        }
        self.decision
    }

    fn see(&self, unit: UnitId) -> Option<Seen<'a>> {
        Seen::new(self.world.entity(self.world.resource::<Roster>().entity(unit)?))
    }

    fn is_enemy(&self, other: &Seen) -> bool {
        Side::of_entity(other.entity) != Some(self.side) && !other.entity.contains::<Hidden>()
    }

    fn distance_cm(&self, to_cm: IVec2) -> f64 {
        self.own.at_cm.as_dvec2().distance(to_cm.as_dvec2())
    }

    /// From edge to edge.
    fn gap_cm(&self, other: &Seen) -> f64 {
        self.distance_cm(other.at_cm) - f64::from(self.own.body.radius_cm + other.body.radius_cm)
    }

    fn is_in_sight(&self, from_cm: IVec2, to_cm: IVec2) -> bool {
        self.terrain.walls().is_in_sight(from_cm, to_cm, self.barriers)
    }

    fn think_again_in(&mut self, ticks: u64) {
        self.decision.next_thought = self.decision.next_thought.min(self.clock.tick + ticks);
    }

    fn face(&mut self, at_cm: IVec2) {
        let facing = &mut self.decision.input.facing;
        *facing = Heading::between(self.own.at_cm, at_cm).map_or(*facing, Facing::from);
    }
}

fn think(
    world: &mut World,
    minds: &mut QueryState<(Entity, &UnitId, &NextThought, &Watched), Without<Pilot>>,
    mut due: Local<Vec<(Tick, UnitId, Entity)>>,
) {
    let clock = *world.resource::<Clock>();
    let mut route_work = (world.resource::<RouteBudget>().0 + ROUTE_WORK_PER_TICK_MAX).min(ROUTE_WORK_PER_TICK_MAX);
    let watched = minds.iter(world).filter(|(.., next, watched)| next.0 <= clock.tick && watched.0);
    due.extend(watched.map(|(entity, &unit, next, _)| (next.0, unit, entity)));
    if !due.is_empty() {
        // Those who have waited longest for a route are served first.
        due.sort_unstable_by_key(|&(since, unit, _)| (since, unit));
        let (terrain, tables) =
            (world.resource::<Stage>().terrain.clone(), world.resource::<Editions>().tables().clone());
        let barriers = world.resource::<Barriers>().all_standing(clock.tick);
        let mut random = world.resource::<Random>().0.clone();
        for (since, unit, entity) in due.drain(..) {
            let mut mind = std::mem::take(&mut *world.get_mut::<Mind>(entity).expect("only a mind has thoughts"));
            mind.way.begin_thought();
            let own = world.entity(entity);
            let ai = own.get().and_then(|&Kind(kind)| tables.units[kind].ai).map(|ai| &tables.ais[ai]);
            let decision = match (ai, Seen::new(own), Side::of_entity(own), own.get()) {
                (Some(ai), Some(own), Some(side), Some(actor)) => {
                    let (terrain, barriers, tables, decision) = (&*terrain, &*barriers, &*tables, Decision::default());
                    let (world, mind, random, route_work) = (&*world, &mut mind, &mut random, &mut route_work);
                    Thinker {
                        world,
                        terrain,
                        barriers,
                        tables,
                        clock,
                        ai,
                        own,
                        side,
                        actor,
                        mind,
                        random,
                        route_work,
                        decision,
                    }
                    .think()
                }
                _ => Decision {
                    input: Input { facing: own.get().copied().unwrap_or_default(), ..Input::default() },
                    next_thought: clock.tick + clock.ticks_in(IDLE_THOUGHT_MS),
                    ..Decision::default()
                },
            };
            let next_thought = if mind.way.is_awaiting_route() { since } else { decision.next_thought };
            *world.get_mut::<Mind>(entity).expect("it was just taken") = mind;
            carry_out(world, (unit, entity), Decision { next_thought, ..decision });
        }
        world.resource_mut::<Random>().0 = random;
    }
    world.resource_mut::<RouteBudget>().0 = route_work;
}

fn carry_out(world: &mut World, (unit, entity): (UnitId, Entity), decision: Decision) {
    let Decision { input, next_thought, is_healed, teleport_cm, call } = decision;
    let mut own = world.entity_mut(entity);
    let (mut intent, mut next, facing) =
        own.get_components_mut::<(&mut Intent, &mut NextThought, &Facing)>().expect("a mind has these");
    let needs_a_step = input.walk != Walk::Stay || input.order.is_some() || input.facing != *facing;
    let was_walking = std::mem::replace(&mut intent.0, input).walk != Walk::Stay;
    next.0 = next_thought;
    if is_healed {
        heal(&mut own);
    }
    if needs_a_step && !was_walking {
        world.resource_mut::<Movers>().insert(unit, entity);
    }
    if let Some(to_cm) = teleport_cm {
        drop(unit::teleport(world, (unit, entity), Some(to_cm)));
    }
    call.into_iter()
        .for_each(|(enemy, allies)| allies.into_iter().for_each(|ally| threat::join_fight(world, ally, enemy)));
}

fn note_mind(mut world: DeferredWorld, _: HookContext) {
    world.resource_mut::<EverMinded>().0 = true;
}

pub(crate) fn are_any(world: &World) -> bool {
    world.resource::<EverMinded>().0
}

fn heal(unit: &mut EntityWorldMut) {
    if let Ok((mut health, full)) = unit.get_components_mut::<(&mut Health, &MaxHealth)>()
        && health.0 > 0
    {
        health.set_if_neq(Health(full.0));
    }
}

/// Ends what a mind was doing, as its unit dies, falls asleep or is taken over.
pub(crate) fn forget(world: &mut World, entity: Entity) {
    if let Ok((mut mind, mut intent)) = world.entity_mut(entity).get_components_mut::<(&mut Mind, &mut Intent)>() {
        *mind = Mind { camp: mind.camp, patrol_leg: mind.patrol_leg, ..Mind::new(mind.home_cm) };
        intent.0 = Input { facing: intent.0.facing, ..Input::default() };
    }
}

/// Brings a unit to rest for sleep. One that was left in the middle of a fight is healed, as if it had gone back.
pub(crate) fn calm(world: &mut World, entity: Entity) {
    let mut unit = world.entity_mut(entity);
    if unit.get::<Mind>().is_some_and(|mind| matches!(mind.mode, Mode::Fighting(_))) {
        heal(&mut unit);
    }
    let id = *unit.insert((Gait(None), Goal(None))).get().expect("a unit has an id");
    forget(world, entity);
    actor::halt(world, id, entity);
}

pub(crate) fn register(rules: &mut Rules) {
    Camps::register(rules);
    rules.saved_resource::<RouteBudget>("route_budget").system(Phase::Think, think);
    rules.resource::<EverMinded>().saved::<Mind>("mind").saved::<Intent>("intent").saved::<NextThought>("next_thought");
}
