//! The server's HTTP: logging in, content and WebSockets on the players' port, and the console on its own.

mod console;
mod guard;
mod guests;
mod health;
mod listener;
mod mint;
mod pages;
mod players;

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::de::DeserializeOwned;
use tickwright_net::Refusal;

pub(crate) use console::Console;
pub(crate) use guests::Names;
pub(crate) use health::routes as health_routes;
pub(crate) use listener::{bind, prepare};
pub(crate) use mint::Mint;
pub(crate) use players::player_routes;

/// A request that is not served, and why.
#[derive(Debug)]
pub(crate) struct Refused(StatusCode, pub String);

impl Refused {
    fn new(status: StatusCode, reason: impl ToString) -> Self {
        Self(status, reason.to_string())
    }

    fn advising(self, advice: &str) -> Self {
        Self(self.0, format!("{}; {advice}", self.1))
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (self.0, Json(Refusal { error: self.1 })).into_response()
    }
}

/// Whatever the content type, so that a bare `curl -d` works. The guards see to requests from other sites.
fn parse_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refused> {
    serde_json::from_slice(body).map_err(|error| Refused::new(StatusCode::BAD_REQUEST, format!("the body: {error}")))
}
