//! Seeded property: under any loss and order, every client's view converges to the server's.

use crate::rig::*;

fn churn(harness: &mut Harness, units: &mut Vec<UnitId>, count: usize, side_m: f32, random: &mut Pcg64Mcg) {
    let place = |random: &mut Pcg64Mcg| vec2(random.random_range(0.0..side_m), random.random_range(0.0..side_m));
    while units.len() < count {
        units.push(harness.spawn(["wolf", "boar", "boar"][random.random_range(0..3)], place(random)));
    }
    units.retain(|&unit| {
        match random.random_range(0..150) {
            0 => return harness.space().apply(&Command::Remove(unit)).is_err(),
            1..5 => _ = harness.unit(unit).insert(Health(random.random_range(0..100_000))),
            5 | 6 => _ = harness.unit(unit).insert(Poison { stacks: 1, note: "x".repeat(random.random_range(0..9)) }),
            7 => _ = harness.unit(unit).insert(Poison { stacks: 2, note: "y".repeat(random.random_range(0..700)) }),
            8..20 => _ = harness.unit(unit).remove::<Poison>(),
            20..24 => _ = harness.unit(unit).insert((Team("red".into()), Hidden)),
            24 => _ = harness.unit(unit).remove::<Hidden>(),
            _ => {}
        }
        let heading = Heading::new(((harness.server.last_tick() / 25 + unit.0) * 1571 % 4096) as u16);
        harness.push(unit, Walk::Along(heading), Facing::from(heading).0);
        true
    });
    for (player, name) in ["man", "wolf"].into_iter().enumerate() {
        if random.random_ratio(1, 20) {
            harness.players[player].client.walk_to(place(random));
            // Its client may be reconnecting, and have no unit.
            let (unit, poison) =
                (harness.server.locate(name).unwrap().1, Poison { stacks: random.random(), note: "own".into() });
            match random.random() {
                true => harness.unit(unit).insert((Mana(random.random()), poison)),
                false => harness.unit(unit).remove::<Poison>(),
            };
        }
    }
}

#[test]
fn views_converge_under_any_loss_and_order() {
    for seed in 0..24 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        // From a sparse map of many cells to a crowd far over the byte budget.
        let (side_m, count) = [(150, 40), (150, 300), (70, 600)][seed as usize % 3];
        let mut game = game(Map::open(side_m, side_m), &[]);
        game.settings.tick_hz = [30, 30, 10, 128][seed as usize % 4];
        let mut harness = Harness::new(&app(), game, seed);
        let red = |name| Ticket { team: Some("red".into()), ..Ticket::named(name) };
        harness.join(red("man"), BAD);
        harness.join(Ticket { unit: Some("wolf".into()), ..red("wolf") }, BAD);

        let mut units = Vec::new();
        for tick in 0..200 {
            for player in harness.players.iter_mut().filter(|_| tick % 25 == 0) {
                for pipe in [&mut player.up, &mut player.down] {
                    pipe.conditions = Conditions {
                        rtt_ms: random.random_range(0.0..400.0),
                        jitter_ms: random.random_range(0.0..100.0),
                        loss_percent: [0.0, 5.0, 30.0, 70.0, 100.0][random.random_range(0..5)],
                        duplicate_percent: 10.0,
                        reorder_percent: random.random_range(0.0..30.0),
                    };
                    if tick % 50 == 0 {
                        pipe.conditions.loss_percent = pipe.conditions.loss_percent.min(30.0);
                    }
                }
            }
            churn(&mut harness, &mut units, count, side_m as f32, &mut random);
            harness.run_tick();
        }

        units.iter().for_each(|&unit| harness.push(unit, Walk::Stay, 0));
        for player in &mut harness.players {
            player.client.walk(Vec2::ZERO);
            player.set_conditions(Conditions { reorder_percent: 10.0, ..BAD });
        }
        harness.run(ms(6000));
        (0..2).for_each(|player| harness.assert_agrees(player, &format!("seed {seed}, player {player}")));
    }
}

/// A player walks into a new cell, and so gets three cells of walking boars into view.
fn cross_into_view_of_boars(lost_tick: Option<u32>) -> Vec<usize> {
    let mut harness = field(&[[95.0, 112.0]], rtt(130.0), 1);
    let boars: Vec<_> = (0..24).map(|index| harness.spawn("boar", vec2(140.0, 70.0 + 3.0 * index as f32))).collect();
    harness.run(ms(4500));
    harness.players[0].client.walk_to(vec2(101.0, 112.0));
    harness.players[0].datagram_bytes.clear();
    for tick in 0..40 {
        harness.players[0].down.conditions = if Some(tick) == lost_tick { DEAD } else { rtt(130.0) };
        // Each boar turns once, so that a delta which is wrongly passed over is not made up for.
        boars.get(tick as usize).into_iter().for_each(|&boar| harness.push(boar, Walk::Stay, 99));
        harness.run_tick();
    }
    harness.run(ms(500));
    assert_eq!(harness.players[0].client.units().count(), 1 + boars.len());
    harness.assert_agrees(0, &format!("with {lost_tick:?} lost"));
    harness.players.remove(0).datagram_bytes
}

#[test]
fn a_cell_that_comes_into_view_is_sent_whole_once_and_again_if_that_is_lost() {
    let whole_count = |datagram_bytes: &[usize]| datagram_bytes.iter().filter(|&&bytes| bytes > 250).count();
    assert_eq!(whole_count(&cross_into_view_of_boars(None)), 1);
    let repeats = (10..30).map(|lost_tick| whole_count(&cross_into_view_of_boars(Some(lost_tick))));
    assert!(repeats.max() > Some(1));
}
