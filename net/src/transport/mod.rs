//! Between the sockets and the tick: opening and batching what comes in, sealing and sending what goes out.

mod addresses;
mod batch;
mod event_loop;
mod gateway;
mod peer;
mod port;
mod thread;
mod ticket;
mod udp;
mod websockets;

pub use addresses::{AddressLimit, AddressPermit, AddressScope, CONNECTIONS_PER_ADDRESS_MAX};
pub use batch::{Arrival, Inbox, Outbox};
pub use gateway::{Gateway, PACKETS_PER_TICK_MAX, Traffic};
pub use peer::{Peer, WebSocketId};
pub use thread::{Batch, NetworkThread, WallClock};
pub use ticket::{NAME_BYTES_MAX, Ticket, TicketError, check_name};
pub use udp::{KernelDrops, SOCKET_BUFFER_BYTES, Sockets, UdpThreads};
pub use websockets::{WEBSOCKETS_MAX, WebSocketAcceptor, WebSocketPermit, WebSocketRefusal};

const _: () = assert!(crate::wire::PAYLOAD_BYTES_MAX == crate::netcode::PAYLOAD_BYTES_MAX);
