//! The limit on what one address may hold open. HTTP and WebSocket go by the same rule.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// The limit for one public IPv4 address or IPv6 /64. Other addresses are exempt, since they may be proxies.
pub const CONNECTIONS_PER_ADDRESS_MAX: usize = 256;

/// How far away an address can be reached from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AddressScope {
    /// This machine only.
    Loopback,
    /// One network only, such as an office's or Docker's bridge.
    Private,
    /// The internet.
    Public,
}

impl AddressScope {
    /// An IPv4-mapped address has the scope of its IPv4 address.
    pub fn of(ip: IpAddr) -> Self {
        match ip.to_canonical() {
            ip if ip.is_loopback() => Self::Loopback,
            // 100.64.0.0/10 is the shared address space of RFC 6598, which clouds and VPNs use as private.
            IpAddr::V4(ip) if ip.is_private() || matches!(ip.octets(), [100, 64..128, ..]) => Self::Private,
            IpAddr::V6(ip) if ip.is_unique_local() => Self::Private,
            _ => Self::Public,
        }
    }
}

/// Counts the connections of each address. Its clones share the counts.
#[derive(Clone, Default)]
pub struct AddressLimit(Arc<Mutex<HashMap<IpAddr, usize>>>);

/// One connection's part of an [`AddressLimit`], until it is dropped.
pub struct AddressPermit {
    limit: AddressLimit,
    network: Option<IpAddr>,
}

impl AddressLimit {
    /// Counts a connection, unless its address has [`CONNECTIONS_PER_ADDRESS_MAX`]. One with no address is exempt.
    pub fn admit(&self, ip: Option<IpAddr>) -> Option<AddressPermit> {
        let network = ip.filter(|&ip| AddressScope::of(ip) == AddressScope::Public).map(network_of);
        if let Some(network) = network {
            match self.counts().entry(network).or_default() {
                &mut CONNECTIONS_PER_ADDRESS_MAX => return None,
                count => *count += 1,
            }
        }
        Some(AddressPermit { limit: self.clone(), network })
    }

    fn counts(&self) -> MutexGuard<'_, HashMap<IpAddr, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for AddressPermit {
    fn drop(&mut self) {
        let Some(network) = self.network else { return };
        let mut counts = self.limit.counts();
        if let Some(count @ 2..) = counts.remove(&network) {
            counts.insert(network, count - 1);
        }
    }
}

/// One subscriber has an IPv4 address, but a whole IPv6 /64.
fn network_of(ip: IpAddr) -> IpAddr {
    match ip.to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `second` is refused once `first` has asked for more than the limit.
    fn share_a_limit(first: &str, second: &str) -> bool {
        let limit = AddressLimit::default();
        let held: Vec<_> = (0..=CONNECTIONS_PER_ADDRESS_MAX).map(|_| limit.admit(first.parse().ok())).collect();
        let is_refused = limit.admit(second.parse().ok()).is_none();
        drop(held);
        assert!(limit.counts().is_empty());
        is_refused
    }

    #[test]
    fn an_ipv6_network_counts_as_one_address_and_a_mapped_address_as_its_ipv4() {
        assert!(share_a_limit("2001:db8::1", "2001:db8::ffff:2"));
        assert!(!share_a_limit("2001:db8::1", "2001:db8:0:1::1"));
        assert!(share_a_limit("192.0.2.1", "::ffff:192.0.2.1"));
        assert!(!share_a_limit("::ffff:192.0.2.1", "::ffff:192.0.2.2"));
    }

    #[test]
    fn addresses_where_a_proxy_would_be_have_no_limit() {
        for ip in ["127.0.0.1", "::1", "172.17.0.1", "::ffff:10.0.0.1", "100.64.0.1", "100.127.255.255", "fd00::1"] {
            assert!(!share_a_limit(ip, ip), "{ip}");
        }
        assert!(share_a_limit("100.63.0.1", "100.63.0.1") && share_a_limit("100.128.0.1", "100.128.0.1"));
    }
}
