//! A client's HTTP requests, made with blocking calls.

use std::{net::SocketAddr, time::Duration};

use tickwright_net::{Content, ContentHash, GuestLogin, Pass, netcode::ConnectToken};
use ureq::{
    Agent,
    http::{Uri, uri::Authority},
};

use crate::{
    Destination, Error, Fetch, Fetched, Reply, Transport,
    io_request::{FetchKind, ServerUrl},
};

/// For a connection, and then for the head of its answer.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

/// A server's HTTP side. Its calls block, and may be made from several threads.
#[derive(Clone)]
pub struct Lobby {
    server_url: ServerUrl,
    agent: Agent,
}

impl Lobby {
    /// The lobby at `host:port`, or at a URL such as `https://play.example.com` where a proxy adds TLS.
    pub fn new(server: &str) -> Self {
        let config =
            crate::http_config().timeout_connect(Some(ANSWER_TIMEOUT)).timeout_recv_response(Some(ANSWER_TIMEOUT));
        Self { server_url: ServerUrl::new(server), agent: config.build().into() }
    }

    /// Logs in as a guest. The character belongs to the secret of its first login.
    pub fn guest_token(&self, name: &str, secret: &str) -> Result<ConnectToken, Error> {
        let login = GuestLogin { name: name.into(), secret: secret.into() };
        self.ask(self.fetch(FetchKind::Guest(login)), |_, reply| self.server_url.read_grant(reply))
    }

    /// Gets a token with which to resume a session.
    pub fn resume_token(&self, pass: &Pass) -> Result<ConnectToken, Error> {
        self.ask(self.fetch(FetchKind::Resume(pass.clone())), |_, reply| self.server_url.read_resumption(pass, reply))
    }

    /// Downloads and checks a game's content.
    pub fn content(&self, hash: ContentHash) -> Result<Content, Error> {
        self.ask(self.fetch(FetchKind::Content(hash)), |_, reply| self.server_url.read_content(hash, reply))
    }

    /// Where to spend a token that carries `udp_address`.
    pub fn destination(&self, transport: Transport, udp_address: SocketAddr) -> Destination {
        self.server_url.destination(transport, udp_address)
    }

    pub(crate) fn run(&self, fetch: Fetch) -> Fetched {
        self.ask(fetch, Fetch::read)
    }

    fn fetch(&self, kind: FetchKind) -> Fetch {
        Fetch { server_url: self.server_url.clone(), kind }
    }

    fn ask<T>(&self, fetch: Fetch, read: impl FnOnce(Fetch, Reply) -> T) -> T {
        match self.exchange(&fetch) {
            Ok((status, body)) => read(fetch, Ok((status, &body))),
            Err(error) => read(fetch, Err(&error.to_string())),
        }
    }

    fn exchange(&self, fetch: &Fetch) -> Result<(u16, Vec<u8>), ureq::Error> {
        let url = fetch.url();
        let timeout = Some(fetch.timeout());
        // The library would take a port that is no number for the scheme's usual one, and send the secret there.
        let is_valid = |it: &Authority| it.port().is_some() || it.as_str().ends_with(it.host());
        if !url.parse::<Uri>().is_ok_and(|uri| uri.authority().is_some_and(is_valid)) {
            return Err(ureq::Error::BadUri("it has to be host:port, with a port up to 65535, or a URL".into()));
        }
        let mut response = match fetch.body() {
            Some(body) => self.agent.post(url).config().timeout_global(timeout).build().send(&body)?,
            None => self.agent.get(url).config().timeout_global(timeout).build().call()?,
        };
        let body = response.body_mut().with_config().limit(fetch.answer_bytes_max() as u64).read_to_vec()?;
        Ok((response.status().as_u16(), body))
    }
}

#[test]
fn a_port_that_is_no_number_is_not_taken_for_the_usual_one() {
    for server in ["127.0.0.1:99999", "127.0.0.1:seven", "http://[::1]:70000"] {
        let refusal = Lobby::new(server).guest_token("ada", "a long secret").err().unwrap().to_string();
        assert!(refusal.contains("a port up to 65535"), "{refusal}");
    }
}
