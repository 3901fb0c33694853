//! When handlers and timers run, and what they are given.

use tickwright::{
    client::{Event, Notice, Request, Value},
    data::Game,
    net::wire::Message,
    prelude::*,
};

use crate::{LAGGY, seconds};

#[derive(Resource, Default, Serialize, Deserialize)]
struct Log(Vec<String>);

fn log(harness: &Harness) -> &[String] {
    &harness.server.spaces().next().unwrap().world().resource::<Log>().0
}

fn start(app: App) -> Harness {
    Harness::with_store(&app.resource::<Log>(), Game::built_in(), 1)
}

#[test]
fn each_occasion_is_handled_once_and_in_order_and_a_crash_repeats_none() {
    let app = App::default()
        .on(|In(Left { name, character, .. }): In<Left>, mut log: ResMut<Log>| {
            log.0.push(format!("{name} left with {:?}", character.health))
        })
        .on(|In(died): In<Died>, mut log: ResMut<Log>| log.0.push(format!("{} killed {}", died.killer.0, died.unit.0)))
        .on(|In(Damaged { unit, by, amount, .. }): In<Damaged>, mut log: ResMut<Log>, mut orders: Orders| {
            log.0.push(format!("{} lost {amount}", unit.0));
            // Thorns, which set this handler off again.
            (amount > 100).then(|| orders.damage(by, 100, unit));
        })
        .on(|In(Joined { name, .. }): In<Joined>, mut log: ResMut<Log>| log.0.push(format!("{name} joined")))
        .on(|_: In<Opened>, mut log: ResMut<Log>| log.0.push("opened".into()));
    let mut harness = start(app);
    let [ada, bob] = ["ada", "bob"].map(|name| harness.join(Ticket::named(name), LAGGY));
    let [by, unit] = [ada, bob].map(|player| harness.players[player].unit());
    harness.command("bob", Command::Damage { unit, points: 5000, by }).unwrap();
    harness.run(seconds(1));
    harness.crash(0.0);
    harness.run(seconds(4));
    harness.server.kick("ada", "enough");
    harness.run(seconds(1));
    let expected = ["opened", "ada joined", "bob joined", "2 lost 1200", "1 killed 2", "1 lost 100"];
    assert_eq!(log(&harness)[..6], expected);
    assert!(log(&harness).len() == 7 && log(&harness)[6].starts_with("ada left with Some("));
}

#[derive(Serialize, Deserialize)]
struct Alarm(String, Tick);

#[test]
fn timers_fall_due_in_order_across_a_crash_unless_cancelled() {
    let set = |_: In<Opened>, clock: Res<Clock>, mut alarms: Timers<Alarm>| {
        for (after_ms, name) in [(3000, "late"), (100, "first"), (100, "second"), (200, "never"), (0, "next")] {
            alarms.start(after_ms, Alarm(name.into(), clock.tick));
        }
        alarms.cancel(|alarm| alarm.0 == "never");
    };
    let ring = |In(Alarm(name, set_at)): In<Alarm>, clock: Res<Clock>, mut log: ResMut<Log>| {
        log.0.push(format!("{name} {}", clock.tick - set_at))
    };
    let mut harness = start(App::default().on(set).timer(ring));
    harness.run(seconds(1));
    harness.crash(0.0);
    harness.run(seconds(3));
    assert_eq!(log(&harness), ["next 1", "first 3", "second 3", "late 90"]);

    let mut harness = start(App::default().every(500, |mut log: ResMut<Log>| log.0.push(String::new())));
    harness.run(seconds(10));
    assert_eq!(log(&harness).len(), 20);
}

#[derive(Debug)]
enum Suit {
    Hearts,
    Spades,
}
packed!(
    enum Suit {
        Hearts,
        Spades,
    }
);

struct Bid {
    suit: Suit,
    share: f32,
    note: Option<String>,
}
packed!(Bid { suit, share, note });

#[test]
fn messages_arrive_once_and_in_order_and_unsound_ones_are_refused() {
    let bid = |In(Sent { message: Bid { suit, share, note }, .. }): In<Sent<Bid>>, mut log: ResMut<Log>| {
        log.0.push(format!("{suit:?} {share} {note:?}"))
    };
    let mut harness = start(App::default().message(bid));
    let ada = harness.join(Ticket::named("ada"), LAGGY);
    let client = &mut harness.players[ada].client;
    let fields = |share| Value::Fields(vec![("share".into(), share), ("suit".into(), Value::Unsigned(0))]);
    client.send(&Bid { suit: Suit::Spades, share: 0.5, note: Some("all in".into()) }).unwrap();
    let not_a_number = client.send(&Bid { suit: Suit::Spades, share: f32::NAN, note: None });
    assert_eq!(not_a_number.unwrap_err(), "Bid: it holds a number that is not finite");
    let whole = Message::new(&Bid { suit: Suit::Hearts, share: 1.0, note: None }, &client.content().unwrap().schema);
    let mut cut = whole.unwrap();
    cut.bytes.pop();
    client.request(&Request::Message(cut));
    client.send_value("Bid", &fields(Value::Float(2.0))).unwrap();
    assert_eq!(
        client.send_value("Bid", &fields(Value::Bool(true))).unwrap_err(),
        "Bid: share: Bool(true) does not fit Float"
    );
    assert_eq!(client.send(&Suit::Hearts).unwrap_err(), "the game has no message `Suit`");
    harness.run(seconds(2));
    harness.crash(0.0);

    assert_eq!(log(&harness), [r#"Spades 0.5 Some("all in")"#, "Hearts 2 None"]);
    let is_refusal = |event: &&Event| matches!(event, Event::Notice(Notice::Refused(_)));
    assert_eq!(harness.players[ada].events.iter().filter(is_refusal).count(), 1);
}

#[test]
fn an_order_that_names_a_missing_row_harms_nothing() {
    let welcome = |In(Joined { unit, .. }): In<Joined>, mut orders: Orders| {
        orders.buff(unit, "no such buff");
        orders.damage(UnitId(999), 1, unit);
        orders.damage(unit, 200, UnitId(999));
    };
    let mut harness = start(App::default().on(welcome));
    harness.is_forgiving = true;
    let ada = harness.join(Ticket::named("ada"), Conditions::default());
    assert_eq!(harness.players[ada].client.own().unwrap().get(), Some(Health(1000)));
}

#[test]
#[should_panic = "Stray` is not registered"]
fn a_component_that_is_not_registered_fails_a_test() {
    #[derive(Component)]
    struct Stray;
    let mark = |In(Joined { unit, .. }): In<Joined>, mut orders: Orders| orders.insert(unit, Stray);
    start(App::default().on(mark)).join(Ticket::named("ada"), Conditions::default());
}

#[test]
#[should_panic = "a system has panicked in `arena`"]
fn a_system_that_panics_fails_a_test() {
    start(App::default().every(500, |_: Timers<Alarm>| {})).run(seconds(1));
}

#[test]
#[should_panic = "is not recovered as it was"]
fn state_in_a_local_fails_a_test() {
    let count = |mut count: tickwright::ecs::system::Local<u32>, mut log: ResMut<Log>| {
        *count += 1;
        log.0 = vec![count.to_string()];
    };
    let mut harness = start(App::default().system(Phase::Act, count));
    harness.run(seconds(15));
    harness.crash(0.0);
}

#[test]
fn a_players_messages_run_in_the_order_sent_whatever_their_types() {
    struct Draw(u8);
    packed!(Draw(number));
    struct Play(u8);
    packed!(Play(number));
    let app = App::default()
        .message(|In(sent): In<Sent<Draw>>, mut log: ResMut<Log>| log.0.push(format!("draw {}", sent.message.0)))
        .message(|In(sent): In<Sent<Play>>, mut log: ResMut<Log>| log.0.push(format!("play {}", sent.message.0)));
    let mut harness = start(app);
    let ada = harness.join(Ticket::named("ada"), LAGGY);
    let client = &mut harness.players[ada].client;
    for number in 0..3 {
        client.send(&Play(number)).unwrap();
        client.send(&Draw(number)).unwrap();
    }
    client.send(&Play(3)).unwrap();
    harness.run(seconds(2));
    harness.crash(0.0);
    assert_eq!(log(&harness), ["play 0", "draw 0", "play 1", "draw 1", "play 2", "draw 2", "play 3"]);
}
