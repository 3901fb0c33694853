//! How other threads reach the server, which the tick thread owns.

use tickwright_server::Server;

/// Work for the tick thread to do between two ticks. It should only copy data, and leave the rest to its sender.
pub(crate) type TickRequest = Box<dyn FnOnce(&mut Server) + Send>;
