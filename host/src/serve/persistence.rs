//! Opens the store and the journal, and passes each tick's writes to them.

use anyhow::{Context, Result, ensure};
use tickwright_server::{GameCode, Server, journal::Page, profile::ServerTask};
use tickwright_store::{Options, Request, Store, Timing};

use super::{
    options::HostOptions,
    recovery::{GameFiles, InitialWorld, journal_header},
};
use crate::{
    journal::{folder::JournalFolder, writer::JournalThread},
    status::persistence::PersistenceHealth,
};

pub(super) struct Persistence {
    store: Store,
    journal: JournalThread,
}

/// One tick's writes to the journal and the store.
#[derive(Default)]
pub(super) struct TickWrites {
    page: Page,
    requests: Vec<Request>,
}

impl Persistence {
    /// Also returns the world to start with.
    pub fn open(code: &GameCode, files: GameFiles, options: &HostOptions) -> Result<(Self, InitialWorld)> {
        // The store locks the state folder, so it comes first.
        let store = Store::open(Options {
            state: options.state.clone(),
            url: options.database.clone(),
            timing: Timing::default(),
        })?;
        let header = journal_header(options.watch.as_deref())?;
        let world = InitialWorld::open(code, files, &header, options)?;
        let folder = JournalFolder::in_state(&options.state);
        let handle = store.handle();
        let journal =
            JournalThread::spawn(folder, &header, options.record.as_deref(), move |mark| handle.journal_synced(mark))?;
        Ok((Self { store, journal }, world))
    }

    pub fn health(&self) -> PersistenceHealth {
        PersistenceHealth { store: self.store.handle(), journal: self.journal.health.clone() }
    }

    pub fn check_threads(&self) -> Result<()> {
        ensure!(self.store.is_running(), "the store's thread has died");
        ensure!(self.journal.is_running(), "the journal's thread has died");
        Ok(())
    }

    /// Takes the last tick's writes from the server, and gives it the store's answers.
    pub fn collect(&self, server: &mut Server) -> TickWrites {
        let mut writes = TickWrites::default();
        server.between_ticks(ServerTask::Journal, |server| writes.page = server.take_page());
        server.between_ticks(ServerTask::SaveCharacters, |server| {
            writes.requests = server.take_requests();
            self.store.answers().for_each(|answer| server.take_answer(answer));
        });
        writes
    }

    /// Call this after the snapshots are sent: it wakes two threads, and either may take the caller's core.
    pub fn write(&self, TickWrites { page, requests }: TickWrites) {
        self.journal.send(page);
        self.store.send_all(requests);
    }

    /// Deletes the journal once all characters are saved, because the next start does not need it.
    pub fn close(self, server: &mut Server) -> Result<()> {
        self.write(self.collect(server));
        let folder = self.journal.close();
        self.store.close()?;
        folder?.trim(0).map(drop).context("the journal cannot be deleted")
    }
}
