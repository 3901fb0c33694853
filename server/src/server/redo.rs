//! Doing a journal's pages again, to recover from a crash or to replay a recording.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use tickwright_net::Outbox;
use tickwright_sim::{SavedSpace, Space, Tick};
use tickwright_store::{Request, Urgency};

use super::{Server, Zone, ZoneId, loader::Plan, seeds::Seeds};
use crate::{
    GameCode,
    journal::{Checkpoint, Entry, Image, Page},
    profile::{Chore, TickRecord, Tracer},
};

pub struct Replay {
    app: GameCode,
    /// There is one from the first checkpoint on.
    server: Option<Server>,
    /// The zones of that checkpoint whose images have not come. Until then, what they do is passed over.
    awaited: BTreeSet<ZoneId>,
    /// The first tick after which a world was not what it had been.
    pub first_difference: Option<Tick>,
    pub tracer: Tracer,
}

impl Replay {
    pub fn new(app: &GameCode) -> Self {
        Self {
            app: app.clone(),
            server: None,
            awaited: BTreeSet::new(),
            first_difference: None,
            tracer: Tracer::default(),
        }
    }

    /// Does one page, and gives the cost of its tick if it had one.
    pub fn turn(&mut self, page: Page) -> Result<Option<&TickRecord>> {
        let mut has_ticked = false;
        for entry in page.entries {
            has_ticked |= matches!(entry, Entry::Tick { .. });
            match (&self.server, entry) {
                (None, Entry::Checkpoint(checkpoint)) => self.begin(*checkpoint)?,
                (_, entry) => self.enact(entry)?,
            }
        }
        let Some(server) = &mut self.server else { return Ok(None) };
        server.chronicle.page.mark = page.mark + 1;
        Ok(has_ticked.then_some(&server.last_record))
    }

    /// The server as the pages left it. Anyone in a zone that never had its image is left to their last save.
    pub fn finish(self) -> Option<Server> {
        let mut server = self.server?;
        server.ledger.residents.retain(|_, resident| !self.awaited.contains(&resident.zone));
        Some(server)
    }

    fn begin(&mut self, Checkpoint { tick, game, ledger, zones, opened_count }: Checkpoint) -> Result<()> {
        let server = self.server.insert(Server::without_zones(&self.app, self.app.content(game).0, 0, tick));
        let config = bincode::config::standard().with_limit::<{ 1 << 30 }>();
        (server.ledger, _) = bincode::serde::decode_from_slice(&ledger, config).context("its ledger cannot be read")?;
        (server.zones.opened_count, self.awaited) = (opened_count, zones.into_iter().collect());
        Ok(())
    }

    fn enact(&mut self, entry: Entry) -> Result<()> {
        let server = self.server.as_mut().context("it does not begin with a checkpoint")?;
        let mut is_same = true;
        match entry {
            Entry::Checkpoint(checkpoint) => {
                ensure!(checkpoint.tick == server.tick, "it has a gap at tick {}", server.tick)
            }
            Entry::Covered => {}
            Entry::Image(image) if self.awaited.remove(&image.zone) => server.load_image(*image)?,
            Entry::Close(zone) if self.awaited.remove(&zone) => {}
            Entry::Command(zone, _) | Entry::Inputs(zone, _) if self.awaited.contains(&zone) => {}
            Entry::Image(image) => {
                is_same = server.zones[server.check_open(image.zone)?].space.save().bytes == image.bytes
            }
            Entry::Reload(game) => {
                server.between_ticks(Chore::Reload, |server| _ = server.swap_content(server.app.content(game).0))
            }
            Entry::Open { zone, address, seed, tick } => {
                ensure!(
                    server.content.game.space(&address.space).is_some() && tick <= server.tick,
                    "it opens what cannot be"
                );
                let plan = Plan { address, game: server.content.game.clone(), seed, tick };
                let space = server.loader.builder().build(&plan);
                ensure!(
                    server.open_zone(plan, space).map_err(anyhow::Error::msg)? == zone,
                    "its spaces are out of order"
                );
            }
            Entry::Close(zone) => server.close_zone(server.check_open(zone)?),
            Entry::Command(zone, command) => _ = server.command(server.check_open(zone)?, &command),
            Entry::Inputs(zone, bytes) => {
                let zone = server.check_open(zone)?;
                server.zones[zone].redo_inputs(&bytes).context("its inputs cannot be read")?;
            }
            Entry::Ledger(change) => server.change(change),
            Entry::Tick { digest } => {
                server.tracer = self.tracer.clone();
                is_same = server.redo_tick() == digest || !self.awaited.is_empty();
            }
        }
        self.first_difference = self.first_difference.or((!is_same).then_some(server.tick));
        Ok(())
    }
}

impl Server {
    /// Picks up after a recovery: asks the store whether each character is still this server's, and sends again what
    /// it may not have had.
    pub fn carry_on(&mut self, seed: u64) {
        self.seeds = Seeds::new(seed);
        self.begin_keeping();
        let recovered_mark = self.mark() - 1;
        for (name, departure) in self.ledger.departures.clone() {
            let urgency = if self.ledger.residents.contains_key(&name) { Urgency::Progress } else { Urgency::Leaving };
            self.write(&name, departure, urgency);
        }
        for (name, resident) in &mut self.ledger.residents {
            resident.presence = Default::default();
            let reclaim =
                Request::Reclaim { name: name.clone(), tenure: resident.custody.tenure, tick: recovered_mark };
            self.custodian.requests.push(reclaim);
        }
        self.ledger.groups.everyone().iter().for_each(|name| self.leave_groups(name));
        self.ledger.residents.keys().cloned().collect::<Vec<_>>().iter().for_each(|name| self.review_eviction(name));
        self.ledger.transactions.clone().into_iter().for_each(|(id, operations)| self.transact(id, operations));
        self.zones
            .iter()
            .map(|zone| zone.id)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|zone| self.send_transactions(zone));
        self.open_first_zone();
    }

    /// Names a space that its recovery has otherwise, unless the journal has yet to have all that was done here.
    pub fn first_unlike(&self, recovered: &Self) -> Option<&str> {
        let is_unwritten = |entry: &Entry| matches!(entry, Entry::Command(..) | Entry::Reload(_));
        let is_comparable = self.tick == recovered.tick && !self.chronicle.page.entries.iter().any(is_unwritten);
        let differs = |zone: &&Zone| {
            recovered.zones.get(zone.id).is_some_and(|it| it.space.save().bytes != zone.space.save().bytes)
        };
        self.zones.iter().filter(|_| is_comparable).find(differs).map(|zone| &*zone.address.space)
    }

    fn check_open(&self, zone: ZoneId) -> Result<ZoneId> {
        self.zones.get(zone).map(|_| zone).context("it names a space that is not open")
    }

    fn load_image(&mut self, Image { zone, address, bytes, tables }: Image) -> Result<()> {
        let game = &self.content.game;
        let space_index = game.space_index(&address.space).context("it holds a space that its game lacks")?;
        let tables = tables.into_iter().map(|tables| tables.unwrap_or_else(|| game.tables.clone())).collect();
        let stage = self.loader.builder().terrains.stage(game, space_index);
        self.zones.insert(zone, address, Space::load(&self.app.rules, stage, &SavedSpace { bytes, tables })?);
        Ok(())
    }

    fn redo_tick(&mut self) -> u64 {
        let (started, _span) = (std::time::Instant::now(), self.tracer.enter("tick"));
        let digest = self.tick_zones(&mut Outbox::default(), true);
        self.zones.iter_mut().for_each(|zone| zone.tasks.clear());
        self.close_record(started);
        digest
    }
}
