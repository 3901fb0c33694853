//! Events that a tab shows once: a number that floats up, a line in its log, or new tooltips.

use glam::Vec2;
use serde::Serialize;
use tickwright_client::{CastRefused, Client, Died, Happening, Hit, LevelledUp, UnitId};
use tickwright_data::SkillId;

use super::{frame::name_of, names::title, tooltip::Tooltip};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum TabEvent {
    Hit { from: Participant, to: Participant, skill: Option<String>, is_heal: bool, amount: u32, absorbed: u32 },
    Died { unit: Participant, killer: Participant },
    Refused { skill: String, why: String },
    Line { tone: &'static str, text: String },
    Unsent { line: String, why: String },
    Invited { host: String },
    Tooltips { skills: Vec<Tooltip> },
}

/// A unit that is out of view has neither name nor place.
#[derive(Serialize)]
pub(super) struct Participant {
    name: Option<String>,
    at: Option<Vec2>,
    is_own: bool,
}

impl TabEvent {
    pub fn of(happening: &Happening, client: &Client) -> Option<Self> {
        let skill_name = |skill: SkillId| client.tables()?.skills.get(skill).map(|it| title(&it.id, &it.client).into());
        let participant = |id: UnitId| {
            let unit = client.unit(id);
            Participant {
                name: unit.map(name_of),
                at: unit.map(|it| it.at_m),
                is_own: unit.is_some_and(|it| it.is_own),
            }
        };
        if let Some(Hit { from, to, skill, is_heal, amount, absorbed, .. }) = happening.get() {
            let skill = skill.and_then(skill_name);
            let absorbed = absorbed.unwrap_or_default();
            Some(Self::Hit { from: participant(from), to: participant(to), skill, is_heal, amount, absorbed })
        } else if let Some(Died { unit, killer, .. }) = happening.get() {
            Some(Self::Died { unit: participant(unit), killer: participant(killer) })
        } else if let Some(LevelledUp { unit, level }) = happening.get() {
            Some(Self::Line { tone: "good", text: format!("{} reached level {level}", participant(unit).name?) })
        } else {
            let CastRefused { skill, why } = happening.get()?;
            Some(Self::Refused { skill: skill_name(skill).unwrap_or_default(), why: why.to_string() })
        }
    }
}
