//! One tick of the whole server: packets in, every space ticked, snapshots out. It does no I/O.

mod admission;
mod chronicle;
mod custody;
#[cfg(fuzzing)]
pub mod fuzzing;
mod groups;
mod ledger;
mod loader;
mod pace;
mod parties;
mod play;
mod redo;
mod requests;
mod residents;
mod session;
mod snapshots;
mod stored;
mod travel;
mod upkeep;
mod zone;
mod zones;

use std::{
    collections::HashMap,
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use glam::IVec2;
use tickwright_data::Game;
use tickwright_net::{
    Arrival, ClientId, Content, Inbox, Outbox,
    wire::{ClientControl, Control, Malformed},
};
use tickwright_sim::{Command, CommandError, Input, Roster, Space, Tick, UnitId};
use tickwright_store::Urgency;

pub use groups::GroupChange;
pub(crate) use {
    ledger::Change,
    loader::Terrains,
    pace::PACE_MIN,
    redo::Redo,
    requests::check_chat,
    residents::DEFAULT_LINGER,
    zone::{Address, Zone, ZoneId},
};

use crate::{
    App,
    allowance::Allowance,
    journal::Entry,
    passes::Passes,
    profile::{Chore, TickRecord, Tracer},
};
use {
    chronicle::Chronicle,
    custody::Custodian,
    ledger::Ledger,
    loader::Loader,
    pace::Pace,
    session::{Phase, Sessions},
    upkeep::Failures,
    zone::{Beat, Errand, Task},
    zones::Zones,
};

/// The most clients that can be connected at once.
pub(crate) const PLAYERS_MAX: usize = 65_536;
/// Under overload, what is far from a player is sent in one tick of this many.
const THIN_INTERVAL_TICKS: u64 = 3;
/// What has to look through all characters or zones does so this seldom.
const SWEEP_INTERVAL_TICKS: u64 = 15;

/// A game's spaces, and the sessions of those who play in them.
pub struct Server {
    app: App,
    content: Content,
    /// The last tick that ran, and when the present one's packets were handed over.
    tick: Tick,
    now: Duration,
    pace: Pace,
    pub(crate) zones: Zones,
    loader: Loader,
    next_seed: u64,
    sessions: Sessions,
    ledger: Ledger,
    custodian: Custodian,
    chronicle: Chronicle,
    failures: Failures,
    world_chat: Allowance,
    pub(crate) passes: Passes,
    /// How long a character stays after its connection has timed out, or its player has left in a fight.
    pub(crate) linger_ms: u32,
    /// While it is, distant updates are thinned and new logins wait.
    pub is_overloaded: bool,
    /// A space whose snapshots take longer has other threads help, which costs some CPU. It is a third of a tick.
    pub snapshot_time_per_thread: Duration,
    /// Where these characters appear, in place of the map's starts.
    pub(crate) entrances_cm: HashMap<String, IVec2>,
    joins_this_tick: usize,
    malformed_packets: u64,
    /// The cost of the last tick, and of the one that is being put together.
    pub(crate) last_record: TickRecord,
    record: TickRecord,
    pub(crate) tracer: Tracer,
    /// Reused from tick to tick.
    inputs: Vec<Input>,
    clients: Vec<ClientId>,
}

impl Server {
    /// A server with nobody on it and the first space open, whose first tick will be `tick + 1`.
    pub fn new(app: &App, game: Arc<Game>, seed: u64, tick: Tick) -> Self {
        Self::with_content(app, app.content(game).0, seed, tick)
    }

    pub(crate) fn with_content(app: &App, content: Content, seed: u64, tick: Tick) -> Self {
        let mut server = Self::without_zones(app, content, seed, tick);
        server.open_first_zone();
        server.open_built_zones();
        server
    }

    fn without_zones(app: &App, content: Content, seed: u64, tick: Tick) -> Self {
        let mut server = Self {
            app: app.clone(),
            snapshot_time_per_thread: Duration::from_secs(1) / content.game.settings.tick_hz / 3,
            content,
            tick,
            now: Duration::ZERO,
            pace: Pace::default(),
            zones: Zones::default(),
            loader: Loader::new(app.rules.clone()),
            next_seed: seed,
            sessions: Sessions::default(),
            ledger: Ledger::default(),
            custodian: Custodian::default(),
            chronicle: Chronicle::default(),
            failures: Failures::default(),
            world_chat: Allowance::default(),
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
    pub(crate) fn load_in_background(&mut self) -> io::Result<Terrains> {
        self.loader.start_thread().map(|()| self.loader.builder().terrains.clone())
    }

    /// Empties the inbox, runs a tick, and adds what clients are to be sent to the outbox.
    ///
    /// In slow motion or a pause, it may leave the tick out. It says whether there was one.
    pub fn tick(&mut self, inbox: &mut Inbox, outbox: &mut Outbox) -> bool {
        let (started, _span) = (Instant::now(), self.tracer.enter("tick"));
        (self.now, self.joins_this_tick) = (inbox.closed_at, 0);
        let (is_due, packet_count) = (self.pace.advance(self.now), inbox.arrival_count());
        self.time(Chore::TendSpaces, Self::open_built_zones);
        self.time(Chore::ReadPackets, |server| inbox.drain(|client, arrival| server.take(client, arrival)));
        if is_due {
            self.time(Chore::Journal, Self::flush_inputs);
            let digest = self.tick_zones(outbox, self.custodian.is_keeping);
            self.log(|| Entry::Tick { digest });
            self.time(Chore::TendSpaces, Self::tend_zones);
            self.time(Chore::SaveCharacters, Self::save_some);
        }
        self.time(Chore::TendSessions, |server| {
            let mut clients = std::mem::take(&mut server.clients);
            server.sessions.take_listed(&mut clients);
            clients.drain(..).for_each(|client| server.attend(client, outbox));
            server.clients = clients;
        });
        if is_due {
            let (counts, (datagrams, bytes)) = (&mut self.record.counts, outbox.size());
            [counts.packets, counts.datagrams, counts.bytes] =
                [packet_count, datagrams, bytes].map(|count| count as u32);
            self.close_record(started);
        } else {
            self.record.reset(&self.app.rules);
        }
        is_due
    }

    /// Does something between two ticks, and counts it as part of the next.
    pub(crate) fn between_ticks(&mut self, chore: Chore, run: impl FnOnce(&mut Self)) {
        self.record.ms += self.time(chore, run).as_secs_f32() * 1e3;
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
    pub(crate) fn name_of(&self, client: ClientId) -> Option<&str> {
        Some(&self.sessions.get(client)?.details.ticket.name)
    }

    /// Changes an open zone's world.
    pub(crate) fn command(&mut self, zone: ZoneId, command: &Command) -> Result<UnitId, CommandError> {
        self.chronicle.page.entries.extend(self.zones[zone].take_inputs());
        self.log(|| Entry::Command(zone, command.clone()));
        self.zones[zone].space.apply(command)
    }

    fn time(&mut self, chore: Chore, run: impl FnOnce(&mut Self)) -> Duration {
        let (started, _span) = (Instant::now(), self.tracer.enter(chore.name()));
        run(self);
        let time = started.elapsed();
        self.record.add_chore(chore, time);
        time
    }

    #[inline]
    fn take(&mut self, client: ClientId, arrival: Arrival<&[u8]>) {
        match arrival {
            Arrival::Connected(ticket) => self.connect(client, *ticket),
            Arrival::Packet(payload, arrived_at) => {
                self.malformed_packets += u64::from(self.receive(client, payload, arrived_at).is_err());
            }
            Arrival::Disconnected => self.disconnect(client, 0),
            Arrival::TimedOut => self.disconnect(client, self.linger_ms),
        }
    }

    #[inline]
    fn receive(&mut self, client: ClientId, payload: &[u8], arrived_at: Duration) -> Result<(), Malformed> {
        match ClientControl::read(payload)? {
            Some(ClientControl::Hello { protocol }) => self.greet(client, protocol),
            Some(ClientControl::Post(post)) => self.receive_post(client, post)?,
            None => {
                // A client's first packet of play says that it has the content.
                if self.sessions.get(client).is_some_and(|session| matches!(session.phase, Phase::Loading(_))) {
                    self.admit(client);
                }
                if let Some(&Phase::Playing { zone, slot }) = self.sessions.get(client).map(|session| &session.phase) {
                    let packet = (payload, self.pace.timing(arrived_at));
                    self.zones[zone].receive(slot, packet, &mut self.inputs, self.custodian.is_keeping)?;
                }
            }
        }
        Ok(())
    }

    /// Gives the digest of all of the worlds.
    fn tick_zones(&mut self, outbox: &mut Outbox, needs_digest: bool) -> u64 {
        self.tick += 1;
        let (now, is_thin) =
            (self.pace.game_time, self.is_overloaded && !self.tick.is_multiple_of(THIN_INTERVAL_TICKS));
        let (registry, tracer, shared_after) = (&self.app.registry, &self.tracer, self.snapshot_time_per_thread);
        self.zones.tick(Beat { now, registry, tracer, is_thin, needs_digest, shared_after }, outbox);
        self.time(Chore::Profiler, Self::add_up_zones);
        self.zones.iter().map(|zone| zone.digest).fold(0, u64::wrapping_add)
    }

    fn tend_zones(&mut self) {
        let mut tasks = Vec::new();
        self.zones.iter_mut().for_each(|zone| tasks.extend(zone.errands.drain(..).map(|task| (zone.id, task))));
        // First, so that nobody crosses into a world that has failed.
        tasks.sort_by_key(|(_, task)| !matches!(task, Task::Restart));
        for (zone, task) in tasks {
            match task {
                Task::For(client, Errand::UnitIsGone) => {
                    self.dismiss(client, "your unit was removed from the world".into())
                }
                Task::For(client, Errand::NearPortal(portal)) => self.approach_portal(client, portal, false),
                Task::For(client, Errand::InPortal(portal)) => self.approach_portal(client, portal, true),
                Task::Save(name) => self.save(&name, Urgency::Progress),
                Task::SendTransactions => self.send_transactions(zone),
                Task::Restart => self.restart(zone),
            }
        }
        match self.tick % SWEEP_INTERVAL_TICKS {
            0 => self.see_off_the_dropped(),
            1 => self.release_unwanted_claims(),
            2 => self.close_empty_zones(),
            _ => {}
        }
    }

    fn close_record(&mut self, started: Instant) {
        (self.record.tick, self.record.ms) = (self.tick, self.record.ms + started.elapsed().as_secs_f32() * 1e3);
        std::mem::swap(&mut self.record, &mut self.last_record);
        self.record.reset(&self.app.rules);
    }

    fn add_up_zones(&mut self) {
        let record = &mut self.record;
        record.census.reset(&self.content.schema);
        for Zone { address, space, plays, cost, .. } in self.zones.iter() {
            record.add_space(&address.space, &cost.parts_ms);
            record.census.add(&cost.census, plays.len() as f32);
            record.counts.players += plays.len() as u32;
            record.counts.units += space.world().resource::<Roster>().iter().len() as u32;
            record.counts.casts += cost.casts as u32;
        }
    }
}
