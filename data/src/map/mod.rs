//! The ground of a space: a grid of tiles, some of them solid, and free-form shapes.

#[cfg(feature = "files")]
mod limits;
mod origin;
mod places;
mod shape;
mod tiles;

use std::collections::BTreeMap;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use origin::Origin;
pub use places::{Bounds, Camp, Destination, Gate, Portal, Start};
pub use shape::Shape;
pub(crate) use tiles::SolidTiles;

use crate::{COORDINATE_CM_MAX, MAP_SIDE_CM_MAX, MAP_SIDE_TILES_MAX, TILE_CM_RANGE};

pub(crate) const DEFAULT_TILE_CM: i32 = 100;

/// Walls and places, in whole centimetres. As in Tiled, x runs right and y down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Map {
    /// The top left corner, which an infinite Tiled map may put anywhere.
    origin_cm: IVec2,
    tile_cm: i32,
    tiles: SolidTiles,
    shapes: Vec<Shape>,
    /// Where players appear.
    pub starts: Vec<Start>,
    /// Where monsters live.
    pub camps: Vec<Camp>,
    /// The ways to other places.
    pub portals: Vec<Portal>,
    /// The walls that open and close. They are in none of the lists of walls.
    pub gates: Vec<Gate>,
    /// Where portals can lead: the starts, portals, and objects of no class or the class `mark`, that have a name to
    /// themselves.
    pub marks: BTreeMap<String, Bounds>,
    /// The property `instanced`, which `game.toml` may override for the space.
    pub(crate) is_instanced: bool,
    #[serde(skip)]
    pub(crate) origin: Origin,
}

impl Map {
    pub(crate) fn new(origin_cm: IVec2, tile_cm: i32, tiles: SolidTiles) -> Self {
        Self {
            origin_cm,
            tile_cm,
            tiles,
            shapes: Vec::new(),
            starts: Vec::new(),
            camps: Vec::new(),
            portals: Vec::new(),
            gates: Vec::new(),
            marks: BTreeMap::new(),
            is_instanced: false,
            origin: Origin::default(),
        }
    }

    /// Open ground of 1 m tiles. Each side is kept between 1 and [`MAP_SIDE_TILES_MAX`].
    pub fn open(width_m: u32, height_m: u32) -> Self {
        Self::blank(width_m as usize, height_m as usize)
    }

    /// A map of 1 m tiles drawn as text, in which `#` is solid. Short rows are padded with free tiles, and each
    /// side is kept between 1 and [`MAP_SIDE_TILES_MAX`].
    pub fn from_rows(rows: &[impl AsRef<str>]) -> Self {
        let width = rows.iter().map(|row| row.as_ref().chars().count()).max().unwrap_or(0);
        let mut map = Self::blank(width, rows.len());
        for (y, row) in (0..).zip(rows) {
            for (x, _) in (0..).zip(row.as_ref().chars()).filter(|&(_, mark)| mark == '#') {
                map.tiles.insert(IVec2::new(x, y));
            }
        }
        map
    }

    fn blank(width: usize, height: usize) -> Self {
        let size = [width, height].map(|side| side.clamp(1, MAP_SIDE_TILES_MAX as usize) as i32);
        Self::new(IVec2::ZERO, DEFAULT_TILE_CM, SolidTiles::new(size.into()))
    }

    /// Whether its ground and its walls are within the limits.
    pub(crate) fn is_valid(&self) -> bool {
        let is_near_zero = |at_cm: &IVec2| at_cm.as_i64vec2().abs().max_element() <= COORDINATE_CM_MAX.into();
        TILE_CM_RANGE.contains(&self.tile_cm)
            && self.tiles.is_valid()
            && self.size_tiles().max_element() * self.tile_cm <= MAP_SIDE_CM_MAX
            && is_near_zero(&self.origin_cm)
            && self.shapes.iter().flat_map(|shape| &shape.points_cm).all(is_near_zero)
    }

    /// Adds a wall that does not follow the grid.
    pub fn add_shape(&mut self, shape: Shape) {
        self.shapes.push(shape);
    }

    /// The walls that do not follow the grid.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// Columns and rows.
    pub fn size_tiles(&self) -> IVec2 {
        self.tiles.size()
    }

    /// The top left and bottom right corners.
    pub fn bounds_cm(&self) -> (IVec2, IVec2) {
        (self.origin_cm, self.tile_corner_cm(self.size_tiles()))
    }

    /// The middle of a tile, counted from (0, 0) at the map's top left.
    pub fn tile_centre_cm(&self, tile: IVec2) -> IVec2 {
        self.tile_corner_cm(tile) + self.tile_cm / 2
    }

    /// The tile under a point, which may lie outside the map.
    pub fn tile_at(&self, at_cm: IVec2) -> IVec2 {
        at_cm.saturating_sub(self.origin_cm).div_euclid(IVec2::splat(self.tile_cm))
    }

    fn tile_corner_cm(&self, tile: IVec2) -> IVec2 {
        self.origin_cm + tile * self.tile_cm
    }

    /// Whether a point is in a solid tile or a closed shape. Gates do not count. It looks at every shape.
    pub fn is_solid_at(&self, at_cm: IVec2) -> bool {
        self.tiles.contains(self.tile_at(at_cm)) || self.shapes.iter().any(|shape| shape.covers(at_cm))
    }

    /// The points among these that [are solid](Self::is_solid_at), found in one pass over the shapes.
    #[cfg(feature = "files")]
    pub(crate) fn solid_among(&self, mut points_cm: Vec<IVec2>) -> std::collections::HashSet<IVec2> {
        points_cm.sort_unstable_by_key(|point| (point.y, point.x));
        points_cm.dedup();
        let in_tiles = points_cm.iter().filter(|&&point| self.tiles.contains(self.tile_at(point)));
        let in_shapes = self.shapes.iter().flat_map(|shape| {
            let min_cm = shape.points_cm.iter().copied().fold(IVec2::MAX, IVec2::min);
            let max_cm = shape.points_cm.iter().copied().fold(IVec2::MIN, IVec2::max);
            let below = &points_cm[points_cm.partition_point(|point| point.y < min_cm.y)..];
            let level = below.iter().take_while(move |point| point.y <= max_cm.y);
            level.filter(move |&&point| (min_cm.x..=max_cm.x).contains(&point.x) && shape.covers(point))
        });
        in_tiles.chain(in_shapes).copied().collect()
    }

    /// The size of the parts that a small file can make large.
    #[cfg(feature = "files")]
    pub(crate) fn geometry_bytes(&self) -> usize {
        let shapes = self.shapes.iter().map(|shape| size_of::<Shape>() + size_of_val(&*shape.points_cm));
        let patrols = self.camps.iter().map(|camp| size_of_val(&*camp.patrol_cm));
        let gates = self.gates.iter().map(|gate| size_of_val(&*gate.triggers) + size_of_val(&*gate.guards));
        self.size_tiles().element_product() as usize / 8 + shapes.chain(patrols).chain(gates).sum::<usize>()
    }

    #[cfg(feature = "files")]
    pub(crate) fn has_the_walls_of(&self, other: &Self) -> bool {
        self.bounds_cm() == other.bounds_cm() && self.tiles == other.tiles && self.shapes == other.shapes
    }

    /// For each tile, row by row, whether it is solid or has its centre inside a closed shape.
    ///
    /// A centre on an outline is inside only if the shape lies to its right or below it, so that shapes which
    /// share an edge never both claim it.
    pub fn solid_centres(&self) -> Vec<bool> {
        let size = self.size_tiles();
        let mut solid: Vec<bool> = self.tiles.iter().collect();
        for shape in self.shapes.iter().filter(|shape| shape.closed) {
            for (row, columns) in shape.covered_runs(self.tile_centre_cm(IVec2::ZERO), self.tile_cm, size) {
                solid[row * size.x as usize..][columns].fill(true);
            }
        }
        solid
    }

    /// Every wall face: the map's edge, the borders between solid and free tiles with straight runs merged, and
    /// the edges of shapes. None has zero length, and the order is stable.
    pub fn wall_segments(&self) -> Vec<[IVec2; 2]> {
        let (min_cm, max_cm) = self.bounds_cm();
        let outline = Shape::rectangle(min_cm, max_cm);
        let borders = self.tiles.borders().into_iter().map(|ends| ends.map(|corner| self.tile_corner_cm(corner)));
        outline.edges().chain(borders).chain(self.shapes.iter().flat_map(Shape::edges)).collect()
    }
}
