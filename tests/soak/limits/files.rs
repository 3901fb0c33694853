//! The text of generated maps and tables.

use std::{fmt::Write, fs, path::Path};

pub type File = (&'static str, String);

/// Each file appears whole.
pub fn write(folder: &Path, files: impl IntoIterator<Item = File>) {
    fs::create_dir_all(folder.join("maps")).unwrap();
    for (name, text) in files {
        fs::write(folder.join(".draft"), text).unwrap();
        fs::rename(folder.join(".draft"), folder.join(name)).unwrap();
    }
}

/// A wolf has this radius and speed. An imp, which the man summons, has a radius that no camp has.
pub fn units(radius_m: f32, speed_mps: u32, more_rows: &str) -> File {
    let header = "id,health,radius_m,speed_mps,ai,skills";
    let rows = format!("man,1000000,0.4,6,,call\nwolf,100,{radius_m},{speed_mps},beast,\nimp,100,0.33,6,beast,");
    ("units.csv", format!("{header}\n{rows}\n{more_rows}"))
}

/// The group `call` summons as many units as one cast may: those named, in turn.
pub fn summons(kinds: &[&str]) -> File {
    let rows: String = kinds.iter().cycle().take(16).map(|kind| format!("call,summon,{kind},2000\n")).collect();
    ("effects.csv", format!("group,do,unit,duration_ms\n{rows}"))
}

/// A game without a map.
pub fn tables() -> Vec<File> {
    vec![
        ("game.toml", "player_unit = 'man'\n".into()),
        ("ai.csv", "id,aggro_m,wander_m,follow_m\nbeast,8,5,1\n".into()),
        ("skills.csv", "id\ncall\n".into()),
        units(0.4, 5, ""),
        summons(&["imp"]),
    ]
}

/// A square map whose tiles are 1 m and 100 pixels, so that objects are placed in centimetres.
pub fn map(side_m: usize, rows: &[String], objects: &str) -> File {
    let size = format!("width='{side_m}' height='{side_m}'");
    let mut text = format!("<map orientation='orthogonal' {size} tilewidth='100' tileheight='100'>\n");
    if !rows.is_empty() {
        let tiles: String = rows.concat().chars().map(|mark| if mark == '#' { "1," } else { "0," }).collect();
        let tiles = tiles.trim_end_matches(',');
        writeln!(text, "<tileset firstgid='1' name='walls' tilewidth='100' tileheight='100' tilecount='1'/>").unwrap();
        writeln!(text, "<layer name='collision' {size}><data encoding='csv'>{tiles}</data></layer>").unwrap();
    }
    let start = object("start", "", [1.5, 1.5, 0.0, 0.0], &[]);
    ("maps/world.tmx", format!("{text}<objectgroup>\n{start}{objects}</objectgroup></map>"))
}

/// A rectangle, from its left, top, width and height in metres.
pub fn object(class: &str, name: &str, area_m: [f32; 4], properties: &[(&str, &str)]) -> String {
    let [x, y, width, height] = area_m.map(|metres| (metres * 100.0).round());
    let properties: String =
        properties.iter().map(|(key, it)| format!("<property name='{key}' value='{it}'/>")).collect();
    let attributes = format!("type='{class}' name='{name}' x='{x}' y='{y}' width='{width}' height='{height}'");
    format!("<object {attributes}><properties>{properties}</properties></object>\n")
}

pub fn camp(unit: &str, count: usize, area_m: [f32; 4]) -> String {
    object("camp", "den", area_m, &[("unit", unit), ("count", &count.to_string())])
}

/// A solid polygon.
pub fn wall(points_cm: impl Iterator<Item = glam::IVec2>) -> String {
    let points: Vec<_> = points_cm.map(|at_cm| format!("{},{}", at_cm.x, at_cm.y)).collect();
    format!("<object type='collision' x='0' y='0'><polygon points='{}'/></object>\n", points.join(" "))
}
