//! For a supervisor and a load balancer, on both ports: whether the server is alive, and whether it takes logins.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use axum::{Router, http::StatusCode, routing::get};
use tickwright_net::WallClock;

use crate::{
    http::refusal::Refused,
    status::{keeper::KeeperHealth, tick::Vitals},
};

/// A tick thread that has not come round for this long is taken to be stuck.
const STUCK_MS: u64 = 3000;

pub(crate) fn routes(vitals: Arc<Vitals>, keeper: KeeperHealth, clock: WallClock) -> Router {
    let alive = vitals.clone();
    let is_stuck = move |vitals: &Vitals| clock.now().as_millis() as u64 > vitals.beat_at_ms.load(Relaxed) + STUCK_MS;
    let ready = move || {
        let store = keeper.store.health();
        verdict([
            (is_stuck(&vitals), "the tick is stuck"),
            (vitals.is_overloaded.load(Relaxed), "the server is overloaded"),
            (store.is_full || store.trouble.is_some(), "the database is in trouble"),
            (keeper.journal.trouble().is_some(), "the journal cannot be written"),
        ])
    };
    let live = move || verdict([(is_stuck(&alive), "the tick is stuck")]);
    Router::new().route("/healthz", get(async move || live())).route("/readyz", get(async move || ready()))
}

fn verdict<const N: usize>(faults: [(bool, &str); N]) -> Result<&'static str, Refused> {
    let fault = faults.into_iter().find(|(holds, _)| *holds);
    fault.map_or(Ok("ok\n"), |(_, why)| Err(Refused::new(StatusCode::SERVICE_UNAVAILABLE, why)))
}
