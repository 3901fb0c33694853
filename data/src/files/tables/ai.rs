//! Reads the `ai` table, and gives each row its `tactics`.

use std::collections::HashMap;

use super::Scope;
use super::formula::{ANY_RANGE, Formulas, check_variables};
use super::keywords::{AIMS, TACTIC_TARGETS};
use crate::files::names::{quoted, word};
use crate::files::problem::Errors;
use crate::files::sheet::{Cell, OpenTable, Row, Schema};
use crate::{
    AiRow, AimKind, DISTANCE_CM_MAX, DURATION_MS_MAX, LEASH_CM_RANGE, SkillRow, TACTICS_MAX, Table, Tactic,
    TacticTarget, Variable,
};

pub const SCHEMA: Schema = Schema {
    name: "ai",
    key: "id",
    unique_keys: true,
    required: false,
    columns: &["aggro_m", "assist_m", "leash_m", "wander_m", "rest_ms", "flee_health", "flee_ms", "keep_m", "follow_m"],
    families: &[],
};

pub const TACTICS_SCHEMA: Schema = Schema {
    name: "tactics",
    key: "ai",
    unique_keys: false,
    required: false,
    columns: &["skill", "on", "min_range_m", "max_range_m", "when"],
    families: &[],
};

/// The tactics of each ai, by its name.
pub type Tactics = HashMap<String, Vec<Tactic>>;

pub fn read(table: &OpenTable, mut tactics: Tactics, errors: &mut Errors) -> Vec<AiRow> {
    let time_ms = |cell: Cell<'_>| cell.whole(0..=DURATION_MS_MAX);
    table.read(errors, |id, row| {
        let default = AiRow::new(id);
        AiRow {
            aggro_cm: row.get("aggro_m", distance_cm).unwrap_or(default.aggro_cm),
            assist_cm: row.get("assist_m", distance_cm).unwrap_or(default.assist_cm),
            leash_cm: row.get("leash_m", |cell| cell.hundredths(LEASH_CM_RANGE)).unwrap_or(default.leash_cm),
            wander_cm: row.get("wander_m", distance_cm).unwrap_or(default.wander_cm),
            rest_ms: row.get("rest_ms", time_ms).unwrap_or(default.rest_ms),
            flee_permille: row.get("flee_health", share_permille).unwrap_or(default.flee_permille),
            flee_ms: row.get("flee_ms", time_ms).unwrap_or(default.flee_ms),
            keep_cm: row.get("keep_m", distance_cm),
            follow_cm: row.get("follow_m", distance_cm).unwrap_or(default.follow_cm),
            tactics: tactics.remove(id).unwrap_or_default(),
            id: default.id,
        }
    })
}

pub fn read_tactics(table: &OpenTable, scope: &Scope<'_>, skills: &Table<SkillRow>, errors: &mut Errors) -> Tactics {
    let mut formulas = Formulas::new(scope);
    let mut by_ai = Tactics::new();
    table.read(errors, |ai, row| {
        let tactic = tactic(row, scope, skills, &mut formulas);
        if ai.is_empty() || row.get("ai", |cell| scope.ais.read(cell)).is_none() {
            return;
        }
        let Some(tactic) = tactic else { return };
        let tactics = by_ai.entry(ai.to_owned()).or_default();
        tactics.push(tactic);
        if tactics.len() == TACTICS_MAX + 1 {
            row.report("ai", format!("{} is over the limit of {TACTICS_MAX} tactics", quoted(ai)));
        }
    });
    by_ai
}

fn tactic(
    row: &mut Row<'_>,
    scope: &Scope<'_>,
    skills: &Table<SkillRow>,
    formulas: &mut Formulas<'_>,
) -> Option<Tactic> {
    let skill = row.get("skill", |cell| scope.skills.read(cell));
    if skill.is_none() {
        row.report_missing("skill", "every row needs one");
    }
    let on = row.get("on", |cell| cell.keyword(TACTIC_TARGETS)).unwrap_or_default();
    if let Some(skill) = skill.and_then(|id| skills.get(id)).filter(|_| !row.is_in_doubt("on")) {
        check_aim(skill, on, row);
    }
    let min_range_cm = row.get("min_range_m", distance_cm).unwrap_or(0);
    let max_range_cm = row.get("max_range_m", distance_cm);
    if max_range_cm.is_some_and(|max_cm| max_cm < min_range_cm) {
        row.report("max_range_m", "is less than `min_range_m`, so the skill would never be cast");
    }
    let when = row.get("when", |cell| {
        let when = formulas.read(cell, ANY_RANGE)?;
        let has_value =
            |variable| !matches!(variable, Variable::Dealt | Variable::HeldMs | Variable::Hits | Variable::HitWall);
        check_variables(&when, has_value, "has no value before a cast").map(|()| when)
    });
    Some(Tactic { skill: skill?, on, min_range_cm, max_range_cm, when })
}

fn check_aim(skill: &SkillRow, on: TacticTarget, row: &mut Row<'_>) {
    let allowed = match (skill.aim, on) {
        (AimKind::Enemy, TacticTarget::Caster | TacticTarget::Ally) => "`enemy`",
        (AimKind::Ally, TacticTarget::Enemy) => "`ally` or `self`",
        (AimKind::Dead | AimKind::Corpse, TacticTarget::Enemy | TacticTarget::Caster) => "`ally`",
        _ => return,
    };
    row.report("on", format!("must be {allowed}, since {} has the aim `{}`", quoted(&skill.id), word(AIMS, skill.aim)));
}

fn distance_cm(cell: Cell<'_>) -> Result<u32, String> {
    cell.hundredths(0..=DISTANCE_CM_MAX)
}

fn share_permille(cell: Cell<'_>) -> Result<u16, String> {
    cell.thousandths(0..=1_000).map_err(|message| format!("{message}; write a share, such as 20%"))
}
