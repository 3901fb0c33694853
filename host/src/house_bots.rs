//! The server's own bots. They need no guest login, so they can play on any server.

use std::{
    net::SocketAddr,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU16, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::Result;
use tickwright_client::{Error, Lobby, Transport};
use tickwright_data::catch_panic;
use tickwright_net::{Conditions, Ticket};
use tickwright_tools::bots::{Behaviour, BotPool};

use crate::login::tokens::TokenService;

/// How often bots that were kicked, or could not join, are replaced.
const REFILL_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) struct HouseBots {
    tokens: Arc<TokenService>,
    address: SocketAddr,
    shared: Arc<Shared>,
    /// The bots' thread, which runs while the count is above 0.
    thread: Mutex<Option<JoinHandle<()>>>,
}

/// The state that is shared with the bots' thread.
#[derive(Default)]
struct Shared {
    wanted: AtomicU16,
    failure: Mutex<Option<String>>,
}

impl HouseBots {
    pub fn new(tokens: Arc<TokenService>, address: SocketAddr) -> Self {
        Self { tokens, address, shared: Arc::default(), thread: Mutex::default() }
    }

    pub fn count(&self) -> u16 {
        self.shared.wanted.load(Relaxed)
    }

    /// The error that stopped all bots, if there was one since the count was last set.
    pub fn failure(&self) -> Option<String> {
        self.shared.failure().clone()
    }

    /// Adds or removes bots until there are `count`. With 0, it waits until all have left.
    pub fn set_count(&self, count: u16) {
        self.change_count(|_| Some(count));
    }

    /// Sets the count to what `change` makes of the current count. If `change` returns `None`, nothing changes.
    pub fn change_count(&self, change: impl FnOnce(u16) -> Option<u16>) -> Option<u16> {
        let mut thread = self.thread.lock().unwrap_or_else(PoisonError::into_inner);
        let count = change(self.count())?;
        let is_running = self.shared.wanted.swap(count, Relaxed) > 0;
        if is_running && count > 0 {
            return Some(count);
        }
        drop(thread.take().map(JoinHandle::join));
        *self.shared.failure() = None;
        if count > 0 {
            let tokens = self.tokens.clone();
            let address = self.address;
            let shared = self.shared.clone();
            let run = move || {
                if let Err(error) = catch_panic(|| play(tokens, address, &shared.wanted))
                    .unwrap_or_else(|panic| Err(anyhow::Error::msg(panic)))
                {
                    shared.fail(&error);
                }
            };
            match thread::Builder::new().name("bots".into()).spawn(run) {
                Ok(started) => *thread = Some(started),
                Err(error) => self.shared.fail(&error.into()),
            }
        }
        Some(count)
    }
}

impl Shared {
    fn failure(&self) -> MutexGuard<'_, Option<String>> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, error: &anyhow::Error) {
        tracing::error!("the bots have stopped: {error:#}");
        *self.failure() = Some(format!("The bots have stopped: {error:#}"));
        self.wanted.store(0, Relaxed);
    }
}

fn play(tokens: Arc<TokenService>, address: SocketAddr, wanted: &AtomicU16) -> Result<()> {
    let log_in = move |number| {
        tokens.issue(&Ticket::named(format!("house-bot-{number}")), address).map_err(|why| Error::Refused(why.reason))
    };
    let settings = (Behaviour::Fight, Transport::Udp, Conditions::default());
    let mut pool = BotPool::new(Lobby::new(&address.to_string()), 0, settings, log_in);
    let mut refilled_at = Instant::now();
    while let count @ 1.. = usize::from(wanted.load(Relaxed)) {
        if count != pool.count() || refilled_at.elapsed() > REFILL_INTERVAL {
            pool.resize(count);
            refilled_at = Instant::now();
        }
        pool.poll()?;
    }
    Ok(())
}
