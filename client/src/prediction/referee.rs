//! The client's [`Referee`]. It checks the player's skills and costs, and assumes that their aim is valid.

use glam::IVec2;
use tickwright_data::{SkillId, SkillNumber, Stat, Tables};
use tickwright_net::{Mirror, Replica};
use tickwright_sim::{Body, Cast, Mana, Pools, Referee, Refusal, StepEvent, UnitId};

use crate::{casting::real_skill, unit::read_stat};

/// What the player has to pay with, after the casts that the server has not yet run.
#[derive(Default)]
pub(crate) struct Resources {
    pub mana: u32,
    pub pools: Pools,
}

impl Resources {
    pub fn of(own: &Replica) -> Self {
        Self { mana: own.get().map_or(0, |Mana(mana)| mana), pools: own.get().unwrap_or_default() }
    }
}

pub(super) struct PredictionReferee<'a> {
    pub tables: &'a Tables,
    pub mirror: &'a Mirror,
    pub own: &'a Replica,
    pub resources: &'a mut Resources,
    /// The casts whose groups run in this step, each with the place that it is cast from.
    pub pulses: Vec<(Cast, IVec2)>,
}

impl Referee for PredictionReferee<'_> {
    /// A client keeps only the newest tables that it has.
    fn tables(&self, _edition: u32) -> &Tables {
        self.tables
    }

    fn choose(&self, pressed: SkillId) -> Result<(SkillId, u32), Refusal> {
        real_skill(self.own, self.tables, pressed).map(|skill| (skill, 0))
    }

    fn stat(&self, other: Option<UnitId>, stat: Stat) -> Option<f64> {
        match (other.filter(|&unit| unit != self.own.id()), stat) {
            (Some(other), _) => read_stat(self.mirror.other(other)?, false, self.tables, stat),
            (None, Stat::Mana) => Some(self.resources.mana.into()),
            (None, Stat::Resource(resource)) => Some(self.resources.pools.points(resource).into()),
            (None, _) => read_stat(self.own, true, self.tables, stat),
        }
    }

    fn check_aim(&self, _cast: &Cast, _from_cm: IVec2) -> Result<(), Refusal> {
        Ok(())
    }

    fn body_of(&self, unit: UnitId) -> Option<Body> {
        self.mirror.other(unit)?.get()
    }

    fn note(&mut self, event: StepEvent) {
        match event {
            StepEvent::Pulsed(cast, from_cm) => self.pulses.push((cast, from_cm)),
            StepEvent::Released(cast) => {
                let Some(row) = self.tables.skills.get(cast.skill) else { return };
                let cost = self.number(row, SkillNumber::Cost);
                match row.resource {
                    Some(resource) => _ = self.resources.pools.add(resource, -i64::from(cost)),
                    None => self.resources.mana = self.resources.mana.saturating_sub(cost),
                }
            }
            _ => {}
        }
    }
}
