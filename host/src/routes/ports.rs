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
use tickwright_net::{AddressScope, Door, GuestLogin, TokenGrant, netcode::ConnectToken};

use super::browser;
use crate::{
    http::{
        connection::Addresses,
        extract::{JsonBody, PathParams, RawBody},
        guard,
        refusal::Refused,
    },
    login::{access::Access, mint::Mint},
};

/// What players ask for: a guest's token, one to resume with, the game's content, and a WebSocket.
pub(crate) fn player_routes(mint: Arc<Mint>, door: Door) -> Router {
    let access = mint.access;
    let resuming = mint.clone();
    let resume = async move |Extension(Addresses { local, .. }), RawBody(claim)| {
        resuming.for_pass(&claim, resuming.address_for(local))
    };
    let catalogue = mint.catalogue.clone();
    let content = async move |PathParams(hash): PathParams<String>| {
        let bytes = catalogue
            .bytes(&hash)
            .map(|bytes| ([(header::CACHE_CONTROL, "public, max-age=31536000, immutable")], bytes));
        bytes.ok_or_else(|| Refused::new(StatusCode::NOT_FOUND, "the game has no such content, or no longer"))
    };
    let login = async move |Extension(Addresses { local, peer, .. }),
                            headers: HeaderMap,
                            body: Result<JsonBody<GuestLogin>, Refused>| {
        access.admit_guest(&headers)?;
        let JsonBody(login) = body?;
        let player_scope =
            if guard::has_forwarding_header(&headers) { AddressScope::Public } else { AddressScope::of(peer) };
        let token = mint.for_guest(&login, mint.address_for(local)).await?;
        Ok::<_, Refused>(grant(token, mint.warning_for(local, player_scope)))
    };
    Router::new()
        .route("/login", post(login))
        .route("/resume", post(resume))
        .route("/content/{hash}", get(content))
        .layer(from_fn_with_state(access, browser::cors))
        .route("/play", get(browser::play).with_state((access, door)))
}

/// The console, and tokens for a game's backend. With `token`, every request needs it. Without, each has to be local.
pub(crate) fn guarded_console_routes(console: Router, mint: Arc<Mint>, token: Option<&str>) -> Router {
    // Nothing tells where the backend's player is, but for whom the server is.
    let player_scope = if mint.access == Access::ThisMachine { AddressScope::Loopback } else { AddressScope::Public };
    let tokens = async move |Extension(Addresses { local, .. }), JsonBody(request)| {
        let token = mint.for_backend(request, mint.address_for(local)).await?;
        Ok::<_, Refused>(grant(token, mint.warning_for(local, player_scope)))
    };
    let login = async || Refused::new(StatusCode::NOT_FOUND, "this is the console; players use the other port");
    console
        .route("/api/tokens", post(tokens))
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
