//! The system calls that read and send datagrams, which are most of the network's work. More threads can share them.

#[cfg_attr(target_os = "linux", path = "calls_linux.rs")]
mod calls;
mod receiving;
mod sending;
mod sockets;

pub use sockets::{KernelDrops, SOCKET_BUFFER_BYTES, Sockets};
pub(super) use {
    receiving::{READ_PAUSE, ReadPacer, UdpReceiver},
    sending::UdpSender,
};

/// How many threads help the network thread. Without any, it makes those system calls itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct UdpThreads {
    /// Those that read.
    pub receiving: usize,
    /// Those that send.
    pub sending: usize,
}
