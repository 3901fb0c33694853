//! A harness's disk and database, in memory: a journal that syncs late, and a store that waits for it.

use std::collections::{BTreeMap, HashMap, VecDeque};

use tickwright_server::{
    GameCode, Replay, Server,
    journal::{Header, PageReader},
};
use tickwright_store::{Answer, Outcome, RecordBook, Request, Urgency};

/// As the real journal does at 30 Hz.
const SYNC_INTERVAL_PAGES: u64 = 3;

#[derive(Default)]
pub(super) struct Vault {
    /// The pages since the last checkpoint that was covered, and where the newest checkpoint is among them.
    journal: Vec<u8>,
    checkpoint_start: usize,
    /// The length and the mark at the last sync.
    synced: (usize, Option<u64>),
    waiting: VecDeque<Request>,
    pub characters: BTreeMap<String, Row>,
    pub records: RecordBook,
    outcomes: HashMap<u128, Outcome>,
}

#[derive(Default)]
pub(super) struct Row {
    tenure: u64,
    mark: u64,
    pub document: Option<String>,
}

impl Vault {
    pub fn after_tick(&mut self, server: &mut Server) {
        let page = server.take_page();
        if page.is_checkpoint() {
            self.checkpoint_start = self.journal.len();
        }
        page.append_to(&mut self.journal);
        if page.covers() {
            self.journal.drain(..std::mem::take(&mut self.checkpoint_start));
        }
        if page.covers() || page.mark.is_multiple_of(SYNC_INTERVAL_PAGES) {
            self.synced = (self.journal.len(), Some(page.mark));
        }
        self.waiting.extend(server.take_requests());
        let is_due = |request: &mut Request, synced| match request {
            Request::Save { tick, .. } | Request::Transact { tick, .. } | Request::Forget { tick, .. } => {
                Some(*tick) <= synced
            }
            Request::Claim { .. } | Request::Reclaim { .. } | Request::Release { .. } => true,
        };
        while let Some(request) = self.waiting.pop_front_if(|request| is_due(request, self.synced.1)) {
            self.serve(request).into_iter().for_each(|answer| server.take_answer(answer));
        }
    }

    /// Loses what was waiting and so much of what was not synced, and gives the server that the rest comes to.
    pub fn recover(&mut self, code: &GameCode, lost_share: f64) -> Server {
        self.waiting.clear();
        let unsynced_bytes = self.journal.len() - self.synced.0;
        self.journal.truncate(self.journal.len() - (unsynced_bytes as f64 * lost_share) as usize);
        let header = Header { build: 0, game: String::new() }.to_bytes();
        let file = [&header[..], &self.journal].concat();
        let (mut pages, mut redo) = (PageReader::open(&file[..]).expect("it has a header").0, Replay::new(code));
        while let Some(page) = pages.next_page().expect("the journal can be read") {
            redo.turn(page).expect("the journal can be replayed");
        }
        assert_eq!(redo.first_difference, None, "replaying the journal gave another world, from this tick");
        // As on disk, the whole pages stay until the next checkpoint is covered.
        self.journal.truncate(pages.whole_bytes as usize - header.len());
        self.synced.0 = self.journal.len();
        redo.finish().expect("the journal begins with a checkpoint")
    }

    fn serve(&mut self, request: Request) -> Option<Answer> {
        match request {
            Request::Claim { name } => {
                let row = self.characters.entry(name.clone()).or_default();
                (row.tenure, row.mark) = (row.tenure + 1, 0);
                Some(Answer::Claimed { name, tenure: row.tenure, document: row.document.clone() })
            }
            Request::Reclaim { name, tenure, tick } => match &self.characters[&name] {
                row if row.tenure == tenure && row.mark <= tick => Some(Answer::Reclaimed { name, tenure }),
                _ => Some(Answer::Lost { name, tenure }),
            },
            Request::Save { name, tenure, tick, document, urgency } => {
                let row = self.characters.get_mut(&name).expect("it was claimed");
                if row.tenure != tenure {
                    return Some(Answer::Lost { name, tenure });
                }
                if row.mark <= tick {
                    (row.mark, row.document) = (tick, Some(document()));
                }
                (urgency != Urgency::Routine).then_some(Answer::Saved { name, tenure, tick })
            }
            Request::Transact { id, operations, .. } => {
                let outcome = self.outcomes.get(&id).cloned().unwrap_or_else(|| self.records.transact(&operations));
                self.outcomes.insert(id, outcome.clone());
                Some(Answer::Transacted { id, outcome })
            }
            Request::Forget { id, .. } => self.outcomes.remove(&id).and(None),
            Request::Release { .. } => None,
        }
    }
}
