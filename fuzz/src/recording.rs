//! A small game, and short honest sessions of it, from which seeds are cut.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
    time::Duration,
};

use tickwright::{
    Server,
    client::{Channel, Client, Endpoint, Request},
    data::{Game, Map},
    net::{Arrival, ClientId, Content, Inbox, Outbox},
    prelude::*,
};

use crate::{ROOT, client, server_payloads, step};

pub const TICK_INTERVAL: Duration = Duration::from_nanos(1_000_000_000 / 30);
pub const UNITS: [&str; 3] = ["warrior", "mage", "healer"];
pub const NAMES: [&str; 2] = ["ada", "bo"];
/// Just below where 16 and 32 bits wrap.
pub const FIRST_TICK: u64 = (1 << 32) - 10;
/// The most skills that any of the units has.
pub const SKILL_COUNT: u8 = 10;
const SESSION_TICKS: u8 = 24;

/// The built-in tables, on a field with a wall, a gate and two wolves.
pub static GAME: LazyLock<Arc<Game>> = LazyLock::new(|| {
    let map = Map::load(&Path::new(ROOT).join("samples/field.tmx")).expect("the sample is valid");
    Arc::new(Game::built_in().with_map("field", map))
});
pub static CONTENT: LazyLock<Content> = LazyLock::new(|| server().content().clone());

/// One session as the steps of two targets: all that the server took in, and all that the first client did.
#[derive(Default)]
pub struct Recording {
    pub server_steps: Vec<u8>,
    pub client_steps: Vec<u8>,
}

/// A message that becomes a component for its sender's team.
#[derive(Component, Default, Serialize, Deserialize)]
pub struct Note {
    text: String,
    places: Vec<Option<IVec2>>,
    weight: f32,
}
packed!(Note { text, places, weight });

pub fn app() -> App {
    let pin = |In(Sent { from, message }): In<Sent<Note>>, mut orders: Orders| {
        orders.insert(from, message);
        orders.enlist(UnitId(from.0 + 1), "readers");
        orders.enlist(from, "readers");
    };
    App::default()
        .replicate::<Note>(Audience::Team)
        .message(pin)
        .on(|In(Joined { unit, .. }): In<Joined>, mut orders: Orders| orders.insert(unit, Note::default()))
}

pub fn server() -> Server {
    Server::new(&app(), GAME.clone(), 1, FIRST_TICK)
}

pub fn ticket(player: usize, unit: u8) -> Ticket {
    Ticket { unit: Some(UNITS[usize::from(unit) % UNITS.len()].into()), ..Ticket::named(NAMES[player]) }
}

/// A session for each skill of each unit.
pub fn all() -> impl Iterator<Item = Recording> {
    (0..UNITS.len() as u8).flat_map(|unit| (0..SKILL_COUNT).map(move |skill| record(unit, skill)))
}

/// Two players join, and the first casts a skill, walks and talks.
pub fn record(unit: u8, skill: u8) -> Recording {
    let (mut server, mut clients) = (server(), [Client::default(), Client::default()]);
    let (mut inbox, mut outbox, mut recording) = (Inbox::default(), Outbox::default(), Recording::default());
    for player in 0..clients.len() {
        inbox.push(ClientId::first_at(player as u32), Arrival::Connected(Box::new(ticket(player, unit))));
        recording.server_steps.extend(step((player as u8) << 3 | server_payloads::CONNECT, &[unit]));
    }
    for tick in 1..=SESSION_TICKS {
        let now = TICK_INTERVAL * tick.into();
        if let Some(action) = [(6, skill), (18, SKILL_COUNT + skill)].iter().find(|(at, _)| *at == tick) {
            act(&mut clients[0], action.1);
            recording.client_steps.extend(step(client::ACT, &[action.1]));
        }
        for (player, client) in (0..).zip(&mut clients) {
            client.update(now, |payload| {
                inbox.push(ClientId::first_at(player.into()), Arrival::Packet(payload, now));
                recording.server_steps.extend(step(player << 3 | server_payloads::PAYLOAD, payload));
            });
        }
        recording.client_steps.extend(step(client::FRAME, &[]));
        recording.server_steps.extend(step(server_payloads::TICK, &[]));
        inbox.closed_at = now;
        server.tick(&mut inbox, &mut outbox);
        for (to, payload) in outbox.iter() {
            client::receive(&mut clients[to.index()], now, payload, &CONTENT);
            if to.index() == 0 {
                recording.client_steps.extend(step(client::PAYLOAD, payload));
            }
        }
        outbox.clear();
    }
    recording
}

/// Does one of the things that a player can.
pub fn act(client: &mut Client, action: u8) {
    if let Some(&skill) = client.skills().get(usize::from(action)) {
        let other = client.units().filter(|unit| !unit.is_own).map(|unit| unit.id()).min();
        return client.cast(skill, other.map_or(Target::Own, Target::Unit));
    }
    let direction = Vec2::from_angle(action.into());
    match action % 5 {
        0 => client.walk(direction),
        1 => _ = client.go_to(12.0 + 6.0 * direction),
        2 => client.say(Channel::Nearby, "hello"),
        3 => _ = client.send(&Note { text: "here".into(), places: vec![None, Some(IVec2::ONE)], weight: 0.5 }),
        _ => client.request(&Request::Invite(NAMES[1].into())),
    }
}
