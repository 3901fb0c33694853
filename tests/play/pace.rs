//! Pause, step and slow motion, and being moved by the console.

use crate::rig::*;

fn runners(seed: u64) -> Harness {
    let mut harness = field(&[[12.0, 112.0], [12.0, 120.0]], BAD, seed);
    harness.players.iter_mut().for_each(|player| player.client.walk(Vec2::X));
    harness.run(ms(1000));
    harness
}

/// Where the server has player 0, and where each player draws them.
fn views_m(harness: &mut Harness) -> [f32; 3] {
    let unit = harness.own_id(0);
    let [own, other] = [0, 1].map(|player| harness.players[player].client.unit(unit).unwrap().at_m.x);
    [harness.at_m(unit).x, own, other]
}

#[test]
fn every_screen_follows_a_change_of_pace_and_nobody_is_corrected() {
    for seed in 0..10 {
        let mut harness = runners(seed);
        for pace in [0.25, 0.0, 1.0, 0.05, 0.7, 0.0, 0.5, 1.0] {
            harness.server.set_pace(pace);
            // Clients set their clocks by the last two seconds of the game's own time.
            harness.run(ms(2500).div_f32(if pace > 0.0 { pace } else { 1.0 }));
            let before_m = views_m(&mut harness);
            harness.run(ms(3000));
            for (after_m, before_m) in views_m(&mut harness).into_iter().zip(before_m) {
                assert!(
                    (after_m - before_m - 18.0 * pace).abs() <= 0.9 * pace + 0.2 * pace.ceil(),
                    "{seed}: at {pace}, from {before_m} to {after_m}"
                );
            }
            assert_eq!(harness.players[0].client.session().pace(), 1.0 - (1.0 - pace));
        }
        assert!(harness.players.iter().all(|player| player.corrections_m.is_empty()), "seed {seed}");
        assert!(harness.players[0].feedback.last().unwrap() < &ms(300), "seed {seed}");
    }
}

#[test]
fn a_long_pause_drops_nobody_and_each_step_is_one_tick_on_every_screen() {
    let mut harness = runners(1);
    harness.server.set_pace(0.0);
    harness.run(ms(30_000));
    let (tick, before_m) = (harness.server.last_tick(), views_m(&mut harness));
    for _ in 0..20 {
        harness.server.step();
        harness.run(ms(500));
    }
    assert_eq!(harness.server.last_tick(), tick + 20);
    for (after_m, before_m) in views_m(&mut harness).into_iter().zip(before_m) {
        assert!((after_m - before_m - 4.0).abs() < 0.45, "{before_m} to {after_m}");
    }
    assert!(harness.players.iter().all(|player| player.ending.is_none() && player.corrections_m.is_empty()));
}

#[test]
fn a_player_who_joins_in_slow_motion_keeps_to_it() {
    let mut harness = runners(1);
    harness.server.set_pace(0.25);
    let late = harness.join(Ticket::named("late"), BAD);
    harness.players[late].client.walk(Vec2::Y);
    harness.run(ms(10_000));
    let lead_ticks = harness.players[late].client.session().newest_step() - harness.server.last_tick();
    assert!(lead_ticks <= 3 && harness.players[late].corrections_m.is_empty(), "{lead_ticks}");
}

#[test]
fn a_teleport_is_no_correction() {
    let mut harness = runners(1);
    let unit = harness.own_id(0);
    harness.space().apply(&Command::Teleport(unit, ivec2(15_000, 2000))).unwrap();
    harness.run(ms(1000));
    let at_m = harness.at_m(unit);
    assert!((153.0..156.0).contains(&at_m.x) && at_m.y == 20.0, "{at_m}");
    assert!(harness.players[0].corrections_m.is_empty());
}
