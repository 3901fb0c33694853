//! A player whose input is late walks on provisionally, as everyone's prediction expects them to.
//!
//! If the input turns out to ask for the same step, that step keeps its result. So a lost packet changes nothing
//! about who blocked whom. If it asks for another, the unit goes back and takes that one.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Motion, Solids, Walk};

/// Walking on for longer than this would often be wrong.
const STEPS_MAX: usize = 2;

/// The provisional steps that a unit's [`Position`](crate::Position) includes.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drift(Option<Box<Provisional>>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Provisional {
    /// The result of the last real step.
    confirmed: Motion,
    walk: Walk,
    /// The result of each provisional step, oldest first.
    results: SmallVec<[Motion; STEPS_MAX]>,
}

/// A provisional step, which the real one can take over.
#[derive(Clone, Copy)]
pub struct TakenStep {
    from: Motion,
    walk: Walk,
    to: Motion,
}

impl TakenStep {
    /// Its result, if it is the same step.
    pub(super) fn result_for(self, from: Motion, walk: Walk) -> Option<Motion> {
        (self.from == from && self.walk == walk).then_some(self.to)
    }
}

impl Drift {
    /// Where the unit's last real step has put it, if it has walked on from there.
    #[inline]
    pub fn confirmed_cm(&self) -> Option<IVec2> {
        self.0.as_ref().map(|it| it.confirmed.position.cm())
    }

    #[inline]
    pub(super) fn next_step(&self) -> Option<TakenStep> {
        let Provisional { confirmed, walk, results } = self.0.as_deref()?;
        Some(TakenStep { from: *confirmed, walk: *walk, to: *results.first()? })
    }

    /// Notes the result of a real step. The provisional steps after it stay only if it went as expected.
    pub(super) fn confirm(&mut self, motion: Motion, walk: Walk) {
        self.0.take_if(|it| {
            it.confirmed = motion;
            it.results.remove(0) != motion || it.walk != walk || it.results.is_empty()
        });
    }

    /// Takes the provisional steps that are missing, and returns the last result. `step` is given how many came before,
    /// and returns nothing for a step that is too uncertain.
    pub(super) fn walk_on(
        &mut self,
        (confirmed, walk): (Motion, Walk),
        late_steps: u64,
        step: impl Fn(Motion, Walk, u64) -> Option<Motion>,
    ) -> Motion {
        let results = self.0.as_ref().map_or(&[][..], |it| &it.results);
        let mut motion = results.last().copied().unwrap_or(confirmed);
        for count in results.len() as u64..late_steps.min(STEPS_MAX as u64) {
            let Some(next) = step(motion, walk, count) else { break };
            let new = || Box::new(Provisional { confirmed, walk, results: SmallVec::new() });
            self.0.get_or_insert_with(new).results.push(next);
            motion = next;
        }
        motion
    }
}

/// Whether a step cannot reach a barrier. If it can, its result depends on what the late input had heard of.
#[inline]
pub(super) fn is_clear_of(barriers: &(impl Solids + ?Sized), motion: &Motion, tick_hz: u32) -> bool {
    barriers.has_room(motion.position.cm(), motion.reach(tick_hz))
}
