//! Where a row's projectiles start, and which way they fly.

use glam::IVec2;
use tickwright_data::{EffectRow, Origin, ProjectileShape, Who};

use super::Missile;
use crate::{
    Body, Heading, Obstacle, UnitId, Walls,
    combat::{Cause, Combat, cause::ShotOrigin},
    movement::travel,
};

/// The size of a projectile, for walls and for units if its row has no `width_m`.
pub(super) const SHOT_BODY: Body = Body { radius_cm: 5 };
pub(super) const NO_BARRIERS: &[Obstacle] = &[];
/// How far an aimed projectile flies if its row has no distance and it has no skill with a range, as in a buff.
const DEFAULT_DISTANCE_CM: u32 = 2000;
const TURN_DEGREES: i32 = 360;

#[derive(Clone, Copy)]
pub(super) struct Path {
    pub from_cm: IVec2,
    pub heading: Heading,
    pub homes_on: Option<UnitId>,
    /// The unit that it starts from, and cannot hit.
    pub spared: Option<UnitId>,
    /// How far it flies if it is aimed, and its row does not say.
    pub range_cm: u32,
}

impl Path {
    pub fn aimed(from_cm: IVec2, heading: Heading, range_cm: u32) -> Self {
        Self { from_cm, heading, homes_on: None, spared: None, range_cm }
    }

    /// The path to a unit at a place. A projectile with a shape flies towards that place instead of homing.
    pub fn at_unit(self, row: &EffectRow, unit: UnitId, at_cm: IVec2) -> Self {
        let heading = Heading::between(self.from_cm, at_cm).unwrap_or(self.heading);
        if row.shape == ProjectileShape::default() {
            return Self { heading, homes_on: Some(unit), ..self };
        }
        // A skill's range is between the edges of two bodies, so it can end short of the target.
        let distance_cm = self.from_cm.as_dvec2().distance(at_cm.as_dvec2()) as u32;
        Self { heading, range_cm: if self.range_cm > 0 { self.range_cm.max(distance_cm) } else { 0 }, ..self }
    }

    /// Where an aimed projectile ends, unless a unit or a barrier stops it.
    pub fn end_cm(&self, missile: &Missile, walls: &Walls) -> IVec2 {
        let range_cm = if self.range_cm > 0 { self.range_cm } else { DEFAULT_DISTANCE_CM };
        let range_end_cm = self.heading.ahead(self.from_cm, missile.distance_cm.unwrap_or(range_cm).into());
        travel(self.from_cm, range_end_cm, SHOT_BODY, walls, NO_BARRIERS)
    }
}

pub(super) fn of(combat: &Combat, cause: &Cause, row: &EffectRow) -> Path {
    let from_caster = Path::aimed(cause.origin_cm, cause.heading, cause.range_cm);
    let from_place = |spared| Path { from_cm: cause.place_cm, spared, ..from_caster };
    let at_target = |path: Path| match cause.target.map(|target| (target, combat.present(target))) {
        Some((target, found)) => path.at_unit(row, target, found.map_or(path.from_cm, |found| found.at_cm)),
        None => path,
    };
    let has_area = row.area.is_some();
    let is_on_caster = cause.target == Some(cause.source.caster);
    match (row.from, cause.shot_origin) {
        (None | Some(Origin::Place), ShotOrigin::Impact(spared)) if has_area => at_target(from_place(spared)),
        (None | Some(Origin::Place), ShotOrigin::Impact(spared)) => from_place(spared),
        (Some(Origin::Place), _) if has_area => at_target(from_place(None)),
        (Some(Origin::Place), _) => from_place(cause.target),
        _ if has_area => at_target(from_caster),
        (None, ShotOrigin::Bearer(bearer)) if row.who != Who::Target || is_on_caster => {
            let heading = combat.present(bearer).map_or(cause.heading, |bearer| combat.facing(bearer).into());
            Path { heading, ..from_place(Some(bearer)) }
        }
        (_, ShotOrigin::Impact(Some(_))) => at_target(from_caster),
        _ if cause.aim.map_or(!is_on_caster, |aim| aim.is_at_unit()) => at_target(from_caster),
        _ => from_caster,
    }
}

/// The headings of a row's projectiles, evenly over its angle.
pub(super) fn fan(row: &EffectRow, middle: Heading) -> impl Iterator<Item = Heading> + use<> {
    let (count, degrees) = (i32::from(row.count), i32::from(row.shape.spread_degrees));
    let spread_parts = (degrees << Heading::BITS) / TURN_DEGREES;
    (0..count).map(move |index| {
        // In a full circle, the first and the last would be the same.
        middle.turned(match degrees {
            TURN_DEGREES => spread_parts * index / count,
            _ => spread_parts * (2 * index + 1 - count) / (2 * (count - 1)).max(1),
        })
    })
}
