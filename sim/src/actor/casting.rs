//! A cast from the press to the end of its recovery, and the cooldowns that it starts.

use serde::{Deserialize, Serialize};
use tickwright_data::{DURATION_MS_MAX, SkillId, SkillRow, Tables};

use super::{
    Actor, Launch, Order, Referee, Refusal, StepContext, StepEvent,
    announcements::{STOPS_CASTS, STOPS_LEAPS},
    flight, leap_of,
    limits::is_tick,
};
use crate::{Aim, Clock, Solids, Tick, UnitId};

/// A cast that is pressed up to this early is queued.
const QUEUE_MS: u32 = 300;
/// A drawn unit is smoothed, and so is never exactly where any tick had it.
pub(crate) const RANGE_SLACK_CM: f64 = 25.0;

/// The parts of a cast. A skill has those that its row gives a length, and always the release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CastPhase {
    /// From the press to the release.
    WindUp,
    /// The instant at which it is paid for and takes effect.
    Release,
    /// It is kept up, and takes effect again and again.
    Channel,
    /// It is over, but the caster is still busy.
    Recovery,
    /// It was cancelled, interrupted or refused part of the way through.
    Stopped,
}

/// A cast under way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cast {
    /// What is being cast.
    pub skill: SkillId,
    /// The edition of the tables that it uses.
    pub edition: u32,
    /// What it is pointed at.
    pub aim: Aim,
    /// How far it has come.
    pub phase: CastPhase,
    /// The step at which this phase began.
    pub began_at: Tick,
    /// How many steps the phase takes.
    pub steps: u32,
    /// It has been interrupted. It continues without effect until its player receives the interruption.
    pub is_void: bool,
    pulses: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Queued {
    pressed: SkillId,
    aim: Aim,
    pressed_at: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cooldown {
    skill: SkillId,
    /// The step at which all charges are back. Each cast adds one cooldown to it.
    full_at: Tick,
}

/// How soon a skill can be cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Readiness {
    /// The casts that are stored up.
    pub charges: u32,
    /// The steps until it has a charge and the global cooldown allows it.
    pub wait_steps: u64,
}

impl Cast {
    fn ends_at(&self) -> Tick {
        self.began_at + u64::from(self.steps)
    }

    pub(super) fn is_interruptible(&self) -> bool {
        self.phase != CastPhase::Recovery
    }

    pub(super) fn speed_permille(&self, referee: &impl Referee) -> Option<u16> {
        Some(self.row(referee).filter(|_| self.is_interruptible())?.speed_permille)
    }

    /// A client may not have the newest tables yet.
    fn row<'a>(&self, referee: &'a impl Referee) -> Option<&'a SkillRow> {
        referee.tables(self.edition).skills.get(self.skill)
    }
}

impl Actor {
    /// The cast under way.
    pub fn cast(&self) -> Option<&Cast> {
        self.cast.as_ref()
    }

    /// Whether a cast is under way or waiting, and so still follows the player's aim.
    pub fn is_aiming(&self) -> bool {
        self.queued.is_some() || self.cast.is_some_and(|cast| cast.is_interruptible())
    }

    /// How soon a skill can be cast, as of the step `clock.tick`.
    pub fn readiness(&self, skill: SkillId, row: &SkillRow, clock: Clock) -> Readiness {
        let full_at = self.cooldowns.iter().find(|cooldown| cooldown.skill == skill).map_or(0, |it| it.full_at);
        let owed_steps = full_at.saturating_sub(clock.tick);
        let charge_steps = clock.ticks_in(row.cooldown_ms);
        let charge_wait = owed_steps.saturating_sub(u64::from(row.charges - 1) * charge_steps);
        let gcd_wait = if row.gcd_ms > 0 { self.gcd_ends_at.saturating_sub(clock.tick) } else { 0 };
        let charges = row.charges.saturating_sub(owed_steps.div_ceil(charge_steps.max(1)) as u32);
        Readiness { charges, wait_steps: charge_wait.max(gcd_wait) }
    }

    /// Each skill that is cooling down, and the steps after `step` until all of its charges are back.
    pub(crate) fn cooldowns_left(&self, step: Tick) -> impl Iterator<Item = (SkillId, u64)> {
        self.cooldowns.iter().filter(move |it| it.full_at > step).map(move |it| (it.skill, it.full_at - step))
    }

    pub(crate) fn set_cooldown(&mut self, skill: SkillId, full_at: Tick) {
        self.cooldowns.retain(|cooldown| cooldown.skill != skill);
        self.cooldowns.push(Cooldown { skill, full_at });
    }

    /// Cuts running cooldowns down to what edited tables allow, and says whether that changed any.
    pub(crate) fn shorten_cooldowns(&mut self, tables: &Tables, clock: Clock) -> bool {
        let mut has_changed = false;
        for Cooldown { skill, full_at } in &mut self.cooldowns {
            let row = &tables.skills[*skill];
            let latest = clock.tick + u64::from(row.charges) * clock.ticks_in(row.cooldown_ms);
            has_changed |= *full_at > latest;
            *full_at = latest.min(*full_at);
        }
        has_changed
    }

    pub(super) fn is_casting_within_limits(&self) -> bool {
        self.cast.is_none_or(|cast| is_tick(cast.began_at) && cast.pulses <= DURATION_MS_MAX)
            && self.queued.is_none_or(|queued| is_tick(queued.pressed_at))
            && self.cooldowns.iter().all(|cooldown| is_tick(cooldown.full_at))
            && is_tick(self.gcd_ends_at)
    }

    pub(super) fn advance_casting<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
        &mut self,
        context: &mut StepContext<Barriers, Bodies, impl Referee>,
    ) {
        match (context.input.order, &mut self.queued, &mut self.cast) {
            (Some(Order::Cast(pressed)), queued, _) => {
                *queued = Some(Queued { pressed, aim: context.input.aim, pressed_at: context.moment.step });
            }
            (Some(Order::Cancel), queued, _) => {
                *queued = None;
                self.stop(context.referee);
            }
            (None, Some(Queued { aim, .. }), _) | (None, None, Some(Cast { aim, .. })) => aim.follow(context.input.aim),
            (None, None, None) => {}
        }
        self.pass_phases(context);
        let Some(queued) = self.queued else { return };
        match self.begin(queued, context) {
            Ok(false) => {}
            Ok(true) => {
                self.queued = None;
                self.pass_phases(context);
            }
            Err(why) => {
                self.queued = None;
                context.referee.note(StepEvent::Refused(queued.pressed, why));
            }
        }
    }

    /// Tries to begin a queued cast. `Ok(false)` means that it stays queued.
    fn begin<Barriers: Solids + ?Sized, Bodies: ?Sized>(
        &mut self,
        Queued { pressed, aim, pressed_at }: Queued,
        context: &mut StepContext<Barriers, Bodies, impl Referee>,
    ) -> Result<bool, Refusal> {
        let step = context.moment.step;
        let clock = context.clock;
        let (skill, edition) = context.referee.choose(pressed)?;
        let tables = context.referee.tables(edition);
        let row = tables.skills.get(skill).ok_or(Refusal::NotKnown)?;
        let is_leap = leap_of(tables, row).is_some();
        let blockers = [
            (self.is_dead, Refusal::Dead),
            (!self.can_cast_at(step), Refusal::Disabled),
            (is_leap && self.is_held_by(STOPS_LEAPS), Refusal::Rooted),
        ];
        blockers.into_iter().find(|(is_blocked, _)| *is_blocked).map_or(Ok(()), |(_, why)| Err(why))?;

        let ready_at = step + self.readiness(skill, row, clock).wait_steps;
        let free_at = self.free_at(step, clock, context.referee);
        if ready_at.max(free_at) > pressed_at + clock.ticks_in(QUEUE_MS) {
            return Err(if ready_at > free_at { Refusal::Cooldown } else { Refusal::Busy });
        }
        if ready_at.max(free_at) > step {
            return Ok(false);
        }

        let steps = clock.ticks_in(row.cast_ms) as u32;
        let is_void = self.has_announced(STOPS_CASTS);
        let cast = Cast { skill, edition, aim, phase: CastPhase::WindUp, began_at: step, steps, is_void, pulses: 0 };
        let cast = aimed(cast, row, context)?;
        if !context.referee.can_pay(row.cost) {
            return Err(Refusal::Mana);
        }
        if row.gcd_ms > 0 && (is_leap || !is_void) {
            self.gcd_ends_at = step + clock.ticks_in(row.gcd_ms);
        }
        self.cast = Some(cast);
        context.referee.note(if is_void {
            StepEvent::Refused(pressed, Refusal::Disabled)
        } else {
            StepEvent::Entered(cast)
        });
        Ok(true)
    }

    /// The first step at which it is neither casting nor in flight.
    fn free_at(&self, step: Tick, clock: Clock, referee: &impl Referee) -> Tick {
        let after_cast = self.cast.and_then(|cast| {
            let row = cast.row(referee)?;
            let channel_steps = if cast.phase == CastPhase::WindUp { clock.ticks_in(row.channel_ms) } else { 0 };
            let recovery_steps = if cast.is_interruptible() { clock.ticks_in(row.recovery_ms) } else { 0 };
            Some(cast.ends_at() + channel_steps + recovery_steps)
        });
        let after_flight = self.flight.map(|flight| flight.lands_at.max(step) + 1);
        after_cast.max(after_flight).unwrap_or(step)
    }

    /// Takes the cast through every phase that ends at this step.
    fn pass_phases<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
        &mut self,
        context: &mut StepContext<Barriers, Bodies, impl Referee>,
    ) {
        let step = context.moment.step;
        let clock = context.clock;
        while let Some(mut cast) = self.cast {
            let Some(&SkillRow { channel_ms, recovery_ms, .. }) = cast.row(context.referee) else {
                return self.cast = None;
            };
            let is_over = step >= cast.ends_at();
            let outcome = match cast.phase {
                CastPhase::WindUp if is_over => self.release(&mut cast, context),
                CastPhase::Channel => channel(&mut cast, context),
                _ => Ok(()),
            };
            self.cast = Some(cast);
            if let Err(why) = outcome {
                self.stop(context.referee);
                return context.referee.note(StepEvent::Refused(cast.skill, why));
            }
            let (phase, length_ms) = match cast.phase {
                _ if !is_over => return,
                CastPhase::WindUp if channel_ms > 0 => (CastPhase::Channel, channel_ms),
                CastPhase::WindUp | CastPhase::Channel if recovery_ms > 0 && !cast.is_void => {
                    (CastPhase::Recovery, recovery_ms)
                }
                _ => return self.cast = None,
            };
            let next = Cast { phase, began_at: step, steps: clock.ticks_in(length_ms) as u32, ..cast };
            self.cast = Some(next);
            if !next.is_void {
                context.referee.note(StepEvent::Entered(next));
            }
        }
    }

    fn release<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
        &mut self,
        cast: &mut Cast,
        context: &mut StepContext<Barriers, Bodies, impl Referee>,
    ) -> Result<(), Refusal> {
        let step = context.moment.step;
        let from_cm = context.motion.position.cm();
        let tables = context.referee.tables(cast.edition);
        let row = &tables.skills[cast.skill];
        let leap = leap_of(tables, row).map(|(_, action)| action);
        if cast.is_void && leap.is_none() {
            return Ok(());
        }
        let checked = match aimed(*cast, row, context) {
            _ if leap.is_some() && self.is_held_by(STOPS_LEAPS) => Err(Refusal::Rooted),
            _ if !context.referee.can_pay(row.cost) => Err(Refusal::Mana),
            checked => checked,
        };
        if checked.is_err() && row.gcd_ms > 0 {
            self.gcd_ends_at = step;
        }
        *cast = checked?;

        self.cooldowns.retain(|cooldown| cooldown.full_at > step);
        let charge_steps = context.clock.ticks_in(row.cooldown_ms);
        match self.cooldowns.iter_mut().find(|cooldown| cooldown.skill == cast.skill) {
            Some(cooldown) => cooldown.full_at += charge_steps,
            None if charge_steps > 0 => {
                self.cooldowns.push(Cooldown { skill: cast.skill, full_at: step + charge_steps })
            }
            None => {}
        }

        let touching_cm = context.touching_cm(cast.aim.unit());
        let heading = cast.aim.heading(from_cm, context.input.facing);
        let launch = leap.and_then(|action| Launch::leap(action, cast.aim, heading, row.range_cm, touching_cm));
        let runs_now = row.channel_ms == 0 && !cast.is_void;
        context.referee.note(StepEvent::Released(*cast));
        if let Some(launch) = launch {
            flight::start(self, launch, context);
        }
        if runs_now {
            context.referee.note(StepEvent::Pulsed(*cast, from_cm));
        }
        Ok(())
    }

    fn stop(&mut self, referee: &mut impl Referee) {
        if let Some(cast) = self.cast.take_if(|cast| cast.is_interruptible()).filter(|cast| !cast.is_void) {
            referee.note(StepEvent::Stopped(cast));
        }
    }
}

/// Emits the pulses that are due. They are timed from the start, so their number is the same at any tick rate.
fn channel<Barriers: Solids + ?Sized, Bodies: ?Sized>(
    cast: &mut Cast,
    context: &mut StepContext<Barriers, Bodies, impl Referee>,
) -> Result<(), Refusal> {
    while let Some(row) = cast.row(context.referee).filter(|row| row.every_ms > 0 && !cast.is_void)
        && let due_ms = u64::from(cast.pulses + 1) * u64::from(row.every_ms)
        && due_ms <= row.channel_ms.into()
        && cast.began_at + context.clock.ticks_in(due_ms) <= context.moment.step
    {
        *cast = Cast { pulses: cast.pulses + 1, ..aimed(*cast, row, context)? };
        context.referee.note(StepEvent::Pulsed(*cast, context.motion.position.cm()));
    }
    Ok(())
}

/// Converts the cast's aim to the kind that its skill needs, and has the referee check it.
fn aimed<Barriers: Solids + ?Sized, Bodies: ?Sized>(
    cast: Cast,
    row: &SkillRow,
    context: &StepContext<Barriers, Bodies, impl Referee>,
) -> Result<Cast, Refusal> {
    let from_cm = context.motion.position.cm();
    let aim = cast.aim.fitted(row.aim, row.range_cm, from_cm, context.input.facing).ok_or(Refusal::NoTarget)?;
    let cast = Cast { aim, ..cast };
    context.referee.check_aim(&cast, from_cm)?;
    if let Aim::Unit(target, seen_cm) = aim
        && leap_of(context.referee.tables(cast.edition), row).is_some()
    {
        // The client knows the claimed position too, so it never predicts a charge that these checks refuse.
        let reach_cm = f64::from(row.range_cm + context.touching_cm(Some(target))) + RANGE_SLACK_CM;
        if from_cm.as_dvec2().distance(seen_cm.as_dvec2()) > reach_cm {
            return Err(Refusal::OutOfRange);
        }
        if !context.around.walls.is_in_sight(from_cm, seen_cm, context.around.barriers) {
            return Err(Refusal::NoLineOfSight);
        }
    }
    Ok(cast)
}

impl<Barriers: ?Sized, Bodies: ?Sized, R: Referee> StepContext<'_, Barriers, Bodies, R> {
    /// The distance between the centres of the unit and a target when they touch.
    fn touching_cm(&self, target: Option<UnitId>) -> u32 {
        let target_body = target.and_then(|unit| self.referee.body_of(unit));
        u32::from(self.motion.body.radius_cm + target_body.map_or(0, |body| body.radius_cm))
    }
}
