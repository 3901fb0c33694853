//! Messages that arrive once and in order. Each end of a session has a mailbox, which is silent while it is empty.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use crate::wire::{RELIABLE_BYTES_MAX, ReliableMessage, ReliablePacket};

/// With this much unconfirmed, the other end is taken not to be listening.
pub const MAIL_BYTES_MAX: usize = 64 << 10;
/// Without word of any, all that are unconfirmed go again.
const RESEND_INTERVAL: Duration = Duration::from_millis(120);
/// So many packets are kept while an earlier one is missing. It covers all that a server has under way of a stream.
const EARLY_PACKETS_MAX: usize = 20;
const PACKET_BYTES_MAX: usize = RELIABLE_BYTES_MAX + 3;

/// One end of a reliable exchange of messages.
#[derive(Default)]
pub struct Mailbox {
    unconfirmed: VecDeque<ReliableMessage>,
    unconfirmed_bytes: usize,
    confirmed_count: u64,
    /// How many of the unconfirmed are under way.
    sent_count: usize,
    resend_at: Duration,
    received_count: u64,
    owes_ack: bool,
    /// The messages of packets that came after a gap, by the number of messages before them.
    early: BTreeMap<u64, Vec<ReliableMessage>>,
}

impl Mailbox {
    /// Queues a message.
    pub fn send(&mut self, message: ReliableMessage) {
        self.unconfirmed_bytes += message.bytes();
        self.unconfirmed.push_back(message);
    }

    /// The bytes that the other end has yet to confirm. The caller keeps them within [`MAIL_BYTES_MAX`].
    pub fn backlog_bytes(&self) -> usize {
        self.unconfirmed_bytes
    }

    /// Whether it has nothing to send, now or later.
    pub fn is_idle(&self) -> bool {
        self.unconfirmed.is_empty() && !self.owes_ack
    }

    /// The packet to send now, if one is due.
    pub fn take_packet(&mut self, now: Duration) -> Option<ReliablePacket> {
        if now >= self.resend_at {
            self.sent_count = 0;
        }
        if self.sent_count == self.unconfirmed.len() && !self.owes_ack {
            return None;
        }
        if self.sent_count == 0 {
            self.resend_at = now + RESEND_INTERVAL;
        }
        let mut bytes = 0;
        let fitting = self.unconfirmed.range(self.sent_count..).take_while(|message| {
            bytes += message.bytes();
            bytes <= PACKET_BYTES_MAX
        });
        let (messages, earlier_count): (Vec<_>, _) =
            (fitting.cloned().collect(), self.confirmed_count + self.sent_count as u64);
        (self.sent_count, self.owes_ack) = (self.sent_count + messages.len(), false);
        Some(ReliablePacket { received_count: self.received_count, earlier_count, messages })
    }

    /// Takes in a packet, and gives those of its messages that are next.
    pub fn receive(&mut self, now: Duration, packet: ReliablePacket) -> impl Iterator<Item = ReliableMessage> + use<> {
        let newly_confirmed = packet.received_count.saturating_sub(self.confirmed_count);
        if let count @ 1.. = newly_confirmed.min(self.unconfirmed.len() as u64) as usize {
            self.unconfirmed_bytes -= self.unconfirmed.drain(..count).map(|message| message.bytes()).sum::<usize>();
            self.confirmed_count += count as u64;
            (self.sent_count, self.resend_at) = (self.sent_count.saturating_sub(count), now + RESEND_INTERVAL);
        }
        self.owes_ack |= !packet.messages.is_empty();
        if packet.earlier_count <= self.received_count || self.early.len() < EARLY_PACKETS_MAX {
            self.early.extend((!packet.messages.is_empty()).then_some((packet.earlier_count, packet.messages)));
        }
        let mut new = Vec::new();
        while let Some(next) = self.early.first_entry().filter(|next| *next.key() <= self.received_count) {
            let (earlier_count, messages) = next.remove_entry();
            let unknown =
                messages.into_iter().skip((self.received_count - earlier_count).try_into().unwrap_or(usize::MAX));
            self.received_count += unknown.len() as u64;
            new.extend(unknown);
        }
        new.into_iter()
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
    fn packets_that_overtake_each_other_need_not_be_sent_again() {
        let (mut sender, mut receiver) = (Mailbox::default(), Mailbox::default());
        let texts = ["a", "b", "c", "d"].map(|letter| letter.repeat(1000));
        texts.iter().for_each(|text| sender.send(ReliableMessage::new(text).unwrap()));
        let packets: Vec<_> = std::iter::from_fn(|| sender.take_packet(Duration::ZERO)).collect();
        let received = packets.into_iter().rev().flat_map(|packet| receiver.receive(Duration::ZERO, packet));
        assert_eq!(received.map(|message| message.open::<String>().unwrap()).collect::<Vec<_>>(), texts);
    }

    #[test]
    fn messages_cross_a_dreadful_link_once_and_in_order_and_then_it_falls_silent() {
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
                if let Some(packet) = ends[from].0.take_packet(now) {
                    let mut payload = Vec::new();
                    ClientControl::Reliable(packet).write(&mut payload);
                    assert!(payload.len() <= PAYLOAD_BYTES_MAX);
                    ends[to].1.send(now, &payload);
                }
                let (mailbox, pipe, got) = &mut ends[to];
                while let Some(payload) = pipe.receive(now) {
                    let Ok(Some(ClientControl::Reliable(packet))) = ClientControl::read(&payload) else { panic!() };
                    got.extend(mailbox.receive(now, packet).map(|message| message.open::<String>().unwrap()));
                }
            }
        }
        for (mailbox, _, got) in ends {
            assert_eq!(got, (0..200).map(text).collect::<Vec<_>>());
            assert!(mailbox.is_idle() && mailbox.backlog_bytes() == 0);
        }
    }
}
