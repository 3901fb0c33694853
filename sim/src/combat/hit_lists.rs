//! The units that a cast has hit, for `once`, `hits` and `pierce`. Only a cast that needs a list has one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwright_data::{Action, EffectRow};

use super::{Cause, Combat, UnitRef, scheduler::Scheduler};
use crate::{Parts, UnitId};

/// The key of one list. All that follows from a cast carries the same key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct HitList(u32);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct HitLists {
    /// An empty list has no entry.
    all: BTreeMap<HitList, BTreeMap<UnitId, Mark>>,
    last_key: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Mark {
    Hit,
    /// A homing projectile has arrived, and its `then` is running. Only further projectiles skip the unit.
    BeingHit,
}

impl HitLists {
    pub fn count(&self, list: Option<HitList>) -> usize {
        list.and_then(|list| self.all.get(&list))
            .map_or(0, |units| units.values().filter(|&&it| it == Mark::Hit).count())
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn keep_only(&mut self, is_in_use: impl Fn(HitList) -> bool) {
        self.all.retain(|&list, _| is_in_use(list));
    }
}

fn lists<'a>(combat: &'a mut Combat) -> &'a mut HitLists {
    &mut combat.world.part_mut::<Scheduler>().hit_lists
}

pub(super) fn begin(combat: &mut Combat) -> HitList {
    let lists = lists(combat);
    lists.last_key = lists.last_key.wrapping_add(1);
    HitList(lists.last_key)
}

/// The list of the cast that a unit has released last. All pulses of a channel share it.
pub(super) fn of_cast(combat: &mut Combat, caster: UnitRef) -> HitList {
    let list = combat.fighter(caster).channel_hits.unwrap_or_else(|| begin(combat));
    *combat.fighter(caster).into_inner().channel_hits.insert(list)
}

fn mark_of(combat: &Combat, list: Option<HitList>, unit: UnitId) -> Option<Mark> {
    let list = list?;
    combat.world.part::<Scheduler>().hit_lists.all.get(&list)?.get(&unit).copied()
}

pub(super) fn contains(combat: &Combat, list: Option<HitList>, unit: UnitId) -> bool {
    mark_of(combat, list, unit) == Some(Mark::Hit)
}

/// Whether a row's `once` makes it skip a unit.
pub(super) fn skips(combat: &Combat, cause: &Cause, row: &EffectRow, unit: UnitId) -> bool {
    let mark = mark_of(combat, cause.hit_list.filter(|_| row.is_once), unit);
    mark.is_some_and(|mark| mark == Mark::Hit || matches!(row.action, Action::Projectile { .. }))
}

pub(super) fn add(combat: &mut Combat, list: Option<HitList>, unit: UnitId) {
    set(combat, list, unit, Mark::Hit);
}

pub(super) fn begin_hit(combat: &mut Combat, list: Option<HitList>, unit: UnitId) {
    set(combat, list, unit, Mark::BeingHit);
}

fn set(combat: &mut Combat, list: Option<HitList>, unit: UnitId, mark: Mark) {
    if let Some(list) = list {
        lists(combat).all.entry(list).or_default().insert(unit, mark);
    }
}
