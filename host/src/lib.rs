//! Runs a server on real sockets, files and the clock. Start at [`Host`].
//!
//! Imports point down: `serve`, `routes`, `console`, `playtest` and `house_bots`, `login`, and then the rest.

mod address;
mod console;
mod content;
mod house_bots;
mod http;
mod journal;
mod login;
mod playtest;
mod private_file;
mod profile;
mod routes;
mod serve;
mod status;
mod tick_request;

pub use address::local_address;
pub use journal::{attempts::RecoveryAttempts, header::current_header};
pub use login::access::Access;
pub use profile::{history::PROFILE_WINDOW_S, trace::Trace};
pub use serve::{
    host::Host, options::HostOptions, recovery::GameFiles, secrets::console_token_shell_expression, watchdog::Watchdog,
};
