//! Real processes under abuse. Each runs briefly, and with `SOAK=full` at full length, where times are held to account.

mod churn;
mod flood;
mod kills;
#[allow(dead_code, reason = "the host's tests use the rest")]
#[path = "../host/rig.rs"]
mod rig;

fn is_full() -> bool {
    std::env::var("SOAK").is_ok_and(|length| length == "full")
}

fn sized<T>(brief: T, full: T) -> T {
    if is_full() { full } else { brief }
}

/// Linux only, as the full runs are.
fn memory_mb(process: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kb =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kb.unwrap_or_default() / 1e3
}
