//! Crossing between spaces, and private copies of them.

use std::sync::Arc;

use tickwright::client::{Buffs, Name};

use crate::rig::*;

#[test]
fn crossing_keeps_the_connection_health_buffs_and_cooldowns() {
    let mut harness = Harness::new(&app(), ring(["a", "b", "c"]), 1);
    let [ada, bea] = [("ada", "mage"), ("bea", "healer")].map(|(name, class)| harness.join(of_class(name, class), BAD));
    let ada_id = harness.own_id(ada);
    harness.cast(ada, "frost_nova", Target::Own);
    harness.run(ms(4000));
    harness.cast(bea, "poison", Target::Unit(ada_id));
    assert_eq!(harness.server.spaces().count(), 1);
    cross(&mut harness, ada, "b");

    let client = harness.client(ada);
    let (wait, Health(health)) =
        (client.cooldown(client.skill("frost_nova").unwrap()).unwrap().wait, client.own().unwrap().get().unwrap());
    assert!((ms(2500)..ms(4500)).contains(&wait) && health < 800, "{wait:?}, {health}");
    assert_eq!((client.units().count(), client.own().unwrap().get::<Buffs>().unwrap().0.len()), (1, 1));
    harness.run(ms(15_000));

    // The poison did as much as it would have without the crossing.
    let mut still = Harness::new(&app(), ring(["a", "b", "c"]), 1);
    [("ada", "mage"), ("bea", "healer")]
        .into_iter()
        .for_each(|(name, class)| _ = still.join(of_class(name, class), BAD));
    still.cast(bea, "poison", Target::Unit(ada_id));
    still.run(ms(20_000));
    assert_eq!(harness.client(ada).own().unwrap().get(), Some(Health(still.health(ada_id))));
    assert_eq!((harness.players[ada].client.resume_count(), harness.client(bea).units().count()), (0, 1));
}

#[test]
fn bots_who_cross_for_ten_minutes_on_a_lossy_link_are_never_doubled_or_lost_and_see_nothing_of_what_they_left() {
    let (mut harness, names) = (Harness::new(&app(), ring(["a", "b", "c"]), 1), ["p", "q", "r", "s", "t", "u"]);
    let lossy = Conditions { loss_percent: 15.0, duplicate_percent: 5.0, reorder_percent: 5.0, ..BAD };
    let players = names.map(|name| harness.join(Ticket::named(name), lossy));
    players.into_iter().for_each(|player| harness.client(player).walk(Vec2::X));
    // Who has each id in each space. Ids are never reused within one.
    let (mut owners, mut tick) = (std::collections::HashMap::new(), 0);
    harness.run_until(ms(600_000), |harness| {
        if std::mem::replace(&mut tick, harness.server.last_tick()) == tick {
            return false;
        }
        let mut present = Vec::new();
        for world in harness.server.spaces().map(Space::world) {
            let Stage { game, space_index, .. } = world.resource();
            for (unit, entity) in world.resource::<Roster>().iter() {
                present.push(world.get::<Name>(entity).unwrap().0.clone());
                owners.insert((game.spaces[*space_index].name.clone(), unit), present.last().unwrap().clone());
            }
        }
        present.sort();
        assert_eq!(present, names);
        for (player, name) in harness.players.iter().zip(names) {
            assert_eq!(player.ending, None);
            for unit in player.client.units() {
                let owner = &owners[&(player.client.space().unwrap().name.clone(), unit.id())];
                assert!(
                    unit.get() == Some(Name(owner.clone())) && unit.is_own == (owner == name),
                    "{name} sees {owner}"
                );
            }
        }
        false
    });
    for player in &harness.players {
        let crossings = player.events.iter().filter(|event| matches!(event, Event::ChangedSpace)).count();
        assert!(crossings > 200, "{crossings}");
    }
}

#[test]
fn a_party_shares_an_instance_a_stranger_has_another_and_empty_ones_close() {
    let mut harness = Harness::new(&app(), ring(["a", "dungeon", "z"]), 1);
    let [ada, bea, cat] = ["ada", "bea", "cat"].map(|name| harness.join(Ticket::named(name), BAD));
    cross(&mut harness, ada, "dungeon");
    make_party(&mut harness, (ada, "ada"), (bea, "bea"));
    [bea, cat].into_iter().for_each(|player| cross(&mut harness, player, "dungeon"));
    assert_eq!([ada, bea, cat].map(|player| harness.client(player).units().count()), [2, 2, 1]);
    let [of_ada, of_cat] =
        ["ada", "cat"].map(|name| harness.server.locate(name).unwrap().0.world().resource::<Stage>().terrain.clone());
    assert!(Arc::ptr_eq(&of_ada, &of_cat));

    [ada, bea, cat].into_iter().for_each(|player| cross(&mut harness, player, "z"));
    harness.run(ms(65_000));
    assert_eq!((harness.server.spaces().count(), Arc::strong_count(&of_ada)), (2, 2));
}

#[test]
fn a_portal_within_a_map_moves_a_player_once_and_one_arrived_in_does_not_send_them_back() {
    let mut map = ground(60);
    map.portals.extend([
        portal([12.0, 9.0], [14.0, 11.0], "a", [41.0, 41.0]),
        portal([36.0, 36.0], [46.0, 46.0], "a", [5.0, 5.0]),
    ]);
    let mut harness = alone(map, "mage", BAD);
    let ada = harness.own_id(0);
    harness.client(0).walk(Vec2::X);
    assert!(harness.run_until(ms(2000), |harness| harness.at_m(ada).y > 40.0));
    harness.client(0).walk(Vec2::ZERO);
    harness.run(ms(3000));
    assert!(harness.at_m(ada).y > 40.0 && harness.players[0].corrections_m.is_empty());
}

#[test]
fn every_space_of_the_built_in_game_can_be_played_for_a_while() {
    let game = Game::built_in();
    let mut harness = Harness::new(&app(), game.clone(), 1);
    for space in &game.spaces {
        let player = harness.join(Ticket { space: Some(space.name.clone()), ..Ticket::named(&space.name) }, BAD);
        let goal_cm = space
            .map
            .camps
            .iter()
            .find(|camp| camp.unit != "boar")
            .map_or(ivec2(6400, 6400), |camp| camp.bounds.centre_cm());
        harness.client(player).go_to(goal_cm.as_vec2() / 100.0);
    }
    harness.run(ms(30_000));
    let has_fought =
        |player: &Player| player.events.iter().any(|it| matches!(it, Event::Happened(it) if it.name() == "Hit"));
    assert!(harness.players.iter().all(|player| player.ending.is_none()));
    assert!(harness.players.iter().filter(|player| has_fought(player)).count() >= 2);
}
