//! Copies a game's files into memory.
//!
//! Only the copying, which is brief, has to fall between two saves. The compile can take as long as it needs.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::sources::{Sources, root_file_bytes_max};
use crate::files::folder::{Folder, lowercase, over_the_limit, unreadable};
use crate::files::problem::Problem;
use crate::files::sheet::Format;
use crate::files::{maps, settings};
use crate::{MAP_BYTES_MAX, Map};

/// How a file looks unfinished.
pub enum Cut {
    Empty,
    /// It has fewer lines than before, or ends amid a line and did not before.
    Shorter,
}

pub type Extents = BTreeMap<PathBuf, Extent>;

pub struct Extent {
    line_count: usize,
    ends_line: bool,
}

impl Extent {
    fn of(bytes: &[u8]) -> Self {
        let count = |line_break| bytes.iter().filter(|&&byte| byte == line_break).count();
        // In UTF-16, a zero may follow the line break.
        let ends_line = matches!(bytes, [.., b'\n' | b'\r'] | [.., b'\n' | b'\r', 0]);
        Self { line_count: count(b'\n').max(count(b'\r')), ends_line }
    }

    fn falls_short_of(&self, before: &Self) -> bool {
        self.line_count < before.line_count || before.ends_line && !self.ends_line
    }
}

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

    /// The length of each text table and of `game.toml`, to detect a half-written file. Other formats fail to parse
    /// when cut short.
    pub fn extents(&self) -> Extents {
        let is_text = |path: &Path| {
            matches!(Format::of(path), Some(Format::Text)) || lowercase(path.file_name()) == settings::FILE_NAME
        };
        let texts = self.contents.iter().filter(|(path, _)| is_text(path));
        texts.filter_map(|(path, bytes)| Some((path.clone(), Extent::of(bytes.as_ref().ok()?)))).collect()
    }

    /// The files that may be only the start of what is being written, by the paths that events have.
    pub fn cut_files(&self, before: &Extents) -> Vec<(PathBuf, Cut)> {
        let cut = |path: &Path, bytes: &[u8]| match before.get(path) {
            _ if bytes.is_empty() => Some(Cut::Empty),
            Some(before) if Extent::of(bytes).falls_short_of(before) => Some(Cut::Shorter),
            _ => None,
        };
        let files = self.contents.iter().filter_map(|(path, bytes)| {
            let cut = cut(path, bytes.as_ref().ok()?)?;
            Some((fs::canonicalize(self.root.join(path.parent()?)).ok()?.join(path.file_name()?), cut))
        });
        files.collect()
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

    /// The files that were needed but not copied. If there are any, the compile may have read half a file.
    pub fn into_missed(self) -> BTreeSet<PathBuf> {
        self.missed.into_inner()
    }
}

#[cfg(test)]
mod tests {
    use super::Extent;

    #[test]
    fn every_start_of_a_table_falls_short_of_it_but_an_edit_does_not() {
        let table = b"id,health\r\nwolf,1200\r\nboar,900\n";
        let falls_short = |bytes: &[u8]| Extent::of(bytes).falls_short_of(&Extent::of(table));
        assert!((0..table.len()).all(|length| falls_short(&table[..length])));
        assert!(!falls_short(b"id,health\nwolf,1\nboar,2\n"));
    }
}
