//! Where the player's own unit is: the server's last word on it, and then the steps that it has not yet answered.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use tickwright_data::RADIUS_CM_RANGE;
use tickwright_net::{Mirror, Own};
use tickwright_sim::{Body, Gait, Motion, Obstacle, Tick, UnitId, Walls, step};

use crate::steps::Steps;

/// A correction fades from the screen by a factor of e in this time.
const BLEND_S: f64 = 0.08;
/// A larger one is a jump to somewhere else, and sliding there would only confuse.
const BLEND_M_MAX: f32 = 4.0;
/// Bodies are predicted against if they are within this of where the unit could walk to.
const NEIGHBOUR_MARGIN_CM: i32 = 500;

/// How often, and how far, snapshots have moved the prediction. These are before any smoothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Corrections {
    /// How many snapshots moved it at all.
    pub count: u64,
    /// The furthest that one did.
    pub largest_m: f32,
}

pub(crate) struct Predictor {
    walls: Arc<Walls>,
    tick_hz: u32,
    /// The result of `step`.
    motion: Option<Motion>,
    step: Tick,
    neighbours: Vec<(UnitId, Body)>,
    obstacles: Vec<Obstacle>,
    pub corrections: Corrections,
    /// The drawn unit glides to the newest step's place, and gets there when the step after it is due.
    glide_m: Vec2,
    glide_time: f64,
    glide_ends: f64,
    /// What is left to blend out of past corrections.
    error_m: Vec2,
}

impl Predictor {
    pub fn new(walls: Arc<Walls>, tick_hz: u32) -> Self {
        Self {
            walls,
            tick_hz,
            motion: None,
            step: 0,
            neighbours: Vec::new(),
            obstacles: Vec::new(),
            corrections: Corrections::default(),
            glide_m: Vec2::ZERO,
            glide_time: 0.0,
            glide_ends: 0.0,
            error_m: Vec2::ZERO,
        }
    }

    pub fn drawn_m(&self) -> Vec2 {
        self.glide_m + self.error_m
    }

    pub fn predicted_cm(&self) -> Option<IVec2> {
        self.motion.map(|motion| motion.position.cm())
    }

    /// Starts again from the server's state, and replays the steps since.
    pub fn reconcile(&mut self, mirror: &Mirror, steps: &Steps) {
        let Some(Own { replica, position, last_step }) = mirror.own() else { return };
        let (Some(Gait(heading)), Some(speed), Some(body)) = (replica.get(), replica.get(), replica.get()) else {
            return;
        };
        let motion = Motion { position: *position, heading, speed, body };
        let before = self.motion.replace(motion);
        self.step = *last_step;
        self.find_neighbours(mirror, motion, steps);
        self.replay(mirror, steps);

        let after_m = self.predicted_m();
        let Some(before_m) = before.map(|motion| motion.position.metres()) else { return self.glide_m = after_m };
        let correction_m = after_m - before_m;
        if correction_m != Vec2::ZERO {
            self.corrections.count += 1;
            self.corrections.largest_m = self.corrections.largest_m.max(correction_m.length());
            self.glide_m += correction_m;
            self.error_m = Some(self.error_m - correction_m).filter(|m| m.length() <= BLEND_M_MAX).unwrap_or_default();
        }
    }

    /// Takes any new steps, and moves the drawn unit on to the input clock's time.
    pub fn advance(&mut self, mirror: &Mirror, steps: &Steps) {
        let Some(time) = steps.time() else { return };
        let before_m = self.predicted_m();
        self.replay(mirror, steps);
        if self.predicted_m() != before_m {
            self.glide_ends = (self.step + 1) as f64;
        }
        let elapsed = (time - std::mem::replace(&mut self.glide_time, time)).max(0.0);
        let left = (self.glide_ends - time).max(0.0);
        let share = if left > 0.0 { elapsed / (elapsed + left) } else { 1.0 };
        self.glide_m = self.glide_m.lerp(self.predicted_m(), share as f32);
        self.error_m *= (-elapsed / (BLEND_S * f64::from(self.tick_hz))).exp() as f32;
    }

    fn predicted_m(&self) -> Vec2 {
        self.motion.map_or(Vec2::ZERO, |motion| motion.position.metres())
    }

    fn find_neighbours(&mut self, mirror: &Mirror, Motion { position, speed, body, .. }: Motion, steps: &Steps) {
        let ahead_ticks = steps.newest().saturating_sub(self.step) as i32;
        let reach_cm = NEIGHBOUR_MARGIN_CM + i32::from(speed.cm_per_s) * ahead_ticks / self.tick_hz as i32;
        let reach_cm = reach_cm + i32::from(body.radius_cm);
        self.neighbours.clear();
        self.neighbours.extend(mirror.others().filter_map(|other| {
            let away_cm = (other.at_cm() - position.cm()).abs().max_element();
            let is_near = |radius_cm: u16| away_cm - i32::from(radius_cm) <= reach_cm;
            let body = is_near(*RADIUS_CM_RANGE.end()).then(|| other.get::<Body>())??;
            is_near(body.radius_cm).then_some((other.id(), body))
        }));
    }

    fn replay(&mut self, mirror: &Mirror, steps: &Steps) {
        let (Some(motion), Some(own)) = (&mut self.motion, mirror.own()) else { return };
        for input in steps.after(self.step) {
            self.step += 1;
            self.obstacles.clear();
            self.obstacles.extend(self.neighbours.iter().filter_map(|&(unit, body)| {
                // Within a tick, the server moves units in order of id.
                let tick = self.step - u64::from(unit > own.replica.id());
                mirror.other(unit).map(|other| Obstacle::body(other.at_cm_by(tick.max(other.tick())), body))
            }));
            *motion = step(*motion, input.walk, self.tick_hz, &self.walls, &self.obstacles[..]);
        }
    }
}
