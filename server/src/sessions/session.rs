//! One client's connection.

use std::time::Duration;

use tickwright_data::SpaceDef;
use tickwright_net::{
    ClientId, MAIL_BYTES_MAX, Mailbox, Outbox, Ticket,
    wire::{Control, ServerControl, Visit},
};

use super::stream::Stream;
use crate::{
    address::{Address, ZoneId},
    rate::RateLimiter,
};

const GREETING_TIME_MAX: Duration = Duration::from_secs(10);
const LOADING_TIME_MAX: Duration = Duration::from_secs(150);
/// A farewell is repeated in every tick for this long, so that loss does not hide the reason.
const FAREWELL_TIME: Duration = Duration::from_secs(1);
const RELIABLE_PACKETS_PER_TICK_MAX: usize = 8;

/// Every packet reads the first two fields, so the rest is kept out of their way.
pub(crate) struct Session {
    pub client: ClientId,
    pub phase: Phase,
    pub details: Box<Details>,
}

#[derive(Default)]
pub(crate) struct Details {
    pub ticket: Ticket,
    pub mailbox: Mailbox,
    pub stream: Stream,
    /// For the phase to end, unless it is play.
    pub deadline: Duration,
    /// The visit that it was last told of, and where that is.
    pub visit: Visit,
    pub space: Option<SpaceDef>,
    pub has_played: bool,
    /// Whether it has been told that the server is too busy to let it in.
    pub was_held_back: bool,
    pub requests: RateLimiter,
    pub(super) is_awake: bool,
}

pub(crate) enum Phase {
    /// It has to say hello.
    Greeting,
    /// Its character is being fetched from the store.
    Claiming,
    /// It is fetching the content, while its space is opened.
    Loading(Box<Address>),
    Playing {
        zone: ZoneId,
        slot: usize,
    },
    /// It is being told why, until it leaves.
    Dismissed(Box<ServerControl>),
}

impl Session {
    pub(super) fn new(client: ClientId, ticket: Ticket, now: Duration) -> Self {
        let details = Details { ticket, deadline: now + GREETING_TIME_MAX, ..Details::default() };
        Self { client, phase: Phase::Greeting, details: Box::new(details) }
    }

    /// Begins a phase, with the time that it may take, and gives the one before.
    pub fn enter(&mut self, phase: Phase, now: Duration) -> Phase {
        let time_max = if matches!(phase, Phase::Dismissed(_)) { FAREWELL_TIME } else { LOADING_TIME_MAX };
        self.details.deadline = now + time_max;
        std::mem::replace(&mut self.phase, phase)
    }

    /// Whether so much waits for the client that it cannot be listening.
    pub fn is_too_far_behind(&self) -> bool {
        self.details.mailbox.backlog_bytes() > MAIL_BYTES_MAX || self.details.stream.is_overfull()
    }

    /// Sends the reliable packets that are due, and says whether there will be more.
    pub fn send_reliable(&mut self, now: Duration, outbox: &mut Outbox) -> bool {
        let Details { mailbox, stream, .. } = &mut *self.details;
        stream.feed(mailbox);
        for packet in std::iter::from_fn(|| mailbox.take_packet(now)).take(RELIABLE_PACKETS_PER_TICK_MAX) {
            outbox.push(self.client, |payload| ServerControl::Reliable(packet).write(payload));
        }
        !mailbox.is_idle()
    }
}
