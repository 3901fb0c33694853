//! Lists of packed events, and merging several lists into the order in which the events happened.

use std::ops::Range;

/// Some of one tick's events, in order.
#[derive(Default)]
pub(super) struct EventList {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The event's position among all of the tick's events.
    order: u32,
    /// Where the event ends in the list's bytes.
    end: u32,
}

/// Consecutive events of an [`EventList`].
#[derive(Clone, Copy)]
pub(super) struct EventSlice<'a> {
    bytes: &'a [u8],
    /// Where `bytes` starts in the list's bytes.
    start: u32,
    /// Read only to merge, which spares most viewers a cache miss.
    entries: &'a [Entry],
}

impl EventList {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.entries.clear();
    }

    #[inline]
    pub fn push(&mut self, order: u32, event: &[u8]) {
        self.bytes.extend_from_slice(event);
        self.entries.push(Entry { order, end: self.bytes.len() as u32 });
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn all(&self) -> EventSlice<'_> {
        EventSlice { bytes: &self.bytes, start: 0, entries: &self.entries }
    }

    pub fn slice(&self, events: Range<usize>) -> EventSlice<'_> {
        let offset_of = |event: usize| event.checked_sub(1).map_or(0, |previous| self.entries[previous].end);
        let start = offset_of(events.start);
        let end = offset_of(events.end);
        EventSlice { bytes: &self.bytes[start as usize..end as usize], start, entries: &self.entries[events] }
    }
}

impl<'a> EventSlice<'a> {
    fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    /// Each event's position among all of the tick's events.
    pub fn orders(self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|entry| entry.order)
    }

    fn first_order(&self) -> u32 {
        self.orders().next().unwrap_or(u32::MAX)
    }

    /// Removes the events that come before `order`, and returns their bytes.
    fn take_before(&mut self, order: u32) -> &'a [u8] {
        let (taken, left) = self.entries.split_at(self.orders().take_while(|&own| own < order).count());
        let end = taken.last().map_or(self.start, |entry| entry.end);
        let (taken_bytes, left_bytes) = self.bytes.split_at((end - self.start) as usize);
        *self = Self { bytes: left_bytes, start: end, entries: left };
        taken_bytes
    }
}

/// Appends the events of all slices in order. Consecutive events of one slice are copied in one piece.
#[inline]
pub(super) fn merge(mut slices: &mut [EventSlice], merged: &mut Vec<u8>) {
    while slices.len() > 1 {
        slices.sort_unstable_by_key(EventSlice::first_order);
        let next_order = slices[1].first_order();
        merged.extend_from_slice(slices[0].take_before(next_order));
        if slices[0].is_empty() {
            slices = &mut slices[1..];
        }
    }
    if let [last] = slices {
        merged.extend_from_slice(last.bytes);
    }
}
