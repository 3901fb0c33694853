//! The framing of every packet but the connection request, which is not encrypted.
//!
//! ```text
//! prefix     1 byte: the sequence number's length in the high half, the kind in the low half
//! sequence   1 to 8 bytes, little-endian
//! body       encrypted
//! tag        16 bytes, covering the protocol and the prefix too
//! ```

use super::bytes::concat;
use super::key::{Key, TAG_BYTES};
use super::{DATAGRAM_BYTES_MAX, PROTOCOL};

/// The body of a challenge and of its response: a sequence number, and a token that only the server can read.
pub const CHALLENGE_BYTES: usize = size_of::<u64>() + 300;

/// The body of a keep-alive: the client's index and the server's capacity.
pub const KEEP_ALIVE_BYTES: usize = 2 * size_of::<u32>();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Denied = 1,
    Challenge = 2,
    Response = 3,
    KeepAlive = 4,
    Payload = 5,
    Disconnect = 6,
}

impl Kind {
    fn from_prefix(prefix: u8) -> Option<Self> {
        match prefix & 0x0f {
            1 => Some(Self::Denied),
            2 => Some(Self::Challenge),
            3 => Some(Self::Response),
            4 => Some(Self::KeepAlive),
            5 => Some(Self::Payload),
            6 => Some(Self::Disconnect),
            _ => None,
        }
    }

    fn allows(self, body_bytes: usize) -> bool {
        match self {
            Self::Denied | Self::Disconnect => body_bytes == 0,
            Self::Challenge | Self::Response => body_bytes == CHALLENGE_BYTES,
            Self::KeepAlive => body_bytes == KEEP_ALIVE_BYTES,
            Self::Payload => body_bytes > 0,
        }
    }
}

/// A datagram with the shape of a packet. Nothing that it says can be trusted until it opens.
pub struct SealedPacket<'a> {
    pub kind: Kind,
    pub sequence: u64,
    prefix: u8,
    body_and_tag: &'a mut [u8],
}

impl<'a> SealedPacket<'a> {
    /// Makes every check that needs no key.
    pub fn parse(datagram: &'a mut [u8]) -> Option<Self> {
        if datagram.len() > DATAGRAM_BYTES_MAX {
            return None;
        }
        let (&mut prefix, rest) = datagram.split_first_mut()?;
        let kind = Kind::from_prefix(prefix)?;
        let (sequence, body_and_tag) = rest.split_at_mut_checked(usize::from(prefix >> 4))?;
        let body_bytes = body_and_tag.len().checked_sub(TAG_BYTES)?;
        if !(1..=size_of::<u64>()).contains(&sequence.len()) || !kind.allows(body_bytes) {
            return None;
        }
        Some(Self { kind, sequence: u64::from_le_bytes(concat(&[sequence])), prefix, body_and_tag })
    }

    /// Decrypts the body in place, if `key` sealed it.
    pub fn open(self, key: &Key) -> Option<&'a [u8]> {
        key.open(self.sequence, &associated_data(self.prefix), self.body_and_tag)
    }
}

/// Seals `body` into a datagram on the stack, and lends that to `send`.
pub fn seal(kind: Kind, sequence: u64, body: &[u8], key: &Key, send: impl FnOnce(&[u8])) {
    let sequence_bytes = (sequence.max(1).ilog2() / 8 + 1) as u8;
    let prefix = sequence_bytes << 4 | kind as u8;
    let sequence_field = &sequence.to_le_bytes()[..usize::from(sequence_bytes)];
    let mut datagram: [u8; DATAGRAM_BYTES_MAX] = concat(&[&[prefix], sequence_field, body]);

    let body_start = 1 + sequence_field.len();
    let end = body_start + body.len() + TAG_BYTES;
    key.seal(sequence, &associated_data(prefix), &mut datagram[body_start..end]);
    send(&datagram[..end]);
}

fn associated_data(prefix: u8) -> [u8; PROTOCOL.len() + 1] {
    concat(&[&PROTOCOL, &[prefix]])
}

#[cfg(test)]
mod tests {
    use super::super::PAYLOAD_BYTES_MAX;
    use super::*;

    #[test]
    fn a_sequence_takes_as_few_bytes_as_it_needs() {
        let key = Key([1; 32]);
        let body = [2; PAYLOAD_BYTES_MAX];
        for (sequence, bytes) in [(0, 1), (255, 1), (256, 2), (1 << 32, 5), ((1 << 56) - 1, 7), (u64::MAX, 8)] {
            let mut datagram = Vec::new();
            seal(Kind::Payload, sequence, &body, &key, |sealed| datagram.extend(sealed));
            assert_eq!(datagram.len(), 1 + bytes + body.len() + TAG_BYTES);

            let packet = SealedPacket::parse(&mut datagram).unwrap();
            assert_eq!((packet.kind, packet.sequence), (Kind::Payload, sequence));
            assert_eq!(packet.open(&key), Some(&body[..]));
        }
    }
}
