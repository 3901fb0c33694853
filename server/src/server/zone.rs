//! A space with those who play in it. It shares nothing that changes, so any thread can tick it.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use slab::Slab;
use tickwright_data::catch_panic;
use tickwright_net::{
    Census, ClientId, Outbox, Registry, Replicator, Withheld,
    wire::{InputLog, Malformed},
};
use tickwright_sim::{
    CastEvent, CastPhase, EventBuffer, Input, InputQueue, Name, Progressed, Receipt, Records, Roster, Space, Stage,
    Stopwatch, Tick,
};
use tickwright_store::Operation;

use super::{
    play::{Play, Timing},
    seeds::Seeds,
    snapshots::{Dispatch, Round},
};
use crate::{
    journal::Entry,
    profile::{Laps, Tracer, ZONE_CHORES},
};

const CAPTURE_CHANGES: &str = ZONE_CHORES[0];
const CLEAR_EVENTS: &str = ZONE_CHORES[1];
const SEND_SNAPSHOTS: &str = ZONE_CHORES[2];
const DIGEST: &str = ZONE_CHORES[3];
/// In one tick. A component that is too large for one unit is often so for thousands.
const WITHHELD_REPORTS_MAX: usize = 8;

/// Names a zone for as long as it is open. None is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ZoneId(pub u64);

/// Where a character can go: a map, and perhaps one private copy of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address {
    pub space: Arc<str>,
    pub instance: Option<String>,
}

pub struct Zone {
    pub id: ZoneId,
    pub address: Address,
    pub space: Space,
    pub plays: Slab<Play>,
    /// Only while there is someone to send to.
    replicator: Option<Replicator>,
    /// What the last tick left for the server to see to.
    pub(super) tasks: Vec<Task>,
    /// For when it ticks on another thread.
    pub(super) outbox: Outbox,
    dispatch: Dispatch,
    pub(super) cost: Cost,
    pub(super) digest: u64,
    /// The last tick in which it held a character, or one was bound for it.
    pub(super) needed_at: Tick,
    /// Tells this copy of a space from earlier and later ones at its address.
    pub(super) copy: u64,
    /// The message of a panic that has left the world half changed. From then on it is not run, changed or saved.
    pub(super) panic: Option<String>,
    inputs: InputLog,
    /// The newest transaction that the store has been sent.
    last_sent: Receipt,
}

pub(super) enum Task {
    For(ClientId, Errand),
    Save(String),
    SendTransactions,
    Report(Withheld),
    Restart,
}

/// A task for one client.
pub(super) enum Errand {
    UnitIsGone,
    /// Of the map's portals.
    NearPortal(usize),
    InPortal(usize),
}

/// What the last tick took.
#[derive(Default)]
pub(super) struct Cost {
    pub parts_ms: Vec<f32>,
    pub casts: usize,
    /// Of one client's snapshot, each client's in turn.
    pub census: Census,
}

/// What is the same for every zone in one tick.
#[derive(Clone, Copy)]
pub(super) struct Beat<'a> {
    /// By the game's clock.
    pub now: Duration,
    pub registry: &'a Registry,
    pub tracer: &'a Tracer,
    /// Whether to leave out what is far from each player.
    pub is_thin: bool,
    pub needs_digest: bool,
    /// A zone's snapshots get one more thread for each time that they take this long.
    pub shared_after: Duration,
}

impl Zone {
    pub(super) fn new(id: ZoneId, address: Address, space: Space) -> Self {
        let (plays, replicator, tasks, outbox, cost, digest, panic, inputs) = Default::default();
        let (needed_at, last_sent) = (space.clock().tick, Receipt(0));
        Self {
            id,
            address,
            copy: Seeds::new(space.seed()).draw(),
            space,
            plays,
            replicator,
            tasks,
            outbox,
            dispatch: Dispatch::default(),
            cost,
            digest,
            needed_at,
            panic,
            inputs,
            last_sent,
        }
    }

    pub fn unit_count(&self) -> usize {
        self.space.world().resource::<Roster>().iter().len()
    }

    /// Runs what may call on a game's own code. Gives nothing if that panics, or if the zone has failed before.
    pub(super) fn contain<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.panic.is_some() {
            return None;
        }
        catch_panic(|| run(self)).map_err(|panic| self.panic = Some(panic)).ok()
    }

    /// Says whether the map or the view has changed. Then every play has to be begun afresh.
    pub(super) fn restage(&mut self, stage: Stage) -> bool {
        let is_redrawn = self.space.restage(stage);
        if is_redrawn {
            self.replicator = None;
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

    /// The journal's entry for the inputs since the last one.
    pub(super) fn take_inputs(&mut self) -> Option<Entry> {
        self.inputs.take().map(|bytes| Entry::Inputs(self.id, bytes))
    }

    pub(super) fn redo_inputs(&mut self, bytes: &[u8]) -> Result<(), Malformed> {
        InputLog::read(bytes, |unit, input| {
            let entity = self.space.entity(unit).ok()?;
            let step = self.space.world().get::<InputQueue>(entity)?.last_received() + 1;
            self.space.queue_input(entity, step, input).ok()
        })
    }

    pub(super) fn take_transactions(&mut self) -> Vec<(Receipt, u128, Vec<Operation>)> {
        let unsent = self.space.world().resource::<Records>().unanswered_after(self.last_sent);
        let unsent: Vec<_> = unsent.map(|(receipt, id, operations)| (receipt, id, operations.to_vec())).collect();
        self.last_sent = unsent.last().map_or(self.last_sent, |last| last.0);
        unsent
    }

    pub(super) fn awaits_store(&self) -> bool {
        self.space.world().resource::<Records>().unanswered_after(Receipt(0)).next().is_some()
    }

    pub(super) fn tick(&mut self, beat: Beat, outbox: &mut Outbox) {
        let _span = beat.tracer.enter(&self.address.space);
        let mut parts_ms = std::mem::take(&mut self.cost.parts_ms);
        let laps = &mut Laps::start(&mut parts_ms, beat.tracer);
        self.cost.census.reset(beat.registry.schema());
        let ticked = self.contain(|zone| {
            zone.simulate(beat, laps);
            // A lap runs from the end of the last, so this one takes what the space did after the capture.
            laps.time(CLEAR_EVENTS, || {});
            laps.time(SEND_SNAPSHOTS, || zone.send_snapshots(beat, outbox));
            laps.time(DIGEST, || zone.digest = if beat.needs_digest { zone.space.digest() } else { 0 });
        });
        if ticked.is_none() {
            (self.digest, self.tasks) = (0, vec![Task::Restart]);
        }
        self.cost.parts_ms = parts_ms;
    }

    fn simulate(&mut self, Beat { registry, .. }: Beat, laps: &mut Laps) {
        let Self { space, plays, replicator, tasks, cost, last_sent, .. } = self;
        space.tick(laps, |world, laps| {
            laps.time(CAPTURE_CHANGES, || {
                let casts = world.resource::<EventBuffer<CastEvent>>().iter();
                cost.casts = casts.filter(|(.., cast)| cast.phase == CastPhase::Release).count();
                let name_of = |unit| world.get::<Name>(world.resource::<Roster>().entity(unit)?);
                let progressed =
                    world.resource::<EventBuffer<Progressed>>().iter().filter_map(|(.., it)| name_of(it.0));
                tasks.extend(progressed.map(|name| Task::Save(name.0.clone())));
                tasks.extend(
                    world.resource::<Records>().unanswered_after(*last_sent).next().map(|_| Task::SendTransactions),
                );
                if plays.is_empty() {
                    *replicator = None;
                } else {
                    let replicator = replicator.get_or_insert_with(|| Replicator::new(registry, world));
                    replicator.capture(world);
                    tasks.extend(replicator.withheld().take(WITHHELD_REPORTS_MAX).map(Task::Report));
                }
            });
        });
    }

    fn send_snapshots(&mut self, beat: Beat, outbox: &mut Outbox) {
        let Self { space, plays, replicator: Some(replicator), tasks, cost, dispatch, .. } = self else { return };
        // Nearly always there is a play in each of the first slots, and none has to be counted off.
        let turn = space.clock().tick as usize % plays.len();
        let sampled = plays.contains(turn).then_some(turn).or_else(|| Some(plays.iter().nth(turn)?.0));
        let round = Round { space, beat, sample: (sampled, Mutex::new(&mut cost.census)) };
        dispatch.send(&round, (plays, replicator), outbox, tasks);
    }
}
