//! Reads the `skills` table.

use super::Scope;
use super::cells::{check_pulses, client_texts, level, period_ms, speed_permille, time_ms};
use super::keywords::AIMS;
use crate::files::names::word;
use crate::files::problem::Errors;
use crate::files::sheet::{OpenTable, Row, Schema};
use crate::{Action, AimKind, CHARGES_RANGE, DISTANCE_CM_MAX, Group, GroupId, SkillRow, Table};

pub const SCHEMA: Schema = Schema {
    name: "skills",
    key: "id",
    unique_keys: true,
    required: false,
    columns: &[
        "aim",
        "range_m",
        "cast_ms",
        "recovery_ms",
        "cooldown_ms",
        "gcd_ms",
        "charges",
        "cost",
        "channel_ms",
        "every_ms",
        "speed",
        "level",
        "animation",
    ],
    families: &["client"],
};

/// `groups` is absent for a game without an `effects` table, whose skills need none.
pub fn read(table: &OpenTable, scope: &Scope<'_>, groups: Option<&Table<Group>>, errors: &mut Errors) -> Vec<SkillRow> {
    table.read(errors, |id, row| {
        let skill = SkillRow {
            id: id.to_owned(),
            aim: row.get("aim", |cell| cell.keyword(AIMS)).unwrap_or_default(),
            range_cm: row.get("range_m", |cell| cell.hundredths(0..=DISTANCE_CM_MAX)).unwrap_or(0),
            cast_ms: time_ms(row, "cast_ms"),
            recovery_ms: time_ms(row, "recovery_ms"),
            cooldown_ms: time_ms(row, "cooldown_ms"),
            gcd_ms: time_ms(row, "gcd_ms"),
            charges: row.get("charges", |cell| cell.whole(CHARGES_RANGE)).unwrap_or(1),
            cost: row.get("cost", |cell| cell.whole(0..=u32::MAX)).unwrap_or(0),
            channel_ms: time_ms(row, "channel_ms"),
            every_ms: period_ms(row),
            speed_permille: speed_permille(row),
            level: level(row),
            animation: row.get("animation", |cell| cell.text()).unwrap_or_default(),
            group: groups.and_then(|_| own_group(id, row, scope)),
            client: client_texts(row),
        };
        check_channel(&skill, row);
        check_range(&skill, skill.group.and_then(|group| groups?.get(group)), row);
        skill
    })
}

fn own_group(id: &str, row: &mut Row<'_>, scope: &Scope<'_>) -> Option<GroupId> {
    if id.is_empty() {
        return None;
    }
    let report = |message| row.report("id", format!("a skill needs rows in `effects`, but {message}"));
    scope.groups.resolve(id).map_err(report).ok()
}

fn check_channel(skill: &SkillRow, row: &mut Row<'_>) {
    if skill.channel_ms > 0 && skill.every_ms == 0 {
        row.report_missing("every_ms", "a channel needs a period");
    }
    check_pulses(row, skill.every_ms, "channel_ms", skill.channel_ms);
}

fn check_range(skill: &SkillRow, group: Option<&Group>, row: &mut Row<'_>) {
    if skill.range_cm > 0 || row.is_in_doubt("aim") {
        return;
    }
    if skill.aim.is_at_unit() || skill.aim == AimKind::Point {
        row.report_missing("range_m", format_args!("the aim `{}` needs a range above 0", word(AIMS, skill.aim)));
    } else if group.is_some_and(|group| group.rows.iter().any(|effect| goes_as_far_as_the_range(&effect.action))) {
        row.report_missing("range_m", "the skill's group has a dash, blink or projectile without `distance_m`");
    }
}

fn goes_as_far_as_the_range(action: &Action) -> bool {
    matches!(
        action,
        Action::Dash { distance_cm: None, .. }
            | Action::Blink { distance_cm: None }
            | Action::Projectile { distance_cm: None, .. }
    )
}
