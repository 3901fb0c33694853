//! `tickwright replay`

use std::{fs::File, io::BufReader, path::PathBuf, time::Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, json};
use tickwright_host::{Trace, current_header};
use tickwright_server::{GameCode, Replay, journal::PageReader, profile::TickRecord};
use tickwright_tools::{Spread, rounded};

use super::{Output, profile::cost_table};

const SLOWEST_LISTED: usize = 5;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What `serve --record` wrote
    file: PathBuf,
    /// Time only the ticks from this one
    #[arg(long, value_name = "TICK", default_value_t = 0)]
    from: u64,
    /// Stop after this tick
    #[arg(long, value_name = "TICK")]
    to: Option<u64>,
    /// Write the timed ticks to a file for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

pub(super) fn run(code: &GameCode, Arguments { file, from, to, trace }: Arguments, output: Output) -> Result<()> {
    let shown = file.display();
    let started = Instant::now();
    let source = File::open(&file).with_context(|| format!("{shown}: cannot be read"))?;
    let progress = output.progress("kB", (source.metadata()?.len() / 1000) as usize);
    let (mut pages, header) = PageReader::open(BufReader::new(source)).with_context(|| shown.to_string())?;
    if header.with_context(|| format!("{shown}: is empty or damaged"))?.build != current_header(String::new())?.build {
        tracing::warn!("another build made this recording, so it may not be readable, or may play out differently");
    }

    let mut replay = Replay::new(code);
    let names = code.system_names().all();
    let (spans, tracer) = Trace::begin();
    let mut tick_count = 0;
    let mut ticks_ms = Vec::new();
    let mut systems_ms = Vec::new();
    let mut slowest = Vec::<TickRecord>::new();
    let mut last_tick = 0;
    while replay.first_difference.is_none()
        && to.is_none_or(|to| last_tick < to)
        && let Some(page) = pages.next_page().with_context(|| shown.to_string())?
    {
        if trace.is_some() && last_tick + 1 >= from {
            replay.tracer = tracer.clone();
        }
        let Some(record) = replay.apply(page).with_context(|| format!("{shown}: after tick {last_tick}"))? else {
            continue;
        };
        tick_count += 1;
        last_tick = record.tick;
        progress.set_position(pages.whole_bytes / 1000);
        if record.tick >= from {
            ticks_ms.push(record.ms);
            systems_ms.extend(record.systems_ms(None));
            record.rank_among(&mut slowest, SLOWEST_LISTED);
        }
    }
    drop(progress);
    ensure!(
        !ticks_ms.is_empty() || pages.is_torn || replay.first_difference.is_some(),
        "{shown}: has no tick to time: --from is {from}, and the last tick that ran is {last_tick}"
    );
    if let Some(path) = trace {
        std::fs::write(&path, spans.into_json()).with_context(|| format!("{}: cannot be written", path.display()))?;
    }

    let spread = |index| Spread::of(systems_ms.iter().copied().skip(index).step_by(names.len()));
    let systems: Vec<_> =
        names.iter().enumerate().map(|(index, name)| (&**name, spread(index))).filter(|it| it.1.max > 0.0).collect();
    let tick_ms = Spread::of(ticks_ms);
    let first_difference = replay.first_difference;
    let tick_hz =
        replay.finish().with_context(|| format!("{shown}: is empty or damaged"))?.content().game.settings.tick_hz;
    let report = json!({
        "ticks": tick_count,
        "matches": first_difference.is_none() && !pages.is_torn,
        "first_difference": first_difference,
        "tick_ms": tick_ms,
        "systems": systems.iter().map(|(name, ms)| (name.to_string(), json!(ms))).collect::<Map<_, _>>(),
        "slowest": slowest.iter().map(|slow| json!({ "tick": slow.tick, "ms": rounded(slow.ms) })).collect::<Vec<_>>(),
    });
    output.print(&report, || {
        let speed = tick_count as f64 / f64::from(tick_hz) / started.elapsed().as_secs_f64();
        let verdict = match first_difference {
            Some(_) => "the last differs",
            None if pages.is_torn => "these match, but the rest is damaged",
            None => "all match",
        };
        let mut lines = vec![format!("{tick_count} ticks, at {speed:.0} times real time: {verdict}\n")];
        lines.extend(cost_table("system", systems, &[("whole tick", tick_ms)], tick_hz.into()));
        lines.push("\nThe slowest:".into());
        lines.extend(
            slowest
                .iter()
                .map(|slow| format!("  tick {}: {:.2} ms, most of all {}", slow.tick, slow.ms, slow.blame(&names))),
        );
        lines
    })?;
    ensure!(!pages.is_torn, "{shown}: is torn or damaged after tick {last_tick}, and the rest could not be run");
    first_difference.map_or(Ok(()), |tick| bail!("tick {tick} is the first that differs from the recording"))
}
