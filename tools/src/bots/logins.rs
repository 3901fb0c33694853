//! The threads that fetch the bots' tokens, since each request waits for the server.

use std::thread;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use rustc_hash::FxHashSet;
use tickwright_client::{Error, Lobby};
use tickwright_net::{Pass, netcode::ConnectToken};

/// A login waits for the database, which commits many at once.
const THREADS: usize = 32;

type Login = (usize, Result<ConnectToken, Error>);
type Resumption = (usize, Option<ConnectToken>);

/// Bots are identified by number. Each has at most one pending request, which bounds the queues.
pub(super) struct Logins {
    requests: Sender<(usize, Option<Pass>)>,
    /// This queue is short, so that no token expires in it.
    logins: Receiver<Login>,
    resumptions: Receiver<Resumption>,
    awaited: FxHashSet<usize>,
}

impl Logins {
    pub fn start(
        lobby: &Lobby,
        log_in: impl Fn(usize) -> Result<ConnectToken, Error> + Clone + Send + 'static,
    ) -> Self {
        let (requests, asked) = unbounded();
        let (login_sender, logins) = bounded(THREADS * 2);
        let (resumption_sender, resumptions) = unbounded();
        for _ in 0..THREADS {
            let asked = asked.clone();
            let lobby = lobby.clone();
            let log_in = log_in.clone();
            let logins = login_sender.clone();
            let resumptions = resumption_sender.clone();
            thread::spawn(move || {
                asked.iter().all(|(number, pass)| match pass {
                    Some(pass) => resumptions.send((number, lobby.resume_token(&pass).ok())).is_ok(),
                    None => logins.send((number, log_in(number))).is_ok(),
                })
            });
        }
        Self { requests, logins, resumptions, awaited: FxHashSet::default() }
    }

    pub fn is_awaiting(&self, number: usize) -> bool {
        self.awaited.contains(&number)
    }

    /// Asks for a token: to resume with a pass, or else to log in.
    pub fn request(&mut self, number: usize, pass: Option<Pass>) {
        if self.awaited.insert(number) {
            // The threads end only once this is dropped.
            drop(self.requests.send((number, pass)));
        }
    }

    pub fn take_login(&mut self) -> Option<Login> {
        let login = self.logins.try_recv().ok()?;
        self.awaited.remove(&login.0);
        Some(login)
    }

    pub fn take_resumption(&mut self) -> Option<Resumption> {
        let resumption = self.resumptions.try_recv().ok()?;
        self.awaited.remove(&resumption.0);
        Some(resumption)
    }
}
