//! Everything that waits for the database, and which of it may go now.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use tokio::time::Instant;

use super::BATCH_BYTES_MAX;
use super::line::Line;
use crate::Urgency;
use crate::job::{CallerId, Forget, Job, Question, Save, Step, Synced, Transaction};
use crate::state::{LeftoverSave, LeftoverTransaction, Leftovers};

#[derive(Default)]
pub struct Backlog {
    pub synced: Synced,
    lines: HashMap<String, Line>,
    /// The lines that go as soon as they are ready. The others wait for a flush.
    due: HashSet<String>,
    /// The lines whose first step the database rejected.
    rejected: BTreeMap<String, Rejection>,
    questions: BTreeMap<CallerId, Question>,
    transactions: VecDeque<Transaction>,
    forgets: Vec<Forget>,
    /// Saves and transactions, counting those that have been taken and are not done.
    writes: usize,
}

struct Rejection {
    why: String,
    retry_at: Instant,
}

impl Backlog {
    pub fn writes(&self) -> usize {
        self.writes
    }

    /// Whether something would go at once if the journal synced further.
    pub fn awaits_journal(&self) -> bool {
        !self.due.is_empty() || !self.transactions.is_empty()
    }

    pub fn awaits_flush(&self) -> bool {
        !self.lines.is_empty() || !self.forgets.is_empty()
    }

    pub fn push(&mut self, job: Job) {
        self.writes += usize::from(job.is_write());
        match job {
            Job::Character { name, step } => self.edit(&name, |line| line.steps.push_back(step)),
            Job::Name(question) => drop(self.questions.insert(question.caller, question)),
            Job::Transact(transaction) => self.transactions.push_back(transaction),
            Job::Forget(forget) => self.forgets.push(forget),
        }
    }

    /// Puts back a job that was taken, ahead of those that came since.
    pub fn give_back(&mut self, job: Job) {
        match job {
            Job::Character { name, step } => {
                self.edit(&name, |line| line.steps.push_front(step));
                self.due.insert(name);
            }
            Job::Transact(transaction) => self.transactions.push_front(transaction),
            Job::Name(_) | Job::Forget(_) => self.push(job),
        }
    }

    /// Puts back a step that the database rejected, and says whether that is news. Only its own line waits for it.
    pub fn set_aside(&mut self, name: String, step: Step, why: String, retry_at: Instant) -> bool {
        let is_news = self.rejected.insert(name.clone(), Rejection { why, retry_at }).is_none();
        self.due.remove(&name);
        self.edit(&name, |line| line.steps.push_front(step));
        is_news
    }

    /// Notes that a job that was taken is done.
    pub fn finish(&mut self, job: &Job) {
        self.writes -= usize::from(job.is_write());
        if let Job::Character { name, .. } = job
            && self.rejected.remove(name).is_some()
        {
            self.edit(name, |_| {});
        }
    }

    pub fn cancel_claim(&mut self, name: &str, caller: CallerId) {
        self.edit(name, |line| line.steps.retain(|step| !matches!(step, Step::Claim(id) if *id == caller)));
    }

    pub fn cancel_question(&mut self, caller: CallerId) {
        self.questions.remove(&caller);
    }

    fn edit(&mut self, name: &str, change: impl FnOnce(&mut Line)) {
        let line = self.lines.entry(name.to_owned()).or_default();
        change(line);
        self.writes -= line.merge(self.synced);
        if line.steps.is_empty() {
            self.lines.remove(name);
            self.due.remove(name);
        } else if line.is_urgent() && !self.rejected.contains_key(name) {
            self.due.insert(name.to_owned());
        }
    }

    /// Makes routine saves due, and rejected ones whose time has come.
    pub fn flush(&mut self, now: Instant) {
        let is_resting = |name: &str| self.rejected.get(name).is_some_and(|rejection| rejection.retry_at > now);
        let ready = self.lines.iter().filter(|(name, line)| line.is_ready(self.synced) && !is_resting(name));
        self.due.extend(ready.map(|(name, _)| name.clone()));
    }

    /// Takes what may go now, with those that someone waits for first. Steps that were rejected before come apart, so
    /// that they do not spoil a batch again.
    pub fn take(&mut self) -> (Vec<Job>, Vec<Job>) {
        let mut jobs: Vec<_> = std::mem::take(&mut self.questions).into_values().map(Job::Name).collect();
        let mut suspects = Vec::new();
        let ready: Vec<_> = self.due.extract_if(|name| self.lines[name].is_ready(self.synced)).collect();
        for name in ready {
            let mut first = None;
            // The journal may have synced since the last merge.
            self.writes -= self.lines.get_mut(&name).map_or(0, |line| line.merge(self.synced));
            self.edit(&name, |line| first = line.steps.pop_front());
            let list = if self.rejected.contains_key(&name) { &mut suspects } else { &mut jobs };
            list.extend(first.map(|step| Job::Character { name, step }));
        }

        // One batch's worth, so that logins get their turn while a long queue drains.
        let mut bytes = 0;
        while bytes < BATCH_BYTES_MAX
            && let Some(transaction) = self.transactions.pop_front_if(|first| first.is_ready(self.synced))
        {
            bytes += transaction.bytes();
            jobs.push(Job::Transact(transaction));
        }
        jobs.sort_by_key(Job::is_write);
        (jobs, suspects)
    }

    /// Takes the outcomes that nothing can ask for again.
    pub fn take_forgets(&mut self) -> Vec<Job> {
        let waiting: HashSet<_> = self.transactions.iter().map(|transaction| transaction.id).collect();
        let is_ready = |forget: &mut Forget| self.synced.covers(forget.tick) && !waiting.contains(&forget.id);
        self.forgets.extract_if(.., is_ready).map(Job::Forget).collect()
    }

    /// The names whose lease a waiting step may need.
    pub fn names_in_use(&self) -> HashSet<String> {
        let needs_lease = |step: &Step| matches!(step, Step::Save(_) | Step::Reclaim { .. });
        let lines = self.lines.iter().filter(|(_, line)| line.steps.iter().any(needs_lease));
        lines.map(|(name, _)| name.clone()).collect()
    }

    pub fn trouble(&self) -> Option<String> {
        let (name, Rejection { why, .. }) = self.rejected.first_key_value()?;
        let others = match self.rejected.len() - 1 {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Some(format!("the database rejects character {name:?}{others}: {why}"))
    }

    pub fn restore(&mut self, leftovers: Leftovers) {
        for LeftoverSave { name, tenure, tick, document } in leftovers.characters {
            let document = LazyCell::new(Box::new(|| document) as _);
            let save = Save { tenure, tick, document, urgency: Urgency::Leaving, is_leftover: true };
            self.push(Job::Character { name, step: Step::Save(save) });
        }
        for LeftoverTransaction { id, operations } in leftovers.transactions {
            self.push(Job::Transact(Transaction { id, tick: 0, operations, is_leftover: true }));
        }
    }

    /// The last run's writes that still wait, and this run's too if it is closing.
    pub fn leftovers(&self, is_closing: bool) -> Leftovers {
        let steps = self.lines.iter().flat_map(|(name, line)| line.steps.iter().map(move |step| (name, step)));
        let characters = steps.filter_map(|(name, step)| match step {
            Step::Save(save) if is_closing || save.is_leftover => {
                let document = String::clone(&save.document);
                Some(LeftoverSave { name: name.clone(), tenure: save.tenure, tick: save.tick, document })
            }
            _ => None,
        });
        let transactions = self.transactions.iter().filter(|transaction| is_closing || transaction.is_leftover);
        let transactions =
            transactions.map(|each| LeftoverTransaction { id: each.id, operations: each.operations.clone() });
        Leftovers { characters: characters.collect(), transactions: transactions.collect() }
    }
}
