//! Reloads a game whenever its tables, maps or settings are saved.

mod activity;
mod folders;
mod snapshot;
mod sources;
mod stamps;

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use notify::Event;

use self::activity::Activity;
use self::folders::Folders;
use self::snapshot::Extents;
pub use self::snapshot::Snapshot;
use self::sources::Sources;
use self::stamps::Stamps;
use super::folder::Folder;
use super::problem::panic_as_error;
use super::reload::reload;
use crate::{Errors, Game, Reloaded, catch_panic};

/// How often to see whether the paths still lead to the watched folders. No event says so if a link is redirected.
const FOLDER_CHECK_PERIOD: Duration = Duration::from_millis(200);
/// How often to look for changes that had no event.
const POLL_PERIOD: Duration = Duration::from_secs(1);

/// A thread that reloads a game whenever its tables, maps or settings are saved.
///
/// Dropping it stops the thread, without waiting for a compile that is under way.
pub struct Watcher {
    messages: Sender<Message>,
    thread: JoinHandle<()>,
}

impl Watcher {
    /// The same as [`follow`](Self::follow), where each good reload is the base of the next.
    pub fn start(
        folder: &Path,
        running: Arc<Game>,
        mut report: impl FnMut(Result<Reloaded, Errors>) + Send + 'static,
    ) -> io::Result<Self> {
        let running = Arc::new(Mutex::new(running));
        let newest = running.clone();
        let report = move |outcome: Result<Reloaded, Errors>| {
            let next = outcome.as_ref().ok().map(|reloaded| Arc::new(reloaded.game.clone()));
            report(outcome);
            // Only after the report, since a game whose report panics has not gone live.
            if let Some(next) = next {
                *newest.lock().expect("nothing panics under this lock") = next;
            }
        };
        Self::follow(folder, move || running.lock().expect("nothing panics under this lock").clone(), report)
    }

    /// Compiles each save from now on as the next version of the game that `running` gives, and calls `report` with
    /// the outcome, even one that changes nothing. Both run on the watcher's thread.
    ///
    /// Saves in quick succession share a report. A panic, in compiling or in `report`, is reported as the error of
    /// that save. A folder that is missing is read once it is there.
    pub fn follow(
        folder: &Path,
        running: impl Fn() -> Arc<Game> + Send + 'static,
        report: impl FnMut(Result<Reloaded, Errors>) + Send + 'static,
    ) -> io::Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let sources = Sources::of(&running(), std::path::absolute(folder)?);
        let located = sources.locate();
        let stamps = Stamps::take(&located);
        let extents = Snapshot::take(&sources).extents();
        let events = messages.clone();
        let folders = Folders::watch(&located.folders(), move |event| _ = events.send(Message::Files(event)))?;
        let worker = Worker {
            running: Box::new(running),
            sources,
            folders,
            activity: Activity::native(located),
            stamps,
            polled_at: Instant::now(),
            extents,
            inbox,
            requests: Vec::new(),
            requests_read: Vec::new(),
        };
        let thread = thread::Builder::new().name("watcher".into()).spawn(move || worker.run(report))?;
        Ok(Self { messages, thread })
    }

    /// Reads the folder again and reports the outcome, as after a save. The channel closes once that is done.
    pub fn reload_now(&self) -> Receiver<()> {
        let (request, done) = mpsc::channel();
        self.messages.send(Message::Reload(request)).ok();
        done
    }

    /// Whether its thread is alive.
    pub fn is_running(&self) -> bool {
        !self.thread.is_finished()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.messages.send(Message::Stop).ok();
    }
}

enum Message {
    Files(notify::Result<Event>),
    Reload(Sender<()>),
    Stop,
}

struct Stopped;

struct Worker {
    running: Box<dyn Fn() -> Arc<Game> + Send>,
    sources: Sources,
    folders: Folders,
    activity: Activity,
    stamps: Stamps,
    polled_at: Instant,
    /// The stamps of the files when they were last read.
    extents: Extents,
    inbox: Receiver<Message>,
    /// The calls of `reload_now` that wait for a read, and those that wait for its report.
    requests: Vec<Sender<()>>,
    requests_read: Vec<Sender<()>>,
}

impl Worker {
    fn run(mut self, mut report: impl FnMut(Result<Reloaded, Errors>)) {
        loop {
            match panic_as_error(|| Ok(self.step(&mut report))) {
                Ok(Ok(())) => {}
                Ok(Err(Stopped)) => return,
                Err(errors) => {
                    // If the report of a panic panics too, both have been printed, and nobody is left to tell.
                    catch_panic(|| report(Err(errors))).ok();
                    self.requests_read.clear();
                    // A panic in every step must not fill the log.
                    thread::sleep(FOLDER_CHECK_PERIOD);
                }
            }
        }
    }

    /// Waits a little, and reloads if a save has ended.
    fn step(&mut self, report: &mut impl FnMut(Result<Reloaded, Errors>)) -> Result<(), Stopped> {
        let until_due = self.activity.due().map(|due| due.saturating_duration_since(Instant::now()));
        self.receive(until_due.unwrap_or(Duration::MAX).min(FOLDER_CHECK_PERIOD))?;
        self.follow_folders();
        if self.polled_at.elapsed() >= POLL_PERIOD {
            self.poll()?;
        }
        let Some(snapshot) = self.snapshot_if_due()? else { return Ok(()) };
        self.requests_read.append(&mut self.requests);
        let outcome = reload(&(self.running)(), Folder::Snapshot(&snapshot));
        let mut new_links = snapshot.into_missed();
        if !new_links.is_empty() {
            self.sources.links.append(&mut new_links);
            self.follow_folders();
            self.activity.read_again(Instant::now());
            return Ok(());
        }
        // The watcher may have been dropped during the compile.
        self.receive(Duration::ZERO)?;
        report(outcome);
        self.requests_read.clear();
        Ok(())
    }

    /// A copy of the files, if a save has ended and no other disturbs the copying.
    fn snapshot_if_due(&mut self) -> Result<Option<Snapshot>, Stopped> {
        if self.activity.due().is_none_or(|due| due > Instant::now()) {
            return Ok(None);
        }
        self.activity.begin_reading();
        let snapshot = Snapshot::take(&self.sources);
        self.poll()?;
        self.follow_folders();
        if !self.activity.end_reading(snapshot.cut_files(&self.extents), Instant::now()) {
            return Ok(None);
        }
        self.extents = snapshot.extents();
        Ok(Some(snapshot))
    }

    /// Takes the events of every change so far, and notes the changes that had none.
    fn poll(&mut self) -> Result<(), Stopped> {
        // An event that comes after this may be of a change that only the next poll finds.
        let reported = self.activity.take_reported();
        let stamps = Stamps::take(&self.activity.located);
        self.folders.flush();
        self.receive(Duration::ZERO)?;
        self.polled_at = Instant::now();
        for path in stamps.changed_since(&self.stamps).into_iter().filter(|path| !reported.contains(path)) {
            self.activity.note_found_change(path, self.polled_at);
        }
        self.stamps = stamps;
        Ok(())
    }

    /// Waits for one message, and takes any others that have arrived.
    fn receive(&mut self, timeout: Duration) -> Result<(), Stopped> {
        for message in self.inbox.recv_timeout(timeout).into_iter().chain(self.inbox.try_iter()) {
            match message {
                Message::Reload(request) => {
                    self.requests.push(request);
                    self.activity.read_again(Instant::now());
                }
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
