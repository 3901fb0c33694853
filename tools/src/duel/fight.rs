//! One fight.

use anyhow::{Context, Result};
use bevy_ecs::prelude::World;
use glam::{DVec2, IVec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;
use tickwright_data::SkillId;
use tickwright_sim::{
    Arrived, CastEvent, CastPhase, Command, EventBuffer, Health, Hit, MaxHealth, NewUnit, Roster, Space, Summoner,
    UnitId, Untimed,
};

use super::{
    Arena,
    arena::{SIDE_M, WATCHER},
};

/// A team has lost once all of its units have been dead this long, so that one that revives itself fights on.
const DEFEAT_MS: u32 = 200;
/// The distance between the teams varies by up to this share, either way.
const DISTANCE_SPREAD: f64 = 0.25;
/// Each unit starts up to this far from its team's place, on each axis.
const SCATTER_CM: f64 = 150.0;

pub(super) struct Fight {
    /// The index of the team that won.
    pub winner: Option<usize>,
    pub length_ms: u64,
    /// For each team, the share of its full health that it ended with.
    pub health_left: [f64; 2],
    /// For each team, by skill. What a birth buff or a unit's trigger does has no skill.
    pub tallies: [FxHashMap<Option<SkillId>, Tally>; 2],
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub casts: u64,
    pub damage: u64,
    pub healing: u64,
}

pub(super) fn play(arena: &Arena, number: u32) -> Result<Fight> {
    let seed = arena.plan.seed.wrapping_add(number.into());
    let mut space = Space::new(&arena.rules, arena.stage.clone(), seed, 0);
    let teams = spawn_teams(&mut space, arena, seed)?;
    let mut recorder = Recorder::new(&teams);
    let clock = space.clock();
    let mut wiped_at = None;
    let is_standing = |space: &Space, team: usize| health_of(space, &teams[team]).0 > 0;
    loop {
        space.tick(&mut Untimed, |world, _| recorder.record(world));
        let tick = space.clock().tick;
        let standing = [0, 1].map(|team| is_standing(&space, team));
        wiped_at = wiped_at.or(Some(tick)).filter(|_| standing != [true; 2]);
        let is_decided = wiped_at.is_some_and(|at| tick >= at + clock.ticks_in(DEFEAT_MS));
        if is_decided || wiped_at.is_none() && clock.ms_in(tick) as f64 >= arena.plan.limit_s * 1000.0 {
            let share_left = |(left, full): (u64, u64)| left as f64 / full.max(1) as f64;
            return Ok(Fight {
                winner: (0..2).find(|&team| standing[team] && !standing[1 - team]),
                length_ms: clock.ms_in(wiped_at.unwrap_or(tick)),
                health_left: [0, 1].map(|team| share_left(health_of(&space, &teams[team]))),
                tallies: recorder.tallies,
            });
        }
    }
}

/// Units act in order of id, so the teams take turns to be spawned first.
fn spawn_teams(space: &mut Space, arena: &Arena, seed: u64) -> Result<[Vec<UnitId>; 2]> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let centre_cm = IVec2::splat(SIDE_M.cast_signed() * 50);
    let watcher = space.apply(&Command::Spawn(Box::new(NewUnit::at(WATCHER, centre_cm))))?;
    space.apply(&Command::Possess(watcher))?;

    let half_cm = 50.0 * arena.plan.distance_m * (1.0 + random.random_range(-DISTANCE_SPREAD..=DISTANCE_SPREAD));
    let mut teams = [Vec::new(), Vec::new()];
    let first = usize::from(seed.is_multiple_of(2));
    for (team, side_cm) in [(first, -half_cm), (1 - first, half_cm)] {
        for unit in &arena.teams[team] {
            let scatter_cm = DVec2::from([(); 2].map(|()| random.random_range(-SCATTER_CM..=SCATTER_CM)));
            let near_cm = Some(centre_cm + (DVec2::X * side_cm + scatter_cm).as_ivec2());
            let spawned = space.apply(&Command::Spawn(Box::new(NewUnit { near_cm, ..unit.clone() })));
            teams[team].push(spawned.with_context(|| format!("`{}` cannot be placed in the arena", unit.kind))?);
        }
    }
    Ok(teams)
}

/// The health that some units have, and their full health.
fn health_of(space: &Space, units: &[UnitId]) -> (u64, u64) {
    let both = |&unit: &UnitId| Some((space.get::<Health>(unit)?.0, space.get::<MaxHealth>(unit)?.0));
    units
        .iter()
        .filter_map(both)
        .fold((0, 0), |sums, (left, full)| (sums.0 + u64::from(left), sums.1 + u64::from(full)))
}

/// Adds up each team's casts and hits. A summon's count for its summoner's team.
struct Recorder {
    team_indexes: FxHashMap<UnitId, usize>,
    tallies: [FxHashMap<Option<SkillId>, Tally>; 2],
}

impl Recorder {
    fn new(teams: &[Vec<UnitId>; 2]) -> Self {
        let indexed = (0..2).flat_map(|index| teams[index].iter().map(move |&unit| (unit, index)));
        Self { team_indexes: indexed.collect(), tallies: Default::default() }
    }

    fn record(&mut self, world: &World) {
        if world.resource::<EventBuffer>().is_empty() {
            return;
        }
        for (.., Arrived(unit)) in world.resource::<EventBuffer>().of::<Arrived>() {
            let summoner = world.resource::<Roster>().entity(*unit).and_then(|entity| world.get::<Summoner>(entity));
            let team = summoner.and_then(|summoner| self.team_indexes.get(&summoner.0).copied());
            self.team_indexes.extend(team.map(|team| (*unit, team)));
        }
        let casts = world.resource::<EventBuffer>().of::<CastEvent>().map(|(.., cast)| cast);
        for cast in casts.filter(|cast| cast.phase == CastPhase::Release) {
            self.tally(cast.unit, Some(cast.skill)).into_iter().for_each(|tally| tally.casts += 1);
        }
        for (.., hit) in world.resource::<EventBuffer>().of::<Hit>() {
            if let Some(Tally { damage, healing, .. }) = self.tally(hit.from, hit.skill) {
                *(if hit.is_heal { healing } else { damage }) +=
                    u64::from(hit.amount) + u64::from(hit.absorbed.unwrap_or(0));
            }
        }
    }

    fn tally(&mut self, unit: UnitId, skill: Option<SkillId>) -> Option<&mut Tally> {
        Some(self.tallies[*self.team_indexes.get(&unit)?].entry(skill).or_default())
    }
}
