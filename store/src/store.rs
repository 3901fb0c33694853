//! The handles through which other threads reach the store's own.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use crossbeam_channel::Receiver;
use tokio::sync::{mpsc, oneshot, watch};

use crate::job::Synced;
use crate::worker::{self, Channels, Message, Published};
use crate::{Answer, Error, Health, Options, Owner, Request, Unavailable, WAITING_WRITES_MAX};

/// The tick thread's end of the store. Only opening, closing and dropping it block.
///
/// Dropping it without [`close`](Self::close) is like a crash: what waits is not written, and its leases stay.
pub struct Store {
    handle: Handle,
    answers: Receiver<Answer>,
    /// Dropping this stops the thread wherever it is.
    keep_alive: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<Result<(), Error>>>,
}

/// Any other thread's end of the store.
#[derive(Clone)]
pub struct Handle {
    inbox: mpsc::UnboundedSender<Message>,
    synced: watch::Sender<Synced>,
    shared: Arc<Shared>,
}

#[derive(Default)]
pub(crate) struct Shared {
    writes_sent: AtomicU64,
    published: Mutex<Published>,
}

impl Shared {
    pub fn published(&self) -> MutexGuard<'_, Published> {
        self.published.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store {
    /// Makes and locks the state folder, migrates the database, and starts the store's thread.
    pub fn open(options: Options) -> Result<Self, Error> {
        Self::start(options, true)
    }

    pub(crate) fn start(options: Options, is_durable: bool) -> Result<Self, Error> {
        // Neither is bounded, as sending may not block or drop. Refusing claims is what holds the backlog down.
        let (inbox, messages) = mpsc::unbounded_channel();
        let (answerer, answers) = crossbeam_channel::unbounded();
        let (synced, synced_receiver) = watch::channel(Synced::default());
        let (keep_alive, dropped) = oneshot::channel();
        let (opened, has_opened) = crossbeam_channel::bounded(1);
        let shared = Arc::<Shared>::default();
        let channels = Channels { messages, answers: answerer, synced: synced_receiver, shared: shared.clone() };

        let run = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::Start)?;
            let result = runtime.block_on(async {
                tokio::select! {
                    result = worker::run(options, is_durable, channels, opened) => result,
                    _ = dropped => Ok(()),
                }
            });
            // Looking up a host's name cannot be cancelled, and is not worth waiting for.
            runtime.shutdown_background();
            result
        };
        let thread = thread::Builder::new().name("store".into()).spawn(run).map_err(Error::Start)?;
        let handle = Handle { inbox, synced, shared };
        let mut store = Self { handle, answers, keep_alive: Some(keep_alive), thread: Some(thread) };
        if has_opened.recv().is_err() {
            store.join()?;
        }
        Ok(store)
    }

    /// Hands a request to the store's thread.
    pub fn send(&self, request: Request) {
        self.send_all(vec![request]);
    }

    /// Hands over many, and wakes the store's thread once. Each waking may cost the caller its core.
    pub fn send_all(&self, requests: Vec<Request>) {
        self.count_writes(&requests);
        if !requests.is_empty() {
            self.handle.post(Message::Requests(requests));
        }
    }

    pub(crate) fn count_writes(&self, requests: &[Request]) {
        let count = requests.iter().filter(|request| request.is_write()).count();
        self.handle.shared.writes_sent.fetch_add(count as u64, Ordering::Relaxed);
    }

    /// The answers that have come since the last call.
    pub fn answers(&self) -> impl Iterator<Item = Answer> {
        self.answers.try_iter()
    }

    /// A handle for another thread.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// False once the store's thread has panicked, as it does if a save's document does. Nothing is written after.
    pub fn is_running(&self) -> bool {
        !self.handle.inbox.is_closed()
    }

    /// Writes all that waits, as if every tick were synced, and gives up this server's leases.
    ///
    /// Saves and transactions that the database does not take are kept in the state folder, and the next
    /// [`open`](Self::open) writes them before anything else about those names. An error means that they are lost,
    /// or that the database's file is.
    pub fn close(mut self) -> Result<(), Error> {
        self.handle.post(Message::Close);
        self.join()
    }

    fn join(&mut self) -> Result<(), Error> {
        self.thread.take().map_or(Ok(()), |thread| thread.join().unwrap_or(Err(Error::Panicked)))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.keep_alive = None;
        // Waiting frees the state folder for the next open.
        let _ = self.join();
    }
}

impl Handle {
    /// Lets through the saves and transactions of this tick and earlier ones, whether or not they have been sent yet.
    /// A tick lower than one already passed changes nothing.
    pub fn journal_synced(&self, tick: u64) {
        self.synced.send_modify(|synced| *synced = Synced(Some(tick)).max(*synced));
    }

    /// How the store is doing. A write counts as waiting from the moment that it is sent.
    pub fn health(&self) -> Health {
        let Published { mut health, writes_received } = self.shared.published().clone();
        health.waiting_writes += (self.shared.writes_sent.load(Ordering::Relaxed) - writes_received) as usize;
        health.is_full = health.waiting_writes >= WAITING_WRITES_MAX;
        if self.inbox.is_closed() {
            health.trouble = Some("the store has stopped".into());
        }
        health
    }

    /// Gives a name to an owner, and says whether it is theirs now. A guest gets only a name that is already
    /// theirs, or that shares no [skeleton](crate::skeletons) with any other. The backend gets any, for good.
    pub async fn claim_name(&self, name: &str, owner: Owner) -> Result<bool, Unavailable> {
        Ok(self.ask(name, Some(owner)).await? == Some(owner))
    }

    /// Who owns a name, if anyone does.
    pub async fn owner_of(&self, name: &str) -> Result<Option<Owner>, Unavailable> {
        self.ask(name, None).await
    }

    async fn ask(&self, name: &str, claimant: Option<Owner>) -> Result<Option<Owner>, Unavailable> {
        let (reply, owner) = oneshot::channel();
        self.post(Message::Question { name: name.to_owned(), claimant, reply });
        owner.await.map_err(|_| Unavailable)
    }

    pub(crate) fn post(&self, message: Message) {
        // That the thread has stopped shows in `health`.
        let _ = self.inbox.send(message);
    }
}
