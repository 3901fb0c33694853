use std::{collections::BTreeSet, time::Duration};

use tickwright::net::wire::Answered;

use crate::{
    faults::{Case, FAULTS, Run},
    rules::Trade,
};

/// With a slow database, a trade takes no longer than this from its last call to its last save.
const TRADE_TICKS: u64 = 22;
const DATABASE_DELAY: Duration = Duration::from_millis(100);

/// The first player gives 20 items for 7 of the second's.
fn terms(run: &Run, player: usize) -> Trade {
    let [give, take] = [player, 1 - player].map(|owner| run.first_items(owner)[..[20, 7][owner]].to_vec());
    Trade { with: run.names[1 - player].clone(), give, take }
}

fn is_traded(run: &Run, bags: &[BTreeSet<String>]) -> bool {
    let Trade { give, take, .. } = terms(run, 0);
    let moved = [
        give.iter().filter(|it| bags[1].contains(*it)).count(),
        take.iter().filter(|it| bags[0].contains(*it)).count(),
    ];
    assert!(moved == [0, 0] || moved == [20, 7], "half of the trade has happened: {moved:?}");
    moved != [0, 0]
}

fn is_confirmed(run: &Run) -> bool {
    run.harness.players[1].heard::<Answered<Trade>>().iter().any(|answered| answered.result == Ok(true))
}

fn saved_at(run: &Run, player: usize) -> Duration {
    let document: serde_json::Value = run.harness.saved_character(&run.names[player]).unwrap().parse().unwrap();
    Duration::from_millis(document["saved_at_ms"].as_u64().unwrap())
}

/// Has the second player accept so that the first one's routine save falls between the commit and its answer.
fn begin_trade(seed: u64) -> Run {
    let mut run = Run::new(2, seed);
    assert_eq!(run.harness.call(0, &terms(&run, 0)), Ok(false));
    let before = saved_at(&run, 0);
    while saved_at(&run, 0) == before {
        run.tick();
    }
    let next_routine_save = saved_at(&run, 0) + Duration::from_secs(5);
    run.harness.run(next_routine_save - Duration::from_millis(170) - run.harness.now());
    run.harness.database_delay = DATABASE_DELAY;
    let acceptance = terms(&run, 1);
    run.harness.players[1].client.call(&acceptance).unwrap();
    run
}

#[test]
fn a_trade_is_whole_in_the_database_at_every_tick_though_a_routine_save_overtakes_its_answer() {
    let mut run = begin_trade(1);
    let mut saves = BTreeSet::new();
    let (mut committed_at, mut delivered_at) = (None, None);
    for _ in 0..TRADE_TICKS {
        run.tick();
        is_traded(&run, &run.stored_bags());
        saves.insert(saved_at(&run, 0));
        match run.get::<crate::rules::Bag>(0).0.len() {
            480 => committed_at = committed_at.or(Some(run.harness.now())),
            487 => delivered_at = delivered_at.or(Some(run.harness.now())),
            count => assert_eq!(count, 500),
        }
    }
    assert!(saves.iter().any(|&at| Some(at) > committed_at && Some(at) < delivered_at), "no save fell in between");
    assert!(is_confirmed(&run) && is_traded(&run, &run.bags()));
    assert!(run.names.iter().all(|name| !run.harness.database().unwrap().deliveries.contains_key(name)));
}

#[test]
fn no_fault_at_any_tick_of_a_trade_doubles_or_loses_an_item() {
    for (fault, first_seed) in FAULTS.into_iter().zip((1000..).step_by(100)) {
        let mut outcomes = BTreeSet::new();
        for tick_count in 0..TRADE_TICKS {
            let (mut run, _case) = (begin_trade(first_seed + tick_count), Case(fault, tick_count));
            (0..tick_count).for_each(|_| run.tick());
            let was_stored = is_traded(&run, &run.stored_bags());
            run.suffer(fault);
            run.settle();
            let has_happened = is_traded(&run, &run.bags());
            assert!(has_happened || !(was_stored || is_confirmed(&run)), "a trade was undone");
            assert_eq!(run.stored_bags(), run.bags());
            outcomes.insert(has_happened);
        }
        // The realm has no part in a trade.
        assert_eq!(outcomes.len(), if fault == crate::faults::Fault::RealmPanic { 1 } else { 2 }, "{fault:?}");
    }
}

#[test]
fn a_trade_of_items_that_are_gone_is_refused() {
    let mut run = Run::new(2, 2);
    let expected = [Ok(false), Ok(true), Ok(false), Err("some of those items are not there".into())];
    let answers = [0, 1, 0, 1].map(|player| run.harness.call(player, &terms(&run, player)));
    assert_eq!(answers, expected);
    assert!(is_traded(&run, &run.bags()));
}
