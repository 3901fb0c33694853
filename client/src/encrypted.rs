//! An endpoint inside a netcode connection, which it replaces when that is lost. It is still handed bytes and the time.

use std::{
    net::SocketAddr,
    ops::{Deref, DerefMut},
    time::Duration,
};

use tickwright_net::{
    Pass,
    netcode::{self, ClientState, ConnectToken},
};

use crate::{Endpoint, Error};

/// A server speaks at least ten times a second, even while its game is paused.
const SILENCE_MAX: Duration = Duration::from_secs(1);
const ASKING_INTERVAL: Duration = Duration::from_millis(250);
/// A longer gap between updates, as in a frozen browser tab, does not count as time spent reconnecting.
const COUNTED_GAP_MAX: Duration = Duration::from_secs(2);
pub(crate) const DEFAULT_PATIENCE: Duration = Duration::from_secs(30);

/// Speaks datagrams on behalf of an [`Endpoint`], which it dereferences to.
pub struct Encrypted<E> {
    /// How long it goes on trying to get back into a game that it has lost touch with: 30 s, unless changed.
    pub patience: Duration,
    netcode: netcode::Client,
    endpoint: E,
    /// For how long it has tried since it lost touch, until it is playing again.
    lost_for: Option<Duration>,
    updated_at: Duration,
    ask_at: Duration,
    resume_count: u32,
    has_left: bool,
}

impl<E: Endpoint> Encrypted<E> {
    /// Spends a token on a connection.
    pub fn new(endpoint: E, token: ConnectToken, now: Duration) -> Self {
        Self {
            patience: DEFAULT_PATIENCE,
            netcode: netcode::Client::new(token, now),
            endpoint,
            lost_for: None,
            updated_at: now,
            ask_at: Duration::ZERO,
            resume_count: 0,
            has_left: false,
        }
    }

    /// Where datagrams are to be sent.
    pub fn server_address(&self) -> SocketAddr {
        self.netcode.server_address()
    }

    /// Takes in a datagram from the server, and says whether it held an authentic payload.
    pub fn receive(&mut self, now: Duration, datagram: &mut [u8]) -> bool {
        let Some(payload) = self.netcode.receive(now, datagram) else { return false };
        self.endpoint.receive(now, payload);
        true
    }

    /// Advances to `now`, and hands `send` any datagrams that are due. Fails once the session is over.
    pub fn update(&mut self, now: Duration, mut send: impl FnMut(&[u8])) -> Result<(), Error> {
        if let Some(why) = self.endpoint.session().ending() {
            self.netcode.disconnect(send);
            return Err(why.clone());
        }
        if self.endpoint.session().interruption().is_some() {
            self.netcode.disconnect(&mut send);
        }
        // Without a connection it sends nothing, but the game's frame still has to move on.
        if self.netcode.state() == ClientState::Connected || self.lost_for.is_some() {
            self.endpoint.update(now, |payload| self.netcode.send(now, payload, &mut send));
        }
        self.netcode.update(now, send);

        let state = self.netcode.state();
        let session = self.endpoint.session();
        let gap = now.saturating_sub(std::mem::replace(&mut self.updated_at, now));
        self.lost_for = self.lost_for.map(|time| time + gap.min(COUNTED_GAP_MAX));
        if self.is_out_of_touch(now) {
            self.lost_for.get_or_insert_default();
        } else if session.is_playing() {
            self.lost_for = None;
        }
        let may_resume = session.pass().is_some() && !self.has_left;
        let is_out_of_patience = self.is_out_of_touch(now) && self.lost_for >= Some(self.patience);
        if !(if may_resume { is_out_of_patience } else { state.is_closed() }) {
            return Ok(());
        }
        Err(match (session.interruption(), state) {
            (Some(reason), _) => Error::Refused(reason.into()),
            (None, _) if may_resume => Error::Unreachable("the server stopped answering".into()),
            (None, ClientState::RequestTimedOut) => {
                Error::Unreachable(format!("{state}: its port is out of reach, or the token is used or too old"))
            }
            (None, _) => Error::Unreachable(state.to_string()),
        })
    }

    /// Whether it has lost touch with the server, and is not yet playing again.
    pub fn is_reconnecting(&self) -> bool {
        self.lost_for.is_some() && self.endpoint.session().pass().is_some()
    }

    /// Whether the server has yet to answer the newest token.
    pub(crate) fn is_unanswered(&self) -> bool {
        matches!(self.netcode.state(), ClientState::SendingRequest | ClientState::RequestTimedOut)
    }

    /// Gives up a connection whose socket has closed, without waiting for its silence.
    pub(crate) fn lose_connection(&mut self) {
        if self.netcode.state() == ClientState::Connected {
            self.netcode.disconnect(|_| {});
            self.ask_at = Duration::ZERO;
        }
    }

    /// How often it has taken a new connection.
    pub fn resume_count(&self) -> u32 {
        self.resume_count
    }

    /// While the connection is lost, returns the pass a few times a second. The pass gets a token for
    /// [`resume`](Self::resume).
    pub fn take_pass(&mut self, now: Duration) -> Option<Pass> {
        let is_due = self.is_out_of_touch(now) && now >= self.ask_at && !self.has_left;
        let session = self.endpoint.session();
        let pass = session.pass().filter(|_| is_due && session.ending().is_none())?.clone();
        self.ask_at = now + ASKING_INTERVAL;
        Some(pass)
    }

    /// Begins the session again on a new connection, unless the old one has come back meanwhile. Says whether it did.
    pub fn resume(&mut self, token: ConnectToken, now: Duration) -> bool {
        let is_needed = self.is_out_of_touch(now);
        if is_needed {
            (self.netcode, self.resume_count) = (netcode::Client::new(token, now), self.resume_count + 1);
            // Over a slow link, the handshake can take longer than `SILENCE_MAX`.
            self.ask_at = now + 2 * SILENCE_MAX;
            self.endpoint.restart();
        }
        is_needed
    }

    /// Tells the server that the player has left, so that it need not wait for the timeout.
    pub fn disconnect(&mut self, send: impl FnMut(&[u8])) {
        self.has_left = true;
        self.netcode.disconnect(send);
    }

    fn is_out_of_touch(&self, now: Duration) -> bool {
        self.netcode.state().is_closed() || self.netcode.silence(now) >= SILENCE_MAX
    }
}

impl<E> Deref for Encrypted<E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.endpoint
    }
}

impl<E> DerefMut for Encrypted<E> {
    fn deref_mut(&mut self) -> &mut E {
        &mut self.endpoint
    }
}
