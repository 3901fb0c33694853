//! Who may use the console. If it has a token, every request needs it. Otherwise a request must be local,
//! and not sent through a proxy or by a foreign web page.

use std::{net::IpAddr, sync::Arc};

use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderMap, StatusCode, Uri, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use base64::prelude::*;
use ring::hmac;

use super::{connection::Addresses, error::HttpError};

const FORWARDING_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];

/// The console's middleware. With a token, every request needs it. Without, every request has to be local.
pub(crate) async fn admit(
    State(token): State<Option<Arc<str>>>,
    Extension(Addresses { peer, .. }): Extension<Addresses>,
    request: Request,
    next: Next,
) -> Result<Response, HttpError> {
    let headers = request.headers();
    require_same_origin(headers)?;
    match token {
        // The redirect takes the token out of the address bar.
        Some(token) if token_in_link(request.uri()).is_some_and(|offered| digest(&offered) == digest(&token)) => {
            let cookie = format!("{}; Path=/; HttpOnly; SameSite=Strict", cookie_for(headers, peer, &token));
            return Ok(([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response());
        }
        Some(token) => require_token(headers, peer, &token)?,
        None => require_local(headers)?,
    }
    Ok(next.run(request).await)
}

/// Refuses a request that came through a proxy, or whose `Host` or `Origin` is not this machine.
pub(crate) fn require_local(headers: &HeaderMap) -> Result<(), HttpError> {
    if has_forwarding_header(headers) {
        return forbid("the request was forwarded by a proxy");
    }
    if !uri_in(headers, header::HOST).is_some_and(|host| is_loopback(&host)) {
        return forbid("the request's Host is not this machine");
    }
    if headers.contains_key(header::ORIGIN) && !uri_in(headers, header::ORIGIN).is_some_and(|it| is_loopback(&it)) {
        return forbid("the request's Origin is not this machine");
    }
    Ok(())
}

pub(crate) fn has_forwarding_header(headers: &HeaderMap) -> bool {
    FORWARDING_HEADERS.iter().any(|&name| headers.contains_key(name))
}

/// Refuses a request that a page of another site or port made.
fn require_same_origin(headers: &HeaderMap) -> Result<(), HttpError> {
    let authority = |name| uri_in(headers, name)?.authority().cloned();
    let is_same = authority(header::ORIGIN).is_some_and(|origin| Some(origin) == authority(header::HOST));
    if is_same || !headers.contains_key(header::ORIGIN) { Ok(()) } else { forbid("the request's Origin is foreign") }
}

fn require_token(headers: &HeaderMap, peer: IpAddr, token: &str) -> Result<(), HttpError> {
    const ADVICE: &str = "send the console's token as `Authorization: Bearer TOKEN`, or open /?token=TOKEN. \
        It is the server's TICKWRIGHT_TOKEN, or else is in the file console.token in its state folder";
    let texts = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    let has_bearer = texts(header::AUTHORIZATION)
        .filter_map(|value| value.split_once(' '))
        .any(|(scheme, offered)| scheme.eq_ignore_ascii_case("bearer") && digest(offered) == digest(token));
    let cookie = digest(&cookie_for(headers, peer, token));
    let has_cookie = texts(header::COOKIE).flat_map(|list| list.split(';')).any(|it| digest(it.trim()) == cookie);
    if has_bearer || has_cookie { Ok(()) } else { Err(HttpError::new(StatusCode::UNAUTHORIZED, ADVICE)) }
}

fn token_in_link(uri: &Uri) -> Option<String> {
    let query = uri.query().filter(|_| uri.path() == "/")?;
    form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == "token").map(|(_, token)| token.into())
}

/// A browser sends a cookie to all of a host's ports. So the name says which console it is for, and the value is good
/// only from the browser's own address: another service on this host that is sent it cannot use it.
fn cookie_for(headers: &HeaderMap, peer: IpAddr, token: &str) -> String {
    let port = uri_in(headers, header::HOST).and_then(|host| host.port_u16()).unwrap_or_default();
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, token.as_bytes()), peer.to_string().as_bytes());
    format!("tickwright_{port}={}", BASE64_URL_SAFE_NO_PAD.encode(tag))
}

/// Secrets are kept and compared as digests, so neither memory nor timing gives one away.
pub(crate) fn digest(secret: &str) -> [u8; 32] {
    ring::digest::digest(&ring::digest::SHA256, secret.as_bytes()).as_ref().try_into().expect("SHA-256 is 32 bytes")
}

fn uri_in(headers: &HeaderMap, name: header::HeaderName) -> Option<Uri> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default();
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn forbid(reason: &str) -> Result<(), HttpError> {
    Err(HttpError::new(StatusCode::FORBIDDEN, reason))
}
