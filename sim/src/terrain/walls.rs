//! The faces of a map's walls, held in a parry polyline.

use glam::{IVec2, Vec2};
use parry2d::{bounding_volume::Aabb, shape::Polyline};
use tickwright_data::Map;

use super::{Operation, Work};
use crate::{Body, Obstacle, Solids, grid::Grid};

const BUCKET_CM: i32 = 512;
/// A map with more faces than this to a bucket has buckets of half the side.
const FACES_PER_BUCKET_MAX: usize = 2;
/// Covers an ordinary body's step. A longer reach asks parry's tree instead.
const LISTED_REACH_CM: i32 = 100;

/// Answers which walls are near a place, and whether any is in the way.
///
/// Nearly every step is in the open or beside a wall or two, so each bucket of a grid lists the faces within a step
/// of it. In the open that list is empty, and a step costs one look.
pub struct Walls {
    /// In centimetres, which `f32` holds exactly over any map.
    polyline: Polyline,
    faces: Vec<[IVec2; 2]>,
    grid: Grid,
    /// A bit for each bucket that lists any face. It is small enough to stay in the CPU cache.
    has_faces: Vec<u64>,
    /// Where each bucket's faces begin in `listed`, and then where the last one's end.
    list_starts: Vec<u32>,
    /// Copies, so that a step reads one stretch of memory.
    listed: Vec<[IVec2; 2]>,
}

/// Exact, so that no line slips between two faces at the corner that they share.
fn segments_meet([a, b]: [IVec2; 2], [c, d]: [IVec2; 2]) -> bool {
    let side = |from: IVec2, to: IVec2, at: IVec2| (to - from).as_i64vec2().perp_dot((at - from).as_i64vec2()).signum();
    let do_boxes_meet = a.min(b).cmple(c.max(d)).all() && c.min(d).cmple(a.max(b)).all();
    do_boxes_meet && side(a, b, c) * side(a, b, d) <= 0 && side(c, d, a) * side(c, d, b) <= 0
}

impl Walls {
    /// Indexes the walls of a map, its edge included.
    pub fn new(map: &Map) -> Self {
        let faces = map.wall_segments();
        let vertices = faces.iter().flatten().map(|end_cm| end_cm.as_vec2()).collect();
        let polyline = Polyline::new(vertices, Some((0..faces.len() as u32).map(|at| [2 * at, 2 * at + 1]).collect()));

        let is_dense = faces.len() > FACES_PER_BUCKET_MAX * Grid::new(map.bounds_cm(), BUCKET_CM).len();
        let grid = Grid::new(map.bounds_cm(), if is_dense { BUCKET_CM / 2 } else { BUCKET_CM });
        let mut entries = Vec::new();
        for (index, &[from_cm, to_cm]) in (0u32..).zip(&faces) {
            // Piece by piece, or a long slanted face would be listed all over its bounding box.
            let pieces = (to_cm - from_cm).abs().min_element() / BUCKET_CM + 1;
            let joint = |at: i32| from_cm.as_vec2().lerp(to_cm.as_vec2(), at as f32 / pieces as f32).as_ivec2();
            for (a, b) in (0..pieces).map(|piece| (joint(piece), joint(piece + 1))) {
                let margin_cm = LISTED_REACH_CM + 2;
                grid.cover(a.min(b) - margin_cm, a.max(b) + margin_cm, |bucket| entries.push((bucket as u32, index)));
            }
        }
        entries.sort_unstable();
        entries.dedup();
        let mut list_starts = vec![0; grid.len() + 1];
        entries.iter().for_each(|&(bucket, _)| list_starts[bucket as usize + 1] += 1);
        (1..list_starts.len()).for_each(|bucket| list_starts[bucket] += list_starts[bucket - 1]);
        let mut has_faces = vec![0; grid.len().div_ceil(64)];
        entries.iter().for_each(|&(bucket, _)| has_faces[bucket as usize / 64] |= 1 << (bucket % 64));
        let listed = entries.into_iter().map(|(_, index)| faces[index as usize]).collect();
        Self { polyline, faces, grid, has_faces, list_starts, listed }
    }

    pub(super) fn face_count(&self) -> usize {
        self.faces.len()
    }

    /// Whether the straight line between two places meets no wall.
    pub fn is_line_clear(&self, from_cm: IVec2, to_cm: IVec2) -> bool {
        let line_cm = to_cm - from_cm;
        let is_open = line_cm.abs().max_element() <= LISTED_REACH_CM && self.listed_at(from_cm).is_empty();
        is_open
            || line_cm == IVec2::ZERO
            || !self.any_along(from_cm, to_cm, 0, |wall| segments_meet([from_cm, to_cm], [wall.from_cm, wall.to_cm]))
    }

    /// Whether it meets none of the `barriers` either. Casts, areas, landings and monsters all see by this rule.
    #[inline]
    pub fn is_in_sight(&self, from_cm: IVec2, to_cm: IVec2, barriers: &(impl Solids + ?Sized)) -> bool {
        self.is_line_clear(from_cm, to_cm) && !barriers.is_between(from_cm, to_cm)
    }

    /// Whether any of them overlaps a body.
    pub(super) fn overlap(&self, at_cm: IVec2, body: Body, work: &Work) -> bool {
        self.any_along(at_cm, at_cm, body.radius_cm.into(), |wall| {
            work.add(Operation::TestObstacle, 1);
            wall.overlaps(at_cm, body)
        })
    }

    /// Whether `test` holds for any face within `reach_cm` of a line. It may be given others too, and some twice.
    #[inline]
    pub(super) fn any_along(
        &self,
        from_cm: IVec2,
        to_cm: IVec2,
        reach_cm: i32,
        mut test: impl FnMut(Obstacle) -> bool,
    ) -> bool {
        self.grid.any_along(from_cm, to_cm, (reach_cm - LISTED_REACH_CM).max(0), |bucket| {
            self.listed_in(bucket).iter().any(|&face| test(Obstacle::wall(face)))
        })
    }

    #[inline]
    fn listed_at(&self, at_cm: IVec2) -> &[[IVec2; 2]] {
        self.listed_in(self.grid.bucket(at_cm))
    }

    #[inline]
    fn listed_in(&self, bucket: usize) -> &[[IVec2; 2]] {
        if self.has_faces[bucket / 64] >> (bucket % 64) & 1 == 0 {
            return &[];
        }
        &self.listed[self.list_starts[bucket] as usize..self.list_starts[bucket + 1] as usize]
    }
}

impl Solids for Walls {
    #[inline]
    fn near(&self, at_cm: IVec2, reach_cm: i32, mut each: impl FnMut(Obstacle)) {
        let mut consider = |face| {
            let wall = Obstacle::wall(face);
            if wall.may_be_within(at_cm, reach_cm) {
                each(wall);
            }
        };
        if reach_cm <= LISTED_REACH_CM {
            self.listed_at(at_cm).iter().copied().for_each(&mut consider);
        } else {
            let around = Aabb::from_half_extents(at_cm.as_vec2(), Vec2::splat(reach_cm as f32));
            self.polyline.bvh().intersect_aabb(&around).for_each(|index| consider(self.faces[index as usize]));
        }
    }
}
