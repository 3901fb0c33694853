//! Whole ticks without sockets, by `tickwright bench`.

use std::process::Command;

use anyhow::Result;

use crate::{
    Rig, build, json_of,
    maps::{GROUND_M2_PER_PLAYER, Tiles},
    page::{Table, grouped, judged},
    plot,
    runs::{Run, Times, middle_round},
};

const FIELD_PLAYERS: [usize; 6] = [1000, 2000, 5000, 10_000, 20_000, 50_000];
/// Up to here, a tick's memory can stay in the CPU cache.
const CACHED_PLAYERS_MAX: usize = 5000;
const HALF_TICK_MS: f64 = 500.0 / 30.0;

pub fn against_floor_and_peers(rig: &Rig) -> Result<()> {
    let mut table =
        Table::new("field", "players | CPU a tick | floor | times the floor | p99 over median | bytes a client a tick");
    let mut lines = vec![("Tickwright", Vec::new()), ("floor", Vec::new())];
    for players in FIELD_PLAYERS {
        let (run, floor_ms) =
            middle_round(|| Ok((rig.bench("field", players, 1, None)?, rig.floor("field", players)?)))?;
        let Run { cpu_ms_per_tick: ms, cpu_ms_p99, bytes_per_client_tick: bytes, .. } = run;
        table.row(&format!(
            "{} | {ms:.2} ms | {floor_ms:.2} ms | {} | {} | {}",
            grouped(players),
            judged(
                format!("{:.2}", ms / floor_ms),
                ms <= floor_ms * if players <= CACHED_PLAYERS_MAX { 2.5 } else { 3.0 }
            ),
            judged(format!("{:.1}", cpu_ms_p99 / ms), cpu_ms_p99 <= 2.0 * ms),
            judged(format!("{bytes:.0}"), bytes <= 150.0),
        ));
        lines.iter_mut().zip([ms, floor_ms]).for_each(|((_, points), ms)| points.push((players as f64, ms)));
    }
    table.publish()?;
    lines.extend(against_peers(rig)?);
    plot::draw(&lines)
}

/// Gives each peer's point for the plot.
fn against_peers(rig: &Rig) -> Result<Vec<plot::Line>> {
    let program = &build("peers", "benches/peers", "target/peers")?;
    let mut table = Table::new("peers", "work | peer | its CPU | ours | times less | its bytes | ours | times fewer");
    let mut lines = Vec::new();
    for (scenario, players, cpu_ratio_min) in [("field", 2000, 100.0), ("crowd", 500, 50.0)] {
        for (peer, name) in [("replicon", "bevy_replicon"), ("lightyear", "lightyear")] {
            let run = |mode: &[&str]| {
                json_of::<Run>(Command::new(program).args([peer, scenario, &players.to_string()]).args(mode))
            };
            let (plain, ours, quantised) = (run(&[])?, rig.bench(scenario, players, 1, None)?, run(&["--quantised"])?);
            let (ms, our_ms) = (plain.cpu_ms_per_tick.min(quantised.cpu_ms_per_tick), ours.cpu_ms_per_tick);
            let (bytes, our_bytes) =
                (plain.bytes_per_client_tick.min(quantised.bytes_per_client_tick), ours.bytes_per_client_tick);
            table.row(&format!(
                "`{scenario}`, {} | {name} | {ms:.0} ms | {our_ms:.2} ms | {} | {} | {} | {}",
                grouped(players),
                judged(format!("{:.0}", ms / our_ms), ms >= cpu_ratio_min * our_ms),
                grouped(bytes.round() as usize),
                grouped(our_bytes.round() as usize),
                judged(format!("{:.1}", bytes / our_bytes), bytes >= 5.0 * our_bytes),
            ));
            lines.extend((scenario == "field").then(|| (name, vec![(players as f64, ms)])));
        }
    }
    table.publish().map(|()| lines)
}

pub fn scenarios(rig: &Rig) -> Result<()> {
    let heads =
        "scenario | players | threads | in view | CPU a tick | time a tick | bytes a client a tick | memory | also";
    let mut table = Table::new("scenarios", heads);
    for (scenario, players, threads) in [
        ("crowd", 2000, 1),
        ("battle", 10_000, 1),
        ("field", 50_000, 1),
        ("field", 50_000, 2),
        ("wilds", 2000, 1),
        ("wilds --sleepers 180000", 2000, 1),
        ("chase", 1, 1),
        ("instances", 5000, 2),
    ] {
        let run = rig.bench(scenario, players, threads, None)?;
        let Run {
            cpu_ms_per_tick: cpu_ms,
            tick_ms: Times { p50: ms, .. },
            near_current_share: near,
            updates_per_s_min: rate,
            ..
        } = run;
        let also = match (scenario, run.rss_closed_mb) {
            ("crowd", _) => judged(
                format!("{:.0}% current within 5 m, and all sent {rate:.1} times a second", 100.0 * near),
                near == 1.0 && rate >= 5.0,
            ),
            (_, Some(mb)) => format!("{mb:.0} MB once they close"),
            _ => String::new(),
        };
        table.row(&format!(
            "`{scenario}` | {} | {threads} | {} | {cpu_ms:.1} ms | {} | {} | {:.0} MB | {also}",
            grouped(players),
            grouped(run.visible_mean.round() as usize),
            judged(format!("{ms:.1} ms"), (scenario, threads) != ("battle", 1) || ms <= HALF_TICK_MS),
            grouped(run.bytes_per_client_tick.round() as usize),
            run.rss_mb,
        ));
    }
    table.publish()?;
    among_walls(rig)
}

fn among_walls(rig: &Rig) -> Result<()> {
    let is_wall = |along: usize, across: usize| across.is_multiple_of(10) && along % 10 >= 3;
    let rooms = Tiles::square(500, |x, y| is_wall(x, y) || is_wall(y, x));
    let forest = Tiles::square(500, |x, y| (x * x * 7919 + y * y * 104_729 + x * y * 31) % 1009 < 200);
    let real = rig.options.map.file_name().unwrap_or_default().to_string_lossy();
    let mut table = Table::new("walls", "map | players | CPU a tick | on open ground | times that");
    for (name, path, tiles) in [
        (&*real, rig.options.map.clone(), Tiles::of(&rig.options.map, rig)?),
        ("rooms of 10 m", rooms.save("rooms", rig)?, rooms),
        ("a forest, one fifth trunks", forest.save("forest", rig)?, forest),
    ] {
        let players = tiles.free_m2() / GROUND_M2_PER_PLAYER;
        let field = |map| rig.bench("field", players, 1, map);
        let (Run { cpu_ms_per_tick: ms, .. }, open_ms) =
            middle_round(|| Ok((field(Some(&path))?, field(None)?.cpu_ms_per_tick)))?;
        let ratio = judged(format!("{:.2}", ms / open_ms), ms <= 2.0 * open_ms);
        table.row(&format!("{name} | {} | {ms:.2} ms | {open_ms:.2} ms | {ratio}", grouped(players)));
    }
    table.publish()
}
