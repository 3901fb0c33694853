//! What a skill does, in words and with the player's own numbers, worked out from the tables alone.

mod amounts;
mod effects;
mod sentences;
mod words;

use serde::Serialize;
use tickwright_client::Client;
use tickwright_data::{AimKind, SkillNumber, SkillRow, Stat, Tables, Variable};

use super::names::title;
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
        let read_own = |stat| own.stat(stat).unwrap_or(0.0);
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
            facts: facts(skill, tables, read_own),
            lines: Outline::of(skill, tables, read_own),
        }
    }
}

fn facts(skill: &SkillRow, tables: &Tables, read_own: &dyn Fn(Stat) -> f64) -> Vec<String> {
    let aim = match skill.aim {
        AimKind::Caster => "needs no aim",
        AimKind::Enemy => "at an enemy",
        AimKind::Ally => "at an ally or yourself",
        AimKind::Unit => "at any unit",
        AimKind::Point => "at a place",
        AimKind::Direction => "in a direction",
        AimKind::Dead => "at a dead ally",
        AimKind::Corpse => "at any dead unit",
    };
    let number = |column| skill.number(column, |it| if let Variable::Of(_, stat) = it { read_own(stat) } else { 0.0 });
    let cost = number(SkillNumber::Cost);
    let timed = |ms: u32, what: &str| (ms > 0).then(|| format!("{} {what}", seconds(ms)));
    let facts = [
        Some(aim.into()),
        (skill.range_cm > 0).then(|| format!("{} range", metres(skill.range_cm))),
        skill.when.as_ref().map(|when| format!("only if {}", when.text(tables))),
        (cost > 0).then(|| format!("{cost} {}", words::resource(skill.resource, tables))),
        timed(number(SkillNumber::CastMs), "to cast"),
        (skill.hold_ms > 0).then(|| format!("hold for up to {}", seconds(skill.hold_ms))),
        timed(number(SkillNumber::ChannelMs), "channel"),
        timed(number(SkillNumber::RecoveryMs), "recovery"),
        timed(number(SkillNumber::CooldownMs), "cooldown"),
        (skill.charges > 1).then(|| format!("{} charges", skill.charges)),
        (skill.speed_permille != 1000).then(|| format!("{} speed while casting", percent(skill.speed_permille))),
        (skill.level > 1).then(|| format!("from level {}", skill.level)),
    ];
    facts.into_iter().flatten().collect()
}
