//! Warns of walls that were drawn for another engine, and so are not solid here.

use std::collections::HashSet;

use super::document::{Layer, Object};
use super::places::labelled_place;
use crate::files::names::{quoted, shortened};
use crate::files::problem::Problem;

/// The parts of the names that other engines give to walls.
const WALL_WORDS: [&str; 9] =
    ["collis", "collid", "wall", "solid", "block", "obstacle", "barrier", "impassable", "hitbox"];
/// More would not help to find the walls.
const HINTS_MAX: usize = 20;

#[derive(Default)]
pub struct WallHints {
    classes: HashSet<String>,
    has_colliding_object: bool,
    /// The warnings that apply to any map.
    sure: Vec<Problem>,
    /// The warnings that apply only if the map has no walls at all.
    if_open: Vec<Problem>,
}

impl WallHints {
    pub fn note_layer(&mut self, layer: &Layer) {
        if !layer.traits.solid && is_wall_name(&layer.name) && self.if_open.len() < HINTS_MAX {
            self.if_open.push(layer.place.problem(format!(
                "the map has no walls; if the layer {} holds them, put `collision` in its name",
                quoted(&layer.name)
            )));
        }
    }

    /// Notes an object that has an outline, but is neither solid nor of one of our classes.
    pub fn note_object(&mut self, object: &Object, class: &str) {
        let problem = |message: String| labelled_place(object, "object").problem(message);
        if !self.has_colliding_object && object.gid.is_none() && object.properties.collides() == Ok(true) {
            self.has_colliding_object = true;
            self.sure.push(problem("`collides` does not make an object solid; give it the class `collision`".into()));
        }
        if class.is_empty() || !self.classes.insert(shortened(class)) {
            return;
        }
        let hints = if is_wall_name(class) { &mut self.sure } else { &mut self.if_open };
        if hints.len() < HINTS_MAX {
            hints.push(problem(format!(
                "objects of the class {} are not solid; if they are walls, add `collision_classes = [{:?}]` to game.toml",
                quoted(class),
                shortened(class)
            )));
        }
    }

    pub fn into_warnings(mut self, has_walls: bool) -> Vec<Problem> {
        if !has_walls {
            self.sure.append(&mut self.if_open);
        }
        self.sure
    }
}

fn is_wall_name(name: &str) -> bool {
    let name = name.to_lowercase();
    WALL_WORDS.iter().any(|word| name.contains(word))
}
