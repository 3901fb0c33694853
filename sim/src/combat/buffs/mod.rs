//! Buffs: applying, stacking and ending them.

mod hindrance;
mod kept;
mod shown;
mod timing;
mod triggers;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::{BuffId, BuffRow, Controls, DURATION_MS_MAX, EndsOn, Relation, SkillId, Tables, Tags};

pub(crate) use kept::kept_buffs;
pub use shown::{Buff, Buffs, Ending};
pub(super) use {
    kept::restore,
    shown::refresh,
    timing::on_timer,
    triggers::{groups_on_death, react_to_cast, react_to_damage, react_to_kill, run_as_appliers},
};

use super::{
    Cause, Combat, Fighter, UnitRef,
    actions::Lasting,
    cause::{self, Source},
    effects,
    reload::birth_buffs,
    resistance, stats,
};
use crate::{
    Editions, Heading, Refusal, TeamRules, Tick, UnitId,
    actor::{Change, Hindrance},
};

/// A unit's buffs must fit in one datagram. At the limit, a new buff replaces the timed buff that ends soonest.
pub const BUFFS_PER_UNIT_MAX: usize = 20;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct HeldBuff {
    key: u32,
    pub buff: BuffId,
    pub source: Source,
    pub stacks: u8,
    pub is_innate: bool,
    is_reaction: bool,
    /// One bit for each [`EndsOn`] of its row.
    ends_on_bits: u8,
    pub shield: Option<u32>,
    /// Without the parts that an unstoppable bearer ignores.
    hindrance: Hindrance,
    /// Pulses and the end are counted in ms from here, so they come out the same at any tick rate.
    began_at: Tick,
    pulses: u64,
    ends_ms: Option<u64>,
    ends_at: Option<Tick>,
    /// The tick of its current timer. Any other timer with its key is stale.
    wakes_at: Option<Tick>,
}

impl HeldBuff {
    /// Its row, from the edition of the tables in which it was applied.
    #[inline]
    pub fn row<'a>(&self, editions: &'a Editions) -> &'a BuffRow {
        &editions.get(self.source.edition).buffs[self.buff]
    }

    pub fn has_control(&self, control: Controls) -> bool {
        self.hindrance.controls.has_any(control)
    }

    pub fn ends_on(&self, event: EndsOn) -> bool {
        self.ends_on_bits & 1 << event as u8 != 0
    }

    /// Whether it lasts longer than `ticks` in total, renewals included.
    pub fn lasts_over(&self, ticks: u64) -> bool {
        self.ends_at.is_none_or(|ends_at| ends_at > self.began_at + ticks)
    }
}

/// The skill that is really cast when `pressed` is pressed, since buffs can swap skills. The newest swap wins.
pub fn choose_skill<'a>(
    (known, level): (&[SkillId], u32),
    tables: &Tables,
    held: impl Iterator<Item = &'a BuffRow>,
    pressed: SkillId,
) -> Result<SkillId, Refusal> {
    match tables.skills.get(pressed).filter(|_| known.contains(&pressed)) {
        None => Err(Refusal::NotKnown),
        Some(row) if row.level > level => Err(Refusal::Locked),
        Some(_) => Ok(swapped(held, pressed)),
    }
}

fn swapped<'a>(held: impl Iterator<Item = &'a BuffRow>, pressed: SkillId) -> SkillId {
    held.flat_map(|row| &row.swaps).filter(|(from, _)| *from == pressed).last().map_or(pressed, |swap| swap.1)
}

pub(crate) fn swapped_skill(fighter: &Fighter, editions: &Editions, pressed: SkillId) -> SkillId {
    swapped(fighter.held.iter().map(|held| held.row(editions)), pressed)
}

pub(super) fn give_birth_buffs(combat: &mut Combat, unit: UnitId) {
    let Some(unit) = combat.living(unit) else { return };
    for buff in birth_buffs(combat.world.entity(unit.entity), &combat.tables(combat.edition())) {
        give_birth_buff(combat, unit, buff);
    }
}

pub(super) fn give_birth_buff(combat: &mut Combat, unit: UnitRef, buff: BuffId) {
    let cause = cause::on_unit(combat, cause::source(combat, unit, combat.edition(), None), unit);
    let duration_ms = duration_ms(combat, &cause, &combat.tables(combat.edition()).buffs[buff], 1.0);
    apply(combat, &cause, unit, buff, duration_ms, true);
}

/// Gives a unit a buff and runs its `on_start`, unless the unit is immune or has no room.
///
/// `share` is what the unit's resistances have left of the effect that gives it.
pub(super) fn give(combat: &mut Combat, cause: &Cause, unit: UnitRef, buff: BuffId, share: f64) -> Option<Lasting> {
    let tables = combat.tables(cause.source.edition);
    let row = &tables.buffs[buff];
    let share = Some(share * resistance::share_taken(combat, unit, &row.tags.resistances)).filter(|&it| it > 0.0)?;
    let duration_ms = duration_ms(combat, &Cause { target: Some(unit.id), ..*cause }, row, share);
    let held = apply(combat, cause, unit, buff, duration_ms, false)?;
    if let Some(on_start) = row.on_start {
        effects::trigger(combat, triggers::cause_of(combat, &held, unit), on_start);
    }
    Some(Lasting { duration_ms })
}

fn duration_ms(combat: &mut Combat, cause: &Cause, row: &BuffRow, share: f64) -> Option<u32> {
    let written_ms = f64::from(row.duration_ms?);
    let full_ms = row.duration_formula.as_ref().map_or(written_ms, |formula| stats::value(combat, formula, cause));
    Some(((full_ms * share).round() as u32).clamp(1, DURATION_MS_MAX))
}

/// Applies or renews a buff, unless the unit has no room.
fn apply(
    combat: &mut Combat,
    cause: &Cause,
    unit: UnitRef,
    buff: BuffId,
    duration_ms: Option<u32>,
    is_innate: bool,
) -> Option<HeldBuff> {
    let tables = combat.tables(cause.source.edition);
    let clock = combat.clock;
    let source = cause.source;
    let row = &tables.buffs[buff];
    let on_bearer = Cause { target: Some(unit.id), ..*cause };
    let shield = row.shield.as_ref().map(|shield| stats::value(combat, shield, &on_bearer).round() as u32);
    let caster_cm = combat.present(source.caster).map_or(cause.origin_cm, |caster| caster.at_cm);
    let mut hindrance = Hindrance::of(row, caster_cm, Heading::between(caster_cm, unit.at_cm).unwrap_or(cause.heading));
    let index = slot_for(combat, unit, buff, source)?;
    if row.controls.has_any(Controls::UNSTOPPABLE) {
        hindrance::break_free(combat, unit);
    } else if combat.controls(unit).has_any(Controls::UNSTOPPABLE) {
        hindrance = hindrance.for_unstoppable();
    }

    let fighter = combat.fighter(unit).into_inner();
    if index == fighter.held.len() {
        let key = fighter.new_key();
        let began_at = clock.tick;
        let is_reaction = cause.is_reaction;
        fighter.held.push(HeldBuff {
            key,
            buff,
            source,
            stacks: 0,
            is_innate,
            is_reaction,
            ends_on_bits: 0,
            shield,
            hindrance,
            began_at,
            pulses: 0,
            ends_ms: None,
            ends_at: None,
            wakes_at: None,
        });
    }
    let held = &mut fighter.held[index];
    let was_announced = std::mem::replace(&mut held.hindrance, hindrance).needs_announcing();
    if held.source.edition != source.edition {
        // A reload may have changed the period, so the pulse count is recomputed.
        held.pulses = clock.ms_in(clock.tick - held.began_at).checked_div(row.every_ms.into()).unwrap_or(0);
    }
    (held.source, held.shield, held.stacks) = (source, shield, held.stacks.saturating_add(1).min(row.stacks));
    // Prevents an endless loop when a pulse triggers a reaction that renews this buff.
    (held.is_reaction, held.is_innate) = (cause.is_reaction, held.is_innate || is_innate);
    held.ends_ms = duration_ms.map(|ms| clock.ms_in(clock.tick - held.began_at) + u64::from(ms));
    held.ends_at = duration_ms.map(|ms| clock.tick + clock.ticks_in(ms));
    held.ends_on_bits = row.ends_on.iter().fold(0, |bits, &event| bits | 1 << event as u8);
    let applied @ HeldBuff { key, .. } = *held;

    timing::set_timer(combat, unit, index, row);
    if hindrance.needs_announcing() {
        let steps = duration_ms.map(|ms| clock.ticks_in(ms) as u32);
        combat.announce(unit, Change::Hold { key, hindrance, steps }, row.grace_ms);
    } else if was_announced {
        combat.announce(unit, Change::Lift { key }, row.grace_ms);
    }
    shown::refresh(combat, unit);
    Some(applied)
}

/// The index of this caster's buff, or one past the end for a new one, unless the unit has no room.
fn slot_for(combat: &mut Combat, unit: UnitRef, buff: BuffId, source: Source) -> Option<usize> {
    let held = &combat.fighter(unit).into_inner().held;
    if let Some(index) = held.iter().position(|held| held.buff == buff && held.source.caster == source.caster) {
        return Some(index);
    }
    if held.len() >= BUFFS_PER_UNIT_MAX {
        let (_, key) = held.iter().filter_map(|held| Some((held.ends_at?, held.key))).min()?;
        remove(combat, unit, key);
    }
    Some(combat.fighter(unit).held.len())
}

/// Ends one buff; or those with some tags; or, without either, the timed buffs that the caster's enemies gave.
pub(super) fn dispel(combat: &mut Combat, cause: &Cause, unit: UnitRef, buff: Option<BuffId>, tags: &Tags) {
    let (editions, rules) = (combat.world.resource::<Editions>(), TeamRules::of(combat.world));
    let is_hostile =
        |held: &HeldBuff| rules.relation(cause.source.allegiance, held.source.allegiance) != Relation::Ally;
    let is_dispelled = |held: &&HeldBuff| match buff {
        Some(buff) => held.buff == buff,
        None if tags.names.is_empty() => held.ends_at.is_some() && is_hostile(held),
        None => held.row(editions).tags.has_any(tags),
    };
    let held = combat.world.get::<Fighter>(unit.entity).into_iter().flat_map(|fighter| &fighter.held);
    let keys: SmallVec<[u32; BUFFS_PER_UNIT_MAX]> = held.filter(is_dispelled).map(|held| held.key).collect();
    end(combat, unit, |held| keys.contains(&held.key));
}

/// Ends buffs before their time, and runs their `on_end`.
pub(super) fn end(combat: &mut Combat, unit: UnitRef, is_ending: impl Fn(&HeldBuff) -> bool) {
    for key in keys_of(combat, unit, is_ending) {
        if let Some(held) = remove(combat, unit, key) {
            run_on_end(combat, unit, held);
        }
    }
}

/// Removes buffs without running their `on_end`.
pub(super) fn strip(combat: &mut Combat, unit: UnitRef, is_ending: impl Fn(&HeldBuff) -> bool) {
    for key in keys_of(combat, unit, is_ending) {
        remove(combat, unit, key);
    }
    shown::refresh(combat, unit);
}

fn keys_of(
    combat: &mut Combat,
    unit: UnitRef,
    is_wanted: impl Fn(&HeldBuff) -> bool,
) -> SmallVec<[u32; BUFFS_PER_UNIT_MAX]> {
    combat.fighter(unit).held.iter().filter(|held| is_wanted(held)).map(|held| held.key).collect()
}

fn find_held(combat: &Combat, unit: UnitRef, key: u32) -> Option<usize> {
    combat.world.get::<Fighter>(unit.entity)?.held.iter().position(|held| held.key == key)
}

fn remove(combat: &mut Combat, unit: UnitRef, key: u32) -> Option<HeldBuff> {
    let index = find_held(combat, unit, key)?;
    let held = combat.fighter(unit).held.remove(index);
    if held.hindrance.needs_announcing() {
        combat.announce(unit, Change::Lift { key }, held.row(combat.world.resource()).grace_ms);
    }
    Some(held)
}

fn run_on_end(combat: &mut Combat, unit: UnitRef, held: HeldBuff) {
    shown::refresh(combat, unit);
    if let Some(on_end) = held.row(combat.world.resource()).on_end {
        effects::trigger(combat, triggers::cause_of(combat, &held, unit), on_end);
    }
}
