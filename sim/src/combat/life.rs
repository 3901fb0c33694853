//! Health and mana, dying and coming back.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{Controls, GroupId, UnitRow};

use super::{Cause, Combat, Died, Hit, Subject, agenda::Timer, cause::Source};
use crate::{
    Arrived, Body, Clock, Damaged, Editions, Health, InputQueue, Kind, Mana, MaxHealth, MaxMana, Summoner, Team, Tick,
    UnitId,
    actor::{self, Change},
    growth,
    mind::{self, Mind},
    release_control,
    scripting::emit,
    unit,
};

/// On a dead unit that is to come back.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Respawning {
    /// The tick at which it does.
    pub at: Tick,
}

/// Those whose health has run out in this tick, and what did it. They die together, after everyone has acted.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Dying(Vec<(UnitId, Source)>);

pub(super) fn settle_deaths(world: &mut World) {
    let mut dying = std::mem::take(&mut world.resource_mut::<Dying>().0);
    let tick = world.resource::<Clock>().tick;
    let mut combat = Combat::new(world, tick);
    // Those that a game's own systems have set off since the effects ran.
    combat.run_pending_heals();
    for (unit, source) in dying.drain(..) {
        combat.present(unit).inspect(|&unit| combat.die(unit, source));
    }
    world.resource_mut::<Dying>().0 = dying;
}

impl Combat<'_> {
    /// Gives the health that was lost.
    pub(super) fn damage(&mut self, cause: &Cause, group: Option<GroupId>, unit: Subject, points: u32) -> u32 {
        if self.controls(unit).has_any(Controls::INVULNERABLE) {
            return 0;
        }
        let mut left = points;
        for shield in self.fighter(unit).held.iter_mut().filter_map(|held| held.shield.as_mut()) {
            let taken = left.min(*shield);
            (*shield, left) = (*shield - taken, left - taken);
        }
        let absorbed = Some(points - left).filter(|&absorbed| absorbed > 0);
        let mut health = self.world.get_mut::<Health>(unit.entity).expect("it is living");
        let amount = left.min(health.0);
        health.0 -= amount;
        if health.0 == 0 {
            self.world.resource_mut::<Dying>().0.push((unit.id, cause.source));
        }

        let Source { caster, skill, .. } = cause.source;
        self.tell(
            unit.id,
            unit.at_cm,
            Hit { from: caster, to: unit.id, group, skill, is_heal: false, amount, absorbed },
        );
        if points > 0 {
            let (by, absorbed) = (cause.source.credit, absorbed.unwrap_or(0));
            emit(self.world, "", || Damaged { unit: unit.id, by, skill, amount, absorbed });
        }
        if self.side(unit) != cause.source.side {
            for party in [Some(unit), self.present(cause.source.credit)].into_iter().flatten() {
                self.fighter(party).fought_at = Some(self.clock.tick);
            }
            if mind::are_any(self.world)
                && let Some(attacker) = self.entity(caster)
            {
                mind::note_damage_dealt(self.world, attacker);
            }
        }
        self.provoke(cause, unit, points);
        if !cause.is_reaction && points > 0 {
            self.react(caster, unit.id, amount, |row| row.on_hit);
            self.react(unit.id, caster, amount, |row| row.on_hurt);
        }
        if absorbed.is_some() {
            self.show_buffs(unit);
            self.end_buffs(unit, |held| held.shield == Some(0));
        }
        amount
    }

    /// Has monsters and pets take note of what an enemy has done to a unit.
    pub(super) fn provoke(&mut self, cause: &Cause, unit: Subject, threat: u32) {
        if mind::are_any(self.world) && self.side(unit) != cause.source.side {
            mind::provoke(self.world, unit.id, cause.source.caster, threat);
        }
    }

    /// Whether a unit died before this tick. One whose health has only just run out still acts.
    pub(super) fn has_died(&self, unit: Subject) -> bool {
        !unit::is_alive(self.world, unit.entity)
            && self.world.resource::<Dying>().0.iter().all(|&(dying, _)| dying != unit.id)
    }

    /// Sets the timer for a unit that may be short of mana. A full one has none.
    pub(super) fn regain_mana_later(&mut self, unit: Subject) {
        let entity = self.world.entity(unit.entity);
        let is_short = entity.get::<Mana>().zip(entity.get::<MaxMana>()).is_some_and(|(mana, full)| mana.0 < full.0);
        let regains = is_short && self.row_of(unit, |row| row.mana_per_s) > 0;
        if regains && !std::mem::replace(&mut self.fighter(unit).is_regaining_mana, true) {
            self.set_timer(self.clock.tick + u64::from(self.clock.hz), unit.id, Timer::RegainMana);
        }
    }

    pub(super) fn regain_mana(&mut self, unit: Subject) {
        let (gain, mut entity) = (self.row_of(unit, |row| row.mana_per_s), self.world.entity_mut(unit.entity));
        if let Ok((mut mana, full)) = entity.get_components_mut::<(&mut Mana, &MaxMana)>() {
            mana.0 = mana.0.saturating_add(gain).min(full.0);
        }
        self.fighter(unit).is_regaining_mana = false;
        self.regain_mana_later(unit);
    }

    fn die(&mut self, unit: Subject, blow: Source) {
        release_control(self.world, unit.id);
        mind::forget(self.world, unit.entity);
        if let experience @ 1.. = self.row_of(unit, |row| row.experience) {
            growth::share_experience(self.world, (blow.credit, blow.side), unit.entity, experience);
        }
        // Death ends every hold by itself.
        self.fighter(unit).held.clear();
        self.show_buffs(unit);
        self.announce(unit, Change::Die, None);
        let died = Died { unit: unit.id, killer: blow.credit, skill: blow.skill };
        self.tell(unit.id, unit.at_cm, died);
        emit(self.world, "", || died);
        if self.world.get::<Summoner>(unit.entity).is_some() {
            self.set_timer(self.clock.tick + u64::from(self.clock.hz), unit.id, Timer::Remove);
        } else if let Some(respawn_ms) = self.row_of(unit, |row| row.respawn_ms) {
            self.respawn_at(unit, self.clock.tick + self.clock.ticks_in(respawn_ms));
        }
    }

    /// Makes a unit that has just been spawned between two ticks dead, without an event, and respawns it after a wait.
    pub fn lie_dead(&mut self, unit: UnitId, wait_ms: u64) {
        let Some(unit) = self.present(unit) else { return };
        self.strip_buffs(unit, |_| true);
        self.world.entity_mut(unit.entity).insert(Health(0));
        // Dated to the last tick and without grace, it is overdue at the unit's first step.
        let last_tick = self.world.resource::<Clock>().tick;
        actor::announce(self.world, (unit.id, unit.entity), Change::Die, last_tick, 0);
        self.respawn_at(unit, self.clock.tick + self.clock.ticks_in(wait_ms));
    }

    fn respawn_at(&mut self, unit: Subject, at: Tick) {
        self.world.entity_mut(unit.entity).insert(Respawning { at });
        self.set_timer(at, unit.id, Timer::Respawn);
    }

    /// Announces where the unit is to come back. It does so at the step that takes it there.
    pub(super) fn respawn(&mut self, unit: Subject) {
        let entity = self.world.entity(unit.entity);
        let (team, Some(&body)) = (entity.get::<Team>().cloned(), entity.get::<Body>()) else { return };
        let home_cm = entity.get::<Mind>().filter(|_| !entity.contains::<InputQueue>()).map(|mind| mind.home_cm);
        match unit::start_place(self.world, home_cm, team.as_ref().map(|team| &*team.0), body) {
            Some(at_cm) => self.announce(unit, Change::Revive(at_cm), None),
            None => self.respawn_at(unit, self.clock.tick + u64::from(self.clock.hz)),
        }
    }

    pub(super) fn revive(&mut self, unit: Subject) {
        self.world.entity_mut(unit.entity).remove::<Respawning>();
        self.make_whole(unit);
        self.tell(unit.id, unit.at_cm, Arrived(unit.id));
    }

    /// Gives a unit that holds no buffs the health, mana and buffs that it was born with.
    pub(super) fn make_whole(&mut self, unit: Subject) {
        let mut entity = self.world.entity_mut(unit.entity);
        if let Ok((mut health, full_health, mut mana, full_mana)) =
            entity.get_components_mut::<(&mut Health, &MaxHealth, &mut Mana, &MaxMana)>()
        {
            health.set_if_neq(Health(full_health.0));
            mana.set_if_neq(Mana(full_mana.0));
        }
        self.give_birth_buffs(unit.id);
    }

    fn row_of<T>(&self, unit: Subject, read: impl FnOnce(&UnitRow) -> T) -> T {
        let kind = self.world.get::<Kind>(unit.entity).expect("a fighter has a kind");
        read(&self.world.resource::<Editions>().tables().units[kind.0])
    }
}
