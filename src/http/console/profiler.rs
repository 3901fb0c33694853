//! What ticks cost: summed up, one by one, the slowest, and as a trace. And what each client's link is like.

use std::{collections::BTreeMap, time::Duration};

use axum::{
    Json, Router,
    extract::{Query, State},
    http::{StatusCode, header},
    response::IntoResponse,
    routing::{get, post},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tickwright_net::{Census, wire::InputHeader};
use tickwright_sim::{Pilot, Tick};

use super::{Console, Refused};
use crate::{
    profile::{PROFILE_WINDOW_S, Spread, TickRecord, Trace, Tracer, rounded},
    server::ZoneId,
};

const CLIENTS_LISTED_MAX: usize = 200;

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/profile", get(profile))
        .route("/api/timeline", get(timeline))
        .route("/api/slowest", get(slowest))
        .route("/api/clients", get(clients))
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
    fn seconds(&self) -> Result<f32, Refused> {
        let seconds_max = PROFILE_WINDOW_S as f32;
        let seconds = Some(self.seconds.unwrap_or(seconds_max)).filter(|&it| it > 0.0 && it <= seconds_max);
        seconds.ok_or_else(|| {
            Refused::new(StatusCode::BAD_REQUEST, format!("seconds: must be over 0, up to {seconds_max}"))
        })
    }

    fn space(&self) -> Option<&str> {
        self.space.as_deref().filter(|space| !space.is_empty())
    }
}

async fn profile(State(console): State<Console>, Query(window): Query<Window>) -> Result<Json<Value>, Refused> {
    let (history, schema) = (console.history(), console.catalogue.schema());
    let count = (window.seconds()? * console.tick_hz() as f32).ceil() as usize;
    let records = history.latest(count);
    let spread = |figure: fn(&TickRecord) -> f32| Spread::of(records.clone().map(figure));

    let (mut spaces_ms, mut census) = (BTreeMap::<_, Vec<f32>>::new(), Census::default());
    census.reset(&schema);
    for record in records.clone() {
        record.spaces().for_each(|(name, parts_ms)| spaces_ms.entry(name).or_default().push(parts_ms.iter().sum()));
        census.add(&record.census, 1.0 / records.len() as f32);
    }
    let told_bytes: f32 = census.components(&schema).chain(census.events(&schema)).map(|(_, bytes)| bytes).sum();
    let framing = ("ids and headers", (spread(|record| record.counts.bytes as f32).mean as f32 - told_bytes).max(0.0));
    let row = |(name, bytes): (&str, f32)| json!({ "name": name, "bytes_per_tick": rounded(bytes) });
    let system = |(name, Spread { p50, p99, max, mean })| json!({ "name": name, "p50": p50, "p99": p99, "max": max, "mean": mean });
    Ok(Json(json!({
        "budget_ms": rounded(1e3 / f64::from(console.tick_hz())),
        "ticks": records.len(),
        "tick_ms": spread(|record| record.ms),
        "systems": history.systems(count, window.space()).map(system).collect::<Value>(),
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

async fn timeline(State(console): State<Console>, Query(window): Query<Window>) -> Json<Value> {
    let history = console.history();
    let records = history.latest(usize::MAX).filter(|record| record.tick > window.after);
    let ticks: Value = records.map(|record| describe(record, window.space())).collect();
    Json(json!({ "systems": history.names, "ticks": ticks }))
}

async fn slowest(State(console): State<Console>, Query(window): Query<Window>) -> Json<Value> {
    let history = console.history();
    let explain = |record: &TickRecord| {
        let lap = |(space, index, ms): (_, usize, f32)| json!({ "space": space, "system": history.names[index], "ms": rounded(ms) });
        let mut tick = describe(record, window.space());
        tick["ago_s"] = console.clock.now().saturating_sub(record.ended_at).as_secs().into();
        tick["top"] = record.top().into_iter().map(lap).collect();
        tick
    };
    Json(json!({ "systems": history.names, "ticks": history.slowest().iter().map(explain).collect::<Value>() }))
}

#[derive(Serialize)]
struct Link {
    name: String,
    space: String,
    space_id: ZoneId,
    unit: u64,
    rtt_ms: u128,
    loss_percent: f64,
    buffered_inputs: u64,
    bytes_per_tick: u16,
}

async fn clients(State(console): State<Console>) -> Result<Json<Vec<Link>>, Refused> {
    let links = console.ask(|server| {
        let plays = server.zones.iter().flat_map(|zone| zone.plays.iter().map(move |(_, play)| (zone, play)));
        // A hundredth of loss weighs as much as 10 ms.
        let ranked = plays.map(|(zone, play)| (f32::from(play.round_trip) + 250.0 * play.viewer.loss(), zone, play));
        let mut ranked: Vec<_> = ranked.collect();
        let worst_first = |a: &(f32, _, _), b: &(f32, _, _)| b.0.total_cmp(&a.0);
        if ranked.len() > CLIENTS_LISTED_MAX {
            ranked.select_nth_unstable_by(CLIENTS_LISTED_MAX, worst_first);
            ranked.truncate(CLIENTS_LISTED_MAX);
        }
        ranked.sort_by(worst_first);
        let links = ranked.into_iter().filter_map(|(_, zone, play)| {
            let pilot = zone.space.world().get::<Pilot>(play.entity)?;
            Some(Link {
                name: server.name_of(play.client)?.into(),
                space: zone.address.space.to_string(),
                space_id: zone.id,
                unit: play.unit.0,
                rtt_ms: (InputHeader::ROUND_TRIP_UNIT * play.round_trip.into()).as_millis(),
                loss_percent: rounded(play.viewer.loss() * 100.0),
                buffered_inputs: pilot.last_received() - pilot.last_step(),
                bytes_per_tick: play.sent_bytes,
            })
        });
        Ok(links.collect())
    });
    links.await.map(Json)
}

async fn trace(State(console): State<Console>, Query(window): Query<Window>) -> Result<impl IntoResponse, Refused> {
    let (time, (trace, tracer)) = (Duration::from_secs_f32(window.seconds()?), Trace::begin());
    // A task of its own, so that the trace ends even if the caller hangs up.
    let recording = tokio::spawn(async move {
        let begin = console.ask(|server| match server.tracer.is_on() {
            true => Err(Refused::new(StatusCode::CONFLICT, "another trace is being taken")),
            false => Ok(std::mem::replace(&mut server.tracer, tracer)),
        });
        begin.await?;
        tokio::time::sleep(time).await;
        while console.ask(|server| Ok(std::mem::take::<Tracer>(&mut server.tracer))).await.is_err() {
            tokio::time::sleep(time.min(Duration::from_secs(1))).await;
        }
        Ok(tokio::task::spawn_blocking(|| trace.into_json()).await.expect("writing a trace does not panic"))
    });
    let file: Result<_, Refused> = recording.await.expect("taking a trace does not panic");
    Ok(([(header::CONTENT_TYPE, "application/json")], file?))
}
