//! A harness's database: the real store, which takes one step after each tick.

use std::{cell::OnceCell, collections::VecDeque, time::Duration};

use tempfile::TempDir;
use tickwright_server::Server;
use tickwright_store::{Answer, Contents, Request, SteppedStore};

pub(super) struct Database {
    /// Absent only while it is reopened.
    store: Option<SteppedStore>,
    url: Option<String>,
    folder: TempDir,
    /// On their way, each with the time at which it set out.
    requests: VecDeque<(Duration, Request)>,
    answers: VecDeque<(Duration, Answer)>,
    /// Read when a test first asks after a step.
    contents: OnceCell<Contents>,
}

impl Database {
    /// Without a URL, it is SQLite in a temporary folder.
    pub fn open(url: Option<&str>) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder can be made");
        let (requests, answers, contents) = Default::default();
        let mut database = Self { store: None, url: url.map(String::from), folder, requests, answers, contents };
        database.reopen();
        database
    }

    /// Loses all that was not written, as a killed process does.
    pub fn reopen(&mut self) {
        self.requests.clear();
        self.answers.clear();
        // The store locks its folder, so the old one has to go first.
        self.store = None;
        let store = SteppedStore::open(self.folder.path(), self.url.as_deref());
        self.store = Some(store.unwrap_or_else(|error| panic!("the harness cannot open its database: {error}")));
    }

    /// Requests and answers each take `delay` on their way, and an answer comes no sooner than the next tick.
    pub fn step(&mut self, server: &mut Server, synced_mark: Option<u64>, now: Duration, delay: Duration) {
        self.requests.extend(server.take_requests().into_iter().map(|request| (now, request)));
        while let Some((_, answer)) = self.answers.pop_front_if(|(sent_at, _)| *sent_at + delay <= now) {
            server.take_answer(answer);
        }
        let arrived_count = self.requests.partition_point(|(sent_at, _)| *sent_at + delay <= now);
        if arrived_count > 0 || self.store().has_waiting_writes() {
            let arrived = self.requests.drain(..arrived_count).map(|(_, request)| request).collect();
            let answers = self.store().step(arrived, synced_mark);
            self.answers.extend(answers.into_iter().map(|answer| (now, answer)));
            self.contents.take();
        }
    }

    pub fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| self.store().contents().expect("the harness's database can be read"))
    }

    fn store(&self) -> &SteppedStore {
        self.store.as_ref().expect("it is open")
    }
}
