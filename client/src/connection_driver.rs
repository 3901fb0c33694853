//! Every decision that a connection makes, with none of its I/O: what to fetch, when to try again, and which socket.

use std::{
    mem,
    ops::{Deref, DerefMut},
    time::Duration,
};

use tickwright_net::{GuestLogin, netcode::ConnectToken};

use crate::{
    Client, Encrypted, Endpoint, Error, Fetch, Fetched, IoRequest, Login, Transport,
    encrypted::DEFAULT_PATIENCE,
    io_request::{FetchKind, Outcome, ServerUrl},
    login::Credentials,
};

/// How long the first handshake waits for an answer over UDP, which is twenty requests, before it tries WebSocket.
const FIRST_ANSWER_WAIT: Duration = Duration::from_secs(2);
const DOWNLOAD_RETRY_PAUSE: Duration = Duration::from_millis(500);

/// A player's connection, for a host that does its own I/O. It dereferences to the [`Client`].
///
/// In each frame the host passes in what has arrived ([`receive`](Self::receive), [`finish_fetch`](Self::finish_fetch),
/// [`lose_socket`](Self::lose_socket)), starts each [I/O request](Self::next_io_request), and then calls
/// [`update`](Self::update). The time may come from any monotonic clock.
pub struct ConnectionDriver {
    login: LoginState,
    server_url: ServerUrl,
    /// The guest login, until its request has been made.
    guest: Option<GuestLogin>,
    patience: Duration,
    transport: Transport,
    may_switch: bool,
    socket: SocketState,
    /// Why the last socket failed, until one is answered.
    socket_error: Option<String>,
    is_resuming: bool,
    /// None while a download is under way. Play goes on meanwhile.
    download_at: Option<Duration>,
    ending: Option<Error>,
}

enum LoginState {
    LoggingIn(Box<Client>),
    Admitted(Box<Encrypted<Client>>),
}

#[derive(Clone, Copy, PartialEq)]
enum SocketState {
    /// The host has yet to be told to open it.
    Due,
    OpenedAt(Duration),
    /// It has been open for a while, and the first token has had no answer.
    Ignored,
    Lost,
}

impl ConnectionDriver {
    /// Begins to join.
    pub fn new(Login { server, credentials, only }: Login, now: Duration) -> Self {
        let mut driver = Self {
            login: LoginState::LoggingIn(Box::default()),
            server_url: ServerUrl::new(&server),
            guest: None,
            patience: DEFAULT_PATIENCE,
            transport: only.unwrap_or(Transport::Udp),
            may_switch: only.is_none(),
            socket: SocketState::Due,
            socket_error: None,
            is_resuming: false,
            download_at: Some(now),
            ending: None,
        };
        match credentials {
            Credentials::Guest(guest) => driver.guest = Some(guest),
            Credentials::Token(token) => driver.use_token(*token, now),
        }
        driver
    }

    /// Takes in a datagram from the socket.
    pub fn receive(&mut self, now: Duration, datagram: &mut [u8]) {
        if let LoginState::Admitted(client) = &mut self.login
            && client.receive(now, datagram)
        {
            self.socket_error = None;
        }
    }

    /// Takes the result of a fetch. The host must finish every fetch, even one that failed.
    pub fn finish_fetch(&mut self, now: Duration, Fetched(outcome): Fetched) {
        match outcome {
            Outcome::Guest(Ok(token)) => self.use_token(token, now),
            Outcome::Guest(Err(error)) => self.end(error),
            Outcome::Resume(token) => {
                self.is_resuming = false;
                token.into_iter().for_each(|token| self.use_token(token, now));
            }
            Outcome::Content(_, Ok(content)) => {
                self.download_at = Some(now);
                self.begin(&content);
            }
            // The failure matters only for the first join. Outdated content is not needed, and during play the old
            // tables work until the next try.
            Outcome::Content(hash, Err(error)) => {
                self.download_at = Some(now + DOWNLOAD_RETRY_PAUSE);
                if self.session().wanted_content() == Some(hash) && self.session().pass().is_none() {
                    self.end(error);
                }
            }
        }
    }

    /// Reports that the newest socket could not be opened, or has closed. `cause` may appear in an error.
    pub fn lose_socket(&mut self, cause: &str) {
        let LoginState::Admitted(client) = &mut self.login else { return };
        let hint = match self.socket {
            SocketState::Due | SocketState::Lost => return,
            SocketState::OpenedAt(_) => "",
            SocketState::Ignored => "; or else the token is used or too old",
        };
        let had_error = self.socket_error.replace(cause.into()).is_some();
        self.socket = SocketState::Lost;
        // A UDP socket also reports temporary errors, so with UDP only silence leads to a new token and socket.
        if self.transport == Transport::WebSocket {
            client.lose_connection();
        }
        if client.is_unanswered() && client.resume_count() == 0 {
            if self.may_switch && !had_error {
                self.switch_transport();
            } else {
                self.end(Error::Unreachable(format!("{cause}{hint}")));
            }
        }
    }

    /// The next thing for the host to do. Call it until it gives none.
    pub fn next_io_request(&mut self, now: Duration) -> Option<IoRequest> {
        if self.ending.is_some() {
            return None;
        }
        if self.is_ignored(now) {
            self.socket = SocketState::Ignored;
            if self.may_switch && self.transport == Transport::Udp && self.socket_error.is_none() {
                self.switch_transport();
            }
        }
        let kind = match &mut self.login {
            LoginState::LoggingIn(_) => FetchKind::Guest(self.guest.take()?),
            LoginState::Admitted(client) if self.socket == SocketState::Due => {
                self.socket = SocketState::OpenedAt(now);
                return Some(IoRequest::Open(self.server_url.destination(self.transport, client.server_address())));
            }
            LoginState::Admitted(client) => match (!self.is_resuming).then(|| client.take_pass(now)).flatten() {
                Some(pass) => {
                    self.is_resuming = true;
                    FetchKind::Resume(pass)
                }
                None => {
                    let hash = client.session().wanted_content()?;
                    self.download_at.take_if(|at| *at <= now)?;
                    FetchKind::Content(hash)
                }
            },
        };
        Some(IoRequest::Fetch(Fetch { server_url: self.server_url.clone(), kind }))
    }

    /// Takes the steps that are due, and hands `send` any datagrams. It fails once the session is over, and says why.
    pub fn update(&mut self, now: Duration, mut send: impl FnMut(&[u8])) -> Result<(), Error> {
        if let Some(why) = self.ending.clone() {
            self.disconnect(send);
            return Err(why);
        }
        let LoginState::Admitted(client) = &mut self.login else { return Ok(()) };
        client.patience = self.patience;
        // A new token that went out by the old socket would be tied to it.
        let is_open = self.socket != SocketState::Due;
        let outcome = client.update(now, |datagram| {
            if is_open {
                send(datagram);
            }
        });
        self.ending = outcome.err().map(|error| match (error, &self.socket_error) {
            (Error::Unreachable(why), Some(trouble)) => Error::Unreachable(format!("{why}; {trouble}")),
            (error, _) => error,
        });
        self.ending.clone().map_or(Ok(()), Err)
    }

    /// Tells the server that the player has left, so that it need not wait for the timeout.
    pub fn disconnect(&mut self, send: impl FnMut(&[u8])) {
        self.end(Error::Unreachable("disconnected".into()));
        if let LoginState::Admitted(client) = &mut self.login {
            client.disconnect(send);
        }
    }

    /// Whether the player's unit is in the world. It is not while joining, nor for a moment while reconnecting.
    pub fn is_playing(&self) -> bool {
        self.ending.is_none() && self.session().is_playing()
    }

    /// Whether it has lost touch with the server, and is trying to get back in.
    pub fn is_reconnecting(&self) -> bool {
        matches!(&self.login, LoginState::Admitted(client) if client.is_reconnecting())
    }

    /// Sets how long it tries to reconnect before [`update`](Self::update) fails. The default is 30 s.
    pub fn set_patience(&mut self, patience: Duration) {
        self.patience = patience;
    }

    /// The kind of socket that is in use, or is being tried.
    pub fn transport(&self) -> Transport {
        self.transport
    }

    /// Has the next update publish the last one's events again, because the game has not seen them.
    pub fn hold_events(&mut self) {
        Client::hold_events(self);
    }

    fn use_token(&mut self, token: ConnectToken, now: Duration) {
        match &mut self.login {
            LoginState::LoggingIn(client) => {
                self.login = LoginState::Admitted(Box::new(Encrypted::new(mem::take(&mut **client), token, now)));
            }
            LoginState::Admitted(client) => {
                let was_unanswered = client.is_unanswered();
                if client.resume(token, now) {
                    // A new socket in any case, since the machine's address may be what changed.
                    self.socket = SocketState::Due;
                    if was_unanswered && self.may_switch {
                        self.switch_transport();
                    }
                }
            }
        }
    }

    fn is_ignored(&self, now: Duration) -> bool {
        let (LoginState::Admitted(client), SocketState::OpenedAt(opened_at)) = (&self.login, self.socket) else {
            return false;
        };
        client.resume_count() == 0 && client.is_unanswered() && now >= opened_at + FIRST_ANSWER_WAIT
    }

    fn switch_transport(&mut self) {
        self.socket = SocketState::Due;
        self.transport = match self.transport {
            Transport::Udp => Transport::WebSocket,
            Transport::WebSocket => Transport::Udp,
        };
    }

    fn end(&mut self, why: Error) {
        self.ending.get_or_insert(why);
    }
}

impl Deref for ConnectionDriver {
    type Target = Client;

    fn deref(&self) -> &Client {
        match &self.login {
            LoginState::LoggingIn(client) => client,
            LoginState::Admitted(client) => client,
        }
    }
}

impl DerefMut for ConnectionDriver {
    fn deref_mut(&mut self) -> &mut Client {
        match &mut self.login {
            LoginState::LoggingIn(client) => client,
            LoginState::Admitted(client) => client,
        }
    }
}
