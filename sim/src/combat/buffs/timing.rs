//! A buff's pulses and its end. Each has one timer, so one that is not due costs nothing.

use tickwright_data::BuffRow;

use super::{HeldBuff, triggers};
use crate::{
    Clock, Tick,
    combat::{Cause, Combat, UnitRef, effects, scheduler::Timer},
};

/// Makes sure a timer is set for the buff's next pulse or its end. An earlier timer is kept; it sets the next one.
pub(super) fn set_timer(combat: &mut Combat, unit: UnitRef, index: usize, row: &BuffRow) {
    let clock = combat.clock;
    let held = &mut combat.fighter(unit).into_inner().held[index];
    let due = [held.next_pulse_at(row, clock), held.ends_at].into_iter().flatten().min();
    if let Some(due) = due.filter(|&due| held.wakes_at.is_none_or(|wakes_at| due < wakes_at)) {
        held.wakes_at = Some(due);
        let key = held.key;
        combat.set_timer(due, unit.id, Timer::Buff(key));
    }
}

pub(in crate::combat) fn on_timer(combat: &mut Combat, unit: UnitRef, key: u32) {
    let clock = combat.clock;
    let Some(index) = super::find_held(combat, unit, key) else { return };
    if combat.fighter(unit).held[index].wakes_at.take_if(|wakes_at| *wakes_at <= clock.tick).is_none() {
        return;
    }
    // A pulse can remove the buff or its bearer, so the buff is looked up again each time.
    while let Some(index) = super::find_held(combat, unit, key) {
        let held = combat.fighter(unit).held[index];
        let tables = combat.tables(held.source.edition);
        let row = &tables.buffs[held.buff];
        if let Some(on_tick) = row.on_tick.filter(|_| held.next_pulse_at(row, clock).is_some_and(|at| at <= clock.tick))
        {
            combat.fighter(unit).held[index].pulses += 1;
            effects::trigger(combat, Cause { stacks: held.stacks, ..triggers::cause_of(combat, &held, unit) }, on_tick);
        } else if held.ends_at.is_some_and(|ends_at| ends_at <= clock.tick) {
            // The hold is not lifted. It started later than the buff, and must last its full duration.
            combat.fighter(unit).held.remove(index);
            return super::run_on_end(combat, unit, held);
        } else {
            return set_timer(combat, unit, index, row);
        }
    }
}

impl HeldBuff {
    fn next_pulse_at(&self, row: &BuffRow, clock: Clock) -> Option<Tick> {
        let due_ms = (self.pulses + 1) * u64::from(row.every_ms);
        let is_within = row.every_ms > 0 && self.ends_ms.is_none_or(|ends_ms| due_ms <= ends_ms);
        is_within.then(|| self.began_at + clock.ticks_in(due_ms))
    }
}
