//! Finds who begins to touch a unit that has `on_touch`. It runs from that unit's timer, so other units cost nothing.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::{Controls, Relation, TouchedBy};

use super::{Combat, UnitRef, cause, scheduler::Timer, unit_triggers};
use crate::{InputQueue, Parts, Progress, Stance, UnitId, Watched, movement::Bodies, unit::is_alive};

/// Solid bodies stop up to this far apart.
const GAP_CM_MAX: i32 = 5;
/// A unit that no player sees is checked only this often.
const IDLE_CHECK_MS: u32 = 500;

/// The units that touch this one, in order of id. A unit that has this component has a timer set.
#[derive(Component, Default, Serialize, Deserialize)]
pub(super) struct Touching(SmallVec<[UnitId; 2]>);

/// Starts checking a unit, if its row has `on_touch`.
pub(super) fn watch(combat: &mut Combat, unit: UnitRef) {
    if combat.row_of(unit, |row| row.on_touch.is_some()) && combat.world.get::<Touching>(unit.entity).is_none() {
        combat.world.entity_mut(unit.entity).insert(Touching::default());
        combat.set_timer(combat.clock.tick + 1, unit.id, Timer::Touch);
    }
}

pub(super) fn on_timer(combat: &mut Combat, unit: UnitRef) {
    let Some(touched_by) = combat.row_of(unit, |row| row.on_touch.map(|_| row.touched_by)) else {
        combat.world.entity_mut(unit.entity).remove::<Touching>();
        return;
    };
    let is_living = is_alive(combat.world, unit.entity);
    let is_watched = combat.world.get(unit.entity) == Some(&Watched(true));
    let wait_ticks = if is_watched { 1 } else { combat.clock.ticks_in(IDLE_CHECK_MS) };
    combat.set_timer(combat.clock.tick + wait_ticks, unit.id, Timer::Touch);

    let now = if is_living { units_touching(combat, unit, touched_by) } else { SmallVec::new() };
    let mut touching = combat.world.get_mut::<Touching>(unit.entity).expect("only such a unit has this timer");
    let before = std::mem::replace(&mut touching.0, now.clone());
    for other in now.into_iter().filter(|other| before.binary_search(other).is_err()) {
        // A pickup is used up by the first who touches it.
        if is_alive(combat.world, unit.entity) {
            unit_triggers::on_touch(combat, unit, other);
        }
    }
}

fn units_touching(combat: &Combat, unit: UnitRef, touched_by: TouchedBy) -> SmallVec<[UnitId; 2]> {
    let bodies = combat.world.part::<Bodies>();
    let reach_cm = i32::from(bodies.of(unit.entity).1.radius_cm) + GAP_CM_MAX;
    let mut found = SmallVec::new();
    bodies.units_near(unit.at_cm, reach_cm, |id, entity| {
        let (at_cm, body) = bodies.of(entity);
        let is_near = at_cm.distance_squared(unit.at_cm) <= (reach_cm + i32::from(body.radius_cm)).pow(2);
        if is_near && id != unit.id && sets_off(combat, UnitRef { id, entity, at_cm }, unit, touched_by) {
            found.push(id);
        }
    });
    found.sort_unstable();
    found
}

/// Whether `other` counts. One that is in flight passes over, and an untargetable one is not there for it.
fn sets_off(combat: &Combat, other: UnitRef, unit: UnitRef, touched_by: TouchedBy) -> bool {
    let entity = combat.world.entity(other.entity);
    let relation = || combat.relation(cause::source(combat, unit, combat.edition(), None), other);
    let is_wanted = match touched_by {
        // A player's trap could not affect a neutral unit, and would be wasted on it.
        TouchedBy::Others if combat.allegiance(unit).is_of_player => relation() == Relation::Enemy,
        TouchedBy::Others => relation() != Relation::Ally,
        TouchedBy::Allies => relation() == Relation::Ally,
        TouchedBy::Players => entity.contains::<Progress>() || entity.contains::<InputQueue>(),
        TouchedBy::All => true,
    };
    is_wanted
        && entity.get() == Some(&Stance::Standing)
        && is_alive(combat.world, other.entity)
        && !combat.controls(other).has_any(Controls::UNTARGETABLE)
}
