//! For a supervisor and a load balancer, on both ports: whether the server is alive, and whether it takes logins.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use axum::{Router, http::StatusCode, routing::get};
use tickwright_net::WallClock;

use crate::{
    http::error::HttpError,
    status::{persistence::PersistenceHealth, tick::TickStatus},
};

/// The tick thread counts as stuck after this long without a heartbeat.
const STUCK_MS: u64 = 3000;

pub(crate) fn routes(tick_status: Arc<TickStatus>, persistence: PersistenceHealth, clock: WallClock) -> Router {
    let alive = tick_status.clone();
    let is_stuck = move |tick_status: &TickStatus| {
        clock.now().as_millis() as u64 > tick_status.heartbeat_at_ms.load(Relaxed) + STUCK_MS
    };
    let ready = move || {
        let store = persistence.store.health();
        first_failure([
            (is_stuck(&tick_status), "the tick is stuck"),
            (tick_status.is_overloaded.load(Relaxed), "the server is overloaded"),
            (store.is_full || store.trouble.is_some(), "the database is in trouble"),
            (persistence.journal.trouble().is_some(), "the journal cannot be written"),
        ])
    };
    let live = move || first_failure([(is_stuck(&alive), "the tick is stuck")]);
    Router::new().route("/healthz", get(async move || live())).route("/readyz", get(async move || ready()))
}

fn first_failure<const N: usize>(faults: [(bool, &str); N]) -> Result<&'static str, HttpError> {
    let fault = faults.into_iter().find(|(holds, _)| *holds);
    fault.map_or(Ok("ok\n"), |(_, why)| Err(HttpError::new(StatusCode::SERVICE_UNAVAILABLE, why)))
}
