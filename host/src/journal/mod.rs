//! The journal's files. [`tickwright_server::journal`] defines what is in them.

mod attempts;
mod folder;
mod header;
mod writer;

pub use attempts::Attempts;
pub(crate) use folder::Folder;
pub use header::current_header;
pub(crate) use writer::{JournalHealth, JournalThread};
