//! Looks up a global tile id, and works out where Tiled draws that tile.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DAffine2, DVec2};

use super::document::{INHERITED_ITEM_BYTES, Object, Properties, Tile, Tileset};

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

    /// How much an object takes from this tile.
    pub fn inherited_bytes(self) -> usize {
        let of_properties = self.properties().map_or(0, Properties::inherited_bytes);
        self.class().map_or(0, str::len) + of_properties + INHERITED_ITEM_BYTES * self.shapes().len()
    }

    pub fn size_px(self) -> DVec2 {
        self.tile.and_then(|tile| tile.size_px).unwrap_or(self.tileset.tile_px)
    }

    /// From the tile's own pixels to those of a cell of the map, on whose bottom left corner it stands.
    pub fn in_cell(self, cell_px: DVec2) -> DAffine2 {
        let frame_px = if self.tileset.fits_grid { cell_px } else { self.size_px() };
        self.drawn_in(DVec2::new(0.0, cell_px.y - frame_px.y), frame_px)
    }

    /// From the tile's own pixels to those of the object that shows it, which may stretch it.
    pub fn as_object(self, object_px: DVec2) -> DAffine2 {
        let frame_px = DVec2::select(object_px.cmpeq(DVec2::ZERO), self.size_px(), object_px);
        self.drawn_in(-self.anchor() * frame_px, frame_px)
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

    /// As Tiled's `CellRenderer` draws a tile in a frame: scaled, and then flipped about its centre.
    fn drawn_in(self, corner_px: DVec2, frame_px: DVec2) -> DAffine2 {
        let stretch = frame_px / self.size_px();
        let scale = if self.tileset.keeps_aspect { DVec2::splat(stretch.min_element()) } else { stretch };
        let mut centre_px = corner_px + frame_px / 2.0 + self.tileset.offset_px * scale;
        if self.gid & FLIPPED_DIAGONALLY != 0 {
            // The turned frame keeps its bottom left corner.
            centre_px += (frame_px.y - frame_px.x) / 2.0;
        }
        // In the order that Tiled applies them.
        let flips = [
            (FLIPPED_DIAGONALLY, DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO)),
            (FLIPPED_HORIZONTALLY, DAffine2::from_scale(DVec2::new(-1.0, 1.0))),
            (FLIPPED_VERTICALLY, DAffine2::from_scale(DVec2::new(1.0, -1.0))),
        ];
        let scaled = DAffine2::from_scale(scale) * DAffine2::from_translation(-self.size_px() / 2.0);
        let flipped =
            flips.iter().filter(|(flag, _)| self.gid & flag != 0).fold(scaled, |so_far, (_, flip)| *flip * so_far);
        DAffine2::from_translation(centre_px) * flipped
    }
}
