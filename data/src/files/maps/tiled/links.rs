//! Fetches the tilesets and templates that a map names, each once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::document::{Document, Object, Tileset, TilesetEntry, TilesetSource};
use super::tileset::Tilesets;
use crate::files::folder::Folder;
use crate::files::maps::source::Fingerprint;
use crate::files::problem::{Errors, Place};
use crate::{MAP_BYTES_MAX, MAP_LINKS_MAX};

/// An object that others take their defaults from. Its tile counts in tilesets of its own.
pub struct Template {
    pub tilesets: Tilesets,
    pub object: Object,
}

pub struct Links<'a> {
    folder: Folder<'a>,
    map_path: &'a Path,
    bytes_left: usize,
    /// Every file that has been read.
    pub fetched: Vec<(PathBuf, Fingerprint)>,
    // Failures are kept too, so that each is reported once.
    tilesets: HashMap<PathBuf, Option<Rc<Tileset>>>,
    templates: HashMap<PathBuf, Option<Rc<Template>>>,
}

impl<'a> Links<'a> {
    pub fn new(folder: Folder<'a>, map_path: &'a Path) -> Self {
        Self {
            folder,
            map_path,
            bytes_left: MAP_BYTES_MAX,
            fetched: Vec::new(),
            tilesets: HashMap::new(),
            templates: HashMap::new(),
        }
    }

    pub fn map_tilesets(&mut self, entries: Vec<TilesetEntry>, errors: &mut Errors) -> Tilesets {
        self.tilesets(entries, self.map_path, errors)
    }

    pub fn template(&mut self, link: &str, from: &Place, errors: &mut Errors) -> Option<Rc<Template>> {
        let path = beside(self.map_path, link);
        if !self.templates.contains_key(&path) {
            let template = self.fetch(&path, link, from, errors).and_then(|document| match document {
                Document::Template { tilesets, object } => {
                    Some(Rc::new(Template { tilesets: self.tilesets(tilesets, &path, errors), object }))
                }
                _ => errors.check(Err(from.problem(format!("`{link}` is not a template")))),
            });
            self.templates.insert(path.clone(), template);
        }
        self.templates[&path].clone()
    }

    fn tilesets(&mut self, entries: Vec<TilesetEntry>, owner: &Path, errors: &mut Errors) -> Tilesets {
        let resolve = |entry: TilesetEntry| match entry.source {
            TilesetSource::Embedded(tileset) => Some((entry.first_gid, Rc::new(tileset))),
            TilesetSource::File(link) => Some((entry.first_gid, self.tileset(owner, &link, &entry.place, errors)?)),
        };
        Tilesets(entries.into_iter().filter_map(resolve).collect())
    }

    fn tileset(&mut self, owner: &Path, link: &str, from: &Place, errors: &mut Errors) -> Option<Rc<Tileset>> {
        let path = beside(owner, link);
        if !self.tilesets.contains_key(&path) {
            let tileset = self.fetch(&path, link, from, errors).and_then(|document| match document {
                Document::Tileset(tileset) => Some(Rc::new(tileset)),
                _ => errors.check(Err(from.problem(format!("`{link}` is not a tileset")))),
            });
            self.tilesets.insert(path.clone(), tileset);
        }
        self.tilesets[&path].clone()
    }

    fn fetch(&mut self, path: &Path, link: &str, from: &Place, errors: &mut Errors) -> Option<Document> {
        if self.tilesets.len() + self.templates.len() >= MAP_LINKS_MAX {
            return errors
                .check(Err(from.problem(format!("the map is over the limit of {MAP_LINKS_MAX} linked files"))));
        }
        let text = self.folder.read_text(path, self.bytes_left);
        let text = errors.check(text.map_err(|problem| from.problem(format!("`{link}` {}", problem.message))))?;
        self.bytes_left = self.bytes_left.saturating_sub(text.len());
        self.fetched.push((path.to_owned(), Fingerprint::of(text.as_str())));
        super::parse(&text, &Place::file(path), errors)
    }
}

/// A link is relative to the file that holds it, and may have been typed on Windows.
fn beside(owner: &Path, link: &str) -> PathBuf {
    owner.with_file_name(link.replace('\\', "/"))
}
