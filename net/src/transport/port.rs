//! The players' port, by both transports.

use std::{
    io,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use tokio::sync::Notify;

use super::{
    udp::{UdpReceiver, UdpSender},
    websockets::WebSockets,
};
use crate::{Peer, Sockets, Traffic, UdpThreads};

pub(super) struct Port {
    pub udp: UdpReceiver,
    pub out: Outlets,
}

/// Where datagrams go out. WebSockets are also read here, since each is one stream.
pub(super) struct Outlets {
    udp: UdpSender,
    pub web: WebSockets,
    traffic: Arc<Traffic>,
}

impl Port {
    pub fn new(
        (sockets, threads): (Sockets, UdpThreads),
        web: WebSockets,
        traffic: Arc<Traffic>,
        wake: &Arc<Notify>,
    ) -> io::Result<Self> {
        let out = Outlets { udp: UdpSender::new(&sockets.0[0], threads.sending)?, web, traffic };
        Ok(Self { udp: UdpReceiver::new(sockets, threads.receiving, wake)?, out })
    }

    /// Sends what is left, and waits for the other threads to end.
    pub fn close(mut self) -> io::Result<()> {
        self.out.flush();
        self.out.udp.stop();
        self.udp.stop()
    }
}

impl Outlets {
    pub fn sender(&mut self) -> impl FnMut(Peer, &[u8]) {
        |to, datagram| match to {
            Peer::Udp(to) => {
                if !self.udp.push(to, datagram) {
                    self.traffic.skipped.fetch_add(1, Relaxed);
                }
            }
            Peer::WebSocket(id) => self.web.push(id, datagram),
        }
    }

    /// Returns whether UDP can take more.
    pub fn flush(&mut self) -> bool {
        self.web.flush();
        self.udp.flush()
    }
}
