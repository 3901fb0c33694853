//! The player's actions, casts and click-to-move, and what a skill bar shows of them.
//!
//! All of it is predicted, and undone if the server refuses.

use std::time::Duration;

use glam::Vec2;
use tickwright_data::{SkillId, SkillNumber, SkillRow, Variable};
use tickwright_sim::{Aim, Clock, Heading, Loadout, Order, Pool, Respawning, Tick, Walk};

use crate::{Casting, Client, Cooldown, Target, casting::real_skill, route};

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
        let row = self.cooldown(skill).and_then(|cooldown| self.tables()?.skills.get(cooldown.skill));
        if row.is_some_and(|row| row.hold_ms > 0) {
            self.held = Some((skill, false));
        }
    }

    /// Lets go of a skill with `hold_ms`. It does nothing for other skills, so call it whenever a skill's key comes up.
    pub fn release(&mut self, skill: SkillId) {
        if self.held.is_some_and(|(held, _)| held == skill) {
            self.held = Some((skill, true));
        }
    }

    /// A step takes one order, so the release of a short tap waits until the cast has been taken.
    pub(crate) fn take_release(&mut self) {
        if self.session.input.order.is_none() && self.held.take_if(|(_, is_let_go)| *is_let_go).is_some() {
            self.session.input.order = Some(Order::Release);
        }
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
        let scene = self.scene.as_ref()?;
        let tables = self.tables()?;
        let skill = real_skill(&*self.own()?, tables, pressed).ok()?;
        let clock = Clock { tick: scene.predictor.step, hz: scene.content.game.settings.tick_hz };
        let readiness = scene.predictor.actor.readiness(skill, tables.skills.get(skill)?, clock);
        Some(Cooldown {
            skill,
            charges: readiness.charges,
            wait: Duration::from_millis(clock.ms_in(readiness.wait_steps)),
        })
    }

    /// What one of a skill's times, or its cost, comes to for the player. The column may hold a formula.
    pub fn skill_number(&self, row: &SkillRow, column: SkillNumber) -> u32 {
        let read = |variable| if let Variable::Of(_, stat) = variable { self.own()?.stat(stat) } else { None };
        row.number(column, |variable| read(variable).unwrap_or(0.0))
    }

    /// Whether the player has the mana or other resource that a skill costs.
    pub fn can_pay(&self, row: &SkillRow) -> bool {
        let of_pool = |resource| self.pools().iter().find(|pool| pool.resource == resource).map_or(0, |it| it.points);
        self.skill_number(row, SkillNumber::Cost) <= row.resource.map_or(self.mana(), of_pool)
    }

    /// The player's mana, less what they have spent that the server has not yet heard of.
    pub fn mana(&self) -> u32 {
        self.scene.as_ref().map_or(0, |scene| scene.predictor.resources.mana)
    }

    /// The player's other resources, such as rage, in the same way.
    pub fn pools(&self) -> &[Pool] {
        self.scene.as_ref().map_or(&[], |scene| &scene.predictor.resources.pools.0)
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

    /// Walks to a point by the shortest way round walls, gates and raised walls, and says whether there is one.
    ///
    /// If there is none, or one ceases to be, the unit stops. A portal, a teleport or a respawn ends the walk too.
    pub fn go_to(&mut self, point_m: Vec2) -> bool {
        self.route.asked_at = self.session.newest_step() + 1;
        route::find(self, point_m)
    }

    /// What is left of the way that [`go_to`](Self::go_to) found.
    pub fn route_m(&self) -> impl Iterator<Item = Vec2> {
        self.route.corners_cm.iter().rev().map(|corner_cm| corner_cm.as_vec2() / 100.0)
    }

    pub(crate) fn set_walk(&mut self, walk: Walk) {
        if std::mem::replace(&mut self.session.input.walk, walk) != walk {
            self.route.asked_at = self.session.newest_step() + 1;
        }
    }

    /// Drops a goal that was set before a teleport. It would lead the unit back, for example into the same portal.
    pub(crate) fn end_goal_from_before(&mut self, placed_at: Tick) {
        if self.session.input.walk.goal_cm().is_some() && self.route.asked_at < placed_at {
            self.session.input.walk = Walk::Stay;
        }
    }
}
