//! Any-angle routes round walls and barriers.
//!
//! A shortest route bends only beside corners that jut out. For each size of body a [`Graph`] holds those places
//! and the straight legs between them; a search joins its two ends to that graph and runs A* over it.

mod clearance;
mod corner;
mod graph;
mod overlay;
mod search;
mod sight;
mod work;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::IVec2;

use super::Terrain;
use crate::{Body, Obstacle};
use clearance::Clearance;
use graph::Graph;
use sight::Sight;
pub use work::ROUTE_WORK_MAX;
use work::Work;

/// The sizes of body for which one map keeps a graph. Another replaces the one that has gone unused the longest.
pub const ROUTE_BODY_SIZES_MAX: usize = 32;

/// The outcome of [`Terrain::route`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// The points to walk to in turn, without the start, and ending at the goal or where it was moved to.
    /// `None` if there is no way, or if none was found within [`ROUTE_WORK_MAX`].
    pub corners_cm: Option<Vec<IVec2>>,
    /// What the search cost, at about one for 100 ns. It is the same on every machine, and leaves out preparation.
    pub work: u32,
}

impl Terrain {
    /// Does the slow part of finding routes for one size of body. Otherwise the first search does it.
    pub fn prepare_routes(&self, body: Body) {
        self.graph(body).get_or_init(|| Graph::new(self, body));
    }

    /// Finds a short way for a body, round the walls and the `barriers` that stand now.
    ///
    /// A goal that is too near a wall, or in a barrier, is moved to the nearest place that fits. One inside a wall
    /// is unreachable. A body that starts in a barrier is first led out of it.
    pub fn route(&self, from_cm: IVec2, to_cm: IVec2, body: Body, barriers: &[Obstacle]) -> Search {
        let work = Work::default();
        let is_ground = self.may_be_ground(from_cm) && self.may_be_ground(to_cm);
        let clearance = Clearance { walls: &self.walls, barriers, body, work: &work };
        let corners_cm = is_ground.then(|| search::route(self, clearance, from_cm, to_cm)).flatten();
        Search { corners_cm, work: work.spent() }
    }

    /// Whether a body can walk straight from one place to another. It may leave what it overlaps at the start.
    pub fn is_way_clear(&self, from_cm: IVec2, to_cm: IVec2, body: Body, barriers: &[Obstacle]) -> bool {
        let clearance = Clearance { walls: &self.walls, barriers, body, work: &Work::default() };
        self.is_on_map(from_cm) && self.is_on_map(to_cm) && clearance.is_clear(from_cm, to_cm)
    }

    fn is_on_map(&self, at_cm: IVec2) -> bool {
        let (min_cm, max_cm) = self.map.bounds_cm();
        at_cm.clamp(min_cm, max_cm) == at_cm
    }

    /// A quick test that rules out most of the inside of walls. No leg leads to the rest.
    fn may_be_ground(&self, at_cm: IVec2) -> bool {
        let tile = self.map.tile_at(at_cm);
        let is_buried =
            || self.regions.is_solid(tile) && self.walls.is_line_clear(at_cm, self.map.tile_centre_cm(tile));
        self.is_on_map(at_cm) && !is_buried()
    }

    fn sight(&self) -> &Sight {
        self.routes.sight.get_or_init(|| Sight::new(&self.map))
    }

    /// The cell is filled outside the lock, so that preparing one size holds up no search for another.
    fn graph(&self, body: Body) -> Arc<OnceLock<Graph>> {
        let mut graphs = self.routes.graphs.lock().unwrap_or_else(PoisonError::into_inner);
        let known = graphs.iter().position(|(size, _)| *size == body);
        let graph = known.map_or_else(Arc::default, |index| graphs.remove(index).1);
        graphs.truncate(ROUTE_BODY_SIZES_MAX - 1);
        graphs.insert(0, (body, graph.clone()));
        graph
    }
}

/// What has been prepared so far. It changes how soon an answer comes, and never the answer.
#[derive(Default)]
pub(super) struct Routes {
    sight: OnceLock<Sight>,
    /// The most recently used comes first.
    graphs: Mutex<Vec<(Body, Arc<OnceLock<Graph>>)>>,
}
