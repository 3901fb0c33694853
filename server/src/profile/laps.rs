//! Timing the parts of one space's tick.

use std::time::Instant;

use tickwright_sim::Stopwatch;

use super::tracer::Tracer;

/// Each part is timed from the end of the one before, so no time falls between two.
pub struct Laps<'a> {
    ms: &'a mut Vec<f32>,
    since: Instant,
    tracer: &'a Tracer,
}

impl<'a> Laps<'a> {
    /// Replaces `ms` with the parts' times, in the order in which they run.
    pub fn start(ms: &'a mut Vec<f32>, tracer: &'a Tracer) -> Self {
        ms.clear();
        Self { ms, since: Instant::now(), tracer }
    }
}

impl Stopwatch for Laps<'_> {
    fn time(&mut self, name: &'static str, run: impl FnOnce()) {
        let _span = self.tracer.enter(name);
        run();
        let now = Instant::now();
        self.ms.push((now - std::mem::replace(&mut self.since, now)).as_secs_f32() * 1e3);
    }

    fn skip(&mut self) {
        self.ms.push(0.0);
    }
}
