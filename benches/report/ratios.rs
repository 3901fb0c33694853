//! What the things that real games do cost, each beside a simpler scenario.

use anyhow::Result;

use crate::{
    Rig,
    page::{Table, grouped, judged},
    runs::middle_round,
};

const PLAYERS: usize = 3000;
const PLAYERS_PER_INSTANCE: usize = 5;
const TICK_MS: f64 = 1000.0 / 30.0;

pub fn between_scenarios(rig: &Rig) -> Result<()> {
    let bench = |scenario: &str, players| rig.bench(&format!("{scenario} --seed 7"), players, 1, None);
    let mut table = Table::new("ratios", "what | players | target | measured");
    for (scenario, baseline, players, ratio_max) in [
        ("battle", "field", PLAYERS, 2.0),
        ("wilds", "field", PLAYERS, 3.0),
        ("field --buffs 100000", "field", 10_000, 1.05),
    ] {
        let (run, baseline_ms) =
            middle_round(|| Ok((bench(scenario, players)?, bench(baseline, players)?.cpu_ms_per_tick)))?;
        table.row(&ratio_row((scenario, run.cpu_ms_per_tick), (baseline, baseline_ms), players, ratio_max));
    }

    // One round, since it takes minutes.
    let (instances, battle) = (bench("instances", PLAYERS)?, bench("battle", PLAYERS)?);
    table.row(&ratio_row(("instances", instances.cpu_ms_per_tick), ("battle", battle.cpu_ms_per_tick), PLAYERS, 2.0));
    let kb = 1e3 * (instances.rss_mb - battle.rss_mb) / (PLAYERS / PLAYERS_PER_INSTANCE) as f64;
    let memory = judged(format!("{kb:.0} KB"), kb <= 200.0);
    table.row(&format!("memory of an instance, beyond that of `battle` | {} | 200 KB | {memory}", grouped(PLAYERS)));

    let percent = 100.0 * bench("empty", 2000)?.tick_ms.mean / TICK_MS;
    table
        .row(&format!("2,000 `empty` spaces | 0 | 2% of a core | {}", judged(format!("{percent:.1}%"), percent < 2.0)));

    let longest_ms = bench("wilds --sleepers 96000 --saving", 2000)?.tick_ms.max;
    let longest = judged(format!("{longest_ms:.0} ms"), longest_ms < TICK_MS);
    table.row(&format!("the longest tick of a checkpoint of 100,000 units, in `wilds` | 2,000 | 33 ms | {longest}"));
    table.publish()
}

fn ratio_row(
    (scenario, ms): (&str, f64),
    (baseline, baseline_ms): (&str, f64),
    players: usize,
    ratio_max: f64,
) -> String {
    let ratio = judged(format!("{:.2}", ms / baseline_ms), ms <= ratio_max * baseline_ms);
    format!(
        "`{scenario}` over `{baseline}` | {} | {ratio_max} | {ratio}: {ms:.1} ms over {baseline_ms:.1}",
        grouped(players)
    )
}
