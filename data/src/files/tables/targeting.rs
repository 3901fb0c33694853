//! Reads the columns of `effects` that say whom a row reaches, and how its projectiles fly.

use super::action::Verb;
use super::keywords::{ORIGINS, VERBS, WHO};
use crate::files::names::word;
use crate::files::sheet::Row;
use crate::{EffectKind, Origin, PROJECTILE_WIDTH_CM_RANGE, ProjectileShape, Who};

pub fn who(verb: Option<EffectKind>, row: &mut Row<'_>) -> Option<Who> {
    let written = row.get("who", |cell| cell.keyword(WHO));
    let verb = verb?;
    let has_area = row.is_filled("area");
    if row.is_in_doubt("area") && written.is_some() {
        return None;
    }
    if takes_control(verb) {
        if written.is_some_and(|who| who != Who::Target) {
            row.report("who", format!("must be `target` for `{}`", word(VERBS, verb)));
        }
        return Some(Who::Target);
    }
    let is_for_many = verb == EffectKind::Projectile || has_area && !verb.raises_line();
    let message = match (written, is_for_many) {
        // In a buff's group, such a projectile homes on the bearer, and one for `enemies` does not.
        (None | Some(Who::Target), true) if !has_area => return Some(Who::Target),
        (None, true) => return Some(Who::Enemies),
        (None, false) => return Some(Who::Target),
        (Some(Who::Target | Who::Caster), false) | (Some(Who::Enemies | Who::Allies | Who::All), true) => {
            return written;
        }
        (Some(_), true) => "must be `enemies`, `allies` or `all` for an area or a projectile",
        (Some(_), false) if verb.raises_line() => {
            "is not used here; a `wall` stops everyone, and a `screen` stops enemies' projectiles"
        }
        (Some(_), false) => "must be `target` or `self`, since this row has no area to find units in",
    };
    row.report("who", message);
    None
}

pub fn takes_control(verb: EffectKind) -> bool {
    matches!(verb, EffectKind::Possess | EffectKind::Mount)
}

pub fn max_targets(row: &mut Row<'_>) -> Option<u32> {
    let max_targets = row.get("max_targets", |cell| cell.whole(1..=u32::MAX))?;
    if !row.is_filled("area") {
        row.report_missing("area", "`max_targets` needs one to choose from");
    }
    Some(max_targets)
}

pub fn is_once(verb: Option<Verb>, who: Option<Who>, row: &mut Row<'_>) -> bool {
    use EffectKind::{Blink, Charge, Close, Dash, Open, Screen, Summon, Wall};
    let is_once = row.get("once", |cell| cell.yes_or_no()).unwrap_or(false);
    match verb.filter(|_| is_once) {
        Some(Verb { word, kind: Blink | Charge | Close | Dash | Open | Screen | Summon | Wall }) => {
            row.report("once", format!("is not used by `{word}`, which hits no unit"));
        }
        Some(_) if who == Some(Who::Caster) => row.report("once", "has no meaning when `who` is `self`"),
        _ => {}
    }
    is_once
}

pub fn origin(verb: Option<Verb>, row: &mut Row<'_>) -> Option<Origin> {
    let origin = row.get("from", |cell| cell.keyword(ORIGINS))?;
    let is_used = match verb?.kind {
        EffectKind::Projectile | EffectKind::Knockback | EffectKind::Pull => true,
        kind => !kind.raises_line() && row.is_filled("area"),
    };
    if !is_used {
        row.report("from", "is used only by an area, a `projectile`, a `knockback` and a `pull`");
    }
    Some(origin)
}

pub fn projectile_shape(verb: Option<Verb>, count: u8, row: &mut Row<'_>) -> ProjectileShape {
    let shape = ProjectileShape {
        pierce: row.get("pierce", |cell| cell.whole(0..=u16::MAX)).unwrap_or(0),
        spread_degrees: row.get("spread_deg", |cell| cell.whole(0..=360)).unwrap_or(0),
        width_cm: row.get("width_m", |cell| cell.hundredths(PROJECTILE_WIDTH_CM_RANGE)),
        returns: row.get("returns", |cell| cell.yes_or_no()).unwrap_or(false),
    };
    let is_projectile = verb.is_some_and(|verb| verb.kind == EffectKind::Projectile);
    if is_projectile && shape.spread_degrees > 0 && count == 1 && !row.is_in_doubt("count") {
        row.report("spread_deg", "needs a `count` of 2 or more");
    }
    shape
}
