//! What players ask for over HTTP: a guest's token, and the game's content.

use std::sync::Arc;

use axum::{
    Extension, Router,
    body::Bytes,
    http::{HeaderMap, StatusCode, header},
    routing::{get, post},
};
use tickwright_net::Content;

use super::{Mint, Refused, guard, listener::LocalIp, mint::grant, parse_json};

pub(crate) fn player_routes(mint: Arc<Mint>, content: &Content, are_guests_welcome: bool) -> Router {
    let (hash, bytes) = content.encode();
    let headers = [(header::CACHE_CONTROL, "public, max-age=31536000, immutable")];
    let login = async move |Extension(LocalIp(local_ip)), headers: HeaderMap, body: Bytes| {
        if !are_guests_welcome {
            require_local_guest(&mint, &headers)?;
        }
        mint.for_guest(&parse_json(&body)?, mint.address_for(local_ip)).map(grant)
    };
    Router::new().route("/login", post(login)).route(&format!("/content/{hash}"), get((headers, Bytes::from(bytes))))
}

fn require_local_guest(mint: &Mint, headers: &HeaderMap) -> Result<(), Refused> {
    const ADVICE: &str = "guests from elsewhere need a server started with --guests";
    if !mint.is_local() {
        return Err(Refused::new(StatusCode::FORBIDDEN, "this server takes no guests unless started with --guests"));
    }
    guard::require_local(headers).map_err(|Refused(status, cause)| Refused::new(status, format!("{cause}; {ADVICE}")))
}
