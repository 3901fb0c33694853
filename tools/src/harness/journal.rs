//! A harness's journal, in memory. It syncs late, as a disk does, so a crash can lose its end.

use tickwright_server::{
    GameCode, Replay, Server,
    journal::{Header, OnSynced, Page, PageReader},
};

/// As the real journal does at 30 Hz.
const SYNC_INTERVAL_PAGES: u64 = 3;

#[derive(Default)]
pub(super) struct MemoryJournal {
    /// The pages since the last checkpoint that was covered, and where the newest checkpoint is among them.
    bytes: Vec<u8>,
    checkpoint_start: usize,
    synced_bytes: usize,
    pub synced_mark: Option<u64>,
    /// An urgent page is synced within the next tick.
    urgent_mark: Option<u64>,
    waiting: Vec<OnSynced>,
}

impl MemoryJournal {
    pub fn append(&mut self, mut page: Page) {
        if let Some(mark) = self.urgent_mark {
            self.sync(mark);
        }
        if page.is_checkpoint() {
            self.checkpoint_start = self.bytes.len();
        }
        page.append_to(&mut self.bytes);
        self.waiting.append(&mut page.on_synced);
        self.urgent_mark = page.is_urgent.then_some(page.mark);
        if page.covers() {
            self.bytes.drain(..std::mem::take(&mut self.checkpoint_start));
        }
        if page.covers() || page.mark.is_multiple_of(SYNC_INTERVAL_PAGES) {
            self.sync(page.mark);
        }
    }

    fn sync(&mut self, mark: u64) {
        self.synced_bytes = self.bytes.len();
        self.synced_mark = Some(mark);
        self.urgent_mark = None;
        self.waiting.drain(..).for_each(|run| run());
    }

    /// Loses so much of what was not synced, and gives the server that the rest comes to.
    pub fn recover(&mut self, code: &GameCode, lost_share: f64) -> Server {
        let unsynced_bytes = self.bytes.len() - self.synced_bytes;
        self.bytes.truncate(self.bytes.len() - (unsynced_bytes as f64 * lost_share) as usize);
        let header = Header { build: 0, game: String::new() }.to_bytes();
        let file = [&header[..], &self.bytes].concat();
        let mut pages = PageReader::open(&file[..]).expect("it has a header").0;
        let mut replay = Replay::new(code);
        while let Some(page) = pages.next_page().expect("the journal can be read") {
            replay.apply(page).expect("the journal can be replayed");
        }
        assert_eq!(replay.first_difference, None, "replaying the journal gave another world, from this tick");
        // As on disk, the whole pages stay until the next checkpoint is covered.
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.truncate(pages.whole_bytes as usize - header.len());
        *self = Self { synced_bytes: bytes.len(), bytes, ..Self::default() };
        replay.finish().expect("the journal begins with a checkpoint")
    }
}
