//! What the server gives up while its ticks run long.

use crate::rig::*;

#[test]
fn distant_updates_are_thinned_and_logins_wait_until_it_is_over() {
    let mut harness = field(&[[112.0, 112.0], [115.0, 112.0], [150.0, 112.0]], rtt(50.0), 1);
    let [near, far] = [1, 2].map(|player| harness.own_id(player));
    harness.server.is_overloaded = true;
    let late = harness.connect(Ticket::named("late"), PERFECT);
    let mut heard = [near, far].map(|_| std::collections::BTreeSet::new());
    harness.run_until(ms(3000), |harness| {
        let way = Vec2::from_angle(harness.now().as_secs_f32() * 5.0);
        [1, 2].into_iter().for_each(|player| harness.client(player).walk(way));
        [near, far]
            .into_iter()
            .zip(&mut heard)
            .for_each(|(unit, ticks)| _ = ticks.insert(harness.client(0).unit(unit).unwrap().tick()));
        false
    });
    assert!(heard[0].len() >= 88 && (28..=34).contains(&heard[1].len()), "{:?}", heard.map(|ticks| ticks.len()));
    assert!(harness.players[late].client.session().waiting().unwrap().contains("busy"));
    [1, 2].into_iter().for_each(|player| harness.client(player).walk(Vec2::ZERO));
    harness.run(ms(1500));
    harness.assert_agrees(0, "thinned");

    harness.server.is_overloaded = false;
    harness.run(ms(1500));
    assert!(harness.players[late].client.session().is_playing() && harness.players[0].corrections_m.is_empty());
    harness.assert_agrees(0, "afterwards");
}
