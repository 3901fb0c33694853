//! Passes a backend's calls to the game's endpoints in the realm.

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::post,
};
use tickwright_server::{Action, CallError};
use tokio::sync::oneshot;

use crate::{
    console::state::Console,
    http::{
        error::HttpError,
        extract::{PathParams, RawBody},
    },
};

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/api/call/{name}", post(call))
}

async fn call(
    State(console): State<Console>,
    PathParams(endpoint): PathParams<String>,
    RawBody(body): RawBody,
) -> Result<impl IntoResponse, HttpError> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
    let body = if body.trim_ascii().is_empty() { b"null".to_vec() } else { body.to_vec() };
    let (sender, answer) = oneshot::channel();
    let action = Action::Call { endpoint, body, respond: Box::new(|result| drop(sender.send(result))) };
    console.ask(|server| server.apply(action).map_err(HttpError::bad_request)).await?;
    let stopped =
        || CallError::Failed("the server has stopped, so the call may or may not have been carried out".into());
    match answer.await.unwrap_or_else(|_| Err(stopped())) {
        Ok(json) => Ok(([(CONTENT_TYPE, "application/json")], json)),
        Err(error @ CallError::NoSuchEndpoint(_)) => Err(HttpError::new(StatusCode::NOT_FOUND, error)),
        Err(error @ CallError::Refused(_)) => Err(HttpError::bad_request(error)),
        Err(error @ CallError::Failed(_)) => Err(HttpError::new(StatusCode::SERVICE_UNAVAILABLE, error)),
    }
}
