//! Putting the present page together, and deciding when a checkpoint is due.

use std::time::Duration;

use tickwright_sim::{GradualSave, Tick};

use super::page::{Checkpoint, Entry, OnSynced, Page};
use crate::address::ZoneId;

/// Recovery replays up to this much, and the time that the images take. It goes by the clock, since ticks can be slow.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct JournalBuilder {
    is_on: bool,
    page: Page,
    page_ended_at: Option<Duration>,
    /// The time since the last checkpoint began, and its tick.
    checkpoint_age: Duration,
    checkpoint_tick: Tick,
    /// The zones of the last checkpoint that have yet to have their images, while there are any.
    unimaged: Option<Vec<ZoneId>>,
    /// The zone whose image takes more than one page, if there is one.
    half_imaged: Option<(ZoneId, GradualSave)>,
}

impl JournalBuilder {
    pub fn turn_on(&mut self) {
        self.is_on = true;
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn page(&self) -> &Page {
        &self.page
    }

    /// For a replay, which goes on from the page that it has read.
    pub fn set_mark(&mut self, mark: u64) {
        self.page.mark = mark;
    }

    pub fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        if self.is_on {
            self.page.entries.extend(entries);
        }
    }

    /// Runs something once all that has happened so far is on disk. Without a journal, that is at once.
    pub fn after_sync(&mut self, run: OnSynced) {
        if self.is_on { self.page.on_synced.push(run) } else { run() }
    }

    /// Ends the page, and gives it with the time that it has taken, up to the interval of checkpoints.
    pub fn turn_page(&mut self, now: Duration) -> (Page, Duration) {
        let entries = Vec::with_capacity(self.page.entries.len());
        let next = Page { mark: self.page.mark + 1, entries, ..Page::default() };
        let page_time = now.saturating_sub(self.page_ended_at.replace(now).unwrap_or(now));
        self.checkpoint_age += page_time;
        (std::mem::replace(&mut self.page, next), page_time.min(CHECKPOINT_INTERVAL))
    }

    pub fn is_checkpoint_due(&self, tick: Tick) -> bool {
        self.checkpoint_age >= CHECKPOINT_INTERVAL && tick > self.checkpoint_tick && self.unimaged.is_none()
    }

    pub fn begin_checkpoint(&mut self, checkpoint: Checkpoint) {
        self.checkpoint_age = Duration::ZERO;
        self.checkpoint_tick = checkpoint.tick;
        self.unimaged = Some(checkpoint.zones.clone());
        self.extend([Entry::Checkpoint(Box::new(checkpoint))]);
    }

    /// The next zone whose image the checkpoint needs, from the last of its list to the first.
    pub fn next_unimaged(&mut self) -> Option<(ZoneId, GradualSave)> {
        let next = self.half_imaged.take().or_else(|| Some((self.unimaged.as_mut()?.pop()?, GradualSave::default())));
        if next.is_none() && self.unimaged.take().is_some() {
            self.extend([Entry::Covered]);
        }
        next
    }

    /// Keeps an unfinished image for the next page.
    pub fn postpone_image(&mut self, zone: ZoneId, save: GradualSave) {
        self.half_imaged = Some((zone, save));
    }
}
