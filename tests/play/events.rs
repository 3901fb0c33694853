//! Events arrive once and in order, and never hold back state.

use crate::rig::*;

const HERE: Reach = Reach::Near(ivec2(11_000, 11_000));
const AWFUL: Conditions =
    Conditions { rtt_ms: 200.0, jitter_ms: 80.0, loss_percent: 30.0, duplicate_percent: 10.0, reorder_percent: 10.0 };

#[test]
fn events_arrive_once_and_in_order_on_an_awful_link() {
    for seed in 0..20 {
        let mut harness = field(&[[112.0, 112.0]], AWFUL, seed);
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let reaches = [HERE, Reach::Near(ivec2(13_000, 8000)), Reach::Owner(harness.own_id(0)), Reach::Everyone];
        let mut count = 0;
        for _ in 0..200 {
            // Now and then more than a datagram holds.
            for _ in 0..if random.random_ratio(1, 40) { 60 } else { random.random_range(0..3) } {
                harness.shout(reaches[random.random_range(..reaches.len())], count, random.random_range(0..60));
                count += 1;
            }
            harness.run_tick();
        }
        harness.run(ms(8000));
        assert!(shouts(&harness.players[0]).into_iter().eq(0..count), "seed {seed}");
    }
}

#[test]
fn an_event_reaches_those_in_view_or_its_owner_and_nobody_else() {
    let mut harness = field(&[[112.0, 112.0], [114.0, 112.0], [10.0, 10.0]], BAD, 1);
    let owner = Reach::Owner(harness.own_id(1));
    harness.shout(HERE, 1, 0);
    harness.run_tick();
    let tick = harness.server.last_tick();
    harness.shout(owner, 2, 0);
    harness.run(ms(1000));
    assert_eq!(harness.players.iter().map(shouts).collect::<Vec<_>>(), [vec![1], vec![1, 2], vec![]]);
    assert!(matches!(harness.players[0].events.last(), Some(Event::Happened(shout)) if shout.tick == tick));
}

#[test]
fn a_newcomer_is_heard_to_arrive_after_entering_and_hears_nothing_of_the_past() {
    let mut harness = Harness::new(&app(), game(Map::open(224, 224), &[[112.0, 112.0], [114.0, 112.0]]), 1);
    harness.join(ticket(0), BAD);
    harness.shout(HERE, 1, 0);
    harness.join(ticket(1), BAD);
    harness.run(ms(1000));
    let newcomer = harness.own_id(1);
    let [.., Event::Entered(entered), Event::Happened(happening)] = &harness.players[0].events[..] else { panic!() };
    assert_eq!((*entered, happening.get()), (newcomer, Some(Arrived(newcomer))));
    assert!(shouts(&harness.players[1]).is_empty());
}

#[test]
fn walking_in_and_out_of_earshot_repeats_no_event() {
    let mut harness = Harness::new(&app(), game(Map::open(224, 224), &[[155.0, 112.0]]), 1);
    harness.join(Ticket { unit: Some("wolf".into()), ..ticket(0) }, BAD);
    for number in 0..600 {
        harness.players[0].client.walk_to(vec2(if number % 11 < 4 || number > 550 { 155.0 } else { 165.0 }, 112.0));
        harness.shout(HERE, number, 0);
        harness.run_tick();
    }
    harness.run(ms(1000));
    let heard = shouts(&harness.players[0]);
    assert!(heard.is_sorted_by(|earlier, later| earlier < later));
    assert!((150..450).contains(&heard.len()) && heard.ends_with(&(570..600).collect::<Vec<_>>()));
}

#[test]
fn an_outage_loses_no_event() {
    let mut harness = field(&[[112.0, 112.0]], BAD, 1);
    harness.players[0].set_conditions(DEAD);
    for number in 0..240 {
        harness.shout(HERE, number, 20);
        harness.run_tick();
    }
    harness.players[0].set_conditions(BAD);
    harness.run(ms(3000));
    assert!(shouts(&harness.players[0]).into_iter().eq(0..240));
}

#[test]
fn a_flood_of_events_holds_back_no_state_and_ends_in_a_resynchronisation() {
    let mut harness = field(&[[112.0, 112.0]], rtt(60.0), 1);
    let boar = harness.spawn("boar", vec2(140.0, 140.0));
    for tick in 0..100 {
        (0..10).for_each(|index| harness.shout(HERE, tick * 10 + index, 500));
        harness.unit(boar).insert(Health(tick));
        harness.run_tick();
        let seen = harness.players[0].client.unit(boar).map_or(0, |boar| boar.get::<Health>().unwrap().0);
        assert!(seen + 2 >= tick, "at tick {tick} it still shows tick {seen}");
    }
    harness.run(ms(5000));
    let (player, heard) = (&harness.players[0], shouts(&harness.players[0]));
    assert!(player.events.iter().any(|event| matches!(event, Event::Resynchronised)));
    assert!(heard.is_sorted_by(|earlier, later| earlier < later) && heard.last() == Some(&999));
}
