//! Walking and casting. An input holds until it is changed, and shows in the next update.

use glam::Vec2;
use tickwright_client::{Client, Target, UnitId, data::SkillId};

use crate::{TwClient, TwResult, TwRow, TwVector, handles::with_client, memory::Out, result::Result};

/// What a cast is pointed at.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwTargetKind {
    /// The player's own unit, or the way that it faces.
    Own,
    /// The target's `unit`.
    Unit,
    /// The place that is the target's `vector`.
    Point,
    /// The way that the target's `vector` points.
    Direction,
}
checked!(TwTargetKind: Own, Unit, Point, Direction);

/// A skill takes what it can from it: a direction from a point, or a point from a unit.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TwTarget {
    /// For a unit.
    pub unit: u64,
    /// For a point or a direction.
    pub vector: TwVector,
    /// A `TwTargetKind`.
    pub kind: u32,
}

/// Walks the way that a vector points, at full speed. Zero stops.
#[unsafe(no_mangle)]
pub extern "C" fn tw_walk(client: TwClient, x: f32, y: f32) -> TwResult {
    with_client(client, |client| {
        client.walk(finite(x, y)?);
        Ok(0)
    })
}

/// Walks straight to a point, and stops there or at what is in the way.
#[unsafe(no_mangle)]
pub extern "C" fn tw_walk_to(client: TwClient, x_m: f32, y_m: f32) -> TwResult {
    with_client(client, |client| {
        client.walk_to(finite(x_m, y_m)?);
        Ok(0)
    })
}

/// Walks to a point by the shortest way round walls and barriers. Gives 1 if there is one, and otherwise 0, and stops.
#[unsafe(no_mangle)]
pub extern "C" fn tw_go_to(client: TwClient, x_m: f32, y_m: f32) -> TwResult {
    with_client(client, |client| Ok(client.go_to(finite(x_m, y_m)?).into()))
}

/// Lists the corners that are left of the way that `tw_go_to` found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_route(client: TwClient, corners_m: *mut TwVector, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(corners_m, capacity) }?;
        Ok(out.write_all(client.route_m().map(TwVector::from)))
    })
}

/// Looks along an angle.
#[unsafe(no_mangle)]
pub extern "C" fn tw_face(client: TwClient, radians: f32) -> TwResult {
    with_client(client, |client| {
        if !radians.is_finite() {
            return Err(failure!(BadArgument, "{radians} is not an angle"));
        }
        client.face(radians);
        Ok(0)
    })
}

/// Casts a skill, which `tw_find` or `tw_skills` gave. If the server refuses, an event says why.
#[unsafe(no_mangle)]
pub extern "C" fn tw_cast(client: TwClient, skill: TwRow, target: Option<&TwTarget>) -> TwResult {
    with_client(client, |client| {
        client.cast(known_skill(client, skill)?, read_target(target)?);
        Ok(0)
    })
}

/// Moves the aim of a cast at a point or in a direction, which follows it until release.
#[unsafe(no_mangle)]
pub extern "C" fn tw_aim(client: TwClient, target: Option<&TwTarget>) -> TwResult {
    with_client(client, |client| {
        client.aim(read_target(target)?);
        Ok(0)
    })
}

/// Lets go of a skill with `hold_ms`. It does nothing for other skills, so call it whenever a skill's key comes up.
#[unsafe(no_mangle)]
pub extern "C" fn tw_release(client: TwClient, skill: TwRow) -> TwResult {
    with_client(client, |client| {
        client.release(known_skill(client, skill)?);
        Ok(0)
    })
}

/// Ends a wind-up or a channel.
#[unsafe(no_mangle)]
pub extern "C" fn tw_cancel(client: TwClient) -> TwResult {
    with_client(client, |client| {
        client.cancel();
        Ok(0)
    })
}

fn finite(x: f32, y: f32) -> Result<Vec2> {
    Some(Vec2::new(x, y)).filter(|it| it.is_finite()).ok_or_else(|| failure!(BadArgument, "({x}, {y}) is not finite"))
}

fn known_skill(client: &Client, skill: TwRow) -> Result<SkillId> {
    let id = SkillId::new(skill.cast_unsigned());
    let row = client.tables().and_then(|tables| tables.skills.get(id));
    row.map(|_| id).ok_or_else(|| failure!(BadArgument, "no skill has the id {skill}"))
}

fn read_target(target: Option<&TwTarget>) -> Result<Target> {
    let target = target.ok_or_else(|| failure!(BadArgument, "`target` is null"))?;
    Ok(match TwTargetKind::from_number(target.kind)? {
        TwTargetKind::Own => Target::Own,
        TwTargetKind::Unit => Target::Unit(UnitId(target.unit)),
        TwTargetKind::Point => Target::Point(finite(target.vector.x, target.vector.y)?),
        TwTargetKind::Direction => Target::Direction(finite(target.vector.x, target.vector.y)?),
    })
}
