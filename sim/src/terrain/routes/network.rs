//! The corners and legs that a search runs over: a prepared [`Graph`](super::Graph), or those that it finds as it goes.

use std::{cell::RefCell, ops::Range};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::{
    clearance::Clearance,
    corner::{Bend, Corner},
    sight::Sight,
};
use crate::{
    Terrain,
    terrain::{Operation, Work},
};

/// How far a corner looks for others. Without a limit, a field of pillars would have a leg for most pairs of them.
pub(super) const SIGHT_TRIANGLES: usize = 128;
/// If the visibility search stopped early, all corners of this many nearest wall tips are linked, to keep the graph
/// connected.
const NEAREST_TIPS: usize = 3;
const LENGTH_UNITS_PER_CM: f64 = 16.0;

/// A leg that is clear of walls.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub to: u32,
    pub length: u32,
}

/// The length of a leg, in the whole units that a search adds up.
#[inline]
pub(super) fn length(from_cm: IVec2, to_cm: IVec2) -> u32 {
    ((to_cm - from_cm).as_dvec2().length() * LENGTH_UNITS_PER_CM) as u32
}

/// The corners of a map for one size of body, by number, and the legs between them.
pub(super) trait Network {
    /// Whether [`component`](Self::component) tells apart corners that no route joins.
    const KNOWS_COMPONENTS: bool;

    fn corner(&self, index: u32) -> Corner;

    /// The corners round a vertex of the [`Sight`].
    fn corners_of(&self, vertex: usize) -> Range<u32>;

    fn links(&self, corner: u32) -> impl ExactSizeIterator<Item = Link>;

    /// A label that corners share if a route joins them.
    fn component(&self, corner: u32) -> u32;

    /// The corners that a route from this place might go to next, and whether the visibility search was complete. The
    /// legs are not yet tested against the walls.
    fn candidates(
        &self,
        sight: &Sight,
        (at_cm, own): (IVec2, Option<&Corner>),
        triangles: usize,
        work: &Work,
    ) -> (Vec<u32>, bool) {
        let mut seen = Vec::with_capacity(SIGHT_TRIANGLES);
        let saw_all = sight.look(at_cm, triangles, work, &mut seen);
        let tips = seen.into_iter().map(|vertex| self.corners_of(vertex)).filter(|corners| !corners.is_empty());
        let mut candidates = Vec::with_capacity(SIGHT_TRIANGLES / 2);
        for (rank, tip) in tips.enumerate() {
            for index in tip {
                let corner = self.corner(index);
                let is_taut = corner.leads_to(at_cm) && own.is_none_or(|own| own.leads_to(corner.at_cm));
                if is_taut || !saw_all && rank < NEAREST_TIPS {
                    candidates.push(index);
                }
            }
        }
        (candidates, saw_all)
    }
}

/// Adds the corners round a vertex, if it is the tip of a wall.
pub(super) fn add_corners_of(vertex: usize, terrain: &Terrain, clearance: Clearance, corners: &mut Vec<Corner>) {
    let sight = terrain.sight();
    if let Some(bend) = Bend::round_tip(sight.vertices_cm[vertex], clearance.radius_cm(), sight.spokes(vertex)) {
        let first = corners.len();
        bend.add_corners(clearance, corners);
        // From inside a wall, a concave corner looks like a tip too.
        corners.extract_if(first.., |corner| !terrain.may_be_ground(corner.at_cm)).for_each(drop);
    }
}

/// Works out the corners and legs that one search comes to, and counts that as its work.
///
/// So a body of any size has routes at once, at a cost that depends on the route and not on the map. Nothing is kept
/// for the next search, since its count of work would then depend on what came before.
pub(super) struct OnDemand<'a> {
    terrain: &'a Terrain,
    clearance: Clearance<'a>,
    corners: RefCell<Vec<Corner>>,
    corners_by_vertex: RefCell<FxHashMap<usize, Range<u32>>>,
    links: RefCell<FxHashMap<u32, Vec<Link>>>,
}

impl<'a> OnDemand<'a> {
    pub fn new(terrain: &'a Terrain, clearance: Clearance<'a>) -> Self {
        Self {
            terrain,
            clearance: Clearance { barriers: &[], ..clearance },
            corners: RefCell::default(),
            corners_by_vertex: RefCell::default(),
            links: RefCell::default(),
        }
    }

    fn find_links(&self, from: u32) -> Vec<Link> {
        let own = self.corner(from);
        let sight = self.terrain.sight();
        let (candidates, _) = self.candidates(sight, (own.at_cm, Some(&own)), SIGHT_TRIANGLES, self.clearance.work);
        let others = candidates.into_iter().filter(|&to| to != from).map(|to| (to, self.corner(to).at_cm));
        let clear = others.filter(|&(_, to_cm)| self.clearance.clears_walls(own.at_cm, to_cm));
        clear.map(|(to, to_cm)| Link { to, length: length(own.at_cm, to_cm) }).collect()
    }
}

impl Network for OnDemand<'_> {
    const KNOWS_COMPONENTS: bool = false;

    fn corner(&self, index: u32) -> Corner {
        self.corners.borrow()[index as usize]
    }

    fn corners_of(&self, vertex: usize) -> Range<u32> {
        self.clearance.work.add(Operation::FollowLink, 1);
        let find = || {
            self.clearance.work.add(Operation::ExpandCorner, 1);
            let mut corners = self.corners.borrow_mut();
            let first = corners.len() as u32;
            add_corners_of(vertex, self.terrain, self.clearance, &mut corners);
            first..corners.len() as u32
        };
        self.corners_by_vertex.borrow_mut().entry(vertex).or_insert_with(find).clone()
    }

    fn links(&self, corner: u32) -> impl ExactSizeIterator<Item = Link> {
        self.links.borrow_mut().entry(corner).or_insert_with(|| self.find_links(corner)).clone().into_iter()
    }

    fn component(&self, _: u32) -> u32 {
        0
    }
}
