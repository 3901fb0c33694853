//! The server's end of the stream that carries private data, answers to calls, and events from the realm.

use std::collections::{BTreeMap, VecDeque};

use tickwright_net::{
    MAIL_BYTES_MAX, Mailbox,
    wire::{RELIABLE_BYTES_MAX, ReliableMessage, StreamItem, patch},
};

/// The stream leaves the rest of the mailbox to notices, so that a large bag does not hold up chat.
const MAILBOX_SHARE_BYTES: usize = MAIL_BYTES_MAX / 4;
/// About 4 MB, if the fragments are full.
const WAITING_FRAGMENTS_MAX: usize = (4 << 20) / RELIABLE_BYTES_MAX;

#[derive(Default)]
pub(crate) struct Stream {
    /// Each private component by index, as the client will have it after all that is queued.
    sent: BTreeMap<u16, Vec<u8>>,
    /// Newer values. They wait while the queue is busy, so a slow client skips those in between.
    unsent: BTreeMap<u16, Option<Vec<u8>>>,
    waiting: VecDeque<ReliableMessage>,
}

impl Stream {
    pub fn set_private(&mut self, index: u16, value: Option<Vec<u8>>) {
        self.unsent.insert(index, value);
    }

    /// Queues an event or an answer. The client gets it after every change so far to its private data.
    pub fn send(&mut self, fragments: &[ReliableMessage]) {
        self.queue_patches();
        self.waiting.extend(fragments.iter().cloned());
    }

    pub(super) fn is_overfull(&self) -> bool {
        self.waiting.len() > WAITING_FRAGMENTS_MAX
    }

    /// Moves as much to the mailbox as may be under way at once. If anything still waits, the mailbox is not idle.
    pub(super) fn feed(&mut self, mailbox: &mut Mailbox) {
        while mailbox.backlog_bytes() < MAILBOX_SHARE_BYTES {
            if self.waiting.is_empty() {
                self.queue_patches();
            }
            let Some(fragment) = self.waiting.pop_front() else { return };
            mailbox.send(fragment);
        }
    }

    fn queue_patches(&mut self) {
        while let Some((index, value)) = self.unsent.pop_first() {
            let old = self.sent.remove(&index);
            if old != value {
                let patch = value.as_ref().map(|new| patch::diff(&old.unwrap_or_default(), new));
                self.waiting.extend(StreamItem::Private(index, patch).fragments());
            }
            self.sent.extend(value.map(|value| (index, value)));
        }
    }
}
