//! Joining, leaving and coming back, and datagrams that are not what they seem.

use std::collections::BTreeMap;

use tickwright::data::SpaceDef;

use crate::rig::*;

fn unit_count(harness: &mut Harness) -> usize {
    harness.space().world().resource::<Roster>().iter().len()
}

#[test]
fn logging_in_again_after_a_silent_death_never_makes_two_and_outlives_the_old_timeout() {
    let mut harness = field(&[[112.0, 112.0], [120.0, 112.0]], BAD, 1);
    let unit = harness.own_id(1);
    harness.players[1].set_conditions(DEAD);
    harness.run(ms(1000));
    let again = harness.connect(ticket(1), BAD);
    assert!(!harness.run_until(ms(15_000), |harness| unit_count(harness) != 2 || harness.server.player_count() != 2));

    assert_eq!(harness.own_id(again), unit);
    assert_eq!(comings_and_goings(&harness.players[0], unit), (1, 0));
    harness.players[again].client.walk_to(vec2(125.0, 110.0));
    harness.run(ms(2000));
    assert_eq!(harness.at_m(unit), vec2(125.0, 110.0));
}

#[test]
fn a_session_that_is_replaced_is_told_why() {
    let mut harness = field(&[[112.0, 112.0]], BAD, 1);
    let as_wolf = harness.join(Ticket { unit: Some("wolf".into()), ..ticket(0) }, BAD);
    harness.run(ms(1000));
    assert_eq!(harness.players[0].ending, Some(Error::Refused("this character has logged in somewhere else".into())));
    assert_eq!(harness.players[as_wolf].client.own().unwrap().row().unwrap().id, "wolf");
    assert_eq!(unit_count(&mut harness), 1);
}

#[test]
fn a_silent_link_times_out_at_both_ends_and_a_goodbye_is_heard_at_once() {
    let mut harness = field(&[[112.0, 112.0], [120.0, 112.0]], rtt(50.0), 1);
    let now = harness.now();
    let Player { client, up, .. } = &mut harness.players[0];
    client.disconnect(|datagram| up.send(now, datagram));
    harness.players[1].set_conditions(DEAD);
    harness.run(ms(100));
    assert_eq!(unit_count(&mut harness), 1);
    harness.run(ms(9700));
    assert_eq!((unit_count(&mut harness), harness.server.player_count()), (1, 1));
    harness.run(ms(600));
    assert_eq!((unit_count(&mut harness), harness.server.player_count(), &harness.players[1].ending), (1, 0, &None));
    harness.run(ms(21_000));
    assert_eq!(unit_count(&mut harness), 0);
    assert!(matches!(harness.players[1].ending, Some(Error::Unreachable(_))));
}

#[test]
fn a_player_who_cannot_have_a_unit_is_told_why() {
    let mut harness = join_all(Harness::new(&app(), game(Map::from_rows(&["."]), &[]), 1), 1, BAD);
    harness.connect(Ticket::named("late"), BAD);
    harness.connect(Ticket { space: Some("moon".into()), ..Ticket::named("lost") }, BAD);
    harness.run(ms(2000));
    let unit = harness.own_id(0);
    harness.unit(unit).despawn();
    harness.run(ms(1000));
    let reasons: Vec<_> = harness.players.iter().map(|player| player.ending.as_ref().unwrap().to_string()).collect();
    let expected =
        ["your unit was removed from the world", "there is no room to stand", "the game has no space `moon`"];
    assert_eq!(reasons, expected);
}

#[test]
fn players_in_different_spaces_see_nothing_of_each_other() {
    let mut game = game(Map::open(20, 20), &[]);
    game.spaces.push(SpaceDef { name: "wood".into(), ..game.spaces[0].clone() });
    let mut harness = Harness::new(&app(), game, 1);
    for (name, space) in [("a", None), ("b", Some("wood")), ("c", Some("wood"))] {
        harness.join(Ticket { space: space.map(Into::into), ..Ticket::named(name) }, BAD);
    }
    harness.run(ms(1000));
    let seen = harness.players.iter().map(|it| (&*it.client.space().unwrap().name, it.client.units().count()));
    assert_eq!(seen.collect::<Vec<_>>(), [("test", 1), ("wood", 2), ("wood", 2)]);
}

#[test]
fn garbled_replayed_and_forged_datagrams_are_counted_and_disturb_nobody() {
    let mut harness = field(&[[12.0, 112.0], [12.0, 120.0]], PERFECT, 1);
    let mut random = Pcg64Mcg::seed_from_u64(1);
    harness.players[0].up.conditions = rtt(20.0);
    harness.players[0].client.walk(Vec2::X);
    let (mut count, snapshots_before) = (0, harness.players[0].client.session().snapshot_count());
    for _ in 0..180 {
        harness.run_frame(0);
        let now = harness.now();
        let Some(genuine) = harness.players[0].up.receive(Duration::MAX) else { continue };
        let mut garbled = genuine.clone();
        garbled[random.random_range(3..genuine.len())] ^= 1 << random.random_range(0..8);
        for datagram in [&garbled, &genuine[..5], &genuine, &genuine] {
            harness.players[0].up.send(now, datagram);
        }
        // From the other player's address, where it is a forgery or, by its sequence, a replay.
        harness.players[1].up.send(now, &genuine);
        harness.players[0].down.send(now, &genuine);
        count += 1;
    }
    harness.run(ms(20));

    let rejected: BTreeMap<_, _> = harness.traffic().rejected().collect();
    assert!(count >= 90 && rejected["forged"] >= count && rejected["replayed"] >= count, "{rejected:?}");
    assert_eq!((rejected["malformed"], rejected.values().sum::<u64>()), (count, 4 * count));
    assert!(harness.players[0].client.session().snapshot_count() - snapshots_before >= 90);
    assert_eq!(harness.players[0].client.corrections().count, 0);
    assert!(harness.at_m(harness.own_id(0)).x > 29.5);
    assert_eq!(harness.at_m(harness.own_id(1)), vec2(12.0, 120.0));
}

#[test]
fn a_client_that_is_not_run_for_minutes_has_not_used_up_its_patience() {
    let mut harness = field(&[[12.0, 112.0]], PERFECT, 1);
    harness.players[0].set_conditions(DEAD);
    assert!(harness.run_until(ms(2000), |harness| harness.players[0].client.is_reconnecting()));
    let frame_interval = std::mem::replace(&mut harness.players[0].frame_interval, ms(60_000));
    harness.run(ms(1000));
    harness.players[0].frame_interval = frame_interval;
    harness.players[0].set_conditions(PERFECT);
    harness.run(ms(62_000));
    assert_eq!(harness.players[0].ending, None);
    assert!(harness.players[0].client.session().is_playing() && !harness.players[0].client.is_reconnecting());
}
