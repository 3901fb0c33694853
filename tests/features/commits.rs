use tickwright::{prelude::*, store::Operation};

use crate::{
    component,
    rig::{PERFECT, ms},
    start, town_and_dungeon, wait_until_playing,
};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Gold(f64);

/// Each payment is a commit of its own, all in one tick.
struct Pay {
    to: Vec<String>,
    amount: u32,
    once_as: Option<String>,
}
packed!(Pay { to, amount, once_as });

impl Callable for Pay {
    type Answer = ();
}

fn pay(In(call): In<Call<Pay>>, mut purses: Units<&mut Gold>, mut commits: Commits) -> Result<Deferred, String> {
    let Pay { to, amount, once_as } = call.request;
    for to in to {
        purses.get_mut(call.from).unwrap().0 -= f64::from(amount);
        let once =
            once_as.iter().map(|key| Operation::Put { key: key.clone(), value: "1".into(), if_version: Some(0) });
        commits.send_then(
            once.fold(Commit::default().give(call.from, &to, &Gold(amount.into())), Commit::record),
            call.caller,
        );
    }
    Ok(Deferred)
}

fn app() -> App {
    let fill = |In(Joined { unit, .. }), purses: Units<&Gold>, mut orders: Orders| {
        orders.insert(unit, purses.get(unit).copied().unwrap_or(Gold(1000.0)));
    };
    let take =
        |In(it): In<Delivered<Gold>>, mut purses: Units<&mut Gold>| purses.get_mut(it.unit).unwrap().0 += it.goods.0;
    let answer = |In(it): In<Committed<Caller<Pay>>>, mut answers: Answers| {
        answers.answer(it.context, it.outcome.map(drop).map_err(|error| error.to_string()));
    };
    let grant = |In(call): In<BackendCall<(String, u32)>>, mut commits: Commits| {
        let (name, count) = call.body;
        (1..count).for_each(|_| commits.send(Commit::default().grant(&name, &Gold(1.0))));
        commits.send_then(Commit::default().grant(&name, &Gold(1.0)), call.caller);
        Ok::<_, String>(Deferred)
    };
    let confirm = |In(it): In<Committed<tickwright::BackendCaller>>, mut answers: Answers| {
        answers.answer_backend(it.context, Ok(it.outcome.is_ok()));
    };
    let app = App::default().saved::<Gold>("purse").goods("gold", take).on(fill).call(pay).committed(answer);
    app.realm(|realm| realm.endpoint("grant", grant).committed(confirm))
}

fn to(names: &[&str], amount: u32) -> Pay {
    Pay { to: names.iter().map(|&name| name.into()).collect(), amount, once_as: None }
}

fn with_two(mut harness: Harness) -> Harness {
    harness.join(Ticket::named("ada"), PERFECT);
    harness.join(Ticket { space: Some("b".into()), ..Ticket::named("bea") }, PERFECT);
    harness
}

fn purses(harness: &mut Harness) -> [f64; 2] {
    harness.run(ms(1000));
    ["ada", "bea"].map(|name| component::<Gold>(harness, name).unwrap().0)
}

#[test]
fn a_commit_that_fails_gives_the_goods_back_and_leaves_its_neighbours_alone() {
    let mut harness = with_two(start(&app()));
    assert!(harness.call(0, &to(&["nobody", "bea"], 10)).unwrap_err().contains("nobody"));
    assert_eq!(purses(&mut harness), [990.0, 1010.0]);

    let once = Pay { once_as: Some("prize".into()), ..to(&["bea"], 100) };
    assert_eq!([(); 2].map(|()| harness.call(0, &once).is_ok()), [true, false]);
    assert_eq!(purses(&mut harness), [890.0, 1110.0]);
    harness.crash_without_journal();
    wait_until_playing(&mut harness, 2);
    assert_eq!(purses(&mut harness), [890.0, 1110.0]);
}

#[test]
fn without_a_store_the_goods_come_back_at_once() {
    let mut harness = with_two(Harness::new(&app(), town_and_dungeon(), 1));
    assert!(harness.call(0, &to(&["bea"], 10)).unwrap_err().contains("no store"));
    assert_eq!(purses(&mut harness), [1000.0; 2]);
}

#[test]
fn a_giver_that_cannot_be_saved_gives_nothing() {
    let mut harness = with_two(start(&app()));
    harness.is_forgiving = true;
    let (space, ada) = harness.server.locate("ada").unwrap();
    let entity = space.entity(ada).unwrap();
    space.world_mut().entity_mut(entity).insert(Gold(f64::INFINITY));
    assert!(harness.call(0, &to(&["bea"], 10)).unwrap_err().contains("`ada` cannot be saved"));
    assert_eq!(purses(&mut harness)[1], 1000.0);
}

#[test]
fn a_receiver_who_is_away_gets_every_delivery_once_at_the_next_login() {
    let mut harness = with_two(start(&app()));
    harness.server.kick("bea", "goodbye");
    assert_eq!(harness.call(0, &to(&["bea"], 50)), Ok(()));
    assert_eq!(harness.call_endpoint("grant", &("bea", 700)), Ok(true));
    assert_eq!(harness.call_endpoint("grant", &("nobody", 1)), Ok(false));
    for _ in 0..2 {
        harness.join(Ticket::named("bea"), PERFECT);
        assert_eq!(purses(&mut harness), [950.0, 1750.0]);
        harness.server.kick("bea", "goodbye");
    }
    harness.run(ms(500));
    assert!(harness.database().unwrap().deliveries.is_empty());
}

#[test]
fn a_giver_who_leaves_before_the_answer_has_paid_once_whenever_the_server_dies() {
    for (tick_count, keeps_journal) in (0..10).flat_map(|ticks| [(ticks, true), (ticks, false)]) {
        let mut harness = with_two(start(&app()));
        harness.run(ms(500));
        harness.database_delay = ms(70);
        harness.players[0].client.call(&to(&["bea"], 10)).unwrap();
        harness.run_until(ms(1000), |harness| component(harness, "ada") == Some(Gold(990.0)));
        harness.server.kick("ada", "goodbye");
        harness.run(ms(34 * tick_count));
        if keeps_journal {
            harness.crash(0.0)
        } else {
            harness.crash_without_journal()
        }
        harness.join(Ticket::named("ada"), PERFECT);
        wait_until_playing(&mut harness, 2);
        let purses = purses(&mut harness);
        assert!(purses == [990.0, 1010.0] || (purses == [1000.0; 2] && !keeps_journal), "{purses:?} at {tick_count}");
    }
}
