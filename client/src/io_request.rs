//! The I/O that a [`ConnectionDriver`](crate::ConnectionDriver) asks for, and how a server's HTTP answers are read.

use std::{fmt::Display, net::SocketAddr, time::Duration};

use tickwright_net::{
    CONTENT_BYTES_MAX, Content, ContentHash, GuestLogin, Pass, Refusal, TokenGrant, netcode::ConnectToken,
};

use crate::{Error, Transport, decode_token};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(10);
/// Short, since the network may have changed under it, and the next try may find the way.
const RESUME_TIMEOUT: Duration = Duration::from_secs(2);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);
/// The limit for every answer except content. A token takes under 3 KB.
const ANSWER_BYTES_MAX: usize = 64 << 10;

/// Something for the host of a [`ConnectionDriver`](crate::ConnectionDriver) to begin, without waiting for it.
pub enum IoRequest {
    /// Make an HTTP request, and hand back what [`Fetch::read`] makes of its outcome.
    Fetch(Fetch),
    /// Close the socket, if there is one, and open another. Datagrams may be dropped until it is open.
    Open(Destination),
}

/// Where a socket leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A UDP port.
    Udp(SocketAddr),
    /// A `ws` or `wss` URL. Each binary message is one datagram.
    WebSocket(String),
}

/// One HTTP request.
pub struct Fetch {
    pub(crate) server_url: ServerUrl,
    pub(crate) kind: FetchKind,
}

pub(crate) enum FetchKind {
    Guest(GuestLogin),
    Resume(Pass),
    Content(ContentHash),
}

/// The result of a [`Fetch`].
pub struct Fetched(pub(crate) Outcome);

pub(crate) enum Outcome {
    Guest(Result<ConnectToken, Error>),
    Resume(Result<ConnectToken, Error>),
    Content(ContentHash, Result<Content, Error>),
}

/// An HTTP answer's status and body, or why there was none.
pub type Reply<'a> = Result<(u16, &'a [u8]), &'a str>;

impl Fetch {
    /// What to ask for.
    pub fn url(&self) -> String {
        let ServerUrl(server_url) = &self.server_url;
        match &self.kind {
            FetchKind::Guest(_) => format!("{server_url}/login"),
            FetchKind::Resume(_) => format!("{server_url}/resume"),
            FetchKind::Content(hash) => format!("{server_url}/content/{hash}"),
        }
    }

    /// What to `POST`, with any content type or none. Without a body, the request is a `GET`.
    pub fn body(&self) -> Option<Vec<u8>> {
        match &self.kind {
            FetchKind::Guest(login) => Some(serde_json::to_vec(login).expect("it is plain data")),
            FetchKind::Resume(pass) => Some(pass.claim.clone()),
            FetchKind::Content(_) => None,
        }
    }

    /// When to give up on it.
    pub fn timeout(&self) -> Duration {
        match self.kind {
            FetchKind::Guest(_) => LOGIN_TIMEOUT,
            FetchKind::Resume(_) => RESUME_TIMEOUT,
            FetchKind::Content(_) => DOWNLOAD_TIMEOUT,
        }
    }

    /// The longest answer that is worth reading.
    pub fn answer_bytes_max(&self) -> usize {
        if matches!(self.kind, FetchKind::Content(_)) { CONTENT_BYTES_MAX } else { ANSWER_BYTES_MAX }
    }

    /// Checks and decodes the reply. For content that takes a while, so it may be done on any thread.
    pub fn read(self, reply: Reply) -> Fetched {
        let Self { server_url, kind } = self;
        Fetched(match kind {
            FetchKind::Guest(_) => Outcome::Guest(server_url.read_grant(reply)),
            FetchKind::Resume(pass) => Outcome::Resume(server_url.read_resumption(&pass, reply)),
            FetchKind::Content(hash) => Outcome::Content(hash, server_url.read_content(hash, reply)),
        })
    }
}

/// The URL of a server's HTTP side, with no slash at its end.
#[derive(Clone)]
pub(crate) struct ServerUrl(String);

impl ServerUrl {
    pub fn new(server: &str) -> Self {
        let (scheme, rest) = server.split_once("://").unwrap_or(("http", server));
        Self(format!("{}://{}", scheme.replacen("ws", "http", 1), rest.trim_end_matches('/')))
    }

    pub fn destination(&self, transport: Transport, udp_address: SocketAddr) -> Destination {
        match transport {
            Transport::Udp => Destination::Udp(udp_address),
            Transport::WebSocket => Destination::WebSocket(format!("{}/play", self.0.replacen("http", "ws", 1))),
        }
    }

    pub fn read_grant(&self, reply: Reply) -> Result<ConnectToken, Error> {
        let grant: TokenGrant = serde_json::from_slice(self.accept(reply)?).map_err(|error| self.unreadable(error))?;
        decode_token(&grant.token)
    }

    pub fn read_resumption(&self, pass: &Pass, reply: Reply) -> Result<ConnectToken, Error> {
        pass.open(self.accept(reply)?).ok_or_else(|| self.unreadable("the token is sealed with another key"))
    }

    pub fn read_content(&self, hash: ContentHash, reply: Reply) -> Result<Content, Error> {
        Content::decode(hash, self.accept(reply)?).map_err(|error| self.unreadable(error))
    }

    fn accept<'a>(&self, reply: Reply<'a>) -> Result<&'a [u8], Error> {
        match reply.map_err(|cause| Error::Unreachable(format!("cannot reach {}: {cause}", self.0)))? {
            (200..300, body) => Ok(body),
            (status, body) => Err(match serde_json::from_slice(body) {
                Ok(Refusal { error }) => Error::Refused(error),
                Err(_) => self.unreadable(format_args!("status {status}")),
            }),
        }
    }

    fn unreadable(&self, cause: impl Display) -> Error {
        Error::Unreadable(format!("{} does not answer as a Tickwright server does: {cause}", self.0))
    }
}
