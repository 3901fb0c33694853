//! The projectiles that a client can draw as soon as its player releases a cast.

use glam::IVec2;
use tickwright_data::{EffectRow, Origin, Tables};

use super::{
    Missile,
    path::{self, Path},
};
use crate::{Aim, Cast, Clock, Effect, Facing, UnitId, Walls, actor::leap_of};

/// The events that the server will send for one pulse of a cast, except for their `shot` numbers.
///
/// These are the projectiles of the skill's own group that are certain, and that start from the caster at once.
pub fn predict_projectiles(
    (caster, from_cm, facing): (UnitId, IVec2, Facing),
    cast: &Cast,
    tables: &Tables,
    walls: &Walls,
    clock: Clock,
) -> Vec<Effect> {
    let mut effects = Vec::new();
    let Some(skill) = tables.skills.get(cast.skill) else { return effects };
    let Some((group, rows)) = skill.group.and_then(|id| Some((id, &tables.groups.get(id)?.rows))) else {
        return effects;
    };
    // The rows after a leap start where the caster has got to.
    let before_leap = leap_of(tables, skill).map_or(rows.len(), |(index, _)| index);
    for (index, row) in (0..).zip(&rows[..before_leap]).filter(|(_, row)| is_predictable(row)) {
        let Some(missile) = Missile::of((group, index), row) else { continue };
        let aimed = Path::aimed(from_cm, cast.aim.heading(from_cm, facing), skill.range_cm);
        let path = if let Aim::Unit(target, at_cm) = cast.aim { aimed.at_unit(row, target, at_cm) } else { aimed };
        let count = if row.is_once && path.homes_on.is_some() { 1 } else { usize::MAX };
        effects.extend(path::fan(row, path.heading).take(count).map(|heading| {
            match path.homes_on.zip(cast.aim.place_cm()) {
                Some((target, at_cm)) => {
                    Effect { target: Some(target), ..missile.effect(caster, from_cm, at_cm, clock) }
                }
                None => {
                    let end_cm = Path { heading, ..path }.end_cm(&missile, walls);
                    Effect {
                        heading: Some(heading),
                        end_cm: Some(end_cm),
                        ..missile.effect(caster, from_cm, end_cm, clock)
                    }
                }
            }
        }));
    }
    effects
}

fn is_predictable(row: &EffectRow) -> bool {
    row.chance.is_none()
        && row.area.is_none()
        && row.delay_ms == 0
        && row.every_ms == 0
        && row.from != Some(Origin::Place)
}
