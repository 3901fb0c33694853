//! What a key press is pointed at, given the cursor.

use glam::Vec2;
use tickwright_client::{Client, Health, Target, Unit, UnitId};
use tickwright_data::{Action, AimKind, Relation, SkillId};

/// The cast of the skill at a place on the bar. Without a cursor, it goes the way that the player faces.
pub(super) fn cast(client: &Client, slot: usize, cursor_m: Option<Vec2>) -> Option<(SkillId, Target)> {
    let pressed = *client.skills().get(slot)?;
    let tables = client.tables()?;
    let row = tables.skills.get(client.cooldown(pressed).map_or(pressed, |cooldown| cooldown.skill))?;
    let mut effects = row.group.and_then(|group| tables.groups.get(group)).into_iter().flat_map(|group| &group.rows);
    let unit = match row.aim {
        AimKind::Caster => return Some((pressed, Target::Own)),
        AimKind::Point | AimKind::Direction => return Some((pressed, cursor_m.map_or(Target::Own, Target::Point))),
        _ if effects.any(|effect| effect.action == Action::Use) => nearest_usable(client, cursor_m),
        kind => nearest(client, kind, cursor_m),
    };
    // Without a valid target, cast at nothing, so that the server's refusal is shown.
    let target = unit.map_or(Target::Direction(Vec2::ZERO), Target::Unit);
    Some((pressed, target))
}

/// The unit nearest to the cursor that a skill of this kind can target.
pub(super) fn nearest(client: &Client, kind: AimKind, cursor_m: Option<Vec2>) -> Option<UnitId> {
    let own = client.own()?.allegiance();
    nearest_where(client, cursor_m, |unit| {
        let is_in_right_state = if kind.is_at_dead() { unit.get() == Some(Health(0)) } else { unit.is_targetable() };
        is_in_right_state
            && match kind {
                AimKind::Enemy => unit.relation_to(own) == Relation::Enemy,
                AimKind::Ally | AimKind::Dead => unit.relation_to(own) == Relation::Ally,
                _ => !unit.is_own,
            }
    })
}

fn nearest_usable(client: &Client, cursor_m: Option<Vec2>) -> Option<UnitId> {
    let is_usable = |unit: &Unit| unit.row().is_some_and(|row| row.on_use.is_some()) && unit.get() != Some(Health(0));
    nearest_where(client, cursor_m, is_usable).or_else(|| nearest(client, AimKind::Unit, cursor_m))
}

fn nearest_where(client: &Client, cursor_m: Option<Vec2>, suits: impl Fn(&Unit) -> bool) -> Option<UnitId> {
    let cursor_m = cursor_m.unwrap_or(client.own()?.at_m);
    let away = |unit: &Unit| unit.at_m.distance_squared(cursor_m);
    client.units().filter(suits).min_by(|a, b| away(a).total_cmp(&away(b))).map(|unit| unit.id())
}
