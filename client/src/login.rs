//! The client's HTTP requests: a guest's token, and the game's content.

use std::time::Duration;

use base64::prelude::*;
use tickwright_net::{
    CONTENT_BYTES_MAX, Content, ContentHash, GuestLogin, Pass, Refusal, TokenGrant, netcode::ConnectToken,
};
use ureq::{Agent, Body, http::Response};

use crate::Error;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
/// Short, since the network may have changed under it, and the next try may find the way.
const RESUME_TIMEOUT: Duration = Duration::from_secs(2);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);

/// A server's HTTP side. Its calls block, and may be made from several threads.
#[derive(Clone)]
pub struct Lobby {
    url: String,
    agent: Agent,
}

impl Lobby {
    /// The lobby at `host:port`, or at a URL such as `https://play.example.com` where a proxy adds TLS.
    pub fn new(server: &str) -> Self {
        let scheme = if server.contains("://") { "" } else { "http://" };
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // The game's datagrams go direct, so the login does too.
            .proxy(None)
            .timeout_connect(Some(ANSWER_TIMEOUT))
            .timeout_recv_response(Some(ANSWER_TIMEOUT))
            .timeout_global(Some(DOWNLOAD_TIMEOUT));
        Self { url: format!("{scheme}{}", server.trim_end_matches('/')), agent: config.build().into() }
    }

    /// Logs in as a guest. The character belongs to the secret of its first login.
    pub fn guest_token(&self, name: &str, secret: &str) -> Result<ConnectToken, Error> {
        let login = GuestLogin { name: name.into(), secret: secret.into() };
        let mut body = self.accept(self.agent.post(format!("{}/login", self.url)).send_json(login))?;
        decode_token(&body.read_json::<TokenGrant>().map_err(|error| self.foreign(error))?.token)
    }

    /// Gets a token with which to resume a session.
    pub fn resume_token(&self, pass: &Pass) -> Result<ConnectToken, Error> {
        let request =
            self.agent.post(format!("{}/resume", self.url)).config().timeout_global(Some(RESUME_TIMEOUT)).build();
        let answer = self.accept(request.send(&pass.claim))?.read_to_vec().map_err(|error| self.unreachable(error))?;
        pass.open(&answer).ok_or_else(|| self.foreign("the token is sealed with another key"))
    }

    /// Downloads and checks a game's content.
    pub fn content(&self, hash: ContentHash) -> Result<Content, Error> {
        let mut body = self.accept(self.agent.get(format!("{}/content/{hash}", self.url)).call())?;
        let bytes = body.with_config().limit(CONTENT_BYTES_MAX as u64).read_to_vec();
        Content::decode(hash, &bytes.map_err(|error| self.unreachable(error))?).map_err(|error| self.foreign(error))
    }

    fn accept(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Body, Error> {
        let (head, mut body) = response.map_err(|error| self.unreachable(error))?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        Err(body.read_json().map_or_else(|_| self.foreign(head.status), |Refusal { error }| Error::Refused(error)))
    }

    fn unreachable(&self, cause: ureq::Error) -> Error {
        Error::Unreachable(format!("cannot reach {}: {cause}", self.url))
    }

    fn foreign(&self, cause: impl std::fmt::Display) -> Error {
        Error::Unreadable(format!("{} does not answer as a Tickwright server does: {cause}", self.url))
    }
}

/// Reads a token as `POST /api/tokens` gives it to a game's backend.
pub fn decode_token(base64: &str) -> Result<ConnectToken, Error> {
    let unreadable = |cause: &dyn std::error::Error| Error::Unreadable(format!("that is not a connect token: {cause}"));
    let bytes = BASE64_STANDARD.decode(base64.trim()).map_err(|error| unreadable(&error))?;
    ConnectToken::from_bytes(&bytes).map_err(|error| unreadable(&error))
}
