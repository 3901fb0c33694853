//! The console's API: how the server is doing, who is where, and changes to the world.

mod actions;
mod calls;
mod clients;
mod game;
mod inspector;
mod live_map;
mod players;
mod profiler;
mod reply;
mod status;
mod units;
mod world;

use std::time::Duration;

use axum::Router;

use super::state::Console;

pub(super) fn routes(started_at: Duration) -> Router<Console> {
    status::routes(started_at)
        .merge(profiler::routes())
        .merge(game::routes())
        .merge(world::routes())
        .merge(live_map::routes())
        .merge(inspector::routes())
        .merge(players::routes())
        .merge(clients::routes())
        .merge(units::routes())
        .merge(actions::routes())
        .merge(calls::routes())
}
