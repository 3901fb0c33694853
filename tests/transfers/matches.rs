use std::collections::BTreeSet;

use tickwright::prelude::*;

use crate::{
    faults::{Case, FAULTS, Fault, Run},
    rules::{Enqueue, Won},
};

/// From the last call or blow until the last save of the transfer is written.
const TRANSFER_TICKS: u64 = 10;

fn places(run: &Run) -> Vec<(String, IVec2)> {
    (0..4).map(|player| (run.space_of(player).into(), run.get::<Position>(player).cm())).collect()
}

/// Three wait, and the fourth one's call is on its way.
fn fill_queue(seed: u64) -> (Run, Vec<(String, IVec2)>) {
    let mut run = Run::new(4, seed);
    assert_eq!([0, 1, 2].map(|player| run.harness.call(player, &Enqueue)), [Ok(3), Ok(2), Ok(1)]);
    run.harness.players[3].client.call(&Enqueue).unwrap();
    let places = places(&run);
    (run, places)
}

/// Kills all in the arena but the first player.
fn decide_match(run: &mut Run) {
    for player in (1..4).filter(|&player| run.space_of(player) == "arena").collect::<Vec<_>>() {
        let unit = run.get(player);
        run.harness.command(&run.names[player], Command::Damage { unit, points: 1000, by: unit }).unwrap();
    }
}

fn check_all_are_together(run: &Run) -> String {
    let zones = BTreeSet::from_iter(run.names.iter().map(|name| run.harness.server.zone_of(name).unwrap()));
    assert_eq!(zones.len(), 1);
    for (index, player) in run.harness.players.iter().enumerate() {
        assert_eq!(player.client.space().unwrap().name, run.space_of(index));
    }
    assert!((0..4).all(|player| run.bags()[player] == BTreeSet::from_iter(run.first_items(player))));
    assert_eq!(run.stored_bags(), run.bags());
    run.space_of(0).into()
}

#[test]
fn four_strangers_meet_in_one_instance_and_come_back_dead_or_alive() {
    let (mut run, before) = fill_queue(3);
    run.settle();
    assert_eq!(check_all_are_together(&run), "arena");
    assert_eq!(run.harness.call(0, &Enqueue), Err("you are in the queue or in a match".into()));

    decide_match(&mut run);
    run.settle();
    assert_eq!((check_all_are_together(&run), places(&run)), ("town".into(), before));
    assert_eq!([0, 1, 2, 3].map(|player| run.get::<Health>(player).0), [300, 0, 0, 0]);
    for player in &run.harness.players {
        assert_eq!(Vec::from_iter(player.heard::<Won>().into_iter().map(|won| won.0)), run.names[..1]);
    }
    run.harness.run(std::time::Duration::from_secs(62));
    assert_eq!((run.harness.server.spaces().count(), run.get::<Health>(3).0), (1, 300));
}

#[test]
fn no_fault_at_any_tick_of_the_way_in_doubles_or_loses_a_character() {
    for (fault, first_seed) in FAULTS.into_iter().zip((2000..).step_by(100)) {
        let mut outcomes = BTreeSet::new();
        for tick_count in 0..TRANSFER_TICKS {
            let ((mut run, before), _case) = (fill_queue(first_seed + tick_count), Case(fault, tick_count));
            (0..tick_count).for_each(|_| run.tick());
            run.suffer(fault);
            run.settle();
            outcomes.insert(check_all_are_together(&run));
            decide_match(&mut run);
            run.settle();
            assert_eq!(places(&run), before);
        }
        // No instance outlives the journal.
        assert_eq!(outcomes.contains("arena"), fault != Fault::KillAndDeleteJournal, "{fault:?}");
    }
}

#[test]
fn no_fault_at_any_tick_of_the_way_back_doubles_or_loses_a_character() {
    for (fault, first_seed) in FAULTS.into_iter().zip((3000..).step_by(100)) {
        for tick_count in 0..TRANSFER_TICKS {
            let ((mut run, before), _case) = (fill_queue(first_seed + tick_count), Case(fault, tick_count));
            run.settle();
            decide_match(&mut run);
            (0..tick_count).for_each(|_| run.tick());
            run.suffer(fault);
            run.settle();
            check_all_are_together(&run);
            // The fault may have undone the last blows.
            decide_match(&mut run);
            run.settle();
            assert_eq!((check_all_are_together(&run), &places(&run)[0]), ("town".into(), &before[0]));
        }
    }
}
