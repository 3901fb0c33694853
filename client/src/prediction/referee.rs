//! The client's [`Referee`]. It checks the player's skills and mana, and assumes that their aim is valid.

use glam::IVec2;
use tickwright_data::{SkillId, Tables};
use tickwright_net::{Mirror, Replica};
use tickwright_sim::{Body, Cast, Referee, Refusal, StepEvent, UnitId};

use crate::casting::real_skill;

pub(super) struct PredictionReferee<'a> {
    pub tables: &'a Tables,
    pub mirror: &'a Mirror,
    pub own: &'a Replica,
    pub mana: &'a mut u32,
}

impl Referee for PredictionReferee<'_> {
    /// A client keeps only the newest tables that it has.
    fn tables(&self, _edition: u32) -> &Tables {
        self.tables
    }

    fn choose(&self, pressed: SkillId) -> Result<(SkillId, u32), Refusal> {
        real_skill(self.own, self.tables, pressed).map(|skill| (skill, 0))
    }

    fn can_pay(&self, cost: u32) -> bool {
        *self.mana >= cost
    }

    fn check_aim(&self, _cast: &Cast, _from_cm: IVec2) -> Result<(), Refusal> {
        Ok(())
    }

    fn body_of(&self, unit: UnitId) -> Option<Body> {
        self.mirror.other(unit)?.get()
    }

    fn note(&mut self, event: StepEvent) {
        if let StepEvent::Released(cast) = event {
            *self.mana = self.mana.saturating_sub(self.tables.skills.get(cast.skill).map_or(0, |row| row.cost));
        }
    }
}
