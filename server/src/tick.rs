//! Running a server: packets in, every world ticked, snapshots out, and then the writes for the journal and the store.

use std::{
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use tickwright_data::Game;
use tickwright_net::{Content, Inbox, Outbox};
use tickwright_sim::Tick;
use tickwright_store::{Answer, Request};

use crate::{
    app::GameCode,
    calls::PendingCalls,
    flows::{calls, checkpoints, connections, departure, lifecycle, outputs, packets, recovery, saving, store_answers},
    journal::{Entry, Page},
    profile::ServerTask,
    realm::{RealmOrder, RealmOrderQueue},
    server::Server,
    zones::{Terrains, TickContext},
};

/// Under overload, what is far from a player is sent in one tick of this many.
const THIN_INTERVAL_TICKS: u64 = 3;
/// What has to look through all characters or zones does so this seldom.
const SWEEP_INTERVAL_TICKS: u64 = 15;

impl Server {
    /// A server with nobody on it and the first space open, whose first tick will be `tick + 1`.
    pub fn new(code: &GameCode, game: Arc<Game>, seed: u64, tick: Tick) -> Self {
        Self::with_content(code, code.content(game).0, seed, tick)
    }

    /// The same, for content that is encoded already.
    pub fn with_content(code: &GameCode, content: Content, seed: u64, tick: Tick) -> Self {
        let mut server = Self::empty(code, content, seed, tick);
        lifecycle::open_first_zone(&mut server);
        lifecycle::open_loaded_zones(&mut server);
        server.zones.open_realm(server.seeds.draw());
        server.calls = PendingCalls::starting_at(server.seeds.draw());
        server
    }

    /// From now on, spaces are loaded on a thread of their own.
    pub fn load_in_background(&mut self) -> io::Result<Terrains> {
        self.zones.load_in_background()
    }

    /// From now on, characters go through the store, and [`take_page`](Self::take_page) has the journal's pages.
    ///
    /// The first page is a whole checkpoint.
    pub fn begin_persisting(&mut self) {
        checkpoints::begin_journal(self);
    }

    /// The same, for a server that a [`Replay`](crate::Replay) has recovered. It asks the store whether each character
    /// is still this server's, and sends again what the store may not have had.
    pub fn resume(&mut self, seed: u64) {
        recovery::resume(self, seed);
    }

    /// Empties the inbox, runs a tick, and adds what clients are to be sent to the outbox.
    ///
    /// In slow motion or a pause, it may leave the tick out. It says whether there was one.
    pub fn tick(&mut self, inbox: &mut Inbox, outbox: &mut Outbox) -> bool {
        let (started, _span) = (Instant::now(), self.tracer.enter("tick"));
        self.now = inbox.closed_at;
        self.arrival_count = 0;
        let is_due = self.pace.advance(self.now);
        let packet_count = inbox.arrival_count();
        self.time(ServerTask::TendSpaces, lifecycle::open_loaded_zones);
        self.time(ServerTask::ReadPackets, |server| {
            inbox.drain(|client, arrival| packets::take(server, client, arrival))
        });
        if is_due {
            self.time(ServerTask::Journal, checkpoints::gather_changes);
            let (digest, realm_orders) = self.tick_worlds(outbox, self.journal.is_on());
            self.journal.extend([Entry::Tick { digest }]);
            self.time(ServerTask::TendSpaces, |server| {
                outputs::carry_out(server, realm_orders);
                server.sweep();
            });
            self.time(ServerTask::SaveCharacters, saving::save_those_in_turn);
        }
        self.time(ServerTask::TendSessions, |server| {
            calls::fail_overdue(server);
            connections::update_awake(server, outbox);
        });
        if is_due {
            let (counts, (datagrams, bytes)) = (&mut self.record.counts, outbox.size());
            [counts.packets, counts.datagrams, counts.bytes] =
                [packet_count, datagrams, bytes].map(|count| count as u32);
            self.close_record(started);
        } else {
            self.record.reset(self.code.system_names());
        }
        is_due
    }

    /// Ends the journal's page. The host calls it after each [`tick`](Self::tick).
    pub fn take_page(&mut self) -> Page {
        checkpoints::take_page(self)
    }

    /// What is to be sent to the store.
    pub fn take_requests(&mut self) -> Vec<Request> {
        self.storage.requests.take()
    }

    /// Acts on one of the store's answers.
    pub fn take_answer(&mut self, answer: Answer) {
        store_answers::take(self, answer);
    }

    /// Saves every character, and tells every client why the server is about to hang up. They will try to come back.
    pub fn shut_down(&mut self, reason: &str, outbox: &mut Outbox) {
        connections::say_goodbye_to_all(self, reason, outbox);
        saving::save_all_for_good(self);
    }

    /// Does something between two ticks, and counts its time as part of the next.
    pub fn between_ticks(&mut self, task: ServerTask, run: impl FnOnce(&mut Self)) {
        self.record.ms += self.time(task, run).as_secs_f32() * 1e3;
    }

    fn time(&mut self, task: ServerTask, run: impl FnOnce(&mut Self)) -> Duration {
        let (started, _span) = (Instant::now(), self.tracer.enter(task.name()));
        run(self);
        let time = started.elapsed();
        self.record.add_task(task, time);
        time
    }

    /// Gives the digest of all worlds, and what the realm has ordered.
    pub(crate) fn tick_worlds(&mut self, outbox: &mut Outbox, needs_digest: bool) -> (u64, Vec<RealmOrder>) {
        let context = TickContext {
            now: self.pace.game_time(),
            registry: &self.code.registry,
            tracer: &self.tracer,
            is_thin: self.is_overloaded && !(self.last_tick() + 1).is_multiple_of(THIN_INTERVAL_TICKS),
            needs_digest,
            census_interval_ticks: 1,
            shared_after: self.snapshot_time_per_thread,
        };
        self.directory.swap_with(self.zones.realm_mut().space.world_mut());
        let digest = self.zones.tick(context, outbox);
        let realm = self.zones.realm_mut();
        self.directory.swap_with(realm.space.world_mut());
        let mut orders = std::mem::take(&mut realm.space.world_mut().resource_mut::<RealmOrderQueue>().0);
        if realm.panic.is_some() {
            orders.clear();
        }
        self.time(ServerTask::Profiler, |server| server.zones.add_costs(&mut server.record, &server.content.schema));
        (digest, orders)
    }

    fn sweep(&mut self) {
        match self.last_tick() % SWEEP_INTERVAL_TICKS {
            0 => departure::remove_disconnected(self),
            1 => departure::release_unwanted_claims(self),
            2 => lifecycle::close_empty_zones(self),
            3 => lifecycle::open_waiting_instances(self),
            _ => {}
        }
    }

    pub(crate) fn close_record(&mut self, started: Instant) {
        self.record.tick = self.last_tick();
        self.record.ms += started.elapsed().as_secs_f32() * 1e3;
        std::mem::swap(&mut self.record, &mut self.last_record);
        self.record.reset(self.code.system_names());
    }
}
