//! Reads the `skills` table.

use super::Scope;
use super::cells::{check_pulses, client_texts, level, period_ms, resource, speed_permille, time_ms};
use super::formula::{ANY_RANGE, Formulas, WholeOrFormula, check_variables};
use super::keywords::{AIMS, SKILL_NUMBERS};
use crate::files::names::word;
use crate::files::problem::Errors;
use crate::files::sheet::{Cell, OpenTable, Row, Schema};
use crate::{
    Action, AimKind, CHARGES_RANGE, DISTANCE_CM_MAX, Formula, Group, GroupId, Party, SkillNumber, SkillRow, Table,
    Variable,
};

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
        "resource",
        "when",
        "hold_ms",
    ],
    families: &["client"],
};

/// `groups` is absent for a game without an `effects` table, whose skills need none.
pub fn read(table: &OpenTable, scope: &Scope<'_>, groups: Option<&Table<Group>>, errors: &mut Errors) -> Vec<SkillRow> {
    let mut reader = Formulas::new(scope);
    table.read(errors, |id, row| {
        let aim = row.get("aim", |cell| cell.keyword(AIMS)).unwrap_or_default();
        let when = row.get("when", |cell| condition(cell, aim, &mut reader));
        let mut formulas = Vec::new();
        let mut number = |row: &mut Row<'_>, column| {
            let number = row.get(word(SKILL_NUMBERS, column), |cell| number(cell, column, &mut reader));
            let WholeOrFormula { whole, formula } = number.unwrap_or_default();
            formulas.extend(formula.map(|formula| (column, formula)));
            whole
        };
        let skill = SkillRow {
            id: id.to_owned(),
            aim,
            range_cm: row.get("range_m", |cell| cell.hundredths(0..=DISTANCE_CM_MAX)).unwrap_or(0),
            cast_ms: number(row, SkillNumber::CastMs),
            recovery_ms: number(row, SkillNumber::RecoveryMs),
            cooldown_ms: number(row, SkillNumber::CooldownMs),
            gcd_ms: number(row, SkillNumber::GcdMs),
            charges: row.get("charges", |cell| cell.whole(CHARGES_RANGE)).unwrap_or(1),
            cost: number(row, SkillNumber::Cost),
            channel_ms: number(row, SkillNumber::ChannelMs),
            every_ms: period_ms(row),
            speed_permille: speed_permille(row),
            level: level(row),
            animation: row.get("animation", |cell| cell.text()).unwrap_or_default(),
            group: groups.and_then(|_| own_group(id, row, scope)),
            resource: resource(row, scope),
            hold_ms: time_ms(row, "hold_ms"),
            client: client_texts(row),
            when,
            formulas,
        };
        check_channel(&skill, row);
        check_range(&skill, skill.group.and_then(|group| groups?.get(group)), row);
        skill
    })
}

fn number(cell: Cell<'_>, column: SkillNumber, formulas: &mut Formulas<'_>) -> Result<WholeOrFormula, String> {
    let number = formulas.read_whole(cell, 0..=column.most())?;
    let is_of_caster = |variable| matches!(variable, Variable::Of(Party::Caster, _));
    number.formula.as_ref().map_or(Ok(()), |formula| check_predictable(formula, is_of_caster)).map(|()| number)
}

fn condition(cell: Cell<'_>, aim: AimKind, formulas: &mut Formulas<'_>) -> Result<Formula, String> {
    let when = formulas.read(cell, ANY_RANGE)?;
    if matches!(aim, AimKind::Point | AimKind::Direction) {
        let has_value = |variable| !matches!(variable, Variable::Of(Party::Target, _));
        check_variables(&when, has_value, &format!("has no value with the aim `{}`", word(AIMS, aim)))?;
    }
    check_predictable(&when, |variable| matches!(variable, Variable::Of(..))).map(|()| when)
}

/// A player's client works these formulas out too, before the server does.
fn check_predictable(formula: &Formula, has_value: impl Fn(Variable) -> bool) -> Result<(), String> {
    if formula.is_random() {
        return Err("cannot use `random`, because the player's client has to predict it".into());
    }
    check_variables(formula, has_value, "has no value in this column; use it in `effects`")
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
    if skill.formula(SkillNumber::ChannelMs).is_none() {
        check_pulses(row, skill.every_ms, "channel_ms", skill.channel_ms);
    }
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

/// Warns of a skill that aims at no living unit, while a row of its own group needs one.
pub fn warn_of_missing_target(table: &OpenTable, tables: &crate::Tables, errors: &mut Errors) {
    use crate::EffectKind::{Buff, Damage, DrainMana, Heal, Interrupt, Kill, Knockback, Mana, Pull};
    table.warn_of_keys(errors, |id| {
        let skill = &tables.skills[tables.skills.find(id)?];
        let group = skill
            .group
            .filter(|_| matches!(skill.aim, AimKind::Point | AimKind::Direction) || skill.aim.is_at_dead())?;
        let on_target =
            tables.groups.get(group)?.rows.iter().filter(|row| row.who == crate::Who::Target && row.delay_ms == 0);
        let kind = on_target.map(|row| (&row.action).into()).find(|kind| {
            matches!(kind, Buff | Damage | DrainMana | Heal | Interrupt | Kill | Knockback | Mana | Pull)
        })?;
        let (aim, verb) = (word(AIMS, skill.aim), word(super::keywords::VERBS, kind));
        Some(format!(
            "the aim `{aim}` gives its `{verb}` row no living target; give that row an `area`, or `who` = `self`"
        ))
    });
}
