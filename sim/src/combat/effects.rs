//! Running a group: its rows in order, each now or later, on one unit or all in an area, if its chance comes up.

use glam::IVec2;
use tickwright_data::{Action, Area, Controls, EffectRow, GroupId, Who};

use super::{Cause, Combat, EFFECTS_PER_CAUSE_MAX, Effect, Subject, agenda::Task, healing::Heal};
use crate::{
    Obstacle, Performed, Steering, Tick, UnitId, actor::Change, mind, movement, scripting::emit, take_control,
};

/// The tables nest less deeply than this. Only buffs that end and apply each other can get here.
const GROUP_DEPTH_MAX: u32 = 32;

/// A row of the effects table: its group, and its place there.
pub(super) type RowId = (GroupId, u8);

impl Combat<'_> {
    /// Runs a group: as part of what is running, or else as a cause of its own, if this tick has room for one.
    pub(super) fn set_off(&mut self, cause: Cause, group: GroupId) {
        if self.depth > 0 {
            self.run_group(cause, group);
        } else if self.tick_fuel > 0 {
            self.with_fresh_fuel(|combat| combat.run_group(cause, group));
        } else {
            self.put_off(self.clock.tick + 1, cause, Task::Group(group));
        }
    }

    pub(super) fn with_fresh_fuel(&mut self, run: impl FnOnce(&mut Self)) {
        (self.cause_fuel, self.depth) = (EFFECTS_PER_CAUSE_MAX, 1);
        self.burn(1);
        run(self);
        self.depth = 0;
    }

    /// Counts work against both limits, and says whether the cause had any left.
    pub(super) fn burn(&mut self, effects: u32) -> bool {
        let had_fuel = self.cause_fuel > 0;
        self.cause_fuel = self.cause_fuel.saturating_sub(effects);
        self.tick_fuel = self.tick_fuel.saturating_sub(if had_fuel { effects } else { 0 });
        had_fuel
    }

    pub(super) fn run_group(&mut self, mut cause: Cause, group: GroupId) {
        if self.depth >= GROUP_DEPTH_MAX {
            return;
        }
        self.depth += 1;
        let tables = self.tables(cause.source.edition);
        for (index, row) in (0..).zip(&tables.groups[group].rows) {
            if !self.burn(1) {
                break;
            }
            if row.area.is_some() {
                self.tell_area(&cause, (group, index), row);
            }
            if row.delay_ms + row.every_ms == 0 {
                self.run_row(&mut cause, (group, index), row);
            } else {
                let later = Cause { leapt_row: None, rewind_quarters: 0, ..cause };
                self.put_off_row(later, (group, index), row, 1, self.clock.tick);
            }
        }
        self.depth -= 1;
    }

    /// Runs a row's `then`, if it has one, where the row took effect.
    pub(super) fn run_then(&mut self, cause: &Cause, then: Option<GroupId>, target: Option<UnitId>, place_cm: IVec2) {
        if let Some(then) = then {
            self.run_group(self.sequel(*cause, target, place_cm), then);
        }
    }

    pub(super) fn repeat_row(&mut self, mut cause: Cause, id: RowId, run: u32, reached_at: Tick) {
        if self.is_called_off(&cause, reached_at) {
            return;
        }
        let tables = self.tables(cause.source.edition);
        let row = &tables.groups[id.0].rows[usize::from(id.1)];
        if row.every_ms > 0 && (run + 1) * row.every_ms <= row.duration_ms {
            self.put_off_row(cause, id, row, run + 1, reached_at);
        }
        self.run_row(&mut cause, id, row);
    }

    /// Runs are counted from the start, so their number is the same at any tick rate.
    fn put_off_row(&mut self, cause: Cause, (group, index): RowId, row: &EffectRow, run: u32, reached_at: Tick) {
        let due = reached_at + self.clock.ticks_in(row.delay_ms + run * row.every_ms);
        self.put_off(due, cause, Task::Row { group, row: index, run, reached_at });
    }

    fn run_row(&mut self, cause: &mut Cause, id: RowId, row: &EffectRow) {
        let dealt = self.run_on_targets(cause, id, row);
        if matches!(row.action, Action::Damage { .. }) {
            cause.dealt = dealt;
        }
    }

    /// Gives the health that the row took, from all of them together.
    fn run_on_targets(&mut self, cause: &mut Cause, id: RowId, row: &EffectRow) -> u32 {
        let Some(area) = row.area else {
            let unit = if row.who == Who::Caster { Some(cause.source.caster) } else { cause.target };
            let unit = unit.and_then(|unit| self.living(unit));
            return self.attempt(cause, id, row, unit);
        };
        let mut dealt = 0u32;
        for unit in self.units_in(area, cause, row.who) {
            // An earlier one's reactions may have killed or removed it.
            let Some(unit) = self.living(unit).filter(|_| self.burn(1)) else { continue };
            let mut on_unit = Cause { target: Some(unit.id), ..*cause };
            dealt = dealt.saturating_add(self.attempt(&mut on_unit, id, row, Some(unit)));
        }
        dealt
    }

    /// Does a row's action if its chance comes up, and gives `dealt`, which is 0 if it reached no unit.
    fn attempt(&mut self, cause: &mut Cause, id: RowId, row: &EffectRow, unit: Option<Subject>) -> u32 {
        if !self.passes_chance(cause, id, row) {
            return 0;
        }
        let effect = effect_of(cause, id, row);
        match row.action {
            Action::Projectile { speed_cm_per_s, distance_cm } => {
                self.shoot(cause, row, effect, speed_cm_per_s, distance_cm);
            }
            Action::Charge { .. } | Action::Dash { .. } | Action::Blink { .. } => self.leap(cause, row, effect),
            Action::Wall { length_cm, width_cm } => self.raise_wall(cause, row, effect, length_cm, width_cm),
            Action::Summon { unit: kind } => self.summon(cause, row, effect, kind),
            Action::Custom { .. } if cause.target.is_none() && row.who == Who::Target => {
                self.perform(cause, row, None);
                self.tell(cause.source.caster, cause.place_cm, Effect { place_cm: Some(cause.place_cm), ..effect });
                self.run_then(cause, row.then, None, cause.place_cm);
            }
            _ => {
                if let Some(unit) = unit.filter(|&unit| self.can_reach(cause, unit) && !self.evades(cause, row, unit)) {
                    self.affect(cause, row, effect, unit);
                    return cause.dealt;
                }
            }
        }
        0
    }

    /// Invulnerability is judged as the hit lands.
    fn can_reach(&self, cause: &Cause, unit: Subject) -> bool {
        !self.controls(unit).has_any(Controls::INVULNERABLE) || self.side(unit) == cause.source.side
    }

    /// The unit that a projectile or flight ends at, unless it has died, left or become invulnerable.
    pub(super) fn reachable(&self, cause: &Cause, unit: Option<UnitId>) -> Option<Subject> {
        self.living(unit?).filter(|&unit| self.can_reach(cause, unit))
    }

    fn affect(&mut self, cause: &mut Cause, row: &EffectRow, effect: Effect, unit: Subject) {
        let mut effect = Effect { target: Some(unit.id), ..effect };
        if !matches!(row.action, Action::Damage { .. } | Action::Heal { .. } | Action::Possess | Action::Mount) {
            self.provoke(cause, unit, 1);
        }
        match &row.action {
            Action::Damage { amount } => {
                let points = self.points(amount, cause);
                cause.dealt = self.damage(cause, Some(effect.group), unit, points);
            }
            Action::Heal { amount } => {
                let points = self.points(amount, cause);
                let heal = Heal { source: cause.source, group: Some(effect.group), unit: unit.id, points };
                self.heal_by_row(heal, (effect.group, effect.row));
            }
            &Action::Buff { buff } => effect.duration_ms = self.apply_buff(cause, unit, buff, false),
            &Action::Dispel { buff } => self.dispel(cause, unit, buff),
            Action::Interrupt => self.interrupt(unit),
            Action::Custom { .. } => self.perform(cause, row, Some(unit)),
            Action::Possess | Action::Mount => {
                let steering = Steering { unit: unit.id, is_carried: matches!(row.action, Action::Mount) };
                effect.duration_ms = Some(row.duration_ms).filter(|&ms| ms > 0);
                let until = effect.duration_ms.map(|ms| self.clock.tick + self.clock.ticks_in(ms));
                let is_hostile = !steering.is_carried && self.side(unit) != cause.source.side;
                if !take_control(self.world, cause.source.caster, steering, until) {
                    return;
                }
                if is_hostile {
                    mind::note_possession(self.world, unit.entity, cause.source.caster);
                }
            }
            _ => return self.shove(cause, row, effect, unit),
        }
        if row.area.is_none() && !matches!(row.action, Action::Damage { .. } | Action::Heal { .. }) {
            self.tell(unit.id, unit.at_cm, effect);
        }
        self.run_then(cause, row.then, Some(unit.id), unit.at_cm);
    }

    /// Leaves a game's own `do` to its handler, which runs when all of this tick's effects have.
    fn perform(&mut self, cause: &Cause, row: &EffectRow, target: Option<Subject>) {
        let Action::Custom { ref verb, ref amount, buff, unit, distance_cm } = row.action else { return };
        let performed = Performed {
            caster: cause.source.caster,
            target: target.map(|target| target.id),
            place_cm: target.map_or(cause.place_cm, |target| target.at_cm),
            heading: cause.heading,
            skill: cause.source.skill,
            amount: amount.as_ref().map_or(0.0, |amount| self.amount(amount, cause)),
            buff,
            unit,
            distance_cm,
        };
        emit(self.world, verb, || performed);
    }

    pub(super) fn interrupt(&mut self, unit: Subject) {
        if self.world.get::<crate::Actor>(unit.entity).is_some_and(|actor| actor.cast().is_some()) {
            self.announce(unit, Change::Interrupt, None);
        }
    }

    fn raise_wall(&mut self, cause: &Cause, row: &EffectRow, effect: Effect, length_cm: u32, width_cm: u32) {
        // Its round ends are within its length.
        let half_cm =
            (cause.heading.direction().perp() * f64::from(length_cm.saturating_sub(width_cm)) / 2.0).as_ivec2();
        let (from_cm, to_cm) = (cause.place_cm - half_cm, cause.place_cm + half_cm);
        let obstacle = Obstacle { from_cm, to_cm, radius_cm: width_cm as i32 / 2 };
        if let Ok(wall) = movement::raise(self.world, obstacle, self.clock.tick, Some(row.duration_ms)) {
            let effect = Effect {
                target: Some(wall),
                place_cm: Some(cause.place_cm),
                heading: Some(cause.heading),
                area: Some(Area::Line { length_cm, width_cm }),
                duration_ms: Some(row.duration_ms),
                ..effect
            };
            self.tell(wall, cause.place_cm, effect);
            self.run_then(cause, row.then, None, cause.place_cm);
        }
    }

    /// An area is told of once, when its row is reached, so that a client can show what is coming.
    fn tell_area(&mut self, cause: &Cause, id: RowId, row: &EffectRow) {
        let is_circle = matches!(row.area, Some(Area::Circle { .. }));
        let place_cm = if is_circle { cause.place_cm } else { cause.origin_cm };
        let effect = Effect {
            place_cm: Some(place_cm),
            heading: (!is_circle).then_some(cause.heading),
            area: row.area,
            delay_ms: Some(row.delay_ms).filter(|&ms| ms > 0),
            duration_ms: Some(row.duration_ms).filter(|_| row.every_ms > 0),
            ..effect_of(cause, id, row)
        };
        // It gives away whoever is where it starts.
        let caster = Some(cause.source.caster).filter(|_| place_cm == cause.origin_cm);
        self.tell_about([caster, cause.target.filter(|_| is_circle)], place_cm, effect);
    }
}

fn effect_of(cause: &Cause, (group, index): RowId, row: &EffectRow) -> Effect {
    let (target, place_cm, heading, area, end_cm, delay_ms, duration_ms, shot) = Default::default();
    let (kind, caster) = ((&row.action).into(), cause.source.caster);
    Effect { kind, group, row: index, caster, target, place_cm, heading, area, end_cm, delay_ms, duration_ms, shot }
}
