//! The player's own projectiles. Each is drawn from the frame of its release, and later takes over the server's event.
//!
//! The server tests an aimed projectile against what its caster saw, so it flies at its true speed, and stops where it
//! meets a unit on this screen. A homing or returning one flies slower, and so arrives together with its result.

use glam::Vec2;
use tickwright_data::{AimKind, EffectRow, Relation, Tables, Who};
use tickwright_sim::{Aim, Body, Clock, Effect, Obstacle, Solids, Tick, UnitId, Walls, predict_projectiles};

use super::{Flight, Projectiles};
use crate::{Unit, blend, prediction::Pulse};

/// A projectile is dropped if the server has run this many steps past its release without reporting it.
const LATE_STEPS_MAX: u64 = 2;
/// The radius of a projectile whose row has no `width_m`.
const RADIUS_M: f32 = 0.05;

pub(super) struct Prediction {
    /// The step of its release, until the server's event has come.
    unconfirmed_step: Option<Tick>,
    /// Whether it is slowed, to arrive when the server's does.
    is_stretched: bool,
    returns: bool,
    /// What is left to blend out of the difference from the server's.
    error_m: Vec2,
    /// How far it has been tested against units, and those that it has met.
    tested_m: Vec2,
    met: Vec<UnitId>,
    is_stopped: bool,
}

impl Prediction {
    /// Returns whether to keep an unconfirmed projectile. It outlasts its flight, or its event would draw it again.
    pub fn advance(&mut self, fade: f32, last_step: Tick) -> Option<bool> {
        self.error_m *= fade;
        self.unconfirmed_step.map(|step| last_step <= step + LATE_STEPS_MAX)
    }

    /// One that has met a unit is gone, or waits there until the server sends it back.
    pub fn drawn_m(&self, at_m: Vec2) -> Option<Vec2> {
        if self.is_stopped { self.returns.then_some(self.tested_m) } else { Some(at_m + self.error_m) }
    }
}

impl Flight {
    /// Whether this is a prediction that the event can be the confirmation of.
    pub(super) fn awaits(&self, event: &Effect) -> bool {
        let identity = |effect: &Effect| (effect.caster, effect.group, effect.row, effect.target);
        self.prediction.as_ref().is_some_and(|it| it.unconfirmed_step.is_some())
            && identity(&self.effect) == identity(event)
    }

    /// Takes over the server's flight, without moving on the screen.
    pub(super) fn confirm(&mut self, mut confirmed: Self, time: f64) {
        let Some(mut prediction) = self.prediction.take() else { return };
        let share = self.share(time);
        if !prediction.is_stretched {
            (confirmed.launched, confirmed.arrives) =
                (self.launched, self.launched + confirmed.arrives - confirmed.launched);
        } else if share < 1.0 && time < confirmed.arrives {
            confirmed.launched = (time - share * confirmed.arrives) / (1.0 - share);
        }
        // Both follow the same unit, if any, so its place cancels out.
        let [before_m, after_m] =
            [&*self, &confirmed].map(|flight| flight.at_m(flight.end_m().unwrap_or_default(), time));
        prediction.error_m = blend::absorb(prediction.error_m, after_m - before_m);
        prediction.unconfirmed_step = None;
        *self = Self { prediction: Some(prediction), ..confirmed };
    }
}

impl Projectiles {
    /// Launches the projectiles of a cast that the player's prediction has just run.
    pub fn predict<'a>(&mut self, pulse: &Pulse, own: &Unit, walls: &Walls, find: impl Fn(UnitId) -> Option<Unit<'a>>) {
        let Pulse { step, ref cast, from_cm, facing } = *pulse;
        let clock = Clock { tick: step, hz: self.tick_hz };
        let effects = predict_projectiles((own.id(), from_cm, facing), cast, own.tables, walls, clock);
        if effects.is_empty() || !is_aim_likely_valid(pulse, own, walls, find).unwrap_or(false) {
            return;
        }
        for effect in effects {
            let returns = row_of(&effect, own.tables).is_some_and(|row| row.shape.returns);
            let is_stretched = returns || effect.end_cm.is_none();
            let arrives = if is_stretched { self.time.max(step as f64) } else { self.time } + self.ticks_of(&effect);
            let prediction = Prediction {
                unconfirmed_step: Some(step),
                is_stretched,
                returns,
                error_m: Vec2::ZERO,
                tested_m: from_cm.as_vec2() / 100.0,
                met: Vec::new(),
                is_stopped: false,
            };
            self.flying.push(Flight { effect, launched: self.time, arrives, prediction: Some(prediction) });
        }
    }

    pub fn has_own_aimed(&self) -> bool {
        self.flying
            .iter()
            .any(|it| it.effect.end_cm.is_some() && it.prediction.as_ref().is_some_and(|it| !it.is_stopped))
    }

    /// Stops the player's aimed projectiles at what they meet. The server's word of that comes a round trip later.
    pub fn stop_own_aimed(&mut self, own: &Unit, others: &[Unit], barriers: &[Obstacle]) {
        for flight in &mut self.flying {
            let at_m = flight.end_m().map(|end_m| flight.at_m(end_m, self.time));
            let prediction = flight.prediction.as_mut().filter(|prediction| !prediction.is_stopped);
            let (Some(at_m), Some(prediction), Some(row)) = (at_m, prediction, row_of(&flight.effect, own.tables))
            else {
                continue;
            };
            let from_m = std::mem::replace(&mut prediction.tested_m, at_m);
            // With `once`, only the server knows whom it passes through.
            for other in others.iter().filter(|other| !row.is_once && meets(row, [from_m, at_m], own, other)) {
                prediction.met.extend(Some(other.id()).filter(|id| !prediction.met.contains(id)));
            }
            let [from_cm, to_cm] = [from_m, at_m].map(|m| (m * 100.0).as_ivec2());
            prediction.is_stopped =
                prediction.met.len() > row.shape.pierce.into() || barriers.is_between(from_cm, to_cm);
        }
    }
}

fn row_of<'a>(effect: &Effect, tables: &'a Tables) -> Option<&'a EffectRow> {
    tables.groups.get(effect.group)?.rows.get(usize::from(effect.row))
}

/// Whether a projectile that flies along a line hits a unit where it is drawn.
fn meets(row: &EffectRow, [from_m, to_m]: [Vec2; 2], own: &Unit, other: &Unit) -> bool {
    let line_m = to_m - from_m;
    let along = (other.at_m - from_m).dot(line_m) / line_m.length_squared().max(f32::MIN_POSITIVE);
    let gap_m = other.at_m.distance(from_m + line_m * along.clamp(0.0, 1.0));
    let radius_m = row.shape.width_cm.map_or(RADIUS_M, |cm| f32::from(cm) / 200.0);
    let wanted = if row.who == Who::Allies { Relation::Ally } else { Relation::Enemy };
    other.get().is_some_and(|Body { radius_cm }| gap_m <= radius_m + f32::from(radius_cm) / 100.0)
        && other.is_targetable()
        && (row.who == Who::All || other.relation_to(own.allegiance()) == wanted)
}

/// Prediction assumes that an aim at a unit is valid. A projectile is not drawn if the server will plainly refuse it.
fn is_aim_likely_valid<'a>(
    Pulse { cast, from_cm, .. }: &Pulse,
    own: &Unit,
    walls: &Walls,
    find: impl Fn(UnitId) -> Option<Unit<'a>>,
) -> Option<bool> {
    let Aim::Unit(target, at_cm) = cast.aim else { return Some(true) };
    let (row, target) = (own.tables.skills.get(cast.skill)?, find(target)?);
    let radii_cm = own.get::<Body>()?.radius_cm + target.get::<Body>()?.radius_cm;
    let is_in_range = from_cm.as_vec2().distance(at_cm.as_vec2()) <= row.range_cm as f32 + f32::from(radii_cm);
    let is_on_right_side = match row.aim {
        AimKind::Enemy => target.relation_to(own.allegiance()) == Relation::Enemy,
        AimKind::Ally => target.relation_to(own.allegiance()) == Relation::Ally,
        _ => true,
    };
    Some(
        is_in_range
            && is_on_right_side
            && target.is_targetable()
            && walls.is_in_sight(*from_cm, at_cm, &[][..] as &[Obstacle]),
    )
}
