//! Parses Tiled's JSON files: `.tmj` maps, `.tsj` tilesets and `.tj` templates, any of which may end in `.json`.
//!
//! A fault in the syntax or in a type is placed by its line, and any other by the path of layers that leads to it.

use glam::{DVec2, IVec2};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::document::*;
use crate::MAP_JSON_NODES_MAX;
use crate::files::names::shortened;
use crate::files::problem::{Errors, Place, Problem};

pub fn parse(text: &str, file: &Place, errors: &mut Errors) -> Option<Document> {
    // Each of these becomes a value that is far larger than its two bytes.
    if text.bytes().filter(|byte| matches!(byte, b'{' | b'[')).count() > MAP_JSON_NODES_MAX {
        return errors.check(Err(file.problem(format!("is over the limit of {MAP_JSON_NODES_MAX} objects and lists"))));
    }
    let document = kind(text).and_then(|kind| match kind.as_str() {
        "tileset" => {
            serde_json::from_str(text).map(|json: JsonTileset| Some(Document::Tileset(json.convert(file, errors))))
        }
        "template" => serde_json::from_str(text).map(|json: JsonTemplate| Some(json.convert(file, errors))),
        _ => serde_json::from_str(text).map(|json: JsonMap<'_>| json.convert(file, errors)),
    });
    errors
        .check(document.map_err(|error| {
            file.line(error.line() as u32).problem(format!("cannot be read as Tiled JSON: {error}"))
        }))?
}

pub fn is_tileset_or_template(text: &str) -> bool {
    kind(text).is_ok_and(|kind| kind == "tileset" || kind == "template")
}

fn kind(text: &str) -> serde_json::Result<String> {
    #[derive(Deserialize)]
    struct File {
        #[serde(default)]
        r#type: String,
    }
    serde_json::from_str(text).map(|file: File| file.r#type)
}

#[derive(Deserialize)]
struct JsonMap<'a> {
    orientation: Option<String>,
    #[serde(default)]
    infinite: bool,
    width: i32,
    height: i32,
    tilewidth: f64,
    tileheight: f64,
    #[serde(default)]
    properties: Vec<JsonProperty>,
    #[serde(default)]
    tilesets: Vec<JsonTileset>,
    #[serde(borrow)]
    layers: Vec<JsonLayer<'a>>,
}

impl JsonMap<'_> {
    fn convert(self, file: &Place, errors: &mut Errors) -> Option<Document> {
        errors.check(check_object_count(self.layers.iter().map(JsonLayer::object_count).sum(), file))?;
        let mut layers = Vec::new();
        for layer in self.layers {
            layer.flatten(file, LayerTraits::default(), &mut layers, errors);
        }
        Some(Document::Map(MapDocument {
            place: file.clone(),
            orientation: self.orientation,
            infinite: self.infinite,
            size_tiles: IVec2::new(self.width, self.height),
            tile_px: DVec2::new(self.tilewidth, self.tileheight),
            properties: properties(self.properties, file),
            tilesets: self.tilesets.into_iter().map(|tileset| tileset.into_entry(file, errors)).collect(),
            layers,
        }))
    }
}

#[derive(Deserialize)]
struct JsonTemplate {
    tileset: Option<JsonTileset>,
    object: JsonObject,
}

impl JsonTemplate {
    fn convert(self, file: &Place, errors: &mut Errors) -> Document {
        let tilesets = self.tileset.into_iter().map(|tileset| tileset.into_entry(file, errors)).collect();
        Document::Template { tilesets, object: self.object.convert(file) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonTileset {
    name: String,
    firstgid: u32,
    source: Option<String>,
    tilewidth: f64,
    tileheight: f64,
    tileoffset: JsonPoint,
    tilerendersize: String,
    fillmode: String,
    objectalignment: String,
    tiles: Vec<JsonTile>,
    tileproperties: Option<IgnoredAny>,
}

impl JsonTileset {
    fn into_entry(mut self, file: &Place, errors: &mut Errors) -> TilesetEntry {
        let place = file.part(&format!("tileset {}", self.source.as_ref().unwrap_or(&self.name)));
        let first_gid = self.firstgid;
        let source = match self.source.take() {
            Some(path) => TilesetSource::File(path),
            None => TilesetSource::Embedded(self.convert(&place, errors)),
        };
        TilesetEntry { place, first_gid, source }
    }

    fn convert(self, place: &Place, errors: &mut Errors) -> Tileset {
        if self.tileproperties.is_some() {
            errors.push(place.problem("is in the JSON format of Tiled 1.1; save it again with a newer Tiled"));
        }
        Tileset {
            tile_px: DVec2::new(self.tilewidth, self.tileheight),
            offset_px: self.tileoffset.into(),
            fits_grid: self.tilerendersize == "grid",
            keeps_aspect: self.fillmode == "preserve-aspect-fit",
            object_alignment: self.objectalignment,
            tiles: self.tiles.into_iter().map(|tile| (tile.id, tile.convert(place, errors))).collect(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonTile {
    id: u32,
    class: String,
    r#type: String,
    width: Option<f64>,
    height: Option<f64>,
    imagewidth: Option<f64>,
    imageheight: Option<f64>,
    properties: Vec<JsonProperty>,
    objectgroup: JsonShapes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonShapes {
    objects: Vec<JsonObject>,
}

impl JsonTile {
    fn convert(self, tileset: &Place, errors: &mut Errors) -> Tile {
        let place = tileset.part(&format!("tile {}", self.id));
        let properties = properties(self.properties, &place);
        Tile {
            class: class(self.class, self.r#type),
            collides: errors.check(properties.collides()).unwrap_or_default(),
            properties,
            size_px: self.width.zip(self.height).or(self.imagewidth.zip(self.imageheight)).map(DVec2::from),
            shapes: self.objectgroup.objects.into_iter().map(|object| object.convert(&place)).collect(),
        }
    }
}

/// A layer of any kind, or a chunk of one: both have a rectangle and data.
#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonLayer<'a> {
    r#type: String,
    name: String,
    offsetx: f64,
    offsety: f64,
    properties: Vec<JsonProperty>,
    x: i32,
    y: i32,
    width: i32,
    height: i32,
    compression: String,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    chunks: Option<Vec<JsonLayer<'a>>>,
    objects: Vec<JsonObject>,
    layers: Vec<JsonLayer<'a>>,
}

impl JsonLayer<'_> {
    fn object_count(&self) -> usize {
        self.objects.len() + self.layers.iter().map(Self::object_count).sum::<usize>()
    }

    fn flatten(mut self, group: &Place, group_traits: LayerTraits, layers: &mut Vec<Layer>, errors: &mut Errors) {
        let place = group.part(&format!("layer {}", self.name));
        let properties = properties(std::mem::take(&mut self.properties), &place);
        let traits = group_traits.nested(&self.name, &properties, DVec2::new(self.offsetx, self.offsety), &place);
        let Some(traits) = errors.check(traits) else { return };
        let content = match self.r#type.as_str() {
            "tilelayer" => {
                let chunks = self.chunks.as_deref().unwrap_or(std::slice::from_ref(&self)).iter();
                Content::Tiles(
                    chunks.filter_map(|chunk| errors.check(chunk.chunk(&self.compression, &place))).collect(),
                )
            }
            "objectgroup" => Content::Objects(self.objects.into_iter().map(|object| object.convert(&place)).collect()),
            "group" => return self.layers.into_iter().for_each(|layer| layer.flatten(&place, traits, layers, errors)),
            "imagelayer" => return,
            _ => return errors.push(place.part("type").problem("must be tilelayer, objectgroup, imagelayer or group")),
        };
        layers.push(Layer { place, name: shortened(&self.name), traits, content });
    }

    fn chunk(&self, compression: &str, place: &Place) -> Result<Chunk, Problem> {
        let raw = self.data.map(RawValue::get).unwrap_or_default();
        let data = match raw.strip_prefix('[').and_then(|raw| raw.strip_suffix(']')) {
            Some(list) => TileData::Csv(list.to_owned()),
            None => TileData::Base64 {
                text: serde_json::from_str(raw).map_err(|_| place.problem("`data` must be a list or base64 text"))?,
                compression: shortened(compression),
            },
        };
        let first_tile = IVec2::new(self.x, self.y);
        let size_tiles = IVec2::new(self.width, self.height);
        Ok(Chunk { place: place.clone(), first_tile, size_tiles, data })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonObject {
    id: u32,
    name: String,
    template: Option<String>,
    class: String,
    r#type: String,
    x: f64,
    y: f64,
    width: Option<f64>,
    height: Option<f64>,
    rotation: Option<f64>,
    gid: Option<u32>,
    point: bool,
    ellipse: bool,
    capsule: bool,
    text: Option<IgnoredAny>,
    polygon: Option<Vec<JsonPoint>>,
    polyline: Option<Vec<JsonPoint>>,
    properties: Vec<JsonProperty>,
}

impl JsonObject {
    fn convert(self, layer: &Place) -> Object {
        let place = layer.part(&format!("object {}", self.id));
        let path = |points: Vec<JsonPoint>, closed| Figure::Path {
            points_px: points.into_iter().map(DVec2::from).collect(),
            closed,
        };
        let figures = [
            self.point.then_some(Figure::Point),
            self.ellipse.then_some(Figure::Ellipse),
            self.capsule.then_some(Figure::Capsule),
            self.text.map(|_| Figure::Text),
            self.polygon.map(|points| path(points, true)),
            self.polyline.map(|points| path(points, false)),
        ];
        Object {
            id: self.id,
            name: Some(self.name).filter(|name| !name.is_empty()),
            template: self.template,
            class: class(self.class, self.r#type),
            at_px: DVec2::new(self.x, self.y),
            width_px: self.width,
            height_px: self.height,
            rotation_degrees: self.rotation,
            gid: self.gid,
            figure: figures.into_iter().flatten().next(),
            properties: properties(self.properties, &place),
            place,
        }
    }
}

#[derive(Default, Deserialize)]
struct JsonPoint {
    x: f64,
    y: f64,
}

impl From<JsonPoint> for DVec2 {
    fn from(point: JsonPoint) -> Self {
        Self::new(point.x, point.y)
    }
}

/// A property, or an item of a list.
#[derive(Deserialize)]
struct JsonProperty {
    #[serde(default)]
    name: String,
    #[serde(default)]
    r#type: String,
    /// Left as text, since a tree of values would be many times as large.
    value: Option<Box<RawValue>>,
}

impl JsonProperty {
    fn raw_value(&self) -> &str {
        self.value.as_deref().map_or("", RawValue::get)
    }

    fn convert(&self, name: &str, owner: &Place) -> Property {
        Property {
            place: owner.part(name),
            name: shortened(name),
            value: serde_json::from_str(self.raw_value()).unwrap_or_else(|_| self.raw_value().to_owned()),
            is_link: self.r#type == "object",
        }
    }
}

fn properties(list: Vec<JsonProperty>, owner: &Place) -> Properties {
    let mut properties = Vec::new();
    for mut property in list {
        let mut items: Vec<JsonProperty> = Vec::new();
        if property.r#type == "list" {
            items = serde_json::from_str(property.raw_value()).unwrap_or_default();
            property.value = None;
        }
        let items = if items.is_empty() { std::slice::from_ref(&property) } else { &items };
        properties.extend(items.iter().map(|item| item.convert(&property.name, owner)));
    }
    properties.into_iter().collect()
}

/// Tiled 1.9 wrote `class` where every other version writes `type`.
fn class(class: String, r#type: String) -> Option<String> {
    [class, r#type].into_iter().find(|name| !name.is_empty())
}
