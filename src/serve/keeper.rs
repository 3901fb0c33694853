//! What makes a server last: the store, the journal, and picking up from them at the start.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tickwright_data::Game;
use tickwright_store::{Handle, Options, Request, Store, Timing};

use super::HostOptions;
use crate::{
    App, Server,
    journal::{Folder, Header, JournalHealth, JournalThread, Page},
    profile::Chore,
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

/// How saving is going, for any thread.
#[derive(Clone)]
pub(crate) struct KeeperHealth {
    pub store: Handle,
    pub journal: Arc<JournalHealth>,
}

impl Keeper {
    /// Gives the server as it was at a crash, or else a new one, and the bytes of its content.
    pub fn open(app: &App, game: Game, options: &HostOptions) -> Result<(Self, Server, Vec<u8>)> {
        let store = Store::open(Options {
            state: options.state.clone(),
            url: options.database.clone(),
            timing: Timing::default(),
        })?;
        let source =
            options.watch.as_ref().map(|folder| folder.canonicalize().context("the game's folder cannot be found"));
        let source = source.transpose()?.map_or("with no folder".into(), |folder| folder.display().to_string());
        let (folder, header) = (Folder::in_state(&options.state), Header::here(source)?);

        let next_edition = |server: &Server| edition_after(&server.content().game, &game, options);
        let (server, bytes) = match folder.recover(app, &header, |server| next_edition(server).map(drop))? {
            Some(mut server) => {
                tracing::info!(tick = server.last_tick(), "the world is recovered from the journal");
                let (content, bytes) = app.content(Arc::new(next_edition(&server)?));
                server.carry_on(getrandom::u64()?);
                server.reload(content);
                (server, bytes)
            }
            None => {
                let (content, bytes) = app.content(Arc::new(game));
                let mut server = Server::with_content(app, content, getrandom::u64()?, 0);
                server.begin_keeping();
                (server, bytes)
            }
        };
        let handle = store.handle();
        let journal =
            JournalThread::spawn(folder, &header, options.record.as_deref(), move |mark| handle.journal_synced(mark))?;
        Ok((Self { store, journal }, server, bytes))
    }

    pub fn health(&self) -> KeeperHealth {
        KeeperHealth { store: self.store.handle(), journal: self.journal.health.clone() }
    }

    /// Takes what a tick has to keep, and gives it the store's answers. Fails if either thread has died.
    pub fn collect(&self, server: &mut Server) -> Result<Consignment> {
        ensure!(self.store.is_running() && self.journal.is_running(), "the store's or the journal's thread has died");
        let mut taken = Consignment::default();
        server.between_ticks(Chore::Journal, |server| taken.page = server.take_page());
        server.between_ticks(Chore::SaveCharacters, |server| {
            taken.requests = server.take_requests();
            self.store.answers().for_each(|answer| server.take_answer(answer));
        });
        Ok(taken)
    }

    /// Wakes both threads. Either may take the caller's core, so this comes after a tick's snapshots are on their way.
    pub fn keep(&self, Consignment { page, requests }: Consignment) {
        self.journal.send(page);
        self.store.send_all(requests);
    }

    /// Once the store has everyone, the next start needs no journal.
    pub fn close(self, server: &mut Server) -> Result<()> {
        self.keep(self.collect(server)?);
        let folder = self.journal.close()?;
        self.store.close()?;
        folder.trim(0).map(drop).context("the journal cannot be deleted")
    }
}

impl KeeperHealth {
    pub fn troubles(&self) -> impl Iterator<Item = String> {
        self.store.health().trouble.into_iter().chain(self.journal.trouble())
    }
}

/// The game as its files are now, with the ids that a recovered world knows its rows by.
fn edition_after(recovered: &Game, loaded: &Game, options: &HostOptions) -> Result<Game> {
    ensure!(recovered.settings.tick_hz == loaded.settings.tick_hz, "the tick rate has changed");
    let game = Game { tables: recovered.tables.clone(), ..loaded.clone() };
    match &options.watch {
        Some(folder) => Ok(game.reload(folder)?.game),
        None => Some(game).filter(|game| game.tables == loaded.tables).context("the tables have changed"),
    }
}
