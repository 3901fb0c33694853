//! What a pool of bots has measured.

use std::collections::BTreeMap;

use serde::Serialize;
use tickwright_client::{Endpoint, Surprise};

use super::{BotPool, Member, bot::Samples};
use crate::spread::Spread;

/// What the bots saw. Rates are per bot, and feedback is the full clients'.
#[derive(Serialize)]
pub struct Report {
    /// How many bots joined.
    pub connected: usize,
    /// How many bots were kicked, gave up, or were still reconnecting at the end.
    pub dropped: usize,
    /// How many times a bot reconnected.
    pub reconnects: u32,
    /// How many bots decode snapshots and predict.
    pub full_clients: usize,
    /// The mean rate of snapshots.
    pub snapshots_per_s: f64,
    /// The rate of snapshots for the worst-served bot.
    pub snapshots_per_s_min: f64,
    /// The bytes received, with encryption.
    pub bytes_per_tick: f64,
    /// Below the tick rate, the bots are short of CPU and the server has less to read than it would have.
    pub packets_sent_per_s: f64,
    /// The time from an input to the snapshot that confirms it.
    pub feedback_ms: Spread,
    /// How often a full client's prediction is moved, and how far.
    pub corrections_per_s: f64,
    /// How far corrections move a prediction.
    pub correction_m: Spread,
    /// The corrections, by cause.
    pub correction_causes: BTreeMap<&'static str, CauseReport>,
    /// Why bots did not get in or were dropped, and how many.
    pub failures: BTreeMap<String, usize>,
}

/// The corrections that have one cause.
#[derive(Serialize)]
pub struct CauseReport {
    /// How often a full client is corrected.
    pub per_s: f64,
    /// How far it is moved.
    pub correction_m: Spread,
}

const CAUSES: [(Surprise, &str); 4] = [
    (Surprise::Bodies, "bodies"),
    (Surprise::Flight, "flight"),
    (Surprise::Effect, "effect"),
    (Surprise::LostInputs, "lost_inputs"),
];

impl BotPool {
    /// Forgets the measurements so far.
    pub fn begin_measuring(&mut self) {
        self.measured_from = self.started.elapsed();
        self.samples = Some(Samples::default());
        for Member { bot, snapshots_before, .. } in self.members.values_mut() {
            *snapshots_before = bot.client.session().snapshot_count();
            bot.received_bytes = 0;
            bot.sent_count = 0;
        }
    }

    /// The measurements since [`begin_measuring`](Self::begin_measuring).
    pub fn report(&self) -> Report {
        let seconds = (self.started.elapsed() - self.measured_from).as_secs_f64();
        let joined = || self.members.values().filter(|member| member.has_joined);
        let snapshots = || joined().map(|it| it.bot.client.session().snapshot_count() - it.snapshots_before);
        let ticks = seconds * self.content.as_ref().map_or(1.0, |content| content.game.settings.tick_hz.into());
        let full_clients = joined().filter(|member| member.bot.client.full().is_some()).count();
        let corrections = |cause: Option<Surprise>| {
            let all = self.samples.iter().flat_map(|samples| &samples.corrections_m);
            let sizes_m = all.filter(|it| cause.is_none_or(|cause| it.0 == cause)).map(|it| it.1);
            let per_s = sizes_m.clone().count() as f64 / full_clients.max(1) as f64 / seconds;
            CauseReport { per_s, correction_m: Spread::of(sizes_m) }
        };
        let CauseReport { per_s: corrections_per_s, correction_m } = corrections(None);
        let lost_count = joined().filter(|member| !member.has_ended && member.bot.client.is_reconnecting()).count();
        let lost = (lost_count > 0).then(|| ("still trying to reconnect".to_owned(), lost_count));
        let mean = |total: u64| total as f64 / self.connected.max(1) as f64;
        Report {
            connected: self.connected,
            dropped: self.dropped + lost_count,
            reconnects: joined().map(|member| member.bot.client.resume_count()).sum(),
            full_clients,
            snapshots_per_s: mean(snapshots().sum()) / seconds,
            snapshots_per_s_min: snapshots().min().unwrap_or(0) as f64 / seconds,
            bytes_per_tick: mean(joined().map(|member| member.bot.received_bytes).sum()) / ticks,
            packets_sent_per_s: mean(joined().map(|member| member.bot.sent_count).sum()) / seconds,
            feedback_ms: Spread::of(self.samples.iter().flat_map(|samples| &samples.feedback_ms).copied()),
            corrections_per_s,
            correction_m,
            correction_causes: CAUSES.map(|(cause, name)| (name, corrections(Some(cause)))).into(),
            failures: self.failures.clone().into_iter().chain(lost).collect(),
        }
    }
}
