//! How the server is doing, for a person and for Prometheus. Neither waits for the tick thread.

use std::{
    sync::{PoisonError, atomic::Ordering::Relaxed},
    time::Duration,
};

use axum::{Json, Router, extract::State, http::header, response::IntoResponse, routing::get};
use serde_json::{Map, Value, json};
use tickwright_tools::{Spread, rounded};

use crate::{console::state::Console, profile::metrics::ScrapedMetrics};

/// `started_at` lets a page tell this run of the server from the next, whose ids mean other things.
pub(super) fn routes(started_at: Duration) -> Router<Console> {
    Router::new().route("/api/status", get(move |console| status(console, started_at))).route("/metrics", get(metrics))
}

impl Console {
    async fn kernel_drops(&self) -> Option<u64> {
        let drops = self.kernel_drops;
        tokio::task::spawn_blocking(move || drops.count()).await.ok().flatten()
    }

    fn warnings(&self) -> Vec<String> {
        let overload = "The server is overloaded: distant updates are thinned, and new logins wait.";
        let overload = self.tick_status.is_overloaded.load(Relaxed).then(|| overload.into());
        let shut = Some(self.tick_status.shut_spaces.load(Relaxed)).filter(|&count| count > 0);
        let shut = shut.map(|count| format!("Spaces closed after repeated panics: {count}. The log has the cause."));
        let faults = self.tick_status.faults.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.persistence_health
            .troubles()
            .chain(overload)
            .chain(shut)
            .chain(faults)
            .chain(self.bots.failure())
            .collect()
    }

    fn rejected(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.traffic.rejected().chain([("malformed_payload", self.tick_status.malformed_packets.load(Relaxed))])
    }
}

async fn status(State(console): State<Console>, started_at: Duration) -> Json<Value> {
    let kernel_drops = console.kernel_drops().await;
    let Console { traffic, tick_status, .. } = &console;
    let history = console.history();
    let files = console.live_content.report();
    let now_ms = console.clock.now().as_millis() as u64;
    Json(json!({
        "tick": tick_status.tick.load(Relaxed),
        "started_at_ms": started_at.as_millis(),
        "stalled_ms": now_ms.saturating_sub(tick_status.heartbeat_at_ms.load(Relaxed)),
        "tick_hz": console.tick_hz(),
        "pace": rounded(tick_status.pace()),
        "players": tick_status.players.load(Relaxed),
        "connections": { "udp": traffic.udp_clients.load(Relaxed), "websocket": traffic.websocket_clients.load(Relaxed) },
        "bots": console.bots.count(),
        "overruns": tick_status.overruns.load(Relaxed),
        "skipped_ticks": tick_status.skipped_ticks.load(Relaxed),
        "tick_ms": Spread::of(history.latest(Duration::MAX).map(|record| record.ms)),
        "systems": history.systems(Duration::MAX, None).map(|(name, ms)| (name.into(), json!(ms))).collect::<Map<_, _>>(),
        "datagrams": {
            "received": traffic.received.load(Relaxed),
            "sent": traffic.sent.load(Relaxed),
            "skipped": traffic.skipped.load(Relaxed),
            "dropped_by_kernel": kernel_drops,
            "rejected": console.rejected().map(|(cause, count)| (cause.into(), json!(count))).collect::<Map<_, _>>(),
        },
        "data_version": files.version.to_string(),
        "data_errors": files.errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "data_unlisted_errors": files.unlisted_errors,
        "data_warnings": files.warnings.len() + files.unlisted_warnings,
        "needs_restart": files.needs_restart,
        "store": console.persistence_health.store.health(),
        "journal_bytes": console.persistence_health.journal.written_bytes.load(Relaxed),
        "is_overloaded": tick_status.is_overloaded.load(Relaxed),
        "warnings": console.warnings(),
    }))
}

async fn metrics(State(console): State<Console>) -> impl IntoResponse {
    let kernel_drops = console.kernel_drops().await;
    let Console { traffic, tick_status, .. } = &console;
    let files = console.live_content.report();
    let totals = ScrapedMetrics::default();
    let history = console.history();
    let units = history.newest().map_or(0, |record| record.counts.units);
    totals.gauge("players", "Sessions that have a unit.", tick_status.players.load(Relaxed) as f64);
    totals.gauge("udp_connections", "Clients connected by UDP.", traffic.udp_clients.load(Relaxed) as f64);
    let websocket_clients = traffic.websocket_clients.load(Relaxed);
    totals.gauge("websocket_connections", "Clients connected by WebSocket.", websocket_clients as f64);
    totals.gauge("units", "Units in all open spaces.", units.into());
    totals.gauge("open_spaces", "Open spaces, counting each instance.", tick_status.open_spaces.load(Relaxed) as f64);
    totals.gauge("pace_ratio", "1, unless the game is slowed or paused.", tick_status.pace().into());
    totals.gauge(
        "data_errors",
        "Errors in the last save of the game's files.",
        (files.errors.len() + files.unlisted_errors) as f64,
    );
    let store = console.persistence_health.store.health();
    let journal = &console.persistence_health.journal;
    totals.gauge(
        "overloaded",
        "1 while updates are thinned and logins wait.",
        tick_status.is_overloaded.load(Relaxed).into(),
    );
    totals.gauge("store_up", "0 while the database is in trouble.", store.trouble.is_none().into());
    totals.gauge("journal_up", "0 while the journal cannot be written.", journal.trouble().is_none().into());
    totals.gauge("waiting_writes", "Saves and transactions that are not yet on disk.", store.waiting_writes as f64);
    totals.counter("saved_characters_total", "Saves written to the database.", store.characters_saved);
    totals.counter("journal_bytes_total", "Bytes written to the journal.", journal.written_bytes.load(Relaxed));
    totals.counter("reloads_total", "Saves of the game's files that went live.", files.edition.into());
    totals.counter("overruns_total", "Ticks that ended after the next was due.", tick_status.overruns.load(Relaxed));
    totals.counter("skipped_ticks_total", "Ticks given up after a stall.", tick_status.skipped_ticks.load(Relaxed));
    totals.counter("received_datagrams_total", "Datagrams read, good or bad.", traffic.received.load(Relaxed));
    totals.counter("sent_datagrams_total", "Payloads sent.", traffic.sent.load(Relaxed));
    totals.counter(
        "skipped_datagrams_total",
        "Not sent, as their WebSocket was behind.",
        traffic.skipped.load(Relaxed),
    );
    let dropped = console.rejected().chain(kernel_drops.map(|count| ("kernel_buffer_full", count)));
    totals.counter_by("dropped_datagrams_total", "Datagrams that came but were not used.", "cause", dropped);
    ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], history.metrics.render(&totals))
}
