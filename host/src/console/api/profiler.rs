//! What ticks cost: summed up, one by one, the slowest, and as a trace.

use std::{collections::BTreeMap, time::Duration};

use axum::{
    Json, Router,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tickwright_net::Census;
use tickwright_server::profile::{TOP_LAPS, TickRecord, Tracer};
use tickwright_sim::Tick;
use tickwright_tools::{Spread, rounded};

use super::reply::{not_found, require};
use crate::{
    console::state::Console,
    http::{
        error::HttpError,
        extract::{Params, PathParams},
    },
    profile::{history::PROFILE_WINDOW_S, slowest::SLOWEST_WINDOW_S, trace::Trace},
};

const LAPS_LISTED_MAX: usize = 100;

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/profile", get(profile))
        .route("/api/timeline", get(timeline))
        .route("/api/slowest", get(slowest))
        .route("/api/ticks/{tick}", get(tick))
        .route("/api/trace", post(trace))
}

#[derive(Deserialize)]
struct Window {
    seconds: Option<f32>,
    #[serde(default)]
    after: Tick,
    space: Option<String>,
}

impl Window {
    /// The period in `seconds`, or else the longest allowed.
    fn period(&self, seconds_max: u32) -> Result<Duration, HttpError> {
        let seconds = self.seconds.unwrap_or(seconds_max as f32);
        require(
            seconds > 0.0 && seconds <= seconds_max as f32,
            format!("seconds: must be over 0, up to {seconds_max}"),
        )?;
        Ok(Duration::from_secs_f32(seconds))
    }

    fn space(&self) -> Option<&str> {
        self.space.as_deref().filter(|space| !space.is_empty())
    }
}

async fn profile(State(console): State<Console>, Params(window): Params<Window>) -> Result<Json<Value>, HttpError> {
    let history = console.history();
    let schema = console.live_content.schema();
    let period = window.period(PROFILE_WINDOW_S)?;
    let records = history.latest(period);
    let spread = |figure: fn(&TickRecord) -> f32| Spread::of(records.clone().map(figure));

    let mut spaces_ms = BTreeMap::<_, Vec<f32>>::new();
    let mut census = Census::default();
    census.reset(&schema);
    for record in records.clone() {
        record.spaces().for_each(|(name, parts_ms)| spaces_ms.entry(name).or_default().push(parts_ms.iter().sum()));
        census.add(&record.census, 1.0 / records.len() as f32);
    }
    let counted_bytes: f32 = census.components(&schema).chain(census.events(&schema)).map(|(_, bytes)| bytes).sum();
    let framing =
        ("ids and headers", (spread(|record| record.counts.bytes as f32).mean as f32 - counted_bytes).max(0.0));
    let row = |(name, bytes): (&str, f32)| json!({ "name": name, "bytes_per_tick": rounded(bytes) });
    let system = |(name, Spread { p50, p99, max, mean })| json!({ "name": name, "p50": p50, "p99": p99, "max": max, "mean": mean });
    Ok(Json(json!({
        "budget_ms": rounded(1e3 / f64::from(console.tick_hz())),
        "ticks": records.len(),
        "tick_ms": spread(|record| record.ms),
        "systems": history.systems(period, window.space()).map(system).collect::<Value>(),
        "spaces": spaces_ms.into_iter().map(|(name, ms)| json!({ "name": name, "ms": Spread::of(ms) })).collect::<Value>(),
        "network_ms": spread(|record| record.network_ms),
        "late_ms": spread(|record| record.late_ms),
        "queues": {
            "inbox_packets": spread(|record| record.counts.packets as f32),
            "outbox_datagrams": spread(|record| record.counts.datagrams as f32),
            "console_requests": spread(|record| record.console_requests as f32),
        },
        "components": census.components(&schema).chain([framing]).map(row).collect::<Value>(),
        "events": census.events(&schema).map(row).collect::<Value>(),
    })))
}

fn describe(record: &TickRecord, space: Option<&str>) -> Value {
    json!({
        "tick": record.tick,
        "ms": rounded(record.ms),
        "ended_at_ms": record.ended_at.as_millis(),
        "is_overrun": record.is_overrun,
        "late_ms": rounded(record.late_ms),
        "network_ms": rounded(record.network_ms),
        "players": record.counts.players,
        "units": record.counts.units,
        "casts": record.counts.casts,
        "packets": record.counts.packets,
        "bytes": record.counts.bytes,
        "systems": record.systems_ms(space).into_iter().map(rounded).collect::<Value>(),
    })
}

async fn timeline(State(console): State<Console>, Params(window): Params<Window>) -> Json<Value> {
    let history = console.history();
    let records = history.latest(Duration::MAX).filter(|record| record.tick > window.after);
    let ticks: Value = records.map(|record| describe(record, window.space())).collect();
    Json(json!({ "systems": history.names, "ticks": ticks }))
}

fn describe_laps(record: &TickRecord, count: usize, names: &[String]) -> Value {
    let lap =
        |(space, index, ms): (_, usize, f32)| json!({ "space": space, "system": names[index], "ms": rounded(ms) });
    record.top(count).into_iter().map(lap).collect()
}

async fn slowest(State(console): State<Console>, Params(window): Params<Window>) -> Result<Json<Value>, HttpError> {
    let history = console.history();
    let now = console.clock.now();
    let explain = |record: &TickRecord| {
        let mut tick = describe(record, window.space());
        tick["ago_s"] = now.saturating_sub(record.ended_at).as_secs().into();
        tick["top"] = describe_laps(record, TOP_LAPS, &history.names);
        tick
    };
    let records = history.slowest.since(now.saturating_sub(window.period(SLOWEST_WINDOW_S)?));
    Ok(Json(json!({ "systems": history.names, "ticks": records.into_iter().map(explain).collect::<Value>() })))
}

async fn tick(State(console): State<Console>, PathParams(tick): PathParams<Tick>) -> Result<Json<Value>, HttpError> {
    let history = console.history();
    let record =
        history.find(tick).ok_or_else(|| not_found("only the last minute's ticks and the slowest are kept"))?;
    let mut tick = describe(record, None);
    tick["laps"] = describe_laps(record, LAPS_LISTED_MAX, &history.names);
    tick["unlisted_laps"] = record.laps().count().saturating_sub(LAPS_LISTED_MAX).into();
    Ok(Json(tick))
}

async fn trace(State(console): State<Console>, Params(window): Params<Window>) -> Result<impl IntoResponse, HttpError> {
    let time = window.period(PROFILE_WINDOW_S)?;
    let (trace, tracer) = Trace::begin();
    // A task of its own, so that the trace ends even if the caller hangs up.
    let recording = tokio::spawn(async move {
        let begin = console.ask(|server| match server.tracer.is_on() {
            true => Err(HttpError::new(StatusCode::CONFLICT, "another trace is being taken")),
            false => Ok(std::mem::replace(&mut server.tracer, tracer)),
        });
        begin.await?;
        tokio::time::sleep(time).await;
        while console.ask(|server| Ok(std::mem::take::<Tracer>(&mut server.tracer))).await.is_err() {
            tokio::time::sleep(time.min(Duration::from_secs(1))).await;
        }
        Ok(tokio::task::spawn_blocking(|| trace.into_json()).await.expect("writing a trace does not panic"))
    });
    let file: Result<_, HttpError> = recording.await.expect("taking a trace does not panic");
    Ok(([(header::CONTENT_TYPE, "application/json")], file?))
}
