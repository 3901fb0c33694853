//! Runs a server on real sockets, files and the clock. Start at [`Host`].

mod console;
mod http;
mod journal;
mod playtest;
mod profile;
mod serve;

pub use http::Access;
pub use journal::{Attempts, current_header};
pub use profile::{PROFILE_WINDOW_S, Trace};
pub use serve::{GameFiles, Host, HostOptions, Watchdog, console_token_in_a_shell, seen_from_here};
