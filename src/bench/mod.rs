//! Whole ticks without sockets: everything from an opened packet to an unsealed one, timed by system.

mod player;
mod scenario;
mod tactics;
mod witness;

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use serde::Serialize;
use tickwright_data::Map;
use tickwright_net::{Inbox, Outbox};
use tickwright_sim::BUFFS_PER_UNIT_MAX;

use crate::{
    App, Server,
    profile::{Spread, system_names},
};
pub(crate) use scenario::Scenario;
use {player::Player, scenario::Tally, witness::Witness};

const TICK_HZ: u32 = 30;
pub(crate) const MEASURED_TICKS: usize = 300;
const WITNESSES: usize = 16;

#[derive(Serialize)]
pub(crate) struct Report {
    pub scenario: Scenario,
    pub players: usize,
    pub cpu_ms_per_tick: f64,
    pub cpu_ms_p99: f64,
    pub bytes_per_client_tick: f64,
    pub visible_mean: f64,
    pub casts_per_player_s: f64,
    pub deaths_per_player_s: f64,
    pub rss_mb: f64,
    /// Each one's median, in the order in which they run.
    #[serde(serialize_with = "as_map")]
    pub systems: Vec<(String, f64)>,
}

fn as_map<S: serde::Serializer>(pairs: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().cloned())
}

/// A server with its players in, and settled.
pub(crate) struct Bench {
    scenario: Scenario,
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
    pub fn new(
        app: App,
        scenario: Scenario,
        (count, buff_count): (usize, usize),
        map: Option<Map>,
        seed: u64,
    ) -> Result<Self> {
        ensure!(buff_count <= count * BUFFS_PER_UNIT_MAX, "--buffs: a player holds at most {BUFFS_PER_UNIT_MAX}");
        let game = Arc::new(scenario.game(count, map));
        let app = scenario.rules(app);
        let server = Server::new(&app, game.clone(), seed, 0);

        let (mut random, mut inbox) = (Pcg64Mcg::seed_from_u64(seed), Inbox::default());
        let players = (0..count)
            .map(|index| Player::connect(index, scenario.ticket(index, &game), &mut random, &mut inbox))
            .collect();
        let mut arrival_order: Vec<usize> = (0..count).collect();
        arrival_order.shuffle(&mut random);
        let witness = |&index| Witness::new(index, server.content());
        let witnesses = arrival_order.iter().take(WITNESSES).map(witness).collect();
        let (outbox, system_names) = (Outbox::default(), system_names(&app.rules));
        let mut bench =
            Self { scenario, server, players, arrival_order, witnesses, inbox, outbox, random, system_names };

        while bench.server.player_count() < count {
            bench.tick()?;
        }
        scenario::give_idle_buffs(bench.server.space_mut(0), buff_count)?;
        (0..scenario.warm_up_ticks()).try_for_each(|_| bench.tick().map(drop))?;
        Ok(bench)
    }

    /// Measures, calling `progress` after each tick.
    pub fn run(mut self, progress: impl Fn()) -> Result<Report> {
        let (mut cpu_ms, mut systems_ms, mut sent_bytes, mut visible) = (Vec::new(), Vec::new(), 0, 0);
        self.server.space_mut(0).world_mut().insert_resource(Tally::default());
        for _ in 0..MEASURED_TICKS {
            cpu_ms.push(self.tick()?.as_secs_f32() * 1e3);
            systems_ms.push(self.server.last_record.systems_ms(None));
            sent_bytes += self.outbox.size().1;
            visible += witness::check_all(&self.witnesses, &mut self.server)?;
            progress();
        }
        let (cpu_ms, players) = (Spread::of(cpu_ms), self.players.len());
        let Tally { casts, deaths } = *self.server.space_mut(0).world().resource();
        let player_seconds = (players * MEASURED_TICKS) as f64 / f64::from(TICK_HZ);
        let median_ms = |index: usize| Spread::of(systems_ms.iter().map(|tick_ms| tick_ms[index])).p50;
        Ok(Report {
            scenario: self.scenario,
            players,
            cpu_ms_per_tick: cpu_ms.p50,
            cpu_ms_p99: cpu_ms.p99,
            bytes_per_client_tick: sent_bytes as f64 / (players * MEASURED_TICKS) as f64,
            visible_mean: visible as f64 / (players * MEASURED_TICKS) as f64,
            casts_per_player_s: casts as f64 / player_seconds,
            deaths_per_player_s: deaths as f64 / player_seconds,
            rss_mb: memory_stats::memory_stats().map_or(0.0, |memory| memory.physical_mem as f64 / 1e6),
            systems: self.system_names.into_iter().zip((0..).map(median_ms)).collect(),
        })
    }

    /// Runs one tick with its players, and returns the server's CPU time.
    fn tick(&mut self) -> Result<Duration> {
        let tick = self.server.last_tick() + 1;
        self.inbox.closed_at = Duration::from_secs(tick) / TICK_HZ;
        for &index in &self.arrival_order {
            let (player, space) = (&mut self.players[index], self.server.space_mut(0));
            if self.scenario == Scenario::Battle {
                player.consider_casting(space, &mut self.random);
            }
            player.send(tick, &mut self.random, &mut self.inbox);
        }
        self.outbox.clear();

        let started = ProcessTime::now();
        self.server.tick(&mut self.inbox, &mut self.outbox);
        let cpu_time = started.elapsed();

        ensure!(self.server.malformed_packets() == 0, "the server could not read a packet");
        for (client, payload) in self.outbox.iter() {
            if let Some((header, mut reader)) = self.players[client.index()].receive(tick, payload)?
                && let Some(witness) = self.witnesses.iter_mut().find(|witness| witness.player == client.index())
            {
                witness.see(&header, &mut reader)?;
            }
        }
        Ok(cpu_time)
    }
}
