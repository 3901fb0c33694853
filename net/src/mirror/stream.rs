//! The client's end of its stream of events: runs of bytes in, whole events out.

use std::sync::Arc;

use tickwright_sim::Tick;

use super::{Event, Happening};
use crate::{
    Schema,
    wire::{BitReader, EVENT_KIND_GROUP_BITS, EventRun, Malformed, split_first_batch},
};

#[derive(Default)]
pub(super) struct Stream {
    /// The offset of the next byte that is wanted.
    next: u64,
    /// The start of a batch whose end has not come.
    partial: Vec<u8>,
}

impl Stream {
    /// Reads a datagram's run, if it has one. Only what follows on from the last is of use.
    pub fn read(&mut self, reader: &mut BitReader, events: &mut Vec<Event>) -> Result<(), Malformed> {
        let Some(run) = reader.flag()?.then(|| EventRun::read(reader, self.next)).transpose()? else { return Ok(()) };
        let bytes = reader.aligned_bytes(run.length)?;
        if run.is_after_gap && run.from > self.next {
            self.next = run.from;
            self.partial.clear();
            events.push(Event::Resynchronised);
        }
        let new_bytes = self.next.checked_sub(run.from).and_then(|had| bytes.get(had as usize..)).unwrap_or_default();
        self.partial.extend_from_slice(new_bytes);
        self.next += new_bytes.len() as u64;
        Ok(())
    }

    /// Tells of the events of every batch that is whole.
    pub fn unpack(&mut self, schema: &Arc<Schema>, near_tick: Tick, events: &mut Vec<Event>) -> Result<(), Malformed> {
        let (mut rest, mut outcome) = (&self.partial[..], Ok(()));
        while let Some((tick, batch, after)) = split_first_batch(rest, near_tick) {
            outcome = outcome.and(unpack_batch(batch, tick, schema, events));
            rest = after;
        }
        let used_bytes = self.partial.len() - rest.len();
        self.partial.drain(..used_bytes);
        outcome
    }
}

fn unpack_batch(batch: &[u8], tick: Tick, schema: &Arc<Schema>, events: &mut Vec<Event>) -> Result<(), Malformed> {
    let reader = &mut BitReader::new(batch);
    while reader.bits_left() > 0 {
        let kind: usize = reader.varint_as(EVENT_KIND_GROUP_BITS)?;
        let shape = &schema.events.get(kind).ok_or(Malformed)?.shape;
        let bits = reader.capture(|reader| shape.skip(reader))?;
        events.push(Event::Happened(Happening { tick, schema: schema.clone(), kind, bits }));
        reader.align();
    }
    Ok(())
}
