//! A server on real sockets and the real clock: a tick thread, a network thread and an HTTP thread.

pub(crate) mod host;
mod keeper;
pub(crate) mod options;
pub(crate) mod recovery;
pub(crate) mod secrets;
mod strain;
mod tick_loop;
pub(crate) mod watchdog;
