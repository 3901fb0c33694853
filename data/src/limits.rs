//! The bounds that a loaded game keeps to, and that the rest of the server may rely on.

use std::ops::RangeInclusive;

/// Ticks a second.
pub const TICK_HZ_RANGE: RangeInclusive<u32> = 10..=128;
/// The side of an interest cell.
pub const VIEW_CELL_CM_RANGE: RangeInclusive<i32> = 800..=25_600;
/// The rings of cells that a player sees around their own.
pub const VIEW_REACH_CELLS_RANGE: RangeInclusive<i32> = 1..=3;

/// The length of an id or a space's name in UTF-8, since both travel in packets.
pub const ID_BYTES_MAX: usize = 64;
/// A unit's speed.
pub const SPEED_CM_PER_S_MAX: u16 = 10_000;
/// The radius of a unit's body.
pub const RADIUS_CM_RANGE: RangeInclusive<u16> = 5..=1_000;

/// A map's width or height in tiles.
pub const MAP_SIDE_TILES_MAX: i32 = 4_096;
/// A map's width or height on the ground.
pub const MAP_SIDE_CM_MAX: i32 = 1_000_000;
/// How far any point of a map lies from zero, on either axis.
pub const COORDINATE_CM_MAX: i32 = 2_000_000;

// Physics runs on `f32`, which holds whole numbers exactly up to 2^24.
const _: () = assert!(MAP_SIDE_CM_MAX <= COORDINATE_CM_MAX && 2 * COORDINATE_CM_MAX < 1 << 24);
