//! Combat: what casts, projectiles and buffs do. All of it comes from the tables, and nothing here names a skill.
//!
//! A unit's step decides when a cast is released. This module runs the cast's effects, at once or from a timer, so an
//! effect costs nothing until it is due.

mod actions;
mod areas;
mod buffs;
mod cast_validator;
mod cause;
mod chance;
mod commands;
mod effects;
mod evasion;
mod events;
mod flights;
mod healing;
mod hit_lists;
mod life;
mod mana;
mod projectiles;
mod relations;
mod reload;
mod reset;
mod resistance;
mod respawn;
mod scheduler;
mod stats;
mod stealth;
mod summons;
mod touch;
mod unit_triggers;

use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{Controls, GroupId, SkillId, Tables, UnitRow};

pub use buffs::{BUFFS_PER_UNIT_MAX, Buff, Buffs, Ending, choose_skill};
pub use events::{CastEvent, CastRefused, Died, Effect, Hit, Impact};
pub use projectiles::predict_projectiles;
pub use respawn::Respawning;
pub use stealth::Hidden;
pub(crate) use {
    buffs::{kept_buffs, swapped_skill},
    cast_validator::CastValidator,
    commands::{CommandEffect, inflict, perform},
    healing::PendingHeals,
    life::Dying,
    reload::reload,
    reset::{Reset, reset_at},
    scheduler::{Scheduler, remove_at},
    stats::{Departed, Operands, evaluate, stat},
};

use crate::{
    Body, Cast, CastPhase, Character, Clock, Editions, EventBuffer, Facing, Health, KeptBuff, Kind, Parts, Phase,
    Position, Reach, Roster, Rules, Side, StepEvent, TeamRules, Tick, UnitId,
    actor::{self, Change, StepEvents},
    unit::is_alive,
};
use cause::Cause;
use scheduler::Timer;

/// The most effects that one cast, pulse or impact can trigger at once. An effect counts once for each unit it hits.
const EFFECTS_PER_CAUSE_MAX: u32 = 1024;
/// The most effects in one tick. The rest wait for the next tick.
const EFFECTS_PER_TICK_MAX: u32 = 16_384;
/// The part of the tick's budget reserved for new casts and landings, so that delayed effects cannot starve them.
const EFFECTS_FOR_STEP_EVENTS_MIN: u32 = 4096;
/// Checking this many units in an area costs as much budget as one effect.
const UNIT_CHECKS_PER_EFFECT: u32 = 4;

/// How long after a hit a unit still counts as fighting.
const FIGHT_MS: u32 = 5000;

/// A unit's combat state. Clients do not get it.
#[derive(Component, Default, Serialize, Deserialize)]
#[component(on_remove = stats::remember_departed)]
pub(crate) struct Fighter {
    held: Vec<buffs::HeldBuff>,
    /// The controls of all its buffs together.
    controls: Controls,
    /// Keys of buffs and tickets of flights count up from one.
    last_key: u32,
    streaks: Vec<chance::Streak>,
    /// The group to run when a flight lands, by the flight's ticket.
    #[serde(rename = "sequels")]
    after_landing: Vec<(u32, Cause, GroupId)>,
    /// Its summons, oldest first, each with its expiry tick unless it is permanent.
    summons: Vec<(UnitId, Option<Tick>)>,
    /// The timer for its mana and other resources is set.
    is_regaining_mana: bool,
    /// The hit list that the pulses of its channel share.
    channel_hits: Option<hit_lists::HitList>,
    /// It is dead, and its return has been announced.
    revival: Option<respawn::Revival>,
    /// It is dead, and a `consume` has used it up.
    pub is_consumed: bool,
    /// The skill that summoned it, which gets the credit for its triggers.
    summoned_by: Option<SkillId>,
    /// When it last hurt an enemy, or was hurt by one.
    fought_at: Option<Tick>,
    /// When it last gave up a fight, as a monster.
    reset_at: Tick,
}

impl Fighter {
    /// The unit's summons. Some may have left the world already.
    pub fn summons(&self) -> impl Iterator<Item = UnitId> {
        self.summons.iter().map(|(summon, _)| *summon)
    }

    /// The unit's summons, each with its expiry tick unless it is permanent.
    pub fn summons_with_ends(&self) -> impl Iterator<Item = (UnitId, Option<Tick>)> {
        self.summons.iter().copied()
    }

    fn new_key(&mut self) -> u32 {
        self.last_key = self.last_key % (u32::MAX - 1) + 1;
        self.last_key
    }
}

pub(crate) fn is_fighting(unit: EntityRef, clock: Clock) -> bool {
    let fought_at = unit.get::<Fighter>().and_then(|fighter| fighter.fought_at);
    unit.get() != Some(&Health(0)) && fought_at.is_some_and(|at| at + clock.ticks_in(FIGHT_MS) > clock.tick)
}

/// The context in which effects run. The logic is in this module's children, as functions that take it.
pub(crate) struct Combat<'w> {
    world: &'w mut World,
    /// `clock.tick` is the tick whose snapshots will show the results.
    clock: Clock,
    /// How many more effects the current cause and the current tick may run.
    cause_budget: u32,
    tick_budget: u32,
    /// How deeply the running group is nested, or 0 if none is running.
    depth: u32,
    /// Whether units of different sides are always enemies.
    is_free_for_all: bool,
}

/// A unit in the world, dead or alive, and its position when it was looked up.
#[derive(Clone, Copy)]
struct UnitRef {
    id: UnitId,
    entity: Entity,
    at_cm: IVec2,
}

impl<'w> Combat<'w> {
    pub fn new(world: &'w mut World, tick: Tick) -> Self {
        let clock = Clock { tick, ..*world.resource() };
        let is_free_for_all = TeamRules::of(world).is_free_for_all();
        Self { world, clock, cause_budget: 0, tick_budget: EFFECTS_PER_TICK_MAX, depth: 0, is_free_for_all }
    }

    fn entity(&self, unit: UnitId) -> Option<Entity> {
        self.world.resource::<Roster>().entity(unit)
    }

    /// Looks up a unit, dead or alive.
    fn present(&self, id: UnitId) -> Option<UnitRef> {
        let entity = self.entity(id)?;
        Some(UnitRef { id, entity, at_cm: self.world.get::<Position>(entity)?.cm() })
    }

    fn living(&self, id: UnitId) -> Option<UnitRef> {
        self.present(id).filter(|unit| is_alive(self.world, unit.entity))
    }

    fn fighter(&mut self, unit: UnitRef) -> Mut<'_, Fighter> {
        self.world.get_mut(unit.entity).expect("a unit with health is a fighter")
    }

    fn controls(&self, unit: UnitRef) -> Controls {
        self.world.get::<Fighter>(unit.entity).map_or(Controls::NONE, |fighter| fighter.controls)
    }

    fn side(&self, unit: UnitRef) -> Side {
        Side::of_entity(self.world.entity(unit.entity)).expect("a unit has an id")
    }

    fn tables(&self, edition: u32) -> Arc<Tables> {
        self.world.resource::<Editions>().get(edition).clone()
    }

    fn edition(&self) -> u32 {
        self.world.resource::<Editions>().number()
    }

    /// Announces a change to a unit's movement. Any cast that it interrupts is lost at once.
    fn announce(&mut self, unit: UnitRef, change: Change, grace_ms: Option<u32>) {
        let grace_ms = grace_ms.unwrap_or(self.world.resource::<Editions>().grace_ms());
        if let Some(cast) = actor::announce(self.world, (unit.id, unit.entity), change, self.clock.tick, grace_ms) {
            self.send_cast_event(unit, &cast, CastPhase::Stopped);
        }
    }

    fn send_cast_event(&mut self, unit: UnitRef, cast: &Cast, phase: CastPhase) {
        let duration_ms = if phase == cast.phase { self.clock.ms_in(cast.steps.into()) as u32 } else { 0 };
        let event = CastEvent { unit: unit.id, skill: cast.skill, phase, duration_ms, target: cast.aim.unit() };
        self.tell(unit.id, unit.at_cm, event);
    }

    fn radius_cm(&self, unit: UnitRef) -> u32 {
        self.world.get::<Body>(unit.entity).map_or(0, |body| body.radius_cm.into())
    }

    fn with_new_budget(&mut self, run: impl FnOnce(&mut Self)) {
        (self.cause_budget, self.depth) = (EFFECTS_PER_CAUSE_MAX, 1);
        self.spend(1);
        run(self);
        self.depth = 0;
    }

    /// Charges work to both budgets. Returns whether the cause had any budget left.
    fn spend(&mut self, effects: u32) -> bool {
        let had_budget = self.cause_budget > 0;
        self.cause_budget = self.cause_budget.saturating_sub(effects);
        self.tick_budget = self.tick_budget.saturating_sub(if had_budget { effects } else { 0 });
        had_budget
    }

    fn row_of<T>(&self, unit: UnitRef, read: impl FnOnce(&UnitRow) -> T) -> T {
        let kind = self.world.get::<Kind>(unit.entity).expect("a fighter has a kind");
        read(&self.world.resource::<Editions>().tables().units[kind.0])
    }

    fn set_timer(&mut self, due: Tick, unit: UnitId, timer: Timer) {
        self.world.part_mut::<Scheduler>().set_timer(due, unit, timer);
    }

    fn facing(&self, unit: UnitRef) -> Facing {
        self.world.get(unit.entity).copied().unwrap_or_default()
    }
}

/// What code outside this module may ask of combat.
impl Combat<'_> {
    /// Sends an event about a unit to the players near a place. If the unit is hidden, only its side gets it.
    pub fn tell<E: Send + Sync + 'static>(&mut self, about: UnitId, at_cm: IVec2, event: E) {
        stealth::send_event(self, [Some(about), None], at_cm, event);
    }

    /// Gives a new unit its birth buffs, and starts the triggers of its row.
    pub fn begin_life(&mut self, unit: UnitId, row: &UnitRow) {
        buffs::give_birth_buffs(self, unit);
        if row.on_spawn.is_some() {
            self.set_timer(self.clock.tick + 1, unit, Timer::Spawned);
        }
        if (row.on_touch.is_some() || !row.resources.is_empty())
            && let Some(unit) = self.present(unit)
        {
            touch::watch(self, unit);
            mana::regain_later(self, unit);
        }
    }

    /// Gives a new unit a saved character's buffs. Returns the buffs that the tables no longer have.
    pub fn restore(&mut self, unit: UnitId, past: &Character) -> Vec<KeptBuff> {
        buffs::restore(self, unit, past)
    }

    /// Makes a unit that was just spawned dead, without an event. It respawns after the wait.
    pub fn lie_dead(&mut self, unit: UnitId, wait_ms: u64) {
        respawn::start_dead(self, unit, wait_ms);
    }

    /// Registers a unit as another's summon. Without a duration it is permanent.
    pub fn adopt_summon(&mut self, summoner: UnitId, summon: UnitId, duration_ms: Option<u32>) {
        summons::adopt(self, summoner, summon, duration_ms);
    }
}

fn handle_step_event(combat: &mut Combat, unit: UnitRef, event: StepEvent, rewind_quarters: u16) {
    match event {
        StepEvent::Refused(skill, why) => {
            EventBuffer::tell(combat.world, Reach::Owner(unit.id), CastRefused { skill, why })
        }
        StepEvent::Entered(cast) if cast.steps > 0 => combat.send_cast_event(unit, &cast, cast.phase),
        StepEvent::Entered(_) => {}
        StepEvent::Stopped(cast) => combat.send_cast_event(unit, &cast, CastPhase::Stopped),
        StepEvent::Released(cast) => {
            mana::regain_later(combat, unit);
            if !cast.is_void {
                combat.fighter(unit).channel_hits = None;
                // First, so that a cast that ends stealth is seen.
                buffs::react_to_cast(combat, unit);
                combat.send_cast_event(unit, &cast, CastPhase::Release);
            }
        }
        StepEvent::Pulsed(cast, from_cm) => {
            let tables = combat.tables(cast.edition);
            if let Some(group) = tables.skills[cast.skill].group
                && let Some(cause) = cause::of_cast(combat, unit, &cast, &tables, from_cm, rewind_quarters)
            {
                let hit_list = tables.groups[group].counts_hits.then(|| hit_lists::of_cast(combat, unit));
                effects::trigger(combat, Cause { hit_list, ..cause }, group);
            }
        }
        StepEvent::Landed { ticket, end } => flights::land(combat, unit, ticket, end),
        StepEvent::Revived => respawn::finish(combat, unit),
    }
}

/// Runs due timers and delayed effects, then the events of this tick's steps.
fn run_effects(world: &mut World) {
    let mut step_events = std::mem::take(&mut world.part_mut::<StepEvents>().0);
    let tick = world.resource::<Clock>().tick;
    let combat = &mut Combat::new(world, tick);
    combat.tick_budget -= EFFECTS_FOR_STEP_EVENTS_MIN;
    scheduler::run_due(combat);
    combat.tick_budget += EFFECTS_FOR_STEP_EVENTS_MIN;
    for (unit, event, rewind_quarters) in step_events.drain(..) {
        if let Some(unit) = combat.present(unit) {
            handle_step_event(combat, unit, event, rewind_quarters);
        }
    }
    healing::run_pending(combat);
    world.part_mut::<StepEvents>().0 = step_events;
}

pub(crate) fn register(rules: &mut Rules) {
    rules.function(Phase::Act, run_effects).function(Phase::Resolve, life::settle_deaths);
    rules.function(Phase::Resolve, reload::forget_unused_now_and_then).has_work_at(reload::next_forgetting);
    rules.has_work_at(|world| world.part::<Scheduler>().next_due());
    rules.has_work_while(|world| !world.part::<life::Dying>().0.is_empty() || healing::is_pending(world));
    rules
        .saved::<Fighter>("fighter")
        .saved::<Buffs>("buffs")
        .saved::<Hidden>("hidden")
        .saved::<touch::Touching>("touching")
        .saved::<Respawning>("respawning");
    rules.saved_part::<Scheduler>("agenda").saved_part::<stats::Departed>("departed");
    rules.saved_part::<life::Dying>("dying").saved_part::<healing::PendingHeals>("pending_heals");
    rules
        .event::<CastEvent>()
        .event::<CastRefused>()
        .event::<Effect>()
        .event::<Hit>()
        .event::<Impact>()
        .event::<Died>();
}
