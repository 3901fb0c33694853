//! What makes a server last: the store, the journal, and picking up from them at the start.

use anyhow::{Context, Result, ensure};
use tickwright_server::{GameCode, Server, journal::Page, profile::Chore};
use tickwright_store::{Options, Request, Store, Timing};

use super::{
    options::HostOptions,
    recovery::{FirstWorld, GameFiles, journal_header},
};
use crate::{
    journal::{folder::Folder, writer::JournalThread},
    status::keeper::KeeperHealth,
};

pub(super) struct Keeper {
    store: Store,
    journal: JournalThread,
}

/// What one tick has for the journal and the store.
#[derive(Default)]
pub(super) struct Consignment {
    page: Page,
    requests: Vec<Request>,
}

impl Keeper {
    /// Also gives the world to start with.
    pub fn open(code: &GameCode, files: GameFiles, options: &HostOptions) -> Result<(Self, FirstWorld)> {
        // The store locks the state folder, so it comes first.
        let store = Store::open(Options {
            state: options.state.clone(),
            url: options.database.clone(),
            timing: Timing::default(),
        })?;
        let header = journal_header(options.watch.as_deref())?;
        let world = FirstWorld::open(code, files, &header, options)?;
        let (folder, handle) = (Folder::in_state(&options.state), store.handle());
        let journal =
            JournalThread::spawn(folder, &header, options.record.as_deref(), move |mark| handle.journal_synced(mark))?;
        Ok((Self { store, journal }, world))
    }

    pub fn health(&self) -> KeeperHealth {
        KeeperHealth { store: self.store.handle(), journal: self.journal.health.clone() }
    }

    pub fn check_threads(&self) -> Result<()> {
        ensure!(self.store.is_running(), "the store's thread has died");
        ensure!(self.journal.is_running(), "the journal's thread has died");
        Ok(())
    }

    /// Takes what a tick has to keep, and gives it the store's answers.
    pub fn collect(&self, server: &mut Server) -> Consignment {
        let mut taken = Consignment::default();
        server.between_ticks(Chore::Journal, |server| taken.page = server.take_page());
        server.between_ticks(Chore::SaveCharacters, |server| {
            taken.requests = server.take_requests();
            self.store.answers().for_each(|answer| server.take_answer(answer));
        });
        taken
    }

    /// Wakes both threads. Either may take the caller's core, so this comes after a tick's snapshots are on their way.
    pub fn keep(&self, Consignment { page, requests }: Consignment) {
        self.journal.send(page);
        self.store.send_all(requests);
    }

    /// Once the store has everyone, the next start needs no journal.
    pub fn close(self, server: &mut Server) -> Result<()> {
        self.keep(self.collect(server));
        let folder = self.journal.close();
        self.store.close()?;
        folder?.trim(0).map(drop).context("the journal cannot be deleted")
    }
}
