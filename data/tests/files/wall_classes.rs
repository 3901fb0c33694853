//! Maps whose walls were drawn for another engine.

use std::fs;

use tempfile::TempDir;
use tickwright_data::Game;

use crate::support::{assert_problems, assert_warnings, folder, grid, layer, object, objects, tmx};

fn with_map(body: &str) -> TempDir {
    folder(&[("units.csv", "id\nwolf"), ("maps/town.tmx", &tmx(body))])
}

fn load(body: &str) -> Game {
    Game::load(with_map(body).path()).unwrap()
}

fn square(class: &str, x_px: u32) -> String {
    object(&format!("id='7' type='{class}' x='{x_px}' width='10' height='10'"), "", "")
}

#[test]
fn the_settings_name_the_class_that_a_warning_points_to() {
    let folder = with_map(&objects(&[square("COLLISIONBOX", 0), square("COLLISIONBOX", 20)]));
    let open = Game::load(folder.path()).unwrap();
    let warning = ["town.tmx:3: object 7: objects of the class `COLLISIONBOX`*collision_classes"];
    assert_warnings(&open, &warning);
    assert_warnings(&open.reload(folder.path()).unwrap().game, &warning);

    fs::write(folder.path().join("game.toml"), "collision_classes = ['CollisionBox']").unwrap();
    let walled = open.reload(folder.path()).unwrap().game;
    assert_eq!(grid(&walled.spaces[0].map), ["#.#.", "...."]);
    assert_warnings(&walled, &[]);

    for wrong in ["7", "['start']", "['']"] {
        fs::write(folder.path().join("game.toml"), format!("collision_classes = {wrong}")).unwrap();
        assert_problems(Game::load(folder.path()), &["game.toml:1: collision_classes: "]);
    }
}

#[test]
fn in_a_map_with_walls_only_what_sounds_like_a_wall_is_warned_of() {
    let others =
        objects(&[square("warp", 10), square("Solid", 20), object("width='5' height='5'", "collides=true", "")]);
    let walled = load(&(layer("name='collision'", "1,0,0,0,0,0,0,0") + &others));
    assert_warnings(&walled, &["town.tmx:4: *`Solid`", "town.tmx:5: *`collides`"]);
}

#[test]
fn in_a_map_without_walls_any_class_or_layer_that_could_be_them_is_warned_of() {
    let layers = layer("name='Ground'", "1,1,1,1,1,1,1,1") + &layer("name='Walls'", "1,0,0,0,0,0,0,0");
    let open =
        load(&(layers + &objects(&[square("Mauer", 0), square("start", 10), object("type='npc'", "", "<point/>")])));
    assert_warnings(&open, &["town.tmx:2: *the layer `Walls`", "town.tmx:3: *`Mauer`"]);
}
