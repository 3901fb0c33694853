//! The half of the thread that faces the server. It takes requests and turns away callers who have waited too long,
//! also while the other half is stuck on the database.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Sender;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};

use super::backlog::Backlog;
use crate::job::{CallerId, CommitGroup, Forget, Job, Question, Save, Step, Synced, Transaction};
use crate::store::Shared;
use crate::{Answer, ClaimError, Contents, Health, Owner, Request, Urgency, WAITING_WRITES_MAX};

/// The most claims and questions that wait at once: one of each for the most clients that a server can have.
const CALLERS_MAX: usize = 2 * 65_536;
/// How many messages are taken before the database gets a turn.
const MESSAGES_PER_TURN_MAX: usize = 4096;

/// Dropping it says that the database is unavailable.
type Reply = oneshot::Sender<Option<Owner>>;

pub enum Message {
    Requests(Vec<Request>),
    Question {
        name: String,
        claimant: Option<Owner>,
        reply: Reply,
    },
    /// For a [`SteppedStore`](crate::SteppedStore): requests, how far the journal has synced, and whom to tell once
    /// nothing more can be written.
    Step(Vec<Request>, Synced, Sender<()>),
    ReadContents(Sender<Contents>),
    Close,
}

pub struct Channels {
    pub messages: mpsc::UnboundedReceiver<Message>,
    pub answers: Sender<Answer>,
    pub synced: watch::Receiver<Synced>,
    pub shared: Arc<Shared>,
}

/// The store's health, as of so many writes taken from the channel.
#[derive(Clone, Default)]
pub struct Published {
    pub health: Health,
    pub writes_received: u64,
}

pub enum Caller {
    Login(String),
    Question(Reply),
}

pub struct Frontend {
    pub backlog: Backlog,
    /// Why the database counts as away.
    pub outage: Option<String>,
    /// What was deleted or replaced. It outlasts the repair, which brings back neither the journal nor the keys.
    pub damage: Option<String>,
    pub is_closing: bool,
    pub characters_saved: u64,
    pub failed_batches: u64,
    /// Who waits for a step to end, and who for the database's contents.
    pub stepper: Option<Sender<()>>,
    pub reader: Option<Sender<Contents>>,
    channels: Channels,
    /// With their deadlines, which are in the same order as their ids.
    callers: BTreeMap<CallerId, (Instant, Caller)>,
    next_caller: CallerId,
    answer_timeout: Duration,
    writes_received: u64,
    /// Held until the next [`Self::publish`], so that whoever has an answer finds it counted in the health.
    answers: Vec<Answer>,
}

impl Frontend {
    pub fn new(channels: Channels, answer_timeout: Duration) -> Self {
        Self {
            backlog: Backlog::default(),
            outage: None,
            damage: None,
            is_closing: false,
            characters_saved: 0,
            failed_batches: 0,
            stepper: None,
            reader: None,
            channels,
            callers: BTreeMap::new(),
            next_caller: 0,
            answer_timeout,
            writes_received: 0,
            answers: Vec::new(),
        }
    }

    /// Runs `work`, and attends to the server meanwhile.
    pub async fn during<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                biased;
                result = &mut work => return result,
                () = self.handle_events() => {}
            }
        }
    }

    /// Waits for something to happen, and deals with it. Cancelling it loses nothing.
    pub async fn handle_events(&mut self) {
        self.publish();
        let deadline = self.callers.first_key_value().map(|(_, (deadline, _))| *deadline);
        let mut messages = Vec::new();
        tokio::select! {
            _ = self.channels.messages.recv_many(&mut messages, MESSAGES_PER_TURN_MAX) => {}
            _ = self.channels.synced.changed(), if self.backlog.awaits_journal() => {}
            () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
        }
        self.read_journal();
        for message in messages {
            self.accept(message);
        }
        self.refuse_overdue(Instant::now());
    }

    pub fn read_journal(&mut self) {
        self.backlog.synced = self.backlog.synced.max(*self.channels.synced.borrow_and_update());
    }

    fn accept(&mut self, message: Message) {
        match message {
            Message::Requests(requests) => {
                for request in requests {
                    let job = self.job_for(request);
                    self.queue(job);
                }
            }
            Message::Question { name, claimant, reply } => {
                let is_open = self.refusal().is_none();
                let question =
                    is_open.then(|| Question { caller: self.add_caller(Caller::Question(reply)), name, claimant });
                self.queue(question.map(Job::Name));
            }
            Message::Step(requests, synced, stepper) => {
                self.backlog.synced = self.backlog.synced.max(synced);
                self.accept(Message::Requests(requests));
                self.backlog.end_rests();
                self.stepper = Some(stepper);
            }
            Message::ReadContents(reader) => self.reader = Some(reader),
            Message::Close => {
                self.is_closing = true;
                self.backlog.synced = Synced::ALL;
                self.refuse_all();
            }
        }
    }

    fn queue(&mut self, job: Option<Job>) {
        if let Some(job) = job {
            self.writes_received += u64::from(job.is_write());
            self.backlog.push(job);
        }
    }

    fn job_for(&mut self, request: Request) -> Option<Job> {
        Some(match request {
            Request::Claim { name, new_identity } => {
                let is_full = self.backlog.writes() >= WAITING_WRITES_MAX;
                if let Some(why) = is_full.then_some(ClaimError::Full).or(self.refusal()) {
                    self.answer(Answer::Refused { name, why });
                    return None;
                }
                Job::Character { step: Step::Claim(self.add_caller(Caller::Login(name.clone())), new_identity), name }
            }
            Request::Reclaim { name, tenure, tick } => Job::Character { name, step: Step::Reclaim { tenure, tick } },
            Request::Save { save, tick, urgency } => {
                let (name, save) = Save::named(save, tick, urgency);
                Job::Character { name, step: Step::Save(save) }
            }
            Request::Commit { givers, commits, tick } => {
                let givers = givers.into_iter().map(|save| Save::named(save, tick, Urgency::Routine)).collect();
                Job::Commit(CommitGroup { number: 0, tick, givers, commits, rejection: None, is_leftover: false })
            }
            Request::Fetch { after } => Job::Fetch(after),
            Request::Release { name, tenure } => Job::Character { name, step: Step::Release { tenure } },
            Request::Transact { id, tick, operations } => {
                Job::Transact(Transaction { id, tick, operations: Ok(operations), is_leftover: false })
            }
            Request::Forget { id, tick } => Job::Forget(Forget { id, tick }),
        })
    }

    fn refusal(&self) -> Option<ClaimError> {
        if self.outage.is_some() || self.is_closing {
            Some(ClaimError::Unavailable)
        } else {
            (self.callers.len() >= CALLERS_MAX).then_some(ClaimError::Full)
        }
    }

    fn add_caller(&mut self, caller: Caller) -> CallerId {
        self.next_caller += 1;
        self.callers.insert(self.next_caller, (Instant::now() + self.answer_timeout, caller));
        self.next_caller
    }

    /// Takes a caller in order to answer them, unless they have been turned away.
    pub fn take_caller(&mut self, id: CallerId) -> Option<Caller> {
        self.callers.remove(&id).map(|(_, caller)| caller)
    }

    fn refuse_overdue(&mut self, now: Instant) {
        while let Some((&id, &(deadline, _))) = self.callers.first_key_value()
            && deadline <= now
        {
            self.refuse(id, ClaimError::Unavailable);
        }
    }

    pub fn refuse_all(&mut self) {
        while let Some((&id, _)) = self.callers.first_key_value() {
            self.refuse(id, ClaimError::Unavailable);
        }
    }

    /// Only a login is told why.
    pub fn refuse(&mut self, id: CallerId, why: ClaimError) {
        match self.take_caller(id) {
            Some(Caller::Login(name)) => {
                self.backlog.cancel_claim(&name, id);
                self.answer(Answer::Refused { name, why });
            }
            Some(Caller::Question(_)) => self.backlog.cancel_question(id),
            None => {}
        }
    }

    /// Puts jobs back in the order that they had, except those whose caller has been turned away.
    pub fn give_back(&mut self, jobs: impl DoubleEndedIterator<Item = Job>) {
        for job in jobs.rev() {
            if job.caller().is_none_or(|id| self.callers.contains_key(&id)) {
                self.backlog.give_back(job);
            }
        }
    }

    pub fn answer(&mut self, answer: Answer) {
        self.answers.push(answer);
    }

    pub fn publish(&mut self) {
        let outage = self.outage.as_ref().map(|why| format!("cannot write to the database: {why}"));
        let health = Health {
            trouble: outage.or_else(|| self.backlog.trouble()).or_else(|| self.damage.clone()),
            waiting_writes: self.backlog.writes(),
            characters_saved: self.characters_saved,
            failed_batches: self.failed_batches,
            ..Health::default()
        };
        // Holding the lock also means that whoever sees no writes waiting finds all their answers.
        let mut published = self.channels.shared.published();
        *published = Published { health, writes_received: self.writes_received };
        for answer in self.answers.drain(..) {
            // The receiver outlives this thread.
            let _ = self.channels.answers.send(answer);
        }
    }
}
