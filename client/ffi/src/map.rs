//! The ground of the space that the player is in. Read it again after `ChangedSpace`.

use std::mem::MaybeUninit;

use tickwright_client::{Client, data::SpaceDef};

use crate::{
    TwClient, TwResult, TwVector,
    handles::with_client,
    memory::{Out, put},
    result::Result,
};

/// The extent of a map. `TW_OF_SPACE` has its name, shapes, portals, gates and marks.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwMap {
    /// The top left corner.
    pub min_m: TwVector,
    /// The bottom right corner.
    pub max_m: TwVector,
    /// Tiles from left to right.
    pub columns: u32,
    /// Tiles from top to bottom.
    pub rows: u32,
}

/// A face of a wall.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwWall {
    /// One end.
    pub from_m: TwVector,
    /// The other end.
    pub to_m: TwVector,
}

/// Reads the map's extent. Like all of the map, it is `TW_ERROR_ABSENT` until the player is in a space.
#[unsafe(no_mangle)]
pub extern "C" fn tw_map(client: TwClient, map: Option<&mut MaybeUninit<TwMap>>) -> TwResult {
    with_client(client, |client| {
        put(map, || {
            let map = &space(client)?.map;
            let ((min_cm, max_cm), size) = (map.bounds_cm(), map.size_tiles().as_uvec2());
            Ok(TwMap {
                min_m: TwVector::from_cm(min_cm),
                max_m: TwVector::from_cm(max_cm),
                columns: size.x,
                rows: size.y,
            })
        })
    })
}

/// Lists every face: the map's edge, the borders of solid tiles and the sides of shapes. It is too slow for each frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_walls(client: TwClient, walls: *mut TwWall, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(walls, capacity) }?;
        let faces = space(client)?.map.wall_segments().into_iter().map(|ends_cm| ends_cm.map(TwVector::from_cm));
        Ok(out.write_all(faces.map(|[from_m, to_m]| TwWall { from_m, to_m })))
    })
}

/// Lists for each tile, row by row, whether its centre is in a wall. It is too slow for each frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_tiles(client: TwClient, are_solid: *mut bool, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(are_solid, capacity) }?;
        Ok(out.write_all(space(client)?.map.solid_centres()))
    })
}

pub(crate) fn space(client: &Client) -> Result<&SpaceDef> {
    client.space().ok_or_else(|| failure!(Absent, "the player is not in a space yet"))
}
