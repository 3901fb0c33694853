//! Generated maps.

use glam::{IVec2, ivec2};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

/// Rows of `#` and `.`, as `Map::from_rows` takes them.
pub fn rows(side: i32, mut is_solid: impl FnMut(IVec2) -> bool) -> Vec<String> {
    (0..side).map(|y| (0..side).map(|x| if is_solid(ivec2(x, y)) { '#' } else { '.' }).collect()).collect()
}

/// A maze with one way between any two places, and passages `width` tiles wide.
pub fn maze(side: i32, width: i32, random: &mut Pcg64Mcg) -> Vec<String> {
    let blocks = (side / width - 1) | 1;
    let index = |block: IVec2| (block.y * blocks + block.x) as usize;
    let is_inside = |block: IVec2| block.min_element() >= 0 && block.max_element() < blocks;
    let mut is_open = vec![false; (blocks * blocks) as usize];
    let mut trail = vec![IVec2::ONE];
    is_open[index(IVec2::ONE)] = true;
    while let Some(&block) = trail.last() {
        let mut sides = vec![IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        sides.retain(|&side| is_inside(block + 2 * side) && !is_open[index(block + 2 * side)]);
        if sides.is_empty() {
            trail.pop();
            continue;
        }
        let side = sides[random.random_range(0..sides.len() as u32) as usize];
        is_open[index(block + side)] = true;
        is_open[index(block + 2 * side)] = true;
        trail.push(block + 2 * side);
    }
    rows(side, |tile| !is_inside(tile / width) || !is_open[index(tile / width)])
}

/// A maze in which each place opens upwards or to the right. Its long walls make long, thin triangles.
pub fn binary_tree_maze(side: i32, random: &mut Pcg64Mcg) -> Vec<String> {
    let mut marks = vec![vec!['#'; side as usize]; side as usize];
    let last = (side as usize - 3) | 1;
    for y in (1..=last).step_by(2) {
        for x in (1..=last).step_by(2) {
            marks[y][x] = '.';
            if x < last && (y == 1 || random.random_bool(0.5)) {
                marks[y][x + 1] = '.';
            } else if y > 1 {
                marks[y - 1][x] = '.';
            }
        }
    }
    marks.into_iter().map(String::from_iter).collect()
}

/// Noise, smoothed into caves.
pub fn caves(side: i32, random: &mut Pcg64Mcg) -> Vec<String> {
    let mut drawn = rows(side, |_| random.random_bool(0.44));
    for _ in 0..random.random_range(0..4) {
        let mark = |tile: IVec2| drawn.get(tile.y as usize)?.as_bytes().get(tile.x as usize);
        let solid_around = |tile| (0..9).filter(|at| mark(tile + ivec2(at % 3, at / 3) - 1) != Some(&b'.')).count();
        drawn = rows(side, |tile| solid_around(tile) >= 5);
    }
    drawn
}
