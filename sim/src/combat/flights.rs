//! Effects that move a unit, and what follows when it lands.

use tickwright_data::{Action, AimKind, Controls, DISTANCE_CM_MAX, EffectRow, GroupId};

use super::{Cause, Combat, Effect, Subject};
use crate::{
    Actor, Aim, Body, Heading,
    actor::{Change, Course, Launch, OWN_LEAP},
};

/// A newer flight ends an older one, so few are ever waited for.
const SEQUELS_MAX: usize = 8;

impl Combat<'_> {
    /// A charge, dash or blink. If the caster's own step has not already begun it, it is announced.
    pub(super) fn leap(&mut self, cause: &mut Cause, row: &EffectRow, effect: Effect) {
        let Some(caster) = self.present(cause.source.caster) else { return };
        let is_charge = matches!(row.action, Action::Charge { .. });
        let target = cause.target.filter(|&target| is_charge && target != caster.id);
        let mut effect = Effect { target, place_cm: Some(cause.origin_cm), heading: Some(cause.heading), ..effect };
        let ticket = if cause.leapt_row == Some(effect.row) {
            let flight_end = self.world.get::<Actor>(caster.entity).and_then(Actor::flight_end);
            let (end_cm, lands_at) = flight_end.unwrap_or((caster.at_cm, self.clock.tick));
            effect.end_cm = Some(end_cm);
            effect.duration_ms = Some(self.clock.ms_in((lands_at + 1).saturating_sub(self.clock.tick)) as u32);
            cause.origin_cm = caster.at_cm;
            OWN_LEAP
        } else {
            let target = target.and_then(|target| self.present(target));
            let aim = match target {
                Some(target) => Aim::Unit(target.id, target.at_cm),
                None if is_charge || cause.aim == Some(AimKind::Point) => Aim::Point(cause.place_cm),
                None => Aim::Direction(cause.heading),
            };
            let touching_cm = self.radius_cm(caster) + target.map_or(0, |target| self.radius_cm(target));
            let range_cm = if is_charge { DISTANCE_CM_MAX } else { cause.range_cm };
            let Some(launch) = Launch::leap(&row.action, aim, cause.heading, range_cm, touching_cm) else { return };
            self.launch(caster, launch)
        };
        self.tell(caster.id, caster.at_cm, effect);
        self.await_landing(caster, ticket, Cause { target, ..*cause }, row.then);
    }

    /// A knockback or a pull.
    pub(super) fn shove(&mut self, cause: &Cause, row: &EffectRow, effect: Effect, unit: Subject) {
        if self.controls(unit).has_any(Controls::UNSTOPPABLE) {
            return;
        }
        let caster = self.present(cause.source.caster);
        let caster_cm = caster.map_or(cause.origin_cm, |caster| caster.at_cm);
        let (course, speed_cm_per_s, heading) = match row.action {
            Action::Knockback { speed_cm_per_s, distance_cm } => {
                let is_on_place =
                    unit.at_cm.as_dvec2().distance(cause.place_cm.as_dvec2()) <= self.radius_cm(unit).into();
                let heading = Heading::between(if is_on_place { caster_cm } else { cause.place_cm }, unit.at_cm);
                (Course::Along { heading: heading.unwrap_or(cause.heading), distance_cm }, speed_cm_per_s, heading)
            }
            Action::Pull { speed_cm_per_s, distance_cm } => {
                let short_cm = self.radius_cm(unit) + caster.map_or(0, |caster| self.radius_cm(caster)) + 1;
                let distance_cm = distance_cm.unwrap_or(DISTANCE_CM_MAX);
                let heading = Heading::between(unit.at_cm, caster_cm);
                (Course::Towards { place_cm: caster_cm, short_cm, distance_cm }, speed_cm_per_s, heading)
            }
            _ => return,
        };
        let ticket =
            self.launch(unit, Launch { course, speed_cm_per_s: Some(speed_cm_per_s), is_forced: true, ticket: 0 });
        if row.area.is_none() {
            self.tell(unit.id, unit.at_cm, Effect { heading, ..effect });
        }
        self.await_landing(unit, ticket, Cause { target: Some(unit.id), ..*cause }, row.then);
    }

    pub(super) fn land(&mut self, unit: Subject, ticket: u32, is_void: bool) {
        let sequels = &mut self.fighter(unit).into_inner().sequels;
        let Some(found) = sequels.iter().position(|sequel| sequel.0 == ticket) else { return };
        let (_, cause, then) = sequels.remove(found);
        let target = self.reachable(&cause, cause.target);
        if !is_void {
            self.set_off(self.sequel(cause, target.map(|target| target.id), unit.at_cm), then);
        }
    }

    /// Announces a flight under a new ticket, and gives that.
    fn launch(&mut self, unit: Subject, launch: Launch) -> u32 {
        let ticket = self.fighter(unit).new_key();
        self.announce(unit, Change::Launch(Launch { ticket, ..launch }), None);
        ticket
    }

    fn await_landing(&mut self, unit: Subject, ticket: u32, cause: Cause, then: Option<GroupId>) {
        let sequels = &mut self.fighter(unit).into_inner().sequels;
        sequels.retain(|sequel| sequel.0 != ticket);
        sequels.extend(then.map(|then| (ticket, cause, then)));
        sequels.drain(..sequels.len().saturating_sub(SEQUELS_MAX));
    }

    fn radius_cm(&self, unit: Subject) -> u32 {
        self.world.get::<Body>(unit.entity).map_or(0, |body| body.radius_cm.into())
    }
}
