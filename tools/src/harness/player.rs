//! One of a harness's clients, with the game loop and the link that a real machine would give it.

use std::time::Duration;

use tickwright_client::{Encrypted, Endpoint, Error, Event};
use tickwright_net::{
    Conditions, Pass, Pipe,
    netcode::{ConnectToken, Issuer},
    wire::Named,
};
use tickwright_server::Server;
use tickwright_sim::UnitId;

use super::{Hackable, SERVER_ADDRESS, TIME_STEP};

/// A client, its machine and its link.
pub struct Player {
    /// The client.
    pub client: Encrypted<Hackable>,
    /// Towards the server.
    pub up: Pipe,
    /// From the server.
    pub down: Pipe,
    /// How often its game updates: 60 times a second, unless changed.
    pub frame_interval: Duration,
    /// How fast its clock runs, against the server's.
    pub clock_rate: f64,
    /// Every event that it has had.
    pub events: Vec<Event>,
    /// The feedback time of every step that the server has answered.
    pub feedback: Vec<Duration>,
    /// How far each correction has moved its prediction.
    pub corrections_m: Vec<f32>,
    /// The length of every datagram that has reached it.
    pub datagram_bytes: Vec<usize>,
    /// Why it has stopped, if it has.
    pub ending: Option<Error>,
    /// How many frames it has run.
    pub frame_count: u64,
    clock: Duration,
    next_frame_at: Duration,
    /// The pass that it has shown, and when the answer comes.
    asking: Option<(Pass, Duration)>,
}

impl Player {
    pub(super) fn new(token: ConnectToken, conditions: Conditions, seed: u64, now: Duration) -> Self {
        Self {
            client: Encrypted::new(Hackable::default(), token, Duration::ZERO),
            up: Pipe::new(conditions, seed),
            down: Pipe::new(conditions, seed + 1),
            frame_interval: Duration::from_secs(1) / 60,
            clock_rate: 1.0,
            events: Vec::new(),
            feedback: Vec::new(),
            corrections_m: Vec::new(),
            datagram_bytes: Vec::new(),
            ending: None,
            frame_count: 0,
            clock: Duration::ZERO,
            next_frame_at: now,
            asking: None,
        }
    }

    /// The id of its unit.
    ///
    /// # Panics
    /// If it is not playing.
    pub fn unit(&self) -> UnitId {
        self.client.own().expect("the player is playing").id()
    }

    /// Every event of a type that it has had.
    pub fn heard<E: Named>(&self) -> Vec<E> {
        self.events.iter().filter_map(|event| if let Event::Happened(it) = event { it.get() } else { None }).collect()
    }

    /// Changes the link in both directions.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        (self.up.conditions, self.down.conditions) = (conditions, conditions);
    }

    pub(super) fn advance(&mut self, now: Duration, server: &Server, issuer: &Issuer) {
        self.clock += TIME_STEP.mul_f64(self.clock_rate);
        if now < self.next_frame_at || self.ending.is_some() {
            return;
        }
        self.next_frame_at += self.frame_interval;
        self.frame_count += 1;
        while let Some(mut datagram) = self.down.receive(now) {
            self.datagram_bytes.push(datagram.len());
            let count_before = self.client.corrections().count;
            if self.client.receive(self.clock, &mut datagram) {
                self.feedback.extend(self.client.session().feedback());
                let corrections = self.client.corrections();
                self.corrections_m.extend((corrections.count > count_before).then_some(corrections.latest_m));
            }
        }
        if self.client.session().wanted_content() == Some(server.content().hash) {
            self.client.begin(&server.content().as_fetched());
        }
        self.reconnect(now, server, issuer);
        match self.client.update(self.clock, |datagram| self.up.send(now, datagram)) {
            Ok(()) => self.events.extend_from_slice(self.client.events()),
            Err(why) => self.ending = Some(why),
        }
    }

    /// Asking for a token takes two round trips, and fails on a link that is dead either way.
    fn reconnect(&mut self, now: Duration, server: &Server, issuer: &Issuer) {
        if let Some((pass, _)) = self.asking.take_if(|(_, answered_at)| *answered_at <= now) {
            let (ticket, _) =
                server.passes.read(&pass.claim, &server.content().game.tables).expect("the server made it");
            self.client.resume(ticket.mint(issuer, now, SERVER_ADDRESS).expect("it has been in a token"), self.clock);
        } else if self.asking.is_none()
            && [&self.up, &self.down].iter().all(|pipe| pipe.conditions.loss_percent < 100.0)
        {
            let answered_at = now + Duration::from_secs_f64(2.0 * self.up.conditions.rtt_ms / 1000.0 + 0.05);
            self.asking = self.client.take_pass(self.clock).map(|pass| (pass, answered_at));
        }
    }
}
