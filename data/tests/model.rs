//! The compiled game, as a client without the file readers sees it.

use glam::{IVec2, ivec2};
use tickwright_data::{Bounds, Game, Id, Map, Shape, Start, UnitRow};

fn shape(points_cm: &[(i32, i32)], closed: bool) -> Shape {
    Shape { points_cm: points_cm.iter().map(|&point| point.into()).collect(), closed }
}

#[test]
fn players_get_the_first_row_though_rows_are_sorted() {
    let game = Game::new(vec![UnitRow::new("wolf"), UnitRow::new("boar")]);
    assert_eq!(game.settings.player_unit, "wolf");
    assert_eq!(["boar", "wolf", "elk"].map(|name| Some(game.tables.units.find(name)?.0)), [Some(0), Some(1), None]);
    assert_eq!(game.space_index("field"), Some(0));
    assert_eq!(game.spaces[0].map.bounds_cm(), (IVec2::ZERO, IVec2::splat(20_000)));
}

#[test]
fn a_game_survives_bincode_and_json() {
    let mut map = Map::from_rows(&["#.", ".#", "#"]);
    map.add_shape(shape(&[(0, 0), (-5, 70)], false));
    map.starts.push(Start { bounds: Bounds { min_cm: IVec2::ONE, max_cm: IVec2::ONE }, team: Some("red".into()) });
    let unit = UnitRow { attributes: vec![(Id::new(0), 0.1)], respawn_ms: Some(5), ..UnitRow::new("狼") };
    let game = Game::new(vec![unit]).with_map("den", map);

    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&game, config).unwrap();
    assert_eq!(bincode::serde::decode_from_slice::<Game, _>(&bytes, config).unwrap().0, game);
    assert_eq!(serde_json::from_str::<Game>(&serde_json::to_string(&game).unwrap()).unwrap(), game);
}

#[test]
fn tiles_are_found_outside_the_map_too() {
    let map = Map::open(3, 2);
    assert_eq!(map.tile_centre_cm(ivec2(2, 1)), ivec2(250, 150));
    assert_eq!(map.tile_at(ivec2(199, 100)), ivec2(1, 1));
    assert_eq!(map.tile_at(ivec2(-1, 900)), ivec2(-1, 9));
}

#[test]
fn straight_borders_are_one_wall() {
    let walls = Map::from_rows(&["....", ".###", ""]).wall_segments();
    let expected = [
        [(0, 0), (4, 0)],
        [(4, 0), (4, 3)],
        [(4, 3), (0, 3)],
        [(0, 3), (0, 0)],
        [(1, 1), (4, 1)],
        [(1, 2), (4, 2)],
        [(1, 1), (1, 2)],
    ];
    assert_eq!(walls, expected.map(|ends| ends.map(|end| IVec2::from(end) * 100)));
}

#[test]
fn only_closed_shapes_join_up_and_no_wall_is_empty() {
    for (closed, edges) in [(false, 2), (true, 3)] {
        let mut map = Map::open(1, 1);
        map.add_shape(shape(&[(0, 0), (90, 0), (90, 0), (90, 99)], closed));
        assert_eq!(map.wall_segments().len(), 4 + edges);
        assert_eq!(map.solid_centres(), [closed]);
    }
}

#[test]
fn a_concave_shape_that_overhangs_the_map_covers_only_its_inside() {
    let mut map = Map::open(3, 2);
    let u = [(-500, -500), (100, -500), (100, 100), (200, 100), (200, 0), (900, 0), (900, 900), (-500, 900)];
    map.add_shape(shape(&u, true));
    assert_eq!(map.solid_centres(), Map::from_rows(&["#.#", "###"]).solid_centres());
}
