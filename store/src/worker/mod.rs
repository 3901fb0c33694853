//! The store's thread. Each round takes what is ready from the backlog and commits it, batch by batch.

mod backlog;
mod frontend;
mod queue;
mod repair;
mod settle;

use std::collections::VecDeque;

use crossbeam_channel::Sender;
use tokio::time::{Instant, timeout_at};
use tracing::{error, info, warn};

use self::frontend::Frontend;
pub use self::frontend::{Channels, Message, Published};
use crate::job::Job;
use crate::sql::{Audit, Connection, Database, Fault, Held, Target};
use crate::state::State;
use crate::{Error, Options, Outcome, Timing};

/// A batch closes at about this size, which any database writes well within the timeout.
const BATCH_BYTES_MAX: usize = 2 * 1024 * 1024;
const RENEWALS_PER_LEASE: u32 = 4;

struct Worker {
    frontend: Frontend,
    database: Database,
    state: State,
    timing: Timing,
    held: Held,
    /// The outcomes of commits, until all their givers have their goods back.
    unanswered: Vec<(u128, Outcome)>,
    /// Whether `held` may differ from the database, as after a commit that got no answer.
    needs_audit: bool,
    /// Whether the file of leftovers has writes that are done.
    has_stale_leftovers: bool,
    /// Until when the last run's leases are kept for reclaiming.
    reclaim_until: Option<Instant>,
    renew_at: Instant,
    flush_at: Option<Instant>,
    failures_in_a_row: u32,
    /// Whether a file is known to be displaced, and has yet to be written again.
    is_repairing: bool,
    /// Why SQLite's database is not safe on disk.
    file_fault: Option<String>,
}

/// Opens the store, says so, and serves it until it is closed.
pub async fn run(options: Options, is_durable: bool, channels: Channels, opened: Sender<()>) -> Result<(), Error> {
    let timing = options.timing;
    let mut state = State::lock(&options.state)?;
    let mut frontend = Frontend::new(channels, timing.answer);
    frontend.backlog.restore(state.leftovers()?);
    let mut target = Target::new(&options)?;
    if !is_durable {
        target.skip_syncs();
    }
    let name = target.name.clone();
    let mut connection = Connection::open(target, timing, state.server_id().to_owned()).await?;
    state.check_database(&name, connection.database_id())?;
    connection.migrate().await?;
    state.tie_to_database(&name, connection.database_id().expect("migrating gives it one"))?;
    frontend.publish();
    // `Store::open` is waiting for this.
    let _ = opened.send(());

    let now = Instant::now();
    let mut worker = Worker {
        frontend,
        database: Database::new(connection, timing),
        state,
        timing,
        held: Held::new(),
        unanswered: Vec::new(),
        needs_audit: false,
        has_stale_leftovers: false,
        reclaim_until: Some(now + timing.reclaim),
        renew_at: now,
        flush_at: None,
        failures_in_a_row: 0,
        is_repairing: false,
        file_fault: None,
    };
    worker.serve().await;
    worker.close().await
}

impl Worker {
    async fn serve(&mut self) {
        while !self.frontend.is_closing {
            let now = Instant::now();
            if self.reclaim_until.take_if(|until| *until <= now).is_some() {
                self.needs_audit = true;
            }
            let flush = self.flush_at.take_if(|at| *at <= now).map(|_| now);
            if self.flush_at.is_none() && (self.frontend.backlog.awaits_flush() || self.has_stale_leftovers) {
                self.flush_at = Some(now + self.timing.batch);
            }
            let round = self.round(flush).await;
            if round == Round::Idle || self.frontend.outage.is_some() {
                self.end_step();
            }
            if let Some(reader) = self.frontend.reader.take() {
                // Dropping the sender tells of a failure.
                drop(self.database.contents().await.map(|contents| reader.send(contents)));
            }
            if round == Round::Idle {
                let times = [self.flush_at, self.reclaim_until, Some(now + repair::CHECK_INTERVAL)];
                let wake_at = times.into_iter().flatten().fold(self.renew_at, Ord::min);
                let _ = timeout_at(wake_at, self.frontend.handle_events()).await;
            }
        }
    }

    fn end_step(&mut self) {
        self.frontend.publish();
        self.frontend.stepper = None;
    }

    async fn close(mut self) -> Result<(), Error> {
        // Each rejected save gets one more try.
        let flush = Instant::now() + self.timing.retry_rejected;
        let mut give_up_at = Instant::now() + self.timing.close;
        loop {
            match self.round(Some(flush)).await {
                Round::Wrote => give_up_at = Instant::now() + self.timing.close,
                Round::Renewed => {}
                Round::Failed if Instant::now() < give_up_at => {}
                Round::Failed => {
                    // A file that went during the last round can still be written again.
                    let _ = self.check_files().await;
                    break;
                }
                Round::Idle => {
                    if let Err(why) = self.database.resign().await {
                        warn!("cannot give up this server's leases, which will expire instead: {why}");
                    }
                    break;
                }
            }
        }
        self.frontend.publish();
        let leftovers = self.frontend.backlog.leftovers(true);
        let kept = self.state.repair().and_then(|()| self.state.keep(&leftovers));
        if let Some(why) = self.file_fault {
            return Err(Error::Lost(why));
        }
        kept?;
        if leftovers.len() > 0 {
            warn!("{} writes did not reach the database, and are kept for the next start", leftovers.len());
            return Ok(());
        }
        self.state.untie()
    }

    /// Writes what is ready, and with `flush` also what would be due by then. After a failure it pauses.
    async fn round(&mut self, flush: Option<Instant>) -> Round {
        let started = Instant::now();
        match self.try_round(flush).await {
            Ok(round) => {
                self.failures_in_a_row = 0;
                if self.frontend.outage.take().is_some() {
                    info!("the database is back");
                }
                round
            }
            Err(why) => {
                self.back_off(why, started).await;
                Round::Failed
            }
        }
    }

    async fn try_round(&mut self, flush: Option<Instant>) -> Result<Round, String> {
        self.check_files().await?;
        // Every batch renews the leases. An audit has one to itself, so they are kept even if no other can be written.
        let renews = self.needs_audit || (self.renew_at <= Instant::now() && !self.frontend.is_closing);
        if renews {
            self.write([Vec::new()].into()).await?;
        }
        let batches = self.take_batches(flush);
        if batches.is_empty() {
            return Ok(if renews { Round::Renewed } else { Round::Idle });
        }
        self.write(batches).await.map(|()| Round::Wrote)
    }

    fn take_batches(&mut self, flush: Option<Instant>) -> VecDeque<Vec<Job>> {
        self.frontend.read_journal();
        let mut forgets = Vec::new();
        // A step always flushes, even if it has come in the middle of a round.
        if let Some(now) = flush.or_else(|| self.frontend.stepper.is_some().then(Instant::now)) {
            self.frontend.backlog.flush(now);
            // While the file has a transaction, only its outcome stops the next start from applying it again.
            if self.prune_leftovers() {
                forgets = self.frontend.backlog.take_forgets();
            }
        }
        let (mut jobs, retries) = self.frontend.backlog.take();
        jobs.append(&mut forgets);
        // After a failure records go last and apart, so that a fault in their tables stops no character's save.
        let records = jobs.extract_if(.., |job| self.failures_in_a_row > 0 && job.is_about_records()).collect();
        [jobs, retries, records].into_iter().flat_map(into_batches).collect()
    }

    /// Commits batches in order. One that is rejected is halved until the job to blame stands alone.
    async fn write(&mut self, mut batches: VecDeque<Vec<Job>>) -> Result<(), String> {
        while let Some(mut batch) = batches.pop_front() {
            let audit = (self.needs_audit && batch.is_empty())
                .then(|| Audit { spare: self.reclaim_until.is_none().then(|| self.frontend.backlog.names_in_use()) });
            let started = Instant::now();
            let result = self.frontend.during(self.database.commit(&batch, &self.held, audit.as_ref())).await;
            self.frontend.failed_batches += u64::from(result.is_err());
            match result {
                Ok(report) => {
                    self.renew_at = started + self.timing.lease / RENEWALS_PER_LEASE;
                    self.needs_audit &= audit.is_none();
                    self.settle(batch, report);
                }
                Err(Fault::Rejected(_)) if batch.len() > 1 => {
                    batches.push_front(batch.split_off(batch.len() / 2));
                    batches.push_front(batch);
                }
                Err(Fault::Rejected(why)) if batch.first().is_some_and(Job::can_be_blamed) => {
                    for instead in self.reject(batch.remove(0), why) {
                        batches.push_front(vec![instead]);
                    }
                }
                Err(fault) => {
                    self.frontend.give_back(batch.into_iter().chain(batches.into_iter().flatten()));
                    return Err(fault.to_string());
                }
            }
        }
        Ok(())
    }

    async fn back_off(&mut self, why: String, started: Instant) {
        self.needs_audit = true;
        self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
        // A connection that has merely gone stale is replaced before anyone is refused.
        if self.failures_in_a_row == 1 && started.elapsed() < self.timing.timeout {
            warn!("a write to the database has failed, and is repeated: {why}");
            return;
        }
        if self.frontend.outage.as_ref() != Some(&why) {
            error!("cannot write to the database, so writes will wait and logins are refused: {why}");
        }
        self.frontend.outage = Some(why);
        self.frontend.refuse_all();

        let doubling = 2u32.saturating_pow(self.failures_in_a_row.saturating_sub(2));
        let pause = self.timing.retry_min.saturating_mul(doubling).min(self.timing.retry_max);
        let pause = if self.frontend.is_closing { self.timing.retry_min } else { pause };
        self.frontend.during(tokio::time::sleep(pause)).await;
    }

    /// Takes the writes that are done out of the file of leftovers, and says whether none is left there.
    fn prune_leftovers(&mut self) -> bool {
        if self.has_stale_leftovers && !self.is_repairing {
            match self.state.keep(&self.frontend.backlog.leftovers(false)) {
                Ok(()) => self.has_stale_leftovers = false,
                Err(error) => warn!("cannot update {error}"),
            }
        }
        !self.has_stale_leftovers
    }
}

#[derive(PartialEq)]
enum Round {
    /// There was nothing to do, and nothing has come in since.
    Idle,
    Renewed,
    Wrote,
    Failed,
}

fn into_batches(jobs: Vec<Job>) -> VecDeque<Vec<Job>> {
    let mut batches = VecDeque::<Vec<Job>>::new();
    let mut bytes = 0;
    for job in jobs {
        bytes += job.bytes();
        match batches.back_mut() {
            Some(batch) if bytes <= BATCH_BYTES_MAX => batch.push(job),
            _ => {
                bytes = job.bytes();
                batches.push_back(vec![job]);
            }
        }
    }
    batches
}
