//! The server's [`Referee`]. It validates a cast against what the caster saw, rewinding by their latency up to a limit.

use bevy_ecs::{prelude::*, system::SystemParam};
use glam::IVec2;
use tickwright_data::{Action, AimKind, Controls, Relation, SkillId, SkillNumber, SkillRow, Stat, Tables};

use super::{Fighter, choose_skill, reload::is_live};
use crate::{
    Aim, Allegiance, Body, Bonuses, Cast, Clock, Editions, Health, Input, Kind, Level, Loadout, Mana, MaxHealth,
    MaxMana, Moment, OfPlayer, Pools, QUARTERS_PER_TICK, REWIND_MS_MAX, Referee, Refusal, Roster, Side, Stage, Stats,
    StepEvent, Summoner, Team, TeamRules, UnitId, Walls,
    actor::{RANGE_SLACK_CM, StepEvents, leap_of},
    movement::{Barriers, Bodies, Trail},
};

/// How far the target position that a caster claims may be from the real one. A charge ends at the claimed position.
const CLAIMED_PLACE_SLACK_CM: f64 = 300.0;

type Combatant = (&'static Health, &'static Fighter, &'static Trail);
type Sided = (Option<&'static Team>, Option<&'static Summoner>, Has<OfPlayer>);

/// The parts of the world needed to validate casts.
#[derive(SystemParam)]
pub(crate) struct CastValidator<'w, 's> {
    clock: Res<'w, Clock>,
    editions: Res<'w, Editions>,
    stage: Res<'w, Stage>,
    roster: Res<'w, Roster>,
    kinds: Query<'w, 's, (&'static Kind, Option<&'static Loadout>, Option<&'static Level>)>,
    combatants: Query<'w, 's, Combatant>,
    sides: Query<'w, 's, Sided>,
    maxima: Query<'w, 's, (&'static MaxHealth, &'static MaxMana, Option<&'static Bonuses>)>,
    resources: Query<'w, 's, (&'static mut Mana, Option<&'static mut Pools>)>,
}

/// A [`CastValidator`] bound to one step of one unit.
struct StepValidator<'a, 'w, 's> {
    validator: &'a mut CastValidator<'w, 's>,
    unit: UnitId,
    entity: Entity,
    moment: Moment,
    input: &'a Input,
    bodies: &'a Bodies,
    barriers: &'a Barriers,
    walls: &'a Walls,
    step_events: &'a mut StepEvents,
}

impl<'w, 's> CastValidator<'w, 's> {
    /// The referee of one step.
    #[inline]
    pub fn referee<'a>(
        &'a mut self,
        (unit, entity): (UnitId, Entity),
        moment: Moment,
        input: &'a Input,
        (bodies, barriers, walls): (&'a Bodies, &'a Barriers, &'a Walls),
        step_events: &'a mut StepEvents,
    ) -> impl Referee + use<'a, 'w, 's> {
        StepValidator { validator: self, unit, entity, moment, input, bodies, barriers, walls, step_events }
    }
}

impl StepValidator<'_, '_, '_> {
    /// How far to rewind from the current tick: the player's view lag, plus how late the step runs.
    fn rewind_quarters(&self) -> u16 {
        let late_quarters = (self.moment.tick - self.moment.step) * QUARTERS_PER_TICK;
        let quarters_max = self.validator.clock.ticks_in(REWIND_MS_MAX) * QUARTERS_PER_TICK;
        (late_quarters + u64::from(self.input.view_lag_quarters)).min(quarters_max) as u16
    }

    fn allegiance_of(&self, unit: UnitId, entity: Entity) -> Result<Allegiance, Refusal> {
        let (team, summoner, is_of_player) = self.validator.sides.get(entity).map_err(|_| Refusal::NoTarget)?;
        Ok(Allegiance { side: Side::of(unit, team, summoner), is_of_player })
    }

    /// Whether a unit is of the kind that a skill aims at, wherever it is.
    fn check_target(&self, cast: &Cast, row: &SkillRow, target: UnitId, entity: Entity) -> Result<(), Refusal> {
        let CastValidator { editions, stage, combatants, .. } = &*self.validator;
        let (health, fighter, _) = combatants.get(entity).map_err(|_| Refusal::NoTarget)?;
        let (own, other) = (self.allegiance_of(self.unit, self.entity)?, self.allegiance_of(target, entity)?);
        let is_hidden = own.side != other.side && fighter.controls.has_any(Controls::STEALTH);
        let is_untargetable = target != self.unit && fighter.controls.has_any(Controls::UNTARGETABLE);
        if (health.0 == 0) != row.aim.is_at_dead()
            || fighter.is_consumed
            || is_hidden
            || is_untargetable && !self.uses(cast, row, entity)
        {
            return Err(Refusal::NoTarget);
        }
        match (row.aim, TeamRules::new(editions, stage).relation(own, other)) {
            (AimKind::Enemy, Relation::Ally | Relation::Neutral)
            | (AimKind::Ally | AimKind::Dead, Relation::Enemy | Relation::Neutral) => Err(Refusal::WrongTeam),
            _ => Ok(()),
        }
    }

    /// Whether a skill has a row with `use`, and the target has an `on_use` for it.
    fn uses(&self, cast: &Cast, row: &SkillRow, target: Entity) -> bool {
        let units = &self.validator.editions.tables().units;
        let mut rows = row.group.iter().flat_map(|&group| &self.tables(cast.edition).groups[group].rows);
        rows.any(|row| row.action == Action::Use)
            && self.validator.kinds.get(target).is_ok_and(|(kind, ..)| units[kind.0].on_use.is_some())
    }

    fn read(&self, entity: Entity, stat: Stat) -> Option<f64> {
        let CastValidator { editions, kinds, combatants, maxima, resources, .. } = &*self.validator;
        let (&Mana(mana), pools) = resources.get(entity).ok()?;
        if stat == Stat::Mana {
            return Some(mana.into());
        }
        let (&kind, _, level) = kinds.get(entity).ok()?;
        let (&Health(health), fighter, _) = combatants.get(entity).ok()?;
        let (&MaxHealth(max_health), &MaxMana(max_mana), bonuses) = maxima.get(entity).ok()?;
        let level = Level::of(level.copied());
        fighter.stat(Stats { kind, health, max_health, mana, max_mana, level, bonuses, pools }, editions, stat)
    }

    fn check_sight(&self, from_cm: IVec2, to_cm: IVec2) -> Result<(), Refusal> {
        let is_clear = self.walls.is_in_sight(from_cm, to_cm, &self.barriers.solid_at(self.moment));
        is_clear.then_some(()).ok_or(Refusal::NoLineOfSight)
    }
}

impl Referee for StepValidator<'_, '_, '_> {
    fn tables(&self, edition: u32) -> &Tables {
        self.validator.editions.get(edition)
    }

    fn choose(&self, pressed: SkillId) -> Result<(SkillId, u32), Refusal> {
        let editions = &self.validator.editions;
        let (Ok((kind, loadout, level)), Ok((_, fighter, ..))) =
            (self.validator.kinds.get(self.entity), self.validator.combatants.get(self.entity))
        else {
            return Err(Refusal::NotKnown);
        };
        let held = fighter.held.iter().map(|held| held.row(editions));
        let known = Loadout::skills_of(loadout, &editions.tables().units[kind.0]);
        let skill = choose_skill((known, Level::of(level.copied())), editions.tables(), held, pressed)?;
        is_live(&editions.tables().skills, skill).then_some((skill, editions.number())).ok_or(Refusal::NotKnown)
    }

    fn stat(&self, other: Option<UnitId>, stat: Stat) -> Option<f64> {
        let entity = other.map_or(Some(self.entity), |unit| self.validator.roster.entity(unit));
        Some(entity.and_then(|entity| self.read(entity, stat)).unwrap_or(0.0))
    }

    fn check_aim(&self, cast: &Cast, from_cm: IVec2) -> Result<(), Refusal> {
        let row = &self.tables(cast.edition).skills[cast.skill];
        let is_leap = leap_of(self.tables(cast.edition), row).is_some();
        let (target, claimed_cm) = match cast.aim {
            Aim::Unit(target, claimed_cm) => (target, claimed_cm),
            // A leap towards a point simply stops at a wall.
            Aim::Point(at_cm) if !is_leap => return self.check_sight(from_cm, at_cm),
            _ => return Ok(()),
        };
        let entity = self.validator.roster.entity(target).ok_or(Refusal::NoTarget)?;
        self.check_target(cast, row, target, entity)?;
        let (.., trail) = self.validator.combatants.get(entity).map_err(|_| Refusal::NoTarget)?;
        if target == self.unit {
            return Ok(());
        }

        let ((now_cm, body), (_, own_body)) = (self.bodies.of(entity), self.bodies.of(self.entity));
        let reach_cm = f64::from(row.range_cm) + f64::from(body.radius_cm + own_body.radius_cm) + RANGE_SLACK_CM;
        let check = |at_cm: IVec2| {
            let is_within = |other_cm: IVec2, limit_cm| at_cm.as_dvec2().distance(other_cm.as_dvec2()) <= limit_cm;
            if !is_within(from_cm, reach_cm) || is_leap && !is_within(claimed_cm, CLAIMED_PLACE_SLACK_CM) {
                return Err(Refusal::OutOfRange);
            }
            self.check_sight(from_cm, at_cm)
        };
        check(now_cm).or_else(|_| check(trail.seen_cm(now_cm, from_cm, self.moment.tick, self.rewind_quarters())))
    }

    fn body_of(&self, unit: UnitId) -> Option<Body> {
        let entity = self.validator.roster.entity(unit).filter(|&entity| self.validator.combatants.contains(entity))?;
        Some(self.bodies.of(entity).1)
    }

    fn note(&mut self, event: StepEvent) {
        // The cost is paid at once, so that another step in the same tick cannot spend the same points again.
        if let StepEvent::Released(cast) = event
            && let row @ &SkillRow { resource, .. } = &self.tables(cast.edition).skills[cast.skill]
            && let cost @ 1.. = self.number(row, SkillNumber::Cost)
            && let Ok((mut mana, pools)) = self.validator.resources.get_mut(self.entity)
        {
            match resource.zip(pools) {
                Some((resource, mut pools)) => _ = pools.add(resource, -i64::from(cost)),
                None => mana.0 = mana.0.saturating_sub(cost),
            }
        }
        let rewind_quarters = self.rewind_quarters();
        self.step_events.0.push((self.unit, event, rewind_quarters));
    }
}
