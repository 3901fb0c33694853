//! A projectile is an event and a timer, not an entity. A homing one has its flight time fixed at launch. An aimed
//! one is swept along its line, tick by tick, and so passes through nothing.

pub(super) mod homing;
mod path;
mod prediction;
pub(super) mod screens;
mod shot;

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{Action, Controls, EffectKind, EffectRow, GroupId, ProjectileShape, Who};

pub use prediction::predict_projectiles;
pub(super) use shot::{Shot, advance};

use super::{
    Cause, Combat, Effect, UnitRef,
    cause::{self, ShotOrigin},
    effects::{self, RowId},
    hit_lists, stealth,
};
use crate::{Clock, Heading, UnitId};
use path::Path;

/// What a projectile keeps of its row.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Missile {
    row: RowId,
    speed_cm_per_s: u32,
    distance_cm: Option<u32>,
    who: Who,
    shape: ProjectileShape,
    is_once: bool,
    then: Option<GroupId>,
}

impl Missile {
    fn of(id: RowId, row: &EffectRow) -> Option<Self> {
        let Action::Projectile { speed_cm_per_s, distance_cm } = row.action else { return None };
        let &EffectRow { who, shape, is_once, then, .. } = row;
        Some(Self { row: id, speed_cm_per_s, distance_cm, who, shape, is_once, then })
    }

    fn flight_ticks(&self, from_cm: IVec2, to_cm: IVec2, clock: Clock) -> u64 {
        clock.ticks_to_cover(from_cm.as_dvec2().distance(to_cm.as_dvec2()), self.speed_cm_per_s)
    }

    /// The event of a launch, without its target or its end.
    fn effect(&self, caster: UnitId, from_cm: IVec2, to_cm: IVec2, clock: Clock) -> Effect {
        let duration_ms = Some(clock.ms_in(self.flight_ticks(from_cm, to_cm, clock)) as u32);
        Effect { place_cm: Some(from_cm), duration_ms, ..Effect::new(EffectKind::Projectile, caster, self.row) }
    }
}

pub(super) fn shoot(combat: &mut Combat, cause: &Cause, row: &EffectRow, effect: Effect) {
    let Some(missile) = Missile::of((effect.group, effect.row), row) else { return };
    let path = path::of(combat, cause, row);
    for (index, heading) in path::fan(row, path.heading).enumerate() {
        let is_skipped = path.homes_on.is_some_and(|unit| hit_lists::skips(combat, cause, row, unit));
        if !is_skipped && (index == 0 || combat.spend(1)) {
            launch(combat, cause, missile, Path { heading, ..path });
        }
    }
}

fn launch(combat: &mut Combat, cause: &Cause, missile: Missile, path: Path) {
    let Path { from_cm, heading, homes_on, spared, .. } = path;
    let cause = Cause { origin_cm: from_cm, heading, shot_origin: ShotOrigin::Impact(None), ..*cause };
    let effect = if let Some(target) = homes_on {
        let Some(target) = combat.living(target).filter(|_| Some(target) != spared) else { return };
        homing::launch(combat, &cause, missile, target)
    } else {
        shot::launch(combat, &cause, missile, path)
    };
    stealth::send_event(combat, [spared.or(Some(cause.source.caster)), effect.target], from_cm, effect);
}

/// The unit counts as hit only afterwards, so that the rows of `then` do not skip it.
fn hit(combat: &mut Combat, cause: &Cause, missile: Missile, unit: UnitRef) {
    effects::run_then(combat, cause, missile.then, Some(unit.id), unit.at_cm);
    hit_lists::add(combat, cause.hit_list, unit.id);
}

fn reflects(combat: &Combat, cause: &Cause, unit: UnitRef) -> bool {
    combat.controls(unit).has_any(Controls::REFLECT) && !cause.is_reflected && combat.is_enemy(cause.source, unit)
}

/// Sends a projectile back the way that it came, as the reflecting unit's own.
fn reflect(combat: &mut Combat, cause: &Cause, missile: Missile, unit: UnitRef, was_homing: bool) {
    let source = cause::source(combat, unit, cause.source.edition, cause.source.skill);
    let hit_list = cause.hit_list.map(|_| hit_lists::begin(combat));
    let reflected = Cause { source, hit_list, is_reflected: true, rewind_quarters: 0, ..*cause };
    let heading = Heading::between(unit.at_cm, cause.origin_cm).unwrap_or(cause.heading.reversed());
    let homes_on = was_homing.then_some(cause.source.caster);
    let path = Path { from_cm: unit.at_cm, heading, homes_on, spared: None, range_cm: cause.range_cm };
    let missile = Missile { shape: ProjectileShape { returns: false, ..missile.shape }, ..missile };
    launch(combat, &reflected, missile, path);
}
