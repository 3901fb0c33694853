//! A map, prepared for the questions that a world asks of it.

mod regions;
mod routes;
mod walls;

use std::sync::Arc;

use glam::IVec2;
use rand::{Rng, RngExt};
use tickwright_data::{Bounds, Map, Start};

use crate::{Body, Solids};
use regions::Regions;
use routes::Routes;
pub use routes::{ROUTE_BODY_SIZES_MAX, ROUTE_WORK_MAX, Search};
pub use walls::Walls;

/// The search for a free place looks this many bodies away in each direction, which is room for a million.
const SEARCH_RINGS_MAX: i32 = 512;
/// The first rings are this many to a body, to find the gaps in a loose crowd.
const FINE_RINGS: i32 = 4;

/// A map's walls and its open ground.
pub struct Terrain {
    map: Arc<Map>,
    walls: Walls,
    regions: Regions,
    routes: Routes,
}

impl Terrain {
    /// Indexes a map.
    pub fn new(map: Arc<Map>) -> Self {
        let walls = Walls::new(&map);
        Self { regions: Regions::new(&map, &walls), routes: Routes::default(), map, walls }
    }

    /// The map itself.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// What bodies slide along.
    pub fn walls(&self) -> &Walls {
        &self.walls
    }

    /// A place within a start, of the team's own if it has any; without starts, anywhere in the largest region.
    pub(crate) fn pick_start(&self, team: Option<&str>, random: &mut impl Rng) -> Option<IVec2> {
        let starts_of = |team| self.map.starts.iter().filter(|start| start.team.as_deref() == team).collect();
        let choices: [Vec<&Start>; 3] = [starts_of(team), starts_of(None), self.map.starts.iter().collect()];
        let Some(starts) = choices.iter().find(|starts| !starts.is_empty()) else {
            return self.regions.pick_in_largest(random).map(|tile| self.map.tile_centre_cm(tile));
        };
        let Bounds { min_cm, max_cm } = starts[random.random_range(0..starts.len() as u32) as usize].bounds;
        Some(IVec2::new(random.random_range(min_cm.x..=max_cm.x), random.random_range(min_cm.y..=max_cm.y)))
    }

    /// A place close to `wish_cm` where a body overlaps nothing, and that no wall cuts off from it.
    pub fn nearest_free(&self, wish_cm: IVec2, body: Body, others: &(impl Solids + ?Sized)) -> Option<IVec2> {
        let (min_cm, max_cm) = self.map.bounds_cm();
        let wish_cm = wish_cm.clamp(min_cm, max_cm);
        let region_at = |at_cm| self.regions.at(&self.map, &self.walls, at_cm);
        let home = region_at(wish_cm);
        let is_free = |&at_cm: &IVec2| {
            at_cm.clamp(min_cm, max_cm) == at_cm
                && others.has_room(at_cm, body)
                && self.walls.has_room(at_cm, body)
                && region_at(at_cm).is_some_and(|region| home.is_none_or(|home| home == region))
        };
        let rings_to_edge = (max_cm - min_cm).max_element() / (2 * i32::from(body.radius_cm));
        places_around(wish_cm, body, rings_to_edge.min(SEARCH_RINGS_MAX)).find(is_free)
    }
}

/// Places where a body might stand, from the centre outwards, up to `rings` bodies away.
pub(crate) fn places_around(centre_cm: IVec2, body: Body, rings: i32) -> impl Iterator<Item = IVec2> {
    let diameter_cm = 2 * i32::from(body.radius_cm);
    let fine = (0..FINE_RINGS).map(move |ring| (ring, diameter_cm / FINE_RINGS));
    let coarse = (1..=rings).map(move |ring| (ring, diameter_cm));
    fine.chain(coarse).flat_map(move |(ring, spacing_cm)| square_ring(ring).map(move |it| centre_cm + it * spacing_cm))
}

/// The points whose larger coordinate is `ring` from the centre, the nearest first.
fn square_ring(ring: i32) -> impl Iterator<Item = IVec2> {
    let sideways = (0..=ring).flat_map(|aside| [aside, -aside]).skip(1).take((2 * ring).max(1) as usize);
    sideways.flat_map(move |aside| {
        let point = IVec2::new(ring, aside);
        [point, point.perp(), -point, -point.perp()]
    })
}
