//! A map with indexes for collision, placement and route finding.

mod homes;
mod places;
mod regions;
mod routes;
mod walls;
mod work;

use std::{collections::BTreeMap, sync::Arc};

use glam::{IVec2, Vec2};
use parry2d::{
    bounding_volume::Aabb,
    partitioning::{Bvh, BvhBuildStrategy},
};
use rand::{Rng, RngExt};
use tickwright_data::{Bounds, Gate, Map, Tables};

use crate::{Body, Obstacle};
use regions::Regions;
use routes::Routes;
pub use routes::{ROUTE_BODY_SIZES_MAX, ROUTE_WORK_MAX, Search};
pub use walls::Walls;
pub(crate) use {
    homes::Homes,
    places::{Effort, places_around},
    routes::Graph,
    work::{Operation, Work},
};

/// A map's walls and its open ground.
pub struct Terrain {
    map: Arc<Map>,
    walls: Walls,
    regions: Regions,
    routes: Routes,
    /// The gates that are closed at first or close by themselves, by their indexes in the map.
    closing_gates: Bvh,
    team_starts: BTreeMap<String, Vec<Bounds>>,
    /// The starts for other teams: those without a team or, if there are none, all starts.
    common_starts: Vec<Bounds>,
}

impl Terrain {
    /// Indexes a map.
    pub fn new(map: Arc<Map>) -> Self {
        let walls = Walls::new(&map);
        let regions = Regions::new(&map, &walls);

        let closes = |gate: &Gate| !gate.starts_open || gate.open_ms.is_some() || !gate.triggers.is_empty();
        let closing = map.gates.iter().enumerate().filter(|(_, gate)| closes(gate));
        let boxes =
            closing.map(|(index, it)| (index, Aabb::new(it.bounds.min_cm.as_vec2(), it.bounds.max_cm.as_vec2())));
        let closing_gates = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.collect::<Vec<_>>());

        let mut team_starts = BTreeMap::<_, Vec<_>>::new();
        let mut common_starts = Vec::new();
        for start in &map.starts {
            match &start.team {
                Some(team) => team_starts.entry(team.clone()).or_default().push(start.bounds),
                None => common_starts.push(start.bounds),
            }
        }
        if common_starts.is_empty() {
            common_starts.extend(map.starts.iter().map(|start| start.bounds));
        }
        Self { map, walls, regions, routes: Routes::default(), closing_gates, team_starts, common_starts }
    }

    /// The map itself.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// What bodies slide along.
    pub fn walls(&self) -> &Walls {
        &self.walls
    }

    /// For each of the map's camps, how many of its monsters have a place to stand.
    pub fn room_in_camps(&self, tables: &Tables) -> Vec<usize> {
        Homes::new(self, Homes::bodies_of(self.map(), tables)).places_cm.iter().map(Vec::len).collect()
    }

    /// A place within a start, of the team's own if it has any; without starts, anywhere in the largest region.
    pub(crate) fn pick_start(&self, team: Option<&str>, random: &mut impl Rng) -> Option<IVec2> {
        let starts = team.and_then(|team| self.team_starts.get(team)).unwrap_or(&self.common_starts);
        if starts.is_empty() {
            return self.regions.pick_in_largest(random).map(|tile| self.map.tile_centre_cm(tile));
        }
        let Bounds { min_cm, max_cm } = starts[random.random_range(0..starts.len() as u32) as usize];
        Some(IVec2::new(random.random_range(min_cm.x..=max_cm.x), random.random_range(min_cm.y..=max_cm.y)))
    }

    /// Whether a body is in the way of a gate that is closed at first, or that closes by itself.
    pub(crate) fn is_in_gate(&self, at_cm: IVec2, body: Body) -> bool {
        let around = Aabb::from_half_extents(at_cm.as_vec2(), Vec2::splat(body.radius_cm.into()));
        let overlaps = |gate: u32| Obstacle::within(self.map.gates[gate as usize].bounds).overlaps(at_cm, body);
        !self.closing_gates.is_empty() && self.closing_gates.intersect_aabb(&around).any(overlaps)
    }

    /// The nearest place on the map.
    pub(crate) fn clamp(&self, at_cm: IVec2) -> IVec2 {
        let (min_cm, max_cm) = self.map.bounds_cm();
        at_cm.clamp(min_cm, max_cm)
    }

    fn is_on_map(&self, at_cm: IVec2) -> bool {
        self.clamp(at_cm) == at_cm
    }
}
