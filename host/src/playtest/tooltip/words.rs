//! The tables' numbers and keywords as a player reads them.

use tickwright_data::{Area, Controls, ResourceId, Tables};

use crate::playtest::names::title;

const CONTROLS: [(Controls, &str); 11] = [
    (Controls::ROOT, "cannot move"),
    (Controls::STUN, "cannot move or cast"),
    (Controls::SILENCE, "cannot cast"),
    (Controls::FEAR, "flees and cannot cast"),
    (Controls::STEALTH, "hidden from enemies"),
    (Controls::UNSTOPPABLE, "cannot be held, slowed or pushed"),
    (Controls::INVULNERABLE, "cannot be harmed"),
    (Controls::REFLECT, "reflects projectiles"),
    (Controls::UNTARGETABLE, "cannot be targeted"),
    (Controls::CHARM, "walks to the caster and cannot cast"),
    (Controls::UNDYING, "cannot die"),
];

/// With up to three decimals, which hides the error of an `f32`.
pub(super) fn rounded(number: impl Into<f64>) -> f64 {
    (number.into() * 1000.0).round() / 1000.0
}

pub(super) fn seconds(ms: u32) -> String {
    format!("{} s", f64::from(ms) / 1000.0)
}

pub(super) fn metres(cm: u32) -> String {
    format!("{} m", f64::from(cm) / 100.0)
}

pub(super) fn percent(permille: u16) -> String {
    format!("{}%", f64::from(permille) / 10.0)
}

pub(super) fn area(area: Area) -> String {
    match area {
        Area::Circle { radius_cm } => format!("within {}", metres(radius_cm)),
        Area::Cone { radius_cm, degrees } => format!("in a cone of {} and {degrees}°", metres(radius_cm)),
        Area::Line { length_cm, width_cm } => {
            format!("in a line {} long and {} wide", metres(length_cm), metres(width_cm))
        }
    }
}

pub(super) fn controls(controls: Controls) -> impl Iterator<Item = String> {
    CONTROLS.into_iter().filter(move |(control, _)| controls.has_any(*control)).map(|(_, words)| words.into())
}

pub(super) fn resource(resource: Option<ResourceId>, tables: &Tables) -> &str {
    resource.and_then(|id| tables.resources.get(id)).map_or("mana", |row| title(&row.id, &row.client))
}
