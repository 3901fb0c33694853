//! The quality of each client's connection.

use std::time::Duration;

use axum::{Json, Router, extract::State, routing::get};
use serde::Serialize;
use tickwright_net::wire::InputHeader;
use tickwright_server::{Server, Zone, ZoneId};
use tickwright_sim::{Clock, InputQueue};
use tickwright_tools::rounded;

use super::players::Search;
use crate::{
    console::state::Console,
    http::{error::HttpError, extract::Params},
};

const CLIENTS_LISTED_MAX: usize = 200;
/// A client that has sent nothing for this long has a dead link, whatever it measured before.
const SILENCE_MS_MIN: u64 = 1000;
/// A hundredth of loss is as bad as 10 ms of round trip.
const PENALTY_MS_OF_TOTAL_LOSS: f32 = 1000.0;
/// Higher than the penalty of any working link.
const PENALTY_MS_OF_SILENCE: f32 = 1e6;

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/api/clients", get(clients))
}

#[derive(Serialize)]
struct ClientReport {
    name: String,
    space: String,
    space_id: ZoneId,
    unit: u64,
    rtt_ms: u128,
    loss_percent: f64,
    silent_ms: Option<u64>,
    penalty_ms: f64,
    buffered_inputs: u64,
    bytes_per_tick: u16,
}

/// The part of a [`ClientReport`] that is cheap enough to work out for every client.
struct LinkQuality {
    round_trip: Duration,
    loss: f32,
    silent_ms: Option<u64>,
}

impl LinkQuality {
    fn new(zone: &Zone, slot: usize, clock: Clock) -> Self {
        let play = &zone.plays[slot];
        let silent_ms = Some(clock.ms_in(clock.tick.saturating_sub(play.heard_at))).filter(|&ms| ms >= SILENCE_MS_MIN);
        Self {
            round_trip: InputHeader::ROUND_TRIP_UNIT * play.round_trip.into(),
            loss: if silent_ms.is_some() { 1.0 } else { play.viewer.loss() },
            silent_ms,
        }
    }

    /// How bad the link is, as one figure.
    fn penalty_ms(&self) -> f32 {
        match self.silent_ms {
            Some(_) => PENALTY_MS_OF_SILENCE,
            None => self.round_trip.as_secs_f32() * 1e3 + self.loss * PENALTY_MS_OF_TOTAL_LOSS,
        }
    }
}

async fn clients(
    State(console): State<Console>,
    Params(search): Params<Search>,
) -> Result<Json<Vec<ClientReport>>, HttpError> {
    console.ask(move |server| Ok(Json(worst_links(server, &search)))).await
}

/// Ties are broken by id, so that the order is stable between answers.
fn worst_links(server: &Server, search: &Search) -> Vec<ClientReport> {
    let mut ranked = Vec::new();
    for zone in server.zones().iter() {
        let clock = zone.space.clock();
        for (slot, play) in &zone.plays {
            if search.is_for_anyone() || server.name_of(play.client).is_some_and(|name| search.matches(name)) {
                ranked.push((LinkQuality::new(zone, slot, clock).penalty_ms(), zone, slot));
            }
        }
    }
    let worst_first = |a: &(f32, &Zone, usize), b: &(f32, &Zone, usize)| {
        b.0.total_cmp(&a.0).then_with(|| (a.1.id, a.2).cmp(&(b.1.id, b.2)))
    };
    if ranked.len() > CLIENTS_LISTED_MAX {
        ranked.select_nth_unstable_by(CLIENTS_LISTED_MAX, worst_first);
        ranked.truncate(CLIENTS_LISTED_MAX);
    }
    ranked.sort_by(worst_first);
    ranked.into_iter().filter_map(|(_, zone, slot)| describe(server, zone, slot)).collect()
}

fn describe(server: &Server, zone: &Zone, slot: usize) -> Option<ClientReport> {
    let play = &zone.plays[slot];
    let quality = LinkQuality::new(zone, slot, zone.space.clock());
    let inputs = zone.space.world().get::<InputQueue>(play.entity);
    Some(ClientReport {
        name: server.name_of(play.client)?.into(),
        space: zone.address.space.to_string(),
        space_id: zone.id,
        unit: play.unit.0,
        rtt_ms: quality.round_trip.as_millis(),
        loss_percent: rounded(quality.loss * 100.0),
        silent_ms: quality.silent_ms,
        penalty_ms: rounded(quality.penalty_ms()),
        buffered_inputs: inputs.map_or(0, |inputs| inputs.last_received() - inputs.last_step()),
        bytes_per_tick: play.sent_bytes,
    })
}
