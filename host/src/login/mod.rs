//! Who may play, under which name, and the connect tokens that let them in.

pub(crate) mod access;
pub(crate) mod names;
pub(crate) mod tokens;
