//! Detects lasting overload, and ignores single slow ticks.

use std::time::Duration;

/// Load is the share of a tick that the busier of the tick and network threads works, smoothed over about this long.
const SMOOTHING_S: f32 = 1.0;
/// The two thresholds differ, because thinning updates lowers the load and the state would flicker.
const OVERLOAD_BEGINS: f32 = 0.95;
const OVERLOAD_ENDS: f32 = 0.7;
/// One stall, however long, counts as no more than this.
const TICK_LOAD_MAX: f32 = 2.0;

pub(super) struct OverloadDetector {
    tick_hz: f32,
    load: f32,
    is_overloaded: bool,
}

impl OverloadDetector {
    pub fn new(tick_hz: u32) -> Self {
        Self { tick_hz: tick_hz as f32, load: 0.0, is_overloaded: false }
    }

    /// Adds one tick's busy time, and says whether the server is overloaded.
    pub fn update(&mut self, busy_time: Duration) -> bool {
        let load = (busy_time.as_secs_f32() * self.tick_hz).min(TICK_LOAD_MAX);
        self.load += (load - self.load) / (SMOOTHING_S * self.tick_hz);
        let is_overloaded = self.load > if self.is_overloaded { OVERLOAD_ENDS } else { OVERLOAD_BEGINS };
        match (std::mem::replace(&mut self.is_overloaded, is_overloaded), is_overloaded) {
            (false, true) => {
                tracing::warn!("the server is overloaded: distant updates are thinned, and new logins wait")
            }
            (true, false) => tracing::info!("the overload is over"),
            _ => {}
        }
        is_overloaded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stall_is_no_overload_but_long_ticks_are_until_they_are_well_within_the_budget() {
        let mut overload = OverloadDetector::new(30);
        let mut after =
            |count, ms| (0..count).map(|_| overload.update(Duration::from_millis(ms))).fold(false, |_, last| last);
        assert_eq!([after(300, 20), after(3, 5000), after(300, 20)], [false; 3]);
        assert_eq!([after(60, 40), after(300, 28), after(60, 15)], [true, true, false]);
    }
}
