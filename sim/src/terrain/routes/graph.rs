//! The corners of a map for one size of body, and the legs between them.

use glam::IVec2;
use pathfinding::directed::bfs::bfs_reach;

use super::{
    clearance::Clearance,
    corner::{Bend, Corner},
    sight::Sight,
    work::Work,
};
use crate::{Body, Terrain};

/// How far a corner looks for others. Without a limit, a field of pillars would have a leg for most pairs of them.
pub(super) const SIGHT_TRIANGLES: usize = 128;
/// A look that was cut short takes every corner of this many of the nearest tips, to keep the graph in one piece.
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

pub(super) struct Graph {
    pub corners: Vec<Corner>,
    /// Where each vertex's corners begin, and then where the last one's end.
    corner_starts: Vec<u32>,
    links: Vec<Link>,
    /// Likewise for each corner's links.
    link_starts: Vec<u32>,
    /// A label for each corner, shared by those that a route joins.
    pub components: Vec<u32>,
}

impl Graph {
    pub fn new(terrain: &Terrain, body: Body) -> Self {
        let clearance = Clearance { walls: terrain.walls(), barriers: &[], body, work: &Work::default() };
        let sight = terrain.sight();
        let (mut corners, mut corner_starts, mut spokes) = (Vec::new(), vec![0], Vec::new());
        for (&pivot_cm, faces) in sight.vertices_cm.iter().zip(sight.spokes.chunk_by(|a, b| a.0 == b.0)) {
            spokes.clear();
            spokes.extend(faces.iter().map(|&(_, spoke)| spoke));
            if let Some(bend) = Bend::round_tip(pivot_cm, clearance.radius_cm(), &spokes) {
                let first = corners.len();
                bend.add_corners(clearance, &mut corners);
                // From inside a wall, the back of a nook looks like a tip too.
                corners.extract_if(first.., |corner| !terrain.may_be_ground(corner.at_cm)).for_each(drop);
            }
            corner_starts.push(corners.len() as u32);
        }
        let mut graph =
            Self { corners, corner_starts, links: Vec::new(), link_starts: vec![0], components: Vec::new() };
        graph.link(sight, clearance);
        graph.label_components();
        graph
    }

    pub fn links(&self, corner: u32) -> &[Link] {
        let Some(&[start, end]) = self.link_starts.get(corner as usize..corner as usize + 2) else { return &[] };
        &self.links[start as usize..end as usize]
    }

    pub fn corners_of(&self, vertex: usize) -> impl Iterator<Item = (u32, &Corner)> {
        (self.corner_starts[vertex]..self.corner_starts[vertex + 1]).map(|index| (index, &self.corners[index as usize]))
    }

    /// The corners worth a leg from a place, which may itself be a corner, and whether the look saw everything.
    /// The legs have yet to be tested against the walls.
    pub fn candidates(
        &self,
        sight: &Sight,
        (at_cm, own): (IVec2, Option<&Corner>),
        triangles: usize,
        work: &Work,
    ) -> (Vec<u32>, bool) {
        let mut seen = Vec::with_capacity(SIGHT_TRIANGLES);
        let saw_all = sight.look(at_cm, triangles, work, &mut seen);
        let tips = seen.into_iter().filter(|&vertex| self.corner_starts[vertex] < self.corner_starts[vertex + 1]);
        let mut candidates = Vec::with_capacity(SIGHT_TRIANGLES / 2);
        for (rank, tip) in tips.enumerate() {
            for (index, corner) in self.corners_of(tip) {
                let is_taut = corner.leads_to(at_cm) && own.is_none_or(|own| own.leads_to(corner.at_cm));
                if is_taut || !saw_all && rank < NEAREST_TIPS {
                    candidates.push(index);
                }
            }
        }
        (candidates, saw_all)
    }

    fn link(&mut self, sight: &Sight, clearance: Clearance) {
        let mut pairs = Vec::new();
        for (from, corner) in (0u32..).zip(&self.corners) {
            let (candidates, _) = self.candidates(sight, (corner.at_cm, Some(corner)), SIGHT_TRIANGLES, clearance.work);
            pairs.extend(candidates.into_iter().filter(|&to| to != from).map(|to| (from.min(to), from.max(to))));
        }
        pairs.sort_unstable();
        pairs.dedup();
        let at_cm = |corner: u32| self.corners[corner as usize].at_cm;
        pairs.retain(|&(a, b)| clearance.clears_walls(at_cm(a), at_cm(b)));

        let mut legs: Vec<_> = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        legs.sort_unstable();
        self.links = legs.iter().map(|&(from, to)| Link { to, length: length(at_cm(from), at_cm(to)) }).collect();
        self.link_starts
            .extend((0..self.corners.len() as u32).map(|it| legs.partition_point(|leg| leg.0 <= it) as u32));
    }

    fn label_components(&mut self) {
        const UNLABELLED: u32 = u32::MAX;
        let mut components = vec![UNLABELLED; self.corners.len()];
        for first in 0..self.corners.len() as u32 {
            if components[first as usize] == UNLABELLED {
                let members = bfs_reach(first, |&corner| self.links(corner).iter().map(|link| link.to));
                members.for_each(|member| components[member as usize] = first);
            }
        }
        self.components = components;
    }
}
