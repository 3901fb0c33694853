//! The server's [`Referee`]. It validates a cast against what the caster saw, rewinding by their latency up to a limit.

use bevy_ecs::{prelude::*, system::SystemParam};
use glam::IVec2;
use tickwright_data::{AimKind, Controls, SkillId, Tables};

use super::{Fighter, choose_skill, reload::is_live};
use crate::{
    Aim, Body, Cast, Clock, Editions, Health, Input, Kind, Level, Loadout, Mana, Moment, QUARTERS_PER_TICK,
    REWIND_MS_MAX, Referee, Refusal, Roster, Side, StepEvent, Summoner, Team, UnitId, Walls,
    actor::{RANGE_SLACK_CM, StepEvents, leap_of},
    movement::{Barriers, Bodies, Trail},
};

/// How far the target position that a caster claims may be from the real one. A charge ends at the claimed position.
const CLAIMED_PLACE_SLACK_CM: f64 = 300.0;

type Combatant = (&'static Health, &'static Fighter, &'static Trail, Option<&'static Team>, Option<&'static Summoner>);

/// The parts of the world needed to validate casts.
#[derive(SystemParam)]
pub(crate) struct CastValidator<'w, 's> {
    clock: Res<'w, Clock>,
    editions: Res<'w, Editions>,
    roster: Res<'w, Roster>,
    step_events: ResMut<'w, StepEvents>,
    kinds: Query<'w, 's, (&'static Kind, Option<&'static Loadout>, Option<&'static Level>)>,
    combatants: Query<'w, 's, Combatant>,
    manas: Query<'w, 's, &'static mut Mana>,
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
    ) -> impl Referee + use<'a, 'w, 's> {
        StepValidator { validator: self, unit, entity, moment, input, bodies, barriers, walls }
    }
}

impl StepValidator<'_, '_, '_> {
    /// How far to rewind from the current tick: the player's view lag, plus how late the step runs.
    fn rewind_quarters(&self) -> u16 {
        let late_quarters = (self.moment.tick - self.moment.step) * QUARTERS_PER_TICK;
        let quarters_max = self.validator.clock.ticks_in(REWIND_MS_MAX) * QUARTERS_PER_TICK;
        (late_quarters + u64::from(self.input.view_lag_quarters)).min(quarters_max) as u16
    }

    fn side_of(&self, unit: UnitId, entity: Entity) -> Option<Side> {
        self.validator.combatants.get(entity).ok().map(|(.., team, summoner)| Side::of(unit, team, summoner))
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

    fn can_pay(&self, cost: u32) -> bool {
        self.validator.manas.get(self.entity).is_ok_and(|mana| mana.0 >= cost)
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
        let (health, fighter, trail, ..) = self.validator.combatants.get(entity).map_err(|_| Refusal::NoTarget)?;
        let is_ally = self.side_of(target, entity) == self.side_of(self.unit, self.entity);
        if health.0 == 0 || !is_ally && fighter.controls.has_any(Controls::STEALTH) {
            return Err(Refusal::NoTarget);
        }
        if row.aim == if is_ally { AimKind::Enemy } else { AimKind::Ally } {
            return Err(Refusal::WrongTeam);
        }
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
        // Mana is paid at once, so that another step in the same tick cannot spend it again.
        if let StepEvent::Released(cast) = event
            && let cost @ 1.. = self.tables(cast.edition).skills[cast.skill].cost
            && let Ok(mut mana) = self.validator.manas.get_mut(self.entity)
        {
            mana.0 = mana.0.saturating_sub(cost);
        }
        let rewind_quarters = self.rewind_quarters();
        self.validator.step_events.0.push((self.unit, event, rewind_quarters));
    }
}
