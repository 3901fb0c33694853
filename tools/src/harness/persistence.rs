//! A harness's store and journal, and killing its server.

use tickwright_data::Game;
use tickwright_net::{Gateway, netcode::Issuer};
use tickwright_server::{GameCode, PLAYERS_MAX, Replay, Server};
use tickwright_store::{Contents, Record};

use super::{FIRST_TICK, Harness, database::Database, journal::MemoryJournal};

pub(super) struct Persistence {
    journal: MemoryJournal,
    database: Database,
}

impl Harness {
    /// A server with a journal in memory, and the real store on SQLite in a temporary folder.
    pub fn with_store(code: &GameCode, game: Game, seed: u64) -> Self {
        Self::new(code, game, seed).persisting_to(Database::open(None))
    }

    /// The same, on the database at a URL, as `serve --database` takes it.
    ///
    /// # Panics
    /// If the database cannot be opened.
    pub fn with_database(code: &GameCode, game: Game, seed: u64, url: &str) -> Self {
        Self::new(code, game, seed).persisting_to(Database::open(Some(url)))
    }

    fn persisting_to(mut self, database: Database) -> Self {
        self.persistence = Some(Persistence { journal: MemoryJournal::default(), database });
        self.server.begin_persisting();
        // So that even a crash before the first tick has a checkpoint to come back to.
        self.persist();
        self
    }

    /// Kills the server and starts it again from its journal, of whose unsynced bytes a share from 0 to 1 is lost.
    ///
    /// # Panics
    /// Without a store, or if the journal does not replay to the same worlds: then a system is not deterministic.
    /// State that is not registered shows only after the second checkpoint, at 10 s.
    pub fn crash(&mut self, lost_share: f64) {
        let Persistence { journal, database } = self.persistence.as_mut().expect("the harness has a store");
        database.reopen();
        let mut server = journal.recover(&self.code, lost_share);
        if let Some(space) = Replay::first_unlike(&self.server, &server) {
            panic!("`{space}` is not recovered as it was: a system keeps state that is not registered");
        }
        server.resume(self.next_seed());
        self.replace_server(server);
    }

    /// Kills the server and starts it again with only its database, as happens when a new build is deployed.
    ///
    /// # Panics
    /// Without a store.
    pub fn crash_without_journal(&mut self) {
        let mut database = self.persistence.take().expect("the harness has a store").database;
        database.reopen();
        self.persistence = Some(Persistence { journal: MemoryJournal::default(), database });
        let seed = self.next_seed();
        let mut server = Server::with_content(&self.code, self.server.content().clone(), seed, FIRST_TICK);
        server.begin_persisting();
        self.replace_server(server);
        self.persist();
    }

    /// A character as the store has it, in JSON.
    pub fn saved_character(&self, name: &str) -> Option<&str> {
        self.database()?.documents.get(name).map(|document| &**document)
    }

    /// One of the game's own records, as the store has it.
    pub fn record(&self, key: &str) -> Option<&Record> {
        self.database()?.records.get(key)
    }

    /// All that the database holds, if there is one.
    pub fn database(&self) -> Option<&Contents> {
        Some(self.persistence.as_ref()?.database.contents())
    }

    /// Passes the last tick's writes on, and the store's answers back.
    pub(super) fn persist(&mut self) {
        if let Some(Persistence { journal, database }) = &mut self.persistence {
            journal.append(self.server.take_page());
            database.step(&mut self.server, journal.synced_mark, self.now, self.database_delay);
        }
    }

    /// A real server draws a new seed at each start.
    fn next_seed(&mut self) -> u64 {
        self.crash_count += 1;
        self.seed ^ self.crash_count << 40
    }

    fn replace_server(&mut self, mut server: Server) {
        server.passes = self.server.passes.clone();
        server.linger_ms = self.server.linger_ms;
        self.server = server;
        self.issuer = Issuer::new();
        self.gateway = Gateway::new(&self.issuer, PLAYERS_MAX);
    }
}
