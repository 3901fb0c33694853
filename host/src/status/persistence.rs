//! Whether the store and the journal can write.

use std::sync::Arc;

use tickwright_store::Handle;

use crate::journal::writer::JournalHealth;

/// How saving is going, for any thread.
#[derive(Clone)]
pub(crate) struct PersistenceHealth {
    pub store: Handle,
    pub journal: Arc<JournalHealth>,
}

impl PersistenceHealth {
    pub fn troubles(&self) -> impl Iterator<Item = String> {
        self.store.health().trouble.into_iter().chain(self.journal.trouble())
    }
}
