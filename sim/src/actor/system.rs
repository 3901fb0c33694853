//! The server's side of steps: who takes one, in what order, and what the world is told of it.

use bevy_ecs::prelude::*;
use glam::IVec2;

use super::{
    Actor, Cast, Change, Drift, EVERY_STEP, Forecast, InputQueue, Movers, NEVER, Stance, StepEvent, Surroundings,
    drift::is_clear_of, forecast::REFRESH_TICKS, input_queue::STEPS_PER_TICK_MAX,
};
use crate::{
    BANK_MS, Body, Clock, Editions, Facing, Gait, Goal, Input, Moment, Motion, Parts, Position, Solids, Speed, Stage,
    Tick, UnitId, Walk, combat::CastValidator, mind::Intent, movement::Bodies, sleep, state::MapState,
};

/// The events of this tick's steps, each with its unit and its player's view lag. Combat drains them.
#[derive(Default)]
pub(crate) struct StepEvents(pub Vec<(UnitId, StepEvent, u16)>);

type Stepper = (
    (Option<&'static mut InputQueue>, &'static mut Actor, &'static mut Position, &'static mut Drift),
    (&'static mut Gait, &'static mut Goal, &'static mut Facing, Option<&'static mut Intent>),
);

/// Units move one at a time, each against where the others now stand, so no two can take the same place.
pub(super) fn take_steps(
    (clock, stage, editions): (Res<Clock>, Res<Stage>, Res<Editions>),
    state: ResMut<MapState>,
    mut validator: CastValidator,
    mut steppers: Query<Stepper>,
    mut seldom_changed: Query<(&mut Speed, &mut Body, &mut Stance)>,
    mut forecasts: Query<&mut Forecast>,
) {
    let MapState { movers, bodies, barriers, step_events, .. } = state.into_inner();
    let Clock { tick, hz: tick_hz } = *clock;
    let walls = stage.terrain.walls();
    let bank_ticks = clock.ticks_in(BANK_MS);
    movers.0.retain(|&(unit, entity)| {
        let Ok((own, (mut gait, mut goal, mut facing, mut intent))) = steppers.get_mut(entity) else { return false };
        let (mut input_queue, mut actor, mut position, mut drift) = own;
        let confirmed_cm = drift.confirmed_cm();
        let from = confirmed_cm.map_or(*position, Position::at);
        let mut motion = Motion { position: from, heading: gait.0, speed: actor.speed, body: bodies.of(entity).1 };
        let mut has_changed = false;
        let asked_before = input_queue.as_ref().map(|it| it.last_input.walk);
        for count in 0..STEPS_PER_TICK_MAX {
            let due = match &mut input_queue {
                Some(input_queue) => input_queue.take_due(tick, bank_ticks, &actor, *facing),
                None if count > 0 => None,
                None => {
                    Some((tick, intent.as_mut().map_or(Input { facing: *facing, ..Input::default() }, |it| it.take())))
                }
            };
            let Some((step, input)) = due else { break };
            let moment = Moment::of(step, &input, tick);
            let taken = drift.next_step();
            let around = Surroundings {
                tick_hz,
                walls,
                barriers: &barriers.solid_at(moment),
                bodies: &bodies.except(entity),
                taken,
            };
            let referee =
                &mut validator.referee((unit, entity), moment, &input, (bodies, barriers, walls), step_events);
            has_changed |= actor.bypass_change_detection().act(&mut motion, (moment, &input), &around, referee);

            let is_walking_freely = motion.heading.is_some() && actor.forced_walk.is_none();
            // Writing an equal value would mark it changed, and have it packed again.
            goal.set_if_neq(if is_walking_freely { input.walk.near_goal(&motion) } else { Goal(None) });
            facing.set_if_neq(input.facing);
            let walk = if motion.heading.is_some() { actor.forced_walk.unwrap_or(input.walk) } else { Walk::Stay };
            input_queue.iter_mut().for_each(|input_queue| input_queue.last_walk = walk);
            if taken.is_some() {
                drift.confirm(motion, walk);
            }
        }
        let mut reached = motion.position;
        if let Some(input_queue) = input_queue.as_ref().filter(|it| it.last_step() < tick && it.last_walk != Walk::Stay)
        {
            let (last_step, others) = (input_queue.last_step(), &bodies.except(entity));
            let step = |motion, walk, count| {
                let clock = Clock { tick: last_step + 1 + count, hz: tick_hz };
                (!actor.is_under_way() && is_clear_of(&barriers.standing(tick), &motion, tick_hz))
                    .then(|| crate::step(motion, walk, clock, walls, &actor.is_blocked_by_bodies().then_some(others)))
            };
            reached = drift.walk_on((motion, input_queue.last_walk), tick - last_step, step).position;
        }
        // A unit that has gone back may find that another has taken its place. It then keeps the provisional one.
        if confirmed_cm.is_some() && actor.is_solid() && !bodies.except(entity).has_room(reached.cm(), motion.body) {
            (reached, *drift) = (*position, Drift::default());
        }
        if position.set_if_neq(reached) {
            bodies.move_to(entity, reached.cm());
        }
        gait.set_if_neq(Gait(motion.heading));
        if has_changed && let Ok((mut speed, mut body, mut stance)) = seldom_changed.get_mut(entity) {
            actor.set_changed();
            speed.set_if_neq(motion.speed);
            body.set_if_neq(motion.body);
            stance.set_if_neq(actor.stance());
            bodies.reshape(entity, motion.body, actor.is_solid());
        }
        let is_forecast_stale = has_changed
            || actor.wakes_at != NEVER
                && (tick.is_multiple_of(REFRESH_TICKS)
                    || input_queue.as_ref().map(|it| it.last_input.walk) != asked_before);
        if is_forecast_stale && let Ok(mut forecast) = forecasts.get_mut(entity) {
            let place = (reached.cm(), motion.body, &bodies.except(entity));
            forecast.set_if_neq(Forecast::of(&actor, place, input_queue.as_deref(), (*clock, &editions)));
        }
        if goal.0.is_some() || goal.is_changed() {
            bodies.set_goal(entity, *goal);
        }
        input_queue.is_some()
            || actor.is_restless()
            || gait.0.is_some()
            || intent.is_some_and(|it| it.0.walk != Walk::Stay)
    });
}

/// Makes a unit without a player take a full step in the next tick.
pub(crate) fn wake(world: &mut World, unit: UnitId, entity: Entity) {
    if world.get::<InputQueue>(entity).is_none()
        && let Some(mut actor) = world.get_mut::<Actor>(entity)
    {
        actor.wakes_at = EVERY_STEP;
        sleep::wake(world, entity);
        world.part_mut::<Movers>().insert(unit, entity);
    }
}

/// Takes a unit that has no player, and has come to rest, off the list of those that step.
pub(crate) fn halt(world: &mut World, unit: UnitId, entity: Entity) {
    world.part_mut::<Movers>().remove(unit);
    world.part_mut::<Bodies>().set_goal(entity, Goal(None));
}

/// Moves a unit to the nearest free place to a point. The move is announced, so a player's client needs no correction.
pub(crate) fn place(world: &mut World, unit: (UnitId, Entity), at_cm: IVec2) {
    let tick = world.resource::<Clock>().tick + 1;
    let grace_ms = world.resource::<Editions>().grace_ms();
    announce(world, unit, Change::Place(at_cm), tick, grace_ms);
}

/// Announces a change in `tick`, and gives the cast that it interrupts, if any.
pub(crate) fn announce(
    world: &mut World,
    (unit, entity): (UnitId, Entity),
    change: Change,
    tick: Tick,
    grace_ms: u32,
) -> Option<Cast> {
    let clock = *world.resource::<Clock>();
    // Between ticks, the unit has one more step to take before anyone is told.
    let last_step =
        world.get::<InputQueue>(entity).map_or(tick, |input_queue| input_queue.last_step() + (tick - clock.tick));
    let grace = clock.ticks_in(grace_ms);
    wake(world, unit, entity);
    let interrupted = world.get_mut::<Actor>(entity)?.announce(change, tick, last_step, grace);
    // The unit's next step would be a tick too late for its neighbours.
    let own = world.entity(entity);
    if let Some((actor, input_queue)) = own.get().zip(own.get()) {
        let bodies = world.part::<Bodies>();
        let (at_cm, body) = bodies.of(entity);
        let forecast =
            Forecast::of(actor, (at_cm, body, &bodies.except(entity)), Some(input_queue), (clock, world.resource()));
        world.get_mut::<Forecast>(entity)?.set_if_neq(forecast);
    }
    interrupted
}
