//! Casting, and what a skill bar shows. All of it is predicted, and taken back if the server refuses.

use std::time::Duration;

use glam::Vec2;
use tickwright_data::{SkillId, Tables};
use tickwright_net::Replica;
use tickwright_sim::{
    Aim, Buffs, CastPhase, Clock, Heading, Kind, Level, Loadout, Order, Refusal, Respawning, UnitId, choose_skill,
};

use crate::Client;

/// What a cast is pointed at. A skill takes what it can from it: a direction from a point, or a point from a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Target {
    /// The player's own unit, or the way that it faces.
    #[default]
    Own,
    /// A unit.
    Unit(UnitId),
    /// A place, in metres.
    Point(Vec2),
    /// The way that a vector points.
    Direction(Vec2),
}

/// The player's cast under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Casting {
    /// What is being cast.
    pub skill: SkillId,
    /// A wind-up, a channel or a recovery.
    pub phase: CastPhase,
    /// How much of the phase has passed, from 0 to 1.
    pub progress: f32,
}

/// How soon one of the player's skills can be cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cooldown {
    /// The skill that pressing it would cast, which a buff may have swapped.
    pub skill: SkillId,
    /// The casts that are stored up.
    pub charges: u32,
    /// Until it has a charge and the global cooldown allows it.
    pub wait: Duration,
}

impl Client {
    /// The id of the skill of this name.
    pub fn skill(&self, name: &str) -> Option<SkillId> {
        self.tables()?.skills.find(name)
    }

    /// The player's skills, in the designer's order.
    pub fn skills(&self) -> Vec<SkillId> {
        let skills = |own: crate::Unit| Some(Loadout::skills_of(own.get().as_ref(), own.row()?).to_vec());
        self.own().and_then(skills).unwrap_or_default()
    }

    /// Casts a skill. If the server refuses, a [`CastRefused`](crate::CastRefused) says why.
    pub fn cast(&mut self, skill: SkillId, target: Target) {
        (self.session.input.order, self.target) = (Some(Order::Cast(skill)), target);
    }

    /// Moves the aim of a cast at a point or in a direction, which follows it until release.
    pub fn aim(&mut self, target: Target) {
        self.target = target;
    }

    /// Ends a wind-up or a channel.
    pub fn cancel(&mut self) {
        self.session.input.order = Some(Order::Cancel);
    }

    /// The cast under way.
    pub fn casting(&self) -> Option<Casting> {
        let cast = self.scene.as_ref()?.predictor.actor.cast().filter(|cast| !cast.is_void)?;
        let passed_steps = self.session.steps.as_ref()?.time()? - cast.began_at as f64;
        let progress = (passed_steps / f64::from(cast.steps)).clamp(0.0, 1.0) as f32;
        Some(Casting { skill: cast.skill, phase: cast.phase, progress })
    }

    /// How soon a skill can be cast, if the player has it and has unlocked it.
    pub fn cooldown(&self, pressed: SkillId) -> Option<Cooldown> {
        let (scene, tables) = (self.scene.as_ref()?, self.tables()?);
        let skill = real_skill(&*self.own()?, tables, pressed).ok()?;
        let clock = Clock { tick: scene.predictor.step, hz: scene.content.game.settings.tick_hz };
        let readiness = scene.predictor.actor.readiness(skill, tables.skills.get(skill)?, clock);
        Some(Cooldown {
            skill,
            charges: readiness.charges,
            wait: Duration::from_millis(clock.ms_in(readiness.wait_steps)),
        })
    }

    /// The player's mana, less what they have spent that the server has not yet heard of.
    pub fn mana(&self) -> u32 {
        self.scene.as_ref().map_or(0, |scene| scene.predictor.mana)
    }

    /// How long until the player's unit comes back, if it is dead and will.
    pub fn respawn_wait(&self) -> Option<Duration> {
        let Respawning { at } = self.own()?.get()?;
        let clock = Clock { tick: self.session.tick()?, hz: self.content()?.game.settings.tick_hz };
        Some(Duration::from_millis(clock.ms_in(at.saturating_sub(clock.tick))))
    }

    /// Puts the aim in the input while a cast needs it, with the moment that the screen shows.
    pub(crate) fn take_aim(&mut self) {
        let Some(scene) = &self.scene else { return };
        let is_aiming = self.session.input.order.is_some() || scene.predictor.actor.is_aiming();
        let to_cm = |at_m: Vec2| (at_m * 100.0).round().as_ivec2();
        let aim = match self.target {
            _ if !is_aiming => None,
            Target::Own => {
                self.own().zip(scene.predictor.predicted_cm()).map(|(own, at_cm)| Aim::Unit(own.id(), at_cm))
            }
            Target::Unit(unit) => {
                Some(Aim::Unit(unit, to_cm(self.unit(unit).or(self.own()).map_or(Vec2::ZERO, |it| it.at_m))))
            }
            Target::Point(at_m) => at_m.is_finite().then(|| Aim::Point(to_cm(at_m))),
            Target::Direction(direction) => Heading::of(direction.as_dvec2()).map(Aim::Direction),
        };
        let view_time = is_aiming.then(|| scene.interpolator.time());
        self.session.input.aim = aim.unwrap_or_default();
        self.session.steps.iter_mut().for_each(|steps| steps.view_time = view_time);
    }
}

/// The skill that pressing one casts, by the buffs that the server last showed.
pub(crate) fn real_skill(own: &Replica, tables: &Tables, pressed: SkillId) -> Result<SkillId, Refusal> {
    let row = own.get().and_then(|Kind(kind)| tables.units.get(kind)).ok_or(Refusal::NotKnown)?;
    let Buffs(buffs) = own.get().unwrap_or_default();
    let held = buffs.iter().filter_map(|held| tables.buffs.get(held.buff));
    choose_skill((Loadout::skills_of(own.get().as_ref(), row), Level::of(own.get())), tables, held, pressed)
}
