//! One bot: a real client on a real socket, perhaps behind a simulated bad link.

use std::{io, net::UdpSocket, time::Duration};

use rand::Rng;
use tickwright_client::{Client, Content, Encrypted, Endpoint, Error, Surprise, open_socket};
use tickwright_net::{
    Conditions, Pipe,
    netcode::{ConnectToken, DATAGRAM_BYTES_MAX},
};

use super::Brain;

/// A full client runs as a game would. A blind one wakes once a tick.
const FULL_FRAME_INTERVAL: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// A full client's simulated link looks at the socket this often, so as to add little but its own delay.
const LINK_POLL_INTERVAL: Duration = Duration::from_millis(2);
const JOINING_FRAME_INTERVAL: Duration = Duration::from_millis(30);

/// What the full clients measure.
#[derive(Default)]
pub(super) struct Samples {
    pub feedback_ms: Vec<f32>,
    pub corrections_m: Vec<(Surprise, f32)>,
}

pub(super) struct Bot {
    pub client: Encrypted<Brain>,
    pub received_bytes: u64,
    pub sent_count: u64,
    socket: UdpSocket,
    /// Up and down. Without it, datagrams go straight to and from the socket.
    link: Option<Box<[Pipe; 2]>>,
    frame_interval: Duration,
    next_frame_at: Duration,
}

impl Bot {
    pub fn new(
        brain: Brain,
        token: ConnectToken,
        conditions: Conditions,
        seed: u64,
        now: Duration,
    ) -> io::Result<Self> {
        let client = Encrypted::new(brain, token, now);
        let pipes = || Box::new([2 * seed, 2 * seed + 1].map(|seed| Pipe::new(conditions, seed)));
        Ok(Self {
            socket: open_socket(client.server_address())?,
            client,
            received_bytes: 0,
            sent_count: 0,
            link: (conditions != Conditions::default()).then(pipes),
            frame_interval: JOINING_FRAME_INTERVAL,
            next_frame_at: now,
        })
    }

    /// Takes content. `phase` is a share of a frame, by which a bot that is joining keeps out of step with others.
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
        if let Some([_, down]) = self.link.as_deref_mut() {
            read_all(&self.socket, |datagram| down.send(now, datagram));
        }
        if now >= self.next_frame_at {
            // Frames that were missed are skipped, keeping the phase.
            let frames_due = (now - self.next_frame_at).div_duration_f64(self.frame_interval) as u32 + 1;
            self.next_frame_at += self.frame_interval * frames_due;
            self.run_frame(now, random, samples)?;
        }
        let Some([up, _]) = self.link.as_deref_mut() else { return Ok(self.next_frame_at) };
        while let Some(datagram) = up.receive(now) {
            drop(self.socket.send(&datagram));
        }
        let next_poll = self.client.full().map(|_| now + LINK_POLL_INTERVAL);
        Ok([up.next_arrival(), next_poll].into_iter().flatten().fold(self.next_frame_at, Duration::min))
    }

    pub fn leave(&mut self) {
        self.client.disconnect(|datagram| drop(self.socket.send(datagram)));
    }

    fn run_frame(
        &mut self,
        now: Duration,
        random: &mut impl Rng,
        mut samples: Option<&mut Samples>,
    ) -> Result<(), Error> {
        let Self { client, socket, link, received_bytes, .. } = self;
        let mut deliver = |datagram: &mut [u8]| {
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
        };
        match link.as_deref_mut() {
            Some([_, down]) => std::iter::from_fn(|| down.receive(now)).for_each(|mut datagram| deliver(&mut datagram)),
            None => read_all(socket, deliver),
        }
        client.think(now, random);
        client.update(now, |datagram| {
            self.sent_count += 1;
            match link.as_deref_mut() {
                Some([up, _]) => up.send(now, datagram),
                None => drop(socket.send(datagram)),
            }
        })
    }
}

fn read_all(socket: &UdpSocket, mut each: impl FnMut(&mut [u8])) {
    let mut buffer = [0; DATAGRAM_BYTES_MAX];
    while let Ok(length) = socket.recv(&mut buffer) {
        each(&mut buffer[..length]);
    }
}
