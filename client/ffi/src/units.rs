//! What there is to draw in a frame: units with their buffs, projectiles and barriers.

use std::mem::MaybeUninit;

use rustc_hash::FxHashMap;
use tickwright_client::{
    Allegiance, Body, Buffs, Client, Endpoint, Event, Health, Level, MaxHealth, Speed, Stance, Unit, UnitId,
    data::Relation,
};
use tickwright_sim::{Clock, Kind, Tick};

use crate::{
    TwClient, TwEffect, TwResult, TwRow, TwVector,
    handles::{ClientEntry, with_client, with_entry},
    lookup::content,
    memory::{Out, put, row_of},
    result::Result,
};

/// Whether a unit is on its feet.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TwStance {
    /// On the ground.
    #[default]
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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    /// Whether it is the player's ally, as their own unit is.
    pub is_ally: bool,
    /// Whether it is the player's enemy. A unit that is neither is neutral.
    pub is_enemy: bool,
}

/// One caster's buff on a unit.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwBuff {
    /// Its row of the `buffs` table.
    pub id: TwRow,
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
    with_entry(client, |ClientEntry { driver, unpacked, .. }| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(units, capacity) }?;
        let own_allegiance = unpacked.own_allegiance(driver);
        Ok(out.write_all(driver.units().map(|unit| unpacked.draw(&unit, own_allegiance))))
    })
}

/// Reads one unit. It is `TW_ERROR_ABSENT` if out of view.
#[unsafe(no_mangle)]
pub extern "C" fn tw_unit(client: TwClient, id: u64, unit: Option<&mut MaybeUninit<TwUnit>>) -> TwResult {
    with_entry(client, |ClientEntry { driver, unpacked, .. }| {
        let own_allegiance = unpacked.own_allegiance(driver);
        put(unit, || Ok(unpacked.draw(&in_view(driver, id)?, own_allegiance)))
    })
}

/// Lists a unit's buffs, the oldest first. It is `TW_ERROR_ABSENT` if the unit is out of view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_buffs(client: TwClient, unit: u64, buffs: *mut TwBuff, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(buffs, capacity) }?;
        let Buffs(held) = in_view(client, unit)?.get().unwrap_or_default();
        let game = &content(client)?.game;
        let clock = Clock { tick: client.session().tick().unwrap_or(0), hz: game.settings.tick_hz };
        Ok(out.write_all(held.iter().map(|held| TwBuff {
            id: row_of(held.buff),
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

/// What the units' components came to. Unpacking them anew would be most of the cost of a frame.
#[derive(Default)]
pub(crate) struct Unpacked(FxHashMap<UnitId, (Tick, TwUnit, Allegiance)>);

impl Unpacked {
    /// Forgets the units that have left. After a change of space, that is all of them.
    pub fn follow(&mut self, client: &Client) {
        for event in client.events() {
            if let Event::Left(unit) = event {
                self.0.remove(unit);
            }
        }
    }

    fn own_allegiance(&mut self, client: &Client) -> Option<Allegiance> {
        client.own().map(|own| self.get(&own).1)
    }

    fn draw(&mut self, unit: &Unit, own_allegiance: Option<Allegiance>) -> TwUnit {
        let (known, allegiance) = self.get(unit);
        let Unit { at_m, facing_radians, is_own, .. } = *unit;
        let relation = own_allegiance.map(|own| unit.team_rules().relation(own, allegiance));
        let [is_ally, is_enemy] = [Relation::Ally, Relation::Enemy].map(|it| relation == Some(it));
        TwUnit { at_m: at_m.into(), facing_radians, is_own, is_ally, is_enemy, ..known }
    }

    fn get(&mut self, unit: &Unit) -> (TwUnit, Allegiance) {
        let anew = || (unit.changed_at(), unpack(unit), unit.allegiance());
        let known = self.0.entry(unit.id()).or_insert_with(anew);
        if known.0 != unit.changed_at() {
            *known = anew();
        }
        (known.1, known.2)
    }
}

/// Leaves blank what [`Unpacked::draw`] fills in.
fn unpack(unit: &Unit) -> TwUnit {
    TwUnit {
        id: unit.id().0,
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
        ..TwUnit::default()
    }
}
