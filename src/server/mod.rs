//! One tick of the whole server: packets in, every space ticked, snapshots out. It does no I/O.

mod admission;
mod session;

use std::{collections::HashMap, sync::Arc, time::Duration};

use glam::IVec2;
use tickwright_data::Game;
use tickwright_net::{
    Arrival, ClientId, Content, Inbox, Outbox, Replicator,
    wire::{ClientControl, Control, Malformed, SpaceId},
};
use tickwright_sim::{Input, Space, Stage, Stopwatch, Tick};

use crate::App;
use session::{Phase, Session};

/// The most clients that can be connected at once.
pub(crate) const PLAYERS_MAX: usize = 65_536;

/// A game's spaces, and the sessions of those who play in them.
pub struct Server {
    content: Content,
    /// How many reloads there have been.
    edition: u32,
    /// In the order of the game's spaces.
    zones: Vec<Zone>,
    /// By client index.
    sessions: Vec<Option<Session>>,
    /// The session that is playing each character.
    characters: HashMap<String, ClientId>,
    /// Where these characters appear, in place of the map's starts.
    pub(crate) entrances_cm: HashMap<String, IVec2>,
    joins_this_tick: usize,
    malformed_packets: u64,
    inputs: Vec<Input>,
}

/// A space, and what its clients know of it.
struct Zone {
    space: Space,
    replicator: Replicator,
}

impl Server {
    /// A server with nobody on it, whose first tick will be `tick + 1`.
    pub fn new(app: &App, game: Arc<Game>, seed: u64, tick: Tick) -> Self {
        let zone = |index: usize| {
            let stage = Stage::new(game.clone(), index);
            let mut space = Space::new(&app.rules, stage, seed.wrapping_add(index as u64), tick);
            Zone { replicator: Replicator::new(&app.registry, SpaceId(index as u32), space.world_mut()), space }
        };
        let zones = (0..game.spaces.len()).map(zone).collect();
        let (content, _) = Content::encode(game, Arc::new(app.registry.schema().clone()));
        let (edition, sessions, characters, joins_this_tick, malformed_packets, inputs) = Default::default();
        let entrances_cm = HashMap::new();
        Self { content, edition, zones, sessions, characters, entrances_cm, joins_this_tick, malformed_packets, inputs }
    }

    /// Swaps in the content of a game that `Game::reload` made from the present one, and has clients fetch it.
    pub fn reload(&mut self, content: Content) {
        self.zones.iter_mut().for_each(|zone| zone.space.reload(&content.game));
        (self.content, self.edition) = (content, self.edition + 1);
    }

    /// Empties the inbox, runs a tick, and adds what clients are to be sent to the outbox.
    pub fn tick(&mut self, inbox: &mut Inbox, outbox: &mut Outbox, stopwatch: &mut impl Stopwatch) {
        let now = inbox.closed_at;
        self.joins_this_tick = 0;
        inbox.drain(|client, arrival| match arrival {
            Arrival::Connected(ticket) => self.connect(client, ticket, now),
            Arrival::Packet(payload, arrived_at) => {
                let outcome = self.receive(client, payload, now, now.saturating_sub(arrived_at));
                self.malformed_packets += u64::from(outcome.is_err());
            }
            Arrival::Disconnected => self.disconnect(client),
        });
        stopwatch.lap("read_packets");

        for Zone { space, replicator } in &mut self.zones {
            space.tick(stopwatch, |world, _| replicator.capture(world));
            stopwatch.lap("capture_changes");
        }

        for index in 0..self.sessions.len() {
            let Some(session) = &mut self.sessions[index] else { continue };
            let client = session.client;
            match &mut session.phase {
                Phase::Playing(play) => {
                    let (zone, has_heard_of_reload) = (play.zone, play.edition == self.edition as u8);
                    if play.send_snapshot(client, &mut self.zones, outbox).is_none() {
                        self.dismiss(client, "your unit was removed from the world".into(), now);
                    } else if !has_heard_of_reload {
                        self.welcome(client, zone, outbox);
                    }
                }
                _ => self.attend(client, now, outbox),
            }
        }
        stopwatch.lap("send_snapshots");
    }

    /// What clients fetch before they play.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The spaces, in the order of the game's.
    pub fn spaces(&self) -> impl Iterator<Item = &Space> {
        self.zones.iter().map(|zone| &zone.space)
    }

    /// One space, to change between ticks.
    pub fn space_mut(&mut self, index: usize) -> &mut Space {
        &mut self.zones[index].space
    }

    /// The last tick that ran.
    pub fn last_tick(&self) -> Tick {
        self.zones[0].space.clock().tick
    }

    /// How many sessions have a unit.
    pub fn player_count(&self) -> usize {
        self.characters.len()
    }

    /// How many packets were authentic, but not of this protocol.
    pub fn malformed_packets(&self) -> u64 {
        self.malformed_packets
    }

    #[inline]
    fn receive(&mut self, client: ClientId, payload: &[u8], now: Duration, held: Duration) -> Result<(), Malformed> {
        if let Some(ClientControl::Hello { protocol }) = ClientControl::read(payload)? {
            self.greet(client, protocol, now);
            return Ok(());
        }
        // A client's first packet of play says that it has the content.
        if session::find(&mut self.sessions, client).is_some_and(|it| matches!(it.phase, Phase::Loading { .. })) {
            self.admit(client, now);
        }
        match session::find(&mut self.sessions, client) {
            Some(Session { phase: Phase::Playing(play), .. }) => {
                play.receive(payload, held, &mut self.zones, &mut self.inputs)
            }
            _ => Ok(()),
        }
    }
}
