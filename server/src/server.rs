//! The parts of a server, and what can be read of them. `tick.rs` runs it, and `action.rs` changes it.

use std::{collections::HashMap, time::Duration};

use glam::IVec2;
use tickwright_net::{ClientId, Content};
use tickwright_sim::{Space, Tick, UnitId};

use crate::{
    address::ZoneId,
    app::GameCode,
    calls::PendingCalls,
    directory::Directory,
    faults::Faults,
    journal::JournalBuilder,
    pace::Pace,
    passes::Passes,
    profile::{TickRecord, Tracer},
    seeds::Seeds,
    sessions::Sessions,
    storage::Storage,
    zones::Zones,
};

/// The most clients that can be connected at once.
pub const PLAYERS_MAX: usize = 65_536;
/// How long a character stays after its connection has timed out, unless the host says otherwise.
pub const DEFAULT_LINGER: Duration = Duration::from_secs(20);

/// A game's spaces and its realm, and the sessions of those who play in them.
pub struct Server {
    pub(crate) code: GameCode,
    pub(crate) content: Content,
    pub(crate) sessions: Sessions,
    pub(crate) zones: Zones,
    pub(crate) directory: Directory,
    pub(crate) storage: Storage,
    pub(crate) calls: PendingCalls,
    pub(crate) journal: JournalBuilder,
    pub(crate) pace: Pace,
    pub(crate) faults: Faults,
    pub(crate) seeds: Seeds,
    /// When the present tick's packets were handed over.
    pub(crate) now: Duration,
    /// Logins and transfers in this tick.
    pub(crate) arrival_count: usize,
    pub(crate) malformed_packets: u64,
    /// The cost of the tick that is being put together.
    pub(crate) record: TickRecord,
    /// The cost of the last tick.
    pub last_record: TickRecord,
    /// Records every system's run, while it is on.
    pub tracer: Tracer,
    /// Lets clients resume their sessions.
    pub passes: Passes,
    /// How long a character stays after its connection has timed out, or its player has left in a fight.
    pub linger_ms: u32,
    /// While it is, distant updates are thinned and new logins wait.
    pub is_overloaded: bool,
    /// A space whose snapshots take longer has other threads help, which costs some CPU. It is a third of a tick.
    pub snapshot_time_per_thread: Duration,
    /// Where these characters appear, in place of the map's starts.
    pub entrances_cm: HashMap<String, IVec2>,
}

impl Server {
    /// A server without any world.
    pub(crate) fn empty(code: &GameCode, content: Content, seed: u64, tick: Tick) -> Self {
        let mut record = TickRecord::default();
        record.reset(code.system_names());
        Self {
            code: code.clone(),
            sessions: Sessions::default(),
            zones: Zones::new(&code.rules, &code.realm_rules, content.game.clone(), tick),
            directory: Directory::default(),
            storage: Storage::default(),
            calls: PendingCalls::default(),
            journal: JournalBuilder::default(),
            pace: Pace::default(),
            faults: Faults::default(),
            seeds: Seeds::new(seed),
            now: Duration::ZERO,
            arrival_count: 0,
            malformed_packets: 0,
            record,
            last_record: TickRecord::default(),
            tracer: Tracer::default(),
            passes: Passes::default(),
            linger_ms: DEFAULT_LINGER.as_millis() as u32,
            is_overloaded: false,
            snapshot_time_per_thread: Duration::from_secs(1) / content.game.settings.tick_hz / 3,
            entrances_cm: HashMap::new(),
            content,
        }
    }

    /// The game, and what clients fetch of it.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The open spaces, oldest first.
    pub fn spaces(&self) -> impl Iterator<Item = &Space> {
        self.zones.iter().map(|zone| &zone.space)
    }

    /// The same, with their ids and their clients.
    pub fn zones(&self) -> &Zones {
        &self.zones
    }

    /// The realm's world. Its `Players`, `Groups` and `Instances` are filled only while it ticks.
    pub fn realm(&self) -> &Space {
        &self.zones[ZoneId::REALM].space
    }

    /// The space that a character is in, and its unit there.
    pub fn find(&self, name: &str) -> Option<(&Space, UnitId)> {
        let player = self.directory.player(name)?;
        Some((&self.zones[player.zone].space, player.unit))
    }

    /// The id of that space.
    pub fn zone_of(&self, name: &str) -> Option<ZoneId> {
        Some(self.directory.player(name)?.zone)
    }

    /// Every character in the world, with or without its player, in order of name.
    pub fn characters(&self) -> impl Iterator<Item = (&str, ZoneId, UnitId)> {
        self.directory.players().iter().map(|player| (player.name(), player.zone, player.unit))
    }

    /// The names in a group, in the order in which they joined.
    pub fn group(&self, group: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.directory.groups().members(group)
    }

    /// The name of a client's character.
    pub fn name_of(&self, client: ClientId) -> Option<&str> {
        self.sessions.name_of(client)
    }

    /// The last tick that ran.
    pub fn last_tick(&self) -> Tick {
        self.zones.last_tick()
    }

    /// How fast the game is running, from 0 to 1.
    pub fn pace(&self) -> f32 {
        self.pace.rate()
    }

    /// How many sessions have a unit.
    pub fn player_count(&self) -> usize {
        self.zones.active().map(|zone| zone.plays.len()).sum()
    }

    /// How many packets were authentic, but not of this protocol.
    pub fn malformed_packets(&self) -> u64 {
        self.malformed_packets
    }

    /// What has lately gone wrong in a game's own code.
    pub fn faults(&self) -> impl Iterator<Item = String> {
        let failed_orders = self.spaces().chain([self.realm()]).flat_map(Space::failed_orders);
        self.faults.recent(self.now).chain(failed_orders).cloned()
    }

    /// The spaces that are closed because they keep panicking.
    pub fn shut_spaces(&self) -> impl Iterator<Item = &str> {
        self.zones.failures.shut(self.now).map(|address| &*address.space)
    }
}
