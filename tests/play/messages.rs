//! What a client may not send: numbers that are not finite.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwright::{
    client::Target,
    net::wire::{Message, Notice, Request},
};

use crate::rig::*;

struct Bid(Vec<Option<f32>>);
packed!(Bid(amounts));

#[derive(Serialize, Deserialize)]
enum Gesture {
    Point { angles: BTreeMap<u8, (u128, f64)> },
    Turn(Option<f32>),
}
packed!(serde Gesture);

fn answer<M: 'static>(In(Sent { from, .. }): In<Sent<M>>, mut herald: Herald<Shout>) {
    herald.tell(Reach::Owner(from), Shout(0, String::new()));
}

fn harness() -> Harness {
    let app = app().message(answer::<Bid>).message(answer::<Gesture>);
    join_all(Harness::new(&app, game(Map::open(32, 32), &[[9.0, 9.0]]), 1), 1, PERFECT)
}

/// The same, as a client would send it that checks nothing: 1.5 is replaced in the packed bits.
fn forged(mut message: Message, honest_bits: u64, forged_bits: u64, width: usize) -> Request {
    let bit = |bytes: &[u8], at: usize| u64::from(bytes[at / 8] >> (at % 8) & 1);
    let holds_it = |&start: &usize| (0..width).all(|at| bit(&message.bytes, start + at) == honest_bits >> at & 1);
    let start = (0..=message.bytes.len() * 8 - width).find(holds_it).expect("the number is in the message");
    for at in (0..width).filter(|at| (honest_bits ^ forged_bits) >> at & 1 == 1) {
        message.bytes[(start + at) / 8] ^= 1 << ((start + at) % 8);
    }
    Request::Message(message)
}

#[test]
fn a_client_does_not_send_a_number_that_is_not_finite() {
    let mut harness = harness();
    let client = &mut harness.players[0].client;
    for number in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let outcomes = [client.send(&Bid(vec![None, Some(number)])), client.send(&Gesture::Turn(Some(number)))];
        assert!(outcomes.iter().all(|it| it.as_ref().is_err_and(|why| why.contains("finite"))), "{outcomes:?}");
    }
}

#[test]
fn no_handler_is_given_a_number_that_is_not_finite() {
    let mut harness = harness();
    let schema = harness.server.content().schema.clone();
    let bid = Message::new(&Bid(vec![None, Some(1.5)]), &schema).unwrap();
    let turn = Message::new(&Gesture::Turn(Some(1.5)), &schema).unwrap();
    let point = Message::new(&Gesture::Point { angles: [(1, (2, 1.5))].into() }, &schema).unwrap();
    for (number, answer_count) in [(f32::NAN, 0), (f32::INFINITY, 0), (f32::NEG_INFINITY, 0), (f32::MAX, 3)] {
        let client = &mut harness.players[0].client;
        for message in [&bid, &turn] {
            client.request(&forged(message.clone(), 1.5f32.to_bits().into(), number.to_bits().into(), 32));
        }
        client.request(&forged(point.clone(), 1.5f64.to_bits(), f64::from(number).to_bits(), 64));
        harness.run(ms(500));
        assert_eq!(shouts(&harness.players[0]).len(), answer_count, "{number}");
    }
    let refusals = harness.players[0].events.iter().filter(|it| matches!(it, Event::Notice(Notice::Refused(_))));
    assert_eq!(refusals.count(), 9);
}

#[test]
fn a_cast_at_a_point_that_is_not_finite_is_refused_and_a_turn_to_one_is_ignored() {
    let mut harness = Harness::new(&app(), Game::built_in().with_map("test", Map::open(32, 32)), 1);
    harness.join(Ticket { unit: Some("mage".into()), ..Ticket::named("ada") }, PERFECT);
    harness.run(ms(1000));
    let client = &mut harness.players[0].client;
    let fireball = client.skill("fireball").unwrap();
    client.cast(fireball, Target::Point(vec2(f32::NAN, 3.0)));
    client.face(1.0);
    client.face(f32::NAN);
    harness.run(ms(1000));
    assert_eq!(harness.players[0].heard::<CastRefused>(), [CastRefused { skill: fireball, why: Refusal::NoTarget }]);
    assert_eq!(harness.players[0].client.own().unwrap().get(), Some(Facing::from_radians(1.0)));
}
