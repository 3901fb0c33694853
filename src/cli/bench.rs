//! `tickwright bench`

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tickwright_data::Map;
use tickwright_server::GameCode;
use tickwright_tools::bench::{Bench, MEASURED_TICKS, Plan, Report, Scenario};

use super::{Output, between};

/// --threshold ignores growth below this share of the tick, since so little is mostly noise.
const GROWTH_SHARE_MIN: f64 = 0.02;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    plan: Plan,
    /// Play on this map instead of the scenario's own
    #[arg(long = "map", value_name = "FILE")]
    map_file: Option<PathBuf>,
    /// Show the change from an earlier run, saved from --json
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// Fail if the tick, or a system that matters to it, has grown by more than this
    #[arg(long, value_name = "PERCENT", requires = "compare", value_parser = between(0.0, 1e6))]
    threshold: Option<f64>,
}

/// What is read of an earlier run's report.
#[derive(Deserialize)]
struct Baseline {
    scenario: Option<Scenario>,
    players: Option<usize>,
    variation: Option<String>,
    cpu_ms_per_tick: f64,
    systems: BTreeMap<String, f64>,
}

pub(super) fn run(code: &GameCode, arguments: Arguments, output: Output) -> Result<()> {
    let Arguments { mut plan, map_file, compare, threshold } = arguments;
    if cfg!(debug_assertions) {
        tracing::warn!("this is a debug build; time a release build instead");
    }
    plan.map = map_file.map(|file| Map::load(&file)).transpose()?;
    let baseline = compare.map(|file| Baseline::read(&file, &plan)).transpose()?;
    let progress = output.progress("ticks", MEASURED_TICKS);
    progress.tick();
    let report = Bench::new(code, plan)?.run(|| progress.inc(1))?;
    drop(progress);

    let changes = baseline.iter().flat_map(|baseline| baseline.changes(&report));
    let mut result = serde_json::to_value(&report)?;
    changes.clone().for_each(|(name, old_ms, ms)| result["change_percent"][name] = growth_percent(old_ms, ms).into());
    output.print(&result, || describe(&report, baseline.as_ref()))?;

    let Some((threshold, baseline)) = threshold.zip(baseline.as_ref()) else { return Ok(()) };
    let is_over = |&(_, old_ms, ms): &(_, f64, f64)| {
        ms > old_ms * (1.0 + threshold / 100.0) && ms - old_ms > GROWTH_SHARE_MIN * baseline.cpu_ms_per_tick
    };
    let grown: Vec<_> =
        changes.filter(is_over).map(|(name, old, new)| format!("{name} ({old:.3} to {new:.3} ms)")).collect();
    ensure!(grown.is_empty(), "grown by more than {threshold}%: {}", grown.join(", "));
    Ok(())
}

impl Baseline {
    fn read(file: &Path, plan @ &Plan { scenario, players, .. }: &Plan) -> Result<Self> {
        let text = std::fs::read(file).with_context(|| format!("{}: cannot be read", file.display()))?;
        let baseline: Self = serde_json::from_slice(&text)
            .with_context(|| format!("{}: is not what `bench --json` prints, in UTF-8", file.display()))?;
        let is_alike =
            baseline.scenario.is_none_or(|it| it == scenario) && baseline.players.is_none_or(|it| it == players);
        ensure!(is_alike, "{}: is not of {scenario:?} with {players} players, as this run is", file.display());
        if let Some(earlier) = baseline.variation.as_ref().filter(|&earlier| *earlier != plan.variation()) {
            bail!("{}: was run with {earlier}, and this run has {}", file.display(), plan.variation());
        }
        Ok(baseline)
    }

    /// The whole tick and then each system, before and now.
    fn changes<'a>(&'a self, report: &'a Report) -> impl Iterator<Item = (&'a str, f64, f64)> + Clone {
        let systems =
            report.systems.iter().map(|(name, ms)| (&**name, self.systems.get(name).map_or(0.0, |ms| *ms), *ms));
        [("whole tick", self.cpu_ms_per_tick, report.cpu_ms_per_tick)].into_iter().chain(systems)
    }
}

fn growth_percent(old_ms: f64, ms: f64) -> Option<f64> {
    (old_ms > 0.0).then(|| (1000.0 * (ms / old_ms - 1.0)).round() / 10.0)
}

fn describe(report: &Report, baseline: Option<&Baseline>) -> Vec<String> {
    let closed = report.rss_closed_mb.map(|mb| format!(", and {mb:.0} MB once all have closed")).unwrap_or_default();
    let mut lines = vec![
        format!("players   {}, each with {:.0} in view", report.players, report.visible_mean),
        format!("CPU       {:.3} ms a tick, {:.3} ms p99", report.cpu_ms_per_tick, report.cpu_ms_p99),
        format!(
            "tick      {:.3} ms, {:.3} ms p99, {:.3} ms at most",
            report.tick_ms.p50, report.tick_ms.p99, report.tick_ms.max
        ),
        format!("sent      {:.0} bytes a client a tick", report.bytes_per_client_tick),
        format!(
            "updates   {:.1}% of ticks for those within 5 m, and {:.1} a second at least",
            100.0 * report.near_current_share,
            report.updates_per_s_min
        ),
        format!(
            "casts     {:.2} a player a second, and {:.3} deaths",
            report.casts_per_player_s, report.deaths_per_player_s
        ),
        format!("memory    {:.0} MB{closed}\n", report.rss_mb),
    ];
    let head = format!("{:28} {:>9}", "system", "median ms");
    match baseline {
        None => lines
            .extend([head].into_iter().chain(report.systems.iter().map(|(name, ms)| format!("{name:28} {ms:9.3}")))),
        Some(baseline) => {
            lines.push(format!("{head} {:>9} {:>9}", "before", "change"));
            lines.extend(baseline.changes(report).map(|(name, old_ms, ms)| {
                let change = growth_percent(old_ms, ms).map(|percent| format!("{percent:+.1}%")).unwrap_or_default();
                format!("{name:28} {ms:9.3} {old_ms:9.3} {change:>9}")
            }));
        }
    }
    lines
}
