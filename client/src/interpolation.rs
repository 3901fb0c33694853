//! Where to draw other units: between two snapshots, as little in the past as the link allows.

use std::{collections::VecDeque, time::Duration};

use glam::Vec2;
use rustc_hash::FxHashMap;
use tickwright_net::Mirror;
use tickwright_sim::{Facing, Tick, UnitId};

use crate::{blend, clock::OffsetEstimator};

const MARGIN_S: f64 = 0.002;
/// A blend that is this close to its end is there.
const SETTLED_M: f32 = 0.001;
/// Past its newest snapshot, a unit carries on for this long, and then waits.
const EXTRAPOLATION_S_MAX: f64 = 0.1;
/// Limits a unit's history while the game is not drawing. It is a second at the highest tick rate.
const SAMPLES_MAX: usize = 128;
/// How much faster or slower a unit may be shown while its own delay changes.
const EXTRA_DELAY_SHIFT_MAX: f64 = 0.25;

/// For a nearby unit: its extrapolated position, and the weight of that against the interpolated one.
pub(crate) type Extrapolated = Option<(Vec2, f32)>;

pub(crate) struct Interpolator {
    tick_hz: f64,
    /// From a snapshot's tick to the arrival of the next one that comes. Both jitter and loss lengthen it.
    staleness: OffsetEstimator,
    /// The two newest ticks that have come, the newest first.
    ticks: [Tick; 2],
    /// The moment that is drawn, in ticks.
    time: f64,
    histories: FxHashMap<UnitId, History>,
}

#[derive(Default)]
struct History {
    samples: VecDeque<Sample>,
    /// A unit whose chunk is being skipped for the budget is drawn further back, by up to its usual gap.
    gap_ticks: f64,
    extra_delay_ticks: f64,
    /// How it was going at the newest sample.
    velocity_m_per_tick: Vec2,
    /// Its interpolated place or, within reach, somewhere from there to where it blocks.
    place_m: Option<Vec2>,
    facing_radians: f32,
    /// The part of past corrections that has not yet faded from the screen.
    error_m: Vec2,
}

#[derive(Clone, Copy)]
struct Sample {
    tick: Tick,
    at_m: Vec2,
    facing: Facing,
}

impl Interpolator {
    pub fn new(tick_hz: u32) -> Self {
        let staleness = OffsetEstimator::new(2 * tick_hz as usize, 0.97);
        Self { tick_hz: tick_hz.into(), staleness, ticks: [0; 2], time: 0.0, histories: FxHashMap::default() }
    }

    /// How far the drawn moment is behind the newest snapshot.
    pub fn delay(&self) -> Duration {
        Duration::try_from_secs_f64((self.ticks[0] as f64 - self.time) / self.tick_hz).unwrap_or_default()
    }

    /// Notes where units are, after a datagram of `tick`. Nothing moves on the screen for that.
    pub fn record(&mut self, now: Duration, tick: Tick, mirror: &Mirror, ahead: impl Fn(UnitId) -> Extrapolated) {
        if tick > self.ticks[0] {
            let previous = if self.ticks[0] == 0 { tick - 1 } else { self.ticks[0] };
            self.staleness.measure(now.as_secs_f64() - previous as f64 / self.tick_hz);
            self.ticks = [tick, previous];
        }
        for replica in mirror.others().filter(|replica| replica.tick() == tick) {
            let history = self.histories.entry(replica.id()).or_default();
            match history.samples.back() {
                Some(last) if last.tick == tick => continue,
                Some(last) => history.gap_ticks = (0.9 * history.gap_ticks).max((self.ticks[1] - last.tick) as f64),
                None => {}
            }
            if history.samples.len() == SAMPLES_MAX {
                history.samples.pop_front();
            }
            let unchanged = history.samples.back().filter(|last| last.tick >= replica.changed_at());
            let facing = unchanged.map(|last| last.facing).or_else(|| replica.get()).unwrap_or_default();
            history.velocity_m_per_tick = replica.velocity_m_per_tick();
            history.samples.push_back(Sample { tick, at_m: replica.at_cm().as_vec2() / 100.0, facing });
        }
        for (&unit, history) in &mut self.histories {
            let before_m = history.place_m;
            history.place(self.time, self.tick_hz, ahead(unit));
            let moved_m = history.place_m.zip(before_m).map_or(Vec2::ZERO, |(after_m, before_m)| after_m - before_m);
            history.error_m = blend::absorb(history.error_m, moved_m);
        }
    }

    pub fn forget(&mut self, unit: UnitId) {
        self.histories.remove(&unit);
    }

    /// The moment that is drawn, in ticks.
    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn advance(&mut self, now: Duration, ahead: impl Fn(UnitId) -> Extrapolated) {
        let Some(delay_s) = self.staleness.offset_s(now, MARGIN_S) else { return };
        let time = (now.as_secs_f64() - delay_s) * self.tick_hz;
        let elapsed = (time - std::mem::replace(&mut self.time, time)).abs();
        let shift_max = EXTRA_DELAY_SHIFT_MAX * elapsed;
        let fade = blend::share_left(elapsed, self.tick_hz);
        for (&unit, history) in &mut self.histories {
            history.extra_delay_ticks += (history.gap_ticks - history.extra_delay_ticks).clamp(-shift_max, shift_max);
            while history.samples.get(1).is_some_and(|next| next.tick as f64 <= time - history.extra_delay_ticks) {
                history.samples.pop_front();
            }
            history.place(time, self.tick_hz, ahead(unit));
            history.error_m = Some(history.error_m * fade).filter(|m| m.length() > SETTLED_M).unwrap_or_default();
        }
    }

    /// The place and angle at which to draw a unit.
    pub fn pose(&self, unit: UnitId) -> Option<(Vec2, f32)> {
        let history = self.histories.get(&unit)?;
        Some((history.place_m? + history.error_m, history.facing_radians))
    }
}

impl History {
    fn place(&mut self, time: f64, tick_hz: f64, ahead: Extrapolated) {
        let Some((at_m, facing_radians)) = self.pose(time, tick_hz) else { return };
        self.place_m = Some(ahead.map_or(at_m, |(ahead_m, weight)| blend::between(at_m, ahead_m, weight)));
        self.facing_radians = facing_radians;
    }

    fn pose(&self, time: f64, tick_hz: f64) -> Option<(Vec2, f32)> {
        let from = self.samples.front()?;
        let past_ticks = (time - self.extra_delay_ticks - from.tick as f64).max(0.0);
        Some(match self.samples.get(1) {
            Some(to) => {
                let share = (past_ticks / (to.tick - from.tick) as f64).min(1.0) as f32;
                (
                    blend::between(from.at_m, to.at_m, share),
                    from.facing.radians() + share * from.facing.radians_to(to.facing),
                )
            }
            None => {
                let ahead_ticks = past_ticks.min(EXTRAPOLATION_S_MAX * tick_hz) as f32;
                (from.at_m + self.velocity_m_per_tick * ahead_ticks, from.facing.radians())
            }
        })
    }
}
