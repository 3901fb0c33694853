use tickwright::{CallError, net::wire::Answered, prelude::*};

use crate::{
    rig::{BAD, PERFECT, ms},
    start, wait_until_playing,
};

/// The space passes it to the realm, which answers with so many bytes. It forgets 0, and 1 makes the space panic.
struct Fetch(u32);
packed!(Fetch(length));

impl Callable for Fetch {
    type Answer = String;
}

struct Shout(String);
packed!(Shout(text));

fn with_ada(link: Conditions) -> Harness {
    let pass_on = |In(call): In<Call<Fetch>>, mut orders: Orders| {
        assert_ne!(call.request.0, 1, "a bug");
        if call.request.0 > 0 {
            orders.tell_realm((call.caller, call.request.0));
        }
        Ok::<_, String>(Deferred)
    };
    let answer = |In((caller, length)): In<(Caller<Fetch>, u32)>, mut answers: Answers| {
        answers.answer(caller, Ok("x".repeat(length as usize)));
        answers.answer(caller, Ok("a second answer".into()));
    };
    let shout = |In(Sent { from, message }): In<Sent<Shout, String>>, mut orders: RealmOrders| {
        orders.tell(To::Everyone, Shout(format!("{from}: {}", message.0)));
    };
    let double = |In(call): In<BackendCall<u8>>| call.body.checked_mul(2).ok_or("that is too much".to_owned());
    let app = App::default().call(pass_on).event::<Shout>();
    let mut harness = start(&app.realm(|realm| realm.receive(answer).message(shout).endpoint("double", double)));
    harness.join(Ticket::named("ada"), link);
    harness
}

fn answers(harness: &Harness) -> Vec<Answered<Fetch>> {
    harness.players[0].heard()
}

#[test]
fn every_call_of_a_flood_gets_exactly_one_answer() {
    let mut harness = with_ada(BAD);
    let numbers: Vec<_> = (0..300).map(|_| harness.players[0].client.call(&Fetch(2)).unwrap()).collect();
    harness.run(ms(10_000));
    let mut answered: Vec<_> = answers(&harness).iter().map(|answered| answered.call).collect();
    answered.sort_unstable();
    assert_eq!(answered, numbers);
    let (granted, refused): (Vec<_>, Vec<_>) =
        answers(&harness).into_iter().partition(|it| it.result == Ok("xx".into()));
    assert!(granted.len() >= 40 && !refused.is_empty());
    assert!(refused.iter().all(|it| it.result == Err("you are asking for too much at once".into())));
}

#[test]
fn a_long_answer_arrives_whole_and_one_past_the_limit_is_an_error() {
    let mut harness = with_ada(BAD);
    assert_eq!(harness.call(0, &Fetch(200_000)).map(|answer| answer.len()), Ok(200_000));
    assert!(harness.call(0, &Fetch(300_000)).unwrap_err().contains("too long"));
}

#[test]
fn a_call_that_is_forgotten_or_panics_or_meets_a_crash_is_answered_with_the_cause() {
    let mut harness = with_ada(PERFECT);
    assert!(harness.call(0, &Fetch(0)).unwrap_err().contains("did not answer in time"));
    harness.is_forgiving = true;
    assert!(harness.call(0, &Fetch(1)).unwrap_err().contains("interrupted"));
    wait_until_playing(&mut harness, 1);

    harness.players[0].client.call(&Fetch(0)).unwrap();
    harness.run(ms(500));
    harness.crash(0.0);
    wait_until_playing(&mut harness, 1);
    assert!(answers(&harness)[2].result.as_ref().unwrap_err().contains("connection was lost"));
    assert_eq!((harness.call(0, &Fetch(2)), answers(&harness).len()), (Ok("xx".into()), 4));
}

#[test]
fn the_realm_takes_messages_from_any_space_and_tells_every_space() {
    let mut harness = with_ada(BAD);
    let bea = harness.join(Ticket { space: Some("b".into()), ..Ticket::named("bea") }, BAD);
    harness.players[bea].client.send(&Shout("hello".into())).unwrap();
    harness.run(ms(2000));
    for player in &harness.players {
        assert_eq!(Vec::from_iter(player.heard::<Shout>().into_iter().map(|shout| shout.0)), ["bea: hello"]);
    }
}

#[test]
fn an_endpoint_answers_or_says_why_not() {
    let mut harness = with_ada(PERFECT);
    assert_eq!(harness.call_endpoint("double", &21), Ok(42));
    assert_eq!(harness.call_endpoint::<u8>("double", &200), Err(CallError::Refused("that is too much".into())));
    let wrong_type = harness.call_endpoint::<u8>("double", &"two").unwrap_err().to_string();
    assert!(wrong_type.starts_with("body: ") && wrong_type.contains("expected u8"), "{wrong_type}");
    assert_eq!(harness.call_endpoint::<u8>("halve", &2), Err(CallError::NoSuchEndpoint("halve".into())));
}

#[test]
fn a_body_whose_own_code_panics_is_refused() {
    #[derive(Deserialize)]
    #[serde(from = "String")]
    struct Number(u8);

    impl From<String> for Number {
        fn from(text: String) -> Self {
            Self(text.parse().expect("no number"))
        }
    }

    let echo = |In(call): In<BackendCall<Number>>| Ok::<_, String>(call.body.0);
    let mut harness = start(&App::default().realm(|realm| realm.endpoint("echo", echo)));
    assert!(harness.call_endpoint::<u8>("echo", &"seven").unwrap_err().to_string().starts_with("body: no number"));
    assert_eq!(harness.call_endpoint("echo", &"7"), Ok(7));
}

#[test]
#[should_panic = "`a/b` cannot name an endpoint"]
fn an_endpoint_needs_a_name_that_a_url_can_hold() {
    _ = App::default().realm(|realm| realm.endpoint("a/b", |_: In<BackendCall<()>>| Ok::<_, String>(())));
}
