//! Drawing projectiles from their events.
//!
//! Projectiles are drawn at the time of the newest snapshot, not behind it as units are. So a projectile arrives on
//! screen together with the snapshot that reports its hit.

use std::time::Duration;

use glam::Vec2;
use tickwright_net::Happening;
use tickwright_sim::{Effect, EffectKind, Impact, Tick, UnitId};

use crate::clock::OffsetEstimator;

/// A projectile as it should be drawn in this frame.
#[derive(Clone, Copy, Debug)]
pub struct Projectile<'a> {
    /// Where it is.
    pub at_m: Vec2,
    /// Its launch, with its group, caster and target.
    pub effect: &'a Effect,
}

pub(crate) struct Projectiles {
    tick_hz: f64,
    /// From a snapshot's tick to its arrival.
    delay: OffsetEstimator,
    /// The tick whose snapshot is arriving about now.
    time: f64,
    /// Each with the ticks of its launch and its arrival.
    flying: Vec<(Effect, f64, f64)>,
}

impl Projectiles {
    pub fn new(tick_hz: u32) -> Self {
        Self { tick_hz: tick_hz.into(), delay: OffsetEstimator::new(16, 0.5), time: 0.0, flying: Vec::new() }
    }

    pub fn measure(&mut self, now: Duration, tick: Tick) {
        self.delay.measure(now.as_secs_f64() - tick as f64 / self.tick_hz);
    }

    pub fn note(&mut self, happening: &Happening) {
        if let Some(effect @ Effect { kind: EffectKind::Projectile, area: None, duration_ms: Some(ms), .. }) =
            happening.get()
        {
            let launched = happening.tick as f64;
            self.flying.push((effect, launched, launched + f64::from(ms) / 1000.0 * self.tick_hz));
        } else if let Some(Impact { shot, .. }) = happening.get() {
            self.flying.retain(|(effect, ..)| effect.shot != Some(shot));
        }
    }

    pub fn advance(&mut self, now: Duration) {
        let Some(delay_s) = self.delay.offset_s(now, 0.0) else { return };
        self.time = (now.as_secs_f64() - delay_s) * self.tick_hz;
        self.flying.retain(|&(.., arrives)| self.time < arrives);
    }

    /// One whose target has gone from view is not drawn.
    pub fn draw(&self, place_of: impl Fn(UnitId) -> Option<Vec2>) -> impl Iterator<Item = Projectile<'_>> {
        self.flying.iter().filter_map(move |(effect, launched, arrives)| {
            let to_m = effect.end_cm.map(|end_cm| end_cm.as_vec2() / 100.0).or_else(|| place_of(effect.target?))?;
            let share = ((self.time - launched) / (arrives - launched)).clamp(0.0, 1.0) as f32;
            Some(Projectile { at_m: (effect.place_cm?.as_vec2() / 100.0).lerp(to_m, share), effect })
        })
    }
}
