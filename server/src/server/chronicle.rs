//! Writing the journal's pages: the entries as they happen, and a checkpoint now and then.

use std::{sync::Arc, time::Duration};

use tickwright_data::catch_panic;
use tickwright_sim::Tick;

use super::{Server, ZoneId, faults::FaultKind};
use crate::journal::{Checkpoint, Entry, Image, Page};

/// Recovery replays up to this much, and the time that the images take. It goes by the clock, since ticks can be slow.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(10);
/// Images go on being taken until they come to this many units for each tick's time. An empty space counts as a few.
const IMAGED_UNITS_PER_TICK: usize = 1000;
const EMPTY_SPACE_UNITS: usize = 20;

#[derive(Default)]
pub(super) struct Chronicle {
    pub page: Page,
    page_ended_at: Option<Duration>,
    /// The time since the last checkpoint began, and its tick.
    checkpoint_age: Duration,
    checkpoint_tick: Tick,
    /// The zones of the last checkpoint that have yet to have their images, while there are any.
    unimaged: Option<Vec<ZoneId>>,
}

impl Server {
    /// From now on characters go through the store, and pages are kept for [`take_page`](Self::take_page).
    ///
    /// The first page is a whole checkpoint.
    pub fn begin_keeping(&mut self) {
        self.custodian.is_keeping = true;
        self.begin_checkpoint();
        self.take_images(usize::MAX);
    }

    /// The mark of the page that is being written.
    pub(super) fn mark(&self) -> u64 {
        self.chronicle.page.mark
    }

    pub(super) fn log(&mut self, entry: impl FnOnce() -> Entry) {
        self.chronicle.page.entries.extend(self.custodian.is_keeping.then(entry));
    }

    /// Inputs gather by zone, and have to be entered before anything else that the zone does.
    pub(super) fn flush_inputs(&mut self) {
        self.chronicle.page.entries.extend(self.zones.iter_mut().filter_map(|zone| zone.take_inputs()));
    }

    /// Ends the page. The host calls it after each [`tick`](Self::tick).
    pub fn take_page(&mut self) -> Page {
        self.flush_inputs();
        let (mark, entries) = (self.mark() + 1, Vec::with_capacity(self.chronicle.page.entries.len()));
        let mut page = std::mem::replace(&mut self.chronicle.page, Page { mark, entries, is_worth_syncing: false });
        page.is_worth_syncing = !self.ledger.residents.is_empty() || !self.custodian.requests.is_empty();
        let chronicle = &mut self.chronicle;
        let page_time = self.now.saturating_sub(chronicle.page_ended_at.replace(self.now).unwrap_or(self.now));
        chronicle.checkpoint_age += page_time;
        let is_due = chronicle.checkpoint_age >= CHECKPOINT_INTERVAL && self.tick > chronicle.checkpoint_tick;
        if is_due && chronicle.unimaged.is_none() {
            self.begin_checkpoint();
        }
        let page_ticks = (page_time.min(CHECKPOINT_INTERVAL) * self.content.game.settings.tick_hz).as_secs().max(1);
        self.take_images(IMAGED_UNITS_PER_TICK * page_ticks as usize);
        page
    }

    fn begin_checkpoint(&mut self) {
        let zones: Vec<_> = self.zones.iter().map(|zone| zone.id).collect();
        let checkpoint = Checkpoint {
            tick: self.tick,
            game: self.content.game.clone(),
            ledger: bincode::serde::encode_to_vec(&self.ledger, bincode::config::standard()).expect("it is plain data"),
            zones: zones.clone(),
            opened_count: self.zones.opened_count,
        };
        self.log(|| Entry::Checkpoint(Box::new(checkpoint)));
        self.chronicle.checkpoint_age = Duration::ZERO;
        self.chronicle.checkpoint_tick = self.tick;
        self.chronicle.unimaged = Some(zones);
    }

    fn take_images(&mut self, mut units_left: usize) {
        while let Some(unimaged) = self.chronicle.unimaged.as_mut().filter(|_| units_left > 0) {
            let Some(id) = unimaged.pop() else {
                self.chronicle.unimaged = None;
                return self.log(|| Entry::Covered);
            };
            let Some(zone) = self.zones.get(id).filter(|zone| zone.panic.is_none()) else { continue };
            units_left = units_left.saturating_sub(EMPTY_SPACE_UNITS + zone.unit_count());
            let saved = match catch_panic(|| zone.space.save()) {
                Ok(saved) => saved,
                Err(panic) => {
                    // Recovery leaves out a zone that has no image, and its characters come back as they were saved.
                    let space = &zone.address.space;
                    let message = format_args!("`{space}` has no checkpoint, so a crash would restart it: {panic}");
                    self.faults.note(FaultKind::NoCheckpoint, space, message, self.now);
                    continue;
                }
            };
            let in_force = &self.content.game.tables;
            let tables =
                saved.tables.into_iter().map(|tables| Some(tables).filter(|it| !Arc::ptr_eq(it, in_force))).collect();
            let image = Image { zone: id, address: zone.address.clone(), bytes: saved.bytes, tables };
            self.log(|| Entry::Image(Box::new(image)));
        }
    }
}
