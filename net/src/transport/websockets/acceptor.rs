//! How an upgraded HTTP connection gets to the network thread, and how many may.

use std::{
    net::{IpAddr, TcpStream},
    sync::Arc,
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc::UnboundedSender};

use crate::{AddressLimit, AddressPermit};

/// The most WebSockets that may be open at once. Each takes a file descriptor.
pub const WEBSOCKETS_MAX: usize = 8192;

/// Lets any thread hand WebSockets to the network thread.
#[derive(Clone)]
pub struct WebSocketAcceptor {
    /// Each item holds a permit, which bounds the channel.
    arrivals: UnboundedSender<Arrival>,
    free_permits: Arc<Semaphore>,
    by_address: AddressLimit,
}

/// Room for one WebSocket, until it is dropped.
pub struct WebSocketPermit {
    arrivals: UnboundedSender<Arrival>,
    _permits: (OwnedSemaphorePermit, AddressPermit),
}

/// Why there is no [`WebSocketPermit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WebSocketRefusal {
    /// There are [`WEBSOCKETS_MAX`].
    #[error("the server has no room for another WebSocket")]
    Full,
    /// The address is at its [`AddressLimit`].
    #[error("too many WebSockets are open from this address")]
    AddressAtLimit,
}

pub(super) struct Arrival {
    pub stream: TcpStream,
    pub already_read: Vec<u8>,
    pub permit: WebSocketPermit,
}

impl WebSocketAcceptor {
    pub(super) fn new(arrivals: UnboundedSender<Arrival>) -> Self {
        Self { arrivals, free_permits: Arc::new(Semaphore::new(WEBSOCKETS_MAX)), by_address: AddressLimit::default() }
    }

    /// Makes room for a WebSocket from `ip`, if that is known, before its upgrade is answered.
    pub fn reserve(&self, ip: Option<IpAddr>) -> Result<WebSocketPermit, WebSocketRefusal> {
        let of_all = self.free_permits.clone().try_acquire_owned().map_err(|_| WebSocketRefusal::Full)?;
        let of_address = self.by_address.admit(ip).ok_or(WebSocketRefusal::AddressAtLimit)?;
        Ok(WebSocketPermit { arrivals: self.arrivals.clone(), _permits: (of_all, of_address) })
    }
}

impl WebSocketPermit {
    /// Hands over a non-blocking stream that has been upgraded, with whatever was read past the request.
    pub fn fill(self, stream: TcpStream, already_read: Vec<u8>) {
        // If the network thread has stopped, this closes the stream.
        _ = self.arrivals.clone().send(Arrival { stream, already_read, permit: self });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CONNECTIONS_PER_ADDRESS_MAX;

    #[test]
    fn permits_are_limited_in_all_and_for_each_public_network_until_they_are_given_back() {
        let acceptor = WebSocketAcceptor::new(tokio::sync::mpsc::unbounded_channel().0);
        let reserve = |ip: &str| acceptor.reserve(ip.parse().ok());
        let take_all = |ip| std::iter::from_fn(|| reserve(ip).ok()).collect::<Vec<_>>();
        let mut strangers = take_all("2001:db8::1");
        assert_eq!(strangers.len(), CONNECTIONS_PER_ADDRESS_MAX);
        assert_eq!(reserve("2001:db8::2").err(), Some(WebSocketRefusal::AddressAtLimit));
        assert!(reserve("2001:db8:0:1::1").is_ok());

        let proxied = take_all("10.0.0.1");
        assert_eq!(proxied.len(), WEBSOCKETS_MAX - CONNECTIONS_PER_ADDRESS_MAX);
        assert_eq!(reserve("192.0.2.1").err(), Some(WebSocketRefusal::Full));
        strangers.pop();
        assert!(reserve("2001:db8::2").is_ok());
        drop((strangers, proxied));
        assert_eq!(take_all("10.0.0.1").len(), WEBSOCKETS_MAX);
    }
}
