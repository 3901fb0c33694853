//! Everything that waits for the database, and which of it may go now.

use std::cell::LazyCell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use tokio::time::Instant;

use super::BATCH_BYTES_MAX;
use super::queue::StepQueue;
use crate::job::{CallerId, CommitGroup, Forget, Job, Question, Refund, Save, Step, Synced, Transaction};
use crate::state::{LeftoverCommits, LeftoverSave, LeftoverTransaction, Leftovers};
use crate::{Commit, Urgency};

#[derive(Default)]
pub struct Backlog {
    pub synced: Synced,
    queues: HashMap<String, StepQueue>,
    /// The queues that go as soon as they are ready. The others wait for a flush.
    due: BTreeSet<String>,
    /// The queues whose first step the database rejected.
    rejected: BTreeMap<String, Rejection>,
    questions: BTreeMap<CallerId, Question>,
    transactions: VecDeque<Transaction>,
    /// By number. Each also has a step in the queue of each of its givers.
    commits: BTreeMap<u64, CommitGroup>,
    commit_count: u64,
    /// By the id of a rejected commit, how many saves have a refund from it.
    refund_counts: HashMap<u128, usize>,
    /// By name, the last delivery that each has.
    fetches: BTreeMap<String, u64>,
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
        !self.due.is_empty() || !self.transactions.is_empty() || !self.commits.is_empty()
    }

    pub fn awaits_flush(&self) -> bool {
        !self.queues.is_empty() || !self.forgets.is_empty()
    }

    pub fn push(&mut self, job: Job) {
        self.writes += usize::from(job.is_write());
        match job {
            Job::Character { name, step } => self.edit(&name, |queue| queue.steps.push_back(step)),
            Job::Name(question) => drop(self.questions.insert(question.caller, question)),
            Job::Transact(transaction) => self.transactions.push_back(transaction),
            Job::Commit(group) => self.push_commits(group),
            Job::Fetch(after) => self.fetches.extend(after),
            Job::Forget(forget) => self.forgets.push(forget),
        }
    }

    fn push_commits(&mut self, mut group: CommitGroup) {
        self.commit_count += 1;
        group.number = self.commit_count;
        self.insert_commits(group, VecDeque::push_back);
    }

    fn insert_commits(&mut self, group: CommitGroup, push: fn(&mut VecDeque<Step>, Step)) {
        let number = group.number;
        let places: Vec<_> = group.givers.iter().map(|(name, save)| (name.clone(), save.tenure)).collect();
        // It must be there before the queues merge their saves into it.
        self.commits.insert(number, group);
        for (name, tenure) in places {
            self.edit(&name, |queue| push(&mut queue.steps, Step::Commit { number, tenure }));
        }
    }

    /// Puts back a job that was taken, ahead of those that came since.
    pub fn give_back(&mut self, job: Job) {
        match job {
            Job::Character { name, step } => {
                self.edit(&name, |queue| queue.steps.push_front(step));
                self.due.insert(name);
            }
            Job::Transact(transaction) => self.transactions.push_front(transaction),
            Job::Commit(group) => self.insert_commits(group, VecDeque::push_front),
            Job::Fetch(after) => {
                for (name, last) in after {
                    self.fetches.entry(name).or_insert(last);
                }
            }
            Job::Name(_) | Job::Forget(_) => self.push(job),
        }
    }

    /// Puts back the givers of rejected commits as saves of their own, so that the one to blame holds up no other.
    pub fn refund_separately(&mut self, givers: Vec<(String, Save)>, commits: &[Commit]) {
        for (name, mut save) in givers {
            let refunds: Vec<_> = commits.iter().filter_map(|commit| Refund::of(commit, &name)).collect();
            self.count_refunds(&refunds);
            save.refunds.extend(refunds);
            self.writes += 1;
            self.give_back(Job::Character { name, step: Step::Save(save) });
        }
    }

    fn count_refunds(&mut self, refunds: &[Refund]) {
        for refund in refunds {
            *self.refund_counts.entry(refund.commit_id).or_default() += 1;
        }
    }

    /// Whether a giver has yet to get its goods back from that commit.
    pub fn awaits_refund(&self, commit_id: u128) -> bool {
        self.refund_counts.contains_key(&commit_id)
    }

    /// Puts back a step that the database rejected, and says whether that is news. Only its own queue waits for it.
    pub fn set_aside(&mut self, name: String, step: Step, why: String, retry_at: Instant) -> bool {
        let is_news = self.rejected.insert(name.clone(), Rejection { why, retry_at }).is_none();
        self.due.remove(&name);
        self.edit(&name, |queue| queue.steps.push_front(step));
        is_news
    }

    /// Notes that a job that was taken is done.
    pub fn finish(&mut self, job: &Job) {
        self.writes -= usize::from(job.is_write());
        let own = if let Job::Character { name, .. } = job { Some(name.as_str()) } else { None };
        // A commit has replaced any save of its givers that was rejected.
        for name in own.into_iter().chain(job.saves().map(|(name, _)| name)) {
            if self.rejected.remove(name).is_some() {
                self.edit(name, |_| {});
            }
        }
        for refund in job.saves().flat_map(|(_, save)| &save.refunds) {
            if let Entry::Occupied(mut count) = self.refund_counts.entry(refund.commit_id) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
    }

    pub fn cancel_claim(&mut self, name: &str, caller: CallerId) {
        self.edit(name, |queue| queue.steps.retain(|step| !matches!(step, Step::Claim(id, _) if *id == caller)));
    }

    pub fn cancel_question(&mut self, caller: CallerId) {
        self.questions.remove(&caller);
    }

    fn edit(&mut self, name: &str, change: impl FnOnce(&mut StepQueue)) {
        let queue = self.queues.entry(name.to_owned()).or_default();
        change(queue);
        self.writes -= queue.merge(self.synced, |number, save| {
            let group = self.commits.get_mut(&number).expect("it has a place in the queue");
            let (_, newer) = group.givers.iter_mut().find(|(giver, _)| giver == name).expect("only givers have one");
            newer.replace(save);
        });
        if queue.steps.is_empty() {
            self.queues.remove(name);
            self.due.remove(name);
        } else if queue.is_urgent() && !self.rejected.contains_key(name) {
            self.due.insert(name.to_owned());
        }
    }

    /// Lets the next flush offer every rejected step again.
    pub fn end_rests(&mut self) {
        let now = Instant::now();
        self.rejected.values_mut().for_each(|rejection| rejection.retry_at = now);
    }

    /// Makes routine saves due, and rejected ones whose time has come.
    pub fn flush(&mut self, now: Instant) {
        let is_resting = |name: &str| self.rejected.get(name).is_some_and(|rejection| rejection.retry_at > now);
        let ready = self.queues.iter().filter(|(name, queue)| queue.is_ready(self.synced) && !is_resting(name));
        self.due.extend(ready.map(|(name, _)| name.clone()));
    }

    /// Takes what may go now, with those that someone waits for first. Steps that were rejected before come apart, so
    /// that they do not spoil a batch again.
    pub fn take(&mut self) -> (Vec<Job>, Vec<Job>) {
        let mut jobs: Vec<_> = std::mem::take(&mut self.questions).into_values().map(Job::Name).collect();
        let mut retries = Vec::new();
        let ready: Vec<_> = self.due.extract_if(.., |name| self.queues[name].is_ready(self.synced)).collect();
        // Both lists are made before any queue moves on, so that no queue gives two jobs.
        jobs.extend(self.take_commits().into_iter().map(Job::Commit));
        for name in ready {
            let mut first = None;
            // The journal may have synced since the last merge.
            self.edit(&name, |_| {});
            self.edit(&name, |queue| first = queue.steps.pop_front());
            let list = if self.rejected.contains_key(&name) { &mut retries } else { &mut jobs };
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
        if !self.fetches.is_empty() {
            jobs.push(Job::Fetch(std::mem::take(&mut self.fetches).into_iter().collect()));
        }
        jobs.sort_by_key(Job::is_write);
        (jobs, retries)
    }

    /// Takes the commits that are first in the queues of all of their givers.
    fn take_commits(&mut self) -> Vec<CommitGroup> {
        let is_ready = |&number: &u64, group: &mut CommitGroup| {
            let is_first = |name: &String| {
                let first = self.queues[name].steps.front();
                matches!(first, Some(&Step::Commit { number: it, .. }) if it == number)
            };
            group.is_synced(self.synced) && group.givers.iter().all(|(name, _)| is_first(name))
        };
        let groups: Vec<_> = self.commits.extract_if(.., is_ready).map(|(_, group)| group).collect();
        for (name, _) in groups.iter().flat_map(|group| &group.givers) {
            self.edit(name, |queue| drop(queue.steps.pop_front()));
        }
        groups
    }

    /// Takes the outcomes that nothing can ask for again.
    pub fn take_forgets(&mut self) -> Vec<Job> {
        let commit_ids = self.commits.values().flat_map(|group| &group.commits).map(|commit| commit.id);
        let waiting: HashSet<_> = self
            .transactions
            .iter()
            .map(|transaction| transaction.id)
            .chain(commit_ids)
            .chain(self.refund_counts.keys().copied())
            .collect();
        let is_ready = |forget: &mut Forget| self.synced.covers(forget.tick) && !waiting.contains(&forget.id);
        self.forgets.extract_if(.., is_ready).map(Job::Forget).collect()
    }

    /// The names whose lease a waiting step may need.
    pub fn names_in_use(&self) -> HashSet<String> {
        let needs_lease = |step: &Step| matches!(step, Step::Save(_) | Step::Reclaim { .. } | Step::Commit { .. });
        let queues = self.queues.iter().filter(|(_, queue)| queue.steps.iter().any(needs_lease));
        queues.map(|(name, _)| name.clone()).collect()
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
        let mut leases = BTreeSet::new();
        for LeftoverCommits { tick, givers, commits } in leftovers.commits {
            let givers: Vec<_> = givers.into_iter().map(|save| self.restore_save(save, Urgency::Routine)).collect();
            leases.extend(givers.iter().map(|(name, save)| (name.clone(), save.tenure)));
            self.push(Job::Commit(CommitGroup {
                number: 0,
                tick,
                givers,
                commits,
                rejection: None,
                is_leftover: true,
            }));
        }
        for save in leftovers.characters {
            let (name, save) = self.restore_save(save, Urgency::Leaving);
            self.push(Job::Character { name, step: Step::Save(save) });
        }
        // A giver is freed last, or another server could claim it between two of its writes.
        for (name, tenure) in leases {
            self.push(Job::Character { name, step: Step::Release { tenure } });
        }
        for LeftoverTransaction { id, operations } in leftovers.transactions {
            self.push(Job::Transact(Transaction { id, tick: 0, operations, is_leftover: true }));
        }
    }

    fn restore_save(&mut self, save: LeftoverSave, urgency: Urgency) -> (String, Save) {
        let LeftoverSave { name, tenure, tick, document, last_delivery, refunds } = save;
        self.count_refunds(&refunds);
        let document = LazyCell::new(Box::new(|| document) as _);
        (name, Save { tenure, tick, last_delivery, document, urgency, refunds, is_leftover: true })
    }

    /// The last run's writes that still wait, and this run's too if it is closing.
    pub fn leftovers(&self, is_closing: bool) -> Leftovers {
        let steps = self.queues.iter().flat_map(|(name, queue)| queue.steps.iter().map(move |step| (name, step)));
        let characters = steps.filter_map(|(name, step)| match step {
            Step::Save(save) if is_closing || save.is_leftover => Some(keep_save(name, save)),
            _ => None,
        });
        let transactions = self.transactions.iter().filter(|transaction| is_closing || transaction.is_leftover);
        let transactions =
            transactions.map(|each| LeftoverTransaction { id: each.id, operations: each.operations.clone() });
        let commits =
            self.commits.values().filter(|group| is_closing || group.is_leftover).map(|group| LeftoverCommits {
                tick: group.tick,
                givers: group.givers.iter().map(|(name, save)| keep_save(name, save)).collect(),
                commits: group.commits.clone(),
            });
        Leftovers { characters: characters.collect(), transactions: transactions.collect(), commits: commits.collect() }
    }
}

fn keep_save(name: &str, save: &Save) -> LeftoverSave {
    let &Save { tenure, tick, last_delivery, .. } = save;
    let document = String::clone(&save.document);
    LeftoverSave { name: name.into(), tenure, tick, document, last_delivery, refunds: save.refunds.clone() }
}
