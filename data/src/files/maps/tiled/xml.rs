//! Parses Tiled's XML files: `.tmx` maps, `.tsx` tilesets and `.tx` templates.

use std::str::FromStr;

use glam::{DVec2, IVec2};
use roxmltree::{Node, ParsingOptions};

use super::document::*;
use super::xml_limits;
use crate::files::names::{quoted, shortened};
use crate::files::problem::{Errors, Lines, Place};
use crate::{MAP_PATH_POINTS_MAX, MAP_SHAPE_POINTS_MAX, MAP_XML_NODES_MAX};

/// The corners in one file: all that walls and paths together may have.
const POINTS_MAX: usize = MAP_SHAPE_POINTS_MAX + MAP_PATH_POINTS_MAX;

pub fn parse(text: &str, file: &Place, errors: &mut Errors) -> Option<Document> {
    let lines = Lines::new(text);
    errors.check(xml_limits::check(text, file, &lines))?;
    // Early versions of Tiled wrote a DOCTYPE. Entities they never wrote, and those can multiply a file's size.
    let allow_dtd = !text.contains("<!ENTITY");
    let options = ParsingOptions { allow_dtd, nodes_limit: MAP_XML_NODES_MAX, ..ParsingOptions::default() };
    let tree = errors.check(roxmltree::Document::parse_with_options(text, options).map_err(|error| {
        let line = match error {
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => lines.at(text.len()),
            _ => error.pos().row,
        };
        file.line(line).problem(format!("cannot be read as XML: {error}"))
    }))?;

    let root = tree.root_element();
    errors.check(check_object_count(root.descendants().filter(|node| node.has_tag_name("object")).count(), file))?;
    let is_infinite = root.attribute("infinite") == Some("1");
    let mut parser = Parser { file, lines, is_infinite, point_count: 0, errors };
    match (root.tag_name().name(), child(root, "object")) {
        ("map", _) => parser.map(root).map(Document::Map),
        ("tileset", _) => Some(Document::Tileset(parser.tileset(root))),
        ("template", Some(object)) => {
            Some(Document::Template { tilesets: parser.tilesets(root), object: parser.object(object) })
        }
        (other, _) => parser.fail(parser.place(root), format!("starts with {}, so is no Tiled file", quoted(other))),
    }
}

struct Parser<'a> {
    file: &'a Place,
    lines: Lines<'a>,
    is_infinite: bool,
    point_count: usize,
    errors: &'a mut Errors,
}

impl Parser<'_> {
    fn map(&mut self, node: Node<'_, '_>) -> Option<MapDocument> {
        let size_tiles = self.required_pair(node, ["width", "height"]);
        let tile_px = self.required_pair(node, ["tilewidth", "tileheight"]);
        let tilesets = self.tilesets(node);
        let mut layers = Vec::new();
        self.layers(node, LayerTraits::default(), &mut layers);
        Some(MapDocument {
            place: self.place(node),
            orientation: owned(node, "orientation"),
            infinite: self.is_infinite,
            size_tiles: size_tiles?,
            tile_px: tile_px?.as_dvec2(),
            properties: self.properties(node),
            tilesets,
            layers,
        })
    }

    fn tilesets(&mut self, parent: Node<'_, '_>) -> Vec<TilesetEntry> {
        let entry = |node| {
            let source = match owned(node, "source") {
                Some(path) => TilesetSource::File(path),
                None => TilesetSource::Embedded(self.tileset(node)),
            };
            Some(TilesetEntry { place: self.place(node), first_gid: self.required(node, "firstgid")?, source })
        };
        children(parent, "tileset").filter_map(entry).collect()
    }

    fn tileset(&mut self, node: Node<'_, '_>) -> Tileset {
        Tileset {
            tile_px: self.pair(node, ["tilewidth", "tileheight"]),
            offset_px: child(node, "tileoffset").map(|offset| self.pair(offset, ["x", "y"])).unwrap_or_default(),
            fits_grid: node.attribute("tilerendersize") == Some("grid"),
            keeps_aspect: node.attribute("fillmode") == Some("preserve-aspect-fit"),
            object_alignment: owned(node, "objectalignment").unwrap_or_default(),
            tiles: children(node, "tile")
                .filter_map(|tile| Some((self.required(tile, "id")?, self.tile(tile))))
                .collect(),
        }
    }

    fn tile(&mut self, node: Node<'_, '_>) -> Tile {
        let sized = [Some(node), child(node, "image")].into_iter().flatten().find(|node| node.has_attribute("width"));
        let properties = self.properties(node);
        Tile {
            class: class(node),
            collides: self.errors.check(properties.collides()).unwrap_or_default(),
            properties,
            size_px: sized.map(|sized| self.pair(sized, ["width", "height"])),
            shapes: child(node, "objectgroup").map(|group| self.objects(group)).unwrap_or_default(),
        }
    }

    fn layers(&mut self, group: Node<'_, '_>, group_traits: LayerTraits, layers: &mut Vec<Layer>) {
        for node in group.children().filter(|node| matches!(node.tag_name().name(), "layer" | "objectgroup" | "group"))
        {
            let name = node.attribute("name").unwrap_or_default();
            let offset_px = self.pair(node, ["offsetx", "offsety"]);
            let traits = group_traits.nested(name, &self.properties(node), offset_px, &self.place(node));
            let Some(traits) = self.errors.check(traits) else { continue };
            let content = match node.tag_name().name() {
                "layer" => Content::Tiles(self.chunks(node)),
                "objectgroup" => Content::Objects(self.objects(node)),
                _ => {
                    self.layers(node, traits, layers);
                    continue;
                }
            };
            layers.push(Layer { place: self.place(node), name: shortened(name), traits, content });
        }
    }

    fn chunks(&mut self, layer: Node<'_, '_>) -> Vec<Chunk> {
        let Some(data) = child(layer, "data") else {
            return self.fail(self.place(layer), "the layer has no <data>").unwrap_or_default();
        };
        if self.is_infinite || child(data, "chunk").is_some() {
            children(data, "chunk").filter_map(|chunk| self.chunk(chunk, chunk, data)).collect()
        } else {
            self.chunk(layer, data, data).into_iter().collect()
        }
    }

    /// The tiles in `body`, over the rectangle that `frame` gives, in the encoding that `data` names.
    fn chunk(&mut self, frame: Node<'_, '_>, body: Node<'_, '_>, data: Node<'_, '_>) -> Option<Chunk> {
        let text = || body.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
        let data = match data.attribute("encoding") {
            None => TileData::Plain(children(body, "tile").map(|tile| self.number(tile, "gid").unwrap_or(0)).collect()),
            Some("csv") => TileData::Csv(text()),
            Some("base64") => TileData::Base64 {
                text: text(),
                compression: shortened(data.attribute("compression").unwrap_or_default()),
            },
            Some(other) => {
                let message = format!("must be `csv` or `base64`, not {}", quoted(other));
                return self.fail(self.place(data).part("encoding"), message);
            }
        };
        Some(Chunk {
            place: self.place(body),
            first_tile: ["x", "y"].map(|name| self.number(frame, name).unwrap_or(0)).into(),
            size_tiles: self.required_pair(frame, ["width", "height"])?,
            data,
        })
    }

    fn objects(&mut self, group: Node<'_, '_>) -> Vec<Object> {
        children(group, "object").map(|node| self.object(node)).collect()
    }

    fn object(&mut self, node: Node<'_, '_>) -> Object {
        Object {
            place: self.place(node),
            id: self.number(node, "id").unwrap_or(0),
            name: owned(node, "name"),
            template: owned(node, "template"),
            class: class(node),
            at_px: self.pair(node, ["x", "y"]),
            width_px: self.number(node, "width"),
            height_px: self.number(node, "height"),
            rotation_degrees: self.number(node, "rotation"),
            gid: self.number(node, "gid"),
            figure: node.children().find_map(|child| self.figure(child)),
            properties: self.properties(node),
        }
    }

    fn figure(&mut self, node: Node<'_, '_>) -> Option<Figure> {
        let closed = match node.tag_name().name() {
            "point" => return Some(Figure::Point),
            "text" => return Some(Figure::Text),
            "ellipse" => return Some(Figure::Ellipse),
            "capsule" => return Some(Figure::Capsule),
            "polygon" => true,
            "polyline" => false,
            _ => return None,
        };
        let point = |text: &str| {
            let (x, y) = text.split_once(',')?;
            Some(DVec2::new(x.parse().ok()?, y.parse().ok()?))
        };
        let earlier_count = self.point_count;
        self.point_count += node.attribute("points").map_or(0, |points| points.split_whitespace().count());
        if earlier_count > POINTS_MAX {
            return None;
        } else if self.point_count > POINTS_MAX {
            return self.fail(self.place(node), format!("the file is over the limit of {POINTS_MAX} points in all"));
        }
        match node.attribute("points").and_then(|points| points.split_whitespace().map(point).collect()) {
            Some(points_px) => Some(Figure::Path { points_px, closed }),
            None => self.fail(self.place(node).part("points"), "must be pairs of numbers, like `0,0 32,16`"),
        }
    }

    fn properties(&self, owner: Node<'_, '_>) -> Properties {
        let mut properties = Vec::new();
        for node in children(owner, "properties").flat_map(|list| children(list, "property")) {
            let name = owned(node, "name").unwrap_or_default();
            let is_list = child(node, "item").is_some();
            properties.extend(children(node, "item").chain((!is_list).then_some(node)).map(|item| Property {
                place: self.place(item).part(&name),
                name: shortened(&name),
                value: item.attribute("value").or(item.text()).unwrap_or_default().to_owned(),
                is_link: item.attribute("type") == Some("object"),
            }));
        }
        properties.into_iter().collect()
    }

    fn pair(&mut self, node: Node<'_, '_>, names: [&str; 2]) -> DVec2 {
        names.map(|name| self.number(node, name).unwrap_or(0.0)).into()
    }

    fn required_pair(&mut self, node: Node<'_, '_>, names: [&str; 2]) -> Option<IVec2> {
        let [x, y] = names.map(|name| self.required(node, name));
        Some(IVec2::new(x?, y?))
    }

    fn required<T: FromStr>(&mut self, node: Node<'_, '_>, name: &str) -> Option<T> {
        if node.has_attribute(name) {
            self.number(node, name)
        } else {
            self.fail(self.place(node).part(name), "is missing")
        }
    }

    fn number<T: FromStr>(&mut self, node: Node<'_, '_>, name: &str) -> Option<T> {
        let text = node.attribute(name)?;
        let number = text.trim().parse().ok();
        number.or_else(|| {
            self.fail(self.place(node).part(name), format!("{} is not a number that fits here", quoted(text)))
        })
    }

    fn fail<T>(&mut self, place: Place, message: impl Into<String>) -> Option<T> {
        self.errors.check(Err(place.problem(message)))
    }

    fn place(&self, node: Node<'_, '_>) -> Place {
        self.file.line(self.lines.at(node.range().start))
    }
}

fn children<'a, 'i>(parent: Node<'a, 'i>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |node| node.has_tag_name(tag))
}

fn child<'a, 'i>(parent: Node<'a, 'i>, tag: &'static str) -> Option<Node<'a, 'i>> {
    children(parent, tag).next()
}

fn owned(node: Node<'_, '_>, attribute: &str) -> Option<String> {
    node.attribute(attribute).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// Tiled 1.9 wrote `class` where every other version writes `type`.
fn class(node: Node<'_, '_>) -> Option<String> {
    owned(node, "class").or_else(|| owned(node, "type"))
}
