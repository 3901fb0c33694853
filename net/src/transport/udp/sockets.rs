//! The game's UDP port, with room for a whole tick's inputs.
//!
//! Every client aims its input just ahead of the tick, so they come in a burst, and a default buffer holds 256.
//! Where the host caps a socket's buffer, Linux lets several sockets share the port, each taking some of the clients.

use std::{
    io,
    net::{SocketAddr, UdpSocket},
};

use socket2::{Domain, Socket, Type};

/// The buffer that the port asks for in each direction: about 10,000 inputs, as the kernel counts them.
pub const SOCKET_BUFFER_BYTES: usize = 8 << 20;
/// Each extra socket costs a little on every wake-up.
const SOCKETS_MAX: usize = if cfg!(target_os = "linux") { 16 } else { 1 };

/// One or more sockets on one port.
pub struct Sockets(pub(in crate::transport) Vec<UdpSocket>);

impl Sockets {
    /// Binds the port, asking for `buffer_bytes` a socket. On Linux, each of `thread_count` threads gets a socket.
    pub fn bind(address: SocketAddr, buffer_bytes: usize, thread_count: usize) -> io::Result<Self> {
        // The first socket binds without sharing, which fails if anything else has the port.
        let first = open(address, buffer_bytes)?;
        first.bind(&address.into())?;
        let granted_bytes = first.recv_buffer_size()?;
        let count = SOCKET_BUFFER_BYTES.div_ceil(granted_bytes.max(1)).max(thread_count).min(SOCKETS_MAX);
        if granted_bytes < SOCKET_BUFFER_BYTES {
            tracing::info!(
                "a socket's buffer is capped at {} KB, so the port has {count}; on Linux, net.core.rmem_max is the cap",
                granted_bytes / 1024
            );
        }
        let mut sockets = vec![first];
        #[cfg(target_os = "linux")]
        for _ in 1..count {
            sockets[0].set_reuse_port(true)?;
            let socket = open(address, buffer_bytes)?;
            socket.set_reuse_port(true)?;
            socket.bind(&sockets[0].local_addr()?)?;
            sockets.push(socket);
        }
        Ok(Self(sockets.drain(..).map(Into::into).collect()))
    }

    /// The address that was bound.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0[0].local_addr()
    }

    /// A handle with which any thread can ask what the kernel has dropped.
    pub fn kernel_drops(&self) -> io::Result<KernelDrops> {
        Ok(KernelDrops { address: self.address()? })
    }
}

fn open(address: SocketAddr, buffer_bytes: usize) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    socket.set_nonblocking(true)?;
    // Linux doubles what it is asked for, and caps it silently. Others refuse what is too much.
    let asked_bytes = if cfg!(target_os = "linux") { buffer_bytes / 2 } else { buffer_bytes };
    let halvings = || (0..8).map(|times| asked_bytes >> times);
    halvings().find(|&bytes| socket.set_recv_buffer_size(bytes).is_ok());
    halvings().find(|&bytes| socket.set_send_buffer_size(bytes).is_ok());
    Ok(socket)
}

/// Reads how many datagrams found the port's buffers full.
#[derive(Clone, Copy)]
pub struct KernelDrops {
    address: SocketAddr,
}

impl KernelDrops {
    /// The count so far, on a system that tells it. This reads a file, so it is not for a hot thread.
    pub fn count(&self) -> Option<u64> {
        let table = std::fs::read_to_string(if self.address.is_ipv4() { "/proc/net/udp" } else { "/proc/net/udp6" });
        let octets = match self.address {
            SocketAddr::V4(address) => address.ip().octets().to_vec(),
            SocketAddr::V6(address) => address.ip().octets().to_vec(),
        };
        let words = octets.as_chunks().0.iter().map(|&word| format!("{:08X}", u32::from_ne_bytes(word)));
        let local = format!("{}:{:04X}", words.collect::<String>(), self.address.port());
        let table = table.ok()?;
        let ours = table.lines().filter(|row| row.split_whitespace().nth(1) == Some(&local));
        ours.map(|row| row.split_whitespace().last()?.parse::<u64>().ok()).sum()
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn capped_sockets_share_the_port_with_each_other_only_and_their_drops_are_counted() {
        let sockets = Sockets::bind("127.0.0.1:0".parse().unwrap(), 8 << 10, 0).unwrap();
        let address = sockets.address().unwrap();
        assert_eq!(sockets.0.len(), SOCKETS_MAX);
        assert!(Sockets::bind(address, 8 << 10, 0).is_err());

        let sender = UdpSocket::bind("127.0.0.1:0").unwrap();
        for _ in 0..100 {
            sender.send_to(&[0; 40], address).unwrap();
        }
        let queued = |socket: &UdpSocket| std::iter::from_fn(|| socket.recv(&mut [0; 40]).ok()).count() as u64;
        let received: u64 = sockets.0.iter().map(queued).sum();
        assert!(received < 100);
        assert_eq!(sockets.kernel_drops().unwrap().count(), Some(100 - received));
    }
}
