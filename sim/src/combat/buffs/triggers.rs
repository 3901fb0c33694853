//! The groups that a buff runs when its bearer casts, hits or is hurt.

use smallvec::SmallVec;
use tickwright_data::{BuffRow, GroupId};

use super::Held;
use crate::{
    Editions, UnitId,
    combat::{Cause, Combat, Fighter, Subject, cause::ShotOrigin},
};

impl Combat<'_> {
    /// Runs one of the groups of every buff that a unit holds, with its applier as the caster.
    pub(in crate::combat) fn run_buff_groups(&mut self, unit: Subject, group_of: fn(&BuffRow) -> Option<GroupId>) {
        for (held, group) in self.buff_groups(unit, group_of) {
            self.set_off(self.cause_of_buff(&held, unit), group);
        }
    }

    /// Runs `on_hit` or `on_hurt`, with the bearer as the caster and the other party as the target.
    pub(in crate::combat) fn react(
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

    fn buff_groups(&self, unit: Subject, group_of: fn(&BuffRow) -> Option<GroupId>) -> SmallVec<[(Held, GroupId); 2]> {
        let editions = self.world.resource::<Editions>();
        let held = self.world.get::<Fighter>(unit.entity).into_iter().flat_map(|fighter| &fighter.held);
        held.filter_map(|held| Some((*held, group_of(held.row(editions))?))).collect()
    }

    pub(super) fn cause_of_buff(&self, held: &Held, bearer: Subject) -> Cause {
        let shot_origin = ShotOrigin::Bearer(bearer.id);
        Cause { is_reaction: held.is_reaction, shot_origin, ..self.cause_on(held.source, bearer) }
    }
}
