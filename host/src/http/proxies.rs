//! Finds the client's address for a request that may have come through a proxy.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::http::HeaderMap;
use ipnet::IpNet;

/// The proxies that the operator has named. Only these are believed about who their clients are.
#[derive(Clone)]
pub(crate) struct TrustedProxies(pub Arc<[IpNet]>);

impl TrustedProxies {
    pub(super) fn contains(&self, ip: IpAddr) -> bool {
        self.0.iter().any(|range| range.contains(&ip.to_canonical()))
    }

    /// The address of the client whose request came from `peer`, or none if a trusted proxy does not say.
    pub(super) fn client_of(&self, peer: IpAddr, headers: &HeaderMap) -> Option<IpAddr> {
        if !self.contains(peer) {
            return Some(peer);
        }
        // Each proxy appends its peer. The client can forge the entries before the last untrusted address.
        let lists = headers.get_all("x-forwarded-for").iter();
        let hops = lists.flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
        hops.rev().map_while(parse_hop).find(|&hop| !self.contains(hop))
    }
}

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse().map(|address: SocketAddr| address.ip())).ok()
}

#[test]
fn only_a_trusted_proxy_is_believed_and_only_about_its_own_peer() {
    let proxies = TrustedProxies(["198.51.100.0/24".parse().unwrap()].into());
    for (peer, forwarded_for, client) in [
        ("192.0.2.1", "203.0.113.7", "192.0.2.1"),
        ("198.51.100.1", "203.0.113.7", "203.0.113.7"),
        ("::ffff:198.51.100.1", "[2001:db8::1]:4711", "2001:db8::1"),
        ("198.51.100.1", "10.0.0.1, 203.0.113.7, 198.51.100.2", "203.0.113.7"),
        ("198.51.100.1", "203.0.113.7, unknown", "none"),
        ("198.51.100.1", "", "none"),
    ] {
        let mut headers = HeaderMap::new();
        headers.insert("x-forwarded-for", forwarded_for.parse().unwrap());
        assert_eq!(proxies.client_of(peer.parse().unwrap(), &headers), client.parse().ok(), "{forwarded_for}");
    }
}
