//! A gateway and a few netcode clients, joined in memory, with the fuzzer's datagrams among theirs.

use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
use tickwright::net::{
    Arrival, Gateway, Inbox, Ticket,
    netcode::{self, Issuer},
};

use crate::{encode, padded, step, steps};

const PEER_COUNT: usize = 4;
/// Fewer than there are peers, so that the server can be full.
const CLIENTS_MAX: usize = 2;
const EXCHANGE_INTERVAL: Duration = Duration::from_millis(100);
/// Where a token with one IPv4 address has its two keys, and how long the protocol's name is at its start.
const KEYS_START: usize = 1100;
const PROTOCOL_BYTES: usize = 21;

// The low three bits of a step's kind. The next two say which peer.
/// Gives the peer a token that carries these bytes as its ticket.
const MINT: u8 = 0;
/// The peer and the gateway send what is due, with these bytes XORed over whatever goes the fuzzed way.
const EXCHANGE: u8 = 1;
const RAW: u8 = 2;
/// A prefix, a sequence number and a body, sealed with the peer's key.
const SEALED: u8 = 3;
const WAIT: u8 = 4;
const HANG_UP: u8 = 5;

/// The way that the fuzzer's datagrams go, in the order of a token's keys.
#[derive(Clone, Copy, PartialEq)]
pub enum Towards {
    Server,
    Client,
}

struct Link {
    fuzzed: Towards,
    gateway: Gateway,
    peers: [Option<Peer>; PEER_COUNT],
    now: Duration,
    has_opened_payload: bool,
}

struct Peer {
    client: netcode::Client,
    token: [u8; netcode::CONNECT_TOKEN_BYTES],
}

/// Says whether a payload came through, the fuzzed way.
pub fn run(input: &[u8], fuzzed: Towards) -> bool {
    let (issuer, now) = (Issuer::new(), Duration::from_secs(1));
    let gateway = Gateway::new(&issuer, CLIENTS_MAX);
    let mut link = Link { fuzzed, gateway, peers: Default::default(), now, has_opened_payload: false };
    for (kind, bytes) in steps(input) {
        let peer = usize::from(kind >> 3) % PEER_COUNT;
        match kind & 7 {
            MINT => {
                let token = issuer.mint(link.now, address(0), &padded(bytes));
                link.peers[peer] =
                    Some(Peer { token: token.to_bytes(), client: netcode::Client::new(token, link.now) });
            }
            EXCHANGE => link.exchange(peer, bytes),
            RAW => link.deliver(fuzzed, peer, bytes.to_vec(), &[]),
            SEALED => {
                let datagram = link.peers[peer].as_ref().and_then(|peer| peer.seal(fuzzed, bytes));
                link.deliver(fuzzed, peer, datagram.unwrap_or_default(), &[]);
            }
            WAIT => link.now += EXCHANGE_INTERVAL * padded::<1>(bytes)[0].into(),
            HANG_UP => link.gateway.clients().into_iter().for_each(|client| link.gateway.hang_up(client, |_, _| {})),
            _ => link.hand_over(),
        }
    }
    link.hand_over();
    link.has_opened_payload
}

pub fn seeds() -> Vec<Vec<u8>> {
    let ticket = Ticket { team: Some("red".into()), resumes: Some(7), ..Ticket::named("ada") };
    let ticket = encode(ticket);
    let join = |peer: u8| [step(peer << 3 | MINT, &ticket), step(peer << 3 | EXCHANGE, &[]).repeat(2)].concat();
    let (payload, disconnect) = (step(SEALED, b"\x15\x20payload"), step(SEALED, b"\x16\x21"));
    vec![
        [join(0), payload.clone(), step(RAW, &[0x15; 30]), disconnect].concat(),
        [join(0), join(1), join(2), payload, step(WAIT, &[20]), join(0), step(HANG_UP, &[])].concat(),
    ]
}

impl Link {
    fn exchange(&mut self, peer: usize, damage: &[u8]) {
        self.now += EXCHANGE_INTERVAL;
        let mut sent = Vec::new();
        if let Some(Peer { client, .. }) = &mut self.peers[peer] {
            client.update(self.now, |datagram| sent.push(datagram.to_vec()));
        }
        sent.into_iter().for_each(|datagram| self.deliver(Towards::Server, peer, datagram, damage));
    }

    fn deliver(&mut self, way: Towards, peer: usize, mut datagram: Vec<u8>, damage: &[u8]) {
        if way == self.fuzzed {
            datagram.iter_mut().zip(damage).for_each(|(byte, flips)| *byte ^= flips);
        }
        if way == Towards::Server {
            let mut answers = Vec::new();
            self.gateway.receive(self.now, address(peer), &mut datagram, |_, answer| answers.push(answer.to_vec()));
            answers.into_iter().for_each(|answer| self.deliver(Towards::Client, peer, answer, damage));
        } else if let Some(Peer { client, .. }) = &mut self.peers[peer] {
            self.has_opened_payload |= client.receive(self.now, &mut datagram).is_some() && way == self.fuzzed;
        }
    }

    fn hand_over(&mut self) {
        let mut inbox = Inbox::default();
        self.gateway.hand_over(self.now, &mut inbox, |_, _| {});
        inbox.drain(|_, arrival| {
            self.has_opened_payload |= matches!(arrival, Arrival::Packet(..)) && self.fuzzed == Towards::Server;
        });
    }
}

impl Peer {
    fn seal(&self, way: Towards, packet: &[u8]) -> Option<Vec<u8>> {
        let &prefix = packet.first()?;
        let (head, body) = packet.split_at_checked(1 + usize::from(prefix >> 4))?;
        let key = &self.token[KEYS_START..].as_chunks::<32>().0[way as usize];
        let nonce = padded(&[&[0; 4], &head[1..]].concat());
        Some([head, &seal(key, nonce, &[&self.token[..PROTOCOL_BYTES], &[prefix]].concat(), body)].concat())
    }
}

/// The fuzzer cannot guess a tag, so its bytes are sealed as a holder of the key would seal them.
pub fn seal(key: &[u8], nonce: [u8; 12], associated: &[u8], text: &[u8]) -> Vec<u8> {
    let key = LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, key).expect("the key is 32 bytes"));
    let (nonce, mut sealed) = (Nonce::assume_unique_for_key(nonce), text.to_vec());
    key.seal_in_place_append_tag(nonce, Aad::from(associated), &mut sealed).expect("it is short");
    sealed
}

/// Only a label: there are no sockets.
pub fn address(peer: usize) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, peer as u16).into()
}
