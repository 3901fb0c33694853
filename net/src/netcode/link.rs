//! What both ends of a connection keep: its keys, its sequence numbers, and when each side last spoke.

use std::time::Duration;

use super::PAYLOAD_BYTES_MAX;
use super::key::Key;
use super::packet::{self, Kind, SealedPacket};
use super::replay::ReplayWindow;

/// The pace of keep-alives, and of the handshake's retries.
const SEND_INTERVAL: Duration = Duration::from_millis(100);

/// Nobody confirms a disconnect, so it is repeated. If every copy is lost, the timeout does the job.
pub const DISCONNECT_COPIES: usize = 5;

/// Why a well-formed packet did not open.
pub enum OpenError {
    Replayed,
    Forged,
}

/// One end of a connection. It alone numbers the packets, so no nonce is used twice.
pub struct Link {
    send_key: Key,
    receive_key: Key,
    next_sequence: u64,
    received: ReplayWindow,
    send_due_at: Duration,
    heard_at: Duration,
}

impl Link {
    pub fn new(now: Duration, send_key: Key, receive_key: Key) -> Self {
        let received = ReplayWindow::default();
        Self { send_key, receive_key, next_sequence: 0, received, send_due_at: now, heard_at: now }
    }

    /// How long it is since the other side last proved that it is there.
    pub fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.heard_at)
    }

    /// Whether this side has been quiet for long enough that it should send something.
    pub fn is_send_due(&self, now: Duration) -> bool {
        now >= self.send_due_at
    }

    /// Notes that something was sent.
    pub fn mark_sent(&mut self, now: Duration) {
        self.send_due_at = now.saturating_add(SEND_INTERVAL);
    }

    /// Gives the next step of a handshake a whole timeout, and makes its first packet due at once.
    pub fn restart_timers(&mut self, now: Duration) {
        self.heard_at = now;
        self.send_due_at = now;
    }

    pub fn send(&mut self, now: Duration, kind: Kind, body: &[u8], send: impl FnOnce(&[u8])) {
        self.mark_sent(now);
        self.seal(kind, body, send);
    }

    pub fn send_payload(&mut self, now: Duration, payload: &[u8], send: impl FnOnce(&[u8])) {
        let fits = (1..=PAYLOAD_BYTES_MAX).contains(&payload.len());
        debug_assert!(fits, "a payload of {} bytes cannot be sent", payload.len());
        if fits {
            self.send(now, Kind::Payload, payload, send);
        }
    }

    pub fn send_disconnect(&mut self, mut send: impl FnMut(&[u8])) {
        for _ in 0..DISCONNECT_COPIES {
            self.seal(Kind::Disconnect, &[], &mut send);
        }
    }

    /// Opens a keep-alive, payload or disconnect, at most once.
    pub fn open<'a>(&mut self, now: Duration, packet: SealedPacket<'a>) -> Result<&'a [u8], OpenError> {
        let sequence = packet.sequence;
        if !self.received.is_fresh(sequence) {
            return Err(OpenError::Replayed);
        }
        let body = packet.open(&self.receive_key).ok_or(OpenError::Forged)?;
        self.received.record(sequence);
        self.heard_at = now;
        Ok(body)
    }

    /// Opens a handshake packet. Those have no replay protection, so they do not reset the timeout.
    pub fn open_handshake<'a>(&self, packet: SealedPacket<'a>) -> Option<&'a [u8]> {
        packet.open(&self.receive_key)
    }

    fn seal(&mut self, kind: Kind, body: &[u8], send: impl FnOnce(&[u8])) {
        let sequence = self.next_sequence;
        self.next_sequence += 1;
        packet::seal(kind, sequence, body, &self.send_key, send);
    }
}
