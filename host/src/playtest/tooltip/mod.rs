//! What a skill does, in words and with the player's own numbers, worked out from the tables alone.

mod amounts;
mod effects;
mod words;

use serde::Serialize;
use tickwright_client::Client;
use tickwright_data::{AimKind, SkillRow, Stat, Tables};

use super::{character, frame::title};
use effects::{Outline, TooltipLine};
use words::{metres, percent, seconds};

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct Tooltip {
    name: String,
    /// The designer's own `client.description`.
    description: Option<String>,
    /// How it is cast.
    facts: Vec<String>,
    /// What it does.
    lines: Vec<TooltipLine>,
}

impl Tooltip {
    /// One for each place on the bar, of the skill that pressing it would cast.
    pub fn all(client: &Client) -> Option<Vec<Self>> {
        let own = client.own()?;
        let tables = client.tables()?;
        let read_own = |stat| character::stat(own, tables, stat).unwrap_or(0.0);
        let of_slot = |pressed| {
            let skill = client.cooldown(pressed).map_or(pressed, |cooldown| cooldown.skill);
            Some(Self::of(tables.skills.get(skill)?, tables, &read_own))
        };
        client.skills().into_iter().map(of_slot).collect()
    }

    fn of(skill: &SkillRow, tables: &Tables, read_own: &dyn Fn(Stat) -> f64) -> Self {
        Self {
            name: title(&skill.id, &skill.client).into(),
            description: skill.client.get("description").cloned(),
            facts: facts(skill),
            lines: Outline::of(skill, tables, read_own),
        }
    }
}

fn facts(skill: &SkillRow) -> Vec<String> {
    let aim = match skill.aim {
        AimKind::Caster => "needs no aim",
        AimKind::Enemy => "at an enemy",
        AimKind::Ally => "at an ally or yourself",
        AimKind::Unit => "at any unit",
        AimKind::Point => "at a place",
        AimKind::Direction => "in a direction",
    };
    let timed = |ms: u32, what: &str| (ms > 0).then(|| format!("{} {what}", seconds(ms)));
    let facts = [
        Some(aim.into()),
        (skill.range_cm > 0).then(|| format!("{} range", metres(skill.range_cm))),
        (skill.cost > 0).then(|| format!("{} mana", skill.cost)),
        timed(skill.cast_ms, "to cast"),
        timed(skill.channel_ms, "channel"),
        timed(skill.recovery_ms, "recovery"),
        timed(skill.cooldown_ms, "cooldown"),
        (skill.charges > 1).then(|| format!("{} charges", skill.charges)),
        (skill.speed_permille != 1000).then(|| format!("{} speed while casting", percent(skill.speed_permille))),
        (skill.level > 1).then(|| format!("from level {}", skill.level)),
    ];
    facts.into_iter().flatten().collect()
}
