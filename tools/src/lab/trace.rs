//! What the server and each screen showed, line by line.

use std::collections::BTreeMap;

use bevy_ecs::prelude::EntityRef;
use glam::Vec2;
use serde::Serialize;
use tickwright_client::Event as ClientEvent;
use tickwright_data::Tables;
use tickwright_sim::{Barrier, Buffs, Editions, Health, Kind, Mana, MaxMana, Obstacle, Pools, Position, Roster, Space};

use super::{
    events::{Event, TickEvents, WorldEvent},
    names::UnitNames,
};
use crate::Player;

/// The `view` of the server's lines.
pub const SERVER_VIEW: &str = "server";

/// One playing of a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    /// The seed that decided each datagram's delay and loss.
    pub seed: u64,
    /// In order of time.
    pub lines: Vec<Line>,
}

/// One view at one moment.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Line {
    /// The take's seed.
    pub seed: u64,
    /// The time since the scene began.
    pub ms: u32,
    /// [`SERVER_VIEW`], or an actor's name.
    pub view: String,
    /// The units in view, by name.
    pub units: BTreeMap<String, Figure>,
    /// The events since the view's last line.
    pub events: Vec<Event>,
    /// Each barrier's two ends and its radius, in metres.
    pub barriers: Vec<[f32; 5]>,
    /// Where projectiles are drawn, in metres. The server draws none.
    pub projectiles: Vec<Vec2>,
    /// An actor's largest correction since their last line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction_m: Option<f32>,
}

/// A unit, as a view shows it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// Where it is drawn.
    #[serde(rename = "at")]
    pub at_m: Vec2,
    /// Its health points.
    pub health: u32,
    /// The names of its buffs.
    pub buffs: Vec<String>,
    /// Its mana and its other resources, by name. Only the server's lines have them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub resources: BTreeMap<String, u32>,
}

impl Take {
    /// The lines of one view.
    pub fn view<'a>(&'a self, view: &'a str) -> impl DoubleEndedIterator<Item = &'a Line> {
        self.lines.iter().filter(move |line| line.view == view)
    }

    /// The furthest that a snapshot moved an actor's prediction.
    pub fn largest_correction_m(&self, actor: &str) -> f32 {
        self.view(actor).filter_map(|line| line.correction_m).fold(0.0, f32::max)
    }
}

/// Records the lines of a [`Take`].
pub(super) struct TraceRecorder {
    pub take: Take,
    pub names: UnitNames,
}

impl TraceRecorder {
    pub fn new(seed: u64) -> Self {
        Self { take: Take { seed, lines: Vec::new() }, names: UnitNames::default() }
    }

    pub fn record_server(&mut self, ms: u32, space: &Space) {
        let world = space.world();
        let mut line = self.blank_line(ms, SERVER_VIEW);
        let tables = world.resource::<Editions>().tables();
        for (id, entity) in world.resource::<Roster>().iter() {
            let entity = world.entity(entity);
            if let (Some(Kind(kind)), Some(position)) = (entity.get(), entity.get::<Position>()) {
                let name = self.names.assign(id, entity.get(), &tables.units[*kind].id).to_owned();
                let figure = Figure::new(position.metres(), entity.get(), entity.get(), tables);
                line.units.insert(name, Figure { resources: resources_of(entity, tables), ..figure });
            }
            let stands = |barrier: &&Barrier| barrier.stands_at(space.clock().tick);
            line.barriers.extend(entity.get().filter(stands).map(outline_m));
        }
        let world_events = world.resource::<TickEvents>().0.iter();
        line.events.extend(
            world_events.filter_map(|(world_event, receiver)| world_event.describe(*receiver, &self.names, tables)),
        );
        self.take.lines.push(line);
    }

    /// Records one client's view, and clears the player's events and corrections.
    pub fn record_client(&mut self, ms: u32, actor: &str, Player { client, events, corrections_m, .. }: &mut Player) {
        let (Some(tables), Some(own)) = (client.tables(), client.own()) else { return };
        let mut line = self.blank_line(ms, actor);
        for unit in client.units() {
            let figure = Figure::new(unit.at_m, unit.get().as_ref(), unit.get().as_ref(), tables);
            line.units.insert(self.names.of(unit.id()), figure);
        }
        line.events.extend(events.drain(..).filter_map(|event| match event {
            ClientEvent::Happened(happening) => {
                WorldEvent::from_client(&happening)?.describe(Some(own.id()), &self.names, tables)
            }
            _ => None,
        }));
        line.barriers.extend(client.barriers().map(|(_, barrier)| outline_m(&barrier)));
        line.projectiles.extend(client.projectiles().map(|projectile| projectile.at_m));
        line.correction_m = Some(corrections_m.drain(..).fold(0.0, f32::max));
        self.take.lines.push(line);
    }

    fn blank_line(&self, ms: u32, view: &str) -> Line {
        Line {
            seed: self.take.seed,
            ms,
            view: view.into(),
            units: BTreeMap::new(),
            events: Vec::new(),
            barriers: Vec::new(),
            projectiles: Vec::new(),
            correction_m: None,
        }
    }
}

impl Figure {
    fn new(at_m: Vec2, health: Option<&Health>, buffs: Option<&Buffs>, tables: &Tables) -> Self {
        let rows = buffs.iter().flat_map(|buffs| &buffs.0).filter_map(|held| tables.buffs.get(held.buff));
        Self {
            at_m,
            health: health.map_or(0, |health| health.0),
            buffs: rows.map(|row| row.id.clone()).collect(),
            resources: BTreeMap::new(),
        }
    }
}

fn resources_of(unit: EntityRef, tables: &Tables) -> BTreeMap<String, u32> {
    let mana = unit.get().filter(|_| unit.get() != Some(&MaxMana(0))).map(|&Mana(points)| ("mana".into(), points));
    let pools = unit.get::<Pools>().into_iter().flat_map(|pools| &pools.0);
    pools.map(|pool| (tables.resources[pool.resource].id.clone(), pool.points)).chain(mana).collect()
}

fn outline_m(barrier: &Barrier) -> [f32; 5] {
    let Obstacle { from_cm, to_cm, radius_cm } = barrier.obstacle;
    [from_cm.x, from_cm.y, to_cm.x, to_cm.y, radius_cm].map(|cm| cm as f32 / 100.0)
}
