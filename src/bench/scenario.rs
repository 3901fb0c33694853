//! The games that benchmarks play.

use std::sync::Arc;

use anyhow::{Context, Result};
use bevy_ecs::prelude::{If, Query, Res, ResMut, Resource};
use rand::RngExt;
use tickwright_data::{BuffRow, Controls, Game, Map, Table, Tables, UnitRow};
use tickwright_net::Ticket;
use tickwright_sim::{
    BUFFS_PER_UNIT_MAX, CastEvent, CastPhase, Died, Editions, Happenings, Health, Phase, Random, Roster, Space,
    give_buff,
};

use super::TICK_HZ;
use crate::App;

const SPEED_CM_PER_S: u16 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scenario {
    /// Walk, at 92 m² a player, which puts about 100 in view
    Field,
    /// The same at 2 m² a player
    Crowd,
    /// As field, in two teams, casting the built-in game's skills about once in two seconds
    Battle,
}

/// Shows that a battle is really fought. A hidden unit's events may count more than once, or not at all.
#[derive(Resource, Clone, Copy, Default)]
pub(super) struct Tally {
    pub casts: usize,
    pub deaths: usize,
}

impl Scenario {
    pub(super) fn game(self, players: usize, map: Option<Map>) -> Game {
        let side_m = (players as f64 * if self == Self::Crowd { 2.0 } else { 92.0 }).sqrt().ceil() as u32;
        let mut game = if self == Self::Battle { Game::built_in() } else { walkers() };
        // A unit's id is its place in order of name, so it is the same in the new table.
        let slowed =
            |(_, row): (_, &UnitRow)| UnitRow { speed_cm_per_s: row.speed_cm_per_s.min(SPEED_CM_PER_S), ..row.clone() };
        Arc::make_mut(&mut game.tables).units = Table::new(game.tables.units.iter().map(slowed).collect());
        game.settings.tick_hz = TICK_HZ;
        game.with_map("bench", map.unwrap_or_else(|| Map::open(side_m, side_m)))
    }

    pub(super) fn rules(self, app: App) -> App {
        let app = app.system(Phase::Act, change_health);
        if self == Self::Battle { app.system(Phase::Interest, tally_battle) } else { app }
    }

    pub(super) fn ticket(self, index: usize, game: &Game) -> Ticket {
        let classes: Vec<_> = game.tables.units.iter().filter(|(_, row)| !row.skills.is_empty()).collect();
        let unit = classes.get(index % classes.len().max(1)).map(|(_, row)| row.id.clone());
        let team = (self == Self::Battle).then(|| ["red", "blue"][index % 2].into());
        Ticket { unit, team, ..Ticket::named(format!("bot-{index}")) }
    }

    /// A battle needs long enough for the first to die.
    pub(super) fn warm_up_ticks(self) -> u32 {
        TICK_HZ * if self == Self::Battle { 30 } else { 3 }
    }
}

fn walkers() -> Game {
    let idle_buff = |number: usize| {
        let (shield, grace_ms, adds, times, swaps, every_ms, client) = Default::default();
        let (on_tick, on_end, on_cast, on_hit, on_hurt) = Default::default();
        BuffRow {
            id: format!("idle_{number}"),
            duration_ms: Some(3_600_000),
            controls: Controls::NONE,
            speed_permille: 1000,
            stacks: 1,
            shield,
            grace_ms,
            adds,
            times,
            swaps,
            every_ms,
            on_tick,
            on_end,
            on_cast,
            on_hit,
            on_hurt,
            client,
        }
    };
    let game = Game::new(vec![UnitRow::new("walker")]);
    let buffs = Table::new((0..BUFFS_PER_UNIT_MAX).map(idle_buff).collect());
    Game { tables: Arc::new(Tables { buffs, ..Tables::clone(&game.tables) }), ..game }
}

/// Deals out buffs that last an hour.
pub(super) fn give_idle_buffs(space: &mut Space, count: usize) -> Result<()> {
    let tables = space.world().resource::<Editions>().tables().clone();
    let units: Vec<_> = space.world().resource::<Roster>().iter().map(|(unit, _)| unit).collect();
    for dealt in 0..count {
        let buff =
            tables.buffs.find(&format!("idle_{}", dealt / units.len())).context("--buffs is not for a battle")?;
        give_buff(space.world_mut(), units[dealt % units.len()], buff);
    }
    Ok(())
}

/// Changes the health of 2% of units.
fn change_health(mut random: ResMut<Random>, mut units: Query<&mut Health>) {
    let chosen = units.iter_mut().filter(|health| random.0.random_range(0..50u32) == 0 && health.0 > 1);
    chosen.for_each(|mut health| health.0 ^= 1);
}

fn tally_battle(mut tally: If<ResMut<Tally>>, casts: Res<Happenings<CastEvent>>, deaths: Res<Happenings<Died>>) {
    tally.casts += casts.iter().filter(|(.., cast)| cast.phase == CastPhase::Release).count();
    tally.deaths += deaths.iter().count();
}
