//! Turning an address to listen on into one to connect to.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

/// The address to connect to, for a port that this machine listens on.
pub fn local_address(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
