//! Entering and leaving view, budgets, audiences.

use tickwright::client::Value;

use crate::rig::*;

const MIDDLE: [f32; 2] = [112.0, 112.0];

#[test]
fn counters_wrap_unnoticed_and_a_change_arrives_after_forty_thousand_quiet_ticks() {
    let mut harness = field(&[MIDDLE], BAD, 1);
    let boar = harness.spawn("boar", vec2(100.0, 100.0));
    assert!(harness.server.last_tick() < 1 << 32);
    harness.players[0].client.walk(Vec2::X);
    harness.run(ms(5000));
    harness.players[0].client.walk(Vec2::ZERO);
    assert!(harness.server.last_tick() > 1 << 32);

    harness.run(Duration::from_secs(40_000 / 30 + 1));
    harness.unit(boar).insert(Health(7));
    harness.run(ms(500));
    assert_eq!(harness.players[0].client.unit(boar).unwrap().get(), Some(Health(7)));
    assert_eq!(harness.players[0].client.corrections().count, 0);
    harness.assert_agrees(0, "after the quiet");
}

#[test]
fn a_unit_that_is_hurt_out_of_view_returns_as_one_right_copy() {
    for seed in 0..10 {
        let mut harness = field(&[MIDDLE], BAD, seed);
        // The view ends at 160 m, and a wolf goes 3 m a tick.
        let wolf = harness.spawn("wolf", vec2(156.0, 112.0));
        for (round, ticks_away) in (0u8..).zip([0, 1, 30, 2, 0, 3, 90, 1, 4, 0]) {
            for (goal_m, ticks) in [(165.0, 3 + ticks_away), (156.0, 3 + u32::from(round % 3) * 4)] {
                for tick in 0..ticks {
                    harness.push(wolf, Walk::to(vec2(goal_m, 112.0)), round);
                    harness.run_tick();
                    if goal_m > 160.0 && tick == 2 {
                        assert_eq!(harness.unit(wolf).get(), Some(&Cell(ivec2(5, 3))));
                        harness
                            .unit(wolf)
                            .insert((Health(39 - u32::from(round)), Poison { stacks: round, note: "".into() }));
                    }
                }
            }
        }
        harness.push(wolf, Walk::Stay, 0);
        harness.run(ms(1000));
        harness.assert_agrees(0, &format!("seed {seed}"));
        assert_eq!(harness.players[0].client.unit(wolf).unwrap().get(), Some(Health(30)));
    }
}

#[test]
fn walking_out_of_view_in_any_direction_is_exactly_one_leave_for_both() {
    for start_m in [[96.0, 96.0], MIDDLE] {
        for eighth in 0..8u8 {
            let direction = Vec2::from_angle(f32::from(eighth) * std::f32::consts::FRAC_PI_4);
            let mut harness = field(&[(Vec2::from(start_m) - direction).into(), start_m], BAD, eighth.into());
            harness.players[1].client.walk(direction);
            harness.run(ms(17_000));
            for (player, other) in [(0, 1), (1, 0)] {
                let seen = comings_and_goings(&harness.players[player], harness.own_id(other));
                assert_eq!(seen, (1, 1), "player {player}, from {start_m:?} along {direction}");
            }
        }
    }
}

#[test]
fn pacing_on_the_edge_of_view_does_not_flicker() {
    let mut harness = field(&[MIDDLE, [159.0, 112.0]], BAD, 1);
    for lap in 0..20 {
        harness.players[1].client.walk_to(vec2(if lap % 2 == 0 { 161.5 } else { 158.5 }, 112.0));
        harness.run(ms(600));
    }
    assert_eq!(comings_and_goings(&harness.players[0], harness.own_id(1)), (1, 0));
}

#[test]
fn a_boar_created_as_a_poisoned_wolf_is_removed_inherits_nothing() {
    let mut harness = field(&[MIDDLE], rtt(100.0), 1);
    let wolf = harness.spawn("wolf", vec2(115.0, 112.0));
    harness.unit(wolf).insert(Poison { stacks: 3, note: "adder".into() });
    harness.run(ms(500));
    assert_eq!(harness.players[0].client.unit(wolf).unwrap().get::<Poison>().unwrap().stacks, 3);

    harness.space().apply(&Command::Remove(wolf)).unwrap();
    let boar = harness.spawn("boar", vec2(115.0, 112.0));
    harness.run(ms(500));
    assert_eq!([wolf, boar].map(|unit| comings_and_goings(&harness.players[0], unit)), [(1, 1), (1, 0)]);
    assert_eq!(harness.players[0].client.unit(boar).unwrap().get::<Poison>(), None);
    assert_eq!(harness.space().apply(&Command::Possess(wolf)), Err(CommandError::NoSuchUnit(wolf)));
    harness.assert_agrees(0, "after the swap");
}

/// Two thousand named units in the nine cells around the middle.
fn throng(seed: u64) -> (Harness, Vec<UnitId>) {
    let mut harness = Harness::new(&app(), game(Map::open(224, 224), &[MIDDLE]), seed);
    let spawn = |index: u16| {
        let unit = harness.spawn("boar", vec2(74.0 + f32::from(index % 45) * 1.7, 74.0 + f32::from(index / 45) * 1.7));
        harness.unit(unit).insert(Name(format!("boar-{index}")));
        unit
    };
    let units = (0..2000).map(spawn).collect();
    (harness, units)
}

/// Every unit takes a step, on a circle of its own.
fn mill_about(harness: &mut Harness, units: &[UnitId]) {
    let tick = harness.server.last_tick();
    for &unit in units {
        let heading = Heading::new(((tick / 5 * 5 * 137 + unit.0 * 911) % 4096) as u16);
        harness.push(unit, Walk::Along(heading), Facing::from(heading).0);
    }
    harness.run_tick();
}

#[test]
fn joining_among_two_thousand_shows_all_within_two_seconds_in_small_datagrams() {
    for seed in 0..3 {
        let (mut harness, units) = throng(seed);
        harness.join(ticket(0), Conditions { loss_percent: 5.0, ..rtt(100.0) });
        // Joining ends with the first snapshot, half a round trip after the unit appeared.
        (0..58).for_each(|_| mill_about(&mut harness, &units));
        let player = &harness.players[0];
        assert_eq!(player.client.units().count(), 2001, "seed {seed}");
        assert!((1100..=1200).contains(player.datagram_bytes.iter().max().unwrap()));
    }
}

#[test]
fn over_the_budget_those_near_come_in_every_tick_none_starves_and_nobody_flickers() {
    let (mut harness, units) = throng(1);
    harness.join(ticket(0), rtt(100.0));
    (0..60).for_each(|_| mill_about(&mut harness, &units));
    let (mut near_ages, mut far_ages) = (Vec::new(), Vec::new());
    harness.players[0].datagram_bytes.clear();
    for _ in 0..150 {
        mill_about(&mut harness, &units);
        let client = &harness.players[0].client;
        for unit in client.units().filter(|unit| !unit.is_own) {
            let is_near = unit.at_cm().as_vec2().distance(client.own().unwrap().at_cm().as_vec2()) < 450.0;
            let ages = if is_near { &mut near_ages } else { &mut far_ages };
            ages.push(client.session().tick().unwrap() - unit.tick());
        }
    }
    let (near_max, far_max) = (near_ages.iter().max().unwrap(), far_ages.iter().max().unwrap());
    assert!(*near_max == 0 && (2..=8).contains(far_max), "near units get {near_max} ticks old, and far ones {far_max}");
    assert!(harness.players[0].datagram_bytes.iter().sum::<usize>() <= 2400 * 151);
    assert!(!harness.players[0].events.iter().any(|event| matches!(event, Event::Left(_))));
}

#[test]
fn snapshots_are_the_same_from_one_thread_as_from_several() {
    let seen_with = |snapshot_time_per_thread| {
        let starts_m: Vec<_> = (1..=12).map(|step| [100.0, 15.0 * step as f32]).collect();
        let mut harness = field(&starts_m, BAD, 1);
        harness.server.snapshot_time_per_thread = snapshot_time_per_thread;
        for (player, turn) in harness.players.iter_mut().zip(0u8..) {
            player.client.walk(Vec2::from_angle(turn.into()));
        }
        harness.run(ms(8000));
        let seen = |player: &Player| {
            let mut units = Vec::from_iter(player.client.units().map(|unit| (unit.id(), unit.at_cm().to_array())));
            units.sort();
            (player.datagram_bytes.clone(), units)
        };
        Vec::from_iter(harness.players.iter().map(seen))
    };
    assert_eq!(seen_with(Duration::from_nanos(1)), seen_with(Duration::MAX));
}

#[test]
fn a_steady_walker_costs_nothing_and_stays_within_a_centimetre() {
    let bytes_with = |walker_count: u8| {
        let mut harness = field(&[MIDDLE], PERFECT, 1);
        let walkers: Vec<_> =
            (0..walker_count).map(|row| harness.spawn("man", vec2(97.0, 97.0 + f32::from(row)))).collect();
        for tick in 0..120 {
            walkers.iter().for_each(|&unit| harness.push(unit, Walk::Along(Heading::new(37)), 0));
            harness.run_tick();
            harness.run_frame(0);
            for &unit in &walkers {
                let true_cm = harness.unit(unit).get::<Position>().unwrap().cm();
                assert!((harness.players[0].client.unit(unit).unwrap().at_cm() - true_cm).abs().max_element() <= 1);
            }
            if tick == 20 {
                harness.players[0].datagram_bytes.clear();
            }
        }
        harness.players[0].datagram_bytes.iter().sum::<usize>()
    };
    assert_eq!(bytes_with(10), bytes_with(0));
}

#[test]
fn an_owners_component_is_never_sent_to_anyone_else() {
    let watched_bytes = |is_mana_changing: bool| {
        let mut harness = field(&[MIDDLE, [114.0, 112.0]], PERFECT, 1);
        let mage = harness.own_id(1);
        for mana in (0..30).map(|tick| if is_mana_changing { 1000 + tick } else { 70 }) {
            harness.unit(mage).insert(Mana(mana));
            harness.run_tick();
        }
        harness.run(ms(100));
        (0..2).for_each(|player| harness.assert_agrees(player, "with mana"));
        harness.players[0].datagram_bytes.clone()
    };
    assert_eq!(watched_bytes(true), watched_bytes(false));
}

#[test]
fn a_games_component_can_be_read_by_its_schema_alone() {
    let mut harness = field(&[MIDDLE], PERFECT, 1);
    let own = harness.own_id(0);
    harness.unit(own).insert(Poison { stacks: 2, note: "蛇".into() });
    harness.run(ms(100));
    let fields = vec![("stacks".into(), Value::Unsigned(2)), ("note".into(), Value::Text("蛇".into()))];
    assert_eq!(harness.players[0].client.own().unwrap().value("Poison"), Some(Value::Fields(fields)));
}

#[test]
fn on_a_bad_link_every_place_heard_is_right_to_a_centimetre_whatever_the_unit_does() {
    for seed in 0..6 {
        let link = Conditions { rtt_ms: 50.0 * seed as f64, loss_percent: 20.0, reorder_percent: 5.0, ..BAD };
        let (mut harness, mut random) = (field(&[MIDDLE], link, seed), Pcg64Mcg::seed_from_u64(seed));
        let mut anywhere_m = move || vec2(random.random_range(50.0..170.0), random.random_range(50.0..170.0));
        let mut units: Vec<_> =
            (0..30).map(|index| (harness.spawn(["boar", "wolf"][index % 2], anywhere_m()), Walk::Stay)).collect();
        let (mut places_cm, mut checked_count) = (std::collections::HashMap::new(), 0);
        for tick in 0..400 {
            let (unit, walk) = &mut units[tick * 7 % 30];
            match tick % 5 {
                0 => drop(harness.space().apply(&Command::Teleport(*unit, (anywhere_m() * 100.0).as_ivec2()))),
                _ => *walk = Walk::to(anywhere_m()),
            }
            units.iter().for_each(|&(unit, walk)| harness.push(unit, walk, 0));
            harness.run_tick();
            for &(unit, _) in &units {
                places_cm
                    .insert((unit, harness.server.last_tick()), harness.unit(unit).get::<Position>().unwrap().cm());
                let Some(copy) = harness.players[0].client.unit(unit) else { continue };
                let error_cm = copy.at_cm() - places_cm[&(unit, copy.tick())];
                assert!(error_cm.abs().max_element() <= 1, "seed {seed}, tick {tick}: {unit:?} is {error_cm} off");
                checked_count += 1;
            }
        }
        assert!(checked_count > 5000);
    }
}
