//! Starting, checking and reloading on a large map, and what an empty server takes, by `start.sh`.

use anyhow::Result;
use serde::Deserialize;

use crate::{
    Rig, json_of,
    maps::Tiles,
    page::{Table, judged},
};

#[derive(Deserialize)]
struct Start {
    check_s: f64,
    start_s: f64,
    reload_s: f64,
    idle_mb: f64,
    idle_core_percent: f64,
}

pub fn measure(rig: &Rig) -> Result<()> {
    let (map, name) = (&rig.options.map, rig.options.map.file_name().unwrap_or_default().to_string_lossy());
    let larger = Tiles::of(map, rig)?.repeated(10).save("larger", rig)?;
    let mut table = Table::new("files", "map | `check` | start-up | reload | memory, empty | CPU, empty");
    for (name, map, scale) in [(&*name, map, 1.0), ("its walls over ten times the area", &larger, 10.0)] {
        let Start { check_s, start_s, reload_s, idle_mb, idle_core_percent } =
            json_of(rig.script("start.sh").arg(map))?;
        let times = [check_s, start_s, reload_s].map(|s| judged(format!("{s:.2} s"), s < 0.5 * scale)).join(" | ");
        let memory = judged(format!("{idle_mb:.0} MB"), idle_mb < 30.0 || scale > 1.0);
        let cpu = judged(format!("{idle_core_percent:.1}% of a core"), idle_core_percent < 1.0);
        table.row(&format!("{name} | {times} | {memory} | {cpu}"));
    }
    table.publish()
}
