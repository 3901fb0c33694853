//! The map being built, which holds all that is put on it to the limits.

use glam::{DAffine2, DVec2, I64Vec2, IVec2};

use super::document::{Layer, MapDocument};
use super::outline::Outline;
use crate::files::names::quoted;
use crate::files::problem::Problem;
use crate::map::{DEFAULT_TILE_CM, SolidTiles};
use crate::{
    Bounds, COORDINATE_CM_MAX, MAP_INHERITED_BYTES_MAX, MAP_LAYER_TILES_MAX, MAP_PATH_POINTS_MAX, MAP_SHAPE_POINTS_MAX,
    MAP_SIDE_CM_MAX, MAP_SIDE_TILES_MAX, Map, Shape, TILE_CM_RANGE,
};

/// Covers the error of floating point, which must not decide on which side of a half a coordinate falls.
const EPSILON: f64 = 1e-6;

pub struct Canvas {
    pub tile_px: DVec2,
    tile_cm: i32,
    /// The top left tile, in Tiled's count.
    first_tile: IVec2,
    tiles: SolidTiles,
    shapes: Vec<Shape>,
    shape_points: usize,
    path_points: usize,
    inherited_bytes: usize,
}

impl Canvas {
    pub fn new(document: &MapDocument) -> Result<Self, Problem> {
        let MapDocument { place, tile_px, .. } = document;
        if let Some(other) = document.orientation.as_ref().filter(|orientation| *orientation != "orthogonal") {
            return Err(place.part("orientation").problem(format!("must be `orthogonal`, not {}", quoted(other))));
        }
        if tile_px.min_element() < 1.0 {
            return Err(place.problem("`tilewidth` and `tileheight` must be at least 1"));
        }
        let tile_cm = tile_cm(document)?;
        let (first, end) = extent_tiles(document);
        let size = end.saturating_sub(first);
        let side_max = MAP_SIDE_TILES_MAX.min(MAP_SIDE_CM_MAX / tile_cm);
        if size.min_element() < 1 || size.max_element() > side_max.into() {
            let message =
                format!("the map is {} x {} tiles, but each side must be from 1 to {side_max}", size.x, size.y);
            return Err(place.problem(message));
        }
        for corner in [first, end] {
            whole_cm(corner.as_dvec2() * f64::from(tile_cm)).map_err(|message| place.problem(message))?;
        }
        check_layer_sizes(document)?;
        Ok(Self {
            tile_px: *tile_px,
            tile_cm,
            first_tile: first.as_ivec2(),
            tiles: SolidTiles::new(size.as_ivec2()),
            shapes: Vec::new(),
            shape_points: 0,
            path_points: 0,
            inherited_bytes: 0,
        })
    }

    pub fn finish(self) -> Map {
        let mut map = Map::new(self.first_tile * self.tile_cm, self.tile_cm, self.tiles);
        self.shapes.into_iter().for_each(|shape| map.add_shape(shape));
        map
    }

    pub fn has_walls(&self) -> bool {
        !self.shapes.is_empty() || self.tiles.has_any()
    }

    pub fn tile_cm(&self) -> DVec2 {
        DVec2::splat(self.tile_cm.into())
    }

    pub fn px_to_cm(&self) -> DAffine2 {
        DAffine2::from_scale(self.tile_cm() / self.tile_px)
    }

    /// Counts what an object or a tile takes from a template or a tileset. A small map can repeat it without end.
    pub fn count_inherited(&mut self, bytes: usize) -> Result<(), String> {
        self.inherited_bytes += bytes;
        if self.inherited_bytes > MAP_INHERITED_BYTES_MAX {
            return Err(format!(
                "what the map takes from templates and tilesets is over the limit of {MAP_INHERITED_BYTES_MAX} bytes, \
                 counted for each use"
            ));
        }
        Ok(())
    }

    /// Whether a limit has been passed, and reported.
    pub fn is_full(&self) -> bool {
        self.shape_points > MAP_SHAPE_POINTS_MAX
            || self.path_points > MAP_PATH_POINTS_MAX
            || self.inherited_bytes > MAP_INHERITED_BYTES_MAX
    }

    /// Makes the square at a place in Tiled's count solid: as a tile, unless an offset has moved it off the grid.
    pub fn fill_tile(&mut self, tile: DVec2) -> Result<(), String> {
        if tile.abs_diff_eq(tile.round(), EPSILON) {
            self.tiles.insert(tile.round().as_ivec2().saturating_sub(self.first_tile));
            return Ok(());
        }
        self.add_shape(&Outline::rectangle(self.tile_cm(), DAffine2::IDENTITY), tile * self.tile_cm())
    }

    pub fn add_shape(&mut self, outline: &Outline, shift_cm: DVec2) -> Result<(), String> {
        self.shape_points += outline.points_cm.len().max(1);
        if self.is_full() {
            return Err(format!("the collision shapes are over the limit of {MAP_SHAPE_POINTS_MAX} points in all"));
        }
        let points_cm = outline.corners_cm(shift_cm)?;
        if points_cm.len() > 1 {
            self.shapes.push(Shape { closed: outline.closed && points_cm.len() > 2, points_cm });
        }
        Ok(())
    }

    /// Counts the corners of a polyline or polygon that is no wall. A template can repeat them without end.
    pub fn count_path(&mut self, points: usize) -> Result<(), String> {
        self.path_points += points;
        if self.is_full() {
            return Err(format!("the paths are over the limit of {MAP_PATH_POINTS_MAX} points in all"));
        }
        Ok(())
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { min_cm: self.first_tile * self.tile_cm, max_cm: (self.first_tile + self.tiles.size()) * self.tile_cm }
    }
}

/// Whether there is room to unpack every layer.
fn check_layer_sizes(document: &MapDocument) -> Result<(), Problem> {
    let mut tile_count = 0;
    for chunk in document.layers.iter().flat_map(Layer::chunks) {
        // A chunk of a wrong size is reported when it is painted.
        tile_count += chunk.tile_count().unwrap_or(0);
        if tile_count > MAP_LAYER_TILES_MAX {
            return Err(chunk
                .place
                .problem(format!("the layers are over the limit of {MAP_LAYER_TILES_MAX} tiles in all")));
        }
    }
    Ok(())
}

fn tile_cm(document: &MapDocument) -> Result<i32, Problem> {
    let property = ["metres_per_tile", "meters_per_tile"].into_iter().find_map(|name| document.properties.get(name));
    let Some(property) = property else { return Ok(DEFAULT_TILE_CM) };
    let cm = property.value.trim().parse().map_or(f64::NAN, |metres: f64| metres * 100.0);
    // Some exporters pass the value through an `f32`, so that 0.1 arrives as 0.100000001.
    if (cm - cm.round()).abs() < 0.001 && TILE_CM_RANGE.contains(&(cm.round() as i32)) {
        return Ok(cm.round() as i32);
    }
    let [min_m, max_m] = [TILE_CM_RANGE.start(), TILE_CM_RANGE.end()].map(|&cm| f64::from(cm) / 100.0);
    let found = quoted(&property.value);
    Err(property.place.problem(format!("must be from {min_m} to {max_m} in whole centimetres, not {found}")))
}

/// The first tile and the one past the last. An infinite map reaches as far as its chunks.
fn extent_tiles(document: &MapDocument) -> (I64Vec2, I64Vec2) {
    let declared = (I64Vec2::ZERO, document.size_tiles.as_i64vec2());
    if !document.infinite {
        return declared;
    }
    let extents = document.layers.iter().flat_map(|layer| {
        layer.chunks().iter().map(|chunk| {
            let first = chunk.first_tile.as_dvec2() + layer.traits.offset_px / document.tile_px;
            (first.floor().as_i64vec2(), (first + chunk.size_tiles.as_dvec2()).ceil().as_i64vec2())
        })
    });
    extents.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or(declared)
}

pub fn whole_cm(point_cm: DVec2) -> Result<IVec2, String> {
    let whole = (point_cm + EPSILON).round();
    if whole.abs().cmple(DVec2::splat(COORDINATE_CM_MAX.into())).all() {
        Ok(whole.as_ivec2())
    } else {
        Err(format!("every point must lie within {} m of zero", COORDINATE_CM_MAX / 100))
    }
}
