//! What a monster casts: the first of its tactics that is ready, in range and true.

use tickwright_data::{AimKind, SkillId, SkillRow, Tactic, TacticTarget};

use super::{Seen, Thinker};
use crate::{Aim, Kind, Level, Loadout, Mana, Order, Side, combat};

/// How far it looks for an ally to help, with a skill that has no range of its own.
const HELPING_CM: u32 = 1000;

impl<'a> Thinker<'a> {
    fn skills(&self) -> &'a [SkillId] {
        let Kind(kind) = *self.own.entity.get().expect("a unit has a kind");
        Loadout::skills_of(self.own.entity.get(), &self.tables.units[kind])
    }

    /// How near it wants to be to its enemy, edge to edge.
    pub(super) fn keep_cm(&self) -> u32 {
        let rows = self.skills().iter().map(|&skill| &self.tables.skills[skill]);
        let shortest_cm = || rows.filter(|row| row.aim == AimKind::Enemy).map(|row| row.range_cm).min();
        self.ai.keep_cm.or_else(shortest_cm).unwrap_or(0)
    }

    /// Begins a cast or keeps one aimed, and says whether it is busy with that.
    pub(super) fn cast(&mut self, enemy: &Seen<'a>, is_in_place: bool) -> bool {
        let (order, target) = match self.actor.cast() {
            Some(cast) => (None, cast.aim.unit().and_then(|unit| self.see(unit)).unwrap_or(*enemy)),
            None if !self.actor.can_cast_at(self.clock.tick) => return false,
            None => match self.choose_cast(enemy, is_in_place) {
                Some((skill, target)) => (Some(Order::Cast(skill)), target),
                None => return false,
            },
        };
        (self.decision.input.order, self.decision.input.aim) = (order, Aim::Unit(target.id, target.at_cm));
        self.face(target.at_cm);
        true
    }

    fn choose_cast(&self, enemy: &Seen<'a>, is_in_place: bool) -> Option<(SkillId, Seen<'a>)> {
        let attempt = |tactic: &Tactic| Some((tactic.skill, self.target_of(tactic, enemy, is_in_place)?));
        if !self.ai.tactics.is_empty() {
            return self.ai.tactics.iter().filter(|tactic| self.skills().contains(&tactic.skill)).find_map(attempt);
        }
        self.skills().iter().find_map(|&skill| {
            let on =
                if self.tables.skills[skill].aim == AimKind::Ally { TacticTarget::Ally } else { TacticTarget::Enemy };
            let found = attempt(&Tactic { skill, on, min_range_cm: 0, max_range_cm: None, when: None });
            found.filter(|(_, target)| on == TacticTarget::Enemy || target.health_permille() < 1000)
        })
    }

    fn target_of(&self, tactic: &Tactic, enemy: &Seen<'a>, is_in_place: bool) -> Option<Seen<'a>> {
        let row = &self.tables.skills[tactic.skill];
        if !self.is_ready(tactic.skill, row) {
            return None;
        }
        let own_range_cm =
            Some(row.range_cm).filter(|&range_cm| range_cm > 0 && row.aim != AimKind::Caster || row.aim.is_at_unit());
        let range_cm = [tactic.max_range_cm, own_range_cm].into_iter().flatten().min();
        let target = match tactic.on {
            TacticTarget::Enemy => *enemy,
            TacticTarget::Caster => self.own,
            TacticTarget::Ally => self.most_hurt_ally(range_cm.unwrap_or(HELPING_CM)),
        };
        let gap_cm = self.gap_cm(&target).max(0.0);
        // Without any range, it is for when the monster is as near as it comes.
        let is_near = range_cm.map_or(is_in_place || tactic.on != TacticTarget::Enemy, |range_cm| {
            gap_cm <= f64::from(range_cm) + crate::actor::RANGE_SLACK_CM || range_cm == 0 && is_in_place
        });
        let is_usable = is_near
            && gap_cm >= tactic.min_range_cm.into()
            && tactic
                .when
                .as_ref()
                .is_none_or(|when| combat::evaluate(self.world, when, self.own.id, Some(target.id), 0.0) > 0.0)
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
                && Side::of_entity(other.entity) == Some(self.side)
                && self.is_in_sight(self.own.at_cm, other.at_cm)
            {
                worst = other;
            }
        });
        worst
    }
}
