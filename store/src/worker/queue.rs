//! The steps that wait for one character, in order.

use std::collections::VecDeque;

use crate::Urgency;
use crate::job::{Save, Step, Synced};

#[derive(Default)]
pub struct StepQueue {
    pub steps: VecDeque<Step>,
}

impl StepQueue {
    pub fn is_ready(&self, synced: Synced) -> bool {
        self.steps.front().is_some_and(|step| step.is_ready(synced))
    }

    /// Whether it has more than routine saves, which then go early so as not to hold the rest up.
    pub fn is_urgent(&self) -> bool {
        self.steps.iter().any(
            |step| !matches!(step, Step::Save(save) if save.urgency == Urgency::Routine && save.refunds.is_empty()),
        )
    }

    /// Merges neighbouring saves of one tenure, and returns how many fewer there are.
    ///
    /// Three may remain: the newest that is synced, the oldest that is not, and the newest of all. If the second were
    /// merged into the third, a character that is saved more often than the journal syncs would never be written.
    ///
    /// A commit writes a newer document, so the saves before it go to `replace_by_commit`, with its number.
    pub fn merge(&mut self, synced: Synced, mut replace_by_commit: impl FnMut(u64, Save)) -> usize {
        let steps_before = self.steps.len();
        let mut index = 1;
        while index < self.steps.len() {
            let is_held_up = index >= 2 && !self.steps[index - 2].is_ready(synced);
            let delays_nothing = is_held_up || self.steps[index].is_ready(synced);
            if let [Step::Save(older), Step::Save(newer)] = &mut self.steps.make_contiguous()[index - 1..=index]
                && delays_nothing
                && (older.tenure, older.is_leftover) == (newer.tenure, newer.is_leftover)
            {
                if newer.tick >= older.tick {
                    std::mem::swap(older, newer);
                }
                let replaced = self.remove_save(index);
                if let Step::Save(kept) = &mut self.steps[index - 1] {
                    kept.replace(replaced);
                }
            } else if let (Step::Save(save), &Step::Commit { number, tenure }) =
                (&self.steps[index - 1], &self.steps[index])
                && save.tenure == tenure
            {
                replace_by_commit(number, self.remove_save(index - 1));
                index = (index - 1).max(1);
            } else {
                index += 1;
            }
        }
        steps_before - self.steps.len()
    }

    fn remove_save(&mut self, index: usize) -> Save {
        let Some(Step::Save(save)) = self.steps.remove(index) else { unreachable!("the caller has seen a save there") };
        save
    }
}
