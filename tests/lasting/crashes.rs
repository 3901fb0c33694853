//! The server dying.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use tickwright::{
    client::{Channel, Event, Notice},
    net::{Conditions, Ticket},
    store::Operation,
};

use crate::rig::*;

/// Every kill adds one to the record `bounties`.
pub fn pay_bounties(events: Res<EventBuffer>, mut records: ResMut<Records>) {
    events.of::<Died>().for_each(|_| _ = records.transact(vec![Operation::Add { key: "bounties".into(), amount: 1 }]));
}

pub fn bounties(harness: &Harness) -> u32 {
    harness.record("bounties").map_or(0, |record| record.value.parse().unwrap())
}

fn is_playing(harness: &mut Harness) -> bool {
    harness.players.iter().all(|player| !player.client.is_reconnecting() && player.client.own().is_some())
}

fn crash_and_resume(harness: &mut Harness, lost_share: f64) {
    harness.crash(lost_share);
    harness.run(ms(1100));
    assert!(harness.run_until(ms(1900), is_playing));
}

#[test]
fn a_player_is_told_if_what_they_sent_was_lost_with_the_connection() {
    let mut harness = Harness::with_store(&app(), world([("a", ground(60))]), 1);
    let players = ["ada", "bob"].map(|name| harness.join(Ticket::named(name), Conditions::default()));
    harness.run(ms(500));
    harness.players[players[0]].client.say(Channel::World, "anyone?");
    crash_and_resume(&mut harness, 0.0);
    let is_told = |event: &Event| matches!(event, Event::Notice(Notice::Refused(why)) if why.contains("may not have"));
    assert_eq!(players.map(|player| harness.players[player].events.iter().any(is_told)), [true, false]);
}

#[test]
fn a_crash_brings_back_monsters_projectiles_instances_and_parties() {
    let mut dungeon = ground(60);
    dungeon.camps.push(camp("boar", 1, [28.0, 10.0]));
    let mut harness = Harness::with_store(&app(), world([("a", ground(60)), ("dungeon", dungeon)]), 1);
    let ticket = Ticket { space: Some("dungeon".into()), ..of_class("ada", "mage") };
    let [ada, bea] = [ticket, Ticket::named("bea")].map(|ticket| harness.join(ticket, rtt(40.0)));
    for (player, request) in [(ada, Request::Invite("bea".into())), (bea, Request::Accept("ada".into()))] {
        harness.client(player).request(&request);
        harness.run(ms(500));
    }
    let (own, boar) = (harness.own_id(ada), harness.client(ada).units().find(|unit| !unit.is_own).unwrap().id());
    harness.cast(ada, "frostbolt", Target::Unit(boar));
    assert!(harness.run_until(ms(1000), |harness| harness.client(ada).projectiles().count() == 1));
    harness.run(ms(150));
    assert_eq!(harness.client(ada).unit(boar).unwrap().get(), Some(Health(260)));

    crash_and_resume(&mut harness, 1.0);
    harness.run(ms(200));
    assert_eq!((harness.own_id(ada), harness.space_of(ada)), (own, Some("dungeon")));
    assert!(harness.client(ada).unit(boar).unwrap().get::<Health>().unwrap().0 < 260);
    assert_eq!(harness.client(bea).party(), ["ada", "bea"]);
}

#[test]
fn a_boss_pays_once_whenever_the_crash_falls() {
    for (delay_ms, lost_share) in (0..300).step_by(20).flat_map(|delay_ms| [(delay_ms, 0.0), (delay_ms, 1.0)]) {
        let mut harness =
            Harness::with_store(&app().system(Phase::Resolve, pay_bounties), world([("a", ground(60))]), 1);
        harness.join(of_class("ada", "mage"), PERFECT);
        // It is placed by a reload, which the journal has, as it does not have a change made by hand.
        let mut map = ground(60);
        map.camps.push(camp("wolf", 1, [25.0, 10.0]));
        harness.reload(Game { spaces: world([("a", map)]).spaces, ..Game::clone(&harness.server.content().game) });
        harness.run(ms(500));
        let wolf = harness.all("wolf")[0];
        let hunt = |harness: &mut Harness| {
            harness.cast(0, "frostbolt", Target::Unit(wolf));
            harness.health(wolf) == 0
        };
        assert!((0..2000).any(|_| hunt(&mut harness)));
        harness.run(ms(delay_ms));
        crash_and_resume(&mut harness, lost_share);
        assert!((0..2000).any(|_| hunt(&mut harness)));
        harness.run(ms(1000));
        let experience = harness.client(0).own().unwrap().get::<Progress>().unwrap().experience;
        assert_eq!((bounties(&harness), experience), (1, 20), "{delay_ms} ms later, losing {lost_share}");
    }
}

#[test]
fn a_second_crash_straight_after_the_first_loses_no_more() {
    for tick_count in 0..4 {
        let mut harness = Harness::with_store(&app(), world([("a", ground(30))]), 1);
        harness.join(Ticket::named("ada"), PERFECT);
        harness.run(ms(1000));
        let ada = harness.own_id(0);
        harness.crash(0.0);
        (0..tick_count).for_each(|_| harness.run_tick());
        harness.crash(1.0);
        assert_eq!(harness.server.locate("ada").map(|(_, unit)| unit), Some(ada));
    }
}

#[test]
fn slow_ticks_leave_no_more_than_ten_seconds_to_replay() {
    static TICKS_RUN: AtomicU32 = AtomicU32::new(0);
    let app = app().system(Phase::Act, || _ = TICKS_RUN.fetch_add(1, Relaxed));
    let mut harness = Harness::with_store(&app, world([("a", ground(30))]), 1);
    harness.server.set_pace(0.1);
    harness.run(ms(45_000));
    TICKS_RUN.store(0, Relaxed);
    harness.crash(0.0);
    assert!((1..=30).contains(&TICKS_RUN.load(Relaxed)), "{TICKS_RUN:?}");
}

#[test]
fn a_crash_at_any_stage_of_a_checkpoint_of_many_sleepers_loses_nothing() {
    for crash_at_ms in (9900..10_300).step_by(66) {
        let mut map = ground(400);
        let bounds = tickwright::data::Bounds { min_cm: [20_000, 0].into(), max_cm: [40_000, 40_000].into() };
        map.camps.push(tickwright::data::Camp { bounds, ..camp("boar", 3500, [0.0, 0.0]) });
        let mut harness = Harness::with_store(&app(), world([("a", map)]), 1);
        harness.join(Ticket::named("ada"), PERFECT);
        let mut hurt = Vec::new();
        let began = harness.now();
        while harness.now() - began < ms(crash_at_ms) {
            let unit = UnitId(hurt.len() as u64 + 1);
            harness.command("ada", Command::Damage { unit, points: 7, by: unit }).unwrap();
            hurt.push(unit);
            harness.run(ms(30));
        }
        let healths = |harness: &Harness| {
            let (space, _) = harness.server.find("ada").unwrap();
            hurt.iter().map(|&unit| space.get::<Health>(unit).copied()).collect::<Vec<_>>()
        };
        harness.run(ms(40));
        let before = healths(&harness);
        harness.crash(0.0);
        assert_eq!(healths(&harness), before, "after {crash_at_ms} ms");
    }
}
