//! The last minute's ticks, and the slowest of the last ten.

use std::{collections::VecDeque, time::Duration};

use crossbeam_channel::{Receiver, Sender, bounded};
use tickwright_server::profile::TickRecord;
use tickwright_sim::Tick;
use tickwright_tools::Spread;

use super::{metrics::Metrics, slowest::SlowTicks};

/// How long every tick's record is kept.
pub const PROFILE_WINDOW_S: u32 = 60;
const WINDOW: Duration = Duration::from_secs(PROFILE_WINDOW_S as u64);
/// Records that may wait for the history's thread: two seconds at the highest tick rate. More are lost.
const QUEUED_RECORDS_MAX: usize = 256;
const OVERRUN_LOG_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) struct History {
    pub names: Vec<String>,
    pub metrics: Metrics,
    pub slowest: SlowTicks,
    recent: VecDeque<TickRecord>,
    arriving: Receiver<TickRecord>,
    spare: Sender<TickRecord>,
    quiet_until: Duration,
    unlogged_overruns: u32,
}

/// Sends records from the tick thread. Old records come back for reuse, so that the tick need not allocate.
pub(crate) struct RecordSender {
    arriving: Sender<TickRecord>,
    spare: Receiver<TickRecord>,
}

impl RecordSender {
    pub fn send(&self, record: &mut TickRecord) {
        drop(self.arriving.try_send(std::mem::replace(record, self.spare.try_recv().unwrap_or_default())));
    }
}

impl History {
    pub fn new(names: Vec<String>, metrics: Metrics, tick_hz: u32) -> (Self, RecordSender) {
        let (sender, arriving) = bounded(QUEUED_RECORDS_MAX);
        let (spare, spares) = bounded(QUEUED_RECORDS_MAX);

        let recent = VecDeque::with_capacity((PROFILE_WINDOW_S * tick_hz) as usize);
        let history = Self {
            names,
            metrics,
            slowest: SlowTicks::default(),
            recent,
            arriving,
            spare,
            quiet_until: Duration::ZERO,
            unlogged_overruns: 0,
        };
        (history, RecordSender { arriving: sender, spare: spares })
    }

    /// Adds the records that the tick thread has sent.
    pub fn catch_up(&mut self) {
        while let Ok(record) = self.arriving.try_recv() {
            self.metrics.observe(&record, &self.names);
            if record.is_overrun {
                self.log_overrun(&record);
            }
            self.slowest.add(&record);
            while let Some(old) = self.recent.pop_front_if(|old| old.ended_at + WINDOW <= record.ended_at) {
                drop(self.spare.try_send(old));
            }
            self.recent.push_back(record);
        }
    }

    /// The ticks of a period of real time, oldest first. It ends with the newest tick, so a pause does not empty it.
    pub fn latest(&self, period: Duration) -> impl ExactSizeIterator<Item = &TickRecord> + Clone {
        let start = self.newest().map_or(Duration::ZERO, |newest| newest.ended_at.saturating_sub(period));
        self.recent.range(self.recent.partition_point(|record| record.ended_at <= start)..)
    }

    pub fn newest(&self) -> Option<&TickRecord> {
        self.recent.back()
    }

    /// One of the last minute's ticks, or of the slowest.
    pub fn find(&self, tick: Tick) -> Option<&TickRecord> {
        self.recent.iter().chain(self.slowest.iter()).find(|record| record.tick == tick)
    }

    /// Each system's spread over the [`latest`](Self::latest) ticks: in all, or in one space.
    pub fn systems(&self, period: Duration, space: Option<&str>) -> impl Iterator<Item = (&str, Spread)> {
        let ticks_ms: Vec<_> = self.latest(period).map(|record| record.systems_ms(space)).collect();
        let spread = move |index: usize| Spread::of(ticks_ms.iter().map(|systems_ms| systems_ms[index]));
        self.names.iter().enumerate().map(move |(index, name)| (&**name, spread(index)))
    }

    fn log_overrun(&mut self, record: &TickRecord) {
        if record.ended_at < self.quiet_until {
            return self.unlogged_overruns += 1;
        }
        self.quiet_until = record.ended_at + OVERRUN_LOG_INTERVAL;
        tracing::warn!(
            tick = record.tick,
            units = record.counts.units,
            casts = record.counts.casts,
            bytes = record.counts.bytes,
            unlogged_before = std::mem::take(&mut self.unlogged_overruns),
            "a tick overran: it began {:.1} ms late and took {:.1} ms, most of all {}",
            record.late_ms,
            record.ms,
            record.blame(&self.names)
        );
    }
}
