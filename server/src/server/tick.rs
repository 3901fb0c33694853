//! One tick of the whole server: packets in, every space ticked, snapshots out.

use std::time::{Duration, Instant};

use tickwright_net::{
    Arrival, ClientId, Inbox, Outbox,
    wire::{ClientControl, Control, Malformed},
};
use tickwright_store::Urgency;

use super::{
    Server, Zone,
    faults::FaultKind,
    session::Phase,
    zone::{Beat, Errand, Task},
};
use crate::{journal::Entry, profile::Chore};

/// Under overload, what is far from a player is sent in one tick of this many.
const THIN_INTERVAL_TICKS: u64 = 3;
/// What has to look through all characters or zones does so this seldom.
const SWEEP_INTERVAL_TICKS: u64 = 15;

impl Server {
    /// Empties the inbox, runs a tick, and adds what clients are to be sent to the outbox.
    ///
    /// In slow motion or a pause, it may leave the tick out. It says whether there was one.
    pub fn tick(&mut self, inbox: &mut Inbox, outbox: &mut Outbox) -> bool {
        let (started, _span) = (Instant::now(), self.tracer.enter("tick"));
        (self.now, self.joins_this_tick) = (inbox.closed_at, 0);
        let (is_due, packet_count) = (self.pace.advance(self.now), inbox.arrival_count());
        self.time(Chore::TendSpaces, Self::open_built_zones);
        self.time(Chore::ReadPackets, |server| inbox.drain(|client, arrival| server.take_arrival(client, arrival)));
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
    pub fn between_ticks(&mut self, chore: Chore, run: impl FnOnce(&mut Self)) {
        self.record.ms += self.time(chore, run).as_secs_f32() * 1e3;
    }

    fn time(&mut self, chore: Chore, run: impl FnOnce(&mut Self)) -> Duration {
        let (started, _span) = (Instant::now(), self.tracer.enter(chore.name()));
        run(self);
        let time = started.elapsed();
        self.record.add_chore(chore, time);
        time
    }

    #[inline]
    fn take_arrival(&mut self, client: ClientId, arrival: Arrival<&[u8]>) {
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
    pub(super) fn tick_zones(&mut self, outbox: &mut Outbox, needs_digest: bool) -> u64 {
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
        self.zones.iter_mut().for_each(|zone| tasks.extend(zone.tasks.drain(..).map(|task| (zone.id, task))));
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
                Task::Report(withheld) => self.faults.note(FaultKind::Withheld, withheld.name, withheld, self.now),
                Task::Restart => self.restart(zone),
            }
        }
        match self.tick % SWEEP_INTERVAL_TICKS {
            0 => self.see_off_the_dropped(),
            1 => self.release_unwanted_claims(),
            2 => self.close_empty_zones(),
            3 => self.drop_absent_members(),
            4 => self.evict_trespassers(),
            _ => {}
        }
    }

    pub(super) fn close_record(&mut self, started: Instant) {
        (self.record.tick, self.record.ms) = (self.tick, self.record.ms + started.elapsed().as_secs_f32() * 1e3);
        std::mem::swap(&mut self.record, &mut self.last_record);
        self.record.reset(&self.app.rules);
    }

    fn add_up_zones(&mut self) {
        let record = &mut self.record;
        record.census.reset(&self.content.schema);
        for zone @ Zone { address, plays, cost, .. } in self.zones.iter() {
            record.add_space(&address.space, &cost.parts_ms);
            record.census.add(&cost.census, plays.len() as f32);
            record.counts.players += plays.len() as u32;
            record.counts.units += zone.unit_count() as u32;
            record.counts.casts += cost.casts as u32;
        }
    }
}
