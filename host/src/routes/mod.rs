//! The routes of the players' port and of the console's port.

mod browser;
pub(crate) mod health;
pub(crate) mod ports;
