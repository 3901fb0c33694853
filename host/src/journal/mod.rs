//! The journal's files. [`tickwright_server::journal`] defines what is in them.

pub(crate) mod attempts;
pub(crate) mod folder;
pub(crate) mod header;
pub(crate) mod writer;
