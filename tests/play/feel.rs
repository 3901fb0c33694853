//! What is on the screen, frame by frame.

use crate::rig::*;

/// Where a player draws a unit in each of their next frames.
fn film(harness: &mut Harness, player: usize, unit: UnitId, frames: usize) -> Vec<Vec2> {
    let frame = |_| {
        harness.run_frame(player);
        harness.players[player].client.unit(unit).unwrap().at_m
    };
    (0..frames).map(frame).collect()
}

#[test]
fn a_key_press_shows_in_its_own_frame() {
    for frame_ms in [4, 7, 16, 33, 50] {
        let mut harness = field(&[[112.0, 112.0]], BAD, frame_ms);
        harness.players[0].frame_interval = ms(frame_ms);
        let own = harness.own_id(0);
        // From rest, and turning a corner, at every phase of a tick.
        for (press, direction) in (0..).zip([Vec2::X, Vec2::Y, Vec2::ZERO].repeat(20)) {
            harness.run(ms(200 + press * 7 % 33));
            let before_m = film(&mut harness, 0, own, 1)[0];
            harness.players[0].client.walk(direction);
            let moved_m = (film(&mut harness, 0, own, 1)[0] - before_m).dot(direction);
            assert!(direction == Vec2::ZERO || moved_m > 0.002 * frame_ms as f32, "{moved_m} m in {frame_ms} ms");
        }
    }
}

#[test]
fn a_player_glides_at_an_even_speed_and_stops_without_sliding_back() {
    let mut harness = field(&[[12.0, 112.0]], BAD, 1);
    harness.players[0].frame_interval = ms(7);
    let own = harness.own_id(0);
    harness.players[0].client.walk(Vec2::X);
    harness.run(ms(200));
    for pair in film(&mut harness, 0, own, 500).windows(2) {
        assert!(((pair[1].x - pair[0].x) / 0.007 - 6.0).abs() < 0.4, "{pair:?}");
    }
    harness.players[0].client.walk(Vec2::ZERO);
    let stopping = film(&mut harness, 0, own, 80);
    assert!(stopping.is_sorted_by_key(|at_m| at_m.x));
    assert_eq!(stopping[6], harness.at_m(own));
}

#[test]
fn a_correction_is_blended_out_without_a_jump() {
    let mut harness = field(&[[12.0, 112.0]], rtt(150.0), 1);
    let own = harness.own_id(0);
    harness.players[0].client.walk(Vec2::X);
    harness.run(ms(1000));
    // A boar appears just ahead on the server, where the player has already been on their own screen.
    let ahead_m = harness.at_m(own) + vec2(0.85, 0.0);
    harness.spawn("boar", ahead_m);
    let frames = film(&mut harness, 0, own, 60);
    let largest_m = harness.players[0].client.corrections().largest_m;
    assert!((0.5..1.4).contains(&largest_m));
    assert!(frames.windows(2).all(|pair| pair[0].distance(pair[1]) < largest_m / 4.0));
    assert!(frames[59].distance(harness.at_m(own)) < 0.001);
}

#[test]
fn someone_standing_in_a_corridor_blocks_it_with_no_correction() {
    let map = Map::from_rows(&["...########...", "..............", "...########..."]);
    let mut harness = join_all(Harness::new(&app(), game(map, &[[1.0, 1.4], [8.0, 1.5]]), 1), 2, BAD);
    harness.players[0].client.walk_to(vec2(13.0, 1.5));
    harness.run(ms(3000));
    let [runner_m, blocker_m] = [0, 1].map(|player| harness.at_m(harness.own_id(player)));
    assert!((7.15..7.25).contains(&runner_m.x) && blocker_m == vec2(8.0, 1.5));
    assert_eq!(harness.players[0].client.corrections().count, 0);
}

#[test]
fn others_are_drawn_evenly_with_a_delay_that_follows_the_link() {
    let mut harness = field(&[[112.0, 112.0]], PERFECT, 1);
    harness.players[0].frame_interval = ms(8);
    let boar = harness.spawn("boar", vec2(70.0, 100.0));
    let mut mean_delay_on = |conditions: Conditions| {
        harness.players[0].set_conditions(conditions);
        let (mut drawn_m, mut delays, mut frame_count) = (Vec::new(), Vec::new(), 0);
        for tick in 0..270 {
            harness.push(boar, Walk::along(Vec2::X), 0);
            let last_tick = harness.server.last_tick();
            harness.run_until(ms(100), |harness| {
                let player = &harness.players[0];
                if std::mem::replace(&mut frame_count, player.frame_count) < frame_count && tick > 150 {
                    drawn_m.push(player.client.unit(boar).unwrap().at_m.x);
                    delays.push(player.client.interpolation_delay());
                }
                harness.server.last_tick() > last_tick
            });
        }
        assert!(drawn_m.windows(2).all(|pair| (2.3..3.7).contains(&((pair[1] - pair[0]) / 0.008))), "{conditions:?}");
        delays.iter().sum::<Duration>() / delays.len() as u32
    };
    let delays = [rtt(60.0), Conditions { jitter_ms: 50.0, loss_percent: 15.0, ..rtt(60.0) }, rtt(60.0)];
    let [clean, rough, clean_again] = delays.map(&mut mean_delay_on);
    assert!(clean < ms(35) && rough > clean + ms(25) && clean_again < ms(35), "{clean:?} {rough:?} {clean_again:?}");
}

#[test]
fn others_turn_the_short_way_round() {
    let mut harness = field(&[[112.0, 112.0], [114.0, 112.0]], rtt(60.0), 1);
    harness.players[0].frame_interval = ms(4);
    let other = harness.own_id(1);
    harness.players[1].client.face(-0.5);
    harness.run(ms(500));
    harness.players[1].client.face(0.5);
    let look = |_| {
        harness.run_frame(0);
        Vec2::from_angle(harness.players[0].client.unit(other).unwrap().facing_radians)
    };
    let looks: Vec<Vec2> = (0..100).map(look).collect();
    assert!(looks.iter().all(|look| look.x > 0.85) && looks.iter().any(|look| look.y.abs() < 0.1));
    assert!(looks[0].y < -0.4 && looks[99].y > 0.4);
}
