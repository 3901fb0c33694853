//! The games that benchmarks play.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bevy_ecs::prelude::{Query, Res, ResMut, Resource, With};
use glam::{IVec2, ivec2};
use rand::RngExt;
use tickwright_data::{AiRow, Bounds, BuffRow, Camp, Game, Map, Relations, Shape, Start, Table, Tables, UnitRow};
use tickwright_net::Ticket;
use tickwright_server::{App, GameCode};
use tickwright_sim::{
    BUFFS_PER_UNIT_MAX, Command, Died, EventBuffer, Health, InputQueue, Phase, Random, Roster, Space,
};

use super::{Plan, TICK_HZ};

const SPEED_CM_PER_S: u16 = 500;
const SLEEPER_M2: usize = 4;
/// Wider than anyone sees.
const UNSEEN_GAP_M: u32 = 100;
const CHASERS: u32 = 500;
pub(super) const CHASE_SIDE_M: i32 = 60;
const PLAYERS_PER_INSTANCE: usize = 5;
/// A fixed list, so that a new class in the built-in game does not change what is measured.
const CLASSES: [&str; 3] = ["healer", "mage", "warrior"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scenario {
    /// Walk, at 92 m² a player, which puts about 100 in view
    Field,
    /// The same at 2 m² a player
    Crowd,
    /// As field, in two teams, casting the built-in game's skills about once in two seconds
    Battle,
    /// As field, with a wolf for each player, and nine more on land that nobody sees
    Wilds,
    /// 500 wolves hunt the players through a maze of rooms, and the players jump elsewhere every few seconds
    Chase,
    /// Parties of five walk and cast, each in its own copy of the built-in dungeon
    Instances,
    /// Each player opens a copy of the built-in dungeon, and leaves. What is measured is the empty spaces
    Empty,
}

/// Shows that a battle is really fought. A hidden unit's death may count more than once, or not at all.
#[derive(Resource, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Deaths(pub usize);

impl Scenario {
    pub(super) fn game(self, Plan { players, map, sleepers, .. }: &Plan) -> Result<Game> {
        let side_m = (*players as f64 * if self == Self::Crowd { 2.0 } else { 92.0 }).sqrt().ceil() as u32;
        let mut game = if matches!(self, Self::Field | Self::Crowd) { walkers() } else { Game::built_in() };
        ensure!(map.is_none() || !matches!(self, Self::Wilds | Self::Chase), "--map: this scenario makes its own");
        ensure!(sleepers.is_none() || self == Self::Wilds, "--sleepers: only wilds has them");
        let map = map.clone().unwrap_or_else(|| match self {
            Self::Field | Self::Crowd | Self::Battle => Map::open(side_m, side_m),
            Self::Wilds => wilds(side_m, *players, sleepers.unwrap_or(9 * players)),
            Self::Chase => maze(),
            Self::Instances | Self::Empty => Map::clone(&game.space("dungeon").expect("the built-in game has one").map),
        });

        // An id is a row's place in order of name, so it is the same in a new table.
        let tables = Arc::make_mut(&mut game.tables);
        let tuned = |(_, row): (_, &UnitRow)| UnitRow {
            speed_cm_per_s: row.speed_cm_per_s.min(SPEED_CM_PER_S),
            health: if self == Self::Chase { 1 << 30 } else { row.health },
            ..row.clone()
        };
        tables.units = Table::new(tables.units.iter().map(tuned).collect());
        tables.relations = Relations::default();
        if self == Self::Chase {
            let dogged =
                |(_, row): (_, &AiRow)| AiRow { aggro_cm: 10_000, assist_cm: 10_000, leash_cm: 20_000, ..row.clone() };
            tables.ais = Table::new(tables.ais.iter().map(dogged).collect());
        }
        game.settings.tick_hz = TICK_HZ;
        Ok(game.with_map("bench", map))
    }

    pub(super) fn rules(self, code: &GameCode) -> App<()> {
        let app = App::<()>::from(code.clone()).resource::<Deaths>();
        if self == Self::Empty {
            app
        } else {
            app.system(Phase::Act, change_health).system(Phase::Interest, count_deaths)
        }
    }

    pub(super) fn has_casting(self) -> bool {
        matches!(self, Self::Battle | Self::Instances)
    }

    pub(super) fn ticket(self, index: usize, game: &Game) -> Ticket {
        let unit =
            Some(CLASSES[index % CLASSES.len()].to_owned()).filter(|class| game.tables.units.find(class).is_some());
        let instance = match self {
            Self::Instances => Some((index / PLAYERS_PER_INSTANCE).to_string()),
            Self::Empty => Some(index.to_string()),
            _ => None,
        };
        let team = (self == Self::Battle).then(|| ["red", "blue"][index % 2].into()).or(instance.clone());
        Ticket { unit, team, instance, ..Ticket::named(format!("bot-{index}")) }
    }

    /// A fight needs long enough for the first to die.
    pub(super) fn warm_up_ticks(self) -> u32 {
        TICK_HZ * if matches!(self, Self::Battle | Self::Wilds | Self::Instances) { 30 } else { 3 }
    }
}

fn wolves(min_m: IVec2, max_m: IVec2, count: u32) -> Camp {
    let (bounds, team) = (Bounds { min_cm: min_m * 100, max_cm: max_m * 100 }, Camp::DEFAULT_TEAM.into());
    Camp { name: None, bounds, unit: "wolf".into(), count, team, patrol_cm: Vec::new(), is_patrol_a_loop: false }
}

/// The players' square is fenced off in one corner.
fn wilds(side_m: u32, players: usize, sleepers: usize) -> Map {
    let land_m = ((sleepers * SLEEPER_M2) as f64).sqrt().ceil() as u32;
    let mut map = Map::open(side_m + UNSEEN_GAP_M + land_m, side_m.max(land_m));
    let [side_m, land_m, land_begins_m] = [side_m, land_m, side_m + UNSEEN_GAP_M].map(u32::cast_signed);
    let fence_cm = [ivec2(side_m, 0), ivec2(side_m, side_m), ivec2(0, side_m)].map(|corner_m| corner_m * 100);
    map.add_shape(Shape { points_cm: fence_cm.into(), closed: false });
    map.camps.push(wolves(IVec2::ONE, IVec2::splat(side_m - 1), players as u32));
    map.starts.push(Start { bounds: map.camps[0].bounds, team: None });
    map.camps.push(wolves(ivec2(land_begins_m, 0), ivec2(land_begins_m + land_m, land_m), sleepers as u32));
    map
}

/// Rooms of 10 m, with a door 3 m wide in each wall, no two of them in line.
fn maze() -> Map {
    let is_wall = |along: i32, across: i32| across % 10 == 0 && across > 0 && (along + across / 10 * 3) % 10 >= 3;
    let row = |y| (0..CHASE_SIDE_M).map(|x| if is_wall(x, y) || is_wall(y, x) { '#' } else { '.' }).collect::<String>();
    let mut map = Map::from_rows(&(0..CHASE_SIDE_M).map(row).collect::<Vec<_>>());
    map.camps.push(wolves(IVec2::ZERO, IVec2::splat(CHASE_SIDE_M), CHASERS));
    map
}

fn walkers() -> Game {
    let idle_buff = |number| BuffRow { duration_ms: Some(3_600_000), ..BuffRow::new(&format!("idle_{number}")) };
    let game = Game::new(vec![UnitRow::new("walker")]);
    let buffs = Table::new((0..BUFFS_PER_UNIT_MAX).map(idle_buff).collect());
    Game { tables: Arc::new(Tables { buffs, ..Tables::clone(&game.tables) }), ..game }
}

/// Deals out buffs that last an hour.
pub(super) fn give_idle_buffs(space: &mut Space, count: usize) -> Result<()> {
    let units: Vec<_> = space.world().resource::<Roster>().iter().map(|(unit, _)| unit).collect();
    for dealt in 0..count {
        let give = Command::Buff(units[dealt % units.len()], format!("idle_{}", dealt / units.len()));
        space.apply(&give).context("--buffs is for field and crowd")?;
    }
    Ok(())
}

/// Changes the health of 2% of players.
fn change_health(mut random: ResMut<Random>, mut players: Query<&mut Health, With<InputQueue>>) {
    let chosen = players.iter_mut().filter(|health| random.0.random_range(0..50u32) == 0 && health.0 > 1);
    chosen.for_each(|mut health| health.0 ^= 1);
}

fn count_deaths(mut count: ResMut<Deaths>, events: Res<EventBuffer>) {
    count.0 += events.of::<Died>().count();
}
