//! A fight: closing in, finding a place around the enemy, fleeing, and giving up.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    FIGHT_THOUGHT_MS, Mind, Mode, Seen, Thinker,
    access::{self, Access},
    attacks,
    patience::Patience,
    roam, tactics, think_soon,
    threat::{self, Threats},
    way,
};
use crate::{Clock, Heading, Obstacle, Position, Solids, Tick, UnitId, Walk};

/// A longer pause between two thoughts, as while it was possessed, counts as this much.
const PAUSE_MS_MAX: u64 = 1000;
/// A monster that is stuck takes the bodies this near to be what blocks it.
const BLOCKING_CM: u32 = 100;
/// It has got somewhere once it is as far from a place as it walks in this time.
const CIRCLING_RADIUS_S: f64 = 0.5;
/// It waits in line behind allies this near.
const CROWD_CM: u32 = 3000;
/// Within this of where it wants to be, it looks for a place of its own around the enemy.
const SPREADING_CM: f64 = 350.0;
/// It counts as touching from this far.
pub(super) const TOUCH_CM: u32 = 30;
/// It has elbow room with no other's centre within this many of its own radii.
const ELBOW_RADII: i32 = 3;
/// The places tried around an enemy, and how far round it goes in one leg.
const PLACES: u16 = 16;
const TURN_PARTS: u16 = 1 << Heading::BITS;
const ORBIT_PARTS: i32 = TURN_PARTS as i32 / 8;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Fight {
    pub enemy: UnitId,
    pub began_cm: IVec2,
    thought_at: Tick,
    has_called_allies: bool,
    patience: Patience,
    /// It flees once in a fight.
    flees_until: Option<Tick>,
}

impl Fight {
    fn new(began_cm: IVec2, tick: Tick) -> Self {
        let (has_called_allies, patience, flees_until) = Default::default();
        Self { enemy: UnitId::NONE, began_cm, thought_at: tick, has_called_allies, patience, flees_until }
    }

    /// That of a monster that an ally has called.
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

/// Has a unit that an enemy has just possessed turn on them when it is let go, or else go back to where it is now.
pub(crate) fn resent_possession(world: &mut World, entity: Entity, holder: UnitId) {
    begin(world, entity);
    if let Some(mut mind) = world.get_mut::<Mind>(entity) {
        mind.threats.add(holder, 1);
    }
}

/// A unit has done damage to an enemy.
pub(crate) fn note_blow(world: &mut World, entity: Entity) {
    if let Some(mut mind) = world.get_mut::<Mind>(entity)
        && let Mode::Fighting(fight) = &mut mind.mode
    {
        fight.patience.note_blow();
    }
}

pub(super) fn think<'a>(thinker: &mut Thinker<'a>, enemy: Seen<'a>) {
    let (tick, clock) = (thinker.clock.tick, thinker.clock);
    let so_far =
        if let Mode::Fighting(fight) = thinker.mind.mode { fight } else { Fight::new(thinker.own.at_cm, tick) };
    let elapsed_ms = clock.ms_in(tick - so_far.thought_at).min(PAUSE_MS_MAX) as u32;
    let mut fight = Fight { enemy: enemy.id, began_cm: thinker.leash_centre_cm(), thought_at: tick, ..so_far };
    if !std::mem::replace(&mut fight.has_called_allies, true) {
        threat::call_allies(thinker, enemy.id, thinker.ai.assist_cm);
    }
    if thinker.distance_cm(fight.began_cm) > thinker.ai.leash_cm.into()
        || has_lost_patience(thinker, &mut fight.patience)
    {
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
        way::stand(thinker);
        fight.patience.note_reach(false, elapsed_ms);
    } else {
        if thinker.actor.cast().is_none() {
            let is_circling = way::is_walking(thinker) && {
                let radius_cm = CIRCLING_RADIUS_S * f64::from(thinker.speed_cm_per_s);
                fight.patience.is_circling(thinker.own.at_cm, radius_cm, elapsed_ms)
            };
            fight.patience.note_walk(is_circling || way::is_held_up(thinker), elapsed_ms);
        }
        let is_reachable = attack(thinker, &enemy, &mut fight.patience);
        fight.patience.note_reach(is_reachable && !enemy.is_invulnerable(), elapsed_ms);
    }
    thinker.mind.mode = Mode::Fighting(fight);
}

fn back_away(thinker: &mut Thinker, enemy: &Seen) {
    let away = Heading::between(enemy.at_cm, thinker.own.at_cm).unwrap_or_default();
    thinker.decision.input.walk = Walk::Along(away);
    thinker.decision.input.facing = away.into();
}

fn has_lost_patience(thinker: &Thinker, patience: &mut Patience) -> bool {
    if patience.is_tired_of_being_blocked() && (!attacks::is_armed(thinker) || is_in_a_line(thinker)) {
        patience.wait_on();
    }
    patience.is_tired_of_being_blocked() || patience.is_tired_of_having_no_way()
}

/// Whether an ally near it is getting somewhere with a fight, as those at the front of a crowd are.
fn is_in_a_line(thinker: &Thinker) -> bool {
    let mut is_in_a_line = false;
    thinker.look_around(CROWD_CM, |other| {
        if let Some(Mind { mode: Mode::Fighting(fight), .. }) = other.entity.get() {
            is_in_a_line |= fight.patience.is_getting_somewhere() && thinker.is_ally(&other);
        }
    });
    is_in_a_line
}

/// Casts, or walks to where it can. Says whether it has a way to the enemy.
fn attack<'a>(thinker: &mut Thinker<'a>, enemy: &Seen<'a>, patience: &mut Patience) -> bool {
    let keep_cm = tactics::keep_cm(thinker);
    let is_in_place = thinker.gap_cm(enemy) <= keep_cm && thinker.is_in_sight(thinker.own.at_cm, enemy.at_cm);
    if is_in_place {
        patience.note_arrival();
    }
    let is_stuck = patience.is_stuck();
    let blocker = if patience.is_due_to_clear_the_way(thinker.clock) { clear_the_way(thinker, enemy) } else { None };
    if blocker.is_some() {
        patience.note_blocker();
    }

    let mut is_in_doubt = false;
    if tactics::cast(thinker, enemy) || blocker.is_some_and(|blocker| tactics::cast(thinker, &blocker)) {
        way::stand(thinker);
    } else if is_in_place && attacks::is_too_near(thinker, enemy) {
        back_away(thinker, enemy);
    } else if is_in_place {
        spread_out(thinker, enemy, keep_cm);
    } else {
        is_in_doubt = !close_in(thinker, enemy, keep_cm) || is_stuck || thinker.mind.way.ends_short();
    }
    if is_in_place && thinker.decision.input.aim.unit().is_none() && thinker.decision.input.walk == Walk::Stay {
        thinker.face(enemy.at_cm);
    }

    // A survey is dear, so a monster that is getting along makes none, and one in a crowd makes few.
    if is_in_doubt && !thinker.mind.threats.survey(enemy.id).is_some_and(|survey| survey.is_recent(thinker.clock)) {
        access::refresh_survey(thinker, enemy);
    }
    match thinker.mind.threats.survey(enemy.id).map(|survey| survey.access) {
        Some(Access::NoWay) => false,
        // It runs on to the end of its leash, unless it cannot.
        Some(Access::PastLeash) => !is_in_doubt,
        _ => true,
    }
}

/// Calls the idle allies that block it into the fight, and gives the nearest enemy that blocks it.
fn clear_the_way<'a>(thinker: &mut Thinker<'a>, enemy: &Seen) -> Option<Seen<'a>> {
    threat::call_allies(thinker, enemy.id, BLOCKING_CM);
    let rank = |other: &Seen| (thinker.gap_cm(other) as i32, other.id);
    let mut nearest: Option<Seen> = None;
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

/// Says whether there may be a way.
fn close_in(thinker: &mut Thinker, enemy: &Seen, keep_cm: f64) -> bool {
    if let Some(to_cm) = surveyed_place_cm(thinker, enemy) {
        return way::go_to(thinker, to_cm);
    }
    if thinker.gap_cm(enemy) > keep_cm + SPREADING_CM || !thinker.is_in_sight(thinker.own.at_cm, enemy.at_cm) {
        return way::go_to(thinker, enemy.at_cm);
    }
    match way_to_a_place(thinker, enemy, keep_cm, |_| true) {
        Some(to_cm) => way::go_to(thinker, to_cm),
        None => {
            // It waits behind the others for a place to come free.
            way::press_towards(thinker, enemy.at_cm);
            true
        }
    }
}

/// The place to attack from that a survey has found, while the enemy stays where it was. It heeds the survey's
/// fixed bodies in any case.
fn surveyed_place_cm(thinker: &mut Thinker, enemy: &Seen) -> Option<IVec2> {
    let has_fixed_bodies = thinker.mind.threats.survey(enemy.id).is_some_and(|it| !it.fixed_bodies.is_empty());
    if has_fixed_bodies || known_place_cm(&thinker.mind.threats, enemy).is_some() {
        access::refresh_survey(thinker, enemy);
    }
    let fixed_bodies = thinker.mind.threats.survey(enemy.id).map(|survey| survey.fixed_bodies.clone());
    thinker.mind.way.fixed_bodies = fixed_bodies.unwrap_or_default();
    known_place_cm(&thinker.mind.threats, enemy)
}

/// Between blows, one that is shoulder to shoulder with an elder moves round to where there is more room.
fn spread_out(thinker: &mut Thinker, enemy: &Seen, keep_cm: f64) {
    let has_neighbour = |at_cm: IVec2, counts: &dyn Fn(UnitId) -> bool| {
        let reach_cm = ELBOW_RADII * i32::from(thinker.own.body.radius_cm);
        let mut has_one = false;
        thinker.bodies.units_near(at_cm, reach_cm, |unit, entity| {
            let is_near = thinker.bodies.of(entity).0.distance_squared(at_cm) < reach_cm * reach_cm;
            has_one |= is_near && unit != enemy.id && counts(unit);
        });
        has_one
    };
    let is_roomy = |at_cm| !has_neighbour(at_cm, &|unit| unit != thinker.own.id);
    let is_crowded = has_neighbour(thinker.own.at_cm, &|unit| unit < thinker.own.id);
    match is_crowded.then(|| way_to_a_place(thinker, enemy, keep_cm, is_roomy)).flatten() {
        Some(to_cm) => _ = way::go_to(thinker, to_cm),
        None => way::stand(thinker),
    }
}

/// Where to head next, for the nearest free place around the enemy that suits.
fn way_to_a_place(thinker: &Thinker, enemy: &Seen, keep_cm: f64, suits: impl Fn(IVec2) -> bool) -> Option<IVec2> {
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
    // Its own side first, and then further round, either way.
    let step_parts = i32::from(TURN_PARTS / PLACES) * way::handedness(thinker);
    let mut turns = (1..=i32::from(PLACES)).map(|nth| nth / 2 * if nth % 2 == 0 { step_parts } else { -step_parts });
    let turn = turns.find(|&turn| is_free(place(turn, ring_cm)))?;
    let clear_of_others_cm = ring_cm + 2.5 * f64::from(thinker.own.body.radius_cm);
    let detour_cm = place(turn.signum() * ORBIT_PARTS, clear_of_others_cm);
    let can_go_round = turn.abs() > ORBIT_PARTS && way::is_way_clear(thinker, detour_cm);
    Some(if can_go_round { detour_cm } else { place(turn, ring_cm) })
}

fn known_place_cm(threats: &Threats, enemy: &Seen) -> Option<IVec2> {
    let survey = threats.survey(enemy.id).filter(|survey| survey.enemy_cm == enemy.at_cm)?;
    if let Access::From(place_cm) = survey.access { Some(place_cm) } else { None }
}
