//! Checks a game that came as bytes, and so has not been through the readers of its files.

use crate::{
    Action, Area, CHARGES_RANGE, COUNT_RANGE, DISTANCE_CM_MAX, DURATION_MS_MAX, EffectRow, Game, Id,
    PROJECTILE_WIDTH_CM_RANGE, Row, SkillRow, TICK_HZ_RANGE, Table, Tables, VIEW_CELL_CM_RANGE, VIEW_REACH_CELLS_RANGE,
    View, WALL_LENGTH_CM_MAX, WALL_WIDTH_CM_RANGE,
};

pub(crate) fn check_limits(game: &Game) -> Result<(), &'static str> {
    let Tables { units, skills, buffs, groups, attributes, ais, resources, .. } = &*game.tables;
    let check = |is_valid: bool, part| is_valid.then_some(()).ok_or(part);
    check(TICK_HZ_RANGE.contains(&game.settings.tick_hz), "a tick rate")?;
    check(game.spaces.iter().all(|space| is_view_valid(space.view)), "a view")?;
    check(game.spaces.iter().all(|space| space.map.is_valid()), "a map")?;
    check(units.is_valid(|_| true) && buffs.is_valid(|_| true), "a table")?;
    check(attributes.is_valid(|_| true) && ais.is_valid(|_| true) && resources.is_valid(|_| true), "a table")?;
    check(skills.is_valid(is_skill_valid), "a skill")?;
    check(groups.is_valid(|group| group.rows.iter().all(|row| row.is_valid(&game.tables))), "an effect")
}

fn is_view_valid(view: View) -> bool {
    VIEW_CELL_CM_RANGE.contains(&view.cell_cm) && VIEW_REACH_CELLS_RANGE.contains(&view.reach_cells)
}

fn is_skill_valid(skill: &SkillRow) -> bool {
    CHARGES_RANGE.contains(&skill.charges) && skill.range_cm <= DISTANCE_CM_MAX
}

impl EffectRow {
    /// Whether its numbers are within the limits, and the tables have the rows that it names.
    pub fn is_valid(&self, tables: &Tables) -> bool {
        let size_cm = match self.area {
            None => 0,
            Some(Area::Circle { radius_cm } | Area::Cone { radius_cm, .. }) => radius_cm,
            Some(Area::Line { length_cm, width_cm }) => length_cm.max(width_cm),
        };
        is_action_valid(&self.action, tables)
            && size_cm <= DISTANCE_CM_MAX
            && self.delay_ms.max(self.every_ms).max(self.duration_ms) <= DURATION_MS_MAX
            && COUNT_RANGE.contains(&self.count)
            && self.shape.width_cm.is_none_or(|cm| PROJECTILE_WIDTH_CM_RANGE.contains(&cm))
            && self.next_groups().all(|group| has(&tables.groups, group))
    }
}

fn is_action_valid(action: &Action, tables: &Tables) -> bool {
    let is_distance = |distance_cm: Option<u32>| distance_cm.is_none_or(|cm| cm <= DISTANCE_CM_MAX);
    let is_flight =
        |speed_cm_per_s, cm| crate::EFFECT_SPEED_CM_PER_S_RANGE.contains(&speed_cm_per_s) && is_distance(cm);
    match *action {
        Action::Projectile { speed_cm_per_s, distance_cm }
        | Action::Charge { speed_cm_per_s, distance_cm }
        | Action::Dash { speed_cm_per_s, distance_cm }
        | Action::Pull { speed_cm_per_s, distance_cm } => is_flight(speed_cm_per_s, distance_cm),
        Action::Knockback { speed_cm_per_s, distance_cm } => is_flight(speed_cm_per_s, Some(distance_cm)),
        Action::Blink { distance_cm } => is_distance(distance_cm),
        Action::Mana { resource, .. } | Action::DrainMana { resource, .. } => {
            resource.is_none_or(|id| has(&tables.resources, id))
        }
        Action::Cooldown { skill, .. } => skill.is_none_or(|id| has(&tables.skills, id)),
        Action::Wall { length_cm, width_cm } | Action::Screen { length_cm, width_cm } => {
            length_cm <= WALL_LENGTH_CM_MAX && WALL_WIDTH_CM_RANGE.contains(&width_cm)
        }
        Action::Buff { buff } => has(&tables.buffs, buff),
        Action::Summon { unit } => has(&tables.units, unit),
        _ => true,
    }
}

fn has<R: Row>(table: &Table<R>, id: Id<R>) -> bool {
    table.get(id).is_some()
}
