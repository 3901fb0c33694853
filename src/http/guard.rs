//! Telling a request that is really local from one that a proxy or a web page has made look so.

use std::net::IpAddr;

use axum::http::{HeaderMap, StatusCode, Uri, header};

use super::Refused;

const FORWARDING_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];

/// Refuses what came through a proxy, by a name that is not this machine's, or from a page that is not on it.
pub(super) fn require_local(headers: &HeaderMap) -> Result<(), Refused> {
    if FORWARDING_HEADERS.iter().any(|&name| headers.contains_key(name)) {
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

/// Refuses what a page from any other site or port has asked a browser to send.
pub(super) fn require_same_origin(headers: &HeaderMap) -> Result<(), Refused> {
    let authority = |name| uri_in(headers, name)?.authority().cloned();
    let is_same = authority(header::ORIGIN).is_some_and(|origin| Some(origin) == authority(header::HOST));
    if is_same || !headers.contains_key(header::ORIGIN) { Ok(()) } else { forbid("the request's Origin is foreign") }
}

pub(super) fn require_bearer(headers: &HeaderMap, token: &str) -> Result<(), Refused> {
    let offered = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match offered {
        Some((scheme, offered)) if scheme.eq_ignore_ascii_case("bearer") && digest(offered) == digest(token) => Ok(()),
        _ => Err(Refused::new(StatusCode::UNAUTHORIZED, "send the console's token as `Authorization: Bearer TOKEN`")),
    }
}

/// Secrets are kept and compared as digests, so neither memory nor timing gives one away.
pub(super) fn digest(secret: &str) -> [u8; 32] {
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

fn forbid(reason: &str) -> Result<(), Refused> {
    Err(Refused::new(StatusCode::FORBIDDEN, reason))
}
