//! Packed events in the order told, and merging several such lists into that order.

/// A stretch of one tick's events.
#[derive(Default)]
pub(super) struct EventList {
    bytes: Vec<u8>,
    /// For each event: its place in the tick's order, and where its bytes end.
    ends: Vec<(u64, usize)>,
}

/// Some consecutive events of an [`EventList`].
#[derive(Clone, Copy, Default)]
pub(super) struct EventSlice<'a> {
    /// Those of the whole list.
    bytes: &'a [u8],
    start: usize,
    ends: &'a [(u64, usize)],
}

impl EventList {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, order: u64, event: &[u8]) {
        self.bytes.extend_from_slice(event);
        self.ends.push((order, self.bytes.len()));
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    pub fn all(&self) -> EventSlice<'_> {
        self.slice(0..self.count())
    }

    pub fn slice(&self, events: std::ops::Range<usize>) -> EventSlice<'_> {
        let start = events.start.checked_sub(1).map_or(0, |previous| self.ends[previous].1);
        EventSlice { bytes: &self.bytes, start, ends: &self.ends[events] }
    }
}

impl<'a> EventSlice<'a> {
    pub fn byte_count(&self) -> usize {
        self.ends.last().map_or(0, |&(_, end)| end - self.start)
    }

    fn first_order(&self) -> u64 {
        self.ends.first().map_or(u64::MAX, |&(order, _)| order)
    }

    /// Takes the events that come before `order`, of which there has to be one.
    fn take_before(&mut self, order: u64) -> &'a [u8] {
        let (taken, left) = self.ends.split_at(self.ends.partition_point(|&(own, _)| own < order));
        let end = taken[taken.len() - 1].1;
        self.ends = left;
        &self.bytes[std::mem::replace(&mut self.start, end)..end]
    }
}

/// Appends the events of all slices, in the order told. Consecutive ones of a slice are copied in one piece.
#[inline]
pub(super) fn merge(slices: &mut [EventSlice], merged: &mut Vec<u8>) {
    // Most players hear only what is near, and are spared the search.
    if let [only] = slices {
        return merged.extend_from_slice(&only.bytes[only.start..][..only.byte_count()]);
    }
    loop {
        slices.sort_unstable_by_key(EventSlice::first_order);
        match slices {
            [first, others @ ..] if !first.ends.is_empty() => {
                merged.extend_from_slice(first.take_before(others.first().map_or(u64::MAX, EventSlice::first_order)));
            }
            _ => return,
        }
    }
}
