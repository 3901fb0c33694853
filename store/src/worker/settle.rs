//! Turns what the database did into answers.

use tokio::time::Instant;
use tracing::{error, warn};

use super::Worker;
use super::frontend::Caller;
use crate::job::{CallerId, CommitGroup, Job, Save, Step, Transaction};
use crate::sql::{Claimed, Lease, Report};
use crate::{Answer, ClaimError, FETCHED_DELIVERIES_MAX, RecordError, Urgency};

impl Worker {
    pub(super) fn settle(&mut self, batch: Vec<Job>, mut report: Report) {
        for (name, deliveries) in
            std::mem::take(&mut report.fetched).into_iter().chain(std::mem::take(&mut report.delivered))
        {
            for part in deliveries.chunks(FETCHED_DELIVERIES_MAX as usize) {
                self.frontend.answer(Answer::Delivered { name: name.clone(), deliveries: part.to_vec() });
            }
        }
        for job in batch {
            self.frontend.backlog.finish(&job);
            self.has_stale_leftovers |= job.is_leftover();
            match job {
                Job::Character { name, step } => self.settle_step(name, step, &mut report),
                Job::Name(question) => {
                    if let Some(Caller::Question(reply)) = self.frontend.take_caller(question.caller) {
                        // The asker may have gone.
                        let _ = reply.send(report.owners.get(&question.caller).copied());
                    }
                }
                Job::Transact(Transaction { id, is_leftover: false, .. }) => {
                    self.frontend.answer(Answer::Transacted { id, outcome: report.outcomes[&id].clone() });
                }
                Job::Commit(group) => self.settle_commits(group, &mut report),
                Job::Transact(_) | Job::Fetch(_) | Job::Forget(_) => {}
            }
        }
        for (id, outcome) in std::mem::take(&mut self.unanswered) {
            if self.frontend.backlog.awaits_refund(id) {
                self.unanswered.push((id, outcome));
            } else {
                self.frontend.answer(Answer::Transacted { id, outcome });
            }
        }
        for (name, tenure) in report.lost {
            if self.let_go(&name, tenure) {
                self.frontend.answer(Answer::Lost { name, tenure });
            }
        }
        self.frontend.publish();
    }

    fn settle_commits(&mut self, group: CommitGroup, report: &mut Report) {
        if !group.is_leftover {
            // A group that was applied long ago may have had its first outcomes forgotten.
            let forgotten = || Err(RecordError::Invalid("its outcome is no longer known".into()));
            let ids = group.commits.iter().map(|commit| commit.id);
            self.unanswered.extend(ids.map(|id| (id, report.outcomes.get(&id).cloned().unwrap_or_else(forgotten))));
        }
        if group.rejection.is_some() {
            return self.frontend.backlog.refund_separately(group.givers, &group.commits);
        }
        for (name, save) in group.givers {
            self.settle_step(name, Step::Save(save), report);
        }
    }

    fn settle_step(&mut self, name: String, step: Step, report: &mut Report) {
        let has_matched = report.matched.contains(&name);
        match step {
            Step::Claim(caller, _) if report.expired.contains(&name) => {
                self.frontend.refuse(caller, ClaimError::Unavailable)
            }
            Step::Claim(caller, _) => {
                let claimed = report.claimed.remove(&name);
                self.settle_claim(name, caller, claimed);
            }
            Step::Commit { .. } => unreachable!("it is never a job"),
            Step::Release { tenure } => drop(self.let_go(&name, tenure)),
            Step::Reclaim { tenure, .. } if has_matched => {
                self.held.insert(name.clone(), Lease { tenure, identity: None });
                self.frontend.answer(Answer::Reclaimed { name, tenure });
            }
            Step::Save(Save { tenure, tick, urgency, is_leftover, .. }) if has_matched => {
                self.frontend.characters_saved += 1;
                if urgency == Urgency::Leaving {
                    self.let_go(&name, tenure);
                }
                if urgency != Urgency::Routine && !is_leftover {
                    self.frontend.answer(Answer::Saved { name, tenure, tick });
                }
            }
            Step::Save(Save { is_leftover: true, .. }) => {
                warn!("character {name:?} has logged in since the last shutdown, so the save kept then is dropped");
            }
            Step::Reclaim { tenure, .. } | Step::Save(Save { tenure, .. }) => {
                self.let_go(&name, tenure);
                // The lease may still be in this server's name, from its last run.
                self.needs_audit = true;
                self.frontend.answer(Answer::Lost { name, tenure });
            }
        }
    }

    fn settle_claim(&mut self, name: String, caller: CallerId, claimed: Option<Claimed>) {
        match (self.frontend.take_caller(caller), claimed) {
            (Some(_), Some(Claimed { tenure, document, identity })) => {
                self.held.insert(name.clone(), Lease { tenure, identity: Some(identity.clone()) });
                self.frontend.answer(Answer::Claimed { name, tenure, document, identity });
            }
            (Some(_), None) => self.frontend.answer(Answer::Refused { name, why: ClaimError::HeldElsewhere }),
            // It came too late, and nobody will use the lease.
            (None, Some(_)) => self.needs_audit = true,
            (None, None) => {}
        }
    }

    /// Says whether that tenure was held.
    fn let_go(&mut self, name: &str, tenure: u64) -> bool {
        self.held.get(name).is_some_and(|lease| lease.tenure == tenure) && self.held.remove(name).is_some()
    }

    /// Deals with a job that the database rejected on its own, and returns what to write in its place.
    pub(super) fn reject(&mut self, job: Job, why: String) -> Vec<Job> {
        match job {
            Job::Character { name, step: Step::Claim(caller, _) } => {
                error!("cannot claim character {name:?}: {why}");
                self.frontend.refuse(caller, ClaimError::Unreadable);
            }
            Job::Name(question) => {
                error!("cannot look up the name {:?}: {why}", question.name);
                self.frontend.refuse(question.caller, ClaimError::Unavailable);
            }
            Job::Character { name, step } => {
                let retry_at = Instant::now() + self.timing.retry_rejected;
                if self.frontend.backlog.set_aside(name.clone(), step, why.clone(), retry_at) {
                    error!("the database rejects character {name:?}, which is kept and will be tried again: {why}");
                }
            }
            Job::Transact(transaction) => {
                error!("the database rejects transaction {:032x}: {why}", transaction.id);
                let operations = Err(RecordError::Invalid(format!("the database rejected it: {why}")));
                return vec![Job::Transact(Transaction { operations, ..transaction })];
            }
            Job::Commit(group) => {
                error!("the database rejects a commit, whose goods go back to their givers: {why}");
                let rejection = Some(RecordError::Invalid(format!("the database rejected it: {why}")));
                return vec![Job::Commit(CommitGroup { rejection, ..group })];
            }
            Job::Fetch(mut after) if after.len() > 1 => {
                return vec![Job::Fetch(after.split_off(after.len() / 2)), Job::Fetch(after)];
            }
            Job::Fetch(after) => {
                error!("the deliveries after {after:?} cannot be read, and stay in the database: {why}")
            }
            Job::Forget(forget) => warn!("the outcome of transaction {:032x} stays in the database: {why}", forget.id),
        }
        Vec::new()
    }
}
