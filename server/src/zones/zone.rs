//! A world with those who play in it. It shares nothing that changes, so any thread can tick it.

use std::sync::Mutex;

use bevy_ecs::prelude::{Entity, World};
use slab::Slab;
use tickwright_data::{Game, catch_panic};
use tickwright_net::{
    Census, ClientId, Encoder, Outbox, PrivateChange, PrivateWatcher, Replicator, Withheld,
    wire::{InputLog, Malformed, Visit},
};
use tickwright_sim::{
    CastEvent, CastPhase, EventBuffer, GradualSave, Input, InputQueue, Outgoing, Receipt, Records, Roster, Space,
    Stage, Stopwatch, Tick, UnitId,
};
use tickwright_store::Operation;

use super::{
    change::{Image, ZoneChange},
    context::TickContext,
    play::Play,
    snapshots::{SnapshotJob, SnapshotThreads},
};
use crate::{
    address::{Address, ZoneId},
    pace::Timing,
    profile::{Laps, ZONE_TASKS},
    seeds::Seeds,
};

const CAPTURE_CHANGES: &str = ZONE_TASKS[0];
const CLEAR_EVENTS: &str = ZONE_TASKS[1];
const SEND_SNAPSHOTS: &str = ZONE_TASKS[2];
const DIGEST: &str = ZONE_TASKS[3];
/// In one tick. A component that is too large for one unit is often so for thousands.
const WITHHELD_REPORTS_MAX: usize = 8;

/// An open space, and the clients that play in it.
pub struct Zone {
    /// Names it while it is open.
    pub id: ZoneId,
    /// Which map and instance it is.
    pub address: Address,
    /// Its world.
    pub space: Space,
    /// Its clients.
    pub plays: Slab<Play>,
    /// The last tick in which it held a character, or one was bound for it.
    pub(crate) needed_at: Tick,
    /// Tells this copy of a space from earlier and later ones at its address.
    pub(crate) copy: u64,
    /// The message of a panic that has left the world half changed. From then on it is not run, changed or saved.
    pub(crate) panic: Option<String>,
    pub(super) output: Output,
    pub(super) cost: Cost,
    pub(super) digest: u64,
    /// Whether its world has been changed directly since the journal last heard of it.
    pub(super) is_edited: bool,
    /// Only while there is someone to send to.
    replication: Option<(Box<Replicator>, PrivateWatcher)>,
    /// The characters whose clients need all of their private data.
    newcomers: Vec<Entity>,
    snapshot_threads: SnapshotThreads,
    inputs: InputLog,
    /// The newest transaction that the store has been sent.
    last_sent: Receipt,
}

/// What a zone's tick leaves for the server to do.
#[derive(Default)]
pub(crate) struct Output {
    pub outgoing: Vec<Outgoing>,
    pub private: Vec<PrivateChange>,
    pub transactions: Vec<(Receipt, u128, Vec<Operation>)>,
    /// The clients whose units a system has removed.
    pub removed: Vec<ClientId>,
    pub withheld: Vec<Withheld>,
}

/// What the last tick took.
#[derive(Default)]
pub(super) struct Cost {
    pub parts_ms: Vec<f32>,
    pub total_ms: f32,
    pub casts: usize,
    pub units: usize,
    /// Of one client's snapshot, each client's in turn.
    pub census: Census,
    /// How many snapshots the census stands for, or 0 if none was taken.
    pub census_weight: usize,
}

impl Output {
    pub(super) fn is_empty(&self) -> bool {
        let Self { outgoing, private, transactions, removed, withheld } = self;
        outgoing.len() + private.len() + transactions.len() + removed.len() + withheld.len() == 0
    }
}

impl Zone {
    pub(super) fn new(id: ZoneId, address: Address, mut space: Space) -> Self {
        // Its first tick here has to run, to collect the digest and what the world has asked for while it was loading.
        space.wake();
        Self {
            id,
            address,
            needed_at: space.clock().tick,
            copy: Seeds::new(space.seed()).draw(),
            space,
            plays: Slab::new(),
            panic: None,
            output: Output::default(),
            cost: Cost::default(),
            digest: 0,
            is_edited: false,
            replication: None,
            newcomers: Vec::new(),
            snapshot_threads: SnapshotThreads::default(),
            inputs: InputLog::default(),
            last_sent: Receipt(0),
        }
    }

    /// How many units it has, asleep or awake.
    pub fn unit_count(&self) -> usize {
        self.space.world().resource::<Roster>().iter().len()
    }

    /// Starts sending a client snapshots, beginning with a full one. Gives the slot of its play.
    pub(crate) fn add_play(&mut self, client: ClientId, visit: Visit, character: UnitId) -> Option<usize> {
        let play = Play::new(client, visit, &self.space, character)?;
        self.newcomers.extend(self.space.entity(character));
        Some(self.plays.insert(play))
    }

    /// Runs what may call a game's own code. Gives nothing if that panics, or if the zone has failed before.
    pub(super) fn contain<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.panic.is_some() {
            return None;
        }
        catch_panic(|| run(self)).map_err(|panic| self.panic = Some(panic)).ok()
    }

    /// Says whether the map or the view has changed. Then every play has to begin afresh.
    pub(super) fn restage(&mut self, stage: Stage) -> bool {
        let is_redrawn = self.space.restage(stage);
        if is_redrawn {
            self.replication = None;
        }
        is_redrawn
    }

    #[inline]
    pub(super) fn receive(
        &mut self,
        slot: usize,
        (payload, timing): (&[u8], Timing),
        scratch: &mut Vec<Input>,
        is_logged: bool,
    ) -> Result<(), Malformed> {
        self.plays[slot].receive(payload, timing, scratch, |(unit, entity), step, input| {
            let is_taken = self.space.queue_input(entity, step, input).is_ok();
            if is_taken && is_logged {
                self.inputs.push(unit, &input);
            }
            is_taken
        })
    }

    /// What the journal has yet to hear of: the inputs since the last call, or the whole world if it was edited.
    pub(super) fn take_change(&mut self, game: &Game) -> Option<ZoneChange> {
        let inputs = self.inputs.take();
        if std::mem::take(&mut self.is_edited)
            && let Ok(Some(image)) = self.continue_image(game, &mut GradualSave::default(), usize::MAX)
        {
            return Some(ZoneChange::Edited(Box::new(image)));
        }
        inputs.map(|bytes| ZoneChange::Inputs(self.id, bytes))
    }

    /// Gives nothing while over `unit_count` sleeping units are left to encode. Fails with the message of a panic.
    pub(super) fn continue_image(
        &mut self,
        game: &Game,
        save: &mut GradualSave,
        unit_count: usize,
    ) -> Result<Option<Image>, String> {
        let saved = catch_panic(|| self.space.continue_save(save, unit_count))?;
        Ok(saved.map(|saved| Image::new(self.id, self.address.clone(), saved, game)))
    }

    pub(super) fn replay_inputs(&mut self, bytes: &[u8]) -> Result<(), Malformed> {
        InputLog::read(bytes, |unit, input| {
            let entity = self.space.entity(unit).ok()?;
            let step = self.space.world().get::<InputQueue>(entity)?.last_received() + 1;
            self.space.queue_input(entity, step, input).ok()
        })
    }

    /// Adds all of its unanswered transactions to its output again.
    pub(super) fn resend_transactions(&mut self) {
        self.last_sent = Receipt(0);
        if self.panic.is_none() {
            self.collect_transactions();
        }
    }

    fn collect_transactions(&mut self) {
        for (receipt, id, operations) in self.space.world().resource::<Records>().unanswered_after(self.last_sent) {
            self.output.transactions.push((receipt, id, operations.to_vec()));
            self.last_sent = receipt;
        }
    }

    /// Whether it can skip the ticks in which its world has nothing to do. Its digest then stays the same.
    pub(super) fn may_be_idle(&self) -> bool {
        self.plays.is_empty() && self.replication.is_none() && self.panic.is_none() && self.output.is_empty()
    }

    pub(super) fn tick(&mut self, context: TickContext, encoder: &mut Encoder, outbox: &mut Outbox) {
        self.cost.census_weight = 0;
        self.run_timed(context, |zone, laps| {
            zone.simulate(context, laps);
            // A lap runs from the end of the last, so this one takes what the space did after the capture.
            laps.time(CLEAR_EVENTS, || {});
            laps.time(SEND_SNAPSHOTS, || zone.send_snapshots(context, encoder, outbox));
            laps.time(DIGEST, || zone.finish_tick(context));
        });
    }

    pub(super) fn tick_without_map(&mut self, context: TickContext) {
        self.run_timed(context, |realm, laps| {
            realm.space.tick(laps, |_, _| {});
            realm.finish_tick(context);
        });
    }

    fn run_timed(&mut self, context: TickContext, run: impl FnOnce(&mut Self, &mut Laps)) {
        let _span = context.tracer.enter(&self.address.space);
        let mut parts_ms = std::mem::take(&mut self.cost.parts_ms);
        let laps = &mut Laps::start(&mut parts_ms, context.tracer);
        if self.contain(|zone| run(zone, laps)).is_none() {
            self.digest = 0;
            self.output = Output::default();
        }
        self.cost.total_ms = parts_ms.iter().sum();
        self.cost.parts_ms = parts_ms;
    }

    fn simulate(&mut self, TickContext { registry, .. }: TickContext, laps: &mut Laps) {
        let Self { space, plays, replication, newcomers, output, cost, .. } = self;
        let mut capture = |world: &mut World| {
            let casts = world.resource::<EventBuffer>().of::<CastEvent>();
            cost.casts = casts.filter(|(.., cast)| cast.phase == CastPhase::Release).count();
            cost.units = world.resource::<Roster>().iter().len();
            if plays.is_empty() {
                *replication = None;
            } else {
                let (replicator, private) = replication.get_or_insert_with(|| {
                    (Replicator::new(registry, world).into(), PrivateWatcher::new(registry, world))
                });
                replicator.capture(registry, world);
                output.withheld.extend(replicator.withheld(registry).take(WITHHELD_REPORTS_MAX));
                private.capture(world, newcomers, |change| output.private.push(change));
            }
            newcomers.clear();
        };
        space.tick(laps, |world, laps| laps.time(CAPTURE_CHANGES, || capture(world)));
    }

    fn send_snapshots(&mut self, context: TickContext, encoder: &mut Encoder, outbox: &mut Outbox) {
        let Self { id, space, plays, replication: Some((replicator, _)), output, cost, snapshot_threads, .. } = self
        else {
            return;
        };
        let mut sampled = None;
        let (phase, interval) = ((space.clock().tick + id.0) as usize, context.census_interval_ticks);
        if phase.is_multiple_of(interval) {
            // Nearly always there is a play in each of the first slots, and none has to be counted off.
            let turn = phase / interval % plays.len();
            sampled = plays.contains(turn).then_some(turn).or_else(|| Some(plays.iter().nth(turn)?.0));
            cost.census.reset(context.registry.schema());
            cost.census_weight = plays.len() * interval;
        }
        let job = SnapshotJob { space, context, sample: (sampled, Mutex::new(&mut cost.census)) };
        snapshot_threads.send(&job, (plays, replicator), (encoder, outbox), &mut output.removed);
    }

    fn finish_tick(&mut self, context: TickContext) {
        self.output.outgoing.extend(self.space.take_outgoing());
        self.collect_transactions();
        self.digest = if context.needs_digest { self.space.digest() } else { 0 };
    }
}
