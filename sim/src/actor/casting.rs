//! A cast from the press to the end of its recovery.

use serde::{Deserialize, Serialize};
use tickwright_data::{DURATION_MS_MAX, SkillId, SkillNumber, SkillRow};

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
    /// How many steps of the wind-up are from `hold_ms`. Letting go of the key takes away those that are left.
    held_steps: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Queued {
    pressed: SkillId,
    aim: Aim,
    pressed_at: Tick,
    /// The player has let go of the key already.
    is_let_go: bool,
}

impl Cast {
    pub(super) fn ends_at(&self) -> Tick {
        self.began_at + u64::from(self.steps)
    }

    /// The `held_ms` of formulas.
    pub(crate) fn held_ms(&self, row: &SkillRow, clock: Clock) -> u32 {
        (clock.ms_in(self.held_steps.into()) as u32).min(row.hold_ms)
    }

    fn let_go(&mut self, step: Tick) {
        if self.phase == CastPhase::WindUp {
            let spared_steps = self.ends_at().saturating_sub(step).min(self.held_steps.into()) as u32;
            self.steps -= spared_steps;
            self.held_steps -= spared_steps;
        }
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

    pub(super) fn is_casting_within_limits(&self) -> bool {
        self.cast.is_none_or(|cast| {
            is_tick(cast.began_at)
                && cast.pulses <= DURATION_MS_MAX
                && (cast.phase != CastPhase::WindUp || cast.held_steps <= cast.steps)
        }) && self.queued.is_none_or(|queued| is_tick(queued.pressed_at))
            && self.cooldowns.is_within_limits()
    }

    pub(super) fn advance_casting<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
        &mut self,
        context: &mut StepContext<Barriers, Bodies, impl Referee>,
    ) {
        match (context.input.order, &mut self.queued, &mut self.cast) {
            (Some(Order::Cast(pressed)), queued, _) => {
                *queued =
                    Some(Queued { pressed, aim: context.input.aim, pressed_at: context.moment.step, is_let_go: false });
            }
            (Some(Order::Cancel), queued, _) => {
                *queued = None;
                self.stop(context.referee);
            }
            (_, Some(Queued { aim, .. }), _) | (_, None, Some(Cast { aim, .. })) => aim.follow(context.input.aim),
            (_, None, None) => {}
        }
        if context.input.order == Some(Order::Release) {
            self.queued.iter_mut().for_each(|queued| queued.is_let_go = true);
            self.cast.iter_mut().for_each(|cast| cast.let_go(context.moment.step));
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
        Queued { pressed, aim, pressed_at, is_let_go }: Queued,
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

        let held_steps = if is_let_go { 0 } else { clock.ticks_in(row.hold_ms) as u32 };
        let steps = clock.ticks_in(context.referee.number(row, SkillNumber::CastMs)) as u32 + held_steps;
        let is_void = self.has_announced(STOPS_CASTS);
        let phase = CastPhase::WindUp;
        let cast = Cast { skill, edition, aim, phase, began_at: step, steps, is_void, pulses: 0, held_steps };
        let cast = aimed(cast, row, context)?;
        context.referee.check_cost(row)?;
        context.referee.check_condition(row, cast.aim)?;
        if row.gcd_ms > 0 && (is_leap || !is_void) {
            self.cooldowns.gcd_ends_at = step + clock.ticks_in(context.referee.number(row, SkillNumber::GcdMs));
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
            let steps_of = |column| clock.ticks_in(referee.number(row, column));
            let channel_steps = if cast.phase == CastPhase::WindUp { steps_of(SkillNumber::ChannelMs) } else { 0 };
            let recovery_steps = if cast.is_interruptible() { steps_of(SkillNumber::RecoveryMs) } else { 0 };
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
            let Some(row) = cast.row(context.referee) else { return self.cast = None };
            let is_channelled = row.channel_ms > 0;
            let channel_ms = context.referee.number(row, SkillNumber::ChannelMs);
            let recovery_ms = context.referee.number(row, SkillNumber::RecoveryMs);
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
                CastPhase::WindUp if is_channelled => (CastPhase::Channel, channel_ms),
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
        let checked = if leap.is_some() && self.is_held_by(STOPS_LEAPS) {
            Err(Refusal::Rooted)
        } else {
            let aimed = context.referee.check_cost(row).and_then(|()| aimed(*cast, row, context));
            aimed.and_then(|cast| context.referee.check_condition(row, cast.aim).map(|()| cast))
        };
        if checked.is_err() && row.gcd_ms > 0 {
            self.cooldowns.gcd_ends_at = step;
        }
        *cast = checked?;
        self.cooldowns.start(cast.skill, row, context.referee.number(row, SkillNumber::CooldownMs), context.clock);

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
        // A formula is read only once, for the length of the phase.
        && (due_ms <= row.channel_ms.into() || row.formula(SkillNumber::ChannelMs).is_some())
        && cast.began_at + context.clock.ticks_in(due_ms) <= context.moment.step.min(cast.ends_at())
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
