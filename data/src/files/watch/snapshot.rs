//! Copies a game's files into memory.
//!
//! Only the copying, which is brief, has to fall between two saves. The compile can take as long as it needs.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::sources::{Sources, root_file_bytes_max};
use crate::files::folder::{Folder, over_the_limit, unreadable};
use crate::files::maps;
use crate::files::problem::Problem;
use crate::{MAP_BYTES_MAX, Map};

pub struct Snapshot {
    root: PathBuf,
    listings: BTreeMap<PathBuf, Result<Vec<PathBuf>, Problem>>,
    contents: BTreeMap<PathBuf, Result<Vec<u8>, Problem>>,
    /// The files that were asked for but not copied, since only parsing a map tells what it links.
    missed: RefCell<BTreeSet<PathBuf>>,
}

impl Snapshot {
    pub fn take(sources: &Sources) -> Self {
        let disk = Folder::Disk(&sources.root);
        let listing = disk.list(Path::new(""));
        let files = listing.as_deref().unwrap_or_default();
        let maps =
            maps::folder_among(files).filter(|_| sources.has_maps).map(|maps| (maps.to_owned(), disk.list(maps)));

        let tables = files.iter().filter_map(|path| Some((path, root_file_bytes_max(path, &sources.table_names)?)));
        let map_files = maps.iter().flat_map(|(_, paths)| paths).flatten().filter(|path| Map::is_map_file(path));
        let wanted = tables.chain(map_files.chain(&sources.links).map(|path| (path, MAP_BYTES_MAX)));
        Self {
            root: sources.root.clone(),
            contents: wanted.map(|(path, bytes_max)| (path.clone(), disk.read(path, bytes_max))).collect(),
            listings: maps.into_iter().chain([(PathBuf::new(), listing)]).collect(),
            missed: RefCell::default(),
        }
    }

    /// By the paths that events have.
    pub fn empty_files(&self) -> impl Iterator<Item = PathBuf> {
        let empty = self.contents.iter().filter(|(_, bytes)| bytes.as_ref().is_ok_and(Vec::is_empty));
        empty.filter_map(|(path, _)| {
            Some(fs::canonicalize(self.root.join(path.parent()?)).ok()?.join(path.file_name()?))
        })
    }

    /// Any other folder is only searched for misplaced maps, which cannot go live.
    pub fn list(&self, subfolder: &Path) -> Result<Vec<PathBuf>, Problem> {
        self.listings.get(subfolder).cloned().unwrap_or_else(|| Folder::Disk(&self.root).list(subfolder))
    }

    pub fn read(&self, path: &Path, bytes_max: usize) -> Result<Vec<u8>, Problem> {
        match self.contents.get(path) {
            Some(Ok(bytes)) if bytes.len() > bytes_max => Err(unreadable(path, &over_the_limit(bytes_max))),
            Some(copy) => copy.clone(),
            None => {
                // It is read all the same, so that one compile also finds what it links in turn.
                self.missed.borrow_mut().insert(path.to_owned());
                Folder::Disk(&self.root).read(path, bytes_max)
            }
        }
    }

    /// Unless there are none, what was compiled from this may hold half a file.
    pub fn into_missed(self) -> BTreeSet<PathBuf> {
        self.missed.into_inner()
    }
}
