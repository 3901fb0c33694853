//! The server's state. It does no I/O. Start at `tick.rs`, which calls on the other modules in order.

mod admission;
mod chronicle;
mod custody;
mod faults;
#[cfg(fuzzing)]
pub mod fuzzing;
mod groups;
mod instances;
mod ledger;
mod loader;
mod pace;
mod parties;
mod play;
mod redo;
mod reload;
mod requests;
mod residents;
mod restarts;
mod seeds;
mod session;
mod snapshots;
mod stored;
mod terrains;
mod tick;
mod transactions;
mod travel;
mod zone;
mod zones;

use std::{
    collections::{BTreeMap, HashMap},
    io,
    sync::Arc,
    time::Duration,
};

use glam::IVec2;
use tickwright_data::Game;
use tickwright_net::{ClientId, Content};
use tickwright_sim::{Command, CommandError, Input, Space, Tick, UnitId};

pub use groups::GroupChange;
pub use {
    ledger::Change,
    pace::PACE_MIN,
    redo::Replay,
    residents::DEFAULT_LINGER,
    terrains::{Terrains, check_camps},
    zone::{Address, Zone, ZoneId},
};

use crate::{
    GameCode,
    allowance::RateLimiter,
    journal::Entry,
    passes::Passes,
    profile::{TickRecord, Tracer},
};
use {
    chronicle::Chronicle, custody::Custodian, faults::Faults, ledger::Ledger, loader::Loader, pace::Pace,
    restarts::Failures, seeds::Seeds, session::Sessions, transactions::Transactions, zones::Zones,
};

/// The most clients that can be connected at once.
pub const PLAYERS_MAX: usize = 65_536;

/// A game's spaces, and the sessions of those who play in them.
pub struct Server {
    app: GameCode,
    content: Content,
    /// The last tick that ran, and when the present one's packets were handed over.
    tick: Tick,
    now: Duration,
    pace: Pace,
    pub zones: Zones,
    loader: Loader,
    seeds: Seeds,
    sessions: Sessions,
    ledger: Ledger,
    custodian: Custodian,
    chronicle: Chronicle,
    transactions: Transactions,
    failures: Failures,
    faults: Faults,
    /// When characters who have logged out leave their parties, and when those in another's instance are sent out.
    absences: BTreeMap<String, Tick>,
    evictions: BTreeMap<String, Tick>,
    world_chat: RateLimiter,
    pub passes: Passes,
    /// How long a character stays after its connection has timed out, or its player has left in a fight.
    pub linger_ms: u32,
    /// While it is, distant updates are thinned and new logins wait.
    pub is_overloaded: bool,
    /// A space whose snapshots take longer has other threads help, which costs some CPU. It is a third of a tick.
    pub snapshot_time_per_thread: Duration,
    /// Where these characters appear, in place of the map's starts.
    pub entrances_cm: HashMap<String, IVec2>,
    joins_this_tick: usize,
    malformed_packets: u64,
    /// The cost of the last tick, and of the one that is being put together.
    pub last_record: TickRecord,
    record: TickRecord,
    pub tracer: Tracer,
    /// Reused from tick to tick.
    inputs: Vec<Input>,
    clients: Vec<ClientId>,
}

impl Server {
    /// A server with nobody on it and the first space open, whose first tick will be `tick + 1`.
    pub fn new(app: &GameCode, game: Arc<Game>, seed: u64, tick: Tick) -> Self {
        Self::with_content(app, app.content(game).0, seed, tick)
    }

    pub fn with_content(app: &GameCode, content: Content, seed: u64, tick: Tick) -> Self {
        let mut server = Self::without_zones(app, content, seed, tick);
        server.open_first_zone();
        server.open_built_zones();
        server
    }

    fn without_zones(app: &GameCode, content: Content, seed: u64, tick: Tick) -> Self {
        let mut server = Self {
            app: app.clone(),
            snapshot_time_per_thread: Duration::from_secs(1) / content.game.settings.tick_hz / 3,
            content,
            tick,
            now: Duration::ZERO,
            pace: Pace::default(),
            zones: Zones::default(),
            loader: Loader::new(app.rules.clone()),
            seeds: Seeds::new(seed),
            sessions: Sessions::default(),
            ledger: Ledger::default(),
            custodian: Custodian::default(),
            chronicle: Chronicle::default(),
            transactions: Transactions::default(),
            failures: Failures::default(),
            faults: Faults::default(),
            absences: BTreeMap::new(),
            evictions: BTreeMap::new(),
            world_chat: RateLimiter::default(),
            passes: Passes::default(),
            linger_ms: DEFAULT_LINGER.as_millis() as u32,
            is_overloaded: false,
            entrances_cm: HashMap::new(),
            joins_this_tick: 0,
            malformed_packets: 0,
            last_record: TickRecord::default(),
            record: TickRecord::default(),
            tracer: Tracer::default(),
            inputs: Vec::new(),
            clients: Vec::new(),
        };
        server.record.reset(&app.rules);
        server
    }

    /// From now on, spaces are loaded on a thread of their own.
    pub fn load_in_background(&mut self) -> io::Result<Terrains> {
        self.loader.start_thread().map(|()| self.loader.builder().terrains.clone())
    }

    /// What clients fetch before they play.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The open spaces, oldest first.
    pub fn spaces(&self) -> impl Iterator<Item = &Space> {
        self.zones.iter().map(|zone| &zone.space)
    }

    /// One of the [`spaces`](Self::spaces), to change between ticks.
    pub fn space_mut(&mut self, index: usize) -> &mut Space {
        &mut self.zones.iter_mut().nth(index).expect("so many spaces are open").space
    }

    /// The last tick that ran.
    pub fn last_tick(&self) -> Tick {
        self.tick
    }

    /// How many sessions have a unit.
    pub fn player_count(&self) -> usize {
        self.zones.iter().map(|zone| zone.plays.len()).sum()
    }

    /// How many packets were authentic, but not of this protocol.
    pub fn malformed_packets(&self) -> u64 {
        self.malformed_packets
    }

    /// The name of a client's character.
    pub fn name_of(&self, client: ClientId) -> Option<&str> {
        Some(&self.sessions.get(client)?.details.ticket.name)
    }

    fn tick_after(&self, seconds: u32) -> Tick {
        self.tick + u64::from(seconds * self.content.game.settings.tick_hz)
    }

    /// Changes an open zone's world.
    pub fn command(&mut self, zone: ZoneId, command: &Command) -> Result<UnitId, CommandError> {
        self.chronicle.page.entries.extend(self.zones[zone].take_inputs());
        self.log(|| Entry::Command(zone, command.clone()));
        self.zones[zone].contain(|zone| zone.space.apply(command)).unwrap_or(Err(CommandError::SpaceFailed))
    }
}
