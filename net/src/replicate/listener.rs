//! Getting each event to one client once and in order, however many datagrams are lost.

use std::collections::VecDeque;

use tickwright_sim::{Cell, Tick};

use super::{
    chunks::Chunks,
    log::{EVENT_BYTES_MAX, EventLog},
    packer::{BUDGET_BYTES_PER_TICK, Packer},
    receipts::Flight,
};
use crate::wire::{BitWriter, Opening, Section};

/// On a lossy link, up to this much that is unconfirmed goes again in every snapshot, so that a loss delays it by
/// only a tick. Otherwise an event is sent once, and again when it proves lost.
const REPEATED_BYTES_MAX: usize = 256;
/// Events stop at this share of the budget, and so never hold back state.
const SHARE_BYTES: usize = BUDGET_BYTES_PER_TICK / 2;
const RUN_HEADER_BYTES_MAX: usize = 16;
/// Stands for a cell's index in the cursor of the client's own stream.
const OWN_STREAM: u32 = u32::MAX;

/// A client's place in its own stream and in the log of each cell in view.
pub(super) struct Listener {
    /// While the client has confirmed everything, a tick without events need not look at the rest.
    is_caught_up: bool,
    own_log: EventLog,
    cursors: Vec<Cursor>,
    runs_in_flight: VecDeque<Run>,
}

#[derive(Clone, Copy)]
struct Cursor {
    cell_index: u32,
    opening: Opening,
    confirmed: u64,
    sent: u64,
}

struct Run {
    sequence: u64,
    cell_index: u32,
    from: u64,
    to: u64,
}

impl Default for Listener {
    fn default() -> Self {
        let own = Cursor { cell_index: OWN_STREAM, opening: Opening::Starts, confirmed: 0, sent: 0 };
        Self { is_caught_up: true, own_log: EventLog::default(), cursors: vec![own], runs_in_flight: VecDeque::new() }
    }
}

impl Listener {
    /// Listens to exactly these cells: to a new one, from this tick on.
    pub fn tune(&mut self, cell_indexes: &[u32], chunks: &Chunks, tick: Tick) {
        self.cursors.retain(|cursor| cursor.cell_index == OWN_STREAM || cell_indexes.contains(&cursor.cell_index));
        for &cell_index in cell_indexes {
            if self.cursors.iter().all(|cursor| cursor.cell_index != cell_index) {
                let next = chunks.cells[cell_index as usize].events.first_of_tick(tick);
                self.cursors.push(Cursor { cell_index, opening: Opening::Starts, confirmed: next, sent: next });
            }
        }
    }

    /// Adds an event to the client's own stream.
    pub fn tell(&mut self, tick: Tick, event: &[u8], age_ticks_max: u64) {
        self.own_log.push(tick, event, age_ticks_max);
        self.is_caught_up = false;
    }

    #[inline]
    pub fn send(&mut self, chunks: &Chunks, is_there_news_in_view: bool, packer: &mut Packer) {
        if is_there_news_in_view || !self.is_caught_up {
            self.send_runs(chunks, packer);
        }
    }

    fn send_runs(&mut self, chunks: &Chunks, packer: &mut Packer) {
        self.settle_runs(packer.flight);
        self.is_caught_up = true;
        for index in 0..self.cursors.len() {
            let cursor = &mut self.cursors[index];
            let (section, cell, log) = match chunks.cells.get(cursor.cell_index as usize) {
                Some(cell) => (Section::CellEvents, cell.cell, &cell.events),
                None => (Section::OwnerEvents, Cell::default(), &self.own_log),
            };
            if cursor.confirmed == log.end() {
                continue;
            }
            self.is_caught_up = false;
            let room_bytes = SHARE_BYTES.saturating_sub(packer.spent_bytes());
            if room_bytes == 0 {
                // Whoever missed out goes first next time.
                return self.cursors.rotate_left(index);
            }
            self.runs_in_flight.extend(cursor.send(section, cell, log, room_bytes, packer));
        }
    }

    fn settle_runs(&mut self, flight: &Flight) {
        while let Some(run) = self.runs_in_flight.front()
            && let Some(has_arrived) = flight.fate(run.sequence)
        {
            if let Some(cursor) = self.cursors.iter_mut().find(|cursor| cursor.cell_index == run.cell_index)
                && run.to > cursor.confirmed
            {
                // A run that arrived after a gap was of no use to the client.
                if has_arrived && run.from <= cursor.confirmed {
                    (cursor.confirmed, cursor.opening) = (run.to, Opening::Continues);
                    cursor.sent = cursor.sent.max(run.to);
                } else {
                    cursor.sent = cursor.confirmed;
                }
            }
            self.runs_in_flight.pop_front();
        }
    }
}

impl Cursor {
    fn send(&mut self, section: Section, cell: Cell, log: &EventLog, room: usize, packer: &mut Packer) -> Option<Run> {
        if self.confirmed < log.first() {
            (self.confirmed, self.sent, self.opening) = (log.end() - 1, log.end() - 1, Opening::Resynchronises);
        }
        let repeats = packer.flight.is_lossy() && log.slice(self.confirmed, log.end()).len() <= REPEATED_BYTES_MAX;
        let from = Some(if repeats { self.confirmed } else { self.sent }).filter(|&from| from < log.end())?;
        let to = log.end_of_run(from, room.min(EVENT_BYTES_MAX));
        let events = log.slice(from, to);

        let payload = packer.reserve(RUN_HEADER_BYTES_MAX + events.len())?;
        let mut writer = BitWriter::new(payload);
        section.write(cell, &mut writer);
        if from == self.confirmed { self.opening } else { Opening::Continues }.write(&mut writer);
        writer.varint(from, 8);
        writer.varint(to - from, 3);
        drop(writer);
        payload.extend_from_slice(events);
        self.sent = self.sent.max(to);
        Some(Run { sequence: packer.sequence(), cell_index: self.cell_index, from, to })
    }
}
