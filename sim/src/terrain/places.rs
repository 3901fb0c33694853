//! Finding a free place for a body, at a cost that does not grow with the map.

use std::hash::BuildHasher;

use glam::IVec2;
use rustc_hash::FxBuildHasher;

use super::{Operation, Terrain, Work};
use crate::{Body, Solids};

/// A free place is at most this many bodies away in each direction, which is room for a million.
const SEARCH_RINGS_MAX: i32 = 512;
/// The first rings are this many to a body, to find the gaps in a loose crowd.
const FINE_RINGS: i32 = 4;

/// How hard to look for a free place.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// Every place is tried up to this many bodies away.
    pub near_rings: i32,
    /// Beyond that, only this many sets of four are, ever further apart.
    pub far_samples: i32,
    pub work_max: u32,
}

impl Effort {
    /// It finds the nearest place in a crowd of up to 2,400.
    pub const THOROUGH: Self = Self { near_rings: 24, far_samples: 512, work_max: 200_000 };
    /// It finds a place wherever much ground is free, though seldom the nearest.
    pub const QUICK: Self = Self { near_rings: 1, far_samples: 48, work_max: 4_000 };
}

impl Terrain {
    /// A place close to `wanted_cm` where a body overlaps nothing, and that no wall cuts off from it.
    pub fn nearest_free(&self, wanted_cm: IVec2, body: Body, others: &(impl Solids + ?Sized)) -> Option<IVec2> {
        let work = Work::up_to(Effort::THOROUGH.work_max);
        self.find_free(wanted_cm, body, (Effort::THOROUGH, 0), &work, |at_cm| others.has_room(at_cm, body))
    }

    /// Like `nearest_free`, with `has_room` as the test. `salt` varies the far samples, so that many searches around
    /// one point do not use them up.
    pub(crate) fn find_free(
        &self,
        wanted_cm: IVec2,
        body: Body,
        (effort, salt): (Effort, u64),
        work: &Work,
        has_room: impl Fn(IVec2) -> bool,
    ) -> Option<IVec2> {
        let wanted_cm = self.clamp(wanted_cm);
        let home = self.region_at(wanted_cm, work);
        let rings = self.search_rings(body);
        let near = places_around(wanted_cm, body, effort.near_rings.min(rings));
        let far = far_samples(effort, rings, salt).map(|point| wanted_cm + point * 2 * i32::from(body.radius_cm));
        near.chain(far).take_while(|_| !work.is_exhausted()).find(|&at_cm| {
            work.add(Operation::TraceLeg, 1);
            has_room(at_cm)
                && self.region_with_room(at_cm, body, work).is_some_and(|region| home.is_none_or(|home| home == region))
        })
    }

    /// Whether the walls let a body stand at a place.
    pub(crate) fn has_ground_for(&self, at_cm: IVec2, body: Body) -> bool {
        self.region_with_room(at_cm, body, &Work::up_to(u32::MAX)).is_some()
    }

    /// The region of a place, if the walls let a body stand there.
    pub(super) fn region_with_room(&self, at_cm: IVec2, body: Body, work: &Work) -> Option<u32> {
        if !self.is_on_map(at_cm) || self.walls.overlap(at_cm, body, work) {
            return None;
        }
        self.region_at(at_cm, work)
    }

    pub(super) fn region_at(&self, at_cm: IVec2, work: &Work) -> Option<u32> {
        self.regions.at(&self.map, &self.walls, at_cm, work)
    }

    /// How many bodies away a free place may be.
    pub(super) fn search_rings(&self, body: Body) -> i32 {
        let (min_cm, max_cm) = self.map.bounds_cm();
        ((max_cm - min_cm).max_element() / (2 * i32::from(body.radius_cm))).min(SEARCH_RINGS_MAX)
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
    sideways.flat_map(move |aside| quarter_turns(IVec2::new(ring, aside)))
}

/// Scattered points of the rings past the near ones, from the inside outwards.
fn far_samples(Effort { near_rings, far_samples, .. }: Effort, rings: i32, salt: u64) -> impl Iterator<Item = IVec2> {
    let far_rings = rings - near_rings;
    let ring_of = move |sample: i32| near_rings + 1 + (far_rings - 1) * sample.pow(2) / far_samples.pow(2);
    (0..far_samples).take_while(move |_| far_rings > 0).flat_map(move |sample| {
        let chance = (FxBuildHasher.hash_one((salt, sample)) as u32 >> 1) as i32;
        let ring = ring_of(sample) + (chance >> 16) % (ring_of(sample + 1) - ring_of(sample) + 1);
        // Some stay on the axes, to follow a corridor.
        let aside = if sample % 4 == 3 { 0 } else { chance % (2 * ring) - ring };
        quarter_turns(IVec2::new(ring, aside))
    })
}

fn quarter_turns(point: IVec2) -> [IVec2; 4] {
    [point, point.perp(), -point, -point.perp()]
}
