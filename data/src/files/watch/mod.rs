//! Reloads a game whenever its tables or settings are saved.

mod activity;
mod snapshot;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use self::activity::Activity;
pub use self::snapshot::Snapshot;
use super::folder::Folder;
use super::reload::reload;
use crate::{Errors, Game, Reloaded};

/// How often to see whether the path still leads to the watched folder. No event says so if a link is redirected.
const FOLDER_CHECK_PERIOD: Duration = Duration::from_millis(200);

/// A thread that reloads a game whenever its tables or settings are saved. Dropping it stops the thread.
pub struct Watcher {
    messages: Sender<Message>,
    thread: Option<JoinHandle<()>>,
}

impl Watcher {
    /// Calls `report`, on the watcher's thread, with the outcome of each save from now on, even one that changes
    /// nothing. Each good reload is the base of the next.
    ///
    /// Saves in quick succession share a report. On Linux, nothing is read while a written table is still open;
    /// elsewhere, until writing has paused.
    pub fn start(
        folder: &Path,
        running: Arc<Game>,
        report: impl FnMut(Result<Reloaded, Errors>) + Send + 'static,
    ) -> io::Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let folder = std::path::absolute(folder)?;
        let watch = Some(Watch::start(&folder, messages.clone())?);
        let worker = Worker { folder, watch, activity: Activity::native(), messages: messages.clone(), inbox };
        let thread = thread::Builder::new().name("watcher".into()).spawn(move || _ = worker.run(running, report))?;
        Ok(Self { messages, thread: Some(thread) })
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // Either fails only if `report` panicked, which has been printed already.
        self.messages.send(Message::Stop).ok();
        self.thread.take().map(JoinHandle::join);
    }
}

enum Message {
    Files(notify::Result<Event>),
    Stop,
}

struct Stopped;

struct Worker {
    folder: PathBuf,
    /// Absent while there is no folder to watch.
    watch: Option<Watch>,
    activity: Activity,
    messages: Sender<Message>,
    inbox: Receiver<Message>,
}

impl Worker {
    fn run(mut self, mut running: Arc<Game>, mut report: impl FnMut(Result<Reloaded, Errors>)) -> Result<(), Stopped> {
        loop {
            let until_due = self.activity.due().map(|due| due.saturating_duration_since(Instant::now()));
            self.receive(until_due.unwrap_or(Duration::MAX).min(FOLDER_CHECK_PERIOD))?;
            self.follow_folder();
            if let Some(snapshot) = self.snapshot_if_due()? {
                let outcome = reload(&running, Folder::Snapshot(&snapshot));
                if let Ok(reloaded) = &outcome {
                    running = Arc::new(reloaded.game.clone());
                }
                report(outcome);
            }
        }
    }

    /// A copy of the files, if a save has ended and no other disturbs the copying.
    fn snapshot_if_due(&mut self) -> Result<Option<Snapshot>, Stopped> {
        if self.activity.due().is_none_or(|due| due > Instant::now()) {
            return Ok(None);
        }
        self.activity.begin_reading();
        let snapshot = Snapshot::take(&self.folder);
        if let Some(watch) = &mut self.watch {
            watch.flush();
        }
        self.receive(Duration::ZERO)?;
        self.follow_folder();
        let empty_files = snapshot.empty_files().map(|path| self.folder.join(path));
        Ok(self.activity.end_reading(empty_files, Instant::now()).then_some(snapshot))
    }

    /// Waits for one message, and takes any others that have arrived.
    fn receive(&mut self, timeout: Duration) -> Result<(), Stopped> {
        for message in self.inbox.recv_timeout(timeout).into_iter().chain(self.inbox.try_iter()) {
            match message {
                Message::Stop => return Err(Stopped),
                Message::Files(Ok(event)) if self.is_folder_removal(&event) => {
                    self.watch = None;
                    self.activity.lose_track(Instant::now());
                }
                Message::Files(Ok(event)) => self.activity.note(&event, Instant::now()),
                Message::Files(Err(_)) => self.activity.lose_track(Instant::now()),
            }
        }
        Ok(())
    }

    /// A folder made in place of a removed one may get the same identity.
    fn is_folder_removal(&self, event: &Event) -> bool {
        matches!(event.kind, EventKind::Remove(_)) && event.paths.contains(&self.folder)
    }

    fn follow_folder(&mut self) {
        let watched = |worker: &Self| worker.watch.as_ref().map(|watch| watch.identity);
        let before = watched(self);
        if Identity::of(&self.folder).ok() != before {
            self.watch = Watch::start(&self.folder, self.messages.clone()).ok();
        }
        if watched(self) != before {
            self.activity.lose_track(Instant::now());
        }
    }
}

/// The operating system's watch on one folder.
struct Watch {
    identity: Identity,
    source: RecommendedWatcher,
}

impl Watch {
    fn start(folder: &Path, messages: Sender<Message>) -> io::Result<Self> {
        let identity = Identity::of(folder)?;
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let forward = move |event| _ = messages.send(Message::Files(event));
        let mut source = RecommendedWatcher::new(forward, config).map_err(io::Error::other)?;
        source.watch(folder, RecursiveMode::NonRecursive).map_err(io::Error::other)?;
        Ok(Self { identity, source })
    }

    /// Waits until the events of every write so far have been forwarded, which only inotify can promise.
    fn flush(&mut self) {
        if cfg!(target_os = "linux") {
            // An update empties the kernel's queue, and the next request is answered once all of it is forwarded.
            self.source.update_paths(Vec::new()).ok();
            self.source.watched_paths().ok();
        }
    }
}

/// Tells a folder from another that takes its path.
#[derive(Clone, Copy, PartialEq)]
struct Identity {
    created: Option<SystemTime>,
    #[cfg(unix)]
    inode: u64,
}

impl Identity {
    fn of(folder: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(folder)?;
        Ok(Self {
            created: metadata.created().ok(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&metadata),
        })
    }
}
