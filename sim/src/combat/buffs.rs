//! Buffs: applying, stacking, pulsing and ending them. One that is not due costs nothing.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::{BuffId, BuffRow, Controls, GroupId, SkillId};

use super::{Cause, Combat, Fighter, Hidden, Subject, agenda::Timer, cause::Source, reload::birth_buffs};
use crate::{
    Clock, Editions, Heading, Refusal, Tick, UnitId,
    actor::{Change, Hindrance},
};

/// With more, a new one replaces the timed one that would end soonest. They all have to fit a datagram.
pub const BUFFS_PER_UNIT_MAX: usize = 20;

const BINDS: Controls = Controls::ROOT.with(Controls::STUN).with(Controls::FEAR);
const FULL_SPEED_PERMILLE: u16 = 1000;

/// The buffs that a unit holds, as everyone is shown them, the oldest first.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Buffs(pub Vec<Buff>);

/// One caster's buff on one unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buff {
    /// Its row.
    pub buff: BuffId,
    /// How often it has been applied, up to its limit.
    pub stacks: u8,
    /// The low [`END_BITS`](Self::END_BITS) bits of the tick at which it ends.
    pub ends_at_low_bits: Option<u32>,
    /// The damage that it can still take.
    pub shield: Option<u32>,
}

impl Buff {
    /// Enough for twice the longest duration at the highest tick rate.
    pub const END_BITS: u32 = 20;

    /// The ticks from `tick` until it ends, unless it never does.
    pub fn ticks_left(&self, tick: Tick) -> Option<u64> {
        let unused_bits = u32::BITS - Self::END_BITS;
        let left = (self.ends_at_low_bits?.wrapping_sub(tick as u32) << unused_bits).cast_signed() >> unused_bits;
        Some(left.max(0) as u64)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Held {
    key: u32,
    pub buff: BuffId,
    pub source: Source,
    pub stacks: u8,
    pub is_innate: bool,
    is_reaction: bool,
    pub shield: Option<u32>,
    /// Less what its bearer is unstoppable against.
    hindrance: Hindrance,
    /// Pulses and the end are counted in ms from here, so they come out the same at any tick rate.
    began_at: Tick,
    pulses: u64,
    ends_ms: Option<u64>,
    ends_at: Option<Tick>,
    /// When its timer is set for. Any other timer with its key is stale.
    wakes_at: Option<Tick>,
}

impl Hindrance {
    fn of(row: &BuffRow, away: Heading) -> Self {
        let flees = row.controls.has_any(Controls::FEAR).then_some(away);
        Self { controls: row.controls, speed_permille: row.speed_permille, flees }
    }

    fn shrugged_off(self) -> Self {
        let speed_permille = self.speed_permille.max(FULL_SPEED_PERMILLE);
        Self { controls: self.controls.without(BINDS), speed_permille, flees: None }
    }

    fn needs_announcing(self) -> bool {
        self.controls.has_any(BINDS | Controls::SILENCE) || self.speed_permille != FULL_SPEED_PERMILLE
    }
}

/// The skill that pressing one casts, for a unit that holds these buffs. The newest swap wins.
pub fn choose_skill<'a>(
    known: &[SkillId],
    held: impl Iterator<Item = &'a BuffRow>,
    pressed: SkillId,
) -> Result<SkillId, Refusal> {
    let swapped = held.flat_map(|row| &row.swaps).filter(|(from, _)| *from == pressed).last();
    known.contains(&pressed).then(|| swapped.map_or(pressed, |swap| swap.1)).ok_or(Refusal::NotKnown)
}

/// Gives a unit a buff, as if from itself. For use between ticks.
pub fn give_buff(world: &mut World, unit: UnitId, buff: BuffId) {
    let tick = world.resource::<Clock>().tick + 1;
    let mut combat = Combat::new(world, tick);
    if let Some(unit) = combat.living(unit) {
        combat.apply_buff(&combat.cause_on(combat.source(unit, combat.edition(), None), unit), unit, buff, false);
    }
}

impl Combat<'_> {
    pub fn give_birth_buffs(&mut self, unit: UnitId) {
        let Some(unit) = self.living(unit) else { return };
        for buff in birth_buffs(self.world.entity(unit.entity), &self.tables(self.edition())) {
            self.give_birth_buff(unit, buff);
        }
    }

    pub(super) fn give_birth_buff(&mut self, unit: Subject, buff: BuffId) {
        self.apply_buff(&self.cause_on(self.source(unit, self.edition(), None), unit), unit, buff, true);
    }

    /// Applies or renews a buff, and gives its duration.
    pub(super) fn apply_buff(&mut self, cause: &Cause, unit: Subject, buff: BuffId, is_innate: bool) -> Option<u32> {
        let (tables, clock, source) = (self.tables(cause.source.edition), self.clock, cause.source);
        let row = &tables.buffs[buff];
        let on_bearer = Cause { target: Some(unit.id), ..*cause };
        let shield = row.shield.as_ref().map(|shield| self.evaluate(shield, &on_bearer).round() as u32);
        let caster_cm = self.present(source.caster).map_or(cause.origin_cm, |caster| caster.at_cm);
        let mut hindrance = Hindrance::of(row, Heading::between(caster_cm, unit.at_cm).unwrap_or(cause.heading));
        let index = self.slot_for(unit, buff, source)?;
        if row.controls.has_any(Controls::UNSTOPPABLE) {
            self.break_free(unit);
        } else if self.controls(unit).has_any(Controls::UNSTOPPABLE) {
            hindrance = hindrance.shrugged_off();
        }

        let fighter = self.fighter(unit).into_inner();
        if index == fighter.held.len() {
            let (key, began_at, is_reaction) = (fighter.new_key(), clock.tick, cause.is_reaction);
            let (stacks, pulses, ends_ms, ends_at, wakes_at) = Default::default();
            fighter.held.push(Held {
                key,
                buff,
                source,
                stacks,
                is_innate,
                is_reaction,
                shield,
                hindrance,
                began_at,
                pulses,
                ends_ms,
                ends_at,
                wakes_at,
            });
        }
        let held = &mut fighter.held[index];
        let was_announced = std::mem::replace(&mut held.hindrance, hindrance).needs_announcing();
        if held.source.edition != source.edition {
            // Its period may have been edited, and pulses are counted by it.
            held.pulses = clock.ms_in(clock.tick - held.began_at).checked_div(row.every_ms.into()).unwrap_or(0);
        }
        (held.source, held.shield, held.stacks) = (source, shield, held.stacks.saturating_add(1).min(row.stacks));
        // A pulse whose reaction renews it must not go on setting that reaction off.
        (held.is_reaction, held.is_innate) = (cause.is_reaction, held.is_innate || is_innate);
        held.ends_ms = row.duration_ms.map(|ms| clock.ms_in(clock.tick - held.began_at) + u64::from(ms));
        held.ends_at = row.duration_ms.map(|ms| clock.tick + clock.ticks_in(ms));
        let key = held.key;

        self.set_buff_timer(unit, index, row);
        if hindrance.needs_announcing() {
            let steps = row.duration_ms.map(|ms| clock.ticks_in(ms) as u32);
            self.announce(unit, Change::Hold { key, hindrance, steps }, row.grace_ms);
        } else if was_announced {
            self.announce(unit, Change::Lift { key }, row.grace_ms);
        }
        self.show_buffs(unit);
        row.duration_ms
    }

    /// The index of this caster's buff, or one past the end for a new one, unless the unit has no room.
    fn slot_for(&mut self, unit: Subject, buff: BuffId, source: Source) -> Option<usize> {
        let held = &self.fighter(unit).into_inner().held;
        if let Some(index) = held.iter().position(|held| held.buff == buff && held.source.caster == source.caster) {
            return Some(index);
        }
        if held.len() >= BUFFS_PER_UNIT_MAX {
            let (_, key) = held.iter().filter_map(|held| Some((held.ends_at?, held.key))).min()?;
            self.take_off(unit, key);
        }
        Some(self.fighter(unit).held.len())
    }

    /// Frees a unit from what it holds that binds or slows it.
    fn break_free(&mut self, unit: Subject) {
        for index in 0..self.fighter(unit).held.len() {
            let Held { key, hindrance, ends_at, .. } = self.fighter(unit).held[index];
            let (left, tick) = (hindrance.shrugged_off(), self.clock.tick);
            if left != hindrance {
                self.fighter(unit).held[index].hindrance = left;
                let steps = ends_at.map(|ends_at| ends_at.saturating_sub(tick) as u32);
                let rest = Change::Hold { key, hindrance: left, steps };
                self.announce(unit, if left.needs_announcing() { rest } else { Change::Lift { key } }, None);
            }
        }
    }

    /// Sees that a timer is set for the buff's next pulse or its end. One that is too early sets the next itself.
    fn set_buff_timer(&mut self, unit: Subject, index: usize, row: &BuffRow) {
        let clock = self.clock;
        let held = &mut self.fighter(unit).into_inner().held[index];
        let due = [held.next_pulse_at(row, clock), held.ends_at].into_iter().flatten().min();
        if let Some(due) = due.filter(|&due| held.wakes_at.is_none_or(|wakes_at| due < wakes_at)) {
            held.wakes_at = Some(due);
            let key = held.key;
            self.set_timer(due, unit.id, Timer::Buff(key));
        }
    }

    pub(super) fn wake_buff(&mut self, unit: Subject, key: u32) {
        let clock = self.clock;
        let Some(index) = self.find_held(unit, key) else { return };
        if self.fighter(unit).held[index].wakes_at.take_if(|wakes_at| *wakes_at <= clock.tick).is_none() {
            return;
        }
        // A pulse can do anything, to the buff and its bearer too, so each is looked for afresh.
        while let Some(index) = self.find_held(unit, key) {
            let held = self.fighter(unit).held[index];
            let tables = self.tables(held.source.edition);
            let row = &tables.buffs[held.buff];
            if let Some(on_tick) =
                row.on_tick.filter(|_| held.next_pulse_at(row, clock).is_some_and(|at| at <= clock.tick))
            {
                self.fighter(unit).held[index].pulses += 1;
                self.set_off(Cause { stacks: held.stacks, ..self.cause_of_buff(&held, unit) }, on_tick);
            } else if held.ends_at.is_some_and(|ends_at| ends_at <= clock.tick) {
                // Its hold is left to run out by itself, since that began later and is served in full.
                self.fighter(unit).held.remove(index);
                return self.conclude(unit, held);
            } else {
                return self.set_buff_timer(unit, index, row);
            }
        }
    }

    pub(super) fn dispel(&mut self, cause: &Cause, unit: Subject, buff: Option<BuffId>) {
        let is_hostile = |held: &Held| held.ends_at.is_some() && held.source.side != cause.source.side;
        self.end_buffs(unit, |held| buff.map_or_else(|| is_hostile(held), |buff| held.buff == buff));
    }

    /// Ends buffs before their time, and runs their `on_end`.
    pub(super) fn end_buffs(&mut self, unit: Subject, is_ending: impl Fn(&Held) -> bool) {
        for key in self.keys_of(unit, is_ending) {
            self.take_off(unit, key).inspect(|&held| self.conclude(unit, held));
        }
    }

    /// Takes buffs off without a word.
    pub(super) fn strip_buffs(&mut self, unit: Subject, is_ending: impl Fn(&Held) -> bool) {
        self.keys_of(unit, is_ending).into_iter().for_each(|key| _ = self.take_off(unit, key));
        self.show_buffs(unit);
    }

    /// Runs one of the groups of every buff that a unit holds, with its applier as the caster.
    pub(super) fn run_buff_groups(&mut self, unit: Subject, group_of: fn(&BuffRow) -> Option<GroupId>) {
        for (held, group) in self.buff_groups(unit, group_of) {
            self.set_off(self.cause_of_buff(&held, unit), group);
        }
    }

    /// Runs `on_hit` or `on_hurt`, with the bearer as the caster and the other party as the target.
    pub(super) fn react(
        &mut self,
        bearer: UnitId,
        other: UnitId,
        dealt: u32,
        group_of: fn(&BuffRow) -> Option<GroupId>,
    ) {
        let Some(bearer) = self.present(bearer) else { return };
        for (held, group) in self.buff_groups(bearer, group_of) {
            let source = self.source(bearer, held.source.edition, held.source.skill);
            let cause = self.cause_on(source, self.present(other).unwrap_or(bearer));
            self.set_off(Cause { target: Some(other), dealt, is_reaction: true, ..cause }, group);
        }
    }

    /// Brings what others see of a unit's buffs up to date.
    pub(super) fn show_buffs(&mut self, unit: Subject) {
        let mut entity = self.world.entity_mut(unit.entity);
        let Ok((mut fighter, mut buffs)) = entity.get_components_mut::<(&mut Fighter, &mut Buffs)>() else { return };
        buffs.0.clear();
        buffs.0.extend(fighter.held.iter().map(|&Held { buff, stacks, shield, ends_at, .. }| Buff {
            buff,
            stacks,
            shield,
            ends_at_low_bits: ends_at.map(|tick| tick as u32 % (1 << Buff::END_BITS)),
        }));
        let controls = fighter.held.iter().fold(Controls::NONE, |all, held| all | held.hindrance.controls);
        let was_hidden = std::mem::replace(&mut fighter.controls, controls).has_any(Controls::STEALTH);
        match (was_hidden, controls.has_any(Controls::STEALTH)) {
            (false, true) => _ = entity.insert(Hidden),
            (true, false) => _ = entity.remove::<Hidden>(),
            _ => {}
        }
    }

    fn buff_groups(&self, unit: Subject, group_of: fn(&BuffRow) -> Option<GroupId>) -> SmallVec<[(Held, GroupId); 2]> {
        let editions = self.world.resource::<Editions>();
        let held = self.world.get::<Fighter>(unit.entity).into_iter().flat_map(|fighter| &fighter.held);
        held.filter_map(|held| Some((*held, group_of(&editions.get(held.source.edition).buffs[held.buff])?))).collect()
    }

    fn cause_of_buff(&self, held: &Held, bearer: Subject) -> Cause {
        Cause { is_reaction: held.is_reaction, ..self.cause_on(held.source, bearer) }
    }

    fn keys_of(&mut self, unit: Subject, is_wanted: impl Fn(&Held) -> bool) -> SmallVec<[u32; BUFFS_PER_UNIT_MAX]> {
        self.fighter(unit).held.iter().filter(|held| is_wanted(held)).map(|held| held.key).collect()
    }

    fn find_held(&self, unit: Subject, key: u32) -> Option<usize> {
        self.world.get::<Fighter>(unit.entity)?.held.iter().position(|held| held.key == key)
    }

    fn take_off(&mut self, unit: Subject, key: u32) -> Option<Held> {
        let index = self.find_held(unit, key)?;
        let held = self.fighter(unit).held.remove(index);
        if held.hindrance.needs_announcing() {
            self.announce(unit, Change::Lift { key }, self.tables(held.source.edition).buffs[held.buff].grace_ms);
        }
        Some(held)
    }

    fn conclude(&mut self, unit: Subject, held: Held) {
        self.show_buffs(unit);
        if let Some(on_end) = self.tables(held.source.edition).buffs[held.buff].on_end {
            self.set_off(self.cause_of_buff(&held, unit), on_end);
        }
    }
}

impl Held {
    fn next_pulse_at(&self, row: &BuffRow, clock: Clock) -> Option<Tick> {
        let due_ms = (self.pulses + 1) * u64::from(row.every_ms);
        let is_within = row.every_ms > 0 && self.ends_ms.is_none_or(|ends_ms| due_ms <= ends_ms);
        is_within.then(|| self.began_at + clock.ticks_in(due_ms))
    }
}
