//! What there is to draw in a frame: units with their buffs, projectiles and barriers.

use std::mem::MaybeUninit;

use tickwright_client::{Body, Buffs, Client, Endpoint, Health, Level, MaxHealth, Side, Speed, Stance, Unit, UnitId};
use tickwright_sim::{Clock, Kind};

use crate::{
    TwClient, TwEffect, TwResult, TwRow, TwVector,
    handles::with_client,
    memory::{Out, put, row_of},
    result::Result,
};

/// Whether a unit is on its feet.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwStance {
    /// On the ground.
    Standing,
    /// Charging, dashing, knocked back or pulled.
    Flying,
    /// Riding another unit, whose place it has.
    Carried,
    /// Fallen.
    Dead,
}

/// A unit as it should be drawn in this frame. `tw_name` gives its name, and `tw_number` any other component.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwUnit {
    /// Its identity within the space, which no later unit there has.
    pub id: u64,
    /// Predicted for the player's own unit, and interpolated for others.
    pub at_m: TwVector,
    /// Where it looks.
    pub facing_radians: f32,
    /// Of its round body.
    pub radius_m: f32,
    /// How fast it goes whenever it walks.
    pub speed_m_per_s: f32,
    /// Its row of the `units` table.
    pub kind: TwRow,
    /// What it has left.
    pub health: u32,
    /// What it has when unhurt.
    pub max_health: u32,
    /// At least 1.
    pub level: u32,
    /// Whether it is on its feet.
    pub stance: TwStance,
    /// Whether the player's inputs move it.
    pub is_own: bool,
    /// Whether it is on the player's side, as their own unit is.
    pub is_ally: bool,
}

/// One caster's buff on a unit.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwBuff {
    /// Its row of the `buffs` table.
    pub buff: TwRow,
    /// How often it has been applied, up to its limit.
    pub stacks: u32,
    /// As of the newest snapshot. Infinite if it never ends.
    pub left_ms: f32,
    /// The damage that it can still take.
    pub shield: u32,
    /// The `TwControl` bits of its row.
    pub controls: u32,
}

/// A projectile as it should be drawn in this frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwProjectile {
    /// Its launch, with its group, caster and target.
    pub effect: TwEffect,
    /// Where it is.
    pub at_m: TwVector,
}

/// A closed gate or a raised wall: all that is within `radius_m` of a line.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwBarrier {
    /// No unit has the same.
    pub id: u64,
    /// One end.
    pub from_m: TwVector,
    /// The other end.
    pub to_m: TwVector,
    /// Half the thickness.
    pub radius_m: f32,
}

/// Lists every unit in view: the player's own, and then the others in no order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_units(client: TwClient, units: *mut TwUnit, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(units, capacity) }?;
        let own_side = own_side(client);
        Ok(out.write_all(client.units().map(|unit| TwUnit::new(&unit, own_side))))
    })
}

/// Reads one unit. It is `TW_ERROR_ABSENT` if out of view.
#[unsafe(no_mangle)]
pub extern "C" fn tw_unit(client: TwClient, id: u64, unit: Option<&mut MaybeUninit<TwUnit>>) -> TwResult {
    with_client(client, |client| put(unit, || Ok(TwUnit::new(&in_view(client, id)?, own_side(client)))))
}

/// Lists a unit's buffs, the oldest first. It is `TW_ERROR_ABSENT` if the unit is out of view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_buffs(client: TwClient, unit: u64, buffs: *mut TwBuff, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(buffs, capacity) }?;
        let Buffs(held) = in_view(client, unit)?.get().unwrap_or_default();
        let game = &crate::lookup::content(client)?.game;
        let clock = Clock { tick: client.session().tick().unwrap_or(0), hz: game.settings.tick_hz };
        Ok(out.write_all(held.iter().map(|held| TwBuff {
            buff: row_of(held.buff),
            stacks: held.stacks.into(),
            left_ms: held.ticks_left(clock.tick).map_or(f32::INFINITY, |ticks| clock.ms_in(ticks) as f32),
            shield: held.shield.unwrap_or(0),
            controls: game.tables.buffs.get(held.buff).map_or(0, |row| row.controls.0.into()),
        })))
    })
}

/// Lists the projectiles in flight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_projectiles(client: TwClient, projectiles: *mut TwProjectile, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(projectiles, capacity) }?;
        Ok(out.write_all(
            client.projectiles().map(|it| TwProjectile { effect: (*it.effect).into(), at_m: it.at_m.into() }),
        ))
    })
}

/// Lists the closed gates and raised walls in view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_barriers(client: TwClient, barriers: *mut TwBarrier, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(barriers, capacity) }?;
        Ok(out.write_all(client.barriers().map(|(UnitId(id), barrier)| TwBarrier {
            id,
            from_m: TwVector::from_cm(barrier.obstacle.from_cm),
            to_m: TwVector::from_cm(barrier.obstacle.to_cm),
            radius_m: barrier.obstacle.radius_cm as f32 / 100.0,
        })))
    })
}

pub(crate) fn in_view(client: &Client, id: u64) -> Result<Unit<'_>> {
    client.unit(UnitId(id)).ok_or_else(|| failure!(Absent, "no unit in view has the id {id}"))
}

fn own_side(client: &Client) -> Option<Side> {
    client.own().map(|own| own.side())
}

impl TwUnit {
    fn new(unit: &Unit, own_side: Option<Side>) -> Self {
        Self {
            id: unit.id().0,
            at_m: unit.at_m.into(),
            facing_radians: unit.facing_radians,
            radius_m: unit.get().map_or(0.0, |Body { radius_cm }| f32::from(radius_cm) / 100.0),
            speed_m_per_s: unit.get().map_or(0.0, |Speed { cm_per_s }| f32::from(cm_per_s) / 100.0),
            kind: row_of(unit.get().map(|Kind(kind)| kind)),
            health: unit.get().map_or(0, |Health(points)| points),
            max_health: unit.get().map_or(0, |MaxHealth(points)| points),
            level: Level::of(unit.get()),
            stance: match unit.get() {
                None | Some(Stance::Standing) => TwStance::Standing,
                Some(Stance::Flying(_)) => TwStance::Flying,
                Some(Stance::Carried) => TwStance::Carried,
                Some(Stance::Dead) => TwStance::Dead,
            },
            is_own: unit.is_own,
            is_ally: Some(unit.side()) == own_side,
        }
    }
}
