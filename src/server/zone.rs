//! A space with those who play in it. It shares nothing that changes, so any thread can tick it.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use slab::Slab;
use tickwright_net::{Census, ClientId, Outbox, Registry, Replicator, wire::Malformed};
use tickwright_sim::{CastEvent, CastPhase, Happenings, Input, Space, Stopwatch, Tick};

use super::play::{Play, Timing};
use crate::profile::{Laps, Tracer, ZONE_CHORES};

/// Names a zone for as long as it is open. None is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ZoneId(pub u64);

/// Where a character can go: a map, and perhaps one private copy of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Address {
    pub space: Arc<str>,
    pub instance: Option<String>,
}

pub(crate) struct Zone {
    pub id: ZoneId,
    pub address: Address,
    pub space: Space,
    pub plays: Slab<Play>,
    /// Only while there is someone to send to.
    replicator: Option<Replicator>,
    /// What the last tick left for the server to see to.
    pub(super) errands: Vec<(ClientId, Errand)>,
    /// For when it ticks on another thread.
    pub(super) outbox: Outbox,
    pub(super) cost: Cost,
    /// The last tick in which it held a character, or one was bound for it.
    pub(super) needed_at: Tick,
}

pub(super) enum Errand {
    UnitIsGone,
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
}

impl Zone {
    pub(super) fn new(id: ZoneId, address: Address, space: Space) -> Self {
        let (plays, replicator, errands, outbox, cost) = Default::default();
        Self { id, address, needed_at: space.clock().tick, space, plays, replicator, errands, outbox, cost }
    }

    #[inline]
    pub(super) fn receive(
        &mut self,
        slot: usize,
        payload: &[u8],
        timing: Timing,
        inputs: &mut Vec<Input>,
    ) -> Result<(), Malformed> {
        let queue = |(_, entity), step, input| self.space.queue_input(entity, step, input).is_ok();
        self.plays[slot].receive(payload, timing, inputs, queue)
    }

    pub(super) fn tick(&mut self, Beat { now, registry, tracer }: Beat, outbox: &mut Outbox) {
        let _span = tracer.enter(&self.address.space);
        let Self { space, plays, replicator, errands, cost: Cost { parts_ms, casts, census }, .. } = self;
        let ([capturing, sending], laps) = (ZONE_CHORES, &mut Laps::start(parts_ms, tracer));
        space.tick(laps, |world, laps| {
            laps.time(capturing, || {
                let events = world.resource::<Happenings<CastEvent>>().iter();
                *casts = events.filter(|(.., cast)| cast.phase == CastPhase::Release).count();
                match plays.is_empty() {
                    true => *replicator = None,
                    false => replicator.get_or_insert_with(|| Replicator::new(registry, world)).capture(world),
                }
            });
        });
        laps.time(sending, || {
            census.reset(registry.schema());
            let Some(replicator) = replicator else { return };
            let sampled = space.clock().tick as usize % plays.len();
            for (index, (_, play)) in plays.iter_mut().enumerate() {
                let census = (index == sampled).then_some(&mut *census);
                if play.send_snapshot((space, replicator), now, outbox, census).is_none() {
                    errands.push((play.client, Errand::UnitIsGone));
                }
            }
        });
    }
}
