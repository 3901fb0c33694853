//! What authentic clients can say to a running `Server`: inputs, control messages, reliable packets and requests.

use bincode::{config::standard, serde::decode_from_slice};
use tickwright::{
    client::{Channel, Request, Vec2},
    net::{
        Arrival, ClientId, Inbox, Outbox,
        wire::{
            ClientControl, Control, FIRST_SEQUENCE, InputHeader, PAYLOAD_BYTES_MAX, ReliableMessage, ReliablePacket,
        },
    },
    sim::{Aim, Input, Order, UnitId, Walk},
};

use crate::{
    encode, padded,
    recording::{self, FIRST_TICK, GAME, NAMES, TICK_INTERVAL, UNITS},
    step, steps,
};

// The low three bits of a step's kind. The next says which player.
pub(crate) const PAYLOAD: u8 = 0;
pub(crate) const TICK: u8 = 1;
pub(crate) const CONNECT: u8 = 2;
/// The bytes of a reliable message, sent in the next reliable packet.
const MESSAGE: u8 = 3;
const DISCONNECT: u8 = 4;
const TIME_OUT: u8 = 5;
/// An `Input` in bincode, which takes the place of those in the player's later packets. Wild numbers are far easier
/// to come by there than among packed bits.
const OVERRIDE: u8 = 6;

/// Says whether both players ended up in the world, with nothing malformed on the way.
pub fn run(input: &[u8]) -> bool {
    let (mut server, mut inbox, mut outbox) = (recording::server(), Inbox::default(), Outbox::default());
    let (mut clients, mut message_counts) = ([None; NAMES.len()], [0; NAMES.len()]);
    let mut overrides = [None; NAMES.len()];
    for (index, (kind, bytes)) in (0..).zip(steps(input).chain([(TICK, &[][..])])) {
        let (player, now) = (usize::from(kind >> 3) % NAMES.len(), inbox.closed_at + TICK_INTERVAL);
        match (kind & 7, clients[player]) {
            (PAYLOAD, Some(client)) if (1..=PAYLOAD_BYTES_MAX).contains(&bytes.len()) => {
                let rewritten = overrides[player].and_then(|input| with_input(bytes, input));
                inbox.push(client, Arrival::Packet(rewritten.as_deref().unwrap_or(bytes), now));
            }
            (OVERRIDE, _) => overrides[player] = decode_from_slice(bytes, standard()).ok().map(|(input, _)| input),
            (TICK, _) => {
                inbox.closed_at = now;
                server.tick(&mut inbox, &mut outbox);
                assert!(outbox.iter().all(|(_, payload)| (1..=PAYLOAD_BYTES_MAX).contains(&payload.len())));
                outbox.clear();
            }
            (CONNECT, _) => {
                let (client, ticket) = (ClientId::first_at(index), recording::ticket(player, padded::<1>(bytes)[0]));
                inbox.push(client, Arrival::Connected(Box::new(ticket)));
                (clients[player], message_counts[player]) = (Some(client), 0);
            }
            (MESSAGE, Some(client)) => {
                let mut payload = Vec::new();
                ClientControl::Reliable(reliable_packet(bytes, &mut message_counts[player])).write(&mut payload);
                inbox.push(client, Arrival::Packet(&payload[..payload.len().min(PAYLOAD_BYTES_MAX)], now));
            }
            (kind @ (DISCONNECT | TIME_OUT), Some(client)) => {
                inbox.push(client, if kind == DISCONNECT { Arrival::Disconnected } else { Arrival::TimedOut });
                clients[player] = None;
            }
            _ => {}
        }
    }
    server.player_count() == NAMES.len() && server.malformed_packets() == 0
}

pub fn seeds() -> Vec<Vec<u8>> {
    let [ada, bo] = NAMES.map(String::from);
    let say = |channel| (0, Request::Say { channel, text: "hello".into() });
    let requests = [
        (0, Request::Invite(bo.clone())),
        (1, Request::Accept(ada)),
        say(Channel::Party),
        say(Channel::World),
        say(Channel::Whisper(bo.clone())),
        say(Channel::Group("guild".into())),
        (0, Request::Expel(bo)),
        (1, Request::LeaveParty),
        (0, Request::Spend(GAME.tables.attributes.find("power").expect("the built-in game has it"))),
        (0, Request::LetGo),
    ];
    let mut talk = recording::record(0, 2).server_steps;
    for (player, request) in requests {
        talk.extend([step(player << 3 | MESSAGE, &encode(request)), step(TICK, &[])].concat());
    }
    let overridden = (0..UNITS.len() as u8).flat_map(|unit| {
        let row = GAME.tables.units.find(UNITS[usize::from(unit)]).expect("the built-in game has it");
        let (session, far_cm) = (recording::record(unit, 0).server_steps, Vec2::splat(70_000.0).as_ivec2());
        let aims = [Aim::Point(far_cm), Aim::Unit(UnitId(2), far_cm)];
        GAME.tables.units[row].skills.iter().flat_map(move |&skill| {
            aims.map(|aim| {
                let input = Input { walk: Walk::To(far_cm), order: Some(Order::Cast(skill)), aim, ..Input::default() };
                [step(OVERRIDE, &encode(input)), session.clone()].concat()
            })
        })
    });
    recording::all().map(|recording| recording.server_steps).chain(overridden).chain([talk]).collect()
}

/// The same packet, with each of its inputs replaced.
fn with_input(payload: &[u8], input: Input) -> Option<Vec<u8>> {
    let (mut inputs, mut rewritten) = (Vec::new(), Vec::new());
    let header = InputHeader::read(payload, FIRST_TICK, FIRST_SEQUENCE, &mut inputs).ok()?;
    header.write(inputs.iter().map(|_| input), &mut rewritten);
    Some(rewritten)
}

/// The next reliable packet of a sender, with one message of any bytes.
pub(crate) fn reliable_packet(message: &[u8], sent_count: &mut u64) -> ReliablePacket {
    let (message, _): (ReliableMessage, _) =
        decode_from_slice(&encode(message), standard()).expect("a message is bytes");
    *sent_count += 1;
    ReliablePacket { received_count: 0, earlier_count: *sent_count - 1, messages: vec![message] }
}
