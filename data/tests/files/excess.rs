//! Small or simple files that would take great time or memory to read.

use crate::support::{assert_problems, game, map, tmj, tmx, units};

#[test]
fn reading_stops_among_endless_errors() {
    let rows: String = (0..30_000).map(|row| format!("unit{row},x\n")).collect();
    let errors = units(format!("id,health\n{rows}")).unwrap_err();
    assert!(errors.to_string().ends_with("and at least 9000 more"), "{}", errors.unlisted_count());
}

#[test]
fn columns_and_lists_are_limited() {
    assert_problems(units(format!("id{}x\na", ",".repeat(16_384))), &["units.csv:1: *limit of 16384 columns"]);
    let buffs = format!("id,control\na,{}", "root ".repeat(65_536));
    assert_problems(game(&[("units.csv", "id\na"), ("buffs.csv", &buffs)]), &["buffs.csv:2: *limit of 65535 items"]);
}

#[test]
fn what_templates_and_tiles_multiply_is_limited() {
    let long = "x".repeat(1 << 20);
    let uses = tmx(&format!("<objectgroup>{}</objectgroup>", "<object template='a.tx'/>".repeat(200)));
    let with_property = format!("<object><properties><property name='a' value='{long}'/></properties></object>");
    for object in [format!("<object name='{long}'/>"), with_property] {
        let template = format!("<template>{object}</template>");
        assert_problems(map(&[("a.tmx", &uses), ("a.tx", &template)]), &["a.tmx:2: *counted for each use"]);
    }
    let points = "<object><point/></object>".repeat(10_000);
    let tileset = format!("<tileset firstgid='1'><tile id='0'><objectgroup>{points}</objectgroup></tile></tileset>");
    let uses = format!("{tileset}<objectgroup>{}</objectgroup>", "<object gid='1'/>".repeat(1_000));
    assert_problems(map(&[("a.tmx", tmx(&uses))]), &["a.tmx:2: *counted for each use"]);
}

#[test]
fn the_parts_of_a_map_file_are_counted_before_it_is_parsed() {
    let json = tmj(&format!("'layers':[],'extra':[{}[]]", "{},".repeat(2_500_000)));
    assert_problems(map(&[("a.tmj", json)]), &["a.tmj: *limit of 2500000"]);
    let attributes: String = (0..300).map(|index| format!(" a{index}='>'")).collect();
    assert_problems(map(&[("a.tmx", tmx(&format!("<extra{attributes}/>")))]), &["a.tmx:2: *limit of 256 attributes"]);
}

#[test]
fn too_many_layers_are_refused_before_any_is_unpacked() {
    let layer = "<layer width='4096' height='4096'><data encoding='csv'>1</data></layer>\n";
    assert_problems(map(&[("a.tmx", tmx(&layer.repeat(20)))]), &["a.tmx:10: the layers are over the limit"]);
}

#[test]
fn the_maps_of_a_game_are_limited_together() {
    let names: Vec<String> = (0..140).map(|index| format!("maps/{index:03}.tmx")).collect();
    let largest = "<map width='4096' height='4096' tilewidth='1' tileheight='1'/>";
    let files: Vec<_> = names.iter().map(|name| (&**name, largest)).chain([("units.csv", "id\na")]).collect();
    assert_problems(game(&files).map(drop), &["*the maps are over the limit"]);
}
