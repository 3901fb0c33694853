//! A fight: closing in, finding a place around the enemy, fleeing, and giving up.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    FIGHT_THOUGHT_MS, Mind, Mode, Thinker, UnitRef,
    access::{self, Access, AccessCheck},
    attacks, path, roam, tactics, think_soon,
    threat::{self, Threats},
    timers::GiveUpTimers,
};
use crate::{Clock, Heading, Obstacle, Position, Solids, Tick, UnitId, Walk};

/// A longer pause between two thoughts, such as during possession, counts as this much.
const PAUSE_MS_MAX: u64 = 1000;
/// The bodies this near to a stuck monster count as blocking it.
const BLOCKING_CM: u32 = 100;
/// A monster is not circling once it is as far from a place as it walks in this time.
const CIRCLING_RADIUS_S: f64 = 0.5;
/// A blocked monster keeps waiting while an ally this near makes progress.
const CROWD_CM: u32 = 3000;
/// This close to its attack range, a monster looks for a free place around the enemy.
const SPREADING_CM: f64 = 350.0;
/// A gap this small counts as touching.
pub(super) const TOUCH_CM: u32 = 30;
/// A monster is crowded if another unit's centre is within this many of its own radii.
const SPACING_RADII: i32 = 3;
/// How many places are tried around an enemy.
const PLACES: u16 = 16;
const TURN_PARTS: u16 = 1 << Heading::BITS;
/// How far round its enemy a monster walks in one leg.
const ORBIT_PARTS: i32 = TURN_PARTS as i32 / 8;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Fight {
    pub enemy: UnitId,
    pub began_cm: IVec2,
    thought_at: Tick,
    has_called_allies: bool,
    timers: GiveUpTimers,
    /// Stays set, because a monster flees only once in a fight.
    flees_until: Option<Tick>,
}

impl Fight {
    fn new(began_cm: IVec2, tick: Tick) -> Self {
        Self {
            enemy: UnitId::NONE,
            began_cm,
            thought_at: tick,
            has_called_allies: false,
            timers: GiveUpTimers::default(),
            flees_until: None,
        }
    }

    /// The fight of a monster that an ally has called.
    pub fn joined(enemy: UnitId, began_cm: IVec2, tick: Tick) -> Self {
        Self { enemy, has_called_allies: true, ..Self::new(began_cm, tick) }
    }
}

/// Starts a monster's fight before its next thought, so that it resets even if its attacker is gone by then.
pub(super) fn begin(world: &mut World, entity: Entity) {
    let is_idle = world.get::<Mind>(entity).is_some_and(|mind| !matches!(mind.mode, Mode::Fighting(_)));
    if is_idle && let Some(position) = world.get::<Position>(entity) {
        let fight = Fight::new(position.cm(), world.resource::<Clock>().tick);
        world.get_mut::<Mind>(entity).expect("it was just read").mode = Mode::Fighting(fight);
        think_soon(world, entity);
    }
}

/// Makes a newly possessed unit attack `holder` when it is released, or else return to where it is now.
pub(crate) fn note_possession(world: &mut World, entity: Entity, holder: UnitId) {
    begin(world, entity);
    if let Some(mut mind) = world.get_mut::<Mind>(entity) {
        mind.threats.add(holder, 1);
    }
}

/// Notes that a unit has damaged an enemy, which proves that it can reach one.
pub(crate) fn note_damage_dealt(world: &mut World, entity: Entity) {
    if let Some(mut mind) = world.get_mut::<Mind>(entity)
        && let Mode::Fighting(fight) = &mut mind.mode
    {
        fight.timers.note_damage_dealt();
    }
}

pub(super) fn think<'a>(thinker: &mut Thinker<'a>, enemy: UnitRef<'a>) {
    let tick = thinker.clock.tick;
    let clock = thinker.clock;
    let so_far =
        if let Mode::Fighting(fight) = thinker.mind.mode { fight } else { Fight::new(thinker.own.at_cm, tick) };
    let elapsed_ms = clock.ms_in(tick - so_far.thought_at).min(PAUSE_MS_MAX) as u32;
    let mut fight = Fight { enemy: enemy.id, began_cm: thinker.leash_centre_cm(), thought_at: tick, ..so_far };
    if !std::mem::replace(&mut fight.has_called_allies, true) {
        threat::call_allies(thinker, enemy.id, thinker.ai.assist_cm);
    }
    if thinker.distance_cm(fight.began_cm) > thinker.ai.leash_cm.into() || should_give_up(thinker, &mut fight.timers) {
        return roam::give_up(thinker, fight.began_cm);
    }
    let may_flee = fight.flees_until.is_none() && thinker.ai.flee_permille > 0;
    if may_flee && thinker.own.health_permille() < thinker.ai.flee_permille.into() {
        fight.flees_until = Some(tick + clock.ticks_in(thinker.ai.flee_ms));
    }

    thinker.think_again_in(clock.ticks_in(FIGHT_THOUGHT_MS));
    if fight.flees_until.is_some_and(|until| tick < until) {
        back_away(thinker, &enemy);
    } else if enemy.is_sheltered(clock) {
        path::stand(thinker);
        fight.timers.note_reach(false, elapsed_ms);
    } else {
        if thinker.actor.cast().is_none() {
            let is_circling = path::is_walking(thinker) && {
                let radius_cm = CIRCLING_RADIUS_S * f64::from(thinker.speed_cm_per_s);
                fight.timers.is_circling(thinker.own.at_cm, radius_cm, elapsed_ms)
            };
            fight.timers.note_walk(is_circling || path::is_held_up(thinker), elapsed_ms);
        }
        let is_reachable = attack(thinker, &enemy, &mut fight.timers);
        fight.timers.note_reach(is_reachable && !enemy.is_invulnerable(), elapsed_ms);
    }
    thinker.mind.mode = Mode::Fighting(fight);
}

fn back_away(thinker: &mut Thinker, enemy: &UnitRef) {
    let away = Heading::between(enemy.at_cm, thinker.own.at_cm).unwrap_or_default();
    thinker.decision.input.walk = Walk::Along(away);
    thinker.decision.input.facing = away.into();
}

fn should_give_up(thinker: &Thinker, timers: &mut GiveUpTimers) -> bool {
    if timers.is_blocked_too_long() && (!attacks::is_armed(thinker) || is_queueing(thinker)) {
        timers.keep_waiting();
    }
    timers.is_blocked_too_long() || timers.is_unreachable_too_long()
}

/// Whether a nearby ally is making progress in a fight, as those at the front of a crowd are.
fn is_queueing(thinker: &Thinker) -> bool {
    let mut is_queueing = false;
    thinker.look_around(CROWD_CM, |other| {
        if let Some(Mind { mode: Mode::Fighting(fight), .. }) = other.entity.get() {
            is_queueing |= fight.timers.is_making_progress() && thinker.is_ally(&other);
        }
    });
    is_queueing
}

/// Casts, or walks into range. Returns whether the enemy is reachable.
fn attack<'a>(thinker: &mut Thinker<'a>, enemy: &UnitRef<'a>, timers: &mut GiveUpTimers) -> bool {
    let keep_cm = tactics::keep_cm(thinker);
    let is_in_place = thinker.gap_cm(enemy) <= keep_cm && thinker.is_in_sight(thinker.own.at_cm, enemy.at_cm);
    if is_in_place {
        timers.note_arrival();
    }
    let is_stuck = timers.is_stuck();
    let blocker = if timers.is_due_to_clear_the_way(thinker.clock) { clear_the_way(thinker, enemy) } else { None };
    if blocker.is_some() {
        timers.note_blocker();
    }

    let mut is_in_doubt = false;
    let mut has_route = true;
    if tactics::cast(thinker, enemy) || blocker.is_some_and(|blocker| tactics::cast(thinker, &blocker)) {
        path::stand(thinker);
    } else if is_in_place && attacks::is_too_near(thinker, enemy) {
        back_away(thinker, enemy);
    } else if is_in_place {
        spread_out(thinker, enemy, keep_cm);
    } else {
        has_route = close_in(thinker, enemy, keep_cm) && !thinker.mind.path.ends_short();
        is_in_doubt = is_stuck || !has_route;
    }
    if is_in_place && thinker.decision.input.aim.unit().is_none() && thinker.decision.input.walk == Walk::Stay {
        thinker.face(enemy.at_cm);
    }

    // An access check is expensive, so only a monster in doubt makes one, and not in every thought.
    let is_valid =
        |check: &AccessCheck| check.is_recent(thinker.clock) || has_route && check.was_lately_clear(thinker.clock);
    if is_in_doubt && !thinker.mind.threats.access_check(enemy.id).is_some_and(is_valid) {
        access::refresh_check(thinker, enemy);
    }
    match thinker.mind.threats.access_check(enemy.id).map(|check| check.access) {
        Some(Access::NoWay) => false,
        // The monster chases to the end of its leash, unless it is blocked first.
        Some(Access::PastLeash) => !is_in_doubt,
        _ => true,
    }
}

/// Calls the idle allies that block the monster into the fight, and returns the nearest enemy that blocks it.
fn clear_the_way<'a>(thinker: &mut Thinker<'a>, enemy: &UnitRef) -> Option<UnitRef<'a>> {
    threat::call_allies(thinker, enemy.id, BLOCKING_CM);
    let rank = |other: &UnitRef| (thinker.gap_cm(other) as i32, other.id);
    let mut nearest: Option<UnitRef> = None;
    thinker.look_around(BLOCKING_CM, |other| {
        if nearest.is_none_or(|nearest| rank(&other) < rank(&nearest))
            && thinker.can_target(&other)
            && thinker.is_in_sight(thinker.own.at_cm, other.at_cm)
        {
            nearest = Some(other);
        }
    });
    nearest
}

/// Walks towards a place to attack from. Returns false if there is no route.
fn close_in(thinker: &mut Thinker, enemy: &UnitRef, keep_cm: f64) -> bool {
    let is_far = thinker.gap_cm(enemy) > keep_cm + SPREADING_CM;
    if let Some(to_cm) = checked_place_cm(thinker, enemy, is_far) {
        return path::go_to(thinker, to_cm);
    }
    if is_far || !thinker.is_in_sight(thinker.own.at_cm, enemy.at_cm) {
        return path::go_to(thinker, enemy.at_cm);
    }
    match next_point_to_free_place(thinker, enemy, keep_cm, |_| true) {
        Some(to_cm) => path::go_to(thinker, to_cm),
        None => {
            // The monster waits behind the others for a free place.
            path::walk_straight(thinker, enemy.at_cm);
            true
        }
    }
}

/// The place to attack from that an access check has found, if the enemy has not moved since.
/// Also passes the check's fixed bodies on to later route searches.
fn checked_place_cm(thinker: &mut Thinker, enemy: &UnitRef, is_far: bool) -> Option<IVec2> {
    let needs_refresh = |check: &AccessCheck| {
        let has_place = known_place_cm(&thinker.mind.threats, enemy).is_some();
        // Near the enemy, an old place would keep the monster from looking for a free one.
        !check.fixed_bodies.is_empty() || has_place && !(is_far && check.was_lately_clear(thinker.clock))
    };
    if thinker.mind.threats.access_check(enemy.id).is_some_and(needs_refresh) {
        access::refresh_check(thinker, enemy);
    }
    let fixed_bodies = thinker.mind.threats.access_check(enemy.id).map(|check| check.fixed_bodies.clone());
    thinker.mind.path.fixed_bodies = fixed_bodies.unwrap_or_default();
    known_place_cm(&thinker.mind.threats, enemy)
}

/// Between attacks, a monster that is crowded by a unit with a lower id moves to where there is more room.
fn spread_out(thinker: &mut Thinker, enemy: &UnitRef, keep_cm: f64) {
    let has_neighbour = |at_cm: IVec2, counts: &dyn Fn(UnitId) -> bool| {
        let reach_cm = SPACING_RADII * i32::from(thinker.own.body.radius_cm);
        let mut has_one = false;
        thinker.bodies.units_near(at_cm, reach_cm, |unit, entity| {
            let is_near = thinker.bodies.of(entity).0.distance_squared(at_cm) < reach_cm * reach_cm;
            has_one |= is_near && unit != enemy.id && counts(unit);
        });
        has_one
    };
    let is_roomy = |at_cm| !has_neighbour(at_cm, &|unit| unit != thinker.own.id);
    let is_crowded = has_neighbour(thinker.own.at_cm, &|unit| unit < thinker.own.id);
    match is_crowded.then(|| next_point_to_free_place(thinker, enemy, keep_cm, is_roomy)).flatten() {
        Some(to_cm) => _ = path::go_to(thinker, to_cm),
        None => path::stand(thinker),
    }
}

/// The next point on the way to the nearest free place around the enemy that `suits` accepts.
fn next_point_to_free_place(
    thinker: &Thinker,
    enemy: &UnitRef,
    keep_cm: f64,
    suits: impl Fn(IVec2) -> bool,
) -> Option<IVec2> {
    let touching_cm = f64::from(thinker.own.body.radius_cm + enemy.body.radius_cm);
    let ring_cm = touching_cm + 0.7 * keep_cm;
    let own_side = Heading::between(enemy.at_cm, thinker.own.at_cm).unwrap_or_default();
    let place =
        |turn: i32, radius_cm| Heading::new(own_side.parts().wrapping_add(turn as u16)).ahead(enemy.at_cm, radius_cm);
    // In a crowd every place is tried, so the bodies near the ring are listed once. 2 cm absorb rounding.
    let reach_cm = ring_cm as i32 + i32::from(thinker.own.body.radius_cm) + 2;
    let mut others = SmallVec::<[Obstacle; 32]>::new();
    thinker.bodies.except(thinker.own.entity.id()).near(enemy.at_cm, reach_cm, |other| others.push(other));
    let is_free = |at_cm| {
        !others.iter().any(|other| other.overlaps(at_cm, thinker.own.body))
            && (thinker.terrain.walls(), &thinker.standing_barriers()).has_room(at_cm, thinker.own.body)
            && suits(at_cm)
            && thinker.is_in_sight(at_cm, enemy.at_cm)
    };
    // The monster's own side comes first, and then places further round, in both directions.
    let step_parts = i32::from(TURN_PARTS / PLACES) * path::turn_direction(thinker);
    let mut turns = (1..=i32::from(PLACES)).map(|nth| nth / 2 * if nth % 2 == 0 { step_parts } else { -step_parts });
    let turn = turns.find(|&turn| is_free(place(turn, ring_cm)))?;
    let clear_of_others_cm = ring_cm + 2.5 * f64::from(thinker.own.body.radius_cm);
    let detour_cm = place(turn.signum() * ORBIT_PARTS, clear_of_others_cm);
    let can_go_round = turn.abs() > ORBIT_PARTS && path::is_way_clear(thinker, detour_cm);
    Some(if can_go_round { detour_cm } else { place(turn, ring_cm) })
}

fn known_place_cm(threats: &Threats, enemy: &UnitRef) -> Option<IVec2> {
    let check = threats.access_check(enemy.id).filter(|check| check.enemy_cm == enemy.at_cm)?;
    if let Access::From(place_cm) = check.access { Some(place_cm) } else { None }
}
