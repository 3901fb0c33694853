//! What the tick thread tells the console. It only copies; summing up is left to the console's thread.

use serde::Serialize;
use tickwright_net::ContentHash;
use tickwright_sim::{Health, Kind, Name, Position, Roster, Team, Tick};

use crate::{Server, metronome::Metronome, profile::Profiler};

pub(crate) struct Status {
    pub tick: Tick,
    pub data_version: ContentHash,
    pub players: usize,
    pub overruns: u64,
    pub skipped_ticks: u64,
    pub malformed_packets: u64,
    pub profiler: Profiler,
}

impl Status {
    pub(super) fn new(server: &Server, metronome: &Metronome, profiler: &Profiler) -> Self {
        Self {
            tick: server.last_tick(),
            data_version: server.content().hash,
            players: server.player_count(),
            overruns: metronome.overruns,
            skipped_ticks: metronome.skipped_ticks,
            malformed_packets: server.malformed_packets(),
            profiler: profiler.clone(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct UnitReport {
    id: u64,
    /// A unit without a name of its own goes by its row's id.
    name: String,
    unit: String,
    team: Option<String>,
    space: String,
    /// In metres.
    at: [f64; 2],
    health: u32,
}

impl UnitReport {
    pub(super) fn all(server: &Server) -> Vec<Self> {
        let game = &server.content().game;
        let mut reports = Vec::new();
        for (space, definition) in server.spaces().zip(&game.spaces) {
            reports.extend(space.world().resource::<Roster>().iter().filter_map(|(id, entity)| {
                let entity = space.world().entity(entity);
                let row = game.tables.units.get(entity.get::<Kind>()?.0)?;
                Some(Self {
                    id: id.0,
                    name: entity.get::<Name>().map_or(&row.id, |name| &name.0).clone(),
                    unit: row.id.clone(),
                    team: entity.get::<Team>().map(|team| team.0.clone()),
                    space: definition.name.clone(),
                    at: (entity.get::<Position>()?.cm().as_dvec2() / 100.0).into(),
                    health: entity.get::<Health>()?.0,
                })
            }));
        }
        reports
    }
}
