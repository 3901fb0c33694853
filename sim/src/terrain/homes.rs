//! Where the monsters of a map's camps stand.
//!
//! That follows from the map and the sizes of their bodies alone. So it is worked out off the tick, once for all
//! instances, and a check of the game's files knows for certain whether they fit.

use std::cmp::Reverse;

use glam::IVec2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::{FxHashMap, FxHashSet};
use tickwright_data::{Camp, Map, Tables};

use super::{Effort, Operation, Terrain, Work, places_around};
use crate::{Body, Obstacle};

/// For all the camps of a map: about 5 s, and several times what the most monsters take where they have room.
const WORK_MAX: u32 = 50_000_000;
/// A camp counts as full after this much work without a place, for each of its monsters and at most.
const FULL_AFTER_WORK_PER_MONSTER: u32 = 100;
const FULL_AFTER_WORK_MAX: u32 = 8_000;
const NEARBY: Effort = Effort { near_rings: 2, far_samples: 0, work_max: WORK_MAX };

/// The monsters' bodies and places, indexed by camp.
pub(crate) struct Homes {
    /// A camp of a unit that the tables lack has none.
    pub bodies: Vec<Option<Body>>,
    /// As many as there is room for.
    pub places_cm: Vec<Vec<IVec2>>,
}

impl Homes {
    pub fn bodies_of(map: &Map, tables: &Tables) -> Vec<Option<Body>> {
        let body = |camp: &Camp| Some(Body { radius_cm: tables.units[tables.units.find(&camp.unit)?].radius_cm });
        map.camps.iter().map(body).collect()
    }

    pub fn new(terrain: &Terrain, bodies: Vec<Option<Body>>) -> Self {
        let mut planner = Planner { terrain, taken: Taken::default(), work: Work::up_to(WORK_MAX) };
        let mut places_cm = vec![Vec::new(); bodies.len()];
        let mut largest_first: Vec<_> = (0..).zip(&bodies).filter_map(|(index, &body)| Some((index, body?))).collect();
        largest_first.sort_by_key(|(_, body)| Reverse(body.radius_cm));
        for (index, body) in largest_first {
            let camp = &terrain.map().camps[index];
            planner.scatter(camp, body, index as u64, &mut places_cm[index]);
            planner.pack(camp, body, &mut places_cm[index]);
        }
        Self { bodies, places_cm }
    }
}

struct Planner<'a> {
    terrain: &'a Terrain,
    taken: Taken,
    work: Work,
}

impl Planner<'_> {
    /// Puts monsters at random within a camp, until it is full.
    fn scatter(&mut self, Camp { bounds, count, .. }: &Camp, body: Body, seed: u64, places_cm: &mut Vec<IVec2>) {
        if bounds.size_cm() == IVec2::ZERO {
            return;
        }
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let full_after_work = FULL_AFTER_WORK_PER_MONSTER.saturating_mul(*count).min(FULL_AFTER_WORK_MAX);
        let mut full_at = self.work.spent() + full_after_work;
        while places_cm.len() < *count as usize && self.work.spent() < full_at && !self.work.is_exhausted() {
            let wanted_cm = [0, 1].map(|axis| random.random_range(bounds.min_cm[axis]..=bounds.max_cm[axis])).into();
            // Most of a camp that is drawn over caves can be rock, which is passed over at little cost.
            self.work.add(Operation::TraceLeg, 1);
            if self.terrain.region_at(wanted_cm, &self.work).is_none() {
                continue;
            }
            let has_room = |at_cm| self.has_room(at_cm, body);
            if let Some(at_cm) = self.terrain.find_free(wanted_cm, body, (NEARBY, 0), &self.work, has_room) {
                self.taken.insert(at_cm, body);
                places_cm.push(at_cm);
                full_at = self.work.spent() + full_after_work;
            }
        }
    }

    /// Puts the rest side by side, from the camp's middle outwards, wherever no wall cuts them off from the camp.
    fn pack(&mut self, camp: &Camp, body: Body, places_cm: &mut Vec<IVec2>) {
        if places_cm.len() == camp.count as usize {
            return;
        }
        let centre_cm = self.terrain.clamp(camp.bounds.centre_cm());
        let settled = places_cm.iter().chain([&centre_cm]);
        let regions: FxHashSet<u32> = settled.filter_map(|&at_cm| self.terrain.region_at(at_cm, &self.work)).collect();
        for at_cm in places_around(centre_cm, body, self.terrain.search_rings(body)) {
            if places_cm.len() == camp.count as usize || self.work.is_exhausted() {
                break;
            }
            self.work.add(Operation::TraceLeg, 1);
            let is_joined = |region| regions.is_empty() || regions.contains(&region) || camp.bounds.contains(at_cm);
            if self.has_room(at_cm, body)
                && self.terrain.region_with_room(at_cm, body, &self.work).is_some_and(is_joined)
            {
                self.taken.insert(at_cm, body);
                places_cm.push(at_cm);
            }
        }
    }

    fn has_room(&self, at_cm: IVec2, body: Body) -> bool {
        self.taken.has_room(at_cm, body, &self.work) && !self.terrain.is_in_gate(at_cm, body)
    }
}

/// The bodies placed so far, largest first. Each power of two of radius has its own grid, so that a query tests only a
/// few bodies, however sizes are mixed.
#[derive(Default)]
struct Taken(Vec<(i32, FxHashMap<IVec2, Vec<Obstacle>>)>);

impl Taken {
    const CELL_RADII: i32 = 4;

    fn insert(&mut self, at_cm: IVec2, body: Body) {
        let radius_cm_max = i32::from(body.radius_cm.next_power_of_two());
        if self.0.last().is_none_or(|(last_cm, _)| *last_cm != radius_cm_max) {
            self.0.push((radius_cm_max, FxHashMap::default()));
        }
        let (_, cells) = self.0.last_mut().expect("there is a grid for this size");
        cells.entry(Self::cell(at_cm, radius_cm_max)).or_default().push(Obstacle::body(at_cm, body));
    }

    fn has_room(&self, at_cm: IVec2, body: Body, work: &Work) -> bool {
        self.0.iter().all(|(radius_cm_max, cells)| {
            let reach_cm = radius_cm_max + i32::from(body.radius_cm);
            let [first, last] = [at_cm - reach_cm, at_cm + reach_cm].map(|it| Self::cell(it, *radius_cm_max));
            let around = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
            work.add(Operation::TraceLeg, 1);
            around.filter_map(|cell| cells.get(&cell)).flatten().all(|other| !other.overlaps(at_cm, body))
        })
    }

    fn cell(at_cm: IVec2, radius_cm_max: i32) -> IVec2 {
        at_cm >> (Self::CELL_RADII * radius_cm_max).ilog2()
    }
}
