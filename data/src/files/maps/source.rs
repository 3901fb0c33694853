//! What is remembered of a map's files: enough to tell that they are unchanged, and to point at an object in them.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};

use crate::MAP_BYTES_MAX;
use crate::files::folder::Folder;
use crate::files::problem::{Place, Problem};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(value: &(impl Hash + ?Sized)) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(value))
    }
}

pub struct MapSource {
    pub path: PathBuf,
    text: Fingerprint,
    /// The classes, besides `collision`, that were read as walls.
    pub collision_classes: Vec<String>,
    /// The tilesets and templates that it names, with their texts.
    pub links: Vec<(PathBuf, Fingerprint)>,
    /// The place in the file of each start, camp, portal and gate. The key is the object's value, because its index
    /// changes when another is removed.
    places: HashMap<Fingerprint, Place>,
    /// The names that are no marks because several objects have them.
    pub shared_names: BTreeSet<String>,
    /// Kept here, since a reload does not parse an unchanged map again.
    pub warnings: Vec<Problem>,
}

impl MapSource {
    pub fn new(path: &Path, text: &str, collision_classes: &[String]) -> Self {
        Self {
            collision_classes: collision_classes.to_vec(),
            path: path.to_owned(),
            text: Fingerprint::of(text),
            links: Vec::new(),
            places: HashMap::new(),
            shared_names: BTreeSet::new(),
            warnings: Vec::new(),
        }
    }

    pub fn note_place(&mut self, object: &impl Hash, place: Place) {
        self.places.insert(Fingerprint::of(object), place);
    }

    pub fn place_of(&self, object: &impl Hash) -> Option<Place> {
        self.places.get(&Fingerprint::of(object)).cloned()
    }
}

/// The texts that a folder holds now. Each is read once, however many maps link it.
pub struct Texts<'a> {
    folder: Folder<'a>,
    by_path: HashMap<PathBuf, Option<Fingerprint>>,
}

impl<'a> Texts<'a> {
    pub fn new(folder: Folder<'a>) -> Self {
        Self { folder, by_path: HashMap::new() }
    }

    /// Whether compiling the map again would read just what it read before.
    pub fn are_as_in(&mut self, source: &MapSource) -> bool {
        self.has(&source.path, source.text) && source.links.iter().all(|(path, text)| self.has(path, *text))
    }

    fn has(&mut self, path: &Path, text: Fingerprint) -> bool {
        let read = || self.folder.read_text(path, MAP_BYTES_MAX).ok().map(|text| Fingerprint::of(text.as_str()));
        *self.by_path.entry(path.to_owned()).or_insert_with(read) == Some(text)
    }
}
