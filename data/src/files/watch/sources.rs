//! Which files a reload reads, and where they really are.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::files::folder::{Folder, is_hidden, lowercase};
use crate::files::sheet::Format;
use crate::files::{maps, settings};
use crate::{Game, Map, SETTINGS_BYTES_MAX, TABLE_BYTES_MAX};

/// What a game is made from, by the paths that it uses itself.
pub struct Sources {
    pub root: PathBuf,
    /// False for a game whose map was given by code.
    pub has_maps: bool,
    /// Every tileset and template that a map has named so far, from the root.
    pub links: BTreeSet<PathBuf>,
    pub table_names: Vec<&'static str>,
}

impl Sources {
    pub fn of(game: &Game, root: PathBuf) -> Self {
        let has_maps = !game.has_given_map();
        let sources = game.spaces.iter().filter(|_| has_maps).filter_map(|space| space.map.origin.source());
        let links = sources.flat_map(|source| source.links.clone()).map(|(path, _)| path).collect();
        Self { root, has_maps, links, table_names: game.extensions.table_names().collect() }
    }

    /// Follows the paths as they lead now.
    pub fn locate(&self) -> Located {
        let real = |folder: &Path| fs::canonicalize(self.root.join(folder)).ok();
        let files = Folder::Disk(&self.root).list(Path::new("")).unwrap_or_default();
        let mut located = Located {
            root: real(Path::new("")),
            maps: maps::folder_among(&files).filter(|_| self.has_maps).and_then(real),
            links: HashSet::new(),
            table_names: self.table_names.clone(),
        };
        // Links are sorted, so those of one folder are mostly together, and share its look-up.
        for links in Vec::from_iter(&self.links).chunk_by(|a, b| a.parent() == b.parent()) {
            if let Some(folder) = links[0].parent().and_then(real) {
                located.links.extend(links.iter().filter_map(|link| Some(folder.join(link.file_name()?))));
            }
        }
        located
    }
}

/// The same files, by the paths that events have: a folder has only one, however it is reached.
#[derive(Default)]
pub struct Located {
    pub root: Option<PathBuf>,
    pub maps: Option<PathBuf>,
    pub links: HashSet<PathBuf>,
    pub table_names: Vec<&'static str>,
}

impl Located {
    pub fn folders(&self) -> BTreeSet<&Path> {
        let of_links = self.links.iter().filter_map(|link| link.parent());
        self.root.iter().chain(&self.maps).map(PathBuf::as_path).chain(of_links).collect()
    }

    pub fn contains(&self, path: &Path) -> bool {
        let is_in = |folder: &Option<PathBuf>| path.parent() == folder.as_deref();
        is_in(&self.root) && root_file_bytes_max(path, &self.table_names).is_some()
            || is_in(&self.maps) && Map::is_map_file(path) && !is_hidden(path)
            || self.links.contains(path)
    }
}

/// How large a file beside the tables may be, if a reload reads one of its name.
pub fn root_file_bytes_max(path: &Path, table_names: &[&str]) -> Option<usize> {
    let names_a_table = || table_names.contains(&&*lowercase(path.file_stem()));
    match Format::of(path) {
        _ if is_hidden(path) => None,
        Some(Format::Workbook) => Some(TABLE_BYTES_MAX),
        Some(Format::Text) => names_a_table().then_some(TABLE_BYTES_MAX),
        None => (lowercase(path.file_name()) == settings::FILE_NAME).then_some(SETTINGS_BYTES_MAX),
    }
}
