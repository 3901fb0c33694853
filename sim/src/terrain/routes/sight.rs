//! Which ends of walls can be seen from a place, found by looking through a triangulation of the map.
//!
//! This only proposes legs, and each is then tested against the walls themselves. So a face that crosses another,
//! which a triangulation cannot hold, is simply left out.

use std::cmp::Ordering;

use glam::{DVec2, IVec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use spade::{
    ConstrainedDelaunayTriangulation, Point2, Triangulation,
    handles::{FixedDirectedEdgeHandle, FixedFaceHandle, FixedVertexHandle, InnerTag},
};
use tickwright_data::Map;

use crate::{
    grid::Grid,
    terrain::{Operation, Work},
};

const HINT_BUCKET_CM: i32 = 512;
/// The tangent of the angle under which a view counts as narrow.
const NARROW_TANGENT: f64 = 0.125;
/// Wide views are followed through this many times as many triangles.
const WIDE_LOOK_FACTOR: usize = 8;
/// Enough for a look round a room.
const WINDOWS_USUAL: usize = 256;

/// The same for every size of body.
pub(super) struct Sight {
    /// The ends of all faces, in Z-order.
    pub vertices_cm: Vec<IVec2>,
    /// Each face twice, as the way from one end to the other, in order of the first end.
    spokes: Vec<IVec2>,
    /// Where each vertex's spokes begin, and then where the last one's end.
    spoke_starts: Vec<u32>,
    mesh: ConstrainedDelaunayTriangulation<Point2<f64>>,
    grid: Grid,
    /// For each bucket a vertex nearby, from which to walk to a place.
    hints: Vec<FixedVertexHandle>,
}

/// The part of an edge that is in view, with the triangle beyond it still to be entered.
struct Window {
    edge: FixedDirectedEdgeHandle,
    right: DVec2,
    left: DVec2,
}

impl Sight {
    pub fn new(map: &Map) -> Self {
        let faces = map.wall_segments();
        let mut vertices_cm = faces.as_flattened().to_vec();
        vertices_cm.sort_unstable_by(z_order);
        vertices_cm.dedup();
        let edges: Vec<_> = faces.iter().map(|face| face.map(|end_cm| index_of(&vertices_cm, end_cm))).collect();
        let ends = edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
        let mut spokes: Vec<_> = ends.map(|(from, to)| (from as u32, vertices_cm[to] - vertices_cm[from])).collect();
        spokes.sort_unstable_by_key(|&(vertex, spoke)| (vertex, spoke.to_array()));
        let mut spoke_starts = vec![0];
        for of_vertex in spokes.chunk_by(|a, b| a.0 == b.0) {
            spoke_starts.push(spoke_starts[spoke_starts.len() - 1] + of_vertex.len() as u32);
        }
        let spokes = spokes.into_iter().map(|(_, spoke)| spoke).collect();

        // One at a time, because the result of spade's bulk load can depend on the order of a hash set.
        let mut mesh = ConstrainedDelaunayTriangulation::new();
        for &vertex_cm in &vertices_cm {
            mesh.insert(point(vertex_cm)).expect("whole centimetres are valid coordinates");
        }
        for [from, to] in edges.into_iter().map(|edge| edge.map(FixedVertexHandle::from_index)) {
            mesh.try_add_constraint(from, to);
        }

        let grid = Grid::new(map.bounds_cm(), HINT_BUCKET_CM);
        let mut own = vec![None; grid.len()];
        mesh.fixed_vertices().for_each(|vertex| own[grid.bucket(vertices_cm[vertex.index()])] = Some(vertex));
        let mut latest = FixedVertexHandle::from_index(0);
        let hints = own.into_iter().map(|hint| {
            latest = hint.unwrap_or(latest);
            latest
        });
        Self { hints: hints.collect(), vertices_cm, spokes, spoke_starts, mesh, grid }
    }

    /// The index of the end of a face.
    pub fn vertex_at(&self, end_cm: IVec2) -> usize {
        index_of(&self.vertices_cm, end_cm)
    }

    /// The ways in which faces leave a vertex.
    pub fn spokes(&self, vertex: usize) -> &[IVec2] {
        &self.spokes[self.spoke_starts[vertex] as usize..self.spoke_starts[vertex + 1] as usize]
    }

    /// The triangle that holds a place, found by stepping over any side that has the place beyond it.
    ///
    /// Among constrained edges, a walk that chooses between two such sides by a fixed rule can go round for ever, as
    /// spade's own `locate` does. One that chooses by chance always arrives (Devillers et al., "Walking in a
    /// triangulation", 2002).
    fn locate(&self, at_cm: IVec2, work: &Work) -> Option<FixedFaceHandle<InnerTag>> {
        work.add(Operation::Locate, 1);
        let hint = self.mesh.vertex(self.hints[self.grid.bucket(at_cm)]);
        let mut face = hint.out_edges().find_map(|edge| edge.face().as_inner())?;
        let mut random = Pcg32::seed_from_u64(0);
        let ray = |vertex: usize| (self.vertices_cm[vertex] - at_cm).as_i64vec2();
        while !work.is_exhausted() {
            work.add(Operation::CrossTriangle, 1);
            let mut sides = face.adjacent_edges();
            sides.rotate_left(random.random_range(0..3u32) as usize);
            match sides.iter().find(|side| ray(side.from().index()).perp_dot(ray(side.to().index())) < 0) {
                Some(side) => face = side.rev().face().as_inner()?,
                None => return Some(face.fix()),
            }
        }
        None
    }

    /// Lists the vertices in sight, roughly the nearest first, and says whether those are all of them.
    ///
    /// Once it has looked through that many `triangles` it follows only the wide views, as across a clearing.
    pub fn look(&self, eye_cm: IVec2, triangles: usize, work: &Work, seen: &mut Vec<usize>) -> bool {
        let home = self.locate(eye_cm, work).map(|face| self.mesh.face(face));
        let ray = |vertex: FixedVertexHandle| (self.vertices_cm[vertex.index()] - eye_cm).as_dvec2();
        let mut windows = Vec::with_capacity(WINDOWS_USUAL);
        for edge in home.iter().flat_map(|home| home.adjacent_edges()) {
            seen.push(edge.from().index());
            if !edge.is_constraint_edge() {
                windows.push(Window {
                    edge: edge.rev().fix(),
                    right: ray(edge.from().fix()),
                    left: ray(edge.to().fix()),
                });
            }
        }
        let mut opened = 0;
        let mut crossed = 0;
        while crossed < triangles * WIDE_LOOK_FACTOR
            && let Some(&Window { edge, right, left }) = windows.get(opened)
        {
            opened += 1;
            if crossed >= triangles && right.perp_dot(left) < NARROW_TANGENT * right.dot(left) {
                continue;
            }
            crossed += 1;
            let edge = self.mesh.directed_edge(edge);
            if edge.is_outer_edge() {
                continue;
            }
            let right_side = edge.next();
            let left_side = edge.prev();
            let apex = left_side.from().fix();
            let middle = ray(apex);
            let shows_right = right.perp_dot(middle) > 0.0;
            let shows_left = middle.perp_dot(left) > 0.0;
            if shows_right && shows_left {
                seen.push(apex.index());
            }
            if shows_right && !right_side.is_constraint_edge() {
                windows.push(Window {
                    edge: right_side.rev().fix(),
                    right,
                    left: if shows_left { middle } else { left },
                });
            }
            if shows_left && !left_side.is_constraint_edge() {
                windows.push(Window {
                    edge: left_side.rev().fix(),
                    right: if shows_right { middle } else { right },
                    left,
                });
            }
        }
        work.add(Operation::CrossTriangle, crossed);
        crossed == windows.len()
    }
}

fn index_of(vertices_cm: &[IVec2], end_cm: IVec2) -> usize {
    vertices_cm.partition_point(|vertex_cm| z_order(vertex_cm, &end_cm).is_lt())
}

/// An order in which neighbours in the list are mostly neighbours on the ground, so that inserting them is quick.
fn z_order(a: &IVec2, b: &IVec2) -> Ordering {
    if (a.x ^ b.x).leading_zeros() < (a.y ^ b.y).leading_zeros() { a.x.cmp(&b.x) } else { a.y.cmp(&b.y) }
}

fn point(at_cm: IVec2) -> Point2<f64> {
    Point2::new(at_cm.x.into(), at_cm.y.into())
}
