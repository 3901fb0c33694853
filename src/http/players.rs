//! What players ask for over HTTP: a guest's token, one to resume with, the game's content, and a WebSocket.

use std::sync::Arc;

use axum::{
    Extension, Router,
    body::Bytes,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    middleware,
    routing::{get, post},
};
use tickwright_net::Door;

use super::{
    Mint, Refused, guard,
    listener::LocalIp,
    mint::grant,
    pages::{self, Reach},
    parse_json,
};
use crate::serve::Catalogue;

pub(crate) fn player_routes(
    mint: Arc<Mint>,
    catalogue: Arc<Catalogue>,
    door: Door,
    are_guests_welcome: bool,
) -> Router {
    let reach = if mint.is_local() && !are_guests_welcome { Reach::ThisMachine } else { Reach::Anyone };
    let resuming = mint.clone();
    let resume = async move |Extension(LocalIp(local_ip)), claim: Bytes| {
        resuming.for_pass(&claim, resuming.address_for(local_ip))
    };
    let login = async move |Extension(LocalIp(local_ip)), headers: HeaderMap, body: Bytes| {
        if !are_guests_welcome {
            require_local_guest(&mint, &headers)?;
        }
        mint.for_guest(&parse_json(&body)?, mint.address_for(local_ip)).await.map(grant)
    };
    let content = async move |Path(hash): Path<String>| {
        let bytes = catalogue
            .bytes(&hash)
            .map(|bytes| ([(header::CACHE_CONTROL, "public, max-age=31536000, immutable")], bytes));
        bytes.ok_or_else(|| Refused::new(StatusCode::NOT_FOUND, "the game has no such content, or no longer"))
    };
    Router::new()
        .route("/login", post(login))
        .route("/resume", post(resume))
        .route("/content/{hash}", get(content))
        .layer(middleware::from_fn_with_state(reach, pages::share))
        .route("/play", get(pages::play).with_state((reach, door)))
}

fn require_local_guest(mint: &Mint, headers: &HeaderMap) -> Result<(), Refused> {
    const ADVICE: &str = "guests from elsewhere need a server started with --guests";
    if !mint.is_local() {
        return Err(Refused::new(StatusCode::FORBIDDEN, "this server takes no guests unless started with --guests"));
    }
    guard::require_local(headers).map_err(|refused| refused.advising(ADVICE))
}
