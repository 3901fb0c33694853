//! Maps that are wrong or too large are refused, with the file and the place.

use std::io::{self, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::ZlibEncoder;
use tickwright_data::{MAP_GROUP_DEPTH_MAX, MAP_SHAPE_POINTS_MAX};

use crate::support::{assert_problems, layer, map, tmj, tmx, town};

#[test]
fn every_problem_of_a_tmx_map_has_its_line() {
    let lines = [
        "<tileset firstgid='1' source='gone.tsx'/>",
        &layer("", "1,2,3"),
        &layer("", "1,2,3,x,5,6,7,8"),
        "<layer width='4' height='2'><data encoding='base64' compression='zlib'>AAAA</data></layer>",
        "<layer width='2000000000' height='2000000000'><data encoding='csv'>1</data></layer>",
        "<objectgroup name='collision'><object x='ten'/>",
        "<object x='1e9' width='1' height='1'/>",
        "<object x='NaN' width='1' height='1'/>",
        "<object><polygon points='0,0 1'/></object>",
        "<object type='start' x='-5'/></objectgroup>",
        "<group><properties><property name='collides' value='maybe'/></properties></group>",
    ];
    let expected = [
        "town.tmx:2: `gone.tsx` cannot be read",
        "town.tmx:3: *has 3 tiles",
        "town.tmx:4: *`x`",
        "town.tmx:5: *damaged",
        "town.tmx:6: *4096",
        "town.tmx:7: x: `ten`",
        "town.tmx:8: *20000 m",
        "town.tmx:9: *20000 m",
        "town.tmx:10: points: ",
        "town.tmx:11: *outside the map",
        "town.tmx:12: collides: ",
    ];
    assert_problems(town(&lines.join("\n")), &expected);
}

#[test]
fn a_json_map_gives_a_line_or_a_path() {
    assert_problems(map(&[("a.tmj", tmj("'layers':[\n{'width':'wide'}]"))]), &["a.tmj:3: "]);
    let layers = "'layers':[{'type':'group','name':'town','layers':[\
        {'type':'objectgroup','name':'places','objects':[{'id':7,'type':'collision','x':9e9,'width':5,'height':5}]}]}]";
    assert_problems(map(&[("a.tmj", tmj(layers))]), &["a.tmj: layer town/layer places/object 7: "]);
}

#[test]
fn a_problem_in_a_tileset_names_the_tileset() {
    let files =
        [("a.tmx", tmx("<tileset firstgid='1' source='t.tsx'/>")), ("t.tsx", "<tileset>\n<tile/></tileset>".into())];
    assert_problems(map(&files), &["t.tsx:2: id: is missing"]);
    assert_problems(town("<tileset firstgid='1' source='town.tmx'/>"), &["town.tmx:2: `town.tmx` is not a tileset"]);
}

#[test]
fn the_map_itself_must_be_orthogonal_and_of_a_sane_size() {
    let edits = [
        ("orthogonal", "isometric", "orientation"),
        ("width='4'", "width='4097'", "1 to 4096"),
        ("width='4'", "width='0'", "1 to 4096"),
        ("tilewidth='10'", "tilewidth='0'", "tilewidth"),
    ];
    for (from, to, expected) in edits {
        assert_problems(map(&[("a.tmx", tmx("").replace(from, to))]), &[&format!("a.tmx:1: *{expected}")]);
    }
    let scaled = |metres| tmx(&format!("<properties><property name='metres_per_tile' value='{metres}'/></properties>"));
    assert_problems(map(&[("a.tmx", scaled("0.333"))]), &["a.tmx:2: metres_per_tile: "]);
    assert_problems(map(&[("a.tmx", scaled("100").replace("'4'", "'101'"))]), &["a.tmx:1: *1 to 100"]);

    let far_chunk = "<layer><data encoding='csv'><chunk x='2147483647' width='1' height='1'>1</chunk></data></layer>";
    assert_problems(map(&[("a.tmx", tmx(far_chunk).replace("<map", "<map infinite='1'"))]), &["a.tmx:1: *20000 m"]);
}

#[test]
fn a_map_cut_short_anywhere_is_refused() {
    let whole = [("a.tmx", tmx(&layer("", "1,2,3,4,5,6,7,8"))), ("a.tmj", tmj("'layers':[]"))];
    for (name, text) in whole.into_iter().chain([("a.map", "type octile\nheight 2\nwidth 2\nmap\n..\n..".into())]) {
        assert!(map(&[(name, &text)]).is_ok());
        for end in 0..text.len() {
            let errors = map(&[(name, &text[..end])]).unwrap_err();
            assert!(errors.iter().all(|problem| problem.file == name && problem.line.is_some()), "{errors}");
        }
    }
}

#[test]
fn data_is_unpacked_no_further_than_the_layer_needs() {
    let mut packed = Vec::new();
    ZlibEncoder::new(io::repeat(0).take(8 << 20), Compression::fast()).read_to_end(&mut packed).unwrap();
    // Reading on to the end would meet this cut, and report damage instead.
    let text = BASE64_STANDARD.encode(&packed[..packed.len() / 2]);
    let body = format!("<layer width='4' height='2'><data encoding='base64' compression='zlib'>{text}</data></layer>");
    assert_problems(town(&body), &["town.tmx:2: *more than the 8 tiles"]);
}

#[test]
fn nesting_is_limited() {
    let xml = |depth| town(&("<group>".repeat(depth) + "<objectgroup/>" + &"</group>".repeat(depth)));
    assert!(xml(MAP_GROUP_DEPTH_MAX).is_ok());
    assert_problems(xml(100_000), &["town.tmx:2: *groups deep"]);
    assert_problems(map(&[("a.tmj", tmj(&"'layers':[{".repeat(100_000)))]), &["a.tmj:2: "]);
}

#[test]
fn xml_entities_are_refused_but_a_doctype_is_not() {
    assert!(map(&[("a.tmx", format!("<!DOCTYPE map SYSTEM 'map.dtd'>{}", tmx("")))]).is_ok());
    assert_problems(map(&[("a.tmx", format!("<!DOCTYPE map [<!ENTITY a 'b'>]>{}", tmx("&a;")))]), &["a.tmx:1: "]);
}

#[test]
fn shapes_multiplied_by_tiles_are_limited() {
    let points = "1,1 ".repeat(MAP_SHAPE_POINTS_MAX / 7);
    let tile = format!("<tile id='0'><objectgroup><object><polygon points='{points}'/></object></objectgroup></tile>");
    let tileset = format!("<tileset firstgid='1' tilewidth='10' tileheight='10'>{tile}</tileset>\n");
    assert_problems(town(&(tileset + &layer("", "1,1,1,1,1,1,1,1").repeat(2))), &["town.tmx:3: *points in all"]);
}

#[test]
fn a_moving_ai_grid_must_match_its_header() {
    let grid = |text: &str| map(&[("a.map", format!("type octile\n{text}"))]);
    assert_problems(grid("height 99999\nwidth 2\nmap\n.."), &["a.map:2: height: "]);
    assert_problems(grid("height 3\nwidth 2\nmap\n.\n.."), &["a.map:5: has 1 tiles", "a.map:6: *after 2 rows"]);
}

#[test]
fn a_game_whose_only_maps_are_misplaced_is_told_where_they_go() {
    for misplaced in ["town.tmx", "maps/world/town.tmx"] {
        let game = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(game.path().join("maps/world")).unwrap();
        std::fs::write(game.path().join("units.csv"), "id\nman\n").unwrap();
        std::fs::write(game.path().join(misplaced), tmx("")).unwrap();
        let errors = tickwright_data::Game::load(game.path()).unwrap_err();
        assert_eq!(errors.to_string(), "town.tmx: a map has to be directly in the folder `maps`");
    }
}
