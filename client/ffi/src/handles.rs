//! The open clients. A handle is a number that is given out once, so a wrong one finds nothing instead of crashing.

use std::{
    any::Any,
    collections::BTreeMap,
    ops::DerefMut,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tickwright_client::{Client, ConnectionDriver, Error};

use crate::{
    TwResult,
    lookup::Documents,
    result::{Failure, Result, guard},
    units::Unpacked,
};

/// A player's connection. It is above 0, and no later client has the same one.
pub type TwClient = i32;

static HANDLES: Mutex<Handles> = Mutex::new(Handles { newest: 0, open: BTreeMap::new() });

struct Handles {
    newest: TwClient,
    /// Shared, so that a client which leaves during another thread's call lasts until that is over.
    open: BTreeMap<TwClient, Arc<Mutex<ClientEntry>>>,
}

/// Does the I/O of a [`ConnectionDriver`], and tells it the time.
pub(crate) trait Driver: DerefMut<Target = ConnectionDriver> + Any + Send {
    /// Moves on by a frame without blocking, and fails once the session is over.
    fn drive(&mut self) -> std::result::Result<(), Error>;
}

/// The state behind one handle.
pub(crate) struct ClientEntry {
    pub driver: Box<dyn Driver>,
    pub documents: Documents,
    pub unpacked: Unpacked,
}

/// Gives a driver its handle.
pub(crate) fn open(driver: impl Driver) -> Result {
    let entry = Arc::new(Mutex::new(ClientEntry {
        driver: Box::new(driver),
        documents: Documents::default(),
        unpacked: Unpacked::default(),
    }));
    let mut handles = handles();
    let handle = handles.newest.checked_add(1).ok_or_else(|| failure!(Internal, "every handle has been used"))?;
    handles.newest = handle;
    handles.open.insert(handle, entry);
    Ok(handle as usize)
}

pub(crate) fn close(client: TwClient) -> Result {
    // The client is dropped after the lock is released, so its disconnect blocks no other client.
    let entry = handles().open.remove(&client);
    entry.map(|_| 0).ok_or_else(|| bad_handle(client))
}

/// Runs the body of an exported function that takes a handle.
pub(crate) fn with_entry(client: TwClient, body: impl FnOnce(&mut ClientEntry) -> Result) -> TwResult {
    guard(|| {
        let entry = handles().open.get(&client).cloned().ok_or_else(|| bad_handle(client))?;
        let mut entry = entry.lock().map_err(|_| failure!(Internal, "the library has failed in an earlier call"))?;
        body(&mut entry)
    })
}

/// The same, for one that needs only the client.
pub(crate) fn with_client(client: TwClient, body: impl FnOnce(&mut Client) -> Result) -> TwResult {
    with_entry(client, |entry| body(&mut entry.driver))
}

fn handles() -> MutexGuard<'static, Handles> {
    HANDLES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn bad_handle(client: TwClient) -> Failure {
    failure!(BadHandle, "{client} is not an open client: it never was one, or it has left")
}

#[cfg(test)]
mod tests {
    use std::{ops::Deref, time::Duration};

    use tickwright_client::Login;

    use super::*;
    use crate::{TwError, tw_error_message, tw_leave, tw_update, tw_walk};

    struct Broken(ConnectionDriver);

    impl Deref for Broken {
        type Target = ConnectionDriver;

        fn deref(&self) -> &ConnectionDriver {
            &self.0
        }
    }

    impl DerefMut for Broken {
        fn deref_mut(&mut self) -> &mut ConnectionDriver {
            &mut self.0
        }
    }

    impl Driver for Broken {
        fn drive(&mut self) -> std::result::Result<(), Error> {
            panic!("a loose wire")
        }
    }

    #[test]
    fn a_panic_becomes_an_error_and_spoils_only_its_own_client() {
        let broken = || Broken(ConnectionDriver::new(Login::guest("", "", ""), Duration::ZERO));
        let [spoilt, spared] = [(); 2].map(|()| guard(|| open(broken())));
        assert_eq!(tw_update(spoilt), TwError::Internal as TwResult);
        let mut message = [0_u8; 64];
        // SAFETY: the array is as long as it is said to be.
        let length = unsafe { tw_error_message(message.as_mut_ptr().cast(), 64) };
        assert_eq!(&message[..length as usize], b"the library has a bug: a loose wire");

        assert_eq!(tw_walk(spoilt, 1.0, 0.0), TwError::Internal as TwResult);
        assert_eq!(tw_walk(spared, 1.0, 0.0), 0);
        assert_eq!([tw_leave(spoilt), tw_leave(spared)], [0, 0]);
    }
}
