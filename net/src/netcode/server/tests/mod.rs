//! A server and its clients joined in memory, with a clock that the tests move by hand.

mod connection;
mod handshake;
mod hostile;
mod token;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::netcode::packet::{self, Kind, SealedPacket};
use crate::netcode::*;

const STEP: Duration = Duration::from_millis(100);
const INSTANT: Duration = Duration::from_nanos(1);
const USER_DATA: [u8; USER_DATA_BYTES] = [7; USER_DATA_BYTES];

type Datagram = Vec<u8>;

fn address(number: usize) -> SocketAddr {
    (Ipv4Addr::from_bits(0x0a00_0000 + number as u32), 4000).into()
}

/// A second token with the same keys, such as a careless or hostile client could make.
fn copy(token: &ConnectToken) -> ConnectToken {
    ConnectToken::from_bytes(&token.to_bytes()).unwrap()
}

fn seal(kind: Kind, sequence: u64, body: &[u8], key: &key::Key) -> Datagram {
    let mut datagram = Vec::new();
    packet::seal(kind, sequence, body, key, |sealed| datagram.extend(sealed));
    datagram
}

fn header(datagram: &[u8]) -> (Kind, u64) {
    SealedPacket::parse(&mut datagram.to_vec()).map(|packet| (packet.kind, packet.sequence)).unwrap()
}

/// [`Received`], owning its payload.
#[derive(Debug, PartialEq)]
enum Event {
    Nothing,
    Connected(ClientId),
    Payload(ClientId, Vec<u8>),
    Disconnected(ClientId),
    Displaced(ClientId),
}

struct Rig {
    now: Duration,
    issuer: Issuer,
    server: Server,
    /// What the server has sent, and nobody has yet received.
    outbox: Vec<(SocketAddr, Datagram)>,
}

struct Player {
    address: SocketAddr,
    client: Client,
}

impl Rig {
    fn new(clients_max: usize) -> Self {
        let issuer = Issuer::new();
        let server = Server::new(&issuer, clients_max);
        Self { now: Duration::from_secs(1_800_000_000), issuer, server, outbox: Vec::new() }
    }

    fn mint(&self) -> ConnectToken {
        self.issuer.mint(self.now, address(0), &USER_DATA)
    }

    fn player(&self, number: usize) -> Player {
        self.player_with(number, self.mint())
    }

    fn player_with(&self, number: usize, token: ConnectToken) -> Player {
        Player { address: address(number), client: Client::new(token, self.now) }
    }

    fn receive(&mut self, from: SocketAddr, datagram: &[u8]) -> Result<Event, Rejection> {
        let send = |to, reply: &[u8]| self.outbox.push((to, reply.to_vec()));
        Ok(match self.server.receive(self.now, from, &mut datagram.to_vec(), send)? {
            Received::Nothing => Event::Nothing,
            Received::Connected { client, user_data } => {
                assert_eq!(*user_data, USER_DATA);
                Event::Connected(client)
            }
            Received::Payload { client, payload } => Event::Payload(client, payload.to_vec()),
            Received::Disconnected(client) => Event::Disconnected(client),
            Received::Displaced(client) => Event::Displaced(client),
        })
    }

    fn send(&mut self, client: ClientId, payload: &[u8]) {
        self.server.send(self.now, client, payload, |to, datagram| self.outbox.push((to, datagram.to_vec())));
    }

    fn kick(&mut self, client: ClientId) {
        self.server.disconnect(client, |to, datagram| self.outbox.push((to, datagram.to_vec())));
    }

    /// Moves the clock and updates the server. Returns the clients that timed out.
    fn advance(&mut self, span: Duration) -> Vec<ClientId> {
        self.now += span;
        let mut timed_out = Vec::new();
        let send = |to, datagram: &[u8]| self.outbox.push((to, datagram.to_vec()));
        self.server.update(self.now, send, |client| timed_out.push(client));
        timed_out
    }

    /// Empties the outbox, giving `player` its share. Returns the payloads that it accepted.
    fn deliver(&mut self, player: &mut Player) -> Vec<Vec<u8>> {
        let address = player.address;
        let share = self.outbox.drain(..).filter(|(to, _)| *to == address);
        share.filter_map(|(_, datagram)| player.receive(self.now, &datagram)).collect()
    }

    /// One round trip, of the packet that `player` has due and the server's answer.
    fn exchange(&mut self, player: &mut Player) -> Result<Event, Rejection> {
        let event = self.receive(player.address, &player.update(self.now).expect("a packet is due"));
        self.deliver(player);
        event
    }

    /// The clock stands still throughout, so this also shows that a challenge is answered without delay.
    fn connect(&mut self, player: &mut Player) -> ClientId {
        assert_eq!(self.exchange(player), Ok(Event::Nothing));
        let Ok(Event::Connected(client)) = self.exchange(player) else { panic!("the response was not accepted") };
        assert_eq!(player.client.state(), ClientState::Connected);
        client
    }

    /// Takes a handshake as far as a slot, which `player` has yet to hear of. Also returns its request and response.
    fn permit(&mut self, player: &mut Player) -> (ClientId, [Datagram; 2]) {
        let request = player.update(self.now).unwrap();
        self.receive(player.address, &request).unwrap();
        self.deliver(player);
        let response = player.update(self.now).unwrap();
        let Ok(Event::Connected(client)) = self.receive(player.address, &response) else { panic!("not connected") };
        (client, [request, response])
    }

    fn join(&mut self, number: usize) -> (ClientId, Player) {
        let mut player = self.player(number);
        (self.connect(&mut player), player)
    }

    fn assert_payloads_flow(&mut self, client: ClientId, player: &mut Player) {
        let ping = player.seal(self.now, b"ping");
        assert_eq!(self.receive(player.address, &ping), Ok(Event::Payload(client, b"ping".to_vec())));
        self.send(client, b"pong");
        assert_eq!(self.deliver(player), [b"pong"]);
    }
}

impl Player {
    fn update(&mut self, now: Duration) -> Option<Datagram> {
        let mut sent = None;
        self.client.update(now, |datagram| sent = Some(datagram.to_vec()));
        sent
    }

    fn seal(&mut self, now: Duration, payload: &[u8]) -> Datagram {
        let mut sent = Vec::new();
        self.client.send(now, payload, |datagram| sent.extend(datagram));
        sent
    }

    fn receive(&mut self, now: Duration, datagram: &[u8]) -> Option<Vec<u8>> {
        self.client.receive(now, &mut datagram.to_vec()).map(<[u8]>::to_vec)
    }

    fn disconnect(&mut self) -> Vec<Datagram> {
        let mut sent = Vec::new();
        self.client.disconnect(|datagram| sent.push(datagram.to_vec()));
        sent
    }
}
