//! Camps, portals, gates and marks, within a map and across a game.

use glam::ivec2;
use tickwright_data::{Bounds, Camp, Destination, Errors, Game, Gate, MAP_GATES_MAX, Map, Portal};

use crate::support::{assert_problems, game, layer, map, object, objects, tmj, tmx, town, units};

fn bounds([left, top, right, bottom]: [i32; 4]) -> Bounds {
    Bounds { min_cm: ivec2(left, top), max_cm: ivec2(right, bottom) }
}

fn places(list: &[String]) -> Result<Map, Errors> {
    town(&objects(list))
}

fn camp(attributes: &str, properties: &str) -> String {
    object(&format!("type='camp' {attributes}"), &format!("unit=wolf&{properties}"), "")
}

fn gate(properties: &str) -> String {
    object("id='9' type='gate' width='10' height='5'", properties, "")
}

fn portal(properties: &str) -> String {
    object("id='7' name='door' type='portal' x='20' y='10'", properties, "<point/>")
}

#[test]
fn xml_and_json_give_the_same_places() {
    let list = [
        object(
            "type='Gate' name='door' width='10' height='5'",
            "Open=Yes&Open MS:float=1500.0&closedMs:int=2000&trigger:object=4&team=red&guards=den",
            "",
        ),
        object(
            "class='camp' name=' den ' x='10' width='10' height='5' rotation='90'",
            " UNIT = wolf &count:int=3&patrol:object=3",
            "",
        ),
        object("id='3' x='5' y='5'", "", "<polygon points='0,0 10,0 0,10'/>"),
        object("id='4' name='plate' x='20' width='5' height='5'", "", ""),
        portal("to:file=../maps/cave.tmx&at=mouth"),
    ];
    let xml = town(&objects(&list).replace("<objectgroup", "<objectgroup offsetx='10'")).unwrap();
    let den = Camp {
        name: Some("den".into()),
        bounds: bounds([150, 0, 200, 100]),
        unit: "wolf".into(),
        count: 3,
        team: "monsters".into(),
        patrol_cm: vec![ivec2(150, 50), ivec2(250, 50), ivec2(150, 150)],
        is_patrol_a_loop: true,
    };
    let plate = bounds([300, 0, 350, 50]);
    let door = Gate {
        name: Some("door".into()),
        bounds: bounds([100, 0, 200, 50]),
        starts_open: true,
        open_ms: Some(1_500),
        closed_ms: Some(2_000),
        triggers: vec![plate],
        team: Some("red".into()),
        guards: vec![0],
    };
    let out =
        Portal { bounds: bounds([250, 50, 350, 150]), to: "cave".into(), at: Some(Destination::Mark("mouth".into())) };
    assert_eq!(xml.marks, [("door".into(), out.bounds), ("plate".into(), plate)].into());
    assert_eq!((&xml.camps, &xml.gates, &xml.portals), (&vec![den], &vec![door], &vec![out]));

    let json = tmj("'layers':[{'type':'objectgroup','offsetx':10,'objects':[
        {'type':'gate','name':'door','width':10,'height':5,'properties':[{'name':'open','type':'bool','value':true},
            {'name':'open_ms','value':1500},{'name':'closed_ms','value':'2000'},{'name':'team','value':'red'},
            {'name':'trigger','type':'list','value':[{'type':'object','value':4}]},{'name':'guards','value':'den'}]},
        {'class':'camp','name':'den','x':10,'width':10,'height':5,'rotation':90,'properties':[
            {'name':'unit','value':'wolf'},{'name':'count','value':3.0},{'name':'patrol','type':'object','value':3}]},
        {'id':3,'name':'','x':5,'y':5,'polygon':[{'x':0,'y':0},{'x':10,'y':0},{'x':0,'y':10}]},
        {'id':4,'name':'plate','x':20,'width':5,'height':5},
        {'type':'portal','name':'door','x':20,'y':10,'point':true,'properties':[
            {'name':'to','value':'cave'},{'name':'at','value':'mouth'}]}]}]");
    assert_eq!(map(&[("town.tmj", json)]).unwrap(), xml);
}

#[test]
fn a_template_or_a_tile_gives_what_the_object_does_not() {
    let template = format!("<template>{}</template>", camp("name='den' width='10' height='10'", "count=4&team=wild"));
    let tileset = "<tileset firstgid='1' tilewidth='10' tileheight='10'><tile id='0' type='camp'>\
                   <properties><property name='unit' value='elk'/></properties></tile></tileset>";
    let list = [
        object("template='den.tx' x='10'", "count=2&team=&patrol:object=0", ""),
        object("gid='1' y='10' width='10' height='10'", "", ""),
    ];
    let camps = map(&[("a.tmx", tmx(&(tileset.to_owned() + &objects(&list)))), ("den.tx", template)]).unwrap().camps;
    let summary: Vec<_> =
        camps.iter().map(|it| (it.name.as_deref(), &*it.unit, it.count, &*it.team, it.bounds)).collect();
    let den = bounds([100, 0, 200, 100]);
    let elk = bounds([0, 0, 100, 100]);
    assert_eq!(summary, [(Some("den"), "wolf", 2, "monsters", den), (None, "elk", 1, "monsters", elk)]);
}

#[test]
fn a_camp_drawn_as_a_line_starts_at_its_first_corner_and_walks_it() {
    let line = object("type='camp' x='30' y='5'", "unit=wolf", "<polyline points='0,0 -20,0 -20,0 -20,10'/>");
    let camp = &places(&[line]).unwrap().camps[0];
    assert_eq!(camp.patrol_cm, [ivec2(300, 50), ivec2(100, 50), ivec2(100, 150)]);
    assert_eq!((camp.bounds, camp.is_patrol_a_loop), (Bounds::point(ivec2(300, 50)), false));
}

#[test]
fn a_shared_name_means_every_object_and_is_no_mark() {
    let plate = |name: &str, x: u32| object(&format!("name='{name}' x='{x}'"), "", "");
    let list = [
        gate("trigger=west plate, a b&guards=pack|boss pack"),
        plate("a", 1),
        plate("a", 2),
        plate("b", 3),
        plate("west plate", 4),
        camp("name='boss'", ""),
        camp("name='other'", ""),
        camp("name='pack'", ""),
        camp("name='pack'", ""),
    ];
    let map = places(&list).unwrap();
    assert_eq!(map.gates[0].triggers.iter().map(|it| it.centre_cm().x).collect::<Vec<_>>(), [40, 10, 20, 30]);
    assert_eq!(map.gates[0].guards, [0, 2, 3]);
    assert_eq!(map.marks.keys().collect::<Vec<_>>(), ["b", "west plate"]);
}

#[test]
fn a_list_property_in_xml_names_each_of_its_items() {
    let items = "<properties><property name='guards' type='list'>\n<item type='object' value='2'/><item value='b'/>\
                 </property></properties>";
    let gate = object("type='gate' width='5' height='5'", "", items);
    let map = places(&[camp("", ""), camp("id='2'", ""), camp("name='b'", ""), gate]).unwrap();
    assert_eq!(map.gates[0].guards, [1, 2]);
}

#[test]
fn walls_and_the_objects_of_other_programs_are_neither_marks_nor_errors() {
    let long = format!("name='{}'", "long".repeat(20));
    let others = ["name='npc' type='npc'", "name='far' x='9e9'", "name='off' x='-50'", &long];
    let walls = objects(
        &["name='wall' width='5' height='5'", "name='spot' type='mark' width='5' height='5'"]
            .map(|it| object(it, "", "")),
    );
    let body = objects(&others.map(|it| object(it, "count=many", "")))
        + &walls.replace("<objectgroup", "<objectgroup name='collision'");
    let map = town(&body).unwrap();
    assert_eq!((map.marks.keys().collect::<Vec<_>>(), map.shapes().len()), (vec![&"spot".to_owned()], 1));
}

#[test]
fn a_place_is_read_however_its_numbers_are_parted() {
    for at in ["1.5, 2", "1.5,2", "1.5 2", "1,5; 2", "1,5, 2", "(1.5 , 2)", "１.５，２"] {
        let map = places(&[portal(&format!("to=cave&at={at}"))]).unwrap();
        assert_eq!(map.portals[0].destination(&map), Some(Bounds::point(ivec2(150, 200))), "{at}");
    }
    let linked = places(&[portal("to=town&at:object=2"), object("id='2' x='10' width='10' height='10'", "", "")]);
    assert_eq!(linked.unwrap().portals[0].at, Some(Destination::Place(ivec2(150, 50))));
}

#[test]
fn one_file_lists_all_its_faults() {
    let line = |attributes| object(attributes, "", "<polyline points='0,0 10,0'/>");
    let list = [
        object("id='1' type='camp'", "counr=2", ""),
        camp("id='2' name='den'", "count=0&patrol=raod"),
        camp("id='3'", "patrol=road"),
        camp("id='4'", "patrol=far"),
        camp("id='5' x='900'", ""),
        portal("at=mouth"),
        portal("to=cave&at:object=2"),
        gate("open=ajar&open_ms=soon&guards=road&trigger:object=99"),
        object("id='8' type='gate' width='10'", "", ""),
        line("name='road'"),
        line("name='road'"),
        line("name='far' x='35'"),
    ];
    assert_problems(
        places(&list),
        &[
            "town.tmx:3: camp 1/counr: unknown property; did you mean `count`?",
            "town.tmx:3: camp 1/unit: is missing",
            "town.tmx:4: camp 2 (den)/count: must be from 1 to 100000",
            "town.tmx:4: camp 2 (den)/patrol: there is no object `raod` in this map; did you mean `road`?",
            "town.tmx:5: camp 3/patrol: means 2 paths",
            "town.tmx:6: camp 4/patrol: has a corner outside the map",
            "town.tmx:7: camp 5: this camp lies outside the map",
            "town.tmx:8: portal 7 (door)/to: is missing",
            "town.tmx:9: portal 7 (door)/at: links an object of this map",
            "town.tmx:10: gate 9/guards: `road` is not a camp",
            "town.tmx:10: gate 9/open: `ajar` is not one of",
            "town.tmx:10: gate 9/open_ms: `soon` is not a number",
            "town.tmx:10: gate 9/trigger: links object `99`",
            "town.tmx:11: gate 8: has no size",
        ],
    );
}

#[test]
fn limits_are_reached_and_then_reported_once() {
    let half = camp("", "count=50000");
    assert!(places(&[half.clone(), half.clone()]).is_ok());
    assert_problems(places(&vec![half; 4]), &["town.tmx:5: *limit of 100000 monsters"]);
    assert_eq!(places(&vec![gate(""); MAP_GATES_MAX]).unwrap().gates.len(), MAP_GATES_MAX);
    assert_problems(places(&vec![gate(""); MAP_GATES_MAX + 2]), &["town.tmx:*limit of 1024 gates"]);
    let plates = vec![object("name='plate'", "", ""); 1_000];
    let tangle = [plates, vec![gate("trigger=plate"); 1_010]].concat();
    assert_problems(places(&tangle), &["town.tmx:2003: *limit of 1000000 patrol corners, triggers and guards"]);
}

fn with_cave(list: &[String]) -> Result<Game, Errors> {
    let marks = ["name='mouth' x='15' y='5'", "name='twin'", "name='twin'", "name='buried' x='5' y='5'"];
    let pillar = object("type='collision' x='30' width='10' height='10'", "", "");
    let cave = layer("name='collision'", "1,0,0,0,0,0,0,0")
        + &objects(&marks.map(|it| object(it, "", "")))
        + &objects(&[pillar]);
    game(&[("units.csv", "id\nwolf".to_owned()), ("maps/town.tmx", tmx(&objects(list))), ("maps/cave.tmx", tmx(&cave))])
}

#[test]
fn a_portal_comes_out_at_a_mark_a_place_or_a_start() {
    let game = with_cave(&["to=cave&at=mouth", "to=cave&at=3.5, 1.5", "to=cave"].map(portal)).unwrap();
    let [cave, town] = ["cave", "town"].map(|name| &game.space(name).unwrap().map);
    let arrivals: Vec<_> = town.portals.iter().map(|portal| portal.destination(cave).map(Bounds::centre_cm)).collect();
    assert_eq!(arrivals, [Some(ivec2(150, 50)), Some(ivec2(350, 150)), None]);
}

#[test]
fn a_game_lists_all_its_broken_links() {
    let portals = [
        "to=Cave",
        "to=cave&at=moth",
        "to=cave&at=twin",
        "to=cave&at=9, 1",
        "to=cave&at=buried",
        "to=cave&at=3.5, 0.5",
    ];
    let list = [portals.map(portal).to_vec(), vec![object("id='2' type='camp'", "unit=wolff&count=x", "")]].concat();
    assert_problems(
        with_cave(&list),
        &[
            "town.tmx:3: portal 7 (door)/to: there is no space `Cave`; did you mean `cave`?",
            "town.tmx:4: portal 7 (door)/at: there is no mark `moth` in `cave`; did you mean `mouth`?",
            "town.tmx:5: portal 7 (door)/at: several objects in `cave` are named `twin`",
            "town.tmx:6: portal 7 (door)/at: 9, 1 lies outside `cave`, which runs from 0, 0 to 4, 2 m",
            "town.tmx:7: portal 7 (door)/at: 0.5, 0.5 lies inside a wall",
            "town.tmx:8: portal 7 (door)/at: 3.5, 0.5 lies inside a wall",
            "town.tmx:9: camp 2/count: ",
            "town.tmx:9: camp 2/unit: there is no unit `wolff`; did you mean `wolf`?",
        ],
    );
}

#[test]
fn a_broken_file_is_not_blamed_on_those_that_name_it() {
    let town = tmx(&objects(&[portal("to=cave&at=mouth"), camp("", "")]));
    let files = [("units.csv", ""), ("maps/town.tmx", &town), ("maps/cave.tmx", "<map")];
    assert_problems(game(&files), &["cave.tmx:", "units.csv:"]);
}

#[test]
fn a_lone_map_loses_the_portals_that_leave_it_and_keeps_its_errors() {
    let lone = |unit: &str, at: &str| {
        let map = places(&[portal("to=cave"), portal(&format!("to=town&at={at}")), camp("id='1'", "")]).unwrap();
        units(format!("id\n{unit}")).unwrap().with_map("town", map)
    };
    let good = lone("wolf", "1, 1");
    assert_eq!((good.check_links(), good.spaces[0].map.portals.len()), (Ok(()), 1));
    assert_problems(
        lone("elk", "gone").check_links(),
        &["town.tmx:4: portal 7 (door)/at: ", "town.tmx:5: camp 1/unit: "],
    );
}

#[test]
fn the_settings_have_the_last_word_on_instances() {
    let private = tmx("<properties><property name='Instanced' type='bool' value='true'/></properties>");
    let toml = "[spaces.b]\ninstanced = false\n[spaces.c]\ninstanced = true";
    let open = tmx("");
    let maps = [("maps/a.tmx", &*private), ("maps/b.tmx", &private), ("maps/c.tmx", &open), ("maps/d.tmx", &open)];
    let game = game(&[&maps[..], &[("units.csv", "id\nwolf"), ("game.toml", toml)]].concat()).unwrap();
    assert_eq!(game.spaces.iter().map(|space| space.is_instanced).collect::<Vec<_>>(), [true, false, true, false]);
}
