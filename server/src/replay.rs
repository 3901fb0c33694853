//! Doing a journal's pages again, to recover from a crash or to replay a recording.

use std::{collections::BTreeSet, time::Instant};

use anyhow::{Context, Result, ensure};
use tickwright_net::Outbox;
use tickwright_sim::Tick;

use crate::{
    address::ZoneId,
    app::GameCode,
    flows::{checkpoints, reload},
    journal::{Checkpoint, Entry, Page},
    profile::{ServerTask, TickRecord, Tracer},
    server::Server,
    zones::{Image, ZoneChange},
};

/// Makes a server from a journal's pages.
pub struct Replay {
    code: GameCode,
    /// There is one from the first checkpoint on.
    server: Option<Server>,
    /// The zones of that checkpoint whose images have not come. Until then, what they do is passed over.
    awaited: BTreeSet<ZoneId>,
    /// The first tick after which a world was not what it had been.
    pub first_difference: Option<Tick>,
    /// Records every system's run, while it is on.
    pub tracer: Tracer,
}

impl Replay {
    /// The first page has to be a checkpoint.
    pub fn new(code: &GameCode) -> Self {
        let (awaited, tracer) = Default::default();
        Self { code: code.clone(), server: None, awaited, first_difference: None, tracer }
    }

    /// Does one page, and gives the cost of its tick if it had one.
    pub fn apply(&mut self, page: Page) -> Result<Option<&TickRecord>> {
        let mut has_ticked = false;
        for entry in page.entries {
            has_ticked |= matches!(entry, Entry::Tick { .. });
            match (&self.server, entry) {
                (None, Entry::Checkpoint(checkpoint)) => self.begin(*checkpoint)?,
                (_, entry) => self.apply_entry(entry)?,
            }
        }
        let Some(server) = &mut self.server else { return Ok(None) };
        server.journal.set_mark(page.mark + 1);
        Ok(has_ticked.then_some(&server.last_record))
    }

    /// The server as the pages left it. [`Server::resume`] readies it to play on.
    pub fn finish(self) -> Option<Server> {
        self.server
    }

    /// Names a world that `recovered` has otherwise than `original`, unless the journal lacked some of the original's.
    pub fn first_unlike<'a>(original: &'a Server, recovered: &Server) -> Option<&'a str> {
        if original.last_tick() != recovered.last_tick() || original.zones.has_unlogged_changes() {
            return None;
        }
        let ids = original.zones.iter().map(|zone| zone.id).chain([ZoneId::REALM]);
        let mut pairs =
            ids.filter(|&id| recovered.zones.contains(id)).map(|id| (&original.zones[id], &recovered.zones[id]));
        let unlike =
            pairs.find(|(a, b)| a.panic.is_none() && b.panic.is_none() && a.space.save().bytes != b.space.save().bytes);
        unlike.map(|(zone, _)| &*zone.address.space)
    }

    fn begin(&mut self, Checkpoint { tick, game, parts, zones, opened_count }: Checkpoint) -> Result<()> {
        let server = self.server.insert(Server::empty(&self.code, self.code.content(game).0, 0, tick));
        checkpoints::load_parts(server, &parts).context("its checkpoint cannot be read")?;
        server.zones.opened_count = opened_count;
        self.awaited = zones.into_iter().collect();
        Ok(())
    }

    fn apply_entry(&mut self, entry: Entry) -> Result<()> {
        let server = self.server.as_mut().context("it does not begin with a checkpoint")?;
        let mut is_same = true;
        match entry {
            Entry::Checkpoint(checkpoint) => {
                ensure!(checkpoint.tick == server.last_tick(), "it has a gap at tick {}", server.last_tick());
            }
            Entry::Covered => {}
            Entry::Image(image) if self.awaited.remove(&image.zone) => server.zones.load(*image)?,
            Entry::Image(image) => is_same = is_image_of(server, &image)?,
            Entry::Zones(change) => change_zones(server, change, &mut self.awaited)?,
            Entry::Directory(change) => server.directory.change(change),
            Entry::Writes(change) => server.storage.unconfirmed.change(change),
            Entry::Tick { digest } => {
                server.tracer = self.tracer.clone();
                is_same = tick(server) == digest || !self.awaited.is_empty();
            }
        }
        self.first_difference = self.first_difference.or((!is_same).then_some(server.last_tick()));
        Ok(())
    }
}

fn change_zones(server: &mut Server, change: ZoneChange, awaited: &mut BTreeSet<ZoneId>) -> Result<()> {
    match change {
        ZoneChange::Close(zone) if awaited.remove(&zone) => {}
        ZoneChange::Command(zone, _) | ZoneChange::Inputs(zone, _) if awaited.contains(&zone) => {}
        ZoneChange::Open { zone, address, parameters, seed, tick } => {
            ensure!(server.zones.reopen(address, parameters, seed, tick)? == zone, "its spaces are out of order");
        }
        ZoneChange::OpenRealm { seed } => {
            awaited.remove(&ZoneId::REALM);
            server.zones.open_realm(seed);
        }
        ZoneChange::Close(zone) => {
            server.zones.get(zone).context(NOT_OPEN)?;
            server.zones.close(zone);
        }
        ZoneChange::Command(zone, command) => _ = server.zones.command(check_open(server, zone)?, &command),
        ZoneChange::Inputs(zone, bytes) => server.zones.replay_inputs(check_open(server, zone)?, &bytes)?,
        ZoneChange::Edited(image) => {
            awaited.remove(&image.zone);
            server.zones.load(*image)?;
        }
        ZoneChange::Reload(game) => {
            let content = server.code.content(game).0;
            server.between_ticks(ServerTask::Reload, |server| _ = reload::swap_content(server, content));
        }
    }
    Ok(())
}

const NOT_OPEN: &str = "it names a space that is not open";

fn check_open(server: &Server, zone: ZoneId) -> Result<ZoneId> {
    server.zones.contains(zone).then_some(zone).context(NOT_OPEN)
}

fn is_image_of(server: &Server, image: &Image) -> Result<bool> {
    Ok(server.zones[check_open(server, image.zone)?].space.save().bytes == image.bytes())
}

/// What the worlds ask of the server is dropped, since the journal has what came of it.
fn tick(server: &mut Server) -> u64 {
    let (started, _span) = (Instant::now(), server.tracer.enter("tick"));
    let (digest, _) = server.tick_worlds(&mut Outbox::default(), true);
    server.zones.take_outputs();
    server.close_record(started);
    digest
}
