//! Fills one client's datagrams for one tick, within its budget.

use super::receipts::SentDatagrams;
use crate::{
    ClientId, Outbox,
    wire::{BitWriter, FRAMING_BYTES_MAX, PAYLOAD_BYTES_MAX, SnapshotHeader},
};

/// The most that one client is sent in a tick, with the transport's framing.
pub const BUDGET_BYTES_PER_TICK: usize = 2400;

const HEADER_BYTES_MAX: usize = 24;

pub(super) struct Packer<'a> {
    pub datagrams: &'a mut SentDatagrams,
    outbox: &'a mut Outbox,
    client: ClientId,
    header: SnapshotHeader,
    /// The bytes used by the datagrams before the open one.
    spent_bytes: usize,
}

/// The bytes of the datagrams that are closed, with their framing, and of the open one.
#[derive(Clone, Copy)]
struct Fill {
    spent_bytes: usize,
    open_bytes: usize,
}

impl Fill {
    /// The sizes after adding a section, or `None` if that exceeds the budget.
    #[inline]
    fn with(self, section_bytes: usize) -> Option<Self> {
        let Self { spent_bytes, open_bytes } = self;
        let (spent_bytes, open_bytes) = match open_bytes + section_bytes {
            joined_bytes @ ..=PAYLOAD_BYTES_MAX => (spent_bytes, joined_bytes),
            _ => (spent_bytes + open_bytes + FRAMING_BYTES_MAX, HEADER_BYTES_MAX + section_bytes),
        };
        (spent_bytes + open_bytes + FRAMING_BYTES_MAX <= BUDGET_BYTES_PER_TICK)
            .then_some(Self { spent_bytes, open_bytes })
    }
}

impl<'a> Packer<'a> {
    /// Opens the first datagram. `write_head` adds this client's own data after the header, and returns any
    /// whole bytes that come next.
    #[inline]
    pub fn new<'b>(
        outbox: &'a mut Outbox,
        datagrams: &'a mut SentDatagrams,
        client: ClientId,
        mut header: SnapshotHeader,
        write_head: impl FnOnce(&SentDatagrams, &mut BitWriter) -> &'b [u8],
    ) -> Self {
        let mut writer = open(outbox, datagrams, &mut header);
        let bytes = write_head(datagrams, &mut writer);
        drop(writer);
        outbox.open().extend_from_slice(bytes);
        Self { datagrams, outbox, client, header, spent_bytes: 0 }
    }

    /// The sequence of the open datagram.
    pub fn sequence(&self) -> u64 {
        self.header.sequence
    }

    fn fill(&self) -> Fill {
        Fill { spent_bytes: self.spent_bytes, open_bytes: self.outbox.open_bytes() }
    }

    /// Whether sections of these sizes would all fit the budget.
    pub fn has_room_for(&self, mut sizes: impl Iterator<Item = usize>) -> bool {
        sizes.try_fold(self.fill(), Fill::with).is_some()
    }

    /// Whether the first datagram is still open, and has room for this much.
    #[inline]
    pub fn first_has_room_for(&self, bytes: usize) -> bool {
        self.spent_bytes == 0 && self.outbox.open_bytes() + bytes <= PAYLOAD_BYTES_MAX
    }

    /// Makes room for a section, in a new datagram if necessary, and returns the buffer to append it to.
    #[inline(always)]
    pub fn reserve(&mut self, section_bytes: usize) -> Option<&mut Vec<u8>> {
        let Fill { spent_bytes, .. } = self.fill().with(section_bytes)?;
        if std::mem::replace(&mut self.spent_bytes, spent_bytes) != spent_bytes {
            self.open_next();
        }
        Some(self.outbox.open())
    }

    #[cold]
    fn open_next(&mut self) {
        self.outbox.close(self.client);
        self.header.is_first = false;
        open(self.outbox, self.datagrams, &mut self.header);
    }

    pub fn finish(self) {
        self.outbox.close(self.client);
    }
}

#[inline(always)]
fn open<'a>(outbox: &'a mut Outbox, datagrams: &mut SentDatagrams, header: &mut SnapshotHeader) -> BitWriter<'a> {
    header.sequence = datagrams.next_sequence(header.tick);
    let mut writer = BitWriter::new(outbox.open());
    header.write(&mut writer);
    writer
}
