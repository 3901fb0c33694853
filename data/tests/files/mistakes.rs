//! Maps that are well formed, but cannot be what their designer meant.

use tickwright_data::{Errors, Game};

use crate::support::{assert_problems, game, map, object, objects, tmj, tmx, town, units};

fn of_class((class, properties): (&str, &str)) -> String {
    object(&format!("id='3' type='{class}' width='5' height='5'"), properties, "")
}

#[test]
fn a_misspelt_class_is_an_error() {
    let slips = [
        ("protal", "to=cave", "portal"),
        ("Portl", "at=mouth", "portal"),
        ("gaet", "guards=rats", "gate"),
        ("gatr", "Open MS=500", "gate"),
        ("cmap", "unit=rat", "camp"),
        ("xamp", "count=2", "camp"),
        ("strat", "", "start"),
        ("Strt", "", "start"),
        ("srart", "", "start"),
        ("stary", "team=red", "start"),
    ];
    for (class, properties, meant) in slips {
        let expected = format!("town.tmx:3: object 3: unknown class `{class}`; did you mean `{meant}`?");
        assert_problems(town(&objects(&[of_class((class, properties))])), &[&expected]);
    }
}

#[test]
fn a_forgotten_class_is_an_error() {
    assert_problems(
        town(&objects(&[("", "to=cave"), ("", "guards=rats"), ("", "unit=rat&count=4")].map(of_class))),
        &[
            "town.tmx:3: object 3: has `to` but no class; give it the class `portal`",
            "town.tmx:4: object 3: has `guards` but no class; give it the class `gate`",
            "town.tmx:5: object 3: has `unit` and `count` but no class; give it the class `camp`",
        ],
    );
}

#[test]
fn a_misspelt_class_is_found_among_walls_and_on_a_tile() {
    let tileset = "<tileset firstgid='1' tilewidth='10' tileheight='10'><tile id='0' type='cmap'>\
                   <properties><property name='unit' value='elk'/></properties></tile></tileset>";
    let list = [of_class(("gaet", "open=no")), object("id='4' name='herd' gid='1' width='5' height='5'", "", "")];
    assert_problems(
        town(&(tileset.to_owned() + &objects(&list).replace("<objectgroup", "<objectgroup name='collision'"))),
        &["town.tmx:3: object 3: unknown class `gaet`", "town.tmx:4: object 4 (herd): unknown class `cmap`"],
    );
}

#[test]
fn ordinary_words_and_the_classes_of_other_programs_are_no_slips() {
    let honest = [
        ("game", "open=yes"),
        ("Grate", "open=yes"),
        ("lamp", "count=2&unit=lux"),
        ("star", "team=red"),
        ("stadt", ""),
        ("start2", ""),
        ("porta", "count=2"),
        ("warp", "to=cave"),
        ("spawn", "unit=rat&count=4"),
        ("", "count=4&open=yes&to="),
        ("", "unit=kg"),
    ];
    town(&objects(&honest.map(of_class))).unwrap();
}

#[test]
fn a_slip_from_instanced_is_an_error_unless_that_is_there_too() {
    let with = |names: &[&str]| {
        let properties: String = names.iter().map(|name| format!("<property name='{name}' value='true'/>")).collect();
        town(&format!("<properties>{properties}</properties>"))
    };
    for typo in ["instance", "Instanecd", "nstanced"] {
        assert_problems(with(&[typo]), &[&format!("town.tmx:2: {typo}: unknown property; did you mean `instanced`?")]);
    }
    let json = tmj("'layers':[],'properties':[{'name':'instance','value':true}]");
    assert_problems(map(&[("town.tmj", json)]), &["town.tmj*instance: unknown property"]);
    with(&["instance", "instanced"]).unwrap();
    with(&["distance", "instance_id"]).unwrap();
}

/// The cave has a metre each of portal, closed gate, open gate and floor, and then `more` from line 6 on.
fn cave_with(more: &[String], ways_in: &[&str]) -> Result<Game, Errors> {
    let strip = |attributes, properties| object(&format!("{attributes} width='10' height='20'"), properties, "");
    let cave = [
        strip("id='1' name='out' type='portal'", "to=town"),
        strip("id='2' name='door' type='gate' x='10'", ""),
        strip("id='3' type='gate' x='20'", "open=yes"),
    ];
    let town: Vec<_> = ways_in.iter().map(|at| of_class(("portal", &format!("to=cave&at={at}")))).collect();
    let [cave, town] = [[&cave[..], more].concat(), town].map(|list| tmx(&objects(&list)));
    game(&[("units.csv", "id\nwolf"), ("maps/cave.tmx", &cave), ("maps/town.tmx", &town)])
}

fn spot(class: &str, x_px: u32) -> String {
    object(&format!("id='9' name='x{x_px}' type='{class}' x='{x_px}' y='5' width='6' height='6'"), "", "")
}

#[test]
fn nobody_may_appear_wholly_inside_a_portal_or_a_closed_gate() {
    let spots = [spot("start", 2), spot("start", 12), spot("mark", 3), spot("mark", 13)];
    assert_problems(
        cave_with(&spots, &["x3", "x13", "1.5, 1"]),
        &[
            "cave.tmx:6: start 9 (x2): lies inside portal 1 (out) of `cave`; have players appear beside it",
            "cave.tmx:7: start 9 (x12): lies inside gate 2 (door) of `cave`, which starts closed",
            "town.tmx:3: portal 3/at: lies inside portal 1 (out) of `cave`",
            "town.tmx:4: portal 3/at: lies inside gate 2 (door) of `cave`",
            "town.tmx:5: portal 3/at: lies inside gate 2 (door) of `cave`",
        ],
    );
}

#[test]
fn an_overlap_an_open_gate_door_to_door_and_a_mark_that_nothing_leads_to_are_fine() {
    cave_with(&[spot("start", 17), spot("start", 22), spot("mark", 2)], &["x17", "x22", "3.5, 1", "out"]).unwrap();
}

#[test]
fn a_portal_that_a_lone_map_has_lost_covers_no_start() {
    let lone = |to: &str| {
        let map = town(&objects(&[("portal", to), ("start", "")].map(of_class))).unwrap();
        units("id\nwolf").unwrap().with_map("town", map).check_links()
    };
    assert_eq!(lone("to=cave"), Ok(()));
    assert_problems(lone("to=town"), &["town.tmx:4: start 3: lies inside portal 3 of `town`"]);
}
