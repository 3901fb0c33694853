//! The changes to one part of a server that the journal has yet to take.

pub(crate) struct ChangeLog<T> {
    /// A server without a journal logs nothing, and nor does a replay.
    pub is_on: bool,
    pub changes: Vec<T>,
}

impl<T> Default for ChangeLog<T> {
    fn default() -> Self {
        Self { is_on: false, changes: Vec::new() }
    }
}

impl<T> ChangeLog<T> {
    pub fn push(&mut self, change: impl FnOnce() -> T) {
        self.changes.extend(self.is_on.then(change));
    }
}
