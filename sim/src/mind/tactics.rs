//! What a monster casts: the first of its tactics that is ready, in range and true.

use tickwright_data::{AimKind, SkillId, SkillRow, Tactic, TacticTarget};

use super::{Seen, Thinker, fight::TOUCH_CM};
use crate::{Aim, Level, Loadout, Mana, Order, actor::RANGE_SLACK_CM, combat};

/// How far it looks for an ally to help, with a skill that has no range of its own.
const HELPING_CM: u32 = 1000;

impl<'a> Thinker<'a> {
    fn skills(&self) -> &'a [SkillId] {
        Loadout::skills_of(self.own.entity.get(), self.row)
    }

    /// Those of its ai whose skill it has or, if the ai has none, one for each of its skills.
    pub(super) fn tactics(&self) -> impl Iterator<Item = Tactic> + use<'a> {
        let (skills, tables) = (self.skills(), self.tables);
        let written = self.ai.tactics.iter().filter(|tactic| skills.contains(&tactic.skill)).cloned();
        let implied = if self.ai.tactics.is_empty() { skills } else { &[] };
        written.chain(implied.iter().map(|&skill| {
            let on = if tables.skills[skill].aim == AimKind::Ally { TacticTarget::Ally } else { TacticTarget::Enemy };
            Tactic { skill, on, min_range_cm: 0, max_range_cm: None, when: None }
        }))
    }

    /// How near it wants to be to its enemy, edge to edge. It never keeps so far off that it can do no damage.
    pub(super) fn keep_cm(&self) -> f64 {
        let rows = self.skills().iter().map(|&skill| &self.tables.skills[skill]);
        let shortest_cm = || rows.filter(|row| row.aim == AimKind::Enemy).map(|row| row.range_cm).min();
        let keep_cm = match self.ai.keep_cm {
            Some(keep_cm) => f64::from(keep_cm).min(self.reach_cm().unwrap_or(f64::MAX)),
            None => shortest_cm().unwrap_or(0).into(),
        };
        keep_cm.max(TOUCH_CM.into())
    }

    /// The lesser of a tactic's range and its skill's, if either has one.
    pub(super) fn range_cm(&self, tactic: &Tactic) -> Option<u32> {
        let row = &self.tables.skills[tactic.skill];
        let has_range = row.range_cm > 0 && row.aim != AimKind::Caster || row.aim.is_at_unit();
        [tactic.max_range_cm, has_range.then_some(row.range_cm)].into_iter().flatten().min()
    }

    /// The widest gap to its target at which it uses a tactic.
    pub(super) fn cast_gap_cm(&self, tactic: &Tactic) -> f64 {
        match self.range_cm(tactic) {
            Some(range_cm @ 1..) => f64::from(range_cm) + RANGE_SLACK_CM,
            None if tactic.on != TacticTarget::Enemy => f64::MAX,
            // Without any range, it is for when the monster is as near as it comes.
            _ => self.keep_cm(),
        }
    }

    /// Begins a cast or keeps one aimed, and says whether it is busy with that.
    pub(super) fn cast(&mut self, enemy: &Seen<'a>) -> bool {
        let (order, target) = match self.actor.cast() {
            Some(cast) => (None, cast.aim.unit().and_then(|unit| self.see(unit)).unwrap_or(*enemy)),
            None if !self.actor.can_cast_at(self.clock.tick) => return false,
            None => match self.choose_cast(enemy) {
                Some((skill, target)) => (Some(Order::Cast(skill)), target),
                None => return false,
            },
        };
        (self.decision.input.order, self.decision.input.aim) = (order, Aim::Unit(target.id, target.at_cm));
        self.face(target.at_cm);
        true
    }

    fn choose_cast(&mut self, enemy: &Seen<'a>) -> Option<(SkillId, Seen<'a>)> {
        self.tactics().find_map(|tactic| Some((tactic.skill, self.target_of(&tactic, enemy)?)))
    }

    fn target_of(&mut self, tactic: &Tactic, enemy: &Seen<'a>) -> Option<Seen<'a>> {
        if !self.is_ready(tactic.skill, &self.tables.skills[tactic.skill]) {
            return None;
        }
        let target = match tactic.on {
            TacticTarget::Enemy => *enemy,
            TacticTarget::Caster => self.own,
            TacticTarget::Ally => Some(self.most_hurt_ally(self.range_cm(tactic).unwrap_or(HELPING_CM)))
                .filter(|ally| !self.ai.tactics.is_empty() || ally.health_permille() < 1000)?,
        };
        let gaps_cm = tactic.min_range_cm.into()..=self.cast_gap_cm(tactic);
        let is_usable = gaps_cm.contains(&self.gap_cm(&target).max(0.0))
            && tactic.when.as_ref().is_none_or(|when| {
                combat::evaluate(self.world, when, self.own.id, Some(target.id), 0.0, Some(&mut self.shared.random))
                    > 0.0
            })
            && self.is_in_sight(self.own.at_cm, target.at_cm);
        is_usable.then_some(target)
    }

    fn is_ready(&self, skill: SkillId, row: &SkillRow) -> bool {
        self.actor.readiness(skill, row, self.clock).wait_steps == 0
            && self.own.entity.get().is_some_and(|&Mana(mana)| mana >= row.cost)
            && Level::of(self.own.entity.get().copied()) >= row.level
    }

    /// It counts as its own ally.
    fn most_hurt_ally(&self, range_cm: u32) -> Seen<'a> {
        let mut worst = self.own;
        self.look_around(range_cm, |other| {
            if (other.health_permille(), other.id) < (worst.health_permille(), worst.id)
                && self.is_ally(&other)
                && self.is_in_sight(self.own.at_cm, other.at_cm)
            {
                worst = other;
            }
        });
        worst
    }
}
