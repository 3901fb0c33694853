//! The clients' connections. A session is not a unit: it plays one for a while, and another may take that over.

mod session;
mod stream;

use std::time::Duration;

use tickwright_net::{
    ClientId, MAIL_BYTES_MAX, Ticket,
    wire::{Notice, ReliableMessage},
};

pub(crate) use session::{Phase, Session};

/// Every session, and which of them are awake: those that are not playing, or have something to send.
#[derive(Default)]
pub(crate) struct Sessions {
    /// By client index.
    all: Vec<Option<Session>>,
    awake: Vec<ClientId>,
}

impl Sessions {
    pub fn open(&mut self, client: ClientId, ticket: Ticket, now: Duration) {
        if self.all.len() <= client.index() {
            self.all.resize_with(client.index() + 1, || None);
        }
        self.all[client.index()] = Some(Session::new(client, ticket, now));
        self.wake(client);
    }

    pub fn close(&mut self, client: ClientId) {
        if let Some(slot) = self.all.get_mut(client.index()) {
            slot.take_if(|session| session.client == client);
        }
    }

    /// A client's session, unless the id is from an earlier connection.
    #[inline]
    pub fn get(&self, client: ClientId) -> Option<&Session> {
        self.all.get(client.index())?.as_ref().filter(|session| session.client == client)
    }

    pub fn get_mut(&mut self, client: ClientId) -> Option<&mut Session> {
        self.all.get_mut(client.index())?.as_mut().filter(|session| session.client == client)
    }

    pub fn name_of(&self, client: ClientId) -> Option<&str> {
        Some(&self.get(client)?.details.ticket.name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Session> {
        self.all.iter().flatten()
    }

    /// Those that have said hello, and have not been dismissed.
    pub fn greeted(&self) -> Vec<ClientId> {
        let is_greeted = |session: &&Session| !matches!(session.phase, Phase::Greeting | Phase::Dismissed(_));
        self.iter().filter(is_greeted).map(|session| session.client).collect()
    }

    /// A session, which will be updated at the end of this tick.
    pub fn wake(&mut self, client: ClientId) -> Option<&mut Session> {
        let session = self.all.get_mut(client.index())?.as_mut().filter(|session| session.client == client)?;
        if !std::mem::replace(&mut session.details.is_awake, true) {
            self.awake.push(client);
        }
        Some(session)
    }

    /// Those that are awake. Any that needs another update has to be woken again.
    pub fn take_awake(&mut self) -> Vec<ClientId> {
        let awake = std::mem::take(&mut self.awake);
        for &client in &awake {
            if let Some(session) = self.get_mut(client) {
                session.details.is_awake = false;
            }
        }
        awake
    }

    pub fn send(&mut self, client: ClientId, message: ReliableMessage) {
        if let Some(session) = self.wake(client) {
            session.details.mailbox.send(message);
        }
    }

    /// Sends one client a notice of the server's own, which it must not miss.
    pub fn notify(&mut self, client: ClientId, notice: &Notice) {
        self.send(client, ReliableMessage::new(notice).expect("the server's own notices are short"));
    }

    pub fn notify_all(&mut self, notice: &Notice) {
        self.greeted().into_iter().for_each(|client| self.notify(client, notice));
    }

    /// Sends any notice. A client that is far behind misses it, which leaves room for what it must not miss.
    pub fn broadcast(&mut self, clients: impl IntoIterator<Item = ClientId>, notice: &Notice) -> Result<(), String> {
        let message = ReliableMessage::new(notice).ok_or("that is too long")?;
        for client in clients {
            if self.get(client).is_some_and(|session| session.details.mailbox.backlog_bytes() < MAIL_BYTES_MAX / 2) {
                self.send(client, message.clone());
            }
        }
        Ok(())
    }

    /// Tells a client why its request was not granted.
    pub fn refuse(&mut self, client: ClientId, reason: String) {
        // The server's reasons are short.
        _ = self.broadcast([client], &Notice::Refused(reason));
    }
}
