//! The properties of each class of object.

use std::collections::HashMap;
use std::path::Path;

use glam::{DVec2, IVec2};

use super::marker::{Class, Marker};
use super::marker_index::MarkerIndex;
use crate::files::maps::tiled::canvas::whole_cm;
use crate::files::maps::tiled::outline::Outline;
use crate::files::names::{check_id, to_half_width};
use crate::files::problem::Errors;
use crate::files::sheet::Cell;
use crate::{
    Bounds, Camp, DURATION_MS_MAX, Destination, Gate, MAP_MONSTERS_MAX, MAP_REFERENCES_MAX, Map, PERIOD_MS_MIN, Portal,
    Start,
};

pub struct Reader<'a> {
    marker_index: MarkerIndex<'a>,
    ground: Bounds,
    /// Where the camps that have been read are in the map's list. Ids may repeat, so they go by address.
    camp_indexes: HashMap<*const Marker, usize>,
    monsters: u64,
    references: usize,
}

impl<'a> Reader<'a> {
    pub fn new(marker_index: MarkerIndex<'a>, (min_cm, max_cm): (IVec2, IVec2)) -> Self {
        Self {
            marker_index,
            ground: Bounds { min_cm, max_cm },
            camp_indexes: HashMap::new(),
            monsters: 0,
            references: 0,
        }
    }

    pub fn start(&self, marker: &Marker, errors: &mut Errors) -> Option<Start> {
        let team = marker.get("team", |cell| cell.id(), errors);
        Some(Start { bounds: marker.checked_bounds(errors)?, team })
    }

    pub fn camp(&mut self, marker: &'a Marker, errors: &mut Errors) -> Option<Camp> {
        marker.check_spelling(&["count", "patrol"], errors);
        let name = marker.checked_name(errors);
        let unit = marker.need(("unit", "the id of a row of `units`"), |cell| cell.id(), errors);
        let count = marker.get("count", |cell| cell.whole(1..=MAP_MONSTERS_MAX), errors).unwrap_or(1);
        self.count_monsters(marker, count, errors);
        let team = marker.get("team", |cell| cell.id(), errors).unwrap_or_else(|| Camp::DEFAULT_TEAM.into());
        let mut bounds = marker.checked_bounds(errors)?;

        let is_own_patrol = marker.property("patrol").is_none();
        let path = if is_own_patrol { marker.path.as_ref() } else { self.patrol_path(marker, errors) };
        let path = path.filter(|path| self.count_references(path.points_cm.len(), marker, errors));
        let patrol_cm = path.and_then(|path| marker.check("patrol", self.corners(path), errors)).unwrap_or_default();
        // The box around a patrol may hold the very building that it walks round.
        if let Some(&first_cm) = patrol_cm.first().filter(|_| is_own_patrol) {
            bounds = Bounds::point(first_cm);
        }
        let is_patrol_a_loop = path.is_some_and(|path| path.closed);
        let camp = Camp { name, bounds, unit: unit?, count, team, patrol_cm, is_patrol_a_loop };
        self.camp_indexes.insert(marker, self.camp_indexes.len());
        Some(camp)
    }

    fn count_monsters(&mut self, camp: &Marker, count: u32, errors: &mut Errors) {
        let before = self.monsters;
        self.monsters += u64::from(count);
        if (before..self.monsters).contains(&MAP_MONSTERS_MAX.into()) {
            let message = format!("the camps are over the limit of {MAP_MONSTERS_MAX} monsters in all");
            errors.push(camp.place.part("count").problem(message));
        }
    }

    fn patrol_path(&mut self, camp: &Marker, errors: &mut Errors) -> Option<&'a Outline> {
        let paths =
            self.referenced_objects(camp, "patrol", ("a polyline or a polygon", |it| it.path.is_some()), errors);
        if paths.len() > 1 {
            let message = format!("means {} paths, and a camp needs just one", paths.len());
            return camp.check("patrol", Err(message), errors);
        }
        paths.first()?.path.as_ref()
    }

    fn corners(&self, path: &Outline) -> Result<Vec<IVec2>, String> {
        let corners_cm = path.corners_cm(DVec2::ZERO)?;
        if corners_cm.len() < 2 {
            Err("needs at least two corners".into())
        } else if corners_cm.iter().all(|&corner_cm| self.ground.contains(corner_cm)) {
            Ok(corners_cm)
        } else {
            Err("has a corner outside the map".into())
        }
    }

    pub fn portal(&mut self, marker: &Marker, own_space: &str, errors: &mut Errors) -> Option<Portal> {
        let to = marker.need(("to", "the name of the map that it leads to"), space_name, errors);
        let at = match marker.property("at") {
            Some(at) if at.is_link && to.as_ref().is_some_and(|to| to != own_space) => {
                let message = "links an object of this map; make it a string, with a name from the map in `to`";
                marker.check("at", Err(message.into()), errors)
            }
            Some(at) if at.is_link => {
                self.areas(marker, "at", errors).first().map(|area| Destination::Place(area.centre_cm()))
            }
            _ => marker.get("at", destination, errors),
        };
        Some(Portal { bounds: marker.checked_bounds(errors)?, to: to?, at })
    }

    pub fn gate(&mut self, marker: &Marker, errors: &mut Errors) -> Option<Gate> {
        marker.check_spelling(&["open_ms", "closed_ms", "trigger", "guards"], errors);
        let time_ms = |cell: Cell<'_>| cell.whole(PERIOD_MS_MIN..=DURATION_MS_MAX);
        let camps = self.referenced_objects(marker, "guards", ("a camp", |it| it.class == Class::Camp), errors);
        let mut guards: Vec<usize> =
            camps.into_iter().filter_map(|camp| self.camp_indexes.get(&std::ptr::from_ref(camp)).copied()).collect();
        guards.sort_unstable();
        guards.dedup();
        let gate = Gate {
            name: marker.checked_name(errors),
            starts_open: marker.get("open", |cell| cell.yes_or_no(), errors).unwrap_or(false),
            open_ms: marker.get("open_ms", time_ms, errors),
            closed_ms: marker.get("closed_ms", time_ms, errors),
            triggers: self.areas(marker, "trigger", errors),
            team: marker.get("team", |cell| cell.id(), errors),
            guards,
            bounds: marker.checked_bounds(errors)?,
        };
        if gate.bounds.size_cm().min_element() == 0 {
            errors.push(marker.place.problem("has no size; draw a gate as a rectangle, across the way that it bars"));
        }
        Some(gate)
    }

    fn areas(&mut self, owner: &Marker, property: &str, errors: &mut Errors) -> Vec<Bounds> {
        let markers = self.referenced_objects(owner, property, ("on the map", |it| it.bounds.is_ok()), errors);
        markers.into_iter().filter_map(|marker| marker.bounds.clone().ok()).collect()
    }

    /// The objects of one kind that a property means. Each of its names must mean at least one.
    fn referenced_objects(
        &mut self,
        owner: &Marker,
        property: &str,
        (kind, is_of_kind): (&str, fn(&Marker) -> bool),
        errors: &mut Errors,
    ) -> Vec<&'a Marker> {
        let mut referenced_objects = Vec::new();
        let mut looked_at = 0;
        for found in owner.properties.filled(property).flat_map(|value| self.marker_index.find(value)) {
            if errors.is_full() {
                break;
            }
            let Some((label, markers)) = owner.check(property, found, errors) else { continue };
            looked_at += markers.len();
            if self.references + looked_at > MAP_REFERENCES_MAX {
                break;
            }
            let before = referenced_objects.len();
            referenced_objects.extend(markers.iter().copied().filter(|marker| is_of_kind(marker)));
            if referenced_objects.len() == before {
                errors.push(owner.place.part(property).problem(format!("{label} is not {kind}")));
            }
        }
        self.count_references(looked_at, owner, errors);
        referenced_objects
    }

    /// Whether there is room to copy more of other objects into this one.
    fn count_references(&mut self, count: usize, owner: &Marker, errors: &mut Errors) -> bool {
        let before = self.references;
        self.references += count;
        if (before..self.references).contains(&MAP_REFERENCES_MAX) {
            let message =
                format!("the map is over the limit of {MAP_REFERENCES_MAX} patrol corners, triggers and guards");
            errors.push(owner.place.problem(message));
        }
        self.references <= MAP_REFERENCES_MAX
    }
}

/// A space's name; or its file, as a property of the type `file` has it.
fn space_name(cell: Cell<'_>) -> Result<String, String> {
    let text = cell.text()?.replace('\\', "/");
    let file = Path::new(&text);
    let stem = file.file_stem().and_then(|stem| stem.to_str()).filter(|_| Map::is_map_file(file));
    check_id(stem.unwrap_or(&text)).map(str::to_owned)
}

/// Two numbers are a place, and anything else a name.
fn destination(cell: Cell<'_>) -> Result<Destination, String> {
    let text: String = cell.text()?.chars().map(to_half_width).collect();
    let text = text.trim_matches(['(', ')']);
    let number = |text: &str| Cell::of_text(text, |cell| cell.number()).ok();
    // A comma may be a decimal mark, so it separates the two numbers only if nothing else does.
    let place_m = [";", ", ", " ", ","].into_iter().find_map(|separator| {
        let (x, y) = text.split_once(separator)?;
        Some(DVec2::new(number(x)?, number(y)?))
    });
    match place_m {
        Some(place_m) => whole_cm(place_m * 100.0).map(Destination::Place),
        None => cell.id().map(Destination::Mark),
    }
}
