//! The real store, run one step at a time, so that a simulation does not depend on the speed of its thread.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use crossbeam_channel::bounded;

use crate::job::Synced;
use crate::worker::Message;
use crate::{Answer, Delivery, Error, Options, Record, Request, Store, Timing, Unavailable};

/// Longer than any test, so that nothing happens by the clock.
const NEVER: Duration = Duration::from_secs(24 * 3600);

/// A [`Store`] that writes only while its caller waits. The same steps give the same answers.
///
/// SQLite is not synced, so it outlasts a crash of the process but not of the machine. Dropping it is such a crash.
pub struct SteppedStore(Store);

/// All that a database holds of the game.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// Each character's last save, by name.
    pub documents: BTreeMap<String, String>,
    /// By key.
    pub records: BTreeMap<String, Record>,
    /// Those that no save has applied, by the name of their receiver.
    pub deliveries: BTreeMap<String, Vec<Delivery>>,
}

impl SteppedStore {
    /// Opens the database at `url` or, without one, SQLite in the `state` folder.
    pub fn open(state: &Path, url: Option<&str>) -> Result<Self, Error> {
        let timing = Timing {
            lease: NEVER,
            reclaim: NEVER,
            batch: NEVER,
            answer: NEVER,
            retry_rejected: NEVER,
            timeout: Duration::from_secs(600),
            ..Timing::default()
        };
        Store::start(Options { state: state.into(), url: url.map(String::from), timing }, false).map(Self)
    }

    /// Sends requests, writes all that the journal allows once it has synced `synced_tick`, and gives the answers.
    ///
    /// A save that the database rejects is offered again in each step.
    pub fn step(&self, requests: Vec<Request>, synced_tick: Option<u64>) -> Vec<Answer> {
        let (stepper, ended) = bounded(0);
        self.0.count_writes(&requests);
        self.0.handle().post(Message::Step(requests, Synced(synced_tick), stepper));
        // The store's thread drops its end.
        _ = ended.recv();
        self.0.answers().collect()
    }

    /// Whether any write waits, such as for the journal.
    pub fn has_waiting_writes(&self) -> bool {
        self.0.handle().health().waiting_writes > 0
    }

    /// Reads the whole database.
    pub fn contents(&self) -> Result<Contents, Unavailable> {
        let (reader, contents) = bounded(1);
        self.0.handle().post(Message::ReadContents(reader));
        contents.recv().map_err(|_| Unavailable)
    }
}
