//! What a monster casts: the first of its tactics that is ready, in range and true.

use tickwright_data::{AimKind, SkillId, SkillRow, Tactic, TacticTarget};

use super::{Thinker, UnitRef, attacks, fight::TOUCH_CM};
use crate::{Aim, Level, Loadout, Mana, Order, actor::RANGE_SLACK_CM, combat};

/// How far a monster looks for an ally to help, if the skill has no range.
const HELPING_CM: u32 = 1000;

fn skills_of<'a>(thinker: &Thinker<'a>) -> &'a [SkillId] {
    Loadout::skills_of(thinker.own.entity.get(), thinker.row)
}

/// The ai's tactics whose skills the monster has. If the ai has no tactics, each skill implies one.
pub(super) fn available<'a>(thinker: &Thinker<'a>) -> impl Iterator<Item = Tactic> + use<'a> {
    let skills = skills_of(thinker);
    let tables = thinker.tables;
    let written = thinker.ai.tactics.iter().filter(|tactic| skills.contains(&tactic.skill)).cloned();
    let implied = if thinker.ai.tactics.is_empty() { skills } else { &[] };
    written.chain(implied.iter().map(|&skill| {
        let on = if tables.skills[skill].aim == AimKind::Ally { TacticTarget::Ally } else { TacticTarget::Enemy };
        Tactic { skill, on, min_range_cm: 0, max_range_cm: None, when: None }
    }))
}

/// The gap that the monster wants to keep to its enemy. It is never too wide for doing damage.
pub(super) fn keep_cm(thinker: &Thinker) -> f64 {
    let rows = skills_of(thinker).iter().map(|&skill| &thinker.tables.skills[skill]);
    let shortest_cm = || rows.filter(|row| row.aim == AimKind::Enemy).map(|row| row.range_cm).min();
    let keep_cm = match thinker.ai.keep_cm {
        Some(keep_cm) => f64::from(keep_cm).min(attacks::reach_cm(thinker).unwrap_or(f64::MAX)),
        None => shortest_cm().unwrap_or(0).into(),
    };
    keep_cm.max(TOUCH_CM.into())
}

/// The lesser of a tactic's range and its skill's, if either has one.
pub(super) fn range_cm(thinker: &Thinker, tactic: &Tactic) -> Option<u32> {
    let row = &thinker.tables.skills[tactic.skill];
    let has_range = row.range_cm > 0 && row.aim != AimKind::Caster || row.aim.is_at_unit();
    [tactic.max_range_cm, has_range.then_some(row.range_cm)].into_iter().flatten().min()
}

/// The widest gap to a target at which a tactic is used.
pub(super) fn cast_gap_cm(thinker: &Thinker, tactic: &Tactic) -> f64 {
    match range_cm(thinker, tactic) {
        Some(range_cm @ 1..) => f64::from(range_cm) + RANGE_SLACK_CM,
        None if tactic.on != TacticTarget::Enemy => f64::MAX,
        // A tactic without a range is used at the gap that the monster keeps.
        _ => keep_cm(thinker),
    }
}

/// Begins a cast, or keeps one aimed. Returns whether the monster is casting.
pub(super) fn cast<'a>(thinker: &mut Thinker<'a>, enemy: &UnitRef<'a>) -> bool {
    let (order, target) = match thinker.actor.cast() {
        Some(cast) => (None, cast.aim.unit().and_then(|unit| thinker.see(unit)).unwrap_or(*enemy)),
        None if !thinker.actor.can_cast_at(thinker.clock.tick) => return false,
        None => match choose_cast(thinker, enemy) {
            Some((skill, target)) => (Some(Order::Cast(skill)), target),
            None => return false,
        },
    };
    thinker.decision.input.order = order;
    thinker.decision.input.aim = Aim::Unit(target.id, target.at_cm);
    thinker.face(target.at_cm);
    true
}

fn choose_cast<'a>(thinker: &mut Thinker<'a>, enemy: &UnitRef<'a>) -> Option<(SkillId, UnitRef<'a>)> {
    available(thinker).find_map(|tactic| Some((tactic.skill, target_of(thinker, &tactic, enemy)?)))
}

fn target_of<'a>(thinker: &mut Thinker<'a>, tactic: &Tactic, enemy: &UnitRef<'a>) -> Option<UnitRef<'a>> {
    if !is_ready(thinker, tactic.skill, &thinker.tables.skills[tactic.skill]) {
        return None;
    }
    let target = match tactic.on {
        TacticTarget::Enemy => *enemy,
        TacticTarget::Caster => thinker.own,
        TacticTarget::Ally => Some(most_hurt_ally(thinker, range_cm(thinker, tactic).unwrap_or(HELPING_CM)))
            .filter(|ally| !thinker.ai.tactics.is_empty() || ally.health_permille() < 1000)?,
    };
    let gaps_cm = tactic.min_range_cm.into()..=cast_gap_cm(thinker, tactic);
    let is_usable = gaps_cm.contains(&thinker.gap_cm(&target).max(0.0))
        && tactic.when.as_ref().is_none_or(|when| {
            combat::evaluate(
                thinker.world,
                when,
                thinker.own.id,
                Some(target.id),
                0.0,
                Some(&mut thinker.shared.random),
            ) > 0.0
        })
        && thinker.is_in_sight(thinker.own.at_cm, target.at_cm);
    is_usable.then_some(target)
}

fn is_ready(thinker: &Thinker, skill: SkillId, row: &SkillRow) -> bool {
    thinker.actor.readiness(skill, row, thinker.clock).wait_steps == 0
        && thinker.own.entity.get().is_some_and(|&Mana(mana)| mana >= row.cost)
        && Level::of(thinker.own.entity.get().copied()) >= row.level
}

/// The monster counts as its own ally.
fn most_hurt_ally<'a>(thinker: &Thinker<'a>, range_cm: u32) -> UnitRef<'a> {
    let mut worst = thinker.own;
    thinker.look_around(range_cm, |other| {
        if (other.health_permille(), other.id) < (worst.health_permille(), worst.id)
            && thinker.is_ally(&other)
            && thinker.is_in_sight(thinker.own.at_cm, other.at_cm)
        {
            worst = other;
        }
    });
    worst
}
