//! Drawing projectiles from their events.
//!
//! Projectiles are drawn at the time of the newest snapshot, not behind it as units are. So a projectile arrives on
//! screen together with the snapshot that reports its hit. The player's own start sooner, as [`own`] describes.

mod own;

use std::time::Duration;

use glam::Vec2;
use tickwright_net::Happening;
use tickwright_sim::{Effect, EffectKind, Impact, Tick, UnitId};

use crate::{blend, clock::OffsetEstimator};
use own::Prediction;

/// A projectile as it should be drawn in this frame.
#[derive(Clone, Copy, Debug)]
pub struct Projectile<'a> {
    /// Where it is.
    pub at_m: Vec2,
    /// Its launch, with its group, caster and target. The player's own has no `shot` until the server has confirmed it.
    pub effect: &'a Effect,
}

pub(crate) struct Projectiles {
    tick_hz: u32,
    /// From a snapshot's tick to its arrival.
    delay: OffsetEstimator,
    /// The tick whose snapshot is arriving about now.
    time: f64,
    flying: Vec<Flight>,
}

struct Flight {
    effect: Effect,
    /// In ticks, as `time` is.
    launched: f64,
    arrives: f64,
    /// Only the player's own have one.
    prediction: Option<Prediction>,
}

impl Default for Projectiles {
    fn default() -> Self {
        Self::new(1)
    }
}

impl Projectiles {
    pub fn new(tick_hz: u32) -> Self {
        Self { tick_hz, delay: OffsetEstimator::new(16, 0.5), time: 0.0, flying: Vec::new() }
    }

    pub fn measure(&mut self, now: Duration, tick: Tick) {
        self.delay.measure(now.as_secs_f64() - tick as f64 / f64::from(self.tick_hz));
    }

    pub fn note(&mut self, happening: &Happening) {
        if let Some(effect @ Effect { kind: EffectKind::Projectile, area: None, .. }) = happening.get() {
            let launched = happening.tick as f64;
            let flight = Flight { effect, launched, arrives: launched + self.ticks_of(&effect), prediction: None };
            self.flying.retain(|earlier| !earlier.turns_into(&flight));
            match self.flying.iter_mut().find(|predicted| predicted.awaits(&effect)) {
                Some(predicted) => predicted.confirm(flight, self.time),
                None => self.flying.push(flight),
            }
        } else if let Some(Impact { shot, .. }) = happening.get() {
            self.flying.retain(|flight| flight.effect.shot != Some(shot));
        }
    }

    /// `last_step` is the newest of the player's steps that the server has run.
    pub fn advance(&mut self, now: Duration, last_step: Tick) {
        let Some(delay_s) = self.delay.offset_s(now, 0.0) else { return };
        let time = (now.as_secs_f64() - delay_s) * f64::from(self.tick_hz);
        let fade = blend::share_left((time - std::mem::replace(&mut self.time, time)).max(0.0), self.tick_hz.into());
        self.flying.retain_mut(|flight| match &mut flight.prediction {
            Some(prediction) => prediction.advance(fade, last_step).unwrap_or(time < flight.arrives),
            None => time < flight.arrives,
        });
    }

    /// One whose target has gone from view is not drawn.
    pub fn draw(&self, place_of: impl Fn(UnitId) -> Option<Vec2>) -> impl Iterator<Item = Projectile<'_>> {
        self.flying.iter().filter(|flight| self.time < flight.arrives).filter_map(move |flight| {
            let to_m = flight.end_m().or_else(|| place_of(flight.effect.target?))?;
            let at_m = flight.at_m(to_m, self.time);
            let at_m = flight.prediction.as_ref().map_or(Some(at_m), |prediction| prediction.drawn_m(at_m))?;
            Some(Projectile { at_m, effect: &flight.effect })
        })
    }

    fn ticks_of(&self, effect: &Effect) -> f64 {
        f64::from(effect.duration_ms.unwrap_or(0)) / 1000.0 * f64::from(self.tick_hz)
    }
}

impl Flight {
    /// Where it ends, unless it follows a unit.
    fn end_m(&self) -> Option<Vec2> {
        self.effect.end_cm.map(|end_cm| end_cm.as_vec2() / 100.0)
    }

    /// Whether `next` can be this projectile's way back. Its event may come a frame before this one is drawn to its end.
    fn turns_into(&self, next: &Self) -> bool {
        let row = |flight: &Self| (flight.effect.caster, flight.effect.group, flight.effect.row);
        row(self) == row(next)
            && next.effect.target == Some(next.effect.caster)
            && self.effect.end_cm == next.effect.place_cm
    }

    fn share(&self, time: f64) -> f64 {
        ((time - self.launched) / (self.arrives - self.launched)).clamp(0.0, 1.0)
    }

    fn at_m(&self, to_m: Vec2, time: f64) -> Vec2 {
        self.effect.place_cm.map_or(to_m, |from_cm| (from_cm.as_vec2() / 100.0).lerp(to_m, self.share(time) as f32))
    }
}
