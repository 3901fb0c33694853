//! The console's API: how the server is doing, who is where, and tokens for a game's backend.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use axum::{
    Extension, Json, Router,
    body::Bytes,
    extract::{Request, State},
    http::StatusCode,
    middleware::map_request,
    routing::{get, post},
};
use crossbeam_channel::Sender;
use serde_json::{Map, Value, json};
use tickwright_net::{KernelDrops, TokenGrant, Traffic};
use tokio::sync::oneshot;

use super::{Mint, Refused, guard, listener::LocalIp, mint::grant, parse_json};
use crate::serve::{Catalogue, Question, UnitReport};

const INDEX: &str = "\
Tickwright

GET  /api/status   the tick, players, and what each system costs
GET  /api/units    every unit
POST /api/tokens   a connect token for a name, and perhaps a unit, team, space, skills and buffs
";

#[derive(Clone)]
pub(crate) struct Console {
    pub mint: Arc<Mint>,
    pub catalogue: Arc<Catalogue>,
    pub questions: Sender<Question>,
    pub traffic: Arc<Traffic>,
    pub kernel_drops: KernelDrops,
}

impl Console {
    /// With a token, every request needs it. Without, every request has to be local.
    pub fn routes(self, token: Option<String>) -> Router {
        let admit = move |request: Request| {
            let headers = request.headers();
            let caller =
                token.as_ref().map_or_else(|| guard::require_local(headers), |it| guard::require_bearer(headers, it));
            std::future::ready(caller.and(guard::require_same_origin(headers)).map(|()| request))
        };
        Router::new()
            .route("/", get(INDEX))
            .route(
                "/login",
                post(async || Refused::new(StatusCode::NOT_FOUND, "this is the console; players use the other port")),
            )
            .route("/api/status", get(status))
            .route("/api/units", get(units))
            .route("/api/tokens", post(tokens))
            .layer(map_request(admit))
            .with_state(self)
    }

    async fn ask<T>(&self, question: fn(oneshot::Sender<T>) -> Question) -> Result<T, Refused> {
        let unavailable = |reason| Refused::new(StatusCode::SERVICE_UNAVAILABLE, reason);
        let (answer, answered) = oneshot::channel();
        self.questions.try_send(question(answer)).map_err(|_| unavailable("too many requests are waiting"))?;
        answered.await.map_err(|_| unavailable("the server is shutting down"))
    }
}

async fn status(State(console): State<Console>) -> Result<Json<Value>, Refused> {
    let status = console.ask(Question::Status).await?;
    let Console { traffic, kernel_drops, catalogue, .. } = console;
    let kernel_drops = tokio::task::spawn_blocking(move || kernel_drops.count()).await.ok().flatten();
    let rejected = traffic.rejected().chain([("malformed_payload", status.malformed_packets)]);
    Ok(Json(json!({
        "tick": status.tick,
        "players": status.players,
        "overruns": status.overruns,
        "skipped_ticks": status.skipped_ticks,
        "tick_ms": status.profiler.tick_ms(),
        "systems": status.profiler.systems_ms().map(|(name, ms)| (name.into(), json!(ms))).collect::<Map<_, _>>(),
        "datagrams": {
            "received": traffic.received.load(Relaxed),
            "sent": traffic.sent.load(Relaxed),
            "dropped_by_kernel": kernel_drops,
            "rejected": rejected.map(|(cause, count)| (cause.into(), json!(count))).collect::<Map<_, _>>(),
        },
        "data_version": status.data_version.to_string(),
        "data_errors": catalogue.errors(),
    })))
}

async fn units(State(console): State<Console>) -> Result<Json<Vec<UnitReport>>, Refused> {
    console.ask(Question::Units).await.map(Json)
}

async fn tokens(
    State(Console { mint, .. }): State<Console>,
    Extension(LocalIp(local_ip)): Extension<LocalIp>,
    body: Bytes,
) -> Result<Json<TokenGrant>, Refused> {
    mint.for_backend(parse_json(&body)?, mint.address_for(local_ip)).map(grant)
}
