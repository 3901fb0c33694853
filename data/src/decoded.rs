//! Checks a game that came as bytes, and so has not been through the readers of its files.

use crate::{
    Action, CHARGES_RANGE, DISTANCE_CM_MAX, DURATION_MS_MAX, EffectRow, Game, SkillRow, TICK_HZ_RANGE, Tables,
    VIEW_CELL_CM_RANGE, VIEW_REACH_CELLS_RANGE, View,
};

pub(crate) fn check_limits(game: &Game) -> Result<(), &'static str> {
    let Tables { units, skills, buffs, groups, attributes, ais, .. } = &*game.tables;
    let check = |is_valid: bool, part| is_valid.then_some(()).ok_or(part);
    check(TICK_HZ_RANGE.contains(&game.settings.tick_hz), "a tick rate")?;
    check(game.spaces.iter().all(|space| is_view_valid(space.view)), "a view")?;
    check(game.spaces.iter().all(|space| space.map.is_valid()), "a map")?;
    check(units.is_valid(|_| true) && buffs.is_valid(|_| true), "a table")?;
    check(attributes.is_valid(|_| true) && ais.is_valid(|_| true), "a table")?;
    check(skills.is_valid(is_skill_valid), "a skill")?;
    check(groups.is_valid(|group| group.rows.iter().all(is_effect_valid)), "an effect")
}

fn is_view_valid(view: View) -> bool {
    VIEW_CELL_CM_RANGE.contains(&view.cell_cm) && VIEW_REACH_CELLS_RANGE.contains(&view.reach_cells)
}

fn is_skill_valid(skill: &SkillRow) -> bool {
    CHARGES_RANGE.contains(&skill.charges) && skill.range_cm <= DISTANCE_CM_MAX
}

fn is_effect_valid(effect: &EffectRow) -> bool {
    let leap_cm = match effect.action {
        Action::Charge { distance_cm, .. } | Action::Dash { distance_cm, .. } | Action::Blink { distance_cm } => {
            distance_cm
        }
        _ => None,
    };
    leap_cm.is_none_or(|cm| cm <= DISTANCE_CM_MAX) && effect.delay_ms.max(effect.every_ms) <= DURATION_MS_MAX
}
