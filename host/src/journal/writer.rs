//! The journal's thread. It writes each page at once, syncs ten times a second, and then lets the store write.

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

use super::folder::Folder;
use crate::private_file::create_private;

/// A power cut loses this much play at most, and the time that a sync takes.
const SYNC_INTERVAL: Duration = Duration::from_millis(100);
/// Half a minute of them. The tick thread never waits, so a disk that stalls for longer breaks the journal.
const PAGES_WAITING_MAX: usize = 1024;
/// For all segments together.
const JOURNAL_BYTES_MAX: u64 = FRAME_BYTES_MAX as u64;

/// What any thread can learn of the journal.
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
    thread: JoinHandle<Folder>,
}

struct Writer<F> {
    folder: Folder,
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
        folder: Folder,
        header: &Header,
        recording: Option<&Path>,
        on_synced: impl Fn(u64) + Send + 'static,
    ) -> Result<Self> {
        let (header, health, (pages, arriving)) =
            (header.to_bytes(), Arc::<JournalHealth>::default(), sync_channel(PAGES_WAITING_MAX));
        let begin = |path: &Path| {
            begin_recording(path, &header).with_context(|| format!("{}: cannot be written", path.display()))
        };
        let (recording, (segment, journal_bytes, last_mark, frame)) =
            (recording.map(begin).transpose()?, Default::default());
        let writer = Writer {
            folder,
            header,
            segment,
            journal_bytes,
            recording,
            last_mark,
            frame,
            health: health.clone(),
            on_synced,
        };
        Ok(Self {
            health,
            pages,
            thread: thread::Builder::new().name("journal".into()).spawn(move || writer.run(&arriving))?,
        })
    }

    pub fn send(&self, page: Page) {
        // The writer sees the gap.
        drop(self.pages.try_send(page));
    }

    pub fn is_running(&self) -> bool {
        !self.thread.is_finished()
    }

    /// Waits for what has been sent to be synced.
    pub fn close(self) -> Result<Folder> {
        drop(self.pages);
        self.thread.join().map_err(|_| anyhow!("the journal's thread panicked"))
    }
}

/// An earlier recording of that name is kept, under the first free number.
fn begin_recording(path: &Path, header: &[u8]) -> io::Result<File> {
    if path.is_file() && path.metadata()?.len() > 0 {
        File::open(path)?.try_lock_shared().map_err(|_| io::Error::other("another server is recording to it"))?;
        let mut numbered = (1..).map(|number| path.with_added_extension(number.to_string()));
        let free = numbered.find(|path| !path.exists()).expect("the numbers do not end");
        tracing::info!("the recording that was in {} is now {}", path.display(), free.display());
        std::fs::rename(path, free)?;
    }
    // It will hold players' names and characters.
    let mut file = create_private(path)?;
    file.try_lock()?;
    file.write_all(header).map(|()| file)
}

impl<F: Fn(u64)> Writer<F> {
    fn run(mut self, pages: &Receiver<Page>) -> Folder {
        let (mut sync_at, mut synced_at) = (None, Instant::now());
        loop {
            let wait_until = |at: Instant| pages.recv_timeout(at.saturating_duration_since(Instant::now()));
            let page = sync_at.map_or_else(|| pages.recv().map_err(Into::into), wait_until);
            if let Ok(page) = &page {
                self.write(page);
                sync_at = sync_at.or(page.is_worth_syncing.then_some(synced_at + SYNC_INTERVAL));
            } else {
                // Pages that are waiting come before the time-out and share the sync, so a slow disk falls no further behind.
                (sync_at, synced_at) = (None, Instant::now());
                self.attempt(|writer| writer.sync());
                self.last_mark.inspect(|&mark| (self.on_synced)(mark));
            }
            if matches!(page, Err(RecvTimeoutError::Disconnected)) {
                return self.folder;
            }
        }
    }

    fn write(&mut self, page: &Page) {
        self.frame.clear();
        self.frame.shrink_to(1 << 20);
        let encoded = catch_panic(|| page.append_to(&mut self.frame));
        let follows_on = self.last_mark.replace(page.mark).is_none_or(|last| last + 1 == page.mark);
        let gap = || match &encoded {
            Err(panic) => Err(io::Error::other(format!("a page cannot be encoded: {panic}"))),
            Ok(()) if follows_on => Ok(()),
            Ok(()) => Err(io::Error::other("the disk has fallen too far behind")),
        };
        if let Some(Err(error)) = self.recording.as_mut().map(|file| gap().and_then(|()| file.write_all(&self.frame))) {
            tracing::error!("the recording has ended: {error}");
            self.recording = None;
        }
        self.attempt(|writer| gap().and_then(|()| writer.check_segment()));
        if encoded.is_ok() {
            self.attempt(|writer| writer.append(page));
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

    /// After a failure the segments go, since the store is about to get ahead of them, and saving must not wait.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> io::Result<()>) {
        if let Err(error) = work(self) {
            (self.segment, self.journal_bytes) = (None, 0);
            let trouble =
                format!("the journal cannot be written, so a crash would lose all but the saved characters: {error}");
            tracing::error!("{trouble}");
            self.health.set_trouble(Some(trouble));
            drop(
                self.folder.trim(0).inspect_err(|error| tracing::error!("the old journal cannot be deleted: {error}")),
            );
        }
    }
}
