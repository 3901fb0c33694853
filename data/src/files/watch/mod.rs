//! Reloads a game whenever its tables, maps or settings are saved.

mod activity;
mod folders;
mod snapshot;
mod sources;

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, io};

use notify::Event;

use self::activity::Activity;
use self::folders::Folders;
pub use self::snapshot::Snapshot;
use self::sources::Sources;
use super::folder::Folder;
use super::reload::reload;
use crate::{Errors, Game, Reloaded};

/// How often to see whether the paths still lead to the watched folders. No event says so if a link is redirected.
const FOLDER_CHECK_PERIOD: Duration = Duration::from_millis(200);

/// A thread that reloads a game whenever its tables, maps or settings are saved. Dropping it stops the thread.
pub struct Watcher {
    messages: Sender<Message>,
    thread: Option<JoinHandle<()>>,
}

impl Watcher {
    /// Calls `report`, on the watcher's thread, with the outcome of each save from now on, even one that changes
    /// nothing. Each good reload is the base of the next.
    ///
    /// Saves in quick succession share a report. On Linux, nothing is read while a written file is still open;
    /// elsewhere, until writing has paused.
    pub fn start(
        folder: &Path,
        running: Arc<Game>,
        report: impl FnMut(Result<Reloaded, Errors>) + Send + 'static,
    ) -> io::Result<Self> {
        let (messages, inbox) = mpsc::channel();
        fs::read_dir(folder)?;
        let sources = Sources::of(&running, std::path::absolute(folder)?);
        let located = sources.locate();
        let events = messages.clone();
        let folders = Folders::watch(&located.folders(), move |event| _ = events.send(Message::Files(event)))?;
        let worker = Worker { sources, folders, activity: Activity::native(located), inbox };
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
    sources: Sources,
    folders: Folders,
    activity: Activity,
    inbox: Receiver<Message>,
}

impl Worker {
    fn run(mut self, mut running: Arc<Game>, mut report: impl FnMut(Result<Reloaded, Errors>)) -> Result<(), Stopped> {
        loop {
            let until_due = self.activity.due().map(|due| due.saturating_duration_since(Instant::now()));
            self.receive(until_due.unwrap_or(Duration::MAX).min(FOLDER_CHECK_PERIOD))?;
            self.follow_folders();
            let Some(snapshot) = self.snapshot_if_due()? else { continue };
            let outcome = reload(&running, Folder::Snapshot(&snapshot));
            let mut new_links = snapshot.into_missed();
            if !new_links.is_empty() {
                self.sources.links.append(&mut new_links);
                self.follow_folders();
                self.activity.read_again(Instant::now());
                continue;
            }
            if let Ok(reloaded) = &outcome {
                running = Arc::new(reloaded.game.clone());
            }
            report(outcome);
        }
    }

    /// A copy of the files, if a save has ended and no other disturbs the copying.
    fn snapshot_if_due(&mut self) -> Result<Option<Snapshot>, Stopped> {
        if self.activity.due().is_none_or(|due| due > Instant::now()) {
            return Ok(None);
        }
        self.activity.begin_reading();
        let snapshot = Snapshot::take(&self.sources);
        self.folders.flush();
        self.receive(Duration::ZERO)?;
        self.follow_folders();
        Ok(self.activity.end_reading(snapshot.empty_files(), Instant::now()).then_some(snapshot))
    }

    /// Waits for one message, and takes any others that have arrived.
    fn receive(&mut self, timeout: Duration) -> Result<(), Stopped> {
        for message in self.inbox.recv_timeout(timeout).into_iter().chain(self.inbox.try_iter()) {
            match message {
                Message::Stop => return Err(Stopped),
                Message::Files(Ok(event)) => {
                    self.activity.note(&event, Instant::now());
                    for folder in self.folders.drop_removed(&event) {
                        self.activity.lose_track_of(&folder, Instant::now());
                    }
                }
                Message::Files(Err(_)) => self.activity.lose_track(Instant::now()),
            }
        }
        Ok(())
    }

    fn follow_folders(&mut self) {
        let located = self.sources.locate();
        for folder in self.folders.follow(&located.folders()) {
            self.activity.lose_track_of(&folder, Instant::now());
        }
        self.activity.located = located;
    }
}
