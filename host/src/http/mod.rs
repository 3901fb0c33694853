//! The server's HTTP: logging in, content and WebSockets on the players' port, and the console on its own.

mod access;
mod connection;
mod console;
mod extract;
mod field;
mod guard;
mod guests;
mod health;
mod listener;
mod mint;
mod pages;
mod proxies;
mod refusal;
mod sites;

pub use access::Access;
pub(crate) use console::Console;
use extract::{JsonBody, Params, PathParams, RawBody};
pub(crate) use guests::Names;
pub(crate) use health::routes as health_routes;
pub(crate) use listener::{bind, prepare};
pub(crate) use mint::Mint;
pub(crate) use proxies::TrustedProxies;
pub(crate) use refusal::Refused;
pub(crate) use sites::{console_routes, player_routes};
