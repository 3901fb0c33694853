//! Letters that arrive once and in order. Each end of a session has a mailbox, which is silent while it is empty.

use std::{collections::VecDeque, time::Duration};

use crate::wire::{RELIABLE_BYTES_MAX, ReliableMessage, ReliablePacket};

/// With this much unconfirmed, the other end is taken not to be listening.
pub const MAIL_BYTES_MAX: usize = 64 << 10;
/// Without word of any, all that are unconfirmed go again.
const RESEND_INTERVAL: Duration = Duration::from_millis(120);
const POST_BYTES_MAX: usize = RELIABLE_BYTES_MAX + 3;

/// One end of a reliable exchange of letters.
#[derive(Default)]
pub struct Mailbox {
    unconfirmed: VecDeque<ReliableMessage>,
    unconfirmed_bytes: usize,
    confirmed_count: u64,
    /// How many of the unconfirmed are under way.
    sent_count: usize,
    resend_at: Duration,
    received_count: u64,
    owes_receipt: bool,
}

impl Mailbox {
    /// Queues a letter.
    pub fn send(&mut self, letter: ReliableMessage) {
        self.unconfirmed_bytes += letter.bytes();
        self.unconfirmed.push_back(letter);
    }

    /// The bytes that the other end has yet to confirm. The caller keeps them within [`MAIL_BYTES_MAX`].
    pub fn backlog_bytes(&self) -> usize {
        self.unconfirmed_bytes
    }

    /// Whether it has nothing to send, now or later.
    pub fn is_idle(&self) -> bool {
        self.unconfirmed.is_empty() && !self.owes_receipt
    }

    /// The post to send now, if one is due.
    pub fn take_packet(&mut self, now: Duration) -> Option<ReliablePacket> {
        if now >= self.resend_at {
            self.sent_count = 0;
        }
        if self.sent_count == self.unconfirmed.len() && !self.owes_receipt {
            return None;
        }
        if self.sent_count == 0 {
            self.resend_at = now + RESEND_INTERVAL;
        }
        let mut bytes = 0;
        let fitting = self.unconfirmed.range(self.sent_count..).take_while(|letter| {
            bytes += letter.bytes();
            bytes <= POST_BYTES_MAX
        });
        let (letters, earlier_count): (Vec<_>, _) =
            (fitting.cloned().collect(), self.confirmed_count + self.sent_count as u64);
        (self.sent_count, self.owes_receipt) = (self.sent_count + letters.len(), false);
        Some(ReliablePacket { received_count: self.received_count, earlier_count, letters })
    }

    /// Takes in a post, and gives those of its letters that are next.
    pub fn receive(&mut self, now: Duration, post: ReliablePacket) -> impl Iterator<Item = ReliableMessage> + use<> {
        let newly_confirmed = post.received_count.saturating_sub(self.confirmed_count);
        if let count @ 1.. = newly_confirmed.min(self.unconfirmed.len() as u64) as usize {
            self.unconfirmed_bytes -= self.unconfirmed.drain(..count).map(|letter| letter.bytes()).sum::<usize>();
            self.confirmed_count += count as u64;
            (self.sent_count, self.resend_at) = (self.sent_count.saturating_sub(count), now + RESEND_INTERVAL);
        }
        self.owes_receipt |= !post.letters.is_empty();
        // After a gap, all of them are skipped.
        let known = self.received_count.checked_sub(post.earlier_count).and_then(|known| known.try_into().ok());
        let new = post.letters.into_iter().skip(known.unwrap_or(usize::MAX));
        self.received_count += new.len() as u64;
        new
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Conditions, Pipe,
        wire::{ClientControl, Control, PAYLOAD_BYTES_MAX},
    };

    #[test]
    fn letters_cross_a_dreadful_link_once_and_in_order_and_then_it_falls_silent() {
        let link = Conditions {
            rtt_ms: 200.0,
            jitter_ms: 80.0,
            loss_percent: 25.0,
            duplicate_percent: 20.0,
            reorder_percent: 20.0,
        };
        let text = |number: usize| format!("{number:0width$}", width = number * 37 % 1090);
        let mut ends: [_; 2] = std::array::from_fn(|seed| (Mailbox::default(), Pipe::new(link, seed as u64), vec![]));
        for step in 0..3000 {
            let now = Duration::from_millis(step as u64 * 33);
            for (from, to) in [(0, 1), (1, 0)] {
                if step < 200 {
                    ends[from].0.send(ReliableMessage::new(&text(step)).unwrap());
                }
                if let Some(post) = ends[from].0.take_packet(now) {
                    let mut payload = Vec::new();
                    ClientControl::Post(post).write(&mut payload);
                    assert!(payload.len() <= PAYLOAD_BYTES_MAX);
                    ends[to].1.send(now, &payload);
                }
                let (mailbox, pipe, got) = &mut ends[to];
                while let Some(payload) = pipe.receive(now) {
                    let Ok(Some(ClientControl::Post(post))) = ClientControl::read(&payload) else { panic!() };
                    got.extend(mailbox.receive(now, post).map(|letter| letter.open::<String>().unwrap()));
                }
            }
        }
        for (mailbox, _, got) in ends {
            assert_eq!(got, (0..200).map(text).collect::<Vec<_>>());
            assert!(mailbox.is_idle() && mailbox.backlog_bytes() == 0);
        }
    }
}
