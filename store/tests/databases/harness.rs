//! A fresh database for each test, servers on it, and ways to break it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};
use tempfile::TempDir;
use tickwright_store::*;

/// Only a broken test waits this long.
pub const FOREVER: Duration = Duration::from_secs(120);
pub const MOMENT: Duration = Duration::from_millis(20);

/// Nothing times out or expires, unless a test shortens it.
pub const TIMING: Timing = Timing {
    lease: FOREVER,
    grace: Duration::ZERO,
    reclaim: FOREVER,
    batch: MOMENT,
    answer: FOREVER,
    timeout: FOREVER,
    retry_min: MOMENT,
    retry_max: Duration::from_millis(100),
    retry_rejected: Duration::from_millis(100),
    close: MOMENT,
};

pub struct Database {
    pub url: String,
    folder: TempDir,
}

impl Database {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let Ok(url) = std::env::var("TICKWRIGHT_TEST_POSTGRES") else {
            return Self { url: format!("sqlite:{}", folder.path().join("test.db").display()), folder };
        };
        let schema = format!("test_{:x}", getrandom::u64().unwrap());
        let database = Self { url: format!("{url}&options[search_path]={schema}"), folder };
        database.execute(&format!("CREATE SCHEMA {schema}"));
        database
    }

    /// For a test of what only PostgreSQL does.
    pub fn postgres() -> Self {
        let database = Self::new();
        assert!(database.is_postgres(), "run this through store/check");
        database
    }

    pub fn is_postgres(&self) -> bool {
        self.url.starts_with("postgres")
    }

    pub fn state(&self, server: &str) -> PathBuf {
        self.folder.path().join(server)
    }

    pub fn options(&self, server: &str) -> Options {
        Options { state: self.state(server), url: Some(self.url.clone()), timing: TIMING }
    }

    /// Starts or restarts the server of that name.
    pub fn open(&self, server: &str) -> Server {
        self.open_with(server, TIMING)
    }

    pub fn open_with(&self, server: &str, timing: Timing) -> Server {
        Server::open(Options { timing, ..self.options(server) })
    }

    pub async fn connect(&self) -> AnyConnection {
        sqlx::any::install_default_drivers();
        AnyConnection::connect(&format!("{}{}", self.url, if self.is_postgres() { "" } else { "?mode=rwc" }))
            .await
            .unwrap()
    }

    /// Runs SQL as an operator would, and returns the first column.
    pub fn execute(&self, sql: &str) -> Vec<Option<String>> {
        block_on(async {
            let mut connection = self.connect().await;
            let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut connection).await.unwrap();
            connection.close().await.unwrap();
            rows.iter().map(|row| row.get(0)).collect()
        })
    }

    pub fn number(&self, sql: &str) -> u64 {
        self.execute(&format!("SELECT CAST(({sql}) AS TEXT)")).remove(0).unwrap().parse().unwrap()
    }

    pub fn document(&self, name: &str) -> Option<String> {
        self.execute(&format!("SELECT document FROM characters WHERE name = '{name}'")).remove(0)
    }

    pub fn leases(&self) -> u64 {
        self.number("SELECT count(holder) FROM characters")
    }

    /// PostgreSQL is really killed. SQLite has no server to kill, so it loses a table that every write needs.
    pub fn stop(&self) -> Undo<'_> {
        if !self.is_postgres() {
            self.execute("ALTER TABLE servers RENAME TO away");
            return self.undo_with("ALTER TABLE away RENAME TO servers");
        }
        let control = |arguments: &[&str]| {
            let program = std::env::var("TICKWRIGHT_TEST_POSTGRES_CONTROL").unwrap();
            assert!(Command::new(program).args(arguments).status().unwrap().success());
        };
        control(&["stop", "--mode=immediate"]);
        Undo(Box::new(move || control(&["start"])))
    }

    /// Makes the database reject each `event`, such as `UPDATE ON characters`, that meets a condition.
    pub fn reject(&self, event: &str, condition: &str) -> Undo<'_> {
        if self.is_postgres() {
            return self.raise("check_violation", event, condition);
        }
        self.execute(&format!(
            "CREATE TRIGGER veto BEFORE {event} WHEN {condition} BEGIN SELECT RAISE(ABORT, 'vetoed'); END"
        ));
        self.undo_with("DROP TRIGGER veto")
    }

    /// Makes PostgreSQL raise the error of that name.
    pub fn raise(&self, error: &str, event: &str, condition: &str) -> Undo<'_> {
        self.execute(&format!(
            "CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS
                $$ BEGIN RAISE {error} USING MESSAGE = 'vetoed: {error}'; END $$;
             CREATE TRIGGER veto BEFORE {event} FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION veto()"
        ));
        self.undo_with("DROP FUNCTION veto CASCADE")
    }

    /// Stops one server from renewing its leases, and so from writing, until another evicts it.
    pub fn cut_off(&self, server: &str) -> Undo<'_> {
        let id = std::fs::read_to_string(self.state(server).join("server-id")).unwrap();
        self.reject("UPDATE ON servers", &format!("NEW.id = '{}'", id.trim()))
    }

    pub fn undo_with(&self, sql: &'static str) -> Undo<'_> {
        Undo(Box::new(move || drop(self.execute(sql))))
    }
}

/// Mends the database when it is dropped.
#[must_use]
pub struct Undo<'a>(Box<dyn Fn() + 'a>);

impl Drop for Undo<'_> {
    fn drop(&mut self) {
        self.0();
    }
}

/// A store whose journal has synced tick 0. Dropping it is a crash.
pub struct Server {
    store: Store,
    inbox: RefCell<VecDeque<Answer>>,
    barriers: Cell<u32>,
}

impl Deref for Server {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Server {
    pub fn open(options: Options) -> Self {
        let store = Store::open(options).unwrap();
        store.handle().journal_synced(0);
        Self { store, inbox: RefCell::default(), barriers: Cell::new(0) }
    }

    pub fn close(self) {
        self.try_close().unwrap();
    }

    pub fn try_close(self) -> Result<(), Error> {
        self.store.close()
    }

    pub fn sync(&self, tick: u64) {
        self.handle().journal_synced(tick);
    }

    pub fn health(&self) -> Health {
        self.handle().health()
    }

    #[track_caller]
    pub fn answer(&self) -> Answer {
        let mut inbox = self.inbox.borrow_mut();
        until(|| {
            inbox.extend(self.answers());
            !inbox.is_empty()
        });
        inbox.pop_front().unwrap()
    }

    #[track_caller]
    pub fn try_claim(&self, name: &str) -> Result<(u64, Option<String>), ClaimError> {
        self.send(claim(name));
        match self.answer() {
            Answer::Claimed { name: answered, tenure, document, .. } if answered == name => Ok((tenure, document)),
            Answer::Refused { name: answered, why } if answered == name => Err(why),
            other => panic!("a claim of {name:?} got {other:?}"),
        }
    }

    /// Returns the tenure.
    #[track_caller]
    pub fn claim(&self, name: &str) -> u64 {
        self.try_claim(name).unwrap().0
    }

    /// Claims that many new characters at once, and returns their names. Each has tenure 1.
    pub fn claim_crowd(&self, count: usize) -> Vec<String> {
        let names: Vec<_> = (0..count).map(|index| format!("player-{index}")).collect();
        names.iter().for_each(|name| self.send(claim(name)));
        names.iter().for_each(|_| assert!(matches!(self.answer(), Answer::Claimed { tenure: 1, .. })));
        names
    }

    #[track_caller]
    pub fn reclaim(&self, name: &str, tenure: u64, tick: u64) -> Answer {
        self.send(Request::Reclaim { name: name.into(), tenure, tick });
        self.answer()
    }

    pub fn save(&self, name: &str, tenure: u64, tick: u64, document: &str, urgency: Urgency) {
        self.send(Request::Save { save: character(name, tenure, document), tick, urgency });
    }

    #[track_caller]
    pub fn transact(&self, id: u128, operations: impl Into<Vec<Operation>>) -> Outcome {
        self.send(Request::Transact { id, tick: 0, operations: operations.into() });
        match self.answer() {
            Answer::Transacted { id: answered, outcome } if answered == id => outcome,
            other => panic!("transaction {id} got {other:?}"),
        }
    }

    /// Returns once the store has had the chance to write all that was sent, and fails if that brought an answer.
    #[track_caller]
    pub fn barrier(&self) {
        for _ in 0..2 {
            self.claim(&format!("barrier-{}", self.barriers.replace(self.barriers.get() + 1)));
        }
    }

    #[track_caller]
    pub fn until_written(&self) {
        until(|| self.health().waiting_writes == 0);
    }

    #[track_caller]
    pub fn until_troubled(&self) -> String {
        let mut trouble = None;
        until(|| {
            trouble = self.health().trouble;
            trouble.is_some()
        });
        trouble.unwrap()
    }

    #[track_caller]
    pub fn until_healthy(&self) {
        until(|| self.health().trouble.is_none());
    }
}

#[track_caller]
pub fn error_of(options: Options) -> Error {
    Store::open(options).err().expect("it opened")
}

#[track_caller]
pub fn until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < FOREVER / 2, "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    runtime().block_on(work)
}

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// A new character gets the ids of [`identity`].
pub fn claim(name: &str) -> Request {
    Request::Claim { name: name.into(), new_identity: identity(name) }
}

pub fn identity(name: &str) -> Identity {
    let id = |kind: &str| format!("{:032x}", BuildHasherDefault::<DefaultHasher>::new().hash_one((kind, name)));
    Identity { character: id("character"), account: id("account") }
}

pub fn character(name: &str, tenure: u64, document: &str) -> CharacterSave {
    let document = document.to_owned();
    CharacterSave { name: name.into(), tenure, last_delivery: 0, document: Box::new(|| document) }
}

pub fn claimed(name: &str, tenure: u64, document: &str) -> Answer {
    Answer::Claimed { name: name.into(), tenure, document: Some(document.into()), identity: identity(name) }
}

pub fn saved(name: &str, tenure: u64, tick: u64) -> Answer {
    Answer::Saved { name: name.into(), tenure, tick }
}

pub fn lost(name: &str, tenure: u64) -> Answer {
    Answer::Lost { name: name.into(), tenure }
}

pub fn reclaimed(name: &str, tenure: u64) -> Answer {
    Answer::Reclaimed { name: name.into(), tenure }
}

pub fn get(key: &str) -> Operation {
    Operation::Get { key: key.into() }
}

pub fn put(key: &str, value: &str, if_version: Option<u64>) -> Operation {
    Operation::Put { key: key.into(), value: value.into(), if_version }
}

pub fn add(key: &str, amount: i64) -> Operation {
    Operation::Add { key: key.into(), amount }
}

pub fn remove(key: &str, if_version: Option<u64>) -> Operation {
    Operation::Remove { key: key.into(), if_version }
}

pub fn record(value: &str, version: u64) -> Option<Record> {
    Some(Record { value: value.into(), version })
}
