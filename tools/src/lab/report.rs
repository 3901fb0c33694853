//! What many takes of a scene add up to, and one of them as a page.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use tickwright_net::Conditions;

use super::{Scene, Take, page};
use crate::spread::nearest_rank;

/// The result of `lab`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// How many takes there were.
    pub seeds: usize,
    /// By name.
    pub actors: BTreeMap<String, ActorReport>,
}

/// How one actor fared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ActorReport {
    /// Percentiles of each take's largest correction.
    pub correction_m: Percentiles,
    /// How many takes had a correction of a centimetre or more.
    pub corrected_seeds: usize,
}

/// Percentiles, by nearest rank.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Percentiles {
    /// The median.
    pub p50: f32,
    /// One in twenty is larger.
    pub p95: f32,
    /// The largest.
    pub max: f32,
}

/// Positions are whole centimetres, so half of one separates 0 from 1 despite rounding errors.
const CORRECTION_M_MIN: f32 = 0.005;

impl ActorReport {
    /// Sums up each take's largest correction.
    pub fn of(mut corrections_m: Vec<f32>) -> Self {
        corrections_m.sort_by(f32::total_cmp);
        let [p50, p95, max] =
            [50, 95, 100].map(|percent| (nearest_rank(&corrections_m, percent) * 1000.0).round() / 1000.0);
        let corrected_seeds = corrections_m.iter().filter(|&&metres| metres >= CORRECTION_M_MIN).count();
        Self { correction_m: Percentiles { p50, p95, max }, corrected_seeds }
    }
}

impl Scene {
    /// A self-contained web page that plays a take, with the server's view beside each actor's.
    pub fn page(&self, link: Conditions, take: &Take) -> String {
        let walls = self.game.spaces[0].map.wall_segments().into_iter();
        let walls_m = walls.map(|[from, to]| [from.x, from.y, to.x, to.y].map(|cm| f64::from(cm) / 100.0));
        let actors = self.actors.iter().map(|actor| {
            let ticket = &actor.ticket;
            let radius_m = f64::from(actor.row.radius_cm) / 100.0;
            // A team of one gets a colour of its own.
            let team = ticket.team.as_ref().unwrap_or(&ticket.name);
            json!({ "name": ticket.name, "team": team, "radius_m": radius_m, "max_health": actor.row.health })
        });
        let kinds = self.game.tables.units.iter().map(|(_, row)| {
            json!({ "name": row.id, "radius_m": f64::from(row.radius_cm) / 100.0, "max_health": row.health })
        });
        // Going through text keeps each `f32` short. A direct conversion would widen it to `f64`.
        let lines = serde_json::to_string(&take.lines).and_then(|text| text.parse::<serde_json::Value>());
        page::render(&json!({
            "title": self.title,
            "link": { "rtt_ms": link.rtt_ms, "jitter_ms": link.jitter_ms, "loss_percent": link.loss_percent },
            "seed": take.seed,
            "tick_ms": 1000.0 / f64::from(self.game.settings.tick_hz),
            "walls": walls_m.collect::<Vec<_>>(),
            "actors": actors.collect::<Vec<_>>(),
            "kinds": kinds.collect::<Vec<_>>(),
            "lines": lines.expect("they are plain data"),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let report = ActorReport::of((0..200u8).rev().map(f32::from).collect());
        assert_eq!(report.correction_m, Percentiles { p50: 99.0, p95: 189.0, max: 199.0 });
        assert_eq!(report.corrected_seeds, 199);
    }
}
