use tickwright::{prelude::*, store::Operation};

use crate::{
    component,
    rig::{PERFECT, ms},
    start, town_and_dungeon, wait_until_playing,
};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Gold(f64);

/// The handler of this amount panics.
const POISON: u32 = 13;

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
    let take = |In(it): In<Delivered<Gold>>, mut purses: Units<&mut Gold>| {
        assert!(it.goods != Gold(POISON.into()), "poisoned gold");
        purses.get_mut(it.unit).unwrap().0 += it.goods.0;
    };
    let answer = |In(it): In<Committed<Caller<Pay>>>, mut answers: Answers| {
        answers.answer(it.context, it.outcome.map(drop).map_err(|error| error.to_string()));
    };
    let grant = |In(call): In<BackendCall<(String, u32)>>, mut commits: Commits| {
        let (name, count) = call.body;
        (1..count).for_each(|_| commits.send(Commit::default().grant(&name, &Gold(1.0))));
        commits.send_then(Commit::default().grant(&name, &Gold(1.0)), call.caller);
        Ok::<_, String>(Deferred)
    };
    let confirm = |In(it): In<Committed<BackendCaller>>, mut answers: Answers| {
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

fn break_purse(harness: &mut Harness, name: &str) {
    let (space, unit) = harness.server.locate(name).unwrap();
    let entity = space.entity(unit).unwrap();
    space.world_mut().entity_mut(entity).insert(Gold(f64::INFINITY));
}

fn log_in_again(harness: &mut Harness, name: &str) {
    harness.server.kick(name, "goodbye");
    harness.join(Ticket::named(name), PERFECT);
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
    break_purse(&mut harness, "ada");
    assert!(harness.call(0, &to(&["bea"], 10)).unwrap_err().contains("`ada` cannot be saved"));
    assert_eq!(purses(&mut harness)[1], 1000.0);
}

#[test]
fn a_receiver_that_cannot_be_saved_gets_its_goods_again_with_its_last_save() {
    let mut harness = with_two(start(&app()));
    harness.is_forgiving = true;
    harness.run(ms(500));
    break_purse(&mut harness, "bea");
    assert_eq!(harness.call(0, &to(&["bea"], 10)), Ok(()));
    harness.run(ms(6000));
    log_in_again(&mut harness, "bea");
    assert_eq!(purses(&mut harness), [990.0, 1010.0]);
}

#[test]
fn goods_whose_handler_panics_are_kept_unread_and_restart_their_space_once() {
    let mut harness = with_two(start(&app()));
    harness.is_forgiving = true;
    harness.call(0, &to(&["bea"], POISON)).unwrap();
    harness.call(0, &to(&["bea"], 7)).unwrap();
    harness.run(ms(3000));
    let restarted = harness.server.zone_of("bea");
    for _ in 0..3 {
        log_in_again(&mut harness, "bea");
        assert_eq!(purses(&mut harness), [980.0, 1007.0]);
    }
    assert_eq!(harness.server.zone_of("bea"), restarted);
    assert!(harness.saved_character("bea").unwrap().contains(r#""unread_goods":[{"kind":"gold","json":"13.0"}]"#));
    assert!(harness.server.faults().any(|fault| fault.contains("`gold` stay unread with `bea`")));
}

#[test]
fn a_receivers_name_past_the_limit_is_refused_without_being_repeated() {
    let mut harness = with_two(start(&app()));
    let refusal = harness.call(0, &to(&[&"x".repeat(65)], 10)).unwrap_err();
    assert!(refusal.ends_with("a receiver's name can have 64 bytes"), "{refusal}");
    assert_eq!(purses(&mut harness), [1000.0; 2]);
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
