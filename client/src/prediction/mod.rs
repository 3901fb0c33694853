//! Predicts the player's own unit: the last state from the server, plus the steps that the server has not confirmed.

mod neighbours;
mod referee;

use std::sync::Arc;

use glam::{IVec2, Vec2};
use tickwright_data::{Controls, Tables};
use tickwright_net::{Mirror, Own};
use tickwright_sim::{
    Actor, Barrier, Cast, Facing, Gait, Moment, Motion, Obstacle, Stance, Surroundings, Terrain, Tick, UnitId, Walker,
    nearness,
};

use crate::{
    blend::{self, GLIDE_M_MAX},
    interpolation::Extrapolated,
    steps::Steps,
};
use {
    neighbours::Neighbours,
    referee::{PredictionReferee, Resources},
};

/// How often, and how far, snapshots have moved the prediction. These are before any smoothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Corrections {
    /// How many snapshots moved it at all.
    pub count: u64,
    /// How far the last of them did.
    pub latest_m: f32,
    /// The likely cause of the last one.
    pub latest_cause: Surprise,
    /// The furthest that one did.
    pub largest_m: f32,
}

/// The likely cause of a correction, guessed from how the prediction changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Surprise {
    /// A body did not go on as it had been going, or was not there to be seen.
    #[default]
    Bodies,
    /// A flight was refused, or did not start or end where it was expected to.
    Flight,
    /// Something that was done to the unit started at its deadline, or a cast that slows it was refused.
    Effect,
    /// The server gave up waiting for inputs.
    LostInputs,
}

/// The tables, and the barriers in view.
pub(crate) type StepData<'a> = (&'a Tables, &'a [(UnitId, Barrier)]);

/// A run of a cast's group, at a release or in a channel.
pub(crate) struct Pulse {
    pub step: Tick,
    pub cast: Cast,
    pub from_cm: IVec2,
    pub facing: Facing,
}

pub(crate) struct Predictor {
    pub terrain: Arc<Terrain>,
    tick_hz: u32,
    /// The result of `step`.
    motion: Option<Motion>,
    pub actor: Actor,
    pub resources: Resources,
    pub step: Tick,
    /// The pulses of steps that were taken for the first time, and not in a replay. The scene takes them.
    pub new_pulses: Vec<Pulse>,
    furthest_step: Tick,
    /// The last actor from the server, and the tick in which it changed.
    confirmed: (Actor, Tick),
    neighbours: Neighbours,
    solid_barriers: Vec<Obstacle>,
    /// Whether any step since the last confirmed state was in flight.
    has_flown: bool,
    pub corrections: Corrections,
    /// The drawn unit glides to the newest step's place, and gets there when the step after it is due.
    glide_m: Vec2,
    glide_time: f64,
    glide_ends: f64,
    /// What is left to blend out of past corrections.
    error_m: Vec2,
}

impl Predictor {
    pub fn new(terrain: Arc<Terrain>, tick_hz: u32) -> Self {
        Self {
            terrain,
            tick_hz,
            motion: None,
            actor: Actor::default(),
            resources: Resources::default(),
            step: 0,
            new_pulses: Vec::new(),
            furthest_step: 0,
            confirmed: (Actor::default(), 0),
            neighbours: Neighbours::default(),
            solid_barriers: Vec::new(),
            has_flown: false,
            corrections: Corrections::default(),
            glide_m: Vec2::ZERO,
            glide_time: 0.0,
            glide_ends: 0.0,
            error_m: Vec2::ZERO,
        }
    }

    /// Forgets the unit, since the player has another.
    pub fn change_unit(&mut self) {
        *self = Self { corrections: self.corrections, ..Self::new(self.terrain.clone(), self.tick_hz) };
    }

    pub fn drawn_m(&self) -> Vec2 {
        self.glide_m + self.error_m
    }

    /// The barriers that were solid at the newest step.
    pub fn solid_barriers(&self) -> &[Obstacle] {
        &self.solid_barriers
    }

    pub fn predicted_cm(&self) -> Option<IVec2> {
        self.motion.map(|motion| motion.position.cm())
    }

    /// The tick in which the server last teleported the unit, as far as is confirmed.
    pub fn placed_at(&self) -> Option<Tick> {
        self.motion.map(|_| self.confirmed.0.placed_at())
    }

    /// Where a unit is thought to be at the player's own drawn time, and how near it is.
    pub fn neighbour_ahead(&self, unit: UnitId) -> Extrapolated {
        let at_m = self.neighbours.place_m(unit, (self.step + 1) as f64 - self.glide_time)?;
        Some((at_m, nearness(f64::from(at_m.distance(self.glide_m)) * 100.0) as f32))
    }

    /// Starts again from the server's state, and replays the steps since.
    pub fn reconcile(&mut self, mirror: &Mirror, steps: &Steps, step_data: StepData) {
        let Some(Own { replica, position, last_step }) = mirror.own() else { return };
        let (Some(Gait(heading)), Some(speed), Some(body)) = (replica.get(), replica.get(), replica.get()) else {
            return;
        };
        if self.confirmed.1 != replica.changed_at()
            && let Some(actor) = replica.get().filter(Actor::is_within_limits)
        {
            self.confirmed = (actor, replica.changed_at());
        }
        let heading_for_cm = self.actor.flight_end().map(|(to_cm, _)| to_cm).or(self.predicted_cm());
        self.neighbours.gather(
            mirror,
            step_data.0,
            [position.cm(), heading_for_cm.unwrap_or(position.cm())],
            (body, *last_step),
        );
        let before = self.motion.replace(Motion { position: *position, heading, speed, body });
        let had_flown = std::mem::take(&mut self.has_flown);
        let expected_controls = self.actor.controls();
        self.actor.clone_from(&self.confirmed.0);
        (self.step, self.resources) = (*last_step, Resources::of(replica));
        self.replay(mirror, steps, step_data);

        let after_m = self.predicted_m();
        let Some(before_m) = before.map(|motion| motion.position.metres()) else { return self.glide_m = after_m };
        let correction_m = after_m - before_m;
        if correction_m != Vec2::ZERO {
            let Corrections { count, latest_m, latest_cause, largest_m } = &mut self.corrections;
            let is_speed_off = before.zip(self.motion).is_some_and(|(before, after)| before.speed != after.speed);
            let has_effect =
                is_speed_off || expected_controls != self.actor.controls() || self.actor.stance() == Stance::Dead;
            let evidence = [
                (steps.were_inputs_dropped(), Surprise::LostInputs),
                (had_flown || self.has_flown, Surprise::Flight),
                (has_effect || self.actor.controls() != Controls::NONE, Surprise::Effect),
            ];
            *latest_cause = evidence.into_iter().find(|(holds, _)| *holds).map_or(Surprise::Bodies, |(_, cause)| cause);
            (*count, *latest_m) = (*count + 1, correction_m.length());
            *largest_m = largest_m.max(*latest_m);
            self.glide_m += correction_m;
            self.error_m = blend::absorb(self.error_m, correction_m);
        }
    }

    /// Takes any new steps, and moves the drawn unit on to the input clock's time.
    pub fn advance(&mut self, mirror: &Mirror, steps: &Steps, step_data: StepData) {
        let Some(time) = steps.time() else { return };
        let before_m = self.predicted_m();
        let was_dead = self.actor.stance() == Stance::Dead;
        self.replay(mirror, steps, step_data);
        if self.predicted_m() != before_m {
            let has_jumped = was_dead || self.predicted_m().distance(before_m) > GLIDE_M_MAX;
            self.glide_ends = if has_jumped { time } else { (self.step + 1) as f64 };
        }
        let elapsed = (time - std::mem::replace(&mut self.glide_time, time)).max(0.0);
        let left = (self.glide_ends - time).max(0.0);
        let share = if left > 0.0 { elapsed / (elapsed + left) } else { 1.0 };
        self.glide_m = self.glide_m.lerp(self.predicted_m(), share as f32);
        self.error_m *= blend::share_left(elapsed, self.tick_hz.into());
    }

    fn predicted_m(&self) -> Vec2 {
        self.motion.map_or(Vec2::ZERO, |motion| motion.position.metres())
    }

    fn replay(&mut self, mirror: &Mirror, steps: &Steps, (tables, barriers): StepData) {
        let (Some(motion), Some(own)) = (&mut self.motion, mirror.own()) else { return };
        let own_id = own.replica.id();
        let tick_hz = self.tick_hz;
        let walls = self.terrain.walls();
        for input in steps.after(self.step) {
            self.step += 1;
            let moment = Moment::of(self.step, &input, self.step);
            self.solid_barriers.clear();
            self.solid_barriers.extend(barriers.iter().filter(|it| it.1.is_solid(moment)).map(|it| it.1.obstacle));
            let barriers = &self.solid_barriers[..];
            let solid_self = |actor: &Actor, motion: &Motion| actor.is_solid().then(|| Walker::new(motion, input.walk));

            // Within a tick, the server moves units in order of id.
            self.neighbours.step(..own_id, self.step, solid_self(&self.actor, motion), (walls, barriers, tick_hz));
            let bodies = &(&self.neighbours.bodies(), &self.neighbours.distant_bodies(mirror, tables, self.step));
            let around = Surroundings { tick_hz, walls, barriers, bodies, taken: None };
            let referee = &mut PredictionReferee {
                tables,
                mirror,
                own: &own.replica,
                resources: &mut self.resources,
                pulses: Vec::new(),
            };
            let from_cm = motion.position.cm();
            self.actor.act(motion, (moment, &input), &around, referee);
            if self.step > self.furthest_step {
                let (step, facing) = (self.step, input.facing);
                self.new_pulses.extend(referee.pulses.drain(..).map(|(cast, from_cm)| Pulse {
                    step,
                    cast,
                    from_cm,
                    facing,
                }));
                self.furthest_step = step;
            }
            self.has_flown |= motion.heading.is_none() && motion.position.cm() != from_cm;
            self.neighbours.step(own_id.., self.step, solid_self(&self.actor, motion), (walls, barriers, tick_hz));
        }
    }
}
