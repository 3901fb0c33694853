//! Copies a game's tables and settings into memory.
//!
//! Only the copying, which is brief, has to fall between two saves. The compile can take as long as it needs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::files::folder::{Folder, is_hidden, lowercase};
use crate::files::problem::{Place, Problem};
use crate::files::sheet::Format;
use crate::files::{settings, tables};
use crate::{SETTINGS_BYTES_MAX, TABLE_BYTES_MAX};

pub struct Snapshot {
    listing: Result<Vec<PathBuf>, Problem>,
    contents: BTreeMap<PathBuf, Result<Vec<u8>, Problem>>,
}

impl Snapshot {
    pub fn take(root: &Path) -> Self {
        let disk = Folder::Disk(root);
        let listing = disk.list(Path::new(""));
        let copy = |path: &PathBuf| Some((path.clone(), disk.read(path, source_bytes_max(path)?)));
        Self { contents: listing.iter().flatten().filter_map(copy).collect(), listing }
    }

    pub fn empty_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.contents.iter().filter(|(_, bytes)| bytes.as_ref().is_ok_and(Vec::is_empty)).map(|(path, _)| path)
    }

    pub fn list(&self) -> Result<Vec<PathBuf>, Problem> {
        self.listing.clone()
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        self.contents.get(path).cloned().unwrap_or_else(|| Err(Place::file(path).problem("is not read by a reload")))
    }
}

/// Whether a reload reads a file of this name.
pub fn is_source(path: &Path) -> bool {
    source_bytes_max(path).is_some()
}

fn source_bytes_max(path: &Path) -> Option<usize> {
    let names_a_table = || tables::SCHEMAS.iter().any(|schema| schema.name == lowercase(path.file_stem()));
    match Format::of(path) {
        _ if is_hidden(path) => None,
        Some(Format::Workbook) => Some(TABLE_BYTES_MAX),
        Some(Format::Text) => names_a_table().then_some(TABLE_BYTES_MAX),
        None => (lowercase(path.file_name()) == settings::FILE_NAME).then_some(SETTINGS_BYTES_MAX),
    }
}
