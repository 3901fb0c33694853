//! What is solid in a map, and where players start.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use glam::{IVec2, ivec2};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tickwright_data::{Bounds, Map, Start};

use crate::support::{grid, layer, map, tmj, tmx, town};

/// Tile 1 is scenery, 2 collides, 3 has a shape all over, and 4 a small one at its top, near the left.
const TILES: &str = "<tile id='1'><properties><property name='collides' value='true'/></properties></tile>\
    <tile id='2'><objectgroup><object x='0' y='0' width='10' height='10'/></objectgroup></tile>\
    <tile id='3'><objectgroup><object x='1' y='0' width='3' height='2'/></objectgroup></tile>";
const JSON_TILES: &str = "'tilewidth':10,'tileheight':10,'tiles':[\
    {'id':1,'properties':[{'name':'collides','type':'bool','value':true}]},\
    {'id':2,'objectgroup':{'objects':[{'x':0,'y':0,'width':10,'height':10}]}},\
    {'id':3,'objectgroup':{'objects':[{'x':1,'y':0,'width':3,'height':2}]}}]";

fn with_tiles(body: &str) -> Map {
    town(&format!("<tileset firstgid='1' tilewidth='10' tileheight='10'>{TILES}</tileset>{body}")).unwrap()
}

/// The left, top, right and bottom of each shape.
fn boxes_cm(map: &Map) -> Vec<[i32; 4]> {
    let corners = |points: &[IVec2]| {
        let (min, max) = points.iter().fold((IVec2::MAX, IVec2::MIN), |(min, max), &p| (min.min(p), max.max(p)));
        [min.x, min.y, max.x, max.y]
    };
    map.shapes().iter().map(|shape| corners(&shape.points_cm)).collect()
}

#[test]
fn every_encoding_gives_the_same_map() {
    let expected = Map::from_rows(&["#..#", ".#.."]);
    let gids = [1, 0, 0, 0x8000_0001_u32, 0, 7, 0, 0x4000_0000];
    let xml = |data: String| town(&format!("<layer name='Collision' width='4' height='2'>{data}</layer>")).unwrap();
    let json = |data: String| {
        let layers = format!("'layers':[{{'type':'tilelayer','name':'collision','width':4,'height':2,{data}}}]");
        map(&[("town.json", tmj(&layers))]).unwrap()
    };
    assert_eq!(xml(format!("<data>{}</data>", gids.map(|gid| format!("<tile gid='{gid}'/>")).concat())), expected);
    assert_eq!(xml(format!("<data encoding='csv'>{}</data>", gids.map(|gid| gid.to_string()).join(",\r\n"))), expected);
    assert_eq!(json(format!("'data':{gids:?}")), expected);

    let bytes = gids.map(u32::to_le_bytes).concat();
    let mut gzip = Vec::new();
    let mut zlib = Vec::new();
    GzEncoder::new(&*bytes, Compression::fast()).read_to_end(&mut gzip).unwrap();
    ZlibEncoder::new(&*bytes, Compression::fast()).read_to_end(&mut zlib).unwrap();
    let zstd = compress_to_vec(&*bytes, CompressionLevel::Fastest);
    for (name, packed) in [("", bytes), ("gzip", gzip), ("zlib", zlib), ("zstd", zstd)] {
        let text = BASE64_STANDARD.encode(packed);
        assert_eq!(xml(format!("<data encoding='base64' compression='{name}'>\n {text}\n</data>")), expected);
        assert_eq!(json(format!("'compression':'{name}','data':'{}'", text.replace('/', "\\/"))), expected);
    }
}

#[test]
fn tilesets_in_any_file_and_format_give_the_same_map() {
    let ground = layer("name='ground'", "1,2,3,4,0,0,0,0");
    let expected = with_tiles(&ground);
    assert_eq!(grid(&expected), [".##.", "...."]);
    assert_eq!(boxes_cm(&expected), [[310, 0, 340, 20]]);

    let tsx = format!("<tileset tilewidth='10' tileheight='10'>{TILES}</tileset>");
    let tsj = format!("{{'type':'tileset',{JSON_TILES}}}").replace('\'', "\"");
    let json_ground = "'layers':[{'type':'tilelayer','width':4,'height':2,'data':[5,6,7,8,0,0,0,0]}]";
    for (name, tileset) in [("tiles.tsx", tsx), ("tiles.tsj", tsj)] {
        let xml = tmx(&format!("<tileset firstgid='1' source='../{name}'/>{ground}"));
        let json = tmj(&format!("'tilesets':[{{'firstgid':5,'source':'../{name}'}}],{json_ground}"));
        assert_eq!(map(&[("maps/a.tmx", &xml), (name, &tileset)]).unwrap(), expected);
        assert_eq!(map(&[("maps/a.tmj", &json), (name, &tileset)]).unwrap(), expected);
    }
    let embedded = tmj(&format!("'tilesets':[{{'firstgid':5,{JSON_TILES}}}],{json_ground}"));
    assert_eq!(map(&[("a.tmj", embedded)]).unwrap(), expected);
}

#[test]
fn shapes_flip_with_their_tile() {
    let horizontal = 1_u32 << 31;
    let vertical = 1 << 30;
    let diagonal = 1 << 29;
    let cases = [
        (horizontal, [60, 0, 90, 20]),
        (vertical, [10, 80, 40, 100]),
        (diagonal, [0, 10, 20, 40]),
        (diagonal | horizontal, [80, 10, 100, 40]),
    ];
    for (flips, expected) in cases {
        assert_eq!(boxes_cm(&with_tiles(&layer("", &format!("{},0,0,0,0,0,0,0", flips | 4)))), [expected]);
    }
}

#[test]
fn a_tall_tile_stands_on_the_bottom_of_its_cell() {
    let tileset = format!("<tileset firstgid='1' tilewidth='10' tileheight='20'><tileoffset x='2'/>{TILES}</tileset>");
    assert_eq!(boxes_cm(&town(&(tileset + &layer("", "0,0,0,0,4,0,0,0"))).unwrap()), [[30, 0, 60, 20]]);
}

#[test]
fn groups_hand_down_solidity_and_offsets() {
    let collides = "<properties><property name='collides' value='true'/></properties>";
    let hidden = layer("visible='0' offsetx='10'", "1,0,0,1,0,0,0,0");
    let shifted = town(&format!("<group offsety='10'>{collides}<group>{hidden}</group></group>")).unwrap();
    assert_eq!(shifted, Map::from_rows(&["....", ".#.."]));

    let off_grid = town(&layer("name='COLLISIONS' offsetx='3'", "1,0,0,0,0,0,0,0")).unwrap();
    assert_eq!(boxes_cm(&off_grid), [[30, 0, 130, 100]]);
}

#[test]
fn an_infinite_map_reaches_as_far_as_its_chunks() {
    let xml = tmx("<properties><property name='metres_per_tile' value='0.5'/></properties>\
        <layer name='collision'><data encoding='csv'><chunk x='-2' y='-1' width='2' height='1'>1,0</chunk>\
        <chunk x='0' y='0' width='2' height='1'>0,1</chunk></data></layer>");
    let json = tmj("'infinite':true,'properties':[{'name':'meters_per_tile','value':0.5}],\
        'layers':[{'type':'tilelayer','name':'collision','chunks':[\
        {'x':-2,'y':-1,'width':2,'height':1,'data':[1,0]},{'x':0,'y':0,'width':2,'height':1,'data':[0,1]}]}]");
    let infinite = map(&[("a.tmx", xml.replace("<map", "<map infinite='1'"))]).unwrap();
    assert_eq!(grid(&infinite), ["#...", "...#"]);
    assert_eq!(infinite.bounds_cm(), (ivec2(-100, -50), ivec2(100, 50)));
    assert_eq!(infinite.tile_at(ivec2(-1, 0)), ivec2(1, 1));
    assert_eq!(map(&[("a.tmj", json)]).unwrap(), infinite);
}

#[test]
fn objects_become_shapes_and_starts() {
    let xml = town(
        "<objectgroup name='collision' offsetx='10'>\
         <object x='10' y='0' width='20' height='5' rotation='90'/>\
         <object x='0' y='0' width='20' height='10'><ellipse/></object>\
         <object x='5' y='5'><polyline points='0,0 10,0 10,10'/></object>\
         <object x='5' y='5'><point/></object><object width='5' height='5'><text>hi</text></object>\
         <object type='gate' width='5' height='5'/><object type='start' x='20' y='10' width='50' height='5'/>\
         </objectgroup><objectgroup>\
         <object class='Collision'><polygon points='0,0 10,0 0,10'/></object><object type='npc' width='5' height='5'/>\
         <object type='start' x='1' y='2'><properties><property name='team' value='red'/></properties><point/></object>\
         </objectgroup>",
    )
    .unwrap();
    assert_eq!(boxes_cm(&xml), [[150, 0, 200, 200], [100, 0, 300, 100], [150, 50, 250, 150], [0, 0, 100, 100]]);
    assert_eq!(xml.shapes().iter().map(|shape| shape.closed).collect::<Vec<_>>(), [true, true, false, true]);
    let starts = [
        Start { bounds: Bounds { min_cm: ivec2(300, 100), max_cm: ivec2(400, 150) }, team: None },
        Start { bounds: Bounds { min_cm: ivec2(10, 20), max_cm: ivec2(10, 20) }, team: Some("red".into()) },
    ];
    assert_eq!(xml.starts, starts);

    let json =
        tmj("'layers':[{'type':'group','name':'collision','offsetx':10,'layers':[{'type':'objectgroup','objects':[\
        {'x':10,'width':20,'height':5,'rotation':90},{'width':20,'height':10,'ellipse':true},\
        {'x':5,'y':5,'polyline':[{'x':0,'y':0},{'x':10,'y':0},{'x':10,'y':10}]},\
        {'width':5,'height':5,'text':{}},{'type':'gate','width':5,'height':5},\
        {'type':'start','x':20,'y':10,'width':50,'height':5}]}]},\
        {'type':'objectgroup','objects':[{'class':'collision','polygon':[{'x':0,'y':0},{'x':10,'y':0},{'x':0,'y':10}]},\
        {'type':'start','x':1,'y':2,'point':true,'properties':[{'name':'team','value':'red'}]}]}]");
    assert_eq!(map(&[("a.tmj", json)]).unwrap(), xml);
}

#[test]
fn a_circle_stays_round_to_two_centimetres() {
    let pillar = town("<objectgroup name='collision'><object width='40' height='40'><ellipse/></object></objectgroup>");
    for [from, to] in pillar.unwrap().wall_segments().into_iter().skip(4) {
        for point in [from.as_vec2(), (from + to).as_vec2() / 2.0] {
            assert!(((point - 200.0).length() - 200.0).abs() < 2.0, "{point}");
        }
    }
}

#[test]
fn tile_objects_stand_on_their_position_and_stretch() {
    let map = with_tiles(
        "<objectgroup><object gid='4' x='10' y='20' width='20' height='20'/><object gid='2' y='10'/>\
         <object gid='1' type='collision' x='30' y='10'/></objectgroup>",
    );
    assert_eq!(boxes_cm(&map), [[120, 0, 180, 40], [300, 0, 400, 100]]);
}

#[test]
fn objects_take_what_they_lack_from_their_template() {
    let body = "<objectgroup><object template='parts/wall.tx' x='10' height='20'/>\
                <object template='parts/rock.tx' y='10'/></objectgroup>";
    let files = [
        ("a.tmx", tmx(body)),
        ("parts/wall.tx", "<template><object type='collision' width='10' height='5'/></template>".into()),
        ("parts/rock.tx", "<template><tileset firstgid='1' source='t.tsx'/><object gid='4'/></template>".into()),
        ("parts/t.tsx", format!("<tileset tilewidth='10' tileheight='10'>{TILES}</tileset>")),
    ];
    assert_eq!(boxes_cm(&map(&files).unwrap()), [[100, 0, 200, 200], [10, 0, 40, 20]]);
}

#[test]
fn moving_ai_grids_are_free_on_dots_and_g() {
    let grid = map(&[("den.map", "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.G@\r\nTW.\r\n\r\n")]).unwrap();
    assert_eq!(grid, Map::from_rows(&["..#", "##."]));
}

#[test]
fn shapes_lie_where_tiled_draws_a_scaled_tile() {
    // A tile of 20 x 40 pixels with a shape all over, in cells of 10 x 10.
    let tile = "<tile id='0'><objectgroup><object width='20' height='40'/></objectgroup></tile>";
    let in_cell = |gid: u32| layer("", &format!("0,0,0,0,0,{gid},0,0"));
    let as_object = "<objectgroup><object gid='1' x='10' y='20' width='20' height='20'/></objectgroup>".to_owned();
    let fit = "tilerendersize='grid' fillmode='preserve-aspect-fit'";
    let cases = [
        (fit, "", in_cell(1), [125, 100, 175, 200]),
        (fit, "", in_cell(1 | 1 << 29), [100, 125, 200, 175]),
        (fit, "<tileoffset x='4' y='-8'/>", in_cell(1), [135, 80, 185, 180]),
        ("tilerendersize='grid'", "<tileoffset x='4' y='-8'/>", in_cell(1), [120, 80, 220, 180]),
        ("fillmode='preserve-aspect-fit'", "", as_object, [150, 0, 250, 200]),
    ];
    for (attributes, offset, body, expected) in cases {
        let tileset =
            format!("<tileset firstgid='1' tilewidth='20' tileheight='40' {attributes}>{offset}{tile}</tileset>");
        assert_eq!(boxes_cm(&town(&(tileset + &body)).unwrap()), [expected], "{attributes} {offset} {body}");
    }
    let json = "'tilesets':[{'firstgid':1,'tilewidth':20,'tileheight':40,'tilerendersize':'grid',\
        'fillmode':'preserve-aspect-fit','tiles':[{'id':0,'objectgroup':{'objects':[{'width':20,'height':40}]}}]}],\
        'layers':[{'type':'tilelayer','width':4,'height':2,'data':[0,0,0,0,0,1,0,0]}]";
    assert_eq!(boxes_cm(&map(&[("a.tmj", tmj(json))]).unwrap()), [[125, 100, 175, 200]]);
}
