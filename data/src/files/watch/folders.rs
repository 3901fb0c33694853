//! The operating system's watch on a changing set of folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use notify::event::ModifyKind;
use notify::{Config, Event, EventHandler, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

pub struct Folders {
    source: RecommendedWatcher,
    watched: BTreeMap<PathBuf, Identity>,
}

impl Folders {
    pub fn watch(folders: &BTreeSet<&Path>, forward: impl EventHandler) -> io::Result<Self> {
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let source = RecommendedWatcher::new(forward, config).map_err(io::Error::other)?;
        let mut watch = Self { source, watched: BTreeMap::new() };
        folders.iter().try_for_each(|folder| watch.add(folder))?;
        Ok(watch)
    }

    /// Watches just the folders that are now at these paths, and gives those of which events may have been missed.
    pub fn follow(&mut self, wanted: &BTreeSet<&Path>) -> Vec<PathBuf> {
        let is_stale = |path: &Path, identity| !wanted.contains(path) || Identity::of(path).ok() != Some(identity);
        let mut changed = self.remove_if(is_stale);
        for &folder in wanted {
            if !self.watched.contains_key(folder) && self.add(folder).is_ok() {
                changed.push(folder.to_owned());
            }
        }
        changed
    }

    /// Drops the folders that an event took away, and gives them. One made in their place may get the same identity.
    pub fn drop_removed(&mut self, event: &Event) -> Vec<PathBuf> {
        let takes_away = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        self.remove_if(|folder, _| takes_away && event.paths.iter().any(|path| folder.starts_with(path)))
    }

    /// Waits until the events of every write so far have been forwarded, which only inotify can promise.
    pub fn flush(&mut self) {
        if cfg!(target_os = "linux") {
            // An update empties the kernel's queue, and the next request is answered once all of it is forwarded.
            self.source.update_paths(Vec::new()).ok();
            self.source.watched_paths().ok();
        }
    }

    fn add(&mut self, folder: &Path) -> io::Result<()> {
        let identity = Identity::of(folder)?;
        self.source.watch(folder, RecursiveMode::NonRecursive).map_err(io::Error::other)?;
        self.watched.insert(folder.to_owned(), identity);
        Ok(())
    }

    fn remove_if(&mut self, condition: impl Fn(&Path, Identity) -> bool) -> Vec<PathBuf> {
        let removed = self.watched.extract_if(.., |folder, identity| condition(folder, *identity));
        let removed: Vec<PathBuf> = removed.map(|(folder, _)| folder).collect();
        for folder in &removed {
            // This fails for a deleted folder, whose watch has already ended.
            _ = self.source.unwatch(folder);
        }
        removed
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
