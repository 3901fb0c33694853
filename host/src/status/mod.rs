//! How the server is doing. Any thread can read this.

pub(crate) mod persistence;
pub(crate) mod tick;
