//! Maps that are saved, added or deleted while they are being played.

use std::sync::Arc;

use crate::{portals::ring, rig::*};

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
    [(bea, "b"), (bea, "c"), (ada, "b")]
        .into_iter()
        .for_each(|(player, to)| crate::portals::cross(&mut harness, player, to));
    harness.toughen("ada");
    let mut game = Game::clone(&harness.server.content().game);
    game.spaces.remove(1);
    harness.reload(game);
    harness.run(ms(2000));
    assert_eq!([ada, bea].map(|player| harness.space_of(player)), [Some("a"), Some("c")]);
    assert_eq!(harness.server.spaces().count(), 2);
}
