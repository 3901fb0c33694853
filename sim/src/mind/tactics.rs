//! What a monster casts: the first of its tactics that is ready, in range and true.

use tickwright_data::{AimKind, Formula, Party, SkillId, SkillNumber, SkillRow, Stat, Tactic, TacticTarget, Variable};

use super::{Thinker, UnitRef, attacks, fight::TOUCH_CM};
use crate::{
    Aim, Health, Level, Loadout, Order, UnitId,
    actor::RANGE_SLACK_CM,
    combat::{self, Fighter, Operands},
};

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
        let aim = tables.skills[skill].aim;
        let on = if aim == AimKind::Ally || aim.is_at_dead() { TacticTarget::Ally } else { TacticTarget::Enemy };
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
    let fighter = thinker.own.entity.get::<Fighter>()?;
    available(thinker).find_map(|tactic| {
        let (pressed, skill) = (tactic.skill, combat::swapped_skill(fighter, thinker.world.resource(), tactic.skill));
        let is_unlocked = Level::of(thinker.own.entity.get().copied()) >= thinker.tables.skills[pressed].level;
        Some((pressed, is_unlocked.then(|| target_of(thinker, &Tactic { skill, ..tactic }, enemy))??))
    })
}

fn target_of<'a>(thinker: &mut Thinker<'a>, tactic: &Tactic, enemy: &UnitRef<'a>) -> Option<UnitRef<'a>> {
    let row = &thinker.tables.skills[tactic.skill];
    if !is_ready(thinker, tactic.skill, row) {
        return None;
    }
    let help_range_cm = range_cm(thinker, tactic).unwrap_or(HELPING_CM);
    let target = match tactic.on {
        TacticTarget::Enemy => *enemy,
        TacticTarget::Caster => thinker.own,
        TacticTarget::Ally if row.aim.is_at_dead() => nearest_corpse(thinker, row.aim, help_range_cm)?,
        TacticTarget::Ally => Some(most_hurt_ally(thinker, help_range_cm))
            .filter(|ally| !thinker.ai.tactics.is_empty() || ally.health_permille() < 1000)?,
    };
    let gaps_cm = tactic.min_range_cm.into()..=cast_gap_cm(thinker, tactic);
    let is_usable = gaps_cm.contains(&thinker.gap_cm(&target).max(0.0))
        && conditions(tactic, row, thinker.own.id, target.id).all(|(when, operands)| {
            combat::evaluate(thinker.world, when, operands, Some(&mut thinker.shared.random)) > 0.0
        })
        && thinker.is_in_sight(thinker.own.at_cm, target.at_cm);
    is_usable.then_some(target)
}

/// The `when` of a tactic and that of its skill, each with what its names refer to.
pub(super) fn conditions<'a>(
    tactic: &'a Tactic,
    skill: &'a SkillRow,
    caster: UnitId,
    target: UnitId,
) -> impl Iterator<Item = (&'a Formula, Operands)> {
    let aimed_at = if skill.aim.is_at_unit() { target } else { caster };
    let both = [(&tactic.when, target), (&skill.when, aimed_at)].into_iter();
    both.filter_map(move |(when, target)| Some((when.as_ref()?, Operands::between(caster, target))))
}

fn is_ready(thinker: &Thinker, skill: SkillId, row: &SkillRow) -> bool {
    thinker.actor.readiness(skill, row, thinker.clock).wait_steps == 0 && can_pay(thinker, row)
}

fn own_stat(thinker: &Thinker, stat: Stat) -> f64 {
    combat::stat(thinker.world, thinker.own.id, stat).unwrap_or(0.0)
}

pub(super) fn cost(thinker: &Thinker, row: &SkillRow) -> u32 {
    let read = |variable| if let Variable::Of(Party::Caster, stat) = variable { own_stat(thinker, stat) } else { 0.0 };
    row.number(SkillNumber::Cost, read)
}

pub(super) fn can_pay(thinker: &Thinker, row: &SkillRow) -> bool {
    let cost = cost(thinker, row);
    cost == 0 || own_stat(thinker, row.resource.map_or(Stat::Mana, Stat::Resource)) >= cost.into()
}

fn nearest_corpse<'a>(thinker: &Thinker<'a>, aim: AimKind, range_cm: u32) -> Option<UnitRef<'a>> {
    let rank = |other: &UnitRef| (thinker.gap_cm(other) as i32, other.id);
    let mut nearest: Option<UnitRef> = None;
    thinker.look_at_all(range_cm, |other| {
        if other.entity.get() == Some(&Health(0))
            && other.entity.get().is_some_and(|fighter: &Fighter| !fighter.is_consumed)
            && nearest.is_none_or(|nearest| rank(&other) < rank(&nearest))
            && (aim == AimKind::Corpse || thinker.is_ally(&other))
            && thinker.is_in_sight(thinker.own.at_cm, other.at_cm)
        {
            nearest = Some(other);
        }
    });
    nearest
}

/// The monster counts as its own ally.
fn most_hurt_ally<'a>(thinker: &Thinker<'a>, range_cm: u32) -> UnitRef<'a> {
    let mut worst = thinker.own;
    thinker.look_around(range_cm, |other| {
        if (other.health_permille(), other.id) < (worst.health_permille(), worst.id)
            && thinker.is_ally(&other)
            && !other.is_untargetable()
            && thinker.is_in_sight(thinker.own.at_cm, other.at_cm)
        {
            worst = other;
        }
    });
    worst
}
