//! The routes of the two ports.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    http::{HeaderMap, StatusCode, header},
    middleware::from_fn_with_state,
    routing::{get, post},
};
use base64::prelude::*;
use serde::Serialize;
use tickwright_net::{AddressScope, GuestLogin, TokenGrant, WebSocketAcceptor, netcode::ConnectToken};

use super::browser;
use crate::{
    http::{
        connection::Addresses,
        error::HttpError,
        extract::{JsonBody, PathParams, RawBody},
        guard,
    },
    login::{access::Access, tokens::TokenService},
};

/// What players ask for: a guest's token, one to resume with, the game's content, and a WebSocket.
pub(crate) fn player_routes(tokens: Arc<TokenService>, acceptor: WebSocketAcceptor) -> Router {
    let access = tokens.access;
    let resuming = tokens.clone();
    let resume = async move |Extension(Addresses { local, .. }), RawBody(claim)| {
        resuming.for_pass(&claim, resuming.address_for(local))
    };
    let live_content = tokens.live_content.clone();
    let content = async move |PathParams(hash): PathParams<String>| {
        let bytes = live_content
            .bytes(&hash)
            .map(|bytes| ([(header::CACHE_CONTROL, "public, max-age=31536000, immutable")], bytes));
        bytes.ok_or_else(|| HttpError::new(StatusCode::NOT_FOUND, "the game has no such content, or no longer"))
    };
    let login = async move |Extension(Addresses { local, peer, .. }),
                            headers: HeaderMap,
                            body: Result<JsonBody<GuestLogin>, HttpError>| {
        access.admit_guest(&headers)?;
        let JsonBody(login) = body?;
        let player_scope =
            if guard::has_forwarding_header(&headers) { AddressScope::Public } else { AddressScope::of(peer) };
        let token = tokens.for_guest(&login, tokens.address_for(local)).await?;
        Ok::<_, HttpError>(grant(token, tokens.warning_for(local, player_scope)))
    };
    Router::new()
        .route("/login", post(login))
        .route("/resume", post(resume))
        .route("/content/{hash}", get(content))
        .layer(from_fn_with_state(access, browser::cors))
        .route("/play", get(browser::play).with_state((access, acceptor)))
}

/// The console, and tokens for a game's backend. With `token`, every request needs it. Without, each has to be local.
pub(crate) fn guarded_console_routes(console: Router, tokens: Arc<TokenService>, token: Option<&str>) -> Router {
    // The request does not say where the player is, so guess from who may play.
    let player_scope = if tokens.access == Access::ThisMachine { AddressScope::Loopback } else { AddressScope::Public };
    let issue = async move |Extension(Addresses { local, .. }), JsonBody(request)| {
        let token = tokens.for_backend(request, tokens.address_for(local)).await?;
        Ok::<_, HttpError>(grant(token, tokens.warning_for(local, player_scope)))
    };
    let login = async || HttpError::new(StatusCode::NOT_FOUND, "this is the console; players use the other port");
    console
        .route("/api/tokens", post(issue))
        .route("/login", post(login))
        .layer(from_fn_with_state(token.map(Arc::from), guard::admit))
}

#[derive(Serialize)]
struct Grant {
    #[serde(flatten)]
    token: TokenGrant,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

fn grant(token: ConnectToken, warning: Option<String>) -> Json<Grant> {
    Json(Grant { token: TokenGrant { token: BASE64_STANDARD.encode(token.to_bytes()) }, warning })
}
