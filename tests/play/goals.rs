//! A walk to a point ends when the server puts the unit somewhere else.

use tickwright::{
    client::Client,
    data::{Destination, Portal},
};

use crate::rig::*;

#[test]
fn a_walk_into_a_portal_that_leads_within_its_own_map_crosses_once() {
    let ways: [fn(&mut Client, Vec2); 2] = [|client, to_m| assert!(client.go_to(to_m)), Client::walk_to];
    for (seed, walk) in (0..10).zip(ways.into_iter().cycle()) {
        let mut map = Map::open(30, 30);
        let bounds = Bounds { min_cm: ivec2(2000, 1400), max_cm: ivec2(2400, 1600) };
        map.portals.push(Portal { bounds, to: "test".into(), at: Some(Destination::Place(ivec2(1000, 1500))) });
        let link = if seed < 2 { PERFECT } else { Conditions { loss_percent: 20.0, ..BAD } };
        let mut harness = join_all(Harness::new(&app(), game(map, &[[15.0, 15.0]]), seed), 1, link);
        walk(&mut harness.players[0].client, vec2(22.0, 15.0));
        let (unit, mut crossing_count) = (harness.own_id(0), 0);
        for _ in 0..240 {
            let before_m = harness.at_m(unit);
            harness.run_tick();
            crossing_count += usize::from(harness.at_m(unit).x < before_m.x - 5.0);
        }
        assert_eq!(crossing_count, 1, "seed {seed}");
    }
}

#[test]
fn a_goal_that_is_given_after_a_teleport_holds_though_its_news_has_yet_to_come() {
    for link in [PERFECT, BAD] {
        let mut harness = field(&[[12.0, 12.0]], link, 1);
        let unit = harness.own_id(0);
        harness.space().apply(&Command::Teleport(unit, ivec2(5000, 5000))).unwrap();
        harness.players[0].client.walk_to(vec2(55.0, 50.0));
        harness.run(ms(2000));
        assert_eq!(harness.at_m(unit), vec2(55.0, 50.0));
    }
}
