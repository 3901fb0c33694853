//! Walls that do not follow the grid.

use std::ops::Range;

use glam::IVec2;
use serde::{Deserialize, Serialize};

/// A solid polygon, or a thin wall along a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// The corners in order, wound either way.
    pub points_cm: Vec<IVec2>,
    /// Whether the last corner joins the first, and the inside is solid.
    pub closed: bool,
}

impl Shape {
    pub(crate) fn rectangle(min_cm: IVec2, max_cm: IVec2) -> Self {
        Self { points_cm: vec![min_cm, min_cm.with_x(max_cm.x), max_cm, min_cm.with_y(max_cm.y)], closed: true }
    }

    /// The sides, leaving out any of zero length.
    pub(crate) fn edges(&self) -> impl Iterator<Item = [IVec2; 2]> {
        let ends = self.points_cm.iter().skip(1).chain(self.points_cm.first().filter(|_| self.closed));
        self.points_cm.iter().zip(ends).filter(|(from, to)| from != to).map(|(&from, &to)| [from, to])
    }

    /// Whether a point lies inside, by the same rule as a lattice's.
    pub(super) fn covers(&self, at_cm: IVec2) -> bool {
        let is_level = self.points_cm.iter().any(|point| point.y <= at_cm.y)
            && self.points_cm.iter().any(|point| point.y > at_cm.y);
        self.closed && is_level && self.covered_runs(at_cm, 1, IVec2::ONE).iter().any(|(_, run)| !run.is_empty())
    }

    /// The points of a square lattice that lie inside this polygon, as a row and a run of columns each.
    pub(super) fn covered_runs(&self, first_cm: IVec2, step_cm: i32, size: IVec2) -> Vec<(usize, Range<usize>)> {
        // Wide integers keep every crossing exact, so that all machines agree about points on an edge.
        let step = i128::from(step_cm);
        let relative = |point: IVec2| (point.as_i64vec2() - first_cm.as_i64vec2()).to_array().map(i128::from);
        let next_index = |at: i128, step: i128, count: i32| (at + step - 1).div_euclid(step).clamp(0, count.into());

        let mut crossings = Vec::new();
        for [from, to] in self.edges() {
            let [[top_x, top_y], [end_x, end_y]] = if from.y < to.y { [from, to] } else { [to, from] }.map(relative);
            let height = end_y - top_y;
            for row in next_index(top_y, step, size.y)..next_index(end_y, step, size.y) {
                let x_by_height = top_x * height + (row * step - top_y) * (end_x - top_x);
                crossings.push((row as usize, next_index(x_by_height, step * height, size.x) as usize));
            }
        }
        crossings.sort_unstable();
        crossings.as_chunks().0.iter().map(|&[(row, enter), (_, leave)]| (row, enter..leave)).collect()
    }
}
