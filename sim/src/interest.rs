//! Who can see whom: every unit is in one cell of a grid, and sees the cells around its own.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::SpaceDef;

use crate::{Position, Stage};

/// How far past its cell's edge a unit goes before it changes cell, so that pacing on a border flickers for nobody.
pub const HYSTERESIS_CM: i32 = 200;

/// The interest cell that a unit is in. It belongs to the unit, so every viewer agrees on it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell(pub IVec2);

/// The interest cells of a space, counted from the map's top left.
#[derive(Clone, Copy, Debug)]
pub struct InterestGrid {
    origin_cm: IVec2,
    cell_cm: i32,
    reach_cells: i32,
    last: IVec2,
}

impl InterestGrid {
    /// The grid that a space's map and view settings give.
    pub fn new(space: &SpaceDef) -> Self {
        let (min_cm, max_cm) = space.map.bounds_cm();
        let cell_cm = space.view.cell_cm;
        Self { origin_cm: min_cm, cell_cm, reach_cells: space.view.reach_cells, last: (max_cm - min_cm - 1) / cell_cm }
    }

    /// The cell that holds a place, or the nearest one.
    pub fn cell_at(&self, at_cm: IVec2) -> Cell {
        Cell((at_cm.saturating_sub(self.origin_cm) / self.cell_cm).clamp(IVec2::ZERO, self.last))
    }

    /// The least place that a unit of this cell can have.
    pub fn corner_cm(&self, cell: Cell) -> IVec2 {
        self.origin_cm + cell.0 * self.cell_cm - HYSTERESIS_CM
    }

    /// How many places from the corner, along each axis, a unit of one cell can have.
    pub fn span_cm(&self) -> i32 {
        self.cell_cm + 2 * HYSTERESIS_CM
    }

    /// How many cells a view has along each axis, away from the map's edges.
    pub fn view_width_cells(&self) -> i32 {
        2 * self.reach_cells + 1
    }

    /// Whether a viewer in `centre` sees `cell`.
    pub fn sees(&self, centre: Cell, cell: Cell) -> bool {
        let (first, last) = self.view_corners(centre);
        cell.0.cmpge(first).all() && cell.0.cmple(last).all()
    }

    /// The cells that a viewer in `centre` sees, row by row.
    pub fn view(&self, centre: Cell) -> impl Iterator<Item = Cell> + use<> {
        let (first, last) = self.view_corners(centre);
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| Cell(IVec2::new(x, y))))
    }

    fn view_corners(&self, centre: Cell) -> (IVec2, IVec2) {
        let reach = IVec2::splat(self.reach_cells);
        (centre.0.saturating_sub(reach).max(IVec2::ZERO), centre.0.saturating_add(reach).min(self.last))
    }

    fn keeps(&self, cell: Cell, at_cm: IVec2) -> bool {
        (at_cm - self.corner_cm(cell)).as_uvec2().max_element() < self.span_cm().unsigned_abs()
    }
}

pub(crate) fn assign_cells(stage: Res<Stage>, mut units: Query<(&Position, &mut Cell), Changed<Position>>) {
    let grid = stage.grid;
    for (position, mut cell) in &mut units {
        if !grid.keeps(*cell, position.cm()) {
            *cell = grid.cell_at(position.cm());
        }
    }
}
