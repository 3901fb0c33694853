//! Turns what the database did into answers.

use tokio::time::Instant;
use tracing::{error, warn};

use super::Worker;
use super::desk::Caller;
use crate::job::{CallerId, Job, Save, Step, Transaction};
use crate::sql::Report;
use crate::{Answer, RecordError, Refusal, Urgency};

impl Worker {
    pub(super) fn settle(&mut self, batch: Vec<Job>, mut report: Report) {
        for job in batch {
            self.desk.backlog.finish(&job);
            self.has_stale_leftovers |= job.is_leftover();
            match job {
                Job::Character { name, step } => self.settle_step(name, step, &mut report),
                Job::Name(question) => {
                    if let Some(Caller::Question(reply)) = self.desk.call(question.caller) {
                        // The asker may have gone.
                        let _ = reply.send(report.owners.get(&question.caller).copied());
                    }
                }
                Job::Transact(Transaction { id, is_leftover: false, .. }) => {
                    self.desk.answer(Answer::Transacted { id, outcome: report.outcomes[&id].clone() });
                }
                Job::Transact(_) | Job::Forget(_) => {}
            }
        }
        for (name, tenure) in report.lost {
            if self.let_go(&name, tenure) {
                self.desk.answer(Answer::Lost { name, tenure });
            }
        }
        self.desk.publish();
    }

    fn settle_step(&mut self, name: String, step: Step, report: &mut Report) {
        let has_matched = report.matched.contains(&name);
        match step {
            Step::Claim(caller) if report.expired.contains(&name) => self.desk.refuse(caller, Refusal::Unavailable),
            Step::Claim(caller) => {
                let claimed = report.claimed.remove(&name);
                self.settle_claim(name, caller, claimed);
            }
            Step::Release { tenure } => drop(self.let_go(&name, tenure)),
            Step::Reclaim { tenure, .. } if has_matched => {
                self.held.insert(name.clone(), tenure);
                self.desk.answer(Answer::Reclaimed { name, tenure });
            }
            Step::Save(Save { tenure, tick, urgency, is_leftover, .. }) if has_matched => {
                self.desk.characters_saved += 1;
                if urgency == Urgency::Leaving {
                    self.let_go(&name, tenure);
                }
                if urgency != Urgency::Routine && !is_leftover {
                    self.desk.answer(Answer::Saved { name, tenure, tick });
                }
            }
            Step::Save(Save { is_leftover: true, .. }) => {
                warn!("character {name:?} has logged in since the last shutdown, so the save kept then is dropped");
            }
            Step::Reclaim { tenure, .. } | Step::Save(Save { tenure, .. }) => {
                self.let_go(&name, tenure);
                // The lease may still be in this server's name, from its last run.
                self.needs_audit = true;
                self.desk.answer(Answer::Lost { name, tenure });
            }
        }
    }

    fn settle_claim(&mut self, name: String, caller: CallerId, claimed: Option<(u64, Option<String>)>) {
        match (self.desk.call(caller), claimed) {
            (Some(_), Some((tenure, document))) => {
                self.held.insert(name.clone(), tenure);
                self.desk.answer(Answer::Claimed { name, tenure, document });
            }
            (Some(_), None) => self.desk.answer(Answer::Refused { name, why: Refusal::HeldElsewhere }),
            // It came too late, and nobody will use the lease.
            (None, Some(_)) => self.needs_audit = true,
            (None, None) => {}
        }
    }

    /// Says whether that tenure was held.
    fn let_go(&mut self, name: &str, tenure: u64) -> bool {
        self.held.get(name) == Some(&tenure) && self.held.remove(name).is_some()
    }

    /// Deals with a job that the database rejected on its own, and returns what to write in its place.
    pub(super) fn reject(&mut self, job: Job, why: String) -> Option<Job> {
        match job {
            Job::Character { name, step: Step::Claim(caller) } => {
                error!("cannot claim character {name:?}: {why}");
                self.desk.refuse(caller, Refusal::Unreadable);
            }
            Job::Name(question) => {
                error!("cannot look up the name {:?}: {why}", question.name);
                self.desk.refuse(question.caller, Refusal::Unavailable);
            }
            Job::Character { name, step } => {
                let retry_at = Instant::now() + self.timing.retry_rejected;
                if self.desk.backlog.set_aside(name.clone(), step, why.clone(), retry_at) {
                    error!("the database rejects character {name:?}, which is kept and will be tried again: {why}");
                }
            }
            Job::Transact(transaction) => {
                error!("the database rejects transaction {:032x}: {why}", transaction.id);
                let operations = Err(RecordError::Invalid(format!("the database rejected it: {why}")));
                return Some(Job::Transact(Transaction { operations, ..transaction }));
            }
            Job::Forget(forget) => warn!("the outcome of transaction {:032x} stays in the database: {why}", forget.id),
        }
        None
    }
}
