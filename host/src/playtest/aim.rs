//! What a key press is pointed at, given the cursor.

use glam::Vec2;
use tickwright_client::{Client, Health, Target, Unit, UnitId};
use tickwright_data::{AimKind, SkillId};

/// The cast of the skill at a place on the bar. Without a cursor, it goes the way that the player faces.
pub(super) fn cast(client: &Client, slot: usize, cursor_m: Option<Vec2>) -> Option<(SkillId, Target)> {
    let pressed = *client.skills().get(slot)?;
    let kind = client.tables()?.skills.get(client.cooldown(pressed).map_or(pressed, |cooldown| cooldown.skill))?.aim;
    let target = match kind {
        AimKind::Caster => Target::Own,
        AimKind::Point | AimKind::Direction => cursor_m.map_or(Target::Own, Target::Point),
        // Without a valid target, cast at nothing, so that the server's refusal is shown.
        AimKind::Enemy | AimKind::Ally | AimKind::Unit => {
            nearest(client, kind, cursor_m).map_or(Target::Direction(Vec2::ZERO), Target::Unit)
        }
    };
    Some((pressed, target))
}

/// The living unit nearest to the cursor that a skill of this kind can target.
pub(super) fn nearest(client: &Client, kind: AimKind, cursor_m: Option<Vec2>) -> Option<UnitId> {
    let own = client.own()?;
    let own_side = own.side();
    let cursor_m = cursor_m.unwrap_or(own.at_m);
    let suits = |unit: &Unit| match kind {
        AimKind::Enemy => unit.side() != own_side,
        AimKind::Ally => unit.side() == own_side,
        _ => !unit.is_own,
    };
    let away = |unit: &Unit| unit.at_m.distance_squared(cursor_m);
    let candidates = client.units().filter(|unit| unit.get() != Some(Health(0))).filter(suits);
    candidates.min_by(|a, b| away(a).total_cmp(&away(b))).map(|unit| unit.id())
}
