//! All the corners of a map for one size of body, and the legs between them, worked out ahead of any search.

use std::ops::Range;

use pathfinding::directed::bfs::bfs_reach;

use super::{
    clearance::Clearance,
    corner::Corner,
    network::{Link, Network, SIGHT_TRIANGLES, add_corners_of, length},
    sight::Sight,
};
use crate::{Body, Terrain, terrain::Work};

/// A graph may take this much work, and more for each face of the map: a few times what a field of pillars takes.
const WORK_MIN: u32 = 2_000_000;
const WORK_PER_FACE: u32 = 400;

pub(crate) struct Graph {
    corners: Vec<Corner>,
    /// Where each vertex's corners begin, and then where the last one's end.
    corner_starts: Vec<u32>,
    links: Vec<Link>,
    /// Likewise for each corner's links.
    link_starts: Vec<u32>,
    components: Vec<u32>,
}

impl Graph {
    /// There is none for a map so large or so tangled that it would take too long. Searches then do without.
    pub fn new(terrain: &Terrain, body: Body) -> Option<Self> {
        if terrain.graphs_max() == 0 {
            return None;
        }
        let work = Work::up_to(WORK_MIN + WORK_PER_FACE * terrain.walls().face_count() as u32);
        let clearance = Clearance { walls: terrain.walls(), barriers: &[], body, work: &work };
        let mut corners = Vec::new();
        let mut corner_starts = vec![0];
        for vertex in 0..terrain.sight().vertices_cm.len() {
            add_corners_of(vertex, terrain, clearance, &mut corners);
            corner_starts.push(corners.len() as u32);
            if work.is_exhausted() {
                return None;
            }
        }
        let mut graph =
            Self { corners, corner_starts, links: Vec::new(), link_starts: vec![0], components: Vec::new() };
        graph.link(terrain.sight(), clearance);
        if work.is_exhausted() {
            return None;
        }
        graph.label_components();
        Some(graph)
    }

    fn link(&mut self, sight: &Sight, clearance: Clearance) {
        let mut pairs = Vec::new();
        let work = clearance.work;
        for (from, corner) in (0u32..).zip(&self.corners).take_while(|_| !work.is_exhausted()) {
            let (candidates, _) = self.candidates(sight, (corner.at_cm, Some(corner)), SIGHT_TRIANGLES, work);
            pairs.extend(candidates.into_iter().filter(|&to| to != from).map(|to| (from.min(to), from.max(to))));
        }
        pairs.sort_unstable();
        pairs.dedup();
        let at_cm = |corner: u32| self.corners[corner as usize].at_cm;
        pairs.retain(|&(a, b)| !work.is_exhausted() && clearance.clears_walls(at_cm(a), at_cm(b)));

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
                let members = bfs_reach(first, |&corner| self.links(corner).map(|link| link.to));
                members.for_each(|member| components[member as usize] = first);
            }
        }
        self.components = components;
    }
}

impl Network for Graph {
    const KNOWS_COMPONENTS: bool = true;

    #[inline]
    fn corner(&self, index: u32) -> Corner {
        self.corners[index as usize]
    }

    #[inline]
    fn corners_of(&self, vertex: usize) -> Range<u32> {
        self.corner_starts[vertex]..self.corner_starts[vertex + 1]
    }

    #[inline]
    fn links(&self, corner: u32) -> impl ExactSizeIterator<Item = Link> {
        let [start, end] = [corner, corner + 1].map(|corner| self.link_starts[corner as usize] as usize);
        self.links[start..end].iter().copied()
    }

    fn component(&self, corner: u32) -> u32 {
        self.components[corner as usize]
    }
}
