//! Reads Tiled maps. `xml` and `json` parse to one `document`, `links` fetches the files that it names,
//! `compile` decides what is solid, and `places` reads the other objects.

mod canvas;
mod compile;
mod document;
mod json;
mod links;
mod outline;
mod places;
mod tile_data;
mod tileset;
mod wall_hints;
mod xml;
mod xml_limits;

use std::path::Path;

use self::document::Document;
pub use self::json::is_tileset_or_template;
use self::links::Links;
pub use self::places::Class;
use super::MapSource;
use crate::Map;
use crate::files::folder::Folder;
use crate::files::problem::{Errors, Place};

pub fn read(folder: Folder<'_>, path: &Path, text: &str, source: &mut MapSource, errors: &mut Errors) -> Option<Map> {
    let file = Place::file(path);
    let Document::Map(document) = parse(text, &file, errors)? else {
        errors.push(file.problem("is a tileset or a template, not a map"));
        return None;
    };
    compile::compile(document, Links::new(folder, path), source, errors)
}

fn parse(text: &str, file: &Place, errors: &mut Errors) -> Option<Document> {
    let parse = if text.trim_start().starts_with('<') { xml::parse } else { json::parse };
    parse(text, file, errors)
}
