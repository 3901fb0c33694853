//! The journal's thread. It writes each page at once, syncs ten times a second or when a page is urgent, and then lets
//! the store write.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use tickwright_data::catch_panic;
use tickwright_server::journal::{FRAME_BYTES_MAX, Header, Page};

use super::folder::JournalFolder;
use crate::private_file::create_private_file;

/// A power cut loses this much play at most, and the time that a sync takes.
const SYNC_INTERVAL: Duration = Duration::from_millis(100);
/// Half a minute of pages. The tick thread never waits, so a disk that stalls for longer breaks the journal.
const PAGES_WAITING_MAX: usize = 1024;
/// The limit for all segments together.
const JOURNAL_BYTES_MAX: u64 = FRAME_BYTES_MAX as u64;

/// The journal's status, which any thread can read.
#[derive(Default)]
pub(crate) struct JournalHealth {
    pub written_bytes: AtomicU64,
    trouble: Mutex<Option<String>>,
}

impl JournalHealth {
    pub fn trouble(&self) -> Option<String> {
        self.trouble.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn set_trouble(&self, trouble: Option<String>) {
        *self.trouble.lock().unwrap_or_else(PoisonError::into_inner) = trouble;
    }
}

pub(crate) struct JournalThread {
    pub health: Arc<JournalHealth>,
    pages: SyncSender<Page>,
    thread: JoinHandle<JournalFolder>,
}

struct Writer<F> {
    folder: JournalFolder,
    header: Vec<u8>,
    /// Absent after a failure, until the next checkpoint.
    segment: Option<(File, PathBuf)>,
    journal_bytes: u64,
    recording: Option<File>,
    last_mark: Option<u64>,
    frame: Vec<u8>,
    health: Arc<JournalHealth>,
    on_synced: F,
}

impl JournalThread {
    pub fn spawn(
        folder: JournalFolder,
        header: &Header,
        recording: Option<&Path>,
        on_synced: impl Fn(u64) + Send + 'static,
    ) -> Result<Self> {
        let header = header.to_bytes();
        let health = Arc::<JournalHealth>::default();
        let (pages, receiver) = sync_channel(PAGES_WAITING_MAX);
        let begin = |path: &Path| {
            begin_recording(path, &header).with_context(|| format!("{}: cannot be written", path.display()))
        };
        let recording = recording.map(begin).transpose()?;
        let writer = Writer {
            folder,
            header,
            segment: None,
            journal_bytes: 0,
            recording,
            last_mark: None,
            frame: Vec::new(),
            health: health.clone(),
            on_synced,
        };
        Ok(Self {
            health,
            pages,
            thread: thread::Builder::new().name("journal".into()).spawn(move || writer.run(&receiver))?,
        })
    }

    pub fn send(&self, page: Page) {
        // If the queue is full, the page is dropped. The writer notices the missing mark.
        drop(self.pages.try_send(page));
    }

    pub fn is_running(&self) -> bool {
        !self.thread.is_finished()
    }

    /// Waits for what has been sent to be synced.
    pub fn close(self) -> Result<JournalFolder> {
        drop(self.pages);
        self.thread.join().map_err(|_| anyhow!("the journal's thread panicked"))
    }
}

/// An existing recording is renamed, with the first free number as its suffix.
fn begin_recording(path: &Path, header: &[u8]) -> io::Result<File> {
    if path.is_file() && path.metadata()?.len() > 0 {
        File::open(path)?.try_lock_shared().map_err(|_| io::Error::other("another server is recording to it"))?;
        let mut numbered = (1..).map(|number| path.with_added_extension(number.to_string()));
        let free = numbered.find(|path| !path.exists()).expect("the numbers do not end");
        tracing::info!("the recording that was in {} is now {}", path.display(), free.display());
        std::fs::rename(path, free)?;
    }
    // It will hold players' names and characters.
    let mut file = create_private_file(path)?;
    file.try_lock()?;
    file.write_all(header).map(|()| file)
}

impl<F: Fn(u64)> Writer<F> {
    fn run(mut self, pages: &Receiver<Page>) -> JournalFolder {
        let mut sync_at = None;
        let mut synced_at = Instant::now();
        let mut waiting = Vec::new();
        loop {
            let wait_until = |at: Instant| pages.recv_timeout(at.saturating_duration_since(Instant::now()));
            let page = sync_at.map_or_else(|| pages.recv().map_err(Into::into), wait_until);
            let is_last = matches!(page, Err(RecvTimeoutError::Disconnected));
            if let Ok(mut page) = page {
                self.write(&page);
                waiting.append(&mut page.on_synced);
                let due_at = if page.is_urgent { synced_at } else { synced_at + SYNC_INTERVAL };
                sync_at = sync_at.into_iter().chain(page.is_worth_syncing.then_some(due_at)).min();
            } else {
                // All waiting pages are written before a sync and share it, so a slow disk can catch up.
                sync_at = None;
                synced_at = Instant::now();
                self.run_or_discard(|writer| writer.sync());
                if let Some(mark) = self.last_mark {
                    (self.on_synced)(mark);
                }
                waiting.drain(..).for_each(|run| run());
            }
            if is_last {
                return self.folder;
            }
        }
    }

    fn write(&mut self, page: &Page) {
        self.frame.clear();
        self.frame.shrink_to(1 << 20);
        let encoded = catch_panic(|| page.append_to(&mut self.frame));
        let is_consecutive = self.last_mark.replace(page.mark).is_none_or(|last| last + 1 == page.mark);
        let check_page = || match &encoded {
            Err(panic) => Err(io::Error::other(format!("a page cannot be encoded: {panic}"))),
            Ok(()) if is_consecutive => Ok(()),
            Ok(()) => Err(io::Error::other("the disk has fallen too far behind")),
        };
        if let Some(Err(error)) =
            self.recording.as_mut().map(|file| check_page().and_then(|()| file.write_all(&self.frame)))
        {
            tracing::error!("the recording has ended: {error}");
            self.recording = None;
        }
        self.run_or_discard(|writer| check_page().and_then(|()| writer.check_segment()));
        if encoded.is_ok() {
            self.run_or_discard(|writer| writer.append(page));
        }
    }

    /// Writing to a file that has been deleted succeeds, and keeps nothing.
    fn check_segment(&self) -> io::Result<()> {
        match &self.segment {
            Some((_, path)) if !path.exists() => Err(io::Error::other(format!("{} is gone", path.display()))),
            _ => Ok(()),
        }
    }

    fn append(&mut self, page: &Page) -> io::Result<()> {
        if page.is_checkpoint() {
            self.sync()?;
            self.segment.insert(self.folder.create_segment()?).0.write_all(&self.header)?;
        }
        let Some((segment, _)) = &mut self.segment else { return Ok(()) };
        self.journal_bytes += self.frame.len() as u64;
        if self.journal_bytes > JOURNAL_BYTES_MAX {
            return Err(io::Error::other(format!("it is over {} MiB", JOURNAL_BYTES_MAX >> 20)));
        }
        segment.write_all(&self.frame)?;
        self.health.written_bytes.fetch_add(self.frame.len() as u64, Relaxed);
        if page.covers() {
            self.sync()?;
            self.journal_bytes = self.folder.trim(1)?;
            self.health.set_trouble(None);
        }
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        let Some((file, path)) = &self.segment else { return Ok(()) };
        file.sync_data()?;
        tracing::trace!(segment = %path.display(), bytes = file.metadata()?.len(), "synced");
        Ok(())
    }

    /// If `work` fails, deletes the segments. Saving goes on, so they would soon be older than the store.
    fn run_or_discard(&mut self, work: impl FnOnce(&mut Self) -> io::Result<()>) {
        if let Err(error) = work(self) {
            self.segment = None;
            self.journal_bytes = 0;
            let trouble =
                format!("the journal cannot be written, so a crash would lose all but the saved characters: {error}");
            tracing::error!("{trouble}");
            self.health.set_trouble(Some(trouble));
            if let Err(error) = self.folder.trim(0) {
                tracing::error!("the old journal cannot be deleted: {error}");
            }
        }
    }
}
