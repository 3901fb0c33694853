//! Which parts of a map's open ground are connected.

use glam::IVec2;
use rand::{Rng, RngExt};
use tickwright_data::Map;

use super::{Operation, Walls, Work};

const SOLID: u32 = u32::MAX;
const UNVISITED: u32 = SOLID - 1;

/// A label for every tile centre. Neighbours with no wall between them share theirs.
pub(super) struct Regions {
    size: IVec2,
    labels: Vec<u32>,
    /// The tiles of the region that has the most, as indexes into `labels`.
    largest: Vec<u32>,
}

impl Regions {
    pub fn new(map: &Map, walls: &Walls) -> Self {
        let labels = map.solid_centres().into_iter().map(|solid| if solid { SOLID } else { UNVISITED }).collect();
        let mut regions = Self { size: map.size_tiles(), labels, largest: Vec::new() };
        let mut members = Vec::new();
        for first in 0..regions.labels.len() as u32 {
            if regions.labels[first as usize] == UNVISITED {
                regions.flood(map, walls, first, &mut members);
                if members.len() > regions.largest.len() {
                    std::mem::swap(&mut members, &mut regions.largest);
                }
            }
        }
        regions
    }

    /// The region of any place: that of a tile centre in plain sight of it. Inside a wall there is none.
    pub fn at(&self, map: &Map, walls: &Walls, at_cm: IVec2, work: &Work) -> Option<u32> {
        let own = map.tile_at(at_cm);
        let label = |tile| Some(self.labels[self.index(tile)?]).filter(|&label| label != SOLID);
        // Only a shape can divide a tile.
        if map.shapes().is_empty() {
            return label(own);
        }
        let around = [0, -1, 1].into_iter().flat_map(|y| [0, -1, 1].map(|x| own + IVec2::new(x, y)));
        let is_in_sight = |&(tile, _): &(IVec2, u32)| {
            work.add(Operation::Locate, 1);
            walls.is_line_clear(at_cm, map.tile_centre_cm(tile))
        };
        around.filter_map(|tile| Some((tile, label(tile)?))).find(is_in_sight).map(|(_, label)| label)
    }

    /// Whether a tile's centre is inside a wall.
    pub fn is_solid(&self, tile: IVec2) -> bool {
        self.index(tile).is_some_and(|index| self.labels[index] == SOLID)
    }

    pub fn pick_in_largest(&self, random: &mut impl Rng) -> Option<IVec2> {
        let count = self.largest.len() as u32;
        (count > 0).then(|| self.tile(self.largest[random.random_range(0..count) as usize]))
    }

    /// Labels the region around `first` with that index, and leaves its tiles in `members`.
    fn flood(&mut self, map: &Map, walls: &Walls, first: u32, members: &mut Vec<u32>) {
        // Only a shape can come between two free tiles.
        let has_shapes = !map.shapes().is_empty();
        members.clear();
        members.push(first);
        self.labels[first as usize] = first;
        let mut visited = 0;
        while let Some(&member) = members.get(visited) {
            let tile = self.tile(member);
            for neighbour in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|side| tile + side) {
                if let Some(index) = self.index(neighbour)
                    && self.labels[index] == UNVISITED
                    && (!has_shapes || walls.is_line_clear(map.tile_centre_cm(tile), map.tile_centre_cm(neighbour)))
                {
                    self.labels[index] = first;
                    members.push(index as u32);
                }
            }
            visited += 1;
        }
    }

    fn index(&self, tile: IVec2) -> Option<usize> {
        let is_inside = tile.cmpge(IVec2::ZERO).all() && tile.cmplt(self.size).all();
        is_inside.then(|| (tile.y * self.size.x + tile.x) as usize)
    }

    fn tile(&self, index: u32) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }
}
