//! Running `tickwright bench`, and comparing runs on a noisy machine.

use std::{path::Path, process::Command};

use anyhow::Result;
use serde::Deserialize;

use crate::{Rig, json_of};

/// Each run is followed by what it is compared with, and the round with the middle ratio counts.
const ROUNDS: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Run {
    pub cpu_ms_per_tick: f64,
    pub cpu_ms_p99: f64,
    pub tick_ms: Times,
    pub bytes_per_client_tick: f64,
    pub visible_mean: f64,
    pub near_current_share: f64,
    pub updates_per_s_min: f64,
    pub rss_mb: f64,
    pub rss_closed_mb: Option<f64>,
}

#[derive(Default, Deserialize)]
pub struct Times {
    pub p50: f64,
    pub mean: f64,
    pub max: f64,
}

impl Rig {
    pub fn bench(&self, scenario: &str, players: usize, threads: usize, map: Option<&Path>) -> Result<Run> {
        let mut command = Command::new(&self.tickwright);
        command.arg("bench").args(scenario.split(' ')).args(["--json", "--players", &players.to_string()]);
        command.args(map.iter().flat_map(|map| ["--map".as_ref(), map.as_os_str()]));
        json_of(command.env("RAYON_NUM_THREADS", threads.to_string()))
    }
}

/// `round` gives a run, and the milliseconds to divide it by.
pub fn middle_round(round: impl Fn() -> Result<(Run, f64)>) -> Result<(Run, f64)> {
    let mut rounds = (0..ROUNDS).map(|_| round()).collect::<Result<Vec<_>>>()?;
    rounds.sort_by(|(a, a_ms), (b, b_ms)| (a.cpu_ms_per_tick / a_ms).total_cmp(&(b.cpu_ms_per_tick / b_ms)));
    Ok(rounds.swap_remove(ROUNDS / 2))
}
