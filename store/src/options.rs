//! Where a store keeps things, and how long it waits.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// How to open a store.
#[derive(Clone)]
pub struct Options {
    /// The folder that belongs to this server alone. It is made if it is missing.
    pub state: PathBuf,
    /// `postgres://...` or `sqlite:PATH`. The default is `tickwright.db` in the state folder.
    pub url: Option<String>,
    /// How long things take.
    pub timing: Timing,
}

/// Leaves out the URL, which may have a password.
impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { state, timing, .. } = self;
        formatter.debug_struct("Options").field("state", state).field("timing", timing).finish_non_exhaustive()
    }
}

/// A store's periods and timeouts. The defaults suit a real server, and tests shorten them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// How long a silent server keeps its characters. It renews four times as often.
    pub lease: Duration,
    /// How long a server must have been in touch with the database before it frees another's expired leases. After an
    /// outage they have all expired, so this is longer than a living server takes to return: `timeout` and `retry_max`.
    pub grace: Duration,
    /// How long after opening the leases of the last run are kept for reclaiming.
    pub reclaim: Duration,
    /// How long routine saves gather before they are written together.
    pub batch: Duration,
    /// How long a claim, or a question about a name, may wait before it is refused.
    pub answer: Duration,
    /// How long connecting, or one statement, may take.
    pub timeout: Duration,
    /// The first pause between attempts in an outage. Each is twice the last.
    pub retry_min: Duration,
    /// The longest such pause.
    pub retry_max: Duration,
    /// The pause before a save that the database rejected is offered again.
    pub retry_rejected: Duration,
    /// How long closing keeps trying a database that is away.
    pub close: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            lease: Duration::from_secs(15),
            grace: Duration::from_secs(10),
            reclaim: Duration::from_secs(10),
            batch: Duration::from_secs(1),
            answer: Duration::from_secs(3),
            timeout: Duration::from_secs(5),
            retry_min: Duration::from_millis(100),
            retry_max: Duration::from_secs(2),
            retry_rejected: Duration::from_secs(10),
            close: Duration::from_secs(3),
        }
    }
}
