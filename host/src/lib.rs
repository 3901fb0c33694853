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
mod question;
mod routes;
mod serve;
mod status;

pub use address::seen_from_here;
pub use journal::{attempts::Attempts, header::current_header};
pub use login::access::Access;
pub use profile::{history::PROFILE_WINDOW_S, trace::Trace};
pub use serve::{
    host::Host, options::HostOptions, recovery::GameFiles, secrets::console_token_in_a_shell, watchdog::Watchdog,
};
