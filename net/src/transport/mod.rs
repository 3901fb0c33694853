//! Between the sockets and the tick: opening and batching what comes in, sealing and sending what goes out.

mod addresses;
mod batch;
mod gateway;
mod peer;
mod send_threads;
mod sockets;
mod thread;
mod ticket;
mod websockets;

pub use addresses::{AddressLimit, AddressPermit, AddressScope, CONNECTIONS_PER_ADDRESS_MAX};
pub use batch::{Arrival, Inbox, Outbox};
pub use gateway::{Gateway, PACKETS_PER_TICK_MAX, Traffic};
pub use peer::{Peer, WebSocketId};
pub use sockets::{KernelDrops, SOCKET_BUFFER_BYTES, Sockets};
pub use thread::{Batch, NetworkThread, WallClock};
pub use ticket::{NAME_BYTES_MAX, Ticket, TicketError, check_name};
pub use websockets::{WEBSOCKETS_MAX, WebSocketAcceptor, WebSocketPermit, WebSocketRefusal};
// The names that the server's HTTP routes use.

const _: () = assert!(crate::wire::PAYLOAD_BYTES_MAX == crate::netcode::PAYLOAD_BYTES_MAX);
