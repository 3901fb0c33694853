//! A real server and real clients in one thread, joined by seeded links and run on simulated time.

mod calls;
mod database;
mod hackable;
mod journal;
mod persistence;
mod player;

use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use tickwright_client::Endpoint;
use tickwright_data::Game;
use tickwright_net::{Conditions, Content, Gateway, Inbox, Outbox, Ticket, TicketError, Traffic, netcode::Issuer};
use tickwright_server::{Action, GameCode, PLAYERS_MAX, Passes, Server};
use tickwright_sim::{Command, CommandError, UnitId};

use crate::metronome::Metronome;
use persistence::Persistence;

pub use hackable::Hackable;
pub use player::Player;

const PASS_KEY: &[u8] = b"nothing leaves this process";
const TIME_STEP: Duration = Duration::from_millis(1);
pub(crate) const JOIN_TIME_MAX: Duration = Duration::from_secs(20);
const SERVER_ADDRESS: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
/// Just below where 16 and 32 bits wrap, so that every test crosses it.
const FIRST_TICK: u64 = (1 << 32) - 100;

/// Everything but the sockets and the clock. The same seed and calls give the same game.
///
/// ```
/// use std::time::Duration;
/// use tickwright::{App, Harness, client::Vec2, data::Game, net::{Conditions, Ticket}};
///
/// let mut harness = Harness::new(&App::default(), Game::built_in(), 1);
/// let ada = harness.join(Ticket::named("ada"), Conditions { rtt_ms: 150.0, loss_percent: 5.0, ..<_>::default() });
/// harness.players[ada].client.walk(Vec2::X);
/// harness.run(Duration::from_secs(2));
/// assert_eq!(harness.players[ada].client.corrections().count, 0);
/// ```
pub struct Harness {
    /// The server.
    pub server: Server,
    /// Everyone who has connected, in order.
    pub players: Vec<Player>,
    /// Whether to play on, as a real server does, when a system panics or its order fails. Otherwise the harness panics.
    pub is_forgiving: bool,
    /// How long each request takes to reach the database, and each answer to come back.
    pub database_delay: Duration,
    code: GameCode,
    persistence: Option<Persistence>,
    crash_count: u64,
    gateway: Gateway,
    issuer: Issuer,
    metronome: Metronome,
    inbox: Inbox,
    outbox: Outbox,
    now: Duration,
    seed: u64,
}

impl Harness {
    /// A server with nobody on it, which saves nothing.
    pub fn new(code: &GameCode, game: Game, seed: u64) -> Self {
        let (issuer, now) = (Issuer::new(), Duration::from_secs(1));
        let mut server = Server::new(code, Arc::new(game), seed, FIRST_TICK);
        server.passes = Passes::new(PASS_KEY);
        Self {
            metronome: Metronome::new(now, server.content().game.settings.tick_hz),
            server,
            players: Vec::new(),
            is_forgiving: false,
            code: code.clone(),
            database_delay: Duration::ZERO,
            persistence: None,
            crash_count: 0,
            gateway: Gateway::new(&issuer, PLAYERS_MAX),
            issuer,
            inbox: Inbox::default(),
            outbox: Outbox::default(),
            now,
            seed,
        }
    }

    /// The simulated time, by which the links run.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// What the server's transport has counted.
    pub fn traffic(&self) -> &Traffic {
        self.gateway.traffic()
    }

    /// Says whether a token can carry a ticket.
    pub(crate) fn check_ticket(ticket: &Ticket) -> Result<(), TicketError> {
        ticket.mint(&Issuer::new(), Duration::ZERO, SERVER_ADDRESS).map(drop)
    }

    /// Adds a player who will begin to connect, and returns their index.
    ///
    /// # Panics
    /// If no token can carry the ticket.
    pub fn connect(&mut self, ticket: Ticket, conditions: Conditions) -> usize {
        let token = ticket.mint(&self.issuer, self.now, SERVER_ADDRESS).expect("a valid ticket");
        let seed = (self.seed << 20) + 2 * self.players.len() as u64;
        self.players.push(Player::new(token, conditions, seed, self.now));
        self.players.len() - 1
    }

    /// Adds a player, runs until they are playing, and returns their index.
    ///
    /// # Panics
    /// If they do not get in.
    pub fn join(&mut self, ticket: Ticket, conditions: Conditions) -> usize {
        let index = self.connect(ticket, conditions);
        let is_in = self.run_until(JOIN_TIME_MAX, |harness| harness.players[index].client.session().is_playing());
        assert!(is_in, "the player did not get in: {:?}", self.players[index].ending);
        index
    }

    /// Swaps in a game that [`Game::reload`] made from the present one. Clients fetch it as they hear of it.
    pub fn reload(&mut self, game: Game) {
        self.server.reload(Content::encode(Arc::new(game), self.server.content().schema.clone()).0);
    }

    /// Changes the space that a character is in, as the game's own systems could. A recovery repeats it.
    ///
    /// # Panics
    /// If nobody of that name is in the world.
    pub fn command(&mut self, character: &str, command: Command) -> Result<UnitId, CommandError> {
        let zone = self.server.zone_of(character).unwrap_or_else(|| panic!("`{character}` is not in the world"));
        self.server.apply(Action::Command(zone, command))
    }

    /// Lets time pass.
    pub fn run(&mut self, time: Duration) {
        self.run_until(time, |_| false);
    }

    /// Lets time pass until `is_done`, which is asked every millisecond, and says whether that came in time.
    pub fn run_until(&mut self, time_max: Duration, mut is_done: impl FnMut(&mut Self) -> bool) -> bool {
        let deadline = self.now + time_max;
        while self.now < deadline {
            self.now += TIME_STEP;
            self.players.iter_mut().for_each(|player| player.advance(self.now, &self.server, &self.issuer));
            self.advance_server();
            if is_done(self) {
                return true;
            }
        }
        false
    }

    /// Lets time pass until a player has run one more frame.
    pub fn run_frame(&mut self, player: usize) {
        let frame_count = self.players[player].frame_count;
        self.run_until(JOIN_TIME_MAX, |harness| harness.players[player].frame_count > frame_count);
    }

    fn advance_server(&mut self) {
        let Self { server, players, gateway, inbox, outbox, metronome, now, .. } = self;
        let now = *now;
        for index in 0..players.len() {
            // A player's address is their index.
            let from = SocketAddr::new(Ipv4Addr::from_bits(index as u32).into(), 1);
            while let Some(mut datagram) = players[index].up.receive(now) {
                gateway.receive(now, from, &mut datagram, route(players, now));
            }
        }
        if metronome.due() <= now {
            gateway.hand_over(now, inbox, route(players, now));
            server.tick(inbox, outbox);
            if let Some(fault) = server.faults().next().filter(|_| !self.is_forgiving) {
                panic!("{fault}");
            }
            outbox.iter().for_each(|(client, payload)| gateway.send(now, client, payload, route(players, now)));
            outbox.hang_ups.iter().for_each(|&client| gateway.hang_up(client, route(players, now)));
            outbox.clear();
            metronome.advance(now);
            self.persist();
        }
    }
}

fn route(players: &mut [Player], now: Duration) -> impl FnMut(SocketAddr, &[u8]) {
    move |to, datagram| {
        if let SocketAddr::V4(to) = to {
            players[to.ip().to_bits() as usize].down.send(now, datagram);
        }
    }
}
