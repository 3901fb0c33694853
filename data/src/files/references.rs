//! Checks what no map can on its own: that its camps name units, and that its portals lead somewhere.
//! Starts are checked here too, since a lone map loses the portals that leave it.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use glam::IVec2;

use super::names::{Suggester, is_typo, quoted, suggestion};
use super::problem::{Errors, Place, Problem};
use crate::{Action, Bounds, Camp, Destination, Game, Relations, SpaceDef};

impl SpaceDef {
    /// A problem with a property of one of this space's camps, at the camp's place in the map's file.
    pub fn problem_of_camp(&self, camp: &Camp, property: &str, message: impl Into<String>) -> Problem {
        place_of(self, "camp", camp).part(property).problem(message)
    }
}

/// Checks the references between maps and tables. Portals into `unreadable` spaces are not checked.
pub fn check(game: &Game, running: Option<&Game>, unreadable: &BTreeSet<String>, errors: &mut Errors) {
    // Without units, the table's own error is enough.
    if game.tables.units.iter().len() > 0 {
        check_camps(game, errors);
    }
    check_starts(game, errors);
    check_portals(game, unreadable, errors);
    if errors.count() == 0 {
        let problems = game.extensions.checks.iter().flat_map(|check| check(game, running));
        problems.for_each(|problem| errors.push(problem));
    }
}

/// Warns of the gates that `effects` opens or closes, and that no map has.
pub fn warn_of_unknown_gates(game: &Game, errors: &mut Errors) {
    let gates = game.spaces.iter().flat_map(|space| &space.map.gates);
    let names: BTreeSet<&String> = gates.filter_map(|gate| gate.name.as_ref()).collect();
    let suggester = LazyCell::new(|| Suggester::new(names.iter()));
    for (_, group) in game.tables.groups.iter() {
        let mut reported = BTreeSet::new();
        for row in &group.rows {
            if let Action::Open { gate } | Action::Close { gate } = &row.action
                && !names.contains(gate)
                && reported.insert(gate)
            {
                let message = format!("no map has a gate named {}{}", quoted(gate), suggester.hint(gate));
                errors.warn(Place::file(Path::new("effects")).part(&group.id).problem(message));
            }
        }
    }
}

/// Warns of the teams in `relations` that are one letter from a known team. Any other name may be one that a game's
/// code gives.
pub fn warn_of_misspelt_teams(game: &Game, errors: &mut Errors) {
    let maps = game.spaces.iter().map(|space| &space.map);
    let in_maps = maps.flat_map(|map| {
        let of_starts = map.starts.iter().filter_map(|start| start.team.as_deref());
        of_starts.chain(map.camps.iter().map(|camp| camp.team.as_str()))
    });
    let known: BTreeSet<&str> = in_maps.chain([Relations::PLAYERS]).collect();
    let suggester = LazyCell::new(|| Suggester::new(known.iter()));
    let named: BTreeSet<&str> = game.tables.relations.rows().flat_map(|row| [&*row.team, &row.other]).collect();
    for &team in named.difference(&known) {
        let is_close = |meant: &&str| meant.eq_ignore_ascii_case(team) || is_typo(team, &meant.to_lowercase());
        if let Some(meant) = suggester.nearest(team).filter(is_close) {
            let message = format!("no map has a team named {}{}", quoted(team), suggestion(Some(meant)));
            errors.warn(Place::file(Path::new("relations")).problem(message));
        }
    }
}

fn check_camps(game: &Game, errors: &mut Errors) {
    let units = &game.tables.units;
    let suggester = LazyCell::new(|| Suggester::new(units.iter().map(|(_, unit)| &unit.id)));
    for space in &game.spaces {
        for camp in space.map.camps.iter().filter(|camp| units.find(&camp.unit).is_none()) {
            let message = format!("there is no unit {}{}", quoted(&camp.unit), suggester.hint(&camp.unit));
            errors.push(space.problem_of_camp(camp, "unit", message));
        }
    }
}

fn check_starts(game: &Game, errors: &mut Errors) {
    for space in &game.spaces {
        for start in &space.map.starts {
            if let Some(message) = fault_of_area(space, start.bounds) {
                errors.push(place_of(space, "start", start).problem(message));
            }
        }
    }
}

fn check_portals(game: &Game, unreadable: &BTreeSet<String>, errors: &mut Errors) {
    let spaces = LazyCell::new(|| Suggester::new(game.spaces.iter().map(|space| &space.name)));
    let mut marks = HashMap::new();
    let solid_cm = solid_destinations(game);
    for space in &game.spaces {
        for portal in space.map.portals.iter().filter(|portal| !unreadable.contains(&portal.to)) {
            let place = |property| place_of(space, "portal", portal).part(property);
            let Some(index) = game.space_index(&portal.to) else {
                let message = format!("there is no space {}{}", quoted(&portal.to), spaces.hint(&portal.to));
                errors.push(place("to").problem(message));
                continue;
            };
            let led_to = &game.spaces[index];
            let fault = match (portal.destination(&led_to.map), &portal.at) {
                // Door to door: a portal does not take whoever has arrived in it until they have stepped out.
                (Some(arrival), _) if led_to.map.portals.iter().any(|door| door.bounds == arrival) => None,
                (Some(arrival), _) => fault_of_arrival(led_to, arrival, &solid_cm[index]),
                (None, Some(Destination::Mark(name))) => {
                    let suggester = marks.entry(index).or_insert_with(|| Suggester::new(led_to.map.marks.keys()));
                    Some(unknown_mark(led_to, name, suggester))
                }
                _ => None,
            };
            if let Some(message) = fault {
                errors.push(place("at").problem(message));
            }
        }
    }
}

/// For each space, the points in its walls that portals lead to.
fn solid_destinations(game: &Game) -> Vec<HashSet<IVec2>> {
    let mut points_cm = vec![Vec::new(); game.spaces.len()];
    for portal in game.spaces.iter().flat_map(|space| &space.map.portals) {
        if let Some(index) = game.space_index(&portal.to) {
            points_cm[index].extend(portal.destination(&game.spaces[index].map).map(|arrival| arrival.min_cm));
        }
    }
    game.spaces.iter().zip(points_cm).map(|(space, points_cm)| space.map.solid_among(points_cm)).collect()
}

fn fault_of_arrival(space: &SpaceDef, arrival: Bounds, solid_cm: &HashSet<IVec2>) -> Option<String> {
    let of_point =
        if arrival.size_cm() == IVec2::ZERO { fault_of_point(space, arrival.min_cm, solid_cm) } else { None };
    of_point.or_else(|| fault_of_area(space, arrival))
}

/// Players should not appear where all the ground belongs to a portal or a closed gate.
fn fault_of_area(space: &SpaceDef, area: Bounds) -> Option<String> {
    let inside = |object: Place| format!("lies inside {} of {}", object.column(), quoted(&space.name));
    if let Some(portal) = space.map.portals.iter().find(|portal| portal.bounds.encloses(area)) {
        return Some(format!("{}; have players appear beside it", inside(place_of(space, "portal", portal))));
    }
    let gate = space.map.gates.iter().find(|gate| !gate.starts_open && gate.bounds.encloses(area))?;
    Some(format!("{}, which starts closed; have players appear beside it", inside(place_of(space, "gate", gate))))
}

fn fault_of_point(space: &SpaceDef, at_cm: IVec2, solid_cm: &HashSet<IVec2>) -> Option<String> {
    let metres = |point_cm: IVec2| format!("{}, {}", f64::from(point_cm.x) / 100.0, f64::from(point_cm.y) / 100.0);
    let point = metres(at_cm);
    let name = quoted(&space.name);
    let (min_cm, max_cm) = space.map.bounds_cm();
    if at_cm.cmplt(min_cm).any() || at_cm.cmpgt(max_cm).any() {
        Some(format!("{point} lies outside {name}, which runs from {} to {} m", metres(min_cm), metres(max_cm)))
    } else {
        solid_cm.contains(&at_cm).then(|| format!("{point} lies inside a wall of {name}"))
    }
}

fn unknown_mark(space: &SpaceDef, name: &str, marks: &Suggester) -> String {
    let space_name = quoted(&space.name);
    let mark = quoted(name);
    if space.map.origin.source().is_some_and(|source| source.shared_names.contains(name)) {
        format!("several objects in {space_name} are named {mark}, and a portal needs just one")
    } else {
        format!("there is no mark {mark} in {space_name}{}", marks.hint(name))
    }
}

/// An object that was made by code has only its space and class to go by.
fn place_of(space: &SpaceDef, class: &str, object: &impl Hash) -> Place {
    let in_file = space.map.origin.source().and_then(|source| source.place_of(object));
    in_file.unwrap_or_else(|| Place::file(Path::new(&space.name)).part(class))
}
