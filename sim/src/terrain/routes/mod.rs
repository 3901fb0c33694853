//! Any-angle routes round walls and barriers.
//!
//! A shortest route bends only beside corners that jut out. For each size of body a [`Graph`] holds those places
//! and the straight legs between them; a search joins its two ends to that graph and runs A* over it. Without a
//! graph, the search works out the corners and legs that it comes to.

mod clearance;
mod corner;
mod graph;
mod network;
mod overlay;
mod search;
mod sight;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::IVec2;

use super::{Terrain, Work};
use crate::{Body, Obstacle};
use clearance::Clearance;
pub(crate) use graph::Graph;
use sight::Sight;

/// A search that has done this much work, about 20 ms of it, gives up.
pub const ROUTE_WORK_MAX: u32 = 200_000;
/// The sizes of body for which one map keeps a graph.
pub const ROUTE_BODY_SIZES_MAX: usize = 32;
/// A map's faces times its graphs. Among pillars that is about 20 s and 500 MB.
const GRAPH_FACES_MAX: usize = 1_000_000;

/// The outcome of [`Terrain::route`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// The points to walk to in turn, without the start, and ending at the goal or where it was moved to.
    /// `None` if there is no way, or if none was found within [`ROUTE_WORK_MAX`].
    pub corners_cm: Option<Vec<IVec2>>,
    /// Whether it ran out of work. There may then be a way, although it found none.
    pub gave_up: bool,
    /// What the search cost, at about one for 100 ns. It is the same on every machine, and leaves out preparation.
    pub work: u32,
}

impl Terrain {
    /// Does the slow part of finding routes for one size of body. Otherwise the first search does it.
    pub fn prepare_routes(&self, body: Body) {
        self.prepare_sight();
        self.graph(body);
    }

    /// Finds a short way for a body, round the walls and the `barriers` that stand now.
    ///
    /// A goal that is too near a wall, or in a barrier, is moved to the nearest place that fits. One inside a wall
    /// is unreachable. A body that starts in a barrier is first led out of it.
    pub fn route(&self, from_cm: IVec2, to_cm: IVec2, body: Body, barriers: &[Obstacle]) -> Search {
        self.route_within(from_cm, to_cm, body, barriers, ROUTE_WORK_MAX)
    }

    /// The same, with another limit than [`ROUTE_WORK_MAX`].
    pub fn route_within(
        &self,
        from_cm: IVec2,
        to_cm: IVec2,
        body: Body,
        barriers: &[Obstacle],
        work_max: u32,
    ) -> Search {
        self.route_by([from_cm, to_cm], body, barriers, work_max, || self.graph(body))
    }

    /// Like `route_within`, with the caller's graph or none. `graph` is not called if the way is straight.
    pub(crate) fn route_by(
        &self,
        ends_cm: [IVec2; 2],
        body: Body,
        barriers: &[Obstacle],
        work_max: u32,
        graph: impl FnOnce() -> Option<Arc<Graph>>,
    ) -> Search {
        let work = Work::up_to(work_max);
        let is_ground = ends_cm.iter().all(|&end_cm| self.may_be_ground(end_cm));
        let clearance = Clearance { walls: &self.walls, barriers, body, work: &work };
        let corners_cm = is_ground.then(|| search::route(self, clearance, ends_cm, graph)).flatten();
        Search { gave_up: corners_cm.is_none() && work.is_exhausted(), corners_cm, work: work.spent() }
    }

    /// Whether a body can walk straight from one place to another. It may leave what it overlaps at the start.
    pub fn is_way_clear(&self, from_cm: IVec2, to_cm: IVec2, body: Body, barriers: &[Obstacle]) -> bool {
        let clearance = Clearance { walls: &self.walls, barriers, body, work: &Work::up_to(u32::MAX) };
        self.is_on_map(from_cm) && self.is_on_map(to_cm) && clearance.is_clear(from_cm, to_cm)
    }

    /// Does the part of [`prepare_routes`](Self::prepare_routes) that every size of body needs.
    pub(crate) fn prepare_sight(&self) {
        self.sight();
    }

    /// How many graphs a map of this size may keep.
    pub(crate) fn graphs_max(&self) -> usize {
        ROUTE_BODY_SIZES_MAX.min(GRAPH_FACES_MAX / self.walls.face_count())
    }

    /// A quick test that rules out most of the inside of walls. No leg leads to the rest.
    fn may_be_ground(&self, at_cm: IVec2) -> bool {
        if !self.is_on_map(at_cm) {
            return false;
        }
        let tile = self.map.tile_at(at_cm);
        let centre_cm = self.map.tile_centre_cm(tile);
        // A centre on the very face of a wall counts as solid, and is in plain sight of the ground beside it.
        let is_on_a_face = || self.walls.overlap(centre_cm, Body { radius_cm: 2 }, &Work::up_to(u32::MAX));
        !self.regions.is_solid(tile) || !self.walls.is_line_clear(at_cm, centre_cm) || is_on_a_face()
    }

    fn sight(&self) -> &Sight {
        self.routes.sight.get_or_init(|| Sight::new(&self.map))
    }

    /// A new size replaces the one that has gone unused the longest.
    fn graph(&self, body: Body) -> Option<Arc<Graph>> {
        let mut graphs = self.routes.graphs.lock().unwrap_or_else(PoisonError::into_inner);
        let known = graphs.iter().position(|(size, _)| *size == body);
        let cell = known.map_or_else(Arc::default, |index| graphs.remove(index).1);
        graphs.insert(0, (body, cell.clone()));
        graphs.truncate(self.graphs_max());
        // Preparing one size holds up no search for another.
        drop(graphs);
        cell.get_or_init(|| Graph::new(self, body).map(Arc::new)).clone()
    }
}

/// What has been prepared so far. It changes how soon an answer comes, and never the answer.
#[derive(Default)]
pub(super) struct Routes {
    sight: OnceLock<Sight>,
    /// The most recently used comes first.
    graphs: Mutex<Vec<(Body, Arc<GraphCell>)>>,
}

type GraphCell = OnceLock<Option<Arc<Graph>>>;
