//! Real processes under abuse. Each runs briefly, and with `SOAK=full` at full length, where times are held to account.

mod churn;
mod flood;
mod kills;
mod limits;
#[allow(dead_code, reason = "the host's tests use the rest")]
#[path = "../host/rig.rs"]
mod rig;
mod saving;

fn is_full() -> bool {
    std::env::var("SOAK").is_ok_and(|length| length == "full")
}

fn sized<T>(brief: T, full: T) -> T {
    if is_full() { full } else { brief }
}

/// On open ground as roomy as `bench field` has for 3,000 players. In a crowd, bots alone would fill a small machine.
fn serve_field(options: &str) -> rig::Serving {
    let (map, side_m) = (rig::new_state().join("field.map"), sized(64, 525));
    let rows = vec![".".repeat(side_m); side_m].join("\n");
    std::fs::write(&map, format!("type octile\nheight {side_m}\nwidth {side_m}\nmap\n{rows}\n")).unwrap();
    rig::Serving::start(&format!("--map {} {options}", map.display()))
}

/// Linux only, as the full runs are.
fn memory_mb(process: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kb =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kb.unwrap_or_default() / 1e3
}
