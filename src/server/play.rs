//! One client's stay in one space: its inputs in, and its snapshots out.

use std::time::Duration;

use bevy_ecs::entity::Entity;
use tickwright_net::{
    Census, ClientId, Outbox, Recipient, Replicator, Viewer,
    wire::{Echo, InputHeader, Malformed, Visit},
};
use tickwright_sim::{Clock, Input, Pilot, QUARTERS_PER_TICK, Side, Space, Tick, UnitId};

const VIEW_LAG_ALLOWANCE_MS: u64 = 200;

pub(crate) struct Play {
    pub client: ClientId,
    /// The unit that it is steering.
    pub unit: UnitId,
    pub entity: Entity,
    pub viewer: Viewer,
    /// As the client tells it, in the input packet's units.
    pub round_trip: u8,
    /// What its last snapshot took.
    pub sent_bytes: u16,
    visit: Visit,
    side: Side,
    /// The space's time and the pilot's, kept here to spare each packet two look-ups.
    clock: Clock,
    last_received: Tick,
    /// The stamp of its newest packet since the last tick, and when that came by the game's clock.
    newest_packet: Option<(u16, Duration)>,
}

/// When a packet came, and when it is being read, by the game's clock.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub arrived_at: Duration,
    pub now: Duration,
}

impl Play {
    pub(super) fn new(client: ClientId, visit: Visit, space: &Space, unit: UnitId) -> Option<Self> {
        let (entity, clock) = (space.entity(unit).ok()?, space.clock());
        let (side, last_received) = (Side::of_entity(space.world().entity(entity))?, clock.tick);
        let (viewer, round_trip, sent_bytes, newest_packet) = Default::default();
        Some(Self {
            client,
            unit,
            entity,
            viewer,
            round_trip,
            sent_bytes,
            visit,
            side,
            clock,
            last_received,
            newest_packet,
        })
    }

    /// Reads a packet, and offers each new input to `queue`, which says whether it was taken.
    #[inline]
    pub(super) fn receive(
        &mut self,
        payload: &[u8],
        Timing { arrived_at, now }: Timing,
        inputs: &mut Vec<Input>,
        mut queue: impl FnMut((UnitId, Entity), Tick, Input) -> bool,
    ) -> Result<(), Malformed> {
        let header = InputHeader::read(payload, self.clock.tick, self.viewer.last_sent(), inputs)?;
        if header.visit != self.visit {
            // It has yet to hear that it has moved on.
            return if header.visit.0 < self.visit.0 { Ok(()) } else { Err(Malformed) };
        }
        self.viewer.confirm(header.acks);
        if self.newest_packet.is_none_or(|(stamp, _)| header.stamp.wrapping_sub(stamp).cast_signed() > 0) {
            (self.newest_packet, self.round_trip) = (Some((header.stamp, arrived_at)), header.round_trip);
        }
        for (step, &input) in (header.first_step..).zip(inputs.iter()) {
            if step == self.last_received + 1 {
                let view_lag_quarters = self.believable_lag(input.view_lag_quarters, now.saturating_sub(arrived_at));
                let is_taken = queue((self.unit, self.entity), step, Input { view_lag_quarters, ..input });
                self.last_received += u64::from(is_taken);
            }
        }
        Ok(())
    }

    /// A client may say that its view is behind by its measured round trip, and a little more for interpolation.
    #[inline]
    fn believable_lag(&self, claimed_quarters: u8, held: Duration) -> u8 {
        if claimed_quarters == 0 {
            return 0;
        }
        let ack_age_ms = self.clock.ms_in(self.viewer.ack_age_ticks(self.clock.tick + 1).unwrap_or(0));
        let lag_ms_max = ack_age_ms.saturating_sub(held.as_millis() as u64) + VIEW_LAG_ALLOWANCE_MS;
        self.clock.ticks_in(lag_ms_max * QUARTERS_PER_TICK).min(claimed_quarters.into()) as u8
    }

    /// Fails if the unit is no longer there. `now` is by the game's clock.
    #[inline]
    pub(super) fn send_snapshot(
        &mut self,
        (space, replicator): (&Space, &mut Replicator),
        now: Duration,
        outbox: &mut Outbox,
        census: Option<&mut Census>,
    ) -> Option<()> {
        let pilot = space.world().get::<Pilot>(self.entity)?;
        (self.clock.tick, self.last_received) = (self.clock.tick + 1, pilot.last_received());
        let echo = self.newest_packet.take().map(|(stamp, at)| Echo { stamp, held: now.saturating_sub(at) });
        let (steps, (_, bytes_before)) = ((pilot.last_step(), self.last_received), outbox.size());
        let &mut Self { client, visit, entity: unit, side, ref mut viewer, .. } = self;
        replicator.send(Recipient { client, visit, viewer, unit, side, steps, echo }, outbox, census);
        self.sent_bytes = (outbox.size().1 - bytes_before) as u16;
        Some(())
    }
}
