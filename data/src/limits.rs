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

/// The skills of one unit.
pub const UNIT_SKILLS_MAX: usize = 24;
/// The buffs that one unit holds from birth.
pub const BIRTH_BUFFS_MAX: usize = 8;
/// The attributes of a game. Retired ones count, so every attribute's id is below this.
pub const ATTRIBUTES_MAX: usize = 64;
/// The resources of a game besides mana. Retired ones count.
pub const RESOURCES_MAX: usize = 16;
/// The tags of one effect or buff.
pub const TAGS_MAX: usize = 8;
/// The projectiles that one row makes.
pub const COUNT_RANGE: RangeInclusive<u8> = 1..=64;
/// The summons that one row makes. More would leave no work for the rest of the cast.
pub const SUMMON_COUNT_RANGE: RangeInclusive<u8> = 1..=12;
/// The width of a projectile.
pub const PROJECTILE_WIDTH_CM_RANGE: RangeInclusive<u16> = 10..=2_000;

/// Any time in a table: one hour.
pub const DURATION_MS_MAX: u32 = 3_600_000;
/// The period of anything that repeats, which bounds its pulses in one tick.
pub const PERIOD_MS_MIN: u32 = 10;
/// How long a change to a player's movement may wait for their client.
pub const GRACE_MS_MAX: u32 = 1_000;
/// A range, a distance or the size of an area.
pub const DISTANCE_CM_MAX: u32 = 20_000;
/// The length of a wall that an effect raises.
pub const WALL_LENGTH_CM_MAX: u32 = 5_000;
/// The width of a wall that an effect raises.
pub const WALL_WIDTH_CM_RANGE: RangeInclusive<u32> = 10..=500;
/// The speed of a projectile, or of a body in flight.
pub const EFFECT_SPEED_CM_PER_S_RANGE: RangeInclusive<u32> = 10..=50_000;
/// What a skill or a buff multiplies walking speed by, in thousandths.
pub const SPEED_PERMILLE_MAX: u16 = 10_000;
/// The casts of one skill that can be stored up.
pub const CHARGES_RANGE: RangeInclusive<u32> = 1..=100;
/// The stacks of one buff from one caster.
pub const STACKS_RANGE: RangeInclusive<u8> = 1..=u8::MAX;
/// The rows of one group of effects.
pub const GROUP_ROWS_MAX: usize = 64;
/// The groups in a chain of `then` and `else`, the first included.
pub const GROUP_DEPTH_MAX: usize = 16;

/// How far a monster may be drawn from where its fight began.
pub const LEASH_CM_RANGE: RangeInclusive<u32> = 100..=MAP_SIDE_CM_MAX as u32;
/// The tactics of one ai, all of which a monster may weigh each time that it thinks.
pub const TACTICS_MAX: usize = 64;
/// The level of a unit, of a skill, or of a row of `levels`.
pub const LEVEL_RANGE: RangeInclusive<u32> = 1..=10_000;
/// The points that one level gives.
pub const LEVEL_POINTS_MAX: u32 = 10_000;
/// The experience that reaches a level: the fifteen digits that a spreadsheet keeps.
pub const EXPERIENCE_MAX: u64 = 999_999_999_999_999;

/// The text of a formula.
pub const FORMULA_BYTES_MAX: usize = 1_024;
/// The numbers and names in a formula: as many as `exmex` evaluates without allocating.
pub const FORMULA_VALUES_MAX: usize = 32;
/// How deep a formula's parentheses nest.
pub const FORMULA_DEPTH_MAX: usize = 16;

/// A map's width or height in tiles.
pub const MAP_SIDE_TILES_MAX: i32 = 4_096;
/// A map's width or height on the ground.
pub const MAP_SIDE_CM_MAX: i32 = 1_000_000;
/// How far any point of a map lies from zero, on either axis.
pub const COORDINATE_CM_MAX: i32 = 2_000_000;
/// The side of a tile on the ground.
pub const TILE_CM_RANGE: RangeInclusive<i32> = 10..=10_000;
/// The corners of all the shapes of one map.
pub const MAP_SHAPE_POINTS_MAX: usize = 1_000_000;
/// The straight faces of one map's walls, of tiles and of shapes. A maze of 3,000 x 3,000 tiles has fewer.
pub const MAP_WALL_FACES_MAX: usize = 4_000_000;
/// The length of the outlines of all the shapes of one map, in metres.
pub const MAP_SHAPE_LENGTH_M_MAX: u64 = 4_000_000;
/// The sides of shapes that pass through one square of 4 x 4 m. Every step there looks at them all.
pub const SQUARE_SHAPE_SIDES_MAX: u32 = 2_048;
/// The triggers of one map, counted for each gate that uses them. Each is looked at ten times a second.
pub const MAP_TRIGGERS_MAX: usize = 8_192;
/// The ground that one map's gates cover, each counted as a square of its longer side.
pub const MAP_GATE_AREA_M2_MAX: u64 = 1_000_000;
/// The monsters of one camp, and of all the camps of one map.
pub const MAP_MONSTERS_MAX: u32 = 100_000;
/// The camps of one map.
pub const MAP_CAMPS_MAX: usize = 100_000;
/// The starts of one map.
pub const MAP_STARTS_MAX: usize = 65_536;
/// The portals of one map.
pub const MAP_PORTALS_MAX: usize = 4_096;
/// The gates of one map.
pub const MAP_GATES_MAX: usize = 1_024;
/// The named objects of one map that a portal could lead to.
pub const MAP_MARKS_MAX: usize = 100_000;
/// The corners of the polylines and polygons of one map that are not walls.
pub const MAP_PATH_POINTS_MAX: usize = 1_000_000;
/// The patrol corners, triggers and guards of one map, counted for each camp or gate that uses them.
pub const MAP_REFERENCES_MAX: usize = 1_000_000;
/// The tiles of all the layers of one map, empty ones included: eight layers of the largest size.
pub const MAP_LAYER_TILES_MAX: usize = 8 * (MAP_SIDE_TILES_MAX as usize).pow(2);
/// How deep group layers nest.
pub const MAP_GROUP_DEPTH_MAX: usize = 32;
/// The elements and runs of text in one XML file.
pub const MAP_XML_NODES_MAX: u32 = 4_000_000;
/// The attributes in one XML file.
pub const MAP_XML_ATTRIBUTES_MAX: usize = 8_000_000;
/// The attributes of one XML element, which the parser compares with each other.
pub const MAP_XML_ELEMENT_ATTRIBUTES_MAX: usize = 256;
/// The objects and lists in one JSON file.
pub const MAP_JSON_NODES_MAX: usize = 2_500_000;
/// The objects in the layers of one map.
pub const MAP_OBJECTS_MAX: usize = 1_000_000;
/// The tilesets and templates that one map links.
pub const MAP_LINKS_MAX: usize = 16_384;
/// What the objects and tiles of one map take from templates and tilesets, counted for each use.
pub const MAP_INHERITED_BYTES_MAX: usize = 128 << 20;
/// The walls and paths of all of a game's maps, once compiled. A client fetches no more than this.
pub const GAME_MAPS_BYTES_MAX: usize = 256 << 20;
/// The classes that `game.toml` names as walls.
pub const COLLISION_CLASSES_MAX: usize = 64;
/// The size of a map file; and again, of all the tilesets and templates that it names.
pub const MAP_BYTES_MAX: usize = 128 << 20;

/// The size of `game.toml`.
pub const SETTINGS_BYTES_MAX: usize = 1 << 20;
/// The size of a table's file or a workbook, and of the text in one sheet.
pub const TABLE_BYTES_MAX: usize = 16 << 20;
/// The size of a workbook once it is unzipped.
pub const WORKBOOK_UNPACKED_BYTES_MAX: u64 = 128 << 20;
/// The memory that a workbook's cell styles may take. Excel's 65,490 styles fit.
pub const WORKBOOK_STYLE_BYTES_MAX: usize = 512 << 20;
/// The rows of a table, retired ones included, so that a row's index fits 16 bits.
pub const TABLE_ROWS_MAX: usize = u16::MAX as usize;
/// The filled cells of a sheet; and again, a table's rows times its columns.
pub const TABLE_CELLS_MAX: usize = 2_000_000;
/// The columns of a sheet: as many as Excel has.
pub const TABLE_COLUMNS_MAX: usize = 16_384;
/// The items of a list in a cell or a property.
pub const LIST_ITEMS_MAX: usize = 65_535;
/// The filled rows of a sheet that are searched for its header.
pub const HEADER_SEARCH_ROWS_MAX: usize = 50;
/// The problems that one load lists. Further ones are only counted.
pub const PROBLEMS_MAX: usize = 1_000;
/// The problems after which a load stops looking for more.
pub const PROBLEMS_COUNTED_MAX: usize = 10_000;

const _: () = assert!(LEVEL_POINTS_MAX.checked_mul(*LEVEL_RANGE.end()).is_some());
// Physics runs on `f32`, which holds whole numbers exactly up to 2^24.
const _: () = assert!(MAP_SIDE_CM_MAX <= COORDINATE_CM_MAX && 2 * COORDINATE_CM_MAX < 1 << 24);
