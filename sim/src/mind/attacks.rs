//! The distances from which a monster can do damage, worked out from the tables.

use std::ops::RangeInclusive;

use smallvec::SmallVec;
use tickwright_data::{Action, AimKind, Area, BuffId, EffectRow, GroupId, SkillRow, Tables, Tactic, TacticTarget, Who};

use super::{Thinker, UnitRef, fight::TOUCH_CM, tactics};
use crate::{Level, Loadout, actor::RANGE_SLACK_CM, combat};

/// Groups can branch and buffs can loop, so only this many rows are read for one monster.
const ROWS_READ_MAX: u32 = 512;
/// Stands for any distance at which the skill can be cast.
const ANY_CM: u32 = u32::MAX;

/// The attacks that a monster can use on one enemy, now or after a cooldown.
pub(super) struct Attacks {
    /// The gaps, from edge to edge, at which each attack works.
    gaps_cm: SmallVec<[RangeInclusive<f64>; 4]>,
}

/// Works out how far from a caster's centre its effects can do damage.
struct DamageReach<'a> {
    tables: &'a Tables,
    /// The skill's range, for rows without a distance.
    range_cm: u32,
    rows_left: u32,
}

/// The greatest distances from the caster to a group's target, if it has one, and to its place.
#[derive(Clone, Copy, Default)]
struct Extent {
    target_cm: Option<u32>,
    place_cm: u32,
}

impl Attacks {
    /// Touching always counts, so a monster whose attacks are used up can still be beaten.
    pub fn cover(&self, gap_cm: f64) -> bool {
        gap_cm <= TOUCH_CM.into() || self.gaps_cm.iter().any(|gaps_cm| gaps_cm.contains(&gap_cm))
    }

    /// As [`cover`](Self::cover), with a margin for the monster to stand a little too far off.
    pub fn cover_with_margin(&self, gap_cm: f64) -> bool {
        self.cover(gap_cm) && self.cover(gap_cm + RANGE_SLACK_CM)
    }

    /// The widest gap that the attacks cover with that margin.
    pub fn longest_cm(&self) -> f64 {
        self.gaps_cm.iter().map(|gaps_cm| *gaps_cm.end()).fold(TOUCH_CM.into(), f64::max) - RANGE_SLACK_CM
    }
}

/// Whether the monster has any way to do damage.
pub(super) fn is_armed(thinker: &Thinker) -> bool {
    damaging_tactics(thinker).next().is_some() || aura_gap_cm(thinker).is_some()
}

pub(super) fn usable_on(thinker: &Thinker, enemy: &UnitRef) -> Attacks {
    let mut gaps_cm: SmallVec<_> = aura_gap_cm(thinker).map(|gap_cm| 0.0..=gap_cm).into_iter().collect();
    for (tactic, damage_gap_cm) in damaging_tactics(thinker) {
        let row = &thinker.tables.skills[tactic.skill];
        let is_on_enemy = tactic.on == TacticTarget::Enemy;
        let target = if is_on_enemy { enemy.id } else { thinker.own.id };
        let holds = |(when, operands)| combat::evaluate(thinker.world, when, operands, None) > 0.0;
        if can_ever_pay(thinker, row) && tactics::conditions(&tactic, row, thinker.own.id, target).all(holds) {
            let cast_gap_cm = if is_on_enemy { tactics::cast_gap_cm(thinker, &tactic) } else { f64::MAX };
            gaps_cm.push(tactic.min_range_cm.into()..=damage_gap_cm.min(cast_gap_cm));
        }
    }
    Attacks { gaps_cm }
}

/// Whether an enemy is inside the minimum range of every usable attack.
pub(super) fn is_too_near(thinker: &Thinker, enemy: &UnitRef) -> bool {
    if thinker.ai.tactics.iter().all(|tactic| tactic.min_range_cm == 0) {
        return false;
    }
    let gap_cm = thinker.gap_cm(enemy).max(0.0);
    let Attacks { gaps_cm } = usable_on(thinker, enemy);
    !gaps_cm.is_empty() && gaps_cm.iter().all(|gaps_cm| gap_cm < *gaps_cm.start())
}

/// The widest gap at which any of the monster's skills or auras does damage.
pub(super) fn reach_cm(thinker: &Thinker) -> Option<f64> {
    let within_range = |(tactic, gap_cm): (Tactic, f64)| {
        let range_cm = tactics::range_cm(thinker, &tactic).filter(|_| tactic.on == TacticTarget::Enemy);
        range_cm.map_or(gap_cm, |range_cm| gap_cm.min(range_cm.into()))
    };
    damaging_tactics(thinker).map(within_range).chain(aura_gap_cm(thinker)).reduce(f64::max)
}

/// The tactics that do damage, each with the widest gap at which it does.
fn damaging_tactics(thinker: &Thinker) -> impl Iterator<Item = (Tactic, f64)> {
    let level = Level::of(thinker.own.entity.get().copied());
    let mut reach = DamageReach::new(thinker.tables);
    tactics::available(thinker).filter_map(move |tactic| {
        let row = Some(&thinker.tables.skills[tactic.skill]).filter(|row| row.level <= level)?;
        let reach_cm = reach.of_skill(row, tactic.on)?;
        Some((tactic, gap_within(thinker, reach_cm)))
    })
}

/// The widest gap at which the monster's birth buffs do damage.
fn aura_gap_cm(thinker: &Thinker) -> Option<f64> {
    let mut reach = DamageReach::new(thinker.tables);
    let buffs = Loadout::birth_buffs_of(thinker.own.entity.get(), thinker.row);
    let reach_cm = buffs.into_iter().filter_map(|buff| reach.of_buff(buff, Extent::default())).max()?;
    Some(gap_within(thinker, reach_cm))
}

fn gap_within(thinker: &Thinker, reach_cm: u32) -> f64 {
    f64::from(reach_cm) - f64::from(thinker.own.body.radius_cm)
}

fn can_ever_pay(thinker: &Thinker, skill: &SkillRow) -> bool {
    let regained = match skill.resource {
        None => (thinker.row.mana_per_s > 0).then_some(thinker.row.mana),
        Some(resource) => {
            let most = thinker.row.resources.iter().find(|(id, _)| *id == resource).map(|&(_, points)| points);
            most.filter(|_| thinker.tables.resources[resource].per_s > 0)
        }
    };
    regained.map_or_else(|| tactics::can_pay(thinker, skill), |most| tactics::cost(thinker, skill) <= most)
}

impl<'a> DamageReach<'a> {
    fn new(tables: &'a Tables) -> Self {
        Self { tables, range_cm: 0, rows_left: ROWS_READ_MAX }
    }

    fn of_skill(&mut self, skill: &SkillRow, on: TacticTarget) -> Option<u32> {
        self.range_cm = skill.range_cm;
        let extent = match skill.aim {
            _ if on != TacticTarget::Enemy => Extent::default(),
            AimKind::Caster | AimKind::Dead | AimKind::Corpse => Extent::default(),
            AimKind::Point | AimKind::Direction => Extent { target_cm: None, place_cm: skill.range_cm },
            AimKind::Enemy | AimKind::Ally | AimKind::Unit => Extent::at(Some(ANY_CM)),
        };
        self.of_group(skill.group, extent)
    }

    fn of_buff(&mut self, buff: BuffId, bearer: Extent) -> Option<u32> {
        let row = self.tables.buffs.get(buff)?;
        [row.on_start, row.on_tick, row.on_end].into_iter().filter_map(|group| self.of_group(group, bearer)).max()
    }

    fn of_group(&mut self, group: Option<GroupId>, extent: Extent) -> Option<u32> {
        let mut furthest_cm = None;
        for row in &self.tables.groups[group?].rows {
            if self.rows_left > 0 {
                self.rows_left -= 1;
                furthest_cm = furthest_cm.max(self.of_row(row, extent));
            }
        }
        furthest_cm
    }

    fn of_row(&mut self, row: &EffectRow, extent: Extent) -> Option<u32> {
        let enemy_cm = match row.area {
            _ if matches!(row.who, Who::Caster | Who::Allies) => None,
            Some(
                Area::Circle { radius_cm: length_cm }
                | Area::Cone { radius_cm: length_cm, .. }
                | Area::Line { length_cm, .. },
            ) => Some(length_cm.saturating_add(if row.is_area_at_place() { extent.place_cm } else { 0 })),
            None => extent.target_cm,
        };
        let mut next = Extent::at(enemy_cm);
        let own_cm = match row.action {
            Action::Damage { .. } | Action::Kill | Action::Custom { .. } => enemy_cm,
            Action::Buff { buff } => self.of_buff(buff, next),
            // A summon may be of any size, so it counts only against an enemy that the caster can walk up to.
            Action::Summon { .. } => Some(0),
            Action::Projectile { distance_cm, .. } => {
                next = Extent::at(enemy_cm.or(distance_cm).or(Some(self.range_cm)));
                None
            }
            Action::Dash { distance_cm, .. } | Action::Blink { distance_cm } => {
                next = Extent { target_cm: None, place_cm: distance_cm.unwrap_or(self.range_cm) };
                None
            }
            _ => None,
        };
        let otherwise = row.chance.as_ref().and_then(|chance| chance.otherwise);
        own_cm.max(self.of_group(row.then, next)).max(self.of_group(otherwise, Extent::at(enemy_cm)))
    }
}

impl Extent {
    /// On a target at this distance or, without one, on the caster.
    fn at(target_cm: Option<u32>) -> Self {
        Self { target_cm, place_cm: target_cm.unwrap_or(0) }
    }
}
