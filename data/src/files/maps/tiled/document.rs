//! What a Tiled file says, as far as it bears on walls and places. Lengths are in Tiled's pixels.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DVec2, IVec2};

use crate::files::names::{is_typo, quoted};
use crate::files::problem::{Place, Problem};
use crate::{MAP_GROUP_DEPTH_MAX, MAP_OBJECTS_MAX, MAP_SIDE_TILES_MAX};

/// What each property or shape counts for, beside its text, when an object inherits it.
pub const INHERITED_ITEM_BYTES: usize = 32;

/// Parsers count a map's objects before they make any.
pub fn check_object_count(count: usize, file: &Place) -> Result<(), Problem> {
    if count > MAP_OBJECTS_MAX {
        return Err(file.problem(format!("is over the limit of {MAP_OBJECTS_MAX} objects")));
    }
    Ok(())
}

pub enum Document {
    Map(MapDocument),
    Tileset(Tileset),
    Template { tilesets: Vec<TilesetEntry>, object: Object },
}

pub struct MapDocument {
    pub place: Place,
    pub orientation: Option<String>,
    pub infinite: bool,
    pub size_tiles: IVec2,
    pub tile_px: DVec2,
    pub properties: Properties,
    pub tilesets: Vec<TilesetEntry>,
    /// Without their groups, whose traits they have taken on.
    pub layers: Vec<Layer>,
}

/// A list is here as one property for each of its items.
#[derive(Clone, Default)]
pub struct Properties {
    own: Rc<[Property]>,
    /// Those of a template and of a tile, in that order. Any number of objects share them.
    inherited: Vec<Rc<[Property]>>,
}

#[derive(Clone)]
pub struct Property {
    pub place: Place,
    pub name: String,
    pub value: String,
    /// Whether it has the type `object`, and so an object's id as its value.
    pub is_link: bool,
}

impl Property {
    /// `Open MS` and `openMs` are both `open_ms`.
    fn is_named(&self, name: &str) -> bool {
        fn letters(name: &str) -> impl Iterator<Item = char> {
            name.chars().filter(|&c| !c.is_whitespace() && c != '_' && c != '-').map(|c| c.to_ascii_lowercase())
        }
        letters(&self.name).eq(letters(name))
    }
}

impl FromIterator<Property> for Properties {
    fn from_iter<I: IntoIterator<Item = Property>>(properties: I) -> Self {
        Self { own: properties.into_iter().collect(), inherited: Vec::new() }
    }
}

impl Properties {
    pub fn inherit(&mut self, defaults: &Self) {
        self.inherited.push(defaults.own.clone());
    }

    pub fn inherited_bytes(&self) -> usize {
        self.iter().map(|property| INHERITED_ITEM_BYTES + property.name.len() + property.value.len()).sum()
    }

    /// Overridden ones too, after those that override them.
    pub fn iter(&self) -> impl Iterator<Item = &Property> {
        self.lists().flatten()
    }

    pub fn get(&self, name: &str) -> Option<&Property> {
        self.iter().find(|property| property.is_named(name))
    }

    /// The values under a name that are neither empty, nor a link to nothing, nor overridden.
    pub fn filled<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Property> {
        let list = self.lists().find(|list| list.iter().any(|property| property.is_named(name)));
        let is_filled = |it: &&Property| !(it.value.trim().is_empty() || it.is_link && it.value == "0");
        list.into_iter().flatten().filter(move |property| property.is_named(name)).filter(is_filled)
    }

    /// The properties that are one typo away from a name, unless one has exactly that name.
    pub fn typos_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Property> {
        let is_missing = self.get(name).is_none();
        self.iter().filter(move |property| is_missing && is_typo(&property.name, name))
    }

    fn lists(&self) -> impl Iterator<Item = &[Property]> {
        std::iter::once(&self.own).chain(&self.inherited).map(|list| &**list)
    }

    pub fn collides(&self) -> Result<bool, Problem> {
        self.is_set("collides")
    }

    pub fn is_set(&self, name: &str) -> Result<bool, Problem> {
        let Some(Property { place, value, .. }) = self.get(name) else { return Ok(false) };
        match value.trim().to_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" | "" => Ok(false),
            _ => Err(place.problem(format!("must be true or false, not {}", quoted(value)))),
        }
    }
}

pub struct TilesetEntry {
    pub place: Place,
    pub first_gid: u32,
    pub source: TilesetSource,
}

pub enum TilesetSource {
    Embedded(Tileset),
    File(String),
}

pub struct Tileset {
    pub tile_px: DVec2,
    pub offset_px: DVec2,
    /// Whether tiles are drawn at the size of the map's grid, rather than their own.
    pub fits_grid: bool,
    /// Whether a tile that is drawn at another size keeps its proportions, rather than being stretched.
    pub keeps_aspect: bool,
    pub object_alignment: String,
    /// Only those that the file says something about, by their id within the tileset.
    pub tiles: BTreeMap<u32, Tile>,
}

pub struct Tile {
    pub class: Option<String>,
    pub collides: bool,
    pub properties: Properties,
    /// The size of a tile that has an image of its own.
    pub size_px: Option<DVec2>,
    pub shapes: Vec<Object>,
}

pub struct Layer {
    pub place: Place,
    pub name: String,
    pub traits: LayerTraits,
    pub content: Content,
}

impl Layer {
    pub fn chunks(&self) -> &[Chunk] {
        if let Content::Tiles(chunks) = &self.content { chunks } else { &[] }
    }
}

/// The settings that a layer's contents inherit.
#[derive(Clone, Copy, Default)]
pub struct LayerTraits {
    pub solid: bool,
    pub offset_px: DVec2,
    depth: usize,
}

impl LayerTraits {
    /// The traits of a layer or group within the group that has these.
    pub fn nested(self, name: &str, properties: &Properties, offset_px: DVec2, place: &Place) -> Result<Self, Problem> {
        if self.depth > MAP_GROUP_DEPTH_MAX {
            return Err(place.problem(format!("lies more than {MAP_GROUP_DEPTH_MAX} groups deep")));
        }
        Ok(Self {
            solid: properties.collides()? || self.solid || name.to_lowercase().contains("collision"),
            offset_px: self.offset_px + offset_px,
            depth: self.depth + 1,
        })
    }
}

pub enum Content {
    /// A layer of a finite map is one chunk.
    Tiles(Vec<Chunk>),
    Objects(Vec<Object>),
}

pub struct Chunk {
    pub place: Place,
    pub first_tile: IVec2,
    pub size_tiles: IVec2,
    pub data: TileData,
}

impl Chunk {
    pub fn tile_count(&self) -> Result<usize, String> {
        if self.size_tiles.min_element() < 0 || self.size_tiles.max_element() > MAP_SIDE_TILES_MAX {
            return Err(format!("a layer's width and height must be from 0 to {MAP_SIDE_TILES_MAX}"));
        }
        Ok(self.size_tiles.element_product() as usize)
    }
}

/// Tiles as the file has them. They are unpacked a chunk at a time, once the sizes have been checked.
pub enum TileData {
    Plain(Vec<u32>),
    Csv(String),
    Base64 { text: String, compression: String },
}

/// Whatever is absent may come from the object's template.
#[derive(Clone)]
pub struct Object {
    pub place: Place,
    /// 0 if the file gives none.
    pub id: u32,
    pub name: Option<String>,
    pub template: Option<String>,
    pub class: Option<String>,
    pub at_px: DVec2,
    pub width_px: Option<f64>,
    pub height_px: Option<f64>,
    pub rotation_degrees: Option<f64>,
    pub gid: Option<u32>,
    /// A rectangle, if absent.
    pub figure: Option<Figure>,
    pub properties: Properties,
}

impl Object {
    pub fn size_px(&self) -> DVec2 {
        DVec2::new(self.width_px.unwrap_or(0.0), self.height_px.unwrap_or(0.0))
    }

    /// How much an object takes from this one, as its template.
    pub fn inherited_bytes(&self) -> usize {
        [&self.name, &self.class].into_iter().flatten().map(String::len).sum::<usize>()
            + self.properties.inherited_bytes()
    }

    /// Fills in what this object does not override.
    pub fn inherit(&mut self, template: &Self) {
        self.name = self.name.take().or_else(|| template.name.clone());
        self.class = self.class.take().or_else(|| template.class.clone());
        self.width_px = self.width_px.or(template.width_px);
        self.height_px = self.height_px.or(template.height_px);
        self.rotation_degrees = self.rotation_degrees.or(template.rotation_degrees);
        self.gid = self.gid.or(template.gid);
        self.figure = self.figure.take().or_else(|| template.figure.clone());
        self.properties.inherit(&template.properties);
    }
}

#[derive(Clone)]
pub enum Figure {
    Point,
    Text,
    Ellipse,
    Capsule,
    Path { points_px: Rc<[DVec2]>, closed: bool },
}
