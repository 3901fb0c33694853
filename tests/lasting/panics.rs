//! A game's code panics, wherever it can run.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use tickwright::store::Operation;

use crate::{
    characters::{Purse, saved},
    crashes::bounties,
    rig::*,
};

/// Panics in the space `b`, whenever anyone is east of x = 20.
fn trip(stage: Res<Stage>, units: Query<&Position>) {
    assert!(stage.space_index != 1 || units.iter().all(|position| position.cm().x < 2000), "tripped");
}

fn forgiving(app: App) -> Harness {
    let mut harness = Harness::with_store(&app, world([("a", ground(60)), ("b", ground(60))]), 1);
    harness.is_forgiving = true;
    harness
}

#[test]
fn a_panic_restarts_its_own_space_only_and_closes_it_if_it_repeats() {
    let mut harness = forgiving(app().system(Phase::Act, trip));
    let [ada, bea] = [("ada", "a"), ("bea", "b")]
        .map(|(name, space)| harness.join(Ticket { space: Some(space.into()), ..Ticket::named(name) }, BAD));
    let (_, unit) = harness.server.locate("bea").unwrap();
    harness.command("bea", Command::GiveExperience(unit, 77)).unwrap();
    harness.run_tick();
    harness.command("bea", Command::Spawn(Box::new(NewUnit::at("totem", ivec2(3000, 3000))))).unwrap();
    harness.run(ms(2000));
    assert_eq!((harness.client(bea).units().count(), harness.space_of(bea)), (1, Some("b")));
    assert_eq!(harness.client(bea).own().unwrap().get::<Progress>().unwrap().experience, 77);

    harness.run_until(ms(15_000), |harness| {
        harness.client(bea).walk(Vec2::X);
        harness.players[bea].ending.is_some()
    });
    assert!(harness.players[bea].ending.as_ref().unwrap().to_string().contains("`b` is closed"));
    assert!(
        harness.players[ada].corrections_m.is_empty()
            && harness.players[ada].events.iter().all(|it| !matches!(it, Event::ChangedSpace))
    );
    let back = harness.join(Ticket::named("bea"), PERFECT);
    assert_eq!(harness.space_of(back), Some("a"));
}

#[test]
fn nothing_of_a_half_run_tick_is_saved() {
    let buy = |In(Damaged { unit, .. }): In<Damaged>, mut purses: Units<&mut Purse>| {
        purses.get_mut(unit).unwrap().coins = 0;
        panic!("paid, and not served");
    };
    let mut harness = forgiving(app().saved::<Purse>("purse").on(buy));
    harness.join(Ticket::named("ada"), PERFECT);
    let ada = harness.own_id(0);
    harness.unit(ada).insert(Purse { coins: 50 });
    harness.run(ms(6000));
    harness.command("ada", Command::Damage { unit: ada, points: 1, by: ada }).unwrap();
    harness.run(ms(2000));
    let ada = harness.own_id(0);
    assert_eq!(harness.unit(ada).get(), Some(&Purse { coins: 50 }));
    assert_eq!(saved(&harness)["components"]["purse"]["coins"], 50);
}

#[test]
fn a_transaction_outlives_its_space_and_a_crash_after_that() {
    let ask = |_: In<Damaged>, mut records: ResMut<Records>| {
        records.transact(vec![Operation::Add { key: "bounties".into(), amount: 1 }]);
    };
    let fail = |records: Res<Records>| assert!(records.unanswered_after(Receipt(0)).next().is_none());
    for delay_ticks in 0..3 {
        let mut harness = forgiving(app().on(ask).system(Phase::Think, fail));
        harness.join(Ticket::named("ada"), PERFECT);
        (0..delay_ticks).for_each(|_| harness.run_tick());
        let ada = harness.own_id(0);
        harness.command("ada", Command::Damage { unit: ada, points: 1, by: ada }).unwrap();
        (0..2).for_each(|_| harness.run_tick());
        harness.crash(0.0);
        harness.run(ms(1000));
        assert_eq!(bounties(&harness), 1, "{delay_ticks} ticks later");
    }
}

#[test]
fn a_space_never_opens_half_made() {
    #[derive(Resource, Default, serde::Serialize, serde::Deserialize)]
    struct Furnished(bool);
    static TRIES: AtomicU32 = AtomicU32::new(0);
    let furnish = |_: In<Opened>, stage: Res<Stage>, mut furnished: ResMut<Furnished>| {
        assert!(stage.name() == "a" || TRIES.fetch_add(1, Relaxed) > 0, "the first try fails");
        furnished.0 = true;
    };
    // Spaces open a few in each tick, so most of these have ticks to make up.
    for spaces_before in [0, 100] {
        TRIES.store(0, Relaxed);
        let mut harness = forgiving(app().resource::<Furnished>().on(furnish));
        for (index, space) in std::iter::repeat_n("a", spaces_before).chain(["b"]).enumerate() {
            let (space, instance) = (Some(space.into()), Some(index.to_string()));
            harness.connect(Ticket { space, instance, ..Ticket::named(index.to_string()) }, PERFECT);
        }
        harness.run(ms(2000));
        assert_eq!(harness.space_of(spaces_before), Some("b"));
        assert!(harness.server.spaces().all(|space| space.world().resource::<Furnished>().0));
    }
}

#[test]
fn a_panic_while_a_space_is_made_closes_only_that_space() {
    struct Fragile;
    impl FromWorld for Fragile {
        fn from_world(world: &mut World) -> Self {
            assert_eq!(world.resource::<Stage>().name(), "a");
            Self
        }
    }
    let mut harness = forgiving(app().system(Phase::Act, |_: Local<Fragile>| {}));
    let bea = harness.connect(Ticket { space: Some("b".into()), ..Ticket::named("bea") }, PERFECT);
    harness.run(ms(2000));
    assert!(harness.players[bea].ending.as_ref().unwrap().to_string().contains("`b` is closed"));
    harness.join(Ticket::named("ada"), PERFECT);
}

#[test]
fn a_panic_between_ticks_restarts_its_space() {
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    #[component(on_remove = explode)]
    struct Mine;
    fn explode(_: tickwright::ecs::world::DeferredWorld, _: tickwright::ecs::lifecycle::HookContext) {
        panic!("removed");
    }
    let mut harness = forgiving(app().component::<Mine>());
    let [ada, bea] = ["ada", "bea"].map(|name| harness.join(Ticket::named(name), PERFECT));
    let mined = harness.own_id(bea);
    harness.unit(mined).insert(Mine);
    harness.server.kick("bea", "goodbye");
    harness.run(ms(2000));
    assert_eq!((harness.client(ada).units().count(), harness.space_of(ada)), (1, Some("a")));
}
