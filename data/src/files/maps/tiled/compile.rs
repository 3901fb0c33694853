//! The rules for what is solid, and what only marks a place.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::{DAffine2, DVec2, IVec2};

use super::canvas::Canvas;
use super::document::{Chunk, Content, Figure, INHERITED_ITEM_BYTES, LayerTraits, MapDocument, Object};
use super::links::Links;
use super::outline::{Outline, placement};
use super::places::{self, Class, Marker};
use super::tileset::{self, TileRef, Tilesets};
use super::wall_hints::WallHints;
use crate::Map;
use crate::files::maps::MapSource;
use crate::files::names::misspelt_property;
use crate::files::problem::Errors;

pub fn compile(
    document: MapDocument,
    mut links: Links<'_>,
    source: &mut MapSource,
    errors: &mut Errors,
) -> Option<Map> {
    let is_instanced = errors.check(document.properties.is_set("instanced")).unwrap_or_default();
    if let Some(typo) = document.properties.typos_of("instanced").next() {
        errors.push(typo.place.problem(misspelt_property("instanced")));
    }
    let canvas = errors.check(Canvas::new(&document));
    let tilesets = links.map_tilesets(document.tilesets, errors);
    let mut compiler = Compiler {
        canvas: canvas?,
        tilesets: &tilesets,
        collision_classes: source.collision_classes.iter().map(|class| class.to_lowercase()).collect(),
        stamps: HashMap::new(),
        markers: Vec::new(),
        wall_hints: WallHints::default(),
        links,
        errors,
    };
    for layer in document.layers {
        compiler.wall_hints.note_layer(&layer);
        match layer.content {
            Content::Tiles(chunks) => chunks.into_iter().for_each(|chunk| compiler.add_chunk(chunk, layer.traits)),
            Content::Objects(objects) => {
                objects.into_iter().for_each(|object| compiler.add_object(object, layer.traits))
            }
        }
    }
    source.links = compiler.links.fetched;
    source.warnings = compiler.wall_hints.into_warnings(compiler.canvas.has_walls());
    let mut map = compiler.canvas.finish();
    map.is_instanced = is_instanced;
    places::add(&compiler.markers, &mut map, source, errors);
    Some(map)
}

struct Compiler<'a, 'f> {
    canvas: Canvas,
    tilesets: &'a Tilesets,
    /// In lower case.
    collision_classes: Vec<String>,
    /// By global id, flips included.
    stamps: HashMap<u32, TileShapes>,
    markers: Vec<Marker>,
    wall_hints: WallHints,
    links: Links<'f>,
    errors: &'a mut Errors,
}

impl Compiler<'_, '_> {
    fn has_stopped(&self) -> bool {
        self.canvas.is_full() || self.errors.is_full()
    }

    fn add_chunk(&mut self, chunk: Chunk, layer: LayerTraits) {
        let place = chunk.place.clone();
        if !self.has_stopped()
            && let Err(message) = self.paint_chunk(chunk, layer)
        {
            self.errors.push(place.problem(message));
        }
    }

    fn paint_chunk(&mut self, chunk: Chunk, layer: LayerTraits) -> Result<(), String> {
        let count = chunk.tile_count()?;
        let first_tile = chunk.first_tile.as_dvec2() + layer.offset_px / self.canvas.tile_px;
        let width = chunk.size_tiles.x;
        for (index, gid) in (0..).zip(chunk.data.unpack(count)?).filter(|&(_, gid)| !tileset::is_empty(gid)) {
            let at = first_tile + IVec2::new(index % width, index / width).as_dvec2();
            let tile = self.tilesets.get(gid);
            let mut solid = layer.solid || tile.is_some_and(TileRef::collides);
            if let Some(tile) = tile.filter(|tile| !tile.shapes().is_empty()) {
                let stamp = match self.stamps.entry(gid) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(TileShapes::new(tile, &mut self.canvas)?),
                };
                solid |= stamp.covers_cell;
                if !solid || stamp.overhangs_cell {
                    let corner_cm = at * self.canvas.tile_cm();
                    stamp.outlines.iter().try_for_each(|outline| self.canvas.add_shape(outline, corner_cm))?;
                }
            }
            if solid {
                self.canvas.fill_tile(at)?;
            }
        }
        Ok(())
    }

    fn add_object(&mut self, object: Object, layer: LayerTraits) {
        let place = object.place.clone();
        if !self.has_stopped()
            && let Err(message) = self.inherit_and_paint(object, layer)
        {
            self.errors.push(place.problem(message));
        }
    }

    fn inherit_and_paint(&mut self, mut object: Object, layer: LayerTraits) -> Result<(), String> {
        let template = object.template.as_ref().and_then(|link| self.links.template(link, &object.place, self.errors));
        let tilesets = template.as_ref().filter(|_| object.gid.is_none()).map_or(self.tilesets, |t| &t.tilesets);
        if let Some(template) = &template {
            self.canvas.count_inherited(template.object.inherited_bytes())?;
            object.inherit(&template.object);
        }
        let tile = object.gid.and_then(|gid| tilesets.get(gid));
        self.canvas.count_inherited(tile.map_or(0, TileRef::inherited_bytes))?;
        if let Some(properties) = tile.and_then(TileRef::properties) {
            object.properties.inherit(properties);
        }
        self.paint_object(object, tile, layer)
    }

    fn paint_object(&mut self, object: Object, tile: Option<TileRef<'_>>, layer: LayerTraits) -> Result<(), String> {
        let canvas = &mut self.canvas;
        let layer_to_cm = canvas.px_to_cm() * DAffine2::from_translation(layer.offset_px);
        let tile_to_cm = |tile: TileRef<'_>| layer_to_cm * placement(&object) * tile.as_object(object.size_px());
        let outline = match tile {
            Some(tile) => Some(Outline::rectangle(tile.size_px(), tile_to_cm(tile))),
            None => Outline::of(&object, layer_to_cm),
        };

        let class_name = object.class.as_deref().or_else(|| tile?.class()).unwrap_or_default().trim();
        self.errors.check(places::check_class(&object, class_name));
        let class = Class::of(class_name);
        if !class.has_meaning() {
            if let Some(outline) = &outline {
                let lower_case = class_name.to_lowercase();
                if layer.solid || lower_case == "collision" || self.collision_classes.contains(&lower_case) {
                    return canvas.add_shape(outline, DVec2::ZERO);
                }
                if tile.is_none_or(|tile| tile.shapes().is_empty()) {
                    self.wall_hints.note_object(&object, class_name);
                }
            }
            // `collides` fills a cell of the grid, and an object has none: it is a crate or a door of another program.
            tile.into_iter()
                .flat_map(|tile| drawn_shapes(tile, tile_to_cm(tile)))
                .try_for_each(|outline| canvas.add_shape(&outline, DVec2::ZERO))?;
        }
        if let Some(Figure::Path { points_px, .. }) = &object.figure {
            canvas.count_path(points_px.len())?;
        }
        let at_cm = layer_to_cm.transform_point2(object.at_px);
        self.markers.push(Marker::new(object, class, outline, at_cm, canvas.bounds()));
        Ok(())
    }
}

fn drawn_shapes(tile: TileRef<'_>, tile_to_cm: DAffine2) -> impl Iterator<Item = Outline> {
    tile.shapes().iter().filter_map(move |shape| Outline::of(shape, tile_to_cm))
}

/// The collision shapes of a tile, measured from the top left of the cell that it is in.
struct TileShapes {
    outlines: Vec<Outline>,
    covers_cell: bool,
    overhangs_cell: bool,
}

impl TileShapes {
    fn new(tile: TileRef<'_>, canvas: &mut Canvas) -> Result<Self, String> {
        canvas.count_inherited(size_of::<Self>() + INHERITED_ITEM_BYTES * tile.shapes().len())?;
        let mut outlines = Vec::new();
        for outline in drawn_shapes(tile, canvas.px_to_cm() * tile.in_cell(canvas.tile_px)) {
            canvas.count_inherited(size_of_val(&*outline.points_cm))?;
            outlines.push(outline);
        }
        let cell_cm = canvas.tile_cm();
        let covers = |(min, max): (DVec2, DVec2)| min.max_element() <= 0.0 && max.cmpge(cell_cm).all();
        let outside = |point: DVec2| point.min_element() < 0.0 || point.cmpgt(cell_cm).any();
        Ok(Self {
            covers_cell: outlines.iter().filter_map(Outline::as_rectangle).any(covers),
            overhangs_cell: outlines.iter().flat_map(|outline| &outline.points_cm).any(|point| outside(point.round())),
            outlines,
        })
    }
}
