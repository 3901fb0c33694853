//! How an upgraded HTTP connection gets to the network thread, and how many may.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr, TcpStream},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::sync::mpsc::UnboundedSender;

/// Open at once. Each takes a file.
pub const WEBSOCKETS_MAX: usize = 8192;
/// From one public IPv4 address or IPv6 /64. Private ones are exempt, since a proxy there speaks for many.
pub const WEBSOCKETS_PER_ADDRESS_MAX: usize = 256;

/// Lets any thread hand WebSockets to the network thread.
#[derive(Clone)]
pub struct Door {
    /// Whatever is in it holds a seat, so it is bounded all the same.
    arrivals: UnboundedSender<Arrival>,
    taken: Arc<Mutex<Taken>>,
}

#[derive(Default)]
struct Taken {
    total: usize,
    by_network: HashMap<IpAddr, usize>,
}

/// Room for one WebSocket, until it is dropped.
pub struct Seat {
    door: Door,
    network: Option<IpAddr>,
}

/// Why there is no [`Seat`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoSeat {
    /// There are [`WEBSOCKETS_MAX`].
    #[error("the server has no room for another WebSocket")]
    Full,
    /// There are [`WEBSOCKETS_PER_ADDRESS_MAX`] from there.
    #[error("too many WebSockets are open from this address")]
    Crowded,
}

pub(super) struct Arrival {
    pub stream: TcpStream,
    pub already_read: Vec<u8>,
    pub seat: Seat,
}

impl Door {
    pub(super) fn new(arrivals: UnboundedSender<Arrival>) -> Self {
        Self { arrivals, taken: Arc::default() }
    }

    /// Makes room for a WebSocket from `ip`, before its upgrade is answered.
    pub fn reserve(&self, ip: IpAddr) -> Result<Seat, NoSeat> {
        let (network, mut taken) = (public_network(ip), self.taken());
        if taken.total == WEBSOCKETS_MAX {
            return Err(NoSeat::Full);
        }
        match network.map(|network| taken.by_network.entry(network).or_default()) {
            Some(&mut WEBSOCKETS_PER_ADDRESS_MAX) => return Err(NoSeat::Crowded),
            Some(count) => *count += 1,
            None => {}
        }
        taken.total += 1;
        Ok(Seat { door: self.clone(), network })
    }

    fn taken(&self) -> MutexGuard<'_, Taken> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Seat {
    /// Hands over a non-blocking stream that has been upgraded, with whatever was read past the request.
    pub fn fill(self, stream: TcpStream, already_read: Vec<u8>) {
        // If the network thread has stopped, this closes the stream.
        _ = self.door.arrivals.clone().send(Arrival { stream, already_read, seat: self });
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut taken = self.door.taken();
        taken.total -= 1;
        if let Some(network) = self.network
            && let Some(count @ 2..) = taken.by_network.remove(&network)
        {
            taken.by_network.insert(network, count - 1);
        }
    }
}

fn public_network(ip: IpAddr) -> Option<IpAddr> {
    match ip.to_canonical() {
        IpAddr::V4(ip) => (!ip.is_loopback() && !ip.is_private()).then_some(ip.into()),
        IpAddr::V6(ip) => {
            (!ip.is_loopback() && !ip.is_unique_local()).then(|| Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seats_are_limited_in_all_and_for_each_public_network_until_they_are_given_back() {
        let door = Door::new(tokio::sync::mpsc::unbounded_channel().0);
        let reserve = |ip: &str| door.reserve(ip.parse().unwrap());
        let take_all = |ip| std::iter::from_fn(|| reserve(ip).ok()).collect::<Vec<_>>();
        let mut strangers = take_all("2001:db8::1");
        assert_eq!(strangers.len(), WEBSOCKETS_PER_ADDRESS_MAX);
        assert_eq!(reserve("2001:db8::2").err(), Some(NoSeat::Crowded));
        assert!(reserve("2001:db8:0:1::1").is_ok());

        let proxied = take_all("10.0.0.1");
        assert_eq!(proxied.len(), WEBSOCKETS_MAX - WEBSOCKETS_PER_ADDRESS_MAX);
        assert_eq!(reserve("192.0.2.1").err(), Some(NoSeat::Full));
        strangers.pop();
        assert!(reserve("2001:db8::2").is_ok());
        drop((strangers, proxied));
        assert!(door.taken().total == 0 && door.taken().by_network.is_empty());
    }
}
