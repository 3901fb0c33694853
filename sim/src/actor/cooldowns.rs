//! The cooldowns of a unit's skills, counted in its own steps.

use serde::{Deserialize, Serialize};
use tickwright_data::{DURATION_MS_MAX, SkillId, SkillNumber, SkillRow, Tables};

use super::limits::is_tick;
use crate::{Clock, Tick};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cooldowns {
    running: Vec<Cooldown>,
    pub(super) gcd_ends_at: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Cooldown {
    skill: SkillId,
    /// The step at which all charges are back. Each cast adds one cooldown to it.
    full_at: Tick,
    /// What a formula for `cooldown_ms` came to at the last cast.
    charge_steps: Option<u32>,
}

/// What a `cooldown` effect does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum CooldownCut {
    Of { skill: SkillId, steps: u32 },
    OfAll { except: Option<SkillId>, steps: u32 },
}

/// How soon a skill can be cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Readiness {
    /// The casts that are stored up.
    pub charges: u32,
    /// The steps until it has a charge and the global cooldown allows it.
    pub wait_steps: u64,
}

impl Cooldowns {
    pub(super) fn readiness(&self, skill: SkillId, row: &SkillRow, clock: Clock) -> Readiness {
        let cooldown = self.running.iter().find(|cooldown| cooldown.skill == skill);
        let owed_steps = cooldown.map_or(0, |it| it.full_at.saturating_sub(clock.tick));
        let charge_steps = cooldown.and_then(|it| it.charge_steps).map_or(clock.ticks_in(row.cooldown_ms), u64::from);
        let charge_wait = owed_steps.saturating_sub(u64::from(row.charges - 1) * charge_steps);
        let gcd_wait = if row.gcd_ms > 0 { self.gcd_ends_at.saturating_sub(clock.tick) } else { 0 };
        let charges = row.charges.saturating_sub(owed_steps.div_ceil(charge_steps.max(1)) as u32);
        Readiness { charges, wait_steps: charge_wait.max(gcd_wait) }
    }

    /// Uses one charge of a skill, which takes `cooldown_ms` to come back.
    pub(super) fn start(&mut self, skill: SkillId, row: &SkillRow, cooldown_ms: u32, clock: Clock) {
        self.running.retain(|cooldown| cooldown.full_at > clock.tick);
        let steps = clock.ticks_in(cooldown_ms);
        let charge_steps = row.formula(SkillNumber::CooldownMs).map(|_| steps as u32);
        match self.running.iter_mut().find(|cooldown| cooldown.skill == skill) {
            Some(cooldown) => *cooldown = Cooldown { skill, full_at: cooldown.full_at + steps, charge_steps },
            None if steps > 0 => self.running.push(Cooldown { skill, full_at: clock.tick + steps, charge_steps }),
            None => {}
        }
    }

    pub(super) fn cut(&mut self, cut: CooldownCut) {
        for cooldown in &mut self.running {
            let steps = match cut {
                CooldownCut::Of { skill, steps } if cooldown.skill == skill => steps,
                CooldownCut::OfAll { except, steps } if Some(cooldown.skill) != except => steps,
                _ => 0,
            };
            cooldown.full_at = cooldown.full_at.saturating_sub(steps.into());
        }
    }

    /// Each skill that is cooling down, and the steps after `step` until all of its charges are back.
    pub fn left(&self, step: Tick) -> impl Iterator<Item = (SkillId, u64)> {
        self.running.iter().filter(move |it| it.full_at > step).map(move |it| (it.skill, it.full_at - step))
    }

    pub fn set(&mut self, skill: SkillId, full_at: Tick) {
        self.running.retain(|cooldown| cooldown.skill != skill);
        self.running.push(Cooldown { skill, full_at, charge_steps: None });
    }

    pub fn end_all(&mut self) {
        self.running.clear();
    }

    /// Cuts running cooldowns down to what edited tables allow, and says whether that changed any.
    pub fn shorten(&mut self, tables: &Tables, clock: Clock) -> bool {
        let mut has_changed = false;
        for Cooldown { skill, full_at, .. } in &mut self.running {
            let row = &tables.skills[*skill];
            let longest_ms = row.formula(SkillNumber::CooldownMs).map_or(row.cooldown_ms, |_| DURATION_MS_MAX);
            let latest = clock.tick + u64::from(row.charges) * clock.ticks_in(longest_ms);
            has_changed |= *full_at > latest;
            *full_at = latest.min(*full_at);
        }
        has_changed
    }

    pub(super) fn is_within_limits(&self) -> bool {
        self.running.iter().all(|cooldown| is_tick(cooldown.full_at)) && is_tick(self.gcd_ends_at)
    }
}
