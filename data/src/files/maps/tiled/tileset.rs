//! Looks up a global tile id, and works out where Tiled draws that tile.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DAffine2, DVec2, Vec2Swizzles};

use super::document::{Object, Properties, Tile, Tileset};

const FLIPPED_HORIZONTALLY: u32 = 1 << 31;
const FLIPPED_VERTICALLY: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
/// What remains without those flags, and a fourth that only hexagonal maps use.
const ID_BITS: u32 = (1 << 28) - 1;

pub fn is_empty(gid: u32) -> bool {
    gid & ID_BITS == 0
}

/// The tilesets of a map or template, by their first global id.
pub struct Tilesets(pub BTreeMap<u32, Rc<Tileset>>);

impl Tilesets {
    pub fn get(&self, gid: u32) -> Option<TileRef<'_>> {
        let (first_gid, tileset) = self.0.range(..=gid & ID_BITS).next_back()?;
        Some(TileRef { gid, tileset, tile: tileset.tiles.get(&((gid & ID_BITS) - first_gid)) })
    }
}

/// A tile as it is used in one place, perhaps flipped.
#[derive(Clone, Copy)]
pub struct TileRef<'a> {
    gid: u32,
    tileset: &'a Tileset,
    tile: Option<&'a Tile>,
}

impl<'a> TileRef<'a> {
    pub fn class(self) -> Option<&'a str> {
        self.tile?.class.as_deref()
    }

    pub fn properties(self) -> Option<&'a Properties> {
        Some(&self.tile?.properties)
    }

    pub fn collides(self) -> bool {
        self.tile.is_some_and(|tile| tile.collides)
    }

    pub fn shapes(self) -> &'a [Object] {
        self.tile.map_or(&[], |tile| &tile.shapes)
    }

    pub fn size_px(self) -> DVec2 {
        self.tile.and_then(|tile| tile.size_px).unwrap_or(self.tileset.tile_px)
    }

    /// From the tile's own pixels to those of a cell of the map, on whose bottom left corner it stands.
    pub fn in_cell(self, cell_px: DVec2) -> DAffine2 {
        let own_px = if self.gid & FLIPPED_DIAGONALLY == 0 { self.size_px() } else { self.size_px().yx() };
        let drawn_px = if self.tileset.fits_grid { cell_px } else { own_px };
        self.drawn_over(DVec2::new(0.0, cell_px.y - drawn_px.y) + self.tileset.offset_px, drawn_px)
    }

    /// From the tile's own pixels to those of the object that shows it, which may stretch it.
    pub fn as_object(self, object_px: DVec2) -> DAffine2 {
        let drawn_px = DVec2::select(object_px.cmpeq(DVec2::ZERO), self.size_px(), object_px);
        let offset_px = self.tileset.offset_px * drawn_px / self.size_px();
        self.drawn_over(offset_px - self.anchor() * drawn_px, drawn_px)
    }

    /// The point of the image that lies at an object's position, from 0 to 1 on each axis.
    fn anchor(self) -> DVec2 {
        match self.tileset.object_alignment.as_str() {
            "topleft" => DVec2::new(0.0, 0.0),
            "top" => DVec2::new(0.5, 0.0),
            "topright" => DVec2::new(1.0, 0.0),
            "left" => DVec2::new(0.0, 0.5),
            "center" => DVec2::new(0.5, 0.5),
            "right" => DVec2::new(1.0, 0.5),
            "bottom" => DVec2::new(0.5, 1.0),
            "bottomright" => DVec2::new(1.0, 1.0),
            _ => DVec2::new(0.0, 1.0),
        }
    }

    fn drawn_over(self, corner_px: DVec2, size_px: DVec2) -> DAffine2 {
        // Flips of the unit square, in the order that Tiled applies them.
        let flips = [
            (FLIPPED_DIAGONALLY, DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO)),
            (FLIPPED_HORIZONTALLY, DAffine2::from_cols(DVec2::NEG_X, DVec2::Y, DVec2::X)),
            (FLIPPED_VERTICALLY, DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y)),
        ];
        let to_unit_square = DAffine2::from_scale(self.size_px().recip());
        let flipped = flips
            .iter()
            .filter(|(flag, _)| self.gid & flag != 0)
            .fold(to_unit_square, |so_far, (_, flip)| *flip * so_far);
        DAffine2::from_translation(corner_px) * DAffine2::from_scale(size_px) * flipped
    }
}
