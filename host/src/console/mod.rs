//! The console: a web page, and the API that it uses.

mod api;
pub(crate) mod background;
mod files;
pub(crate) mod state;

use axum::Router;

use crate::playtest::{socket, state::Playtests};
use state::Console;

/// The caller must put these behind the console's guard.
pub(crate) fn routes(console: Console, playtests: Playtests) -> Router {
    files::routes()
        .route("/api/playtest", socket::route(playtests))
        .merge(api::routes(console.clock.now()))
        .with_state(console)
}
