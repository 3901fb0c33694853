//! A benchmark's player. It sends what a client would, over a link whose round trip is a fixed number of ticks.

use std::{collections::VecDeque, time::Duration};

use anyhow::{Result, bail};
use rand::{Rng, RngExt};
use tickwright_data::SkillId;
use tickwright_net::{Arrival, ClientId, Inbox, Mailbox, Ticket, wire::*};
use tickwright_server::Server;
use tickwright_sim::{Aim, Input, Order, QUARTERS_PER_TICK, Tick};

use super::tactics::choose_cast;
use crate::bots::Wanderer;

/// How old the snapshot that a packet confirms is, by the tick that reads the packet.
const ACK_AGES_TICKS: std::ops::RangeInclusive<u64> = 2..=5;

/// A little under two seconds, since the dead, the stunned and the busy miss their turn.
const CAST_TRY_INTERVAL_TICKS: u32 = 44;

pub(super) struct Player {
    pub client: ClientId,
    pub name: String,
    ack_age_ticks: u64,
    wanderer: Wanderer,
    mailbox: Mailbox,
    /// The snapshots that are still on their way, as far as the server can tell.
    under_way: VecDeque<SnapshotHeader>,
    acks: Acks,
    /// The inputs of the latest steps, which are repeated until a snapshot confirms them.
    inputs: VecDeque<Input>,
    last_received: Option<Tick>,
    cast: Option<(SkillId, Aim)>,
}

impl Player {
    pub fn connect(index: usize, ticket: Ticket, random: &mut impl Rng, inbox: &mut Inbox) -> Self {
        let (client, name) = (ClientId::first_at(index as u32), ticket.name.clone());
        let mut hello = Vec::new();
        ClientControl::Hello { protocol: PROTOCOL_VERSION }.write(&mut hello);
        inbox.push(client, Arrival::Connected(Box::new(ticket)));
        inbox.push(client, Arrival::Packet(&hello, Duration::ZERO));
        let (wanderer, mailbox, under_way, acks, inputs, last_received, cast) = Default::default();
        let ack_age_ticks = random.random_range(ACK_AGES_TICKS);
        Self { client, name, ack_age_ticks, wanderer, mailbox, under_way, acks, inputs, last_received, cast }
    }

    /// Picks a cast for the next input, about once in two seconds.
    pub fn consider_casting(&mut self, server: &Server, random: &mut impl Rng) {
        if let Some((space, unit)) =
            random.random_ratio(1, CAST_TRY_INTERVAL_TICKS).then(|| server.find(&self.name)).flatten()
        {
            self.cast = choose_cast(space, unit, random);
        }
    }

    pub fn send(&mut self, tick: Tick, random: &mut impl Rng, inbox: &mut Inbox) {
        if let Some(packet) = self.mailbox.take_packet(inbox.closed_at) {
            let mut payload = Vec::new();
            ClientControl::Reliable(packet).write(&mut payload);
            inbox.push(self.client, Arrival::Packet(&payload, inbox.closed_at));
        }
        while let Some(header) = self.under_way.pop_front_if(|header| header.tick + self.ack_age_ticks <= tick) {
            self.acks.insert(header.sequence);
            self.last_received = Some(header.last_received);
        }
        let mut input = Input { heard_lag: self.ack_age_ticks as u8, ..self.wanderer.input(inbox.closed_at, random) };
        if let Some((skill, aim)) = self.cast.take() {
            // As a client would, it sees others about two ticks behind its newest snapshot.
            let view_lag_quarters = ((self.ack_age_ticks + 2) * QUARTERS_PER_TICK) as u8;
            input = Input { order: Some(Order::Cast(skill)), aim, view_lag_quarters, ..input };
        }
        self.inputs.push_back(input);
        let unconfirmed = self.last_received.map_or(*ACK_AGES_TICKS.end(), |last| tick - last) as usize;
        self.inputs.drain(..self.inputs.len().saturating_sub(unconfirmed));

        let first_step = tick + 1 - self.inputs.len() as u64;
        let header = InputHeader { visit: Visit(0), stamp: tick as u16, round_trip: 0, acks: self.acks, first_step };
        let mut payload = Vec::new();
        header.write(self.inputs.iter().copied(), &mut payload);
        let arrived_at = inbox.closed_at.saturating_sub(Duration::from_millis(10));
        inbox.push(self.client, Arrival::Packet(&payload, arrived_at));
    }

    /// If the payload is a snapshot, gives its header and the rest.
    pub fn receive<'a>(&mut self, tick: Tick, payload: &'a [u8]) -> Result<Option<(SnapshotHeader, BitReader<'a>)>> {
        match ServerControl::read(payload)? {
            Some(ServerControl::Farewell { reason } | ServerControl::Interrupted { reason }) => {
                bail!("player {} was sent away: {reason}", self.client.index())
            }
            Some(ServerControl::Reliable(packet)) => {
                drop(self.mailbox.receive(Duration::ZERO, packet));
                Ok(None)
            }
            None => {
                let mut reader = BitReader::new(payload);
                let header = SnapshotHeader::read(&mut reader, tick, self.acks.newest)?;
                self.under_way.push_back(header);
                Ok(Some((header, reader)))
            }
        }
    }
}
