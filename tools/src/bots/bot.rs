//! One bot: a real client on a real socket, perhaps behind a simulated bad link.

use std::{io, time::Duration};

use rand::Rng;
use tickwright_client::{Client, Content, Destination, Encrypted, Endpoint, Error, Socket, Surprise};
use tickwright_net::{Conditions, netcode::ConnectToken};

use super::BotController;
use crate::simulated_socket::SimulatedSocket;

/// A full client runs as a game would. A blind one wakes once a tick.
const FULL_FRAME_INTERVAL: Duration = Duration::from_nanos(1_000_000_000 / 60);
const JOINING_FRAME_INTERVAL: Duration = Duration::from_millis(30);

/// What the full clients measure.
#[derive(Default)]
pub(super) struct Samples {
    pub feedback_ms: Vec<f32>,
    pub corrections_m: Vec<(Surprise, f32)>,
}

pub(super) struct Bot {
    pub client: Encrypted<BotController>,
    pub received_bytes: u64,
    pub sent_count: u64,
    socket: SimulatedSocket,
    frame_interval: Duration,
    next_frame_at: Duration,
}

impl Bot {
    pub fn new(
        controller: BotController,
        token: ConnectToken,
        server: Destination,
        conditions: Conditions,
        seed: u64,
        now: Duration,
    ) -> io::Result<Self> {
        let client = Encrypted::new(controller, token, now);
        Ok(Self {
            socket: SimulatedSocket::open(server, conditions, seed)?,
            client,
            received_bytes: 0,
            sent_count: 0,
            frame_interval: JOINING_FRAME_INTERVAL,
            next_frame_at: now,
        })
    }

    /// Gives the client its content. A joining bot delays its frames by `phase` of a frame, to spread the load.
    pub fn begin(&mut self, content: &Content, phase: f64) {
        if !self.client.session().is_playing() {
            let tick_interval = Duration::from_secs(1) / content.game.settings.tick_hz;
            self.frame_interval = self.client.full().map_or(tick_interval, |_| FULL_FRAME_INTERVAL.min(tick_interval));
            self.next_frame_at += self.frame_interval.mul_f64(phase);
        }
        self.client.begin(content);
    }

    /// Does what is due, adding to `samples` if it is a full client, and says when to be woken next.
    pub fn wake(
        &mut self,
        now: Duration,
        random: &mut impl Rng,
        samples: Option<&mut Samples>,
    ) -> Result<Duration, Error> {
        self.socket.listen(now);
        if now >= self.next_frame_at {
            // Frames that were missed are skipped, keeping the phase.
            let frames_due = (now - self.next_frame_at).div_duration_f64(self.frame_interval) as u32 + 1;
            self.next_frame_at += self.frame_interval * frames_due;
            self.run_frame(now, random, samples)?;
        }
        let next_send = self.socket.flush(now);
        // Only a full client's timing is measured.
        let next_listen = self.client.full().and(self.socket.next_listen(now));
        Ok([next_send, next_listen].into_iter().flatten().fold(self.next_frame_at, Duration::min))
    }

    pub fn resume(&mut self, token: ConnectToken, server: Destination, now: Duration) {
        if let Ok(socket) = Socket::open(server)
            && self.client.resume(token, now)
        {
            self.socket.replace_socket(socket);
        }
    }

    pub fn leave(&mut self) {
        self.client.disconnect(|datagram| self.socket.send_at_once(datagram));
    }

    fn run_frame(
        &mut self,
        now: Duration,
        random: &mut impl Rng,
        mut samples: Option<&mut Samples>,
    ) -> Result<(), Error> {
        let Self { client, socket, received_bytes, .. } = self;
        socket.receive(now, |datagram| {
            *received_bytes += datagram.len() as u64;
            let before = client.full().map(Client::corrections);
            if client.receive(now, datagram)
                && let (Some(client), Some(samples)) = (client.full(), &mut samples)
            {
                samples.feedback_ms.extend(client.session().feedback().iter().map(|time| time.as_secs_f32() * 1e3));
                samples.corrections_m.extend(
                    Some(client.corrections())
                        .filter(|&it| Some(it) != before)
                        .map(|it| (it.latest_cause, it.latest_m)),
                );
            }
        });
        client.choose_input(now, random);
        client.update(now, |datagram| {
            self.sent_count += 1;
            socket.send(now, datagram);
        })
    }
}
