//! One bot: a real client on a real socket, perhaps behind a simulated bad link.

use std::{io, net::UdpSocket, time::Duration};

use rand::Rng;
use tickwright_client::{Client, Content, Encrypted, Endpoint, Error, Input, Session, open_socket};
use tickwright_net::{
    Conditions, Pipe,
    netcode::{ConnectToken, DATAGRAM_BYTES_MAX},
};

use super::Wanderer;

/// A full client runs as a game would. A blind one wakes once a tick.
const FULL_FRAME_INTERVAL: Duration = Duration::from_nanos(1_000_000_000 / 60);
const JOINING_FRAME_INTERVAL: Duration = Duration::from_millis(30);

/// To stay cheap, most bots confirm snapshots without decoding them.
pub(super) enum Brain {
    Full(Box<Client>),
    Blind(Box<Session>),
}

pub(super) struct Bot {
    pub client: Encrypted<Brain>,
    pub received_bytes: u64,
    socket: UdpSocket,
    /// Up and down. Without it, datagrams go straight to and from the socket.
    link: Option<Box<[Pipe; 2]>>,
    wanderer: Wanderer,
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
            link: (conditions != Conditions::default()).then(pipes),
            wanderer: Wanderer::default(),
            frame_interval: JOINING_FRAME_INTERVAL,
            next_frame_at: now,
        })
    }

    /// Starts play. `phase` is a share of a frame, by which to keep out of step with other bots.
    pub fn begin(&mut self, content: &Content, phase: f64) {
        let tick_interval = Duration::from_secs(1) / content.game.settings.tick_hz;
        self.frame_interval = match *self.client {
            Brain::Full(_) => FULL_FRAME_INTERVAL.min(tick_interval),
            Brain::Blind(_) => tick_interval,
        };
        self.next_frame_at += self.frame_interval.mul_f64(phase);
        self.client.begin(content);
    }

    /// Does what is due, giving `note` each feedback time if it is a full client, and says when to be woken next.
    pub fn wake(
        &mut self,
        now: Duration,
        random: &mut impl Rng,
        note: impl FnMut(Duration),
    ) -> Result<Duration, Error> {
        if now >= self.next_frame_at {
            // Frames that were missed are skipped, keeping the phase.
            let frames_due = (now - self.next_frame_at).div_duration_f64(self.frame_interval) as u32 + 1;
            self.next_frame_at += self.frame_interval * frames_due;
            self.run_frame(now, random, note)?;
        }
        let Some([up, _]) = self.link.as_deref_mut() else { return Ok(self.next_frame_at) };
        while let Some(datagram) = up.receive(now) {
            drop(self.socket.send(&datagram));
        }
        Ok(up.next_arrival().map_or(self.next_frame_at, |arrival| arrival.min(self.next_frame_at)))
    }

    pub fn leave(&mut self) {
        self.client.disconnect(|datagram| drop(self.socket.send(datagram)));
    }

    fn run_frame(&mut self, now: Duration, random: &mut impl Rng, mut note: impl FnMut(Duration)) -> Result<(), Error> {
        let Self { client, socket, link, received_bytes, .. } = self;
        let mut deliver = |datagram: &mut [u8]| {
            *received_bytes += datagram.len() as u64;
            if client.receive(now, datagram) && matches!(**client, Brain::Full(_)) {
                client.session().feedback().iter().copied().for_each(&mut note);
            }
        };
        let mut buffer = [0; DATAGRAM_BYTES_MAX];
        while let Ok(length) = socket.recv(&mut buffer) {
            match link.as_deref_mut() {
                Some([_, down]) => down.send(now, &buffer[..length]),
                None => deliver(&mut buffer[..length]),
            }
        }
        while let Some(mut datagram) = link.as_deref_mut().and_then(|[_, down]| down.receive(now)) {
            deliver(&mut datagram);
        }
        client.set_input(self.wanderer.input(now, random));
        client.update(now, |datagram| match link.as_deref_mut() {
            Some([up, _]) => up.send(now, datagram),
            None => drop(socket.send(datagram)),
        })
    }
}

impl Brain {
    fn set_input(&mut self, input: Input) {
        match self {
            Self::Full(client) => client.set_input(input),
            Self::Blind(session) => session.input = input,
        }
    }
}

impl Endpoint for Brain {
    fn receive(&mut self, now: Duration, payload: &[u8]) {
        match self {
            Self::Full(client) => client.receive(now, payload),
            Self::Blind(session) => session.receive(now, payload),
        }
    }

    fn update(&mut self, now: Duration, send: impl FnMut(&[u8])) {
        match self {
            Self::Full(client) => client.update(now, send),
            Self::Blind(session) => session.update(now, send),
        }
    }

    fn begin(&mut self, content: &Content) {
        match self {
            Self::Full(client) => client.begin(content),
            Self::Blind(session) => session.begin(content),
        }
    }

    fn session(&self) -> &Session {
        match self {
            Self::Full(client) => client.session(),
            Self::Blind(session) => session,
        }
    }
}
