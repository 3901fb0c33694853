//! A projectile that follows a unit. Its flight time is fixed at launch, so it mostly needs only one timer.

use serde::{Deserialize, Serialize};

use super::{Missile, screens, shot};
use crate::{
    Editions,
    combat::{
        Cause, Combat, Effect, Impact, UnitRef, hit_lists, relations,
        scheduler::{self, DelayedEffect},
        stealth,
    },
};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::combat) struct Homing {
    missile: Missile,
    /// Only one that a screen might stop has a number, and is followed tick by tick.
    number: Option<u16>,
    flown_ticks: u32,
    ticks: u32,
}

impl Homing {
    fn stride_ticks(&self) -> u32 {
        if self.number.is_some() { 1 } else { self.ticks }
    }
}

/// Starts a flight, and returns its event.
pub(super) fn launch(combat: &mut Combat, cause: &Cause, missile: Missile, target: UnitRef) -> Effect {
    if missile.is_once {
        // Marked now, so that no other projectile of the cast sets out for it.
        hit_lists::add(combat, cause.hit_list, target.id);
    }
    let number = combat.world.resource::<Editions>().has_screens().then(|| shot::new_number(combat));
    let ticks = missile.flight_ticks(cause.origin_cm, target.at_cm, combat.clock) as u32;
    if missile.then.is_some() {
        fly_on(combat, Cause { target: Some(target.id), ..*cause }, Homing { missile, number, flown_ticks: 0, ticks });
    }
    let effect = missile.effect(cause.source.caster, cause.origin_cm, target.at_cm, combat.clock);
    Effect { target: Some(target.id), shot: number, ..effect }
}

fn fly_on(combat: &mut Combat, cause: Cause, homing: Homing) {
    scheduler::defer(
        combat,
        combat.clock.tick + u64::from(homing.stride_ticks()),
        cause,
        DelayedEffect::Homing(homing),
    );
}

/// Moves a projectile on, and runs its `then` when it arrives. It ends if its target has died or left.
pub(in crate::combat) fn advance(combat: &mut Combat, cause: Cause, homing: Homing) {
    let Homing { missile, number, ticks, .. } = homing;
    let Some(target) = cause.target.and_then(|target| combat.present(target)) else { return };
    let flown_ticks = homing.flown_ticks + homing.stride_ticks();
    let [from_cm, to_cm] = [homing.flown_ticks, flown_ticks].map(|flown| {
        cause.origin_cm.as_dvec2().lerp(target.at_cm.as_dvec2(), f64::from(flown) / f64::from(ticks.max(1))).as_ivec2()
    });
    if let Some(at_cm) = screens::stop_cm(combat, &cause, from_cm, to_cm) {
        number
            .into_iter()
            .for_each(|shot| stealth::send_event(combat, [None; 2], cause.origin_cm, Impact { shot, at_cm }));
    } else if flown_ticks < ticks {
        fly_on(combat, cause, Homing { flown_ticks, ..homing });
    } else if combat.living(target.id).is_some() && super::reflects(combat, &cause, target) {
        super::reflect(combat, &cause, missile, target, true);
    } else if let Some(target) = relations::reachable(combat, &cause, cause.target) {
        if missile.is_once {
            hit_lists::begin_hit(combat, cause.hit_list, target.id);
        }
        super::hit(combat, &cause, missile, target);
    }
}
