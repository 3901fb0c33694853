//! All that reaches a client: datagrams, the answer to a pass, and payloads, which it then predicts from and draws.

use std::{hint::black_box, time::Duration};

use ring::hmac;
use tickwright::{
    client::*,
    net::{
        Pass,
        wire::{Control, PAYLOAD_BYTES_MAX, ServerControl},
    },
};

use crate::{
    encode,
    link::{self, Towards},
    pick,
    recording::{self, CONTENT, TICK_INTERVAL},
    server_datagrams, server_payloads, step, steps,
};

const SESSION: u8 = 0;
const DATAGRAMS: u8 = 1;
const ANSWER: u8 = 2;

// The low two bits of the kind of a session's step.
pub(crate) const PAYLOAD: u8 = 0;
pub(crate) const FRAME: u8 = 1;
pub(crate) const ACT: u8 = 2;
/// The bytes of a reliable message, sent in a reliable packet after the welcome's.
const MESSAGE: u8 = 3;

pub fn run(input: &[u8]) -> bool {
    match input {
        [SESSION, steps @ ..] => play(steps, &CONTENT),
        [DATAGRAMS, steps @ ..] => link::run(steps, Towards::Client),
        [ANSWER, answer @ ..] => open(answer),
        _ => false,
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let notices = [
        Notice::Pace(0.5),
        Notice::Stepped(TICK_INTERVAL),
        Notice::Pass(Pass::new(b"claim".into(), b"key")),
        Notice::Waiting("full".into()),
        Notice::Chat { channel: Channel::Whisper("ada".into()), from: "bo".into(), text: "hello".into() },
        Notice::Party(recording::NAMES.map(String::from).into()),
    ];
    let mut talk = recording::record(0, 2).client_steps;
    for notice in notices {
        talk.extend([step(MESSAGE, &encode(notice)), step(FRAME, &[])].concat());
    }
    let sessions = recording::all().map(|recording| recording.client_steps).chain([talk]);
    let others = link::seeds().into_iter().map(|seed| pick(DATAGRAMS, &seed));
    let answer = pick(ANSWER, &server_datagrams::token().to_bytes());
    sessions.map(|seed| pick(SESSION, &seed)).chain(others).chain([answer]).collect()
}

/// Tries the bytes as an answer, and as what a genuine answer holds.
fn open(bytes: &[u8]) -> bool {
    let (claim, key, nonce) = (b"claim", b"key", [0; 12]);
    let (pass, secret) = (Pass::new(claim.into(), key), hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), claim));
    assert!(pass.open(bytes).is_none());
    let answer = [&nonce[..], &link::seal(secret.as_ref(), nonce, &[], bytes)].concat();
    pass.open(&answer).map(server_datagrams::spend).is_some()
}

/// Says whether the client ended up playing, with others in view.
pub(crate) fn play(input: &[u8], content: &Content) -> bool {
    let (mut client, mut now, mut message_count) = (Client::default(), Duration::ZERO, 1);
    for (kind, bytes) in steps(input).chain([(FRAME, &[][..])]) {
        match kind & 3 {
            PAYLOAD => receive(&mut client, now, bytes, content),
            FRAME => {
                now += TICK_INTERVAL;
                client.update(now, |payload| assert!((1..=PAYLOAD_BYTES_MAX).contains(&payload.len())));
                draw(&client, content);
            }
            ACT => bytes.iter().take(1).for_each(|&action| recording::act(&mut client, action)),
            _ => {
                let mut payload = Vec::new();
                ServerControl::Reliable(server_payloads::reliable_packet(bytes, &mut message_count))
                    .write(&mut payload);
                receive(&mut client, now, &payload, content);
            }
        }
    }
    client.session().is_playing() && client.units().count() > 1
}

pub(crate) fn receive(client: &mut Client, now: Duration, payload: &[u8], content: &Content) {
    client.receive(now, &payload[..payload.len().min(PAYLOAD_BYTES_MAX)]);
    if client.session().wanted_content() == Some(content.hash) {
        client.begin(content);
    }
}

/// Reads all that a game could.
fn draw(client: &Client, content: &Content) {
    macro_rules! get {
        ($from:expr => $($type:ty),*) => {{ $(black_box($from.get::<$type>());)* }};
    }
    for unit in client.units() {
        black_box((unit.row(), unit.side(), unit.at_cm(), unit.velocity_m_per_tick()));
        if Some(unit.changed_at()) == client.session().tick() {
            content.schema.components.iter().for_each(|layout| _ = black_box(unit.value(&layout.name)));
            get!(unit => Body, Buffs, Facing, Gait, Goal, Health, Level, Mana, MaxHealth, MaxMana, Name, Progress);
            get!(unit => Forecast, Pools, Speed, Stance, Steering, Summoner, Team);
        }
    }
    for event in client.events() {
        if let Event::Happened(happening) = event {
            black_box(happening.value());
            get!(happening => Arrived, CastEvent, CastRefused, Died, Effect, Hit, Impact, LevelledUp);
        }
    }
    client.skills().into_iter().for_each(|skill| _ = black_box(client.cooldown(skill)));
    black_box((client.barriers().count(), client.projectiles().count(), client.casting(), client.free_points()));
    black_box((client.predicted_m(), client.confirmed_m(), client.interpolation_delay()));
}
