//! A client that does its own I/O, on real sockets and the system's clock.

use tickwright_client::{Connection, Error};

use crate::{
    TwLogin, TwResult,
    handles::{Driver, open},
    login::read_login,
    result::guard,
};

impl Driver for Connection {
    fn drive(&mut self) -> Result<(), Error> {
        self.update()
    }
}

/// Begins to join, and gives a `TwClient` at once. Each `tw_update` takes it further, or says why it has failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_join(login: Option<&TwLogin>) -> TwResult {
    // SAFETY: the crate's contract for text.
    guard(|| open(Connection::start(unsafe { read_login(login) }?)))
}
