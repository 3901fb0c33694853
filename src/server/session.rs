//! One client's stay. A session is not a unit: it plays one for a while, and another session may take that over.

use std::time::Duration;

use bevy_ecs::entity::Entity;
use tickwright_net::{
    ClientId, Outbox, Recipient, Ticket, Viewer,
    wire::{Echo, InputHeader, Malformed},
};
use tickwright_sim::{Clock, Input, Pilot, QUARTERS_PER_TICK, Side, Space, Tick, UnitId};

use super::Zone;

const VIEW_LAG_ALLOWANCE_MS: u64 = 200;

pub(super) struct Session {
    pub client: ClientId,
    pub ticket: Box<Ticket>,
    pub phase: Phase,
}

#[expect(clippy::large_enum_variant, reason = "nearly every session is playing, and is read in every tick")]
pub(super) enum Phase {
    /// It has to say hello by the deadline.
    Greeting {
        deadline: Duration,
    },
    /// It is fetching the content, and has to begin playing by the deadline.
    Loading {
        deadline: Duration,
        zone: usize,
        is_welcome_owed: bool,
    },
    Playing(Play),
    /// It is being told why, until it leaves or the deadline passes.
    Dismissed {
        deadline: Duration,
        reason: String,
    },
}

pub(super) struct Play {
    pub zone: usize,
    pub unit: UnitId,
    /// The low bits of the newest edition that the client has heard of.
    pub edition: u8,
    entity: Entity,
    side: Side,
    /// The space's time and the pilot's, kept here to spare each packet two look-ups.
    clock: Clock,
    last_received: Tick,
    echo: Option<Echo>,
    viewer: Viewer,
}

/// A client's session, unless the id is from an earlier connection.
#[inline]
pub(super) fn find(sessions: &mut [Option<Session>], client: ClientId) -> Option<&mut Session> {
    sessions.get_mut(client.index())?.as_mut().filter(|session| session.client == client)
}

impl Play {
    pub fn new(zone: usize, space: &Space, unit: UnitId) -> Option<Self> {
        let (entity, clock) = (space.entity(unit).ok()?, space.clock());
        let (side, last_received) = (Side::of_entity(space.world().entity(entity))?, clock.tick);
        Some(Self { zone, unit, edition: 0, entity, side, clock, last_received, echo: None, viewer: Viewer::default() })
    }

    #[inline]
    pub fn receive(
        &mut self,
        payload: &[u8],
        held: Duration,
        zones: &mut [Zone],
        inputs: &mut Vec<Input>,
    ) -> Result<(), Malformed> {
        let header = InputHeader::read(payload, self.clock.tick, self.viewer.last_sent(), inputs)?;
        if header.space.0 as usize != self.zone {
            return Err(Malformed);
        }
        self.viewer.confirm(header.acks);
        if self.echo.is_none_or(|echo| header.stamp.wrapping_sub(echo.stamp).cast_signed() > 0) {
            (self.echo, self.edition) = (Some(Echo { stamp: header.stamp, held }), header.edition);
        }
        for (step, &input) in (header.first_step..).zip(inputs.iter()) {
            if step == self.last_received + 1 {
                let input = Input { view_lag_quarters: self.believable_lag(input.view_lag_quarters, held), ..input };
                self.last_received += u64::from(zones[self.zone].space.queue_input(self.entity, step, input).is_ok());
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

    /// Fails if the unit is no longer there.
    #[inline]
    pub fn send_snapshot(&mut self, client: ClientId, zones: &mut [Zone], outbox: &mut Outbox) -> Option<()> {
        let Zone { space, replicator } = &mut zones[self.zone];
        let pilot = space.world().get::<Pilot>(self.entity)?;
        (self.clock.tick, self.last_received) = (self.clock.tick + 1, pilot.last_received());
        let (viewer, unit, echo) = (&mut self.viewer, self.entity, self.echo.take());
        let steps = (pilot.last_step(), self.last_received);
        replicator.send(Recipient { client, viewer, unit, side: self.side, steps, echo }, outbox);
        Some(())
    }
}
