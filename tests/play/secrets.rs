//! What an enemy's client is not sent, because it could be read there.

use crate::rig::*;

#[test]
fn an_enemy_learns_where_a_player_clicked_only_as_they_arrive() {
    let mut harness = field(&[[100.0, 112.0], [112.0, 116.0]], PERFECT, 1);
    let (walker, click_m) = (harness.own_id(0), vec2(125.0, 112.0));
    harness.players[0].client.walk_to(click_m);
    let mut shown = Vec::new();
    for _ in 0..150 {
        harness.run_tick();
        let seen = harness.players[1].client.unit(walker).unwrap();
        let Goal(goal_cm) = seen.get().unwrap();
        let left_m = click_m.distance(seen.at_cm().as_vec2() / 100.0);
        assert!(goal_cm.is_none() || left_m < 4.0, "it is known {left_m} m ahead");
        shown.push(goal_cm);
    }
    // A goal that moved along with the walker would be news in every tick.
    shown.dedup();
    assert_eq!(shown, [None, Some(ivec2(12_500, 11_200)), None]);
}
