//! The game that is embedded in the program.

use std::path::Path;
use std::{fs, io};

use include_dir::{Dir, DirEntry};
use tickwright_assets::GAME;

use super::folder::{Folder, lowercase};
use crate::{Extensions, Game};

impl Game {
    /// The game that is embedded in the program.
    pub fn built_in() -> Self {
        super::compile(Folder::Embedded(&GAME), &Extensions::default(), None)
            .expect("a test compiles the built-in game")
    }

    /// Writes the built-in game's files for a designer to edit, creating the folder if need be.
    ///
    /// A folder that is not empty is refused, with [`io::ErrorKind::DirectoryNotEmpty`].
    pub fn write_built_in(folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        if fs::read_dir(folder)?.next().is_some() {
            return Err(io::Error::new(io::ErrorKind::DirectoryNotEmpty, "the folder is not empty"));
        }
        write_entries(&GAME, folder)
    }
}

fn write_entries(source: &Dir<'_>, root: &Path) -> io::Result<()> {
    source.entries().iter().try_for_each(|entry| {
        let path = root.join(entry.path());
        match entry {
            DirEntry::Dir(subfolder) => fs::create_dir(path).and_then(|()| write_entries(subfolder, root)),
            DirEntry::File(file) => {
                // Without a byte order mark, Excel reads and saves a CSV file in the machine's legacy encoding.
                let mark = if lowercase(path.extension()) == "csv" { "\u{feff}" } else { "" };
                fs::write(path, [mark.as_bytes(), file.contents()].concat())
            }
        }
    })
}
