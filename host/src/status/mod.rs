//! How the server is doing. Any thread can read this.

pub(crate) mod keeper;
pub(crate) mod tick;
