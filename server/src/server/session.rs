//! One client's connection. A session is not a unit: it plays one for a while, and another may take that over.

use std::time::Duration;

use tickwright_data::SpaceDef;
use tickwright_net::{
    ClientId, Mailbox, Ticket,
    wire::{Notice, ReliableMessage, ServerControl, Visit},
};

use super::{Address, ZoneId};
use crate::allowance::RateLimiter;

/// Every packet reads the first two fields, so the rest is kept out of their way.
pub(super) struct Session {
    pub client: ClientId,
    pub phase: Phase,
    pub details: Box<Details>,
}

#[derive(Default)]
pub(super) struct Details {
    pub ticket: Ticket,
    pub mailbox: Mailbox,
    /// For the phase to end, unless it is play.
    pub deadline: Duration,
    /// The stay that it was last told of, and where that is.
    pub visit: Visit,
    pub space: Option<SpaceDef>,
    pub has_played: bool,
    /// Whether it has been told that the server is too busy to let it in.
    pub was_held_back: bool,
    /// Who has asked it into a party, and until when that holds.
    pub invitations: Vec<(String, Duration)>,
    pub requests: RateLimiter,
    pub chat: RateLimiter,
    is_listed: bool,
}

pub(super) enum Phase {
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

/// Every session, and which of them need attention: those that are not playing, or have mail.
#[derive(Default)]
pub(super) struct Sessions {
    /// By client index.
    all: Vec<Option<Session>>,
    listed: Vec<ClientId>,
}

impl Sessions {
    pub fn open(&mut self, client: ClientId, ticket: Ticket, deadline: Duration) {
        if self.all.len() <= client.index() {
            self.all.resize_with(client.index() + 1, || None);
        }
        let details = Box::new(Details { ticket, deadline, ..Details::default() });
        self.all[client.index()] = Some(Session { client, phase: Phase::Greeting, details });
        self.rouse(client);
    }

    pub fn close(&mut self, client: ClientId) {
        self.all.get_mut(client.index()).and_then(|session| session.take_if(|it| it.client == client));
    }

    /// A client's session, unless the id is from an earlier connection.
    #[inline]
    pub fn get(&self, client: ClientId) -> Option<&Session> {
        self.all.get(client.index())?.as_ref().filter(|session| session.client == client)
    }

    pub fn get_mut(&mut self, client: ClientId) -> Option<&mut Session> {
        self.all.get_mut(client.index())?.as_mut().filter(|session| session.client == client)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Session> {
        self.all.iter().flatten()
    }

    /// A session, which will be attended to at the end of this tick.
    pub fn rouse(&mut self, client: ClientId) -> Option<&mut Session> {
        let session = self.all.get_mut(client.index())?.as_mut().filter(|session| session.client == client)?;
        if !std::mem::replace(&mut session.details.is_listed, true) {
            self.listed.push(client);
        }
        Some(session)
    }

    /// Swaps the list of those to attend to for an empty one. Any that need it again have to be roused again.
    pub fn take_listed(&mut self, empty: &mut Vec<ClientId>) {
        std::mem::swap(&mut self.listed, empty);
        for &client in &*empty {
            self.get_mut(client).into_iter().for_each(|session| session.details.is_listed = false);
        }
    }

    /// Sends one client a notice of the server's own.
    pub fn notify(&mut self, client: ClientId, notice: &Notice) {
        self.post(client, ReliableMessage::new(notice).expect("the server's own notices are short"));
    }

    pub fn post(&mut self, client: ClientId, letter: ReliableMessage) {
        self.rouse(client).into_iter().for_each(|session| session.details.mailbox.send(letter.clone()));
    }

    /// Those that have said hello, and have not been dismissed.
    pub fn greeted(&self) -> Vec<ClientId> {
        let is_greeted = |session: &&Session| !matches!(session.phase, Phase::Greeting | Phase::Dismissed(_));
        self.iter().filter(is_greeted).map(|session| session.client).collect()
    }
}
