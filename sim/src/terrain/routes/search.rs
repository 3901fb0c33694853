//! One search, from fitting its ends to straightening its result.
//!
//! Barriers are ignored until a route hits one. That barrier then becomes active and the search runs again, so barriers
//! that are not in the way cost almost nothing.

use std::sync::Arc;

use glam::IVec2;

use super::{
    clearance::{Clearance, Leg},
    corner::{Bend, Corner},
    graph::Graph,
    network::{Network, OnDemand},
    overlay::{Outcome, Overlay},
    sight::Sight,
};
use crate::{Body, Obstacle, Terrain, terrain::Operation};

/// The work of the first turn when the two ends take turns to search. Each turn has twice that of the last.
const FIRST_TURN_WORK: u32 = 200;
/// Without a graph, each corner costs about this many times more work, so turns are that much longer.
const ON_DEMAND_WORK_FACTOR: u32 = 32;
/// A barrier activates up to this many barriers chained to it, which saves a search for each.
const CHAIN_BARRIERS_MAX: usize = 16;

pub(super) fn route(
    terrain: &Terrain,
    clearance: Clearance,
    [from_cm, to_cm]: [IVec2; 2],
    graph: impl FnOnce() -> Option<Arc<Graph>>,
) -> Option<Vec<IVec2>> {
    let goal_cm = clearance.room_beside(to_cm)?;
    if clearance.is_clear(from_cm, goal_cm) {
        return Some(vec![goal_cm]);
    }
    let ends_cm = [clearance.way_out(from_cm)?, goal_cm];
    let places_cm = match graph() {
        Some(graph) => round_obstacles(terrain, &*graph, clearance, ends_cm),
        None => round_obstacles(terrain, &OnDemand::new(terrain, clearance), clearance, ends_cm),
    };
    Some(straighten(from_cm, &places_cm?, clearance))
}

/// The places on the way between two that have room, both included.
fn round_obstacles(
    terrain: &Terrain,
    network: &impl Network,
    clearance: Clearance,
    ends_cm: [IVec2; 2],
) -> Option<Vec<IVec2>> {
    let sight = terrain.sight();
    let mut overlay = Overlay::new(network, sight);
    let ends = ends_cm.map(|end_cm| overlay.add(end_cm, None, clearance));
    if !overlay.are_joined(ends[0], ends[1]) {
        return None;
    }

    let mut active = Vec::new();
    loop {
        let places_cm = shortest(&overlay, ends, Clearance { barriers: &active, ..clearance })?;
        let first_met = places_cm.windows(2).find_map(|leg| clearance.barriers_met(leg[0], leg[1]).next());
        let Some(first_met) = first_met else { return Some(places_cm) };
        let known = active.len();
        activate_chain(clearance.barriers[first_met], &mut active, clearance);
        for corner in active[known..].iter().flat_map(|barrier| corners_round(barrier, network, sight, clearance)) {
            if clearance.work.is_exhausted() {
                return None;
            }
            if terrain.may_be_ground(corner.at_cm) {
                overlay.add(corner.at_cm, Some(corner), clearance);
            }
        }
    }
}

/// Searches from each end in turn. Either end may be enclosed, and then the cost depends on the smaller side.
fn shortest<N: Network>(overlay: &Overlay<N>, [start, goal]: [u32; 2], clearance: Clearance) -> Option<Vec<IVec2>> {
    let mut turn_work = match (N::KNOWS_COMPONENTS, clearance.barriers) {
        (true, []) => u32::MAX,
        (true, _) => FIRST_TURN_WORK,
        (false, _) => FIRST_TURN_WORK * ON_DEMAND_WORK_FACTOR,
    };
    let mut from = start;
    let mut to = goal;
    while !clearance.work.is_exhausted() {
        match overlay.search(from, to, clearance, clearance.work.spent().saturating_add(turn_work)) {
            Outcome::Found(places_cm) if from == start => return Some(places_cm),
            Outcome::Found(places_cm) => return Some(places_cm.into_iter().rev().collect()),
            Outcome::NoWay => break,
            Outcome::OutOfWork => (from, to, turn_work) = (to, from, turn_work.saturating_mul(2)),
        }
    }
    None
}

/// Adds a barrier to `active`, with those so close to it that the body cannot pass between.
fn activate_chain(first: Obstacle, active: &mut Vec<Obstacle>, clearance: Clearance) {
    let mut next = active.len();
    let end = active.len() + CHAIN_BARRIERS_MAX;
    active.push(first);
    while let Some(&barrier) = active.get(next) {
        let reach = Body { radius_cm: (barrier.radius_cm + 2 * clearance.radius_cm()).try_into().unwrap_or(u16::MAX) };
        let axis = Leg::new(barrier.from_cm, barrier.to_cm, reach);
        clearance.work.add(Operation::TestObstacle, clearance.barriers.len());
        for other in clearance.barriers.iter().filter(|it| axis.meets(it) || it.overlaps(barrier.from_cm, reach)) {
            if active.len() < end && !active.contains(other) {
                active.push(*other);
            }
        }
        next += 1;
    }
}

/// The corners at a barrier's ends, and tighter corners for wall tips that it leaves only a narrow gap to.
fn corners_round(barrier: &Obstacle, network: &impl Network, sight: &Sight, clearance: Clearance) -> Vec<Corner> {
    let radius_cm = clearance.radius_cm();
    let axis = if barrier.from_cm == barrier.to_cm { IVec2::X } else { barrier.to_cm - barrier.from_cm };
    let ends = [(barrier.from_cm, axis), (barrier.to_cm, -axis)].into_iter();
    let mut bends: Vec<_> =
        ends.filter_map(|(end_cm, spoke)| Bend::round_tip(end_cm, barrier.radius_cm + radius_cm, &[spoke])).collect();

    let mut tips = Vec::new();
    let crowding_cm = barrier.radius_cm + 3 * radius_cm;
    let gaps_cm = f64::from(barrier.radius_cm + 2 * radius_cm)..f64::from(crowding_cm);
    clearance.walls.any_along(barrier.from_cm, barrier.to_cm, crowding_cm, |wall| {
        clearance.work.add(Operation::FollowLink, 2);
        let is_crowded = |end_cm: &IVec2| gaps_cm.contains(&barrier.offset_of(end_cm.as_dvec2()).length());
        tips.extend([wall.from_cm, wall.to_cm].into_iter().filter(is_crowded).map(|end_cm| sight.vertex_at(end_cm)));
        false
    });
    tips.sort_unstable();
    tips.dedup();
    bends.extend(tips.into_iter().flat_map(|tip| network.corners_of(tip)).map(|it| network.corner(it).bend));

    let mut corners = Vec::new();
    bends.into_iter().for_each(|bend| bend.add_corners(clearance, &mut corners));
    corners
}

/// Leaves out each corner that the body can walk straight past, as where a long leg was made of shorter ones.
fn straighten(from_cm: IVec2, places_cm: &[IVec2], clearance: Clearance) -> Vec<IVec2> {
    let mut corners_cm = vec![from_cm];
    for &place_cm in places_cm {
        while let [.., before_cm, _] = corners_cm[..]
            && clearance.is_clear(before_cm, place_cm)
        {
            corners_cm.pop();
        }
        corners_cm.push(place_cm);
    }
    corners_cm.split_off(1)
}
