//! A server on real sockets and the real clock: a tick thread, a network thread and an HTTP thread.

pub(crate) mod host;
pub(crate) mod options;
mod overload;
mod persistence;
pub(crate) mod recovery;
pub(crate) mod secrets;
mod tick_loop;
pub(crate) mod watchdog;
