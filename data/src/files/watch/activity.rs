//! Works out from file events when a save has ended. It is handed the time, so that tests need not wait.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind};

use super::snapshot::Cut;
use super::sources::Located;

/// The pause that ends a save where closes are reported. It lets a save of several files finish.
const QUIET_AFTER_CLOSE: Duration = Duration::from_millis(30);
/// The pause that ends a save where nothing else does.
const QUIET_AFTER_WRITE: Duration = Duration::from_millis(80);
/// How long a stream of finished saves may put off a reload.
const RELOAD_DELAY_MAX: Duration = Duration::from_millis(250);
/// The wait when events cannot tell whether a save is under way: a table is gone or empty, or they were missed.
const BLIND_WAIT: Duration = Duration::from_millis(1_500);
/// The pause after which a file that is still open is read. Some writes are never followed by a close event.
const QUIET_WHILE_OPEN: Duration = Duration::from_secs(2);
/// The further wait for a table that looks cut short, where no close has shown that its writer is done.
const CUT_WAIT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Activity {
    /// The files that matter.
    pub located: Located,
    closes_are_reported: bool,
    /// The times of the first and the last change that no reload has read.
    unread: Option<(Instant, Instant)>,
    /// When the changes that are being read began.
    reading_since: Option<Instant>,
    /// Whether what is being read may be part of a file.
    is_torn: bool,
    /// The files that were written and are not yet closed, and when. Any of them may be renamed to a table.
    open: HashMap<PathBuf, Instant>,
    /// The last rename that took an open file away.
    open_rename: Option<usize>,
    /// Until when to wait for a file that may be amid a save, unless it has an event first.
    waits: HashMap<PathBuf, Instant>,
    /// The files that were read as empty or cut short, and have not changed since.
    seen_cut: HashSet<PathBuf>,
    /// The files that have had an event since `take_reported`.
    reported: HashSet<PathBuf>,
    /// The files whose last change had no event.
    unreported: HashSet<PathBuf>,
    lost_track: Option<Instant>,
}

impl Activity {
    pub fn native(located: Located) -> Self {
        Self { located, closes_are_reported: cfg!(target_os = "linux"), ..Self::default() }
    }

    /// When to read the files, unless there is nothing new.
    pub fn due(&self) -> Option<Instant> {
        let (first, last) = self.unread?;
        let quiet = match self.closes_are_reported {
            true => (last + QUIET_AFTER_CLOSE).min(first + RELOAD_DELAY_MAX),
            false => last + QUIET_AFTER_WRITE,
        };
        let open = self.open.iter().filter(|(path, _)| self.located.contains(path));
        let waits = open.map(|(_, &written)| written + QUIET_WHILE_OPEN).chain(self.waits.values().copied());
        Some(waits.chain(self.lost_track.map(|since| since + BLIND_WAIT)).fold(quiet, Instant::max))
    }

    pub fn begin_reading(&mut self) {
        self.reading_since = self.unread.take().map(|(first, _)| first);
        self.is_torn = false;
    }

    /// Whether the files were read without a save in between. If not, they are read again when that save has ended.
    pub fn end_reading(&mut self, cut_files: impl IntoIterator<Item = (PathBuf, Cut)>, now: Instant) -> bool {
        if !self.is_torn {
            for (path, cut) in cut_files {
                let wait = match cut {
                    _ if self.may_be_open(&path) => CUT_WAIT,
                    // A file looks empty from the start of its truncation, but the event comes only at the end.
                    Cut::Empty => BLIND_WAIT,
                    Cut::Shorter => continue,
                };
                if self.seen_cut.insert(path.clone()) {
                    self.waits.insert(path, now + wait);
                    self.change(now, true);
                }
            }
        }
        if !self.is_torn {
            self.waits.clear();
        } else if let (Some(since), Some((first, _))) = (self.reading_since, &mut self.unread) {
            *first = since;
        }
        !self.is_torn
    }

    fn may_be_open(&self, path: &Path) -> bool {
        !self.closes_are_reported || self.open.contains_key(path) || self.unreported.contains(path)
    }

    pub fn take_reported(&mut self) -> HashSet<PathBuf> {
        std::mem::take(&mut self.reported)
    }

    /// Notes that a file was found changed, unless an event has said so since `take_reported`.
    pub fn note_found_change(&mut self, path: PathBuf, now: Instant) {
        if !self.reported.contains(&path) {
            self.seen_cut.remove(&path);
            self.unreported.insert(path.clone());
            self.waits.insert(path, now + BLIND_WAIT);
            self.change(now, true);
        }
    }

    /// Notes that anything may have happened unseen.
    pub fn lose_track(&mut self, now: Instant) {
        self.open.clear();
        self.wait_blindly(now);
    }

    /// Notes that events in one folder may have been missed.
    pub fn lose_track_of(&mut self, folder: &Path, now: Instant) {
        self.open.retain(|path, _| path.parent() != Some(folder));
        self.wait_blindly(now);
    }

    /// Notes that the last read left out some files. Their events were passed over, so each may have just had one.
    pub fn read_again(&mut self, now: Instant) {
        self.change(now, true);
    }

    fn wait_blindly(&mut self, now: Instant) {
        self.lost_track = Some(now);
        self.change(now, true);
    }

    pub fn note(&mut self, event: &Event, now: Instant) {
        if event.need_rescan() {
            self.lose_track(now);
        }
        for path in &event.paths {
            self.note_file(event, path, now);
        }
    }

    fn note_file(&mut self, event: &Event, path: &Path, now: Instant) {
        let (is_open, is_gone) = match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => {
                // Spreadsheets also open tables for writing just to lock them.
                if self.open.remove(path).is_none() {
                    return;
                }
                (false, false)
            }
            // The two halves of a rename are reported on their own too.
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => return,
            EventKind::Modify(ModifyKind::Data(_)) => (true, false),
            // A new link is never closed. A new file that is no longer empty has an event for its data to come.
            EventKind::Create(_) => {
                (path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() == 0), false)
            }
            EventKind::Modify(ModifyKind::Name(RenameMode::From)) => {
                self.open_rename = event.tracker().filter(|_| self.open.contains_key(path));
                (false, true)
            }
            EventKind::Modify(ModifyKind::Name(RenameMode::To)) => {
                (event.tracker().is_some() && event.tracker() == self.open_rename, false)
            }
            EventKind::Remove(_) => (false, true),
            _ => (self.open.contains_key(path), false),
        };

        if is_open && self.closes_are_reported {
            self.open.insert(path.to_owned(), now);
        } else {
            self.open.remove(path);
        }
        if self.located.contains(path) {
            self.seen_cut.remove(path);
            self.unreported.remove(path);
            self.reported.insert(path.to_owned());
            // Some editors remove a file before they write it again.
            if is_gone {
                self.waits.insert(path.to_owned(), now + BLIND_WAIT);
            } else {
                self.waits.remove(path);
            }
            // A finished file that is renamed into place is read either before or after, but never in part.
            self.change(now, is_open || is_gone || !self.closes_are_reported);
        }
    }

    fn change(&mut self, now: Instant, tears: bool) {
        self.unread = Some((self.unread.map_or(now, |(first, _)| first), now));
        self.is_torn |= tears;
    }
}

#[cfg(test)]
mod tests {
    use notify::event::{CreateKind, DataChange, MetadataKind, RemoveKind};

    use super::*;

    const WRITE: EventKind = EventKind::Modify(ModifyKind::Data(DataChange::Any));
    const CLOSE: EventKind = EventKind::Access(AccessKind::Close(AccessMode::Write));
    const CREATE: EventKind = EventKind::Create(CreateKind::File);
    const REMOVE: EventKind = EventKind::Remove(RemoveKind::File);
    const FROM: EventKind = EventKind::Modify(ModifyKind::Name(RenameMode::From));
    const TO: EventKind = EventKind::Modify(ModifyKind::Name(RenameMode::To));
    const CHMOD: EventKind = EventKind::Modify(ModifyKind::Metadata(MetadataKind::Any));
    const SAVE_IN_PLACE: &[(EventKind, &str)] = &[(WRITE, "skills.csv"), (CLOSE, "skills.csv")];

    fn without_closes() -> (Activity, Instant) {
        let table_names = crate::Extensions::default().table_names().collect();
        let located =
            Located { root: Some(PathBuf::new()), maps: Some("maps".into()), table_names, ..Located::default() };
        (Activity { located, ..Activity::default() }, Instant::now())
    }

    fn with_closes() -> (Activity, Instant) {
        let (activity, now) = without_closes();
        (Activity { closes_are_reported: true, ..activity }, now)
    }

    fn play(activity: &mut Activity, now: Instant, events: &[(EventKind, &str)]) -> Option<Instant> {
        for &(kind, name) in events {
            activity.note(&Event::new(kind).add_path(name.into()).set_tracker(1), now);
        }
        activity.due()
    }

    #[test]
    fn only_the_save_of_a_spreadsheet_session_counts() {
        let (mut activity, now) = with_closes();
        let lock = ".~lock.skills.xlsx#";
        let temporary = "lu20293.tmp";
        let table = "skills.xlsx";
        let preparation = [
            (CLOSE, table),
            (REMOVE, lock),
            (CREATE, temporary),
            (WRITE, lock),
            (WRITE, "~$skills.xlsx"),
            (WRITE, "notes.txt"),
            (WRITE, "maps/skills.csv"),
            (WRITE, "maps/town.tmx.hXbQzt"),
            (WRITE, temporary),
            (CLOSE, temporary),
        ];
        assert_eq!(play(&mut activity, now, &preparation), None);
        let save = [(FROM, temporary), (TO, table), (CHMOD, table), (CLOSE, table)];
        assert_eq!(play(&mut activity, now, &save), Some(now + QUIET_AFTER_CLOSE));
    }

    #[test]
    fn an_open_table_holds_back_every_other_under_any_name() {
        let (mut activity, now) = with_closes();
        let held = Some(now + QUIET_WHILE_OPEN);
        assert_eq!(play(&mut activity, now, &[(WRITE, "new"), (FROM, "new"), (TO, "units.csv")]), held);
        assert_eq!(play(&mut activity, now, SAVE_IN_PLACE), held);
        assert_eq!(play(&mut activity, now, &[(CHMOD, "units.csv")]), held);
        assert_eq!(play(&mut activity, now, &[(CLOSE, "units.csv")]), Some(now + QUIET_AFTER_CLOSE));
    }

    #[test]
    fn losing_one_folder_forgets_only_the_files_that_were_open_there() {
        let (mut activity, now) = with_closes();
        play(&mut activity, now, &[(WRITE, "units.csv"), (WRITE, "maps/town.tmx")]);
        activity.lose_track_of(Path::new("maps"), now);
        assert_eq!(activity.due(), Some(now + QUIET_WHILE_OPEN));
        assert_eq!(play(&mut activity, now, &[(CLOSE, "units.csv")]), Some(now + BLIND_WAIT));
    }

    #[test]
    fn without_closes_each_write_starts_the_wait_again() {
        let (mut activity, start) = without_closes();
        for now in [start, start + 2 * RELOAD_DELAY_MAX] {
            assert_eq!(play(&mut activity, now, &[(WRITE, "game.toml")]), Some(now + QUIET_AFTER_WRITE));
        }
    }

    #[test]
    fn a_stream_of_saves_cannot_put_off_the_reload_even_by_spoiling_a_read() {
        let (mut activity, start) = with_closes();
        let late = start + RELOAD_DELAY_MAX;
        play(&mut activity, start, SAVE_IN_PLACE);
        activity.begin_reading();
        play(&mut activity, late, SAVE_IN_PLACE);
        assert!(!activity.end_reading([], late));
        assert_eq!(activity.due(), Some(late));
    }

    #[test]
    fn a_rename_during_a_read_only_asks_for_another() {
        let (mut activity, now) = with_closes();
        play(&mut activity, now, SAVE_IN_PLACE);
        activity.begin_reading();
        play(&mut activity, now, &[(FROM, "new"), (TO, "skills.csv")]);
        assert!(activity.end_reading([], now));
        assert!(activity.due().is_some());
    }

    #[test]
    fn an_empty_file_is_believed_only_if_it_stays_so() {
        let (mut activity, now) = with_closes();
        let is_believed = |activity: &mut Activity| {
            activity.begin_reading();
            activity.end_reading([("skills.csv".into(), Cut::Empty)], now)
        };
        for _ in 0..2 {
            play(&mut activity, now, SAVE_IN_PLACE);
            assert!(!is_believed(&mut activity));
            assert_eq!(activity.due(), Some(now + BLIND_WAIT));
        }
        assert!(is_believed(&mut activity));
    }

    #[test]
    fn a_shorter_table_is_believed_at_once_only_after_a_close() {
        let is_believed = |activity: &mut Activity, now| {
            activity.begin_reading();
            activity.end_reading([("skills.csv".into(), Cut::Shorter)], now)
        };
        for (mut activity, now) in [without_closes(), with_closes()] {
            play(&mut activity, now, &[(WRITE, "skills.csv")]);
            assert!(!is_believed(&mut activity, now));
            assert_eq!(activity.due(), Some(now + CUT_WAIT));
            assert!(is_believed(&mut activity, now));
        }
        let (mut activity, now) = with_closes();
        play(&mut activity, now, SAVE_IN_PLACE);
        assert!(is_believed(&mut activity, now));
    }

    #[test]
    fn a_change_that_is_found_waits_only_if_it_had_no_event() {
        let (mut activity, now) = with_closes();
        play(&mut activity, now, SAVE_IN_PLACE);
        for (name, wait) in [("skills.csv", QUIET_AFTER_CLOSE), ("units.csv", BLIND_WAIT)] {
            activity.note_found_change(name.into(), now);
            assert_eq!(activity.due(), Some(now + wait));
        }
    }

    #[test]
    fn a_removed_table_has_time_to_come_back() {
        let (mut activity, now) = with_closes();
        assert_eq!(play(&mut activity, now, &[(REMOVE, "skills.csv")]), Some(now + BLIND_WAIT));
        assert_eq!(play(&mut activity, now, SAVE_IN_PLACE), Some(now + QUIET_AFTER_CLOSE));
    }
}
