//! One client's visit to one space: its inputs in, and its snapshots out.

use std::time::Duration;

use bevy_ecs::entity::Entity;
use tickwright_net::{
    Census, ClientId, Outbox, Recipient, Sender, Viewer,
    wire::{Echo, InputHeader, Malformed, Visit},
};
use tickwright_sim::{Clock, Input, InputQueue, QUARTERS_PER_TICK, Space, Steering, Tick, UnitId};

use crate::pace::Timing;

const VIEW_LAG_ALLOWANCE_MS: u64 = 200;

/// A client that is playing in a space.
pub struct Play {
    /// Its connection.
    pub client: ClientId,
    /// Its character.
    pub character: UnitId,
    /// The unit that it is steering, which is nearly always the character.
    pub unit: UnitId,
    /// That unit's entity.
    pub entity: Entity,
    /// What it has been sent.
    pub viewer: Viewer,
    /// As the client tells it, in the input packet's units.
    pub round_trip: u16,
    /// The tick of its last packet, or of the start of this visit.
    pub heard_at: Tick,
    /// What its last snapshot took.
    pub sent_bytes: u16,
    visit: Visit,
    /// The space's time and the input queue's, kept here to spare each packet two look-ups.
    clock: Clock,
    last_received: Tick,
    /// The stamp of its newest packet since the last tick, and when that came by the game's clock.
    newest_packet: Option<(u16, Duration)>,
}

impl Play {
    pub(super) fn new(client: ClientId, visit: Visit, space: &Space, character: UnitId) -> Option<Self> {
        let (unit, entity, last_received) = find_steered(space, character)?;
        let clock = space.clock();
        Some(Self {
            client,
            character,
            unit,
            entity,
            viewer: Viewer::default(),
            round_trip: 0,
            heard_at: clock.tick,
            sent_bytes: 0,
            visit,
            clock,
            last_received,
            newest_packet: None,
        })
    }

    /// Catches up with a change of the unit that the player steers.
    #[cold]
    fn follow_steering(&mut self, space: &Space) -> Option<()> {
        let earlier = self.unit;
        (self.unit, self.entity, self.last_received) = find_steered(space, self.character)?;
        if self.unit != earlier {
            self.viewer.change_unit();
        }
        Some(())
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
        self.heard_at = self.clock.tick;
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
        (space, sender): (&Space, &mut Sender),
        (now, is_thin): (Duration, bool),
        outbox: &mut Outbox,
        census: Option<&mut Census>,
    ) -> Option<()> {
        let inputs = space.input_queue(self.entity);
        let inputs = inputs.or_else(|| self.follow_steering(space).and_then(|()| space.world().get(self.entity)))?;
        (self.clock.tick, self.last_received) = (self.clock.tick + 1, inputs.last_received());
        let echo = self.newest_packet.take().map(|(stamp, at)| Echo { stamp, held: now.saturating_sub(at) });
        let (steps, (_, bytes_before)) = ((inputs.last_step(), self.last_received), outbox.size());
        let &mut Self { client, visit, entity: unit, ref mut viewer, .. } = self;
        sender.send(Recipient { client, visit, viewer, unit, steps, echo, is_thin }, outbox, census);
        self.sent_bytes = (outbox.size().1 - bytes_before) as u16;
        Some(())
    }
}

/// The unit that a character's player steers, with the number up to which it needs no input.
fn find_steered(space: &Space, character: UnitId) -> Option<(UnitId, Entity, Tick)> {
    let steering = space.world().get::<Steering>(space.entity(character).ok()?);
    let unit = steering.map_or(character, |steering| steering.unit);
    let entity = space.world().entity(space.entity(unit).ok()?);
    Some((unit, entity.id(), entity.get::<InputQueue>()?.last_received()))
}
