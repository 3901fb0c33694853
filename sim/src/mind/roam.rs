//! What a monster does outside a fight: returning, following its summoner, patrolling or wandering.

use glam::IVec2;
use rand::RngExt;
use tickwright_data::Camp;

use super::{FIGHT_THOUGHT_MS, Mode, Thinker, UnitRef, path};
use crate::{Heading, Tick};

/// A returning monster is teleported if walking takes longer than this.
const RETURN_MS_MAX: u32 = 15_000;
/// A monster returns to within this distance, or each new fight could draw it further from home.
const RETURN_SLACK_CM: u16 = 20;
const WANDER_MS_MAX: u32 = 10_000;
/// A pet further behind than this would soon be out of sight, so it is teleported to its summoner.
const PET_GAP_CM_MAX: f64 = 2500.0;
/// A pet that is this near to its summoner steps aside, so as not to block them.
const PET_GAP_CM_MIN: f64 = 60.0;
/// A monster has arrived within this many of its own radii, since others may have the same goal.
const ARRIVAL_RADII: f64 = 4.0;

pub(super) fn think(thinker: &mut Thinker) {
    let patrol = thinker.mind.camp.and_then(|camp| thinker.terrain.map().camps.get(camp as usize));
    if let Some(summoner) = thinker.summoner() {
        follow(thinker, &summoner);
    } else if let Mode::Fighting(fight) = thinker.mind.mode {
        give_up(thinker, fight.began_cm);
    } else if let Some(camp) = patrol.filter(|camp| !camp.patrol_cm.is_empty()) {
        walk_patrol(thinker, camp);
    } else {
        wander(thinker);
    }
}

/// The monster resets now and again on arrival, in case the game changes it on the way.
pub(super) fn give_up(thinker: &mut Thinker, to_cm: IVec2) {
    let until = thinker.clock.tick + thinker.clock.ticks_in(RETURN_MS_MAX);
    thinker.mind.threats.clear();
    thinker.mind.path.fixed_bodies.clear();
    thinker.mind.mode = Mode::Returning { to_cm, until };
    thinker.decision.is_reset = true;
    go_back(thinker, to_cm, until);
}

pub(super) fn go_back(thinker: &mut Thinker, to_cm: IVec2, until: Tick) {
    let (to_cm, is_there) = match thinker.summoner() {
        Some(summoner) => (summoner.at_cm, is_at(thinker, summoner.at_cm)),
        None => (to_cm, has_come_within(thinker, RETURN_SLACK_CM, to_cm)),
    };
    if is_there || thinker.clock.tick >= until || !path::go_to(thinker, to_cm) {
        thinker.decision.teleport_cm = Some(to_cm).filter(|_| !is_there);
        (thinker.decision.is_reset, thinker.decision.is_back) = (true, true);
        rest(thinker);
    }
}

fn follow(thinker: &mut Thinker, summoner: &UnitRef) {
    thinker.decision.is_reset = matches!(thinker.mind.mode, Mode::Fighting(_));
    thinker.decision.is_back = thinker.decision.is_reset;
    thinker.mind.mode = Mode::Idle;
    thinker.mind.path.fixed_bodies.clear();
    thinker.think_again_in(thinker.clock.ticks_in(FIGHT_THOUGHT_MS));
    let gap_cm = thinker.gap_cm(summoner);
    if gap_cm < PET_GAP_CM_MIN.min(f64::from(thinker.ai.follow_cm) / 2.0) {
        path::sidestep(thinker, summoner.at_cm);
    } else if gap_cm <= thinker.ai.follow_cm.into() {
        path::stand(thinker);
    } else if gap_cm > PET_GAP_CM_MAX || !path::go_to(thinker, summoner.at_cm) {
        thinker.decision.teleport_cm = Some(summoner.at_cm);
    }
}

fn walk_patrol(thinker: &mut Thinker, Camp { patrol_cm, is_patrol_a_loop, .. }: &Camp) {
    let count = patrol_cm.len();
    let round = if *is_patrol_a_loop { count } else { 2 * count - 2 };
    let corner = |leg: u32| {
        patrol_cm[Some(leg as usize % round).filter(|&it| it < count).unwrap_or(round - leg as usize % round)]
    };
    let next = |leg: u32| (leg + 1) % round as u32;
    if is_at(thinker, corner(thinker.mind.patrol_leg)) {
        thinker.mind.patrol_leg = next(thinker.mind.patrol_leg);
    }
    // A corner that is behind a closed gate, or in a wall, is skipped.
    if !path::go_to(thinker, corner(thinker.mind.patrol_leg)) {
        thinker.mind.patrol_leg = next(thinker.mind.patrol_leg);
    }
}

fn wander(thinker: &mut Thinker) {
    let tick = thinker.clock.tick;
    match thinker.mind.mode {
        Mode::Resting { until } if tick < until => path::stand(thinker),
        Mode::Resting { .. } => {
            let distance_cm = f64::from(thinker.ai.wander_cm) * thinker.shared.random.random::<f64>().sqrt();
            let to_cm = Heading::new(thinker.shared.random.random()).ahead(thinker.mind.home_cm, distance_cm);
            let is_open =
                thinker.terrain.is_way_clear(thinker.mind.home_cm, to_cm, thinker.own.body, thinker.barriers());
            let to_cm = if is_open { to_cm } else { thinker.mind.home_cm };
            thinker.mind.mode = Mode::Wandering { to_cm, until: tick + thinker.clock.ticks_in(WANDER_MS_MAX) };
            wander(thinker);
        }
        Mode::Wandering { to_cm, until }
            if tick < until && !has_come_within(thinker, thinker.own.body.radius_cm, to_cm) =>
        {
            if !path::go_to(thinker, to_cm) {
                rest(thinker);
            }
        }
        _ => rest(thinker),
    }
}

/// Also true if the monster is as near as other bodies let it come.
fn has_come_within(thinker: &Thinker, slack_cm: u16, to_cm: IVec2) -> bool {
    thinker.distance_cm(to_cm) <= slack_cm.into() || is_at(thinker, to_cm) && path::is_blocked(thinker)
}

fn is_at(thinker: &Thinker, to_cm: IVec2) -> bool {
    thinker.distance_cm(to_cm) <= ARRIVAL_RADII * f64::from(thinker.own.body.radius_cm)
}

fn rest(thinker: &mut Thinker) {
    let rest_ms =
        thinker.shared.random.random_range(thinker.ai.rest_ms / 2..=thinker.ai.rest_ms + thinker.ai.rest_ms / 2);
    thinker.mind.mode = Mode::Resting { until: thinker.clock.tick + thinker.clock.ticks_in(rest_ms) };
    // Spreads out the thoughts of monsters that woke in the same tick.
    let ticks =
        thinker.shared.random.random_range(1..=thinker.decision.next_thought.saturating_sub(thinker.clock.tick).max(1));
    thinker.think_again_in(ticks);
    path::stand(thinker);
}
