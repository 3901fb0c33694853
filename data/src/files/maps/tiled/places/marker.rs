//! An object that is no wall, put on the ground.

use glam::{DVec2, IVec2};

use crate::Bounds;
use crate::files::maps::tiled::canvas::whole_cm;
use crate::files::maps::tiled::document::{Figure, Object, Properties, Property};
use crate::files::maps::tiled::outline::Outline;
use crate::files::names::{check_id, meaning, misspelt_property, word};
use crate::files::problem::{Errors, Place};
use crate::files::sheet::Cell;

/// The side of a portal that is drawn without one.
const POINT_PORTAL_SIDE_CM: i32 = 100;
/// A shorter property name is one typo away from too many ordinary words.
const CHECKED_NAME_BYTES_MIN: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Start,
    Camp,
    Portal,
    Gate,
    Mark,
    None,
    /// A class that belongs to another program.
    Other,
}

const CLASSES: &[(&str, Class)] = &[
    ("start", Class::Start),
    ("camp", Class::Camp),
    ("portal", Class::Portal),
    ("gate", Class::Gate),
    ("mark", Class::Mark),
    ("", Class::None),
];

impl Class {
    pub fn of(text: &str) -> Self {
        meaning(CLASSES, text).unwrap_or(Self::Other)
    }

    pub fn word(self) -> &'static str {
        word(CLASSES, self)
    }

    /// Such an object marks a place, and is no wall in whichever layer it lies.
    pub fn has_meaning(self) -> bool {
        !matches!(self, Self::None | Self::Other)
    }
}

pub struct Marker {
    pub place: Place,
    pub id: u32,
    pub name: Option<String>,
    pub class: Class,
    /// The part of the box around it that is on the map, or why there is none.
    pub bounds: Result<Bounds, String>,
    /// Its corners, if it is a polyline or a polygon.
    pub path: Option<Outline>,
    pub properties: Properties,
}

impl Marker {
    /// `outline` is absent for a point, which then lies `at_cm`.
    pub fn new(object: Object, class: Class, outline: Option<Outline>, at_cm: DVec2, ground: Bounds) -> Self {
        let name = name_of(&object).map(str::to_owned);
        let points_cm = outline.as_ref().map_or(std::slice::from_ref(&at_cm), |outline| &outline.points_cm);
        let bounds = box_around(points_cm).and_then(|drawn| {
            let Bounds { min_cm, max_cm } = if class == Class::Portal { with_room_to_enter(drawn) } else { drawn };
            let cut = Bounds { min_cm: min_cm.max(ground.min_cm), max_cm: max_cm.min(ground.max_cm) };
            let noun = if class.has_meaning() { class.word() } else { "object" };
            if cut.min_cm.cmpgt(cut.max_cm).any() { Err(format!("this {noun} lies outside the map")) } else { Ok(cut) }
        });
        let place = if class.has_meaning() { labelled_place(&object, class.word()) } else { object.place };
        let path = outline.filter(|_| matches!(object.figure, Some(Figure::Path { .. })));
        Self { place, id: object.id, name, class, bounds, path, properties: object.properties }
    }

    pub fn checked_name(&self, errors: &mut Errors) -> Option<String> {
        let name = check_id(self.name.as_ref()?).map_err(|message| self.place.part("name").problem(message));
        errors.check(name).map(str::to_owned)
    }

    pub fn checked_bounds(&self, errors: &mut Errors) -> Option<Bounds> {
        errors.check(self.bounds.clone().map_err(|message| self.place.problem(message)))
    }

    /// A property, unless it is absent or empty.
    pub fn property<'a>(&'a self, name: &'a str) -> Option<&'a Property> {
        self.properties.filled(name).next()
    }

    /// The value of a property, read as a cell would be. One that is wrong is reported, and then counts as absent.
    pub fn get<T>(
        &self,
        name: &str,
        parse: impl FnOnce(Cell<'_>) -> Result<T, String>,
        errors: &mut Errors,
    ) -> Option<T> {
        self.check(name, Cell::of_text(&self.property(name)?.value, parse), errors)
    }

    /// The same, for a property without which the object makes no sense.
    pub fn need<T>(
        &self,
        (name, meaning): (&str, &str),
        parse: impl FnOnce(Cell<'_>) -> Result<T, String>,
        errors: &mut Errors,
    ) -> Option<T> {
        if self.property(name).is_none() {
            errors.push(self.place.part(name).problem(format!("is missing; this property is {meaning}")));
        }
        self.get(name, parse, errors)
    }

    /// The value; or nothing, with the message noted as a problem of a property.
    pub fn check<T>(&self, property: &str, result: Result<T, String>, errors: &mut Errors) -> Option<T> {
        errors.check(result.map_err(|message| self.place.part(property).problem(message)))
    }

    /// Reports a property that is one typo away from a missing one of ours. Other unknown properties may belong to
    /// other programs.
    pub fn check_spelling(&self, known: &[&str], errors: &mut Errors) {
        for meant in known.iter().filter(|name| name.len() >= CHECKED_NAME_BYTES_MIN) {
            let starts_alike = |typo: &&Property| typo.name.trim().to_lowercase().starts_with(&meant[..1]);
            if let Some(typo) = self.properties.typos_of(meant).find(starts_alike) {
                errors.push(self.place.part(&typo.name).problem(misspelt_property(meant)));
            }
        }
    }
}

/// Tiled shows no line numbers, but finds an object by its id or its name.
pub fn labelled_place(object: &Object, noun: &str) -> Place {
    let name = name_of(object).map(|name| format!(" ({name})")).unwrap_or_default();
    object.place.only(&format!("{noun} {}{name}", object.id))
}

fn name_of(object: &Object) -> Option<&str> {
    object.name.as_deref().map(str::trim).filter(|name| !name.is_empty())
}

fn box_around(points_cm: &[DVec2]) -> Result<Bounds, String> {
    let boxes = points_cm.iter().map(|&point| whole_cm(point).map(Bounds::point));
    let joined = boxes.reduce(|a, b| {
        let a = a?;
        let b = b?;
        Ok(Bounds { min_cm: a.min_cm.min(b.min_cm), max_cm: a.max_cm.max(b.max_cm) })
    });
    joined.unwrap_or_else(|| Err("this figure has no points".into()))
}

fn with_room_to_enter(drawn: Bounds) -> Bounds {
    let margin_cm = IVec2::from(drawn.size_cm().cmpeq(IVec2::ZERO)) * POINT_PORTAL_SIDE_CM / 2;
    Bounds { min_cm: drawn.min_cm - margin_cm, max_cm: drawn.max_cm + margin_cm }
}
