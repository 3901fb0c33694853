//! One client's stay. A session is not a unit: it plays one for a while, and another session may take that over.

use std::time::Duration;

use bevy_ecs::entity::Entity;
use tickwright_net::{
    ClientId, Outbox, Recipient, Ticket, Viewer,
    wire::{Echo, InputHeader, Malformed},
};
use tickwright_sim::{Command, Input, Pilot, Tick, UnitId};

use super::Zone;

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
    entity: Entity,
    /// The space's tick and the pilot's, kept here to spare each packet two look-ups.
    tick: Tick,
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
    pub fn new(zone: usize, unit: UnitId, entity: Entity, tick: Tick) -> Self {
        Self { zone, unit, entity, tick, last_received: tick, echo: None, viewer: Viewer::default() }
    }

    #[inline]
    pub fn receive(
        &mut self,
        payload: &[u8],
        held: Duration,
        zones: &mut [Zone],
        inputs: &mut Vec<Input>,
    ) -> Result<(), Malformed> {
        let header = InputHeader::read(payload, self.tick, self.viewer.last_sent(), inputs)?;
        if header.space.0 as usize != self.zone {
            return Err(Malformed);
        }
        self.viewer.confirm(header.acks);
        if self.echo.is_none_or(|echo| header.stamp.wrapping_sub(echo.stamp).cast_signed() > 0) {
            self.echo = Some(Echo { stamp: header.stamp, held });
        }
        for (step, &input) in (header.first_step..).zip(inputs.iter()) {
            if step == self.last_received + 1 {
                let command = Command::Input { unit: self.unit, step, input };
                self.last_received += u64::from(zones[self.zone].space.apply(&command).is_ok());
            }
        }
        Ok(())
    }

    /// Fails if the unit is no longer there.
    #[inline]
    pub fn send_snapshot(&mut self, client: ClientId, zones: &mut [Zone], outbox: &mut Outbox) -> Option<()> {
        let Zone { space, replicator } = &mut zones[self.zone];
        let pilot = space.world().get::<Pilot>(self.entity)?;
        (self.tick, self.last_received) = (self.tick + 1, pilot.last_received());
        let (viewer, unit, echo) = (&mut self.viewer, self.entity, self.echo.take());
        replicator.send(Recipient { client, viewer, unit, pilot, echo }, outbox);
        Some(())
    }
}
