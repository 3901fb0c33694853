//! Inputs and clocks.

use tickwright::data::Shape;

use crate::rig::*;

/// The facing of every step that a player took, as the server's systems saw it.
#[derive(Resource, Default)]
struct Facings(Vec<(Tick, u8)>);

fn note_facings(mut facings: If<ResMut<Facings>>, players: Query<(&InputQueue, &Facing)>) {
    facings.0.0.extend(players.iter().map(|(inputs, facing)| (inputs.last_step(), facing.0)));
}

fn watched_field(tick_hz: u32, conditions: Conditions) -> Harness {
    let mut game = game(Map::open(224, 224), &[[112.0, 112.0]]);
    game.settings.tick_hz = tick_hz;
    let mut harness = join_all(Harness::new(&app().system(Phase::Act, note_facings), game, 1), 1, conditions);
    harness.space().world_mut().init_resource::<Facings>();
    harness
}

/// Holds an input for exactly one step. A change of facing alone never takes a step early.
fn take_step(harness: &mut Harness, input: Input) {
    let before = harness.players[0].client.session().newest_step();
    harness.players[0].client.set_input(input);
    harness.run_until(ms(500), |harness| harness.players[0].client.session().newest_step() > before);
    assert_eq!(harness.players[0].client.session().newest_step(), before + 1);
}

#[test]
fn with_no_latency_a_thousand_different_inputs_each_run_once_and_in_order() {
    for tick_hz in [15, 30, 60] {
        let mut harness = watched_field(tick_hz, PERFECT);
        harness.players[0].frame_interval = ms(4);
        harness.run(ms(2000));
        let first_step = harness.players[0].client.session().newest_step() + 1;
        let walk = |index: u64| Walk::Along(Heading::new((index * 1571 % 4096) as u16));
        for index in 0..1000 {
            take_step(&mut harness, Input { walk: walk(index), facing: Facing(index as u8), ..Input::default() });
        }
        harness.players[0].client.walk(Vec2::ZERO);
        harness.run(ms(500));

        let ran = harness.space().world().resource::<Facings>().0.iter().copied();
        let ran = ran.filter(|(step, _)| (first_step..first_step + 1000).contains(step));
        assert!(ran.eq((0..1000).map(|index| (first_step + index, index as u8))), "at {tick_hz} Hz");
        assert_eq!(harness.players[0].client.corrections().count, 0);
    }
}

#[test]
fn one_key_press_followed_by_five_lost_packets_is_one_step() {
    let mut harness = watched_field(30, rtt(80.0));
    harness.players[0].up.conditions.loss_percent = 100.0;
    take_step(&mut harness, Input { walk: Walk::along(Vec2::X), ..Input::default() });
    (0..5).for_each(|_| take_step(&mut harness, Input::default()));
    harness.players[0].up.conditions.loss_percent = 0.0;
    harness.run(ms(1000));
    assert_eq!(harness.at_m(harness.own_id(0)), vec2(112.2, 112.0));
    assert_eq!(harness.players[0].client.corrections().count, 0);
}

#[test]
fn no_clock_outwalks_its_speed_and_an_honest_one_is_never_corrected() {
    for clock_rate in [1.01, 0.99, 2.0] {
        let mut harness = join_all(Harness::new(&app(), game(Map::open(4000, 10), &[[5.0, 5.0]]), 1), 1, BAD);
        harness.players[0].clock_rate = clock_rate;
        harness.players[0].client.walk(Vec2::X);
        harness.run(Duration::from_secs(600));
        let gone_m = harness.at_m(harness.own_id(0)).x - 5.0;
        assert!((3597.0..=3600.0).contains(&gone_m), "{gone_m} m in ten minutes at a clock rate of {clock_rate}");
        if clock_rate < 2.0 {
            let player = &harness.players[0];
            assert_eq!(player.client.corrections().count, 0);
            assert!(player.feedback.iter().rev().take(1000).sum::<Duration>() / 1000 < ms(200));
        }
    }
}

#[test]
fn after_half_a_second_of_inputs_arrive_together_feedback_is_soon_normal() {
    let mut harness = field(&[[12.0, 112.0]], rtt(80.0), 1);
    harness.players[0].client.walk(Vec2::X);
    let worst_feedback_over = |harness: &mut Harness, time| {
        harness.players[0].feedback.clear();
        harness.run(time);
        *harness.players[0].feedback.iter().max().unwrap()
    };
    harness.run(ms(500));
    let normal = worst_feedback_over(&mut harness, ms(1000));

    let mut held = Vec::new();
    harness.run_until(ms(500), |harness| {
        held.extend(harness.players[0].up.receive(Duration::MAX));
        false
    });
    let now = harness.now();
    held.iter().for_each(|datagram| harness.players[0].up.send(now, datagram));
    assert!(worst_feedback_over(&mut harness, ms(1000)) > ms(500));
    assert!(worst_feedback_over(&mut harness, ms(3000)) <= normal + ms(2));
    assert_eq!(harness.players[0].client.corrections().count, 0);
}

#[test]
fn a_client_measures_a_round_trip_of_seconds() {
    let mut harness = watched_field(30, rtt(80.0));
    // Gradually, since a second of silence would be an outage.
    for rtt_ms in (1..=30).map(|step| f64::from(step) * 100.0) {
        harness.players[0].set_conditions(rtt(rtt_ms));
        harness.run(ms(500));
    }
    harness.run(ms(6000));
    assert!(harness.players[0].client.session().round_trip().unwrap().abs_diff(ms(3000)) <= ms(20));
}

#[test]
fn the_round_trip_leaves_out_the_time_that_the_server_held_the_packet() {
    // At 10 Hz and 10 frames a second, packets wait long for their tick.
    let mut harness = watched_field(10, rtt(80.0));
    harness.players[0].frame_interval = ms(1);
    harness.run(ms(5000));
    let player = &harness.players[0];
    assert!(player.client.session().round_trip().unwrap().abs_diff(ms(80)) <= ms(2));
    assert!(*player.feedback.last().unwrap() >= ms(83));
}

#[test]
fn feedback_is_within_150_ms_at_a_round_trip_of_80_at_any_common_frame_rate() {
    for frames_per_s in [60, 75, 144] {
        let mut harness = field(&[[112.0, 112.0]], Conditions { jitter_ms: 5.0, ..rtt(80.0) }, 1);
        harness.players[0].frame_interval = Duration::from_secs(1) / frames_per_s;
        harness.players[0].feedback.clear();
        for turn in 0..60u8 {
            harness.players[0].client.walk(Vec2::from_angle(f32::from(turn) * 2.0));
            harness.run(ms(317));
        }
        let worst = *harness.players[0].feedback.iter().max().unwrap();
        assert!(worst <= ms(150), "{worst:?} at {frames_per_s} frames a second");
    }
}

#[test]
fn alone_among_walls_on_a_bad_link_a_player_is_never_corrected() {
    for seed in 0..40 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let row = |_| (0..24).map(|_| if random.random_bool(0.2) { '#' } else { '.' }).collect();
        let mut map = Map::from_rows(&(0..24).map(row).collect::<Vec<String>>());
        map.add_shape(Shape { points_cm: vec![ivec2(300, 900), ivec2(1500, 1300), ivec2(1100, 1750)], closed: true });
        let mut harness = Harness::new(&app(), game(map, &[]), seed);
        harness.join(Ticket::named("ada"), BAD);
        harness.players[0].frame_interval = ms([7, 16, 33, 50][seed as usize % 4]);
        let (mut gone_m, unit) = (0.0, harness.own_id(0));
        for _ in 0..60 {
            let (from_m, point) = (harness.at_m(unit), vec2(random.random(), random.random()) * 24.0);
            match random.random_range(0..5) {
                0 => harness.players[0].client.walk(Vec2::ZERO),
                1 => harness.players[0].client.walk_to(point),
                _ => harness.players[0].client.walk(point - 12.0),
            }
            harness.run(ms(random.random_range(20..900)));
            gone_m += harness.at_m(unit).distance(from_m);
        }
        assert!(gone_m > 20.0, "seed {seed}: it hardly moved");
        assert_eq!(harness.players[0].client.corrections().count, 0, "seed {seed}");
    }
}

#[test]
fn play_recovers_by_itself_after_an_outage_or_a_frozen_game() {
    let outage: fn(&mut Player, bool) = |player, is_on| player.set_conditions(if is_on { DEAD } else { BAD });
    let freeze: fn(&mut Player, bool) = |player, is_on| player.frame_interval = ms(if is_on { 4000 } else { 16 });
    for trouble in [outage, freeze] {
        let mut harness = field(&[[12.0, 112.0]], BAD, 1);
        harness.players[0].client.walk(Vec2::X);
        trouble(&mut harness.players[0], true);
        harness.run(ms(3900));
        trouble(&mut harness.players[0], false);
        harness.run(ms(2000));

        let (corrections, from_m) = (harness.players[0].client.corrections(), harness.at_m(harness.own_id(0)));
        harness.run(ms(3000));
        assert!((harness.at_m(harness.own_id(0)).x - from_m.x - 18.0).abs() < 0.5);
        assert_eq!(harness.players[0].client.corrections(), corrections);
    }
}
