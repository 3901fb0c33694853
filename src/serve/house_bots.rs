//! The server's own bots. They need no guest login, so they can play on any server.

use std::{
    net::SocketAddr,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU16, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use anyhow::Result;
use tickwright_client::{Error, Lobby, Transport};
use tickwright_net::{Conditions, Ticket};

use crate::{
    bots::{Behaviour, Swarm},
    http::Mint,
};

pub(crate) struct HouseBots {
    mint: Arc<Mint>,
    address: SocketAddr,
    wanted: Arc<AtomicU16>,
    /// There is one while any are wanted.
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl HouseBots {
    pub fn new(mint: Arc<Mint>, address: SocketAddr) -> Self {
        Self { mint, address, wanted: Arc::default(), thread: Mutex::default() }
    }

    pub fn count(&self) -> u16 {
        self.wanted.load(Relaxed)
    }

    /// Has those who are playing leave, which this waits for, and so many join.
    pub fn set_count(&self, count: u16) {
        let mut thread = self.thread.lock().unwrap_or_else(PoisonError::into_inner);
        if self.wanted.swap(count, Relaxed) == count {
            return;
        }
        drop(thread.take().map(JoinHandle::join));
        let (mint, address, wanted) = (self.mint.clone(), self.address, self.wanted.clone());
        let run = move || {
            if let Err(error) = play(mint, address, count, &wanted) {
                tracing::error!("the bots have stopped: {error:#}");
                let _ = wanted.compare_exchange(count, 0, Relaxed, Relaxed);
            }
        };
        *thread = (count > 0).then(|| thread::spawn(run));
    }
}

fn play(mint: Arc<Mint>, address: SocketAddr, count: u16, wanted: &AtomicU16) -> Result<()> {
    let log_in = move |number| {
        mint.mint(&Ticket::named(format!("house-bot-{number}")), address).map_err(|why| Error::Refused(why.1))
    };
    let habits = (Behaviour::Fight, Transport::Udp, Conditions::default());
    let mut swarm = Swarm::new(Lobby::new(&address.to_string()), count.into(), habits, log_in);
    while wanted.load(Relaxed) == count {
        swarm.turn()?;
    }
    Ok(())
}
