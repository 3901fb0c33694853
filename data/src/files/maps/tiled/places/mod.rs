//! Makes starts, camps, portals, gates and marks of the objects that are not walls.
//!
//! They are gathered first and read afterwards, since one may name another that comes later in the file.

mod class_typos;
mod marker;
mod marker_index;
mod reader;

use std::collections::BTreeMap;

pub use self::class_typos::check_class;
pub use self::marker::{Class, Marker, labelled_place};
use self::marker_index::MarkerIndex;
use self::reader::Reader;
use crate::files::maps::MapSource;
use crate::files::names::check_id;
use crate::files::problem::Errors;
use crate::{Bounds, MAP_CAMPS_MAX, MAP_GATES_MAX, MAP_MARKS_MAX, MAP_PORTALS_MAX, MAP_STARTS_MAX, Map};

pub fn add(markers: &[Marker], map: &mut Map, source: &mut MapSource, errors: &mut Errors) {
    let mut reader = Reader::new(MarkerIndex::new(markers), map.bounds_cm());
    for marker in of_class(markers, Class::Start, MAP_STARTS_MAX, errors) {
        if let Some(start) = reader.start(marker, errors) {
            source.note_place(&start, marker.place.clone());
            map.starts.push(start);
        }
    }
    for marker in of_class(markers, Class::Camp, MAP_CAMPS_MAX, errors) {
        if let Some(camp) = reader.camp(marker, errors) {
            source.note_place(&camp, marker.place.clone());
            map.camps.push(camp);
        }
    }
    let own_name = source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    for marker in of_class(markers, Class::Portal, MAP_PORTALS_MAX, errors) {
        if let Some(portal) = reader.portal(marker, &own_name, errors) {
            source.note_place(&portal, marker.place.clone());
            map.portals.push(portal);
        }
    }
    for marker in of_class(markers, Class::Gate, MAP_GATES_MAX, errors) {
        if let Some(gate) = reader.gate(marker, errors) {
            source.note_place(&gate, marker.place.clone());
            map.gates.push(gate);
        }
    }
    map.marks = marks(markers, source, errors);
}

/// The markers of a class, as far as its limit.
fn of_class<'a>(markers: &'a [Marker], class: Class, count_max: usize, errors: &mut Errors) -> Vec<&'a Marker> {
    within_limit(markers.iter().filter(|marker| marker.class == class), class, count_max, errors)
}

fn within_limit<'a>(
    mut markers: impl Iterator<Item = &'a Marker>,
    class: Class,
    count_max: usize,
    errors: &mut Errors,
) -> Vec<&'a Marker> {
    let within = markers.by_ref().take(count_max).collect();
    if let Some(excess) = markers.next() {
        errors.push(excess.place.problem(format!("the map is over the limit of {count_max} {}s", class.word())));
    }
    within
}

/// An object of no class may be another program's, so one that cannot serve as a mark is passed over.
fn marks(markers: &[Marker], source: &mut MapSource, errors: &mut Errors) -> BTreeMap<String, Bounds> {
    for marker in markers.iter().filter(|marker| marker.class == Class::Mark) {
        marker.checked_name(errors);
        marker.checked_bounds(errors);
    }
    let can_mark = |marker: &&Marker| {
        matches!(marker.class, Class::Start | Class::Portal | Class::Mark | Class::None)
            && marker.name.as_deref().is_some_and(|name| check_id(name).is_ok())
    };
    let mut marks = BTreeMap::new();
    for marker in within_limit(markers.iter().filter(can_mark), Class::Mark, MAP_MARKS_MAX, errors) {
        if let (Some(name), Ok(bounds)) = (&marker.name, &marker.bounds)
            && marks.insert(name.clone(), *bounds).is_some()
        {
            source.shared_names.insert(name.clone());
        }
    }
    marks.retain(|name, _| !source.shared_names.contains(name));
    marks
}
