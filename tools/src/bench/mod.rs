//! Whole ticks without sockets: everything from an opened packet to an unsealed one, timed by system.

mod player;
mod scenario;
mod tactics;
mod witness;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use glam::IVec2;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use serde::Serialize;
use tickwright_data::Map;
use tickwright_net::{Arrival, Inbox, Outbox};
use tickwright_server::{Action, GameCode, Server, profile::ServerTask};
use tickwright_sim::{BUFFS_PER_UNIT_MAX, Command};
use tickwright_store::{Answer, Request};

use crate::spread::Spread;
use player::Player;
use scenario::{CHASE_SIDE_M, Deaths};
use witness::{Freshness, Witness};

pub use scenario::Scenario;

const TICK_HZ: u32 = 30;
pub const MEASURED_TICKS: usize = 300;
const WITNESSES: usize = 16;
const JUMP_INTERVAL_TICKS: u64 = 3 * TICK_HZ as u64;
/// Longer than an empty space stays open.
const CLOSING_TICKS: u32 = 120 * TICK_HZ;

/// What to run.
#[derive(clap::Args)]
pub struct Plan {
    /// What the players do
    pub scenario: Scenario,
    /// How many players
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = crate::player_count())]
    pub players: usize,
    #[arg(skip)]
    pub map: Option<Map>,
    /// Spread this many buffs that are not due over the players, up to 20 each
    #[arg(long, value_name = "N", default_value_t = 0)]
    buffs: usize,
    /// For wilds: how many monsters nobody sees [default: nine a player]
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::from(0..=500_000))]
    sleepers: Option<usize>,
    /// Also do the tick's share of journalling and of saving characters
    #[arg(long)]
    saving: bool,
    /// Decides where players start and how they walk
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Plan {
    /// What changes the work, besides the scenario and the players. Runs that differ in it cannot be compared.
    pub fn variation(&self) -> String {
        let map = self.map.as_ref().map(|map| format!("a map of {} wall faces", map.wall_segments().len()));
        let buffs = (self.buffs > 0).then(|| format!("--buffs {}", self.buffs));
        let sleepers = self.sleepers.map(|count| format!("--sleepers {count}"));
        let all: Vec<_> =
            [map, buffs, sleepers, self.saving.then(|| "--saving".into())].into_iter().flatten().collect();
        if all.is_empty() { "no options".into() } else { all.join(", ") }
    }
}

#[derive(Serialize)]
pub struct Report {
    pub scenario: Scenario,
    pub players: usize,
    pub variation: String,
    /// On all threads.
    pub cpu_ms_per_tick: f64,
    pub cpu_ms_p99: f64,
    /// By the clock on the wall, which is less when spaces tick in parallel.
    pub tick_ms: Spread,
    pub bytes_per_client_tick: f64,
    pub visible_mean: f64,
    /// How often a unit within 5 m was of the present tick, from 0 to 1.
    pub near_current_share: f64,
    /// How often the unit that was sent least often was sent.
    pub updates_per_s_min: f64,
    pub casts_per_player_s: f64,
    pub deaths_per_player_s: f64,
    pub rss_mb: f64,
    /// For instances: once everyone has left and they have closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rss_closed_mb: Option<f64>,
    /// Each one's median, in the order in which they run.
    #[serde(serialize_with = "as_map")]
    pub systems: Vec<(String, f64)>,
}

fn as_map<S: serde::Serializer>(pairs: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().cloned())
}

/// A server with its players in, and settled.
pub struct Bench {
    plan: Plan,
    server: Server,
    players: Vec<Player>,
    /// Packets arrive in no useful order.
    arrival_order: Vec<usize>,
    witnesses: Vec<Witness>,
    inbox: Inbox,
    outbox: Outbox,
    random: Pcg64Mcg,
    system_names: Vec<String>,
}

impl Bench {
    pub fn new(code: &GameCode, plan: Plan) -> Result<Self> {
        let Plan { scenario, players: count, buffs, seed, .. } = plan;
        ensure!(buffs <= count * BUFFS_PER_UNIT_MAX, "--buffs: a player holds at most {BUFFS_PER_UNIT_MAX}");
        let mut game = scenario.game(&plan)?;
        // A game's systems run here too, and may count on its tables.
        Arc::make_mut(&mut game.tables).own = code.game()?.tables.own.clone();
        let (game, code) = (Arc::new(game), scenario.rules(code));
        let mut server = Server::new(&code, game.clone(), seed, 0);
        if plan.saving {
            server.begin_persisting();
        }
        let (mut random, mut inbox) = (Pcg64Mcg::seed_from_u64(seed), Inbox::default());
        let connect = |index| Player::connect(index, scenario.ticket(index, &game), &mut random, &mut inbox);
        let players = (0..count).map(connect).collect();
        let mut arrival_order: Vec<usize> = (0..count).collect();
        arrival_order.shuffle(&mut random);
        let witnesses =
            arrival_order.iter().take(WITNESSES).map(|&index| Witness::new(index, server.content())).collect();
        let (outbox, system_names) = (Outbox::default(), code.system_names().all());
        let mut bench = Self { plan, server, players, arrival_order, witnesses, inbox, outbox, random, system_names };

        while bench.server.player_count() < count {
            bench.tick()?;
        }
        if scenario == Scenario::Empty {
            bench.disconnect_all();
        }
        scenario::give_idle_buffs(bench.server.space_mut(0), buffs)?;
        (0..scenario.warm_up_ticks()).try_for_each(|_| bench.tick().map(drop))?;
        Ok(bench)
    }

    /// Measures, calling `progress` after each tick.
    pub fn run(mut self, progress: impl Fn()) -> Result<Report> {
        let (mut times, mut systems_ms, deaths_before) = (Vec::new(), Vec::new(), self.death_count());
        let (mut sent_bytes, mut visible, mut casts, mut freshness) = (0, 0, 0, Freshness::default());
        for _ in 0..MEASURED_TICKS {
            times.push(self.tick()?.map(|time| time.as_secs_f32() * 1e3));
            systems_ms.push(self.server.last_record.systems_ms(None));
            sent_bytes += self.outbox.size().1;
            casts += self.server.last_record.counts.casts;
            visible += witness::check_all(&self.witnesses, &self.server, &mut freshness)?;
            progress();
        }
        let [cpu_ms, tick_ms] = [0, 1].map(|clock| Spread::of(times.iter().map(|times_ms| times_ms[clock])));
        let (Plan { scenario, players, .. }, client_ticks) = (&self.plan, (self.plan.players * MEASURED_TICKS) as f64);
        let median_ms = |index: usize| Spread::of(systems_ms.iter().map(|tick_ms| tick_ms[index])).p50;
        Ok(Report {
            scenario: *scenario,
            players: *players,
            variation: self.plan.variation(),
            cpu_ms_per_tick: cpu_ms.p50,
            cpu_ms_p99: cpu_ms.p99,
            tick_ms,
            bytes_per_client_tick: sent_bytes as f64 / client_ticks,
            visible_mean: visible as f64 / client_ticks,
            near_current_share: 1.0 - (freshness.near.1 - freshness.near.0) as f64 / freshness.near.1.max(1) as f64,
            updates_per_s_min: freshness.least_share(MEASURED_TICKS as u32 / 2) * f64::from(TICK_HZ),
            casts_per_player_s: f64::from(casts) * f64::from(TICK_HZ) / client_ticks,
            deaths_per_player_s: (self.death_count() - deaths_before) as f64 * f64::from(TICK_HZ) / client_ticks,
            rss_mb: rss_mb(),
            systems: self.system_names.iter().cloned().zip((0..).map(median_ms)).collect(),
            rss_closed_mb: (*scenario == Scenario::Instances).then(|| self.empty().map(|()| rss_mb())).transpose()?,
        })
    }

    fn death_count(&self) -> usize {
        self.server.spaces().map(|space| space.world().resource::<Deaths>().0).sum()
    }

    fn disconnect_all(&mut self) {
        self.players.drain(..).for_each(|player| self.inbox.push(player.client, Arrival::Disconnected));
        self.arrival_order.clear();
        self.witnesses.clear();
    }

    fn empty(&mut self) -> Result<()> {
        self.disconnect_all();
        (0..CLOSING_TICKS).try_for_each(|_| self.tick().map(drop))?;
        ensure!(self.server.spaces().count() <= 1, "the instances did not close");
        Ok(())
    }

    /// Runs one tick with its players, and returns the server's CPU time and the time on the wall.
    fn tick(&mut self) -> Result<[Duration; 2]> {
        let tick = self.server.last_tick() + 1;
        self.inbox.closed_at = Duration::from_secs(tick) / TICK_HZ;
        for &index in &self.arrival_order {
            let player = &mut self.players[index];
            if self.plan.scenario.has_casting() {
                player.consider_casting(&self.server, &mut self.random);
            }
            if self.plan.scenario == Scenario::Chase
                && tick.is_multiple_of(JUMP_INTERVAL_TICKS)
                && let Some((zone, (_, unit))) = self.server.zone_of(&player.name).zip(self.server.find(&player.name))
            {
                let to_cm = IVec2::from([(); 2].map(|()| self.random.random_range(0..CHASE_SIDE_M * 100)));
                self.server.apply(Action::Command(zone, Command::Teleport(unit, to_cm)))?;
            }
            player.send(tick, &mut self.random, &mut self.inbox);
        }
        self.outbox.clear();

        let started = (ProcessTime::now(), Instant::now());
        self.server.tick(&mut self.inbox, &mut self.outbox);
        let mut page = None;
        if self.plan.saving {
            self.server.between_ticks(ServerTask::Journal, |server| page = Some(server.take_page()));
        }
        let times = [started.0.elapsed(), started.1.elapsed()];

        for request in self.server.take_requests() {
            if let Request::Claim { name, new_identity: identity } = request {
                self.server.take_answer(Answer::Claimed { name, tenure: 1, document: None, identity });
            }
        }
        ensure!(self.server.malformed_packets() == 0, "the server could not read a packet");
        for (client, payload) in self.outbox.iter() {
            if let Some((header, mut reader)) = self.players[client.index()].receive(tick, payload)?
                && let Some(witness) = self.witnesses.iter_mut().find(|witness| witness.player == client.index())
            {
                witness.see(&header, &mut reader)?;
            }
        }
        Ok(times)
    }
}

fn rss_mb() -> f64 {
    memory_stats::memory_stats().map_or(0.0, |memory| memory.physical_mem as f64 / 1e6)
}
