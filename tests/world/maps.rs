//! Maps that are saved, added or deleted while they are being played.

#[path = "../soak/limits/files.rs"]
#[allow(dead_code, reason = "the limit cases use the rest")]
mod files;

use std::sync::Arc;

use crate::rig::*;

fn edited(harness: &Harness, edit: impl FnOnce(&mut Map)) -> Game {
    let mut game = Game::clone(&harness.server.content().game);
    edit(Arc::make_mut(&mut game.spaces[0].map));
    game
}

#[test]
fn whoever_is_inside_a_new_wall_is_moved_out_and_predicts_the_new_map() {
    let mut map = ground(60);
    map.camps.extend([camp("boar", 1, [40.0, 10.0]), camp("horse", 2, [40.0, 40.0])]);
    let mut harness = alone(map, "mage", BAD);
    let (ada, boar) = (harness.own_id(0), harness.all("boar")[0]);
    harness.unit(boar).insert(Health(99));
    let block_cm = [ivec2(500, 800), ivec2(1500, 800), ivec2(1500, 2000), ivec2(500, 2000)];
    harness.reload(edited(&harness, |map| {
        map.add_shape(Shape { points_cm: block_cm.into(), closed: true });
        map.camps = vec![camp("horse", 3, [40.0, 40.0]), map.camps[0].clone()];
    }));
    harness.run(ms(1500));
    assert!((7.0..=7.6).contains(&harness.at_m(ada).y), "{}", harness.at_m(ada));
    assert_eq!((harness.all("boar"), harness.health(boar), harness.all("horse").len()), (vec![boar], 99, 3));

    harness.players[0].corrections_m.clear();
    assert!(harness.client(0).go_to(vec2(10.0, 22.0)));
    harness.run(ms(6000));
    assert_eq!((harness.at_m(ada), harness.players[0].corrections_m.len()), (vec2(10.0, 22.0), 0));
    assert_eq!(harness.client(0).units().count(), 5);
}

#[test]
fn a_map_that_shrinks_keeps_everyone_on_it() {
    let mut harness = alone(ground(200), "mage", PERFECT);
    let ada = harness.own_id(0);
    harness.space().apply(&Command::Teleport(ada, ivec2(19_000, 19_000))).unwrap();
    harness.run(ms(500));
    harness.reload(edited(&harness, |map| *map = ground(20)));
    harness.run(ms(1000));
    assert!(harness.at_m(ada).max_element() <= 19.6);
    harness.assert_agrees(0, "on the small map");
}

#[test]
fn those_in_a_deleted_space_go_to_the_first_as_they_are() {
    let mut harness = Harness::new(&app(), ring(["a", "b", "c"]), 1);
    let [ada, bea] = ["ada", "bea"].map(|name| harness.join(Ticket::named(name), BAD));
    [(bea, "b"), (bea, "c"), (ada, "b")].into_iter().for_each(|(player, to)| cross(&mut harness, player, to));
    harness.toughen("ada");
    let mut game = Game::clone(&harness.server.content().game);
    game.spaces.remove(1);
    harness.reload(game);
    harness.run(ms(2000));
    assert_eq!([ada, bea].map(|player| harness.space_of(player)), [Some("a"), Some("c")]);
    assert_eq!(harness.server.spaces().count(), 2);
}

fn problem(outcome: Result<impl Sized, tickwright::data::Errors>) -> String {
    outcome.map(drop).unwrap_err().to_string()
}

#[test]
fn a_camp_that_cannot_fit_is_an_error_of_a_load_and_of_a_reload() {
    let folder = tempfile::tempdir().unwrap();
    let field = |count| files::map(40, &[], &files::camp("wolf", count, [10.0, 10.0, 20.0, 20.0]));
    files::write(folder.path(), files::tables().into_iter().chain([field(1_500)]));
    let game = app().game_in(folder.path()).unwrap();
    assert_eq!(Harness::new(&app(), game.clone(), 1).all("wolf").len(), 1_500);

    for edit in [vec![field(50_000)], vec![field(1_500), files::units(0.8, 5, "")]] {
        files::write(folder.path(), edit);
        for problem in [problem(app().game_in(folder.path())), problem(game.reload(folder.path()))] {
            assert!(problem.starts_with("world.tmx:4: camp") && problem.contains("(den)/count: is "), "{problem}");
            assert!(problem.contains("but there is room for only"), "{problem}");
        }
    }
}

#[test]
fn walls_triggers_and_gates_past_their_limits_are_refused() {
    let plates = files::object("", "plate", [20.0, 20.0, 1.0, 1.0], &[]).repeat(100);
    let gates = files::object("gate", "", [30.0, 30.0, 1.0, 1.0], &[("trigger", "plate")]).repeat(100);
    for (objects, limit) in [
        (files::wall((0..2_100).map(|at| ivec2(at * 90, at % 2 * 200_000))), "metres of walls"),
        (files::wall((0..2_100).map(|at| ivec2(500 + at % 99, 500 + at % 97))), "sides in 4 x 4 m"),
        (plates + &gates, "triggers"),
        (files::object("gate", "", [30.0, 30.0, 1_500.0, 1.0], &[]), "square metres of gates"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        files::write(folder.path(), [files::map(2_000, &[], &objects)]);
        let problem = problem(Map::load(&folder.path().join("maps/world.tmx")));
        assert!(problem.starts_with("world.tmx: ") && problem.contains(limit), "{problem}");
    }
}
