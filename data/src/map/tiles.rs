//! The wholly solid tiles of a map, one bit each.

use glam::{IVec2, Vec2Swizzles};
use serde::{Deserialize, Serialize};

use crate::MAP_SIDE_TILES_MAX;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SolidTiles {
    size: IVec2,
    /// Row by row, lowest bit first. Bytes rather than words, which a JSON reader might round.
    bits: Vec<u8>,
}

impl SolidTiles {
    pub fn new(size: IVec2) -> Self {
        Self { size, bits: vec![0; (size.element_product() as usize).div_ceil(8)] }
    }

    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// Whether its size is within the limit, and it has a bit for each tile.
    pub fn is_valid(&self) -> bool {
        self.size.to_array().iter().all(|side| (1..=MAP_SIDE_TILES_MAX).contains(side))
            && self.bits.len() == (self.size.element_product() as usize).div_ceil(8)
    }

    /// Makes a tile solid, unless it lies outside the grid.
    pub fn insert(&mut self, tile: IVec2) {
        if let Some(index) = self.index(tile) {
            self.bits[index / 8] |= 1 << (index % 8);
        }
    }

    #[cfg(feature = "files")]
    pub fn has_any(&self) -> bool {
        self.bits.iter().any(|&byte| byte != 0)
    }

    /// Whether each tile is solid, row by row.
    pub fn iter(&self) -> impl Iterator<Item = bool> {
        (0..self.size.element_product() as usize).map(|index| self.bit(index))
    }

    /// The longest straight lines that part solid tiles from free ones, from tile corner to tile corner.
    pub fn borders(&self) -> Vec<[IVec2; 2]> {
        let mut borders = Vec::new();
        for along in [IVec2::X, IVec2::Y] {
            let across = along.yx();
            let length = self.size.dot(along);
            for line in 1..self.size.dot(across) {
                let mut run_start = None;
                // The last step leaves the grid, where both sides are free, and so ends any run.
                for corner in (0..=length).map(|step| across * line + along * step) {
                    if self.contains(corner) != self.contains(corner - across) {
                        run_start.get_or_insert(corner);
                    } else if let Some(start) = run_start.take() {
                        borders.push([start, corner]);
                    }
                }
            }
        }
        borders
    }

    pub fn contains(&self, tile: IVec2) -> bool {
        self.index(tile).is_some_and(|index| self.bit(index))
    }

    fn bit(&self, index: usize) -> bool {
        self.bits.get(index / 8).is_some_and(|byte| byte & (1 << (index % 8)) != 0)
    }

    fn index(&self, tile: IVec2) -> Option<usize> {
        let inside = tile.cmpge(IVec2::ZERO).all() && tile.cmplt(self.size).all();
        inside.then(|| (tile.y * self.size.x + tile.x) as usize)
    }
}
