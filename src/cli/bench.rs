//! `tickwright bench`

use std::path::PathBuf;

use anyhow::Result;
use tickwright_data::Map;

use super::Output;
use crate::{
    App,
    bench::{Bench, MEASURED_TICKS, Report, Scenario},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What the players do
    scenario: Scenario,
    /// How many players
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = super::player_count())]
    players: usize,
    /// Play on this map instead of an open square
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Spread this many buffs that are not due over the players, up to 20 each
    #[arg(long, value_name = "N", default_value_t = 0)]
    buffs: usize,
    /// Decides where players start and how they walk
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub(super) fn run(
    app: App,
    Arguments { scenario, players, map, buffs, seed }: Arguments,
    output: Output,
) -> Result<()> {
    if cfg!(debug_assertions) {
        tracing::warn!("this is a debug build; time a release build instead");
    }
    let map = map.map(|file| Map::load(&file)).transpose()?;
    let progress = output.progress("ticks", MEASURED_TICKS);
    progress.tick();
    let report = Bench::new(app, scenario, (players, buffs), map, seed)?.run(|| progress.inc(1))?;
    drop(progress);
    output.print(&report, || describe(&report))
}

fn describe(report: &Report) -> Vec<String> {
    let mut lines = vec![
        format!("players   {}, each with {:.0} in view", report.players, report.visible_mean),
        format!("CPU       {:.3} ms a tick, {:.3} ms p99", report.cpu_ms_per_tick, report.cpu_ms_p99),
        format!("sent      {:.0} bytes a client a tick", report.bytes_per_client_tick),
        format!(
            "casts     {:.2} a player a second, and {:.3} deaths",
            report.casts_per_player_s, report.deaths_per_player_s
        ),
        format!("memory    {:.0} MB", report.rss_mb),
        format!("\n{:28} {:>9}", "system", "median ms"),
    ];
    lines.extend(report.systems.iter().map(|(name, ms)| format!("{name:28} {ms:9.3}")));
    lines
}
